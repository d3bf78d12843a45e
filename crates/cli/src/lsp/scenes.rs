//! Finds where scenes and resources name a script's member. The engine drops a saved value whose
//! export has gone without a word, so a rename must not leave one behind.

use std::path::Path;

use turmeric_compiler::Sources;
use turmeric_godot_types::script_header;

use crate::files::{has_ending, is_turmeric};
use crate::project::Disk;

/// The first saved value, connection or animation track with this name, as a path and a line, in
/// the files that lead to a script: directly, through a subclass or through another scene.
pub fn saved_use(disk: &Disk, script: &str, member: &str) -> Option<(String, usize)> {
    let is_text = |file: &Path| is_turmeric(file) || has_ending(file, ".gd") || is_saved(file);
    let paths = disk.files().filter(|file| is_text(file)).map(|file| disk.path_of(&file));
    let mut unreached: Vec<_> =
        paths.filter_map(|path| Some((disk.read(&path).ok()?, path))).collect();
    let mut reached: Vec<_> = unreached.extract_if(.., |(_, path)| path == script).collect();
    while let Some((text, path)) = reached.pop() {
        if is_saved(Path::new(&path))
            && let Some(index) = text.lines().position(|line| names(line, member))
        {
            return Some((path, index + 1));
        }
        let class = class_name(&path, &text);
        let file_name = path.rsplit('/').next().unwrap_or(&path);
        let is_meant = |base: &str| {
            Some(base) == class.as_deref()
                || base.trim_matches(['"', '\'']).rsplit('/').next() == Some(file_name)
        };
        let quoted = format!("path=\"{path}\"");
        reached.extend(unreached.extract_if(.., |(other, other_path)| {
            match is_saved(Path::new(other_path)) {
                true => other.contains(&quoted),
                false => words_after(other, "extends").any(is_meant),
            }
        }));
    }
    None
}

fn is_saved(file: &Path) -> bool {
    has_ending(file, ".tscn") || has_ending(file, ".tres")
}

fn class_name(path: &str, text: &str) -> Option<String> {
    match is_turmeric(Path::new(path)) {
        true => script_header(path, text).global_name,
        false => words_after(text, "class_name").next().map(str::to_owned),
    }
}

/// What follows each use of a keyword, in either language.
fn words_after<'t>(text: &'t str, keyword: &'t str) -> impl Iterator<Item = &'t str> {
    let words = text.split(|c: char| c.is_whitespace() || "();".contains(c));
    let words = words.filter(|word| !word.is_empty());
    let pairs = words.clone().zip(words.skip(1));
    pairs.filter(move |(first, _)| first.trim_start_matches(':') == keyword).map(|(_, next)| next)
}

/// Whether a line of a scene names a member, which the engine spells with underscores.
fn names(line: &str, member: &str) -> bool {
    let name = member.replace('-', "_");
    let key = line.split_once(" = ").map(|(key, _)| key.trim_matches('"'));
    let is_track =
        |end: char| line.contains("NodePath(") && line.contains(&format!(":{name}{end}"));
    let is_connected = |part: &str| line.contains(&format!(" {part}=\"{name}\""));
    key == Some(&name)
        || ['"', ':'].into_iter().any(is_track)
        || line.starts_with("[connection") && ["signal", "method"].into_iter().any(is_connected)
        || line.starts_with(&format!("\"method\": &\"{name}\""))
}
