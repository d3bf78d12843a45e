//! Tests that the pages for contributors, and the manifests, agree with the files that are there.

use std::fs;
use std::path::{Path, PathBuf};

use godot_harness::workspace;
use walkdir::WalkDir;

const PAGES: [&str; 2] = ["CONTRIBUTING.md", "docs/architecture.md"];

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(workspace().join(path)).unwrap()
}

/// Every file and folder under one, but for what is built or belongs to git.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).into_iter();
    let walk = walk.filter_entry(|it| it.file_name() != "target" && it.file_name() != ".git");
    walk.map(|entry| entry.unwrap().into_path()).collect()
}

/// The text between single backticks.
fn code_spans(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2))
}

/// The paths that a page names and that do not exist. One in backticks may leave out its first
/// folders, and may stand for several: `src/{a,b}.rs`.
fn missing_paths(page: &str, folder: &Path, entries: &[PathBuf]) -> Vec<String> {
    let is_path = |span: &&str| {
        let is_file = [".rs", ".md", ".toml", ".yml"].iter().any(|end| span.ends_with(end));
        let is_plain = span.chars().all(|it| it.is_alphanumeric() || "/._-{,}".contains(it));
        is_plain && (is_file || span.contains('/')) && !span.starts_with("target/")
    };
    let named = code_spans(page).filter(is_path).flat_map(|span| {
        let (start, rest) = span.split_once('{').unwrap_or(("", span));
        let (choices, end) = rest.split_once('}').unwrap_or((rest, ""));
        choices.split(',').map(move |choice| format!("{start}{choice}{end}"))
    });
    let links = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    let broken = links.filter(|link| !link.contains("://") && !folder.join(link).exists());
    let absent = named.filter(|path| !entries.iter().any(|entry| entry.ends_with(path)));
    absent.chain(broken.map(String::from)).collect()
}

#[test]
fn the_paths_that_the_pages_name_exist() {
    let entries = entries(workspace());
    for page in PAGES {
        let folder = workspace().join(page).with_file_name("");
        let missing = missing_paths(&read(page), &folder, &entries);
        assert!(missing.is_empty(), "{page} names {missing:?}");
    }
}

#[test]
fn a_path_that_is_gone_is_noticed() {
    let page = "`xtask/src` `src/{tidy,gone}.rs` `tidy/` `a / b` [a](LICENSE#b) [c](gone.md)";
    let missing = missing_paths(page, workspace(), &entries(&workspace().join("xtask")));
    assert_eq!(missing, ["src/gone.rs", "tidy/", "gone.md"]);
}

/// The folder and the manifest of each crate.
fn crates() -> impl Iterator<Item = (PathBuf, String)> {
    fs::read_dir(workspace().join("crates")).unwrap().map(|entry| {
        let folder = entry.unwrap().path();
        (folder.clone(), read(folder.join("Cargo.toml")))
    })
}

#[test]
fn the_test_programs_that_the_pages_name_exist() {
    let pages = PAGES.map(read);
    let mut checked = 0;
    for command in pages.iter().flat_map(|page| code_spans(page)) {
        let after = |flag| command.split(' ').skip_while(|&word| word != flag).nth(1);
        let (Some(package), Some(test)) = (after("-p"), after("--test")) else { continue };
        let exists = crates().any(|(folder, manifest)| {
            let program = folder.join("tests").join(test);
            manifest.contains(&format!("name = \"{package}\""))
                && (program.join("main.rs").exists() || program.with_extension("rs").exists())
        });
        assert!(exists, "`{command}` names no test program");
        checked += 1;
    }
    assert!(checked > 0, "the pages name no test program");
}

/// `test = false` saves building a library twice, but would pass over its unit tests in silence.
#[test]
fn no_unit_test_is_in_a_crate_that_does_not_run_them() {
    let untested = crates().filter(|(_, text)| text.lines().any(|line| line == "test = false"));
    // The game's library has no source of its own.
    let sources = untested.map(|(folder, _)| folder.join("src")).filter(|source| source.exists());
    for file in sources.flat_map(|source| entries(&source)) {
        let is_rust = file.extension().is_some_and(|extension| extension == "rs");
        assert!(!is_rust || !read(&file).contains("#[test]"), "{} is never run", file.display());
    }
}
