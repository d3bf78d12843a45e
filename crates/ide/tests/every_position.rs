//! No question panics, wherever in the examples it is asked.
//!
//! By default a sample of the positions is tried. `EVERY_POSITION=1` tries them all.

use std::fs;
use std::path::{Path, PathBuf};

use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_godot_types::Godot;
use turmeric_ide::{Document, highlight, outline};

const SAMPLED_POSITIONS: usize = 120;

struct Folder(PathBuf);

impl Sources for Folder {
    fn read(&self, path: &str) -> Result<String, String> {
        fs::read_to_string(self.0.join(path.trim_start_matches("res://")))
            .map_err(|error| error.to_string())
    }
}

#[test]
fn examples_whole_and_half_typed() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let files = walkdir::WalkDir::new(&examples)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let scripts: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|ending| ending == "tur")).collect();
    let bytes: u64 = scripts.iter().map(|script| script.metadata().unwrap().len()).sum();
    let stride = if std::env::var_os("EVERY_POSITION").is_some() {
        1
    } else {
        1 + bytes as usize / SAMPLED_POSITIONS
    };
    let mut answered = 0;
    for script in &scripts {
        let root = script.ancestors().find(|folder| folder.join("project.godot").exists()).unwrap();
        let path = &format!("res://{}", script.strip_prefix(root).unwrap().display());
        let (sources, whole) = (&Folder(root.into()), fs::read_to_string(script).unwrap());
        let compiler = &mut Compiler::new(Options { platform: &Godot, debug: false });
        for (offset, _) in whole.char_indices().step_by(stride) {
            for text in [&whole, &whole[..offset]] {
                let mut document =
                    Document { compiler, survey: &Default::default(), sources, path, text };
                let completions = document.complete(offset);
                assert!(text.get(completions.replace).is_some(), "{path} at {offset}");
                assert!(
                    document.look_up(offset).is_none_or(|found| text.get(found.range).is_some())
                );
                assert!(document.signature(offset).is_none_or(|found| !found.label.is_empty()));
                assert!(highlight(text).into_iter().all(|(range, _)| text.get(range).is_some()));
                assert!(
                    outline(text, path).into_iter().all(|item| text.get(item.extent).is_some())
                );
                answered += usize::from(!completions.items.is_empty());
            }
        }
    }
    assert!(answered > SAMPLED_POSITIONS / 2, "only {answered} positions had completions");
}
