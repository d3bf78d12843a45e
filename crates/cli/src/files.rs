//! Finds and reads source files.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use turmeric_syntax::MAX_SOURCE_BYTES;
use walkdir::WalkDir;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call a file that was named on the command line.
pub fn title(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// The text of a file that was named on the command line.
pub fn read_argument(path: &Path) -> Result<String> {
    let text = if is_standard_input(path) { read_text(std::io::stdin()) } else { read(path) };
    text.with_context(|| format!("cannot read `{}`", title(path)))
}

pub fn read(path: &Path) -> Result<String> {
    match File::open(path) {
        // In the same words on every system, which are also the addon's.
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("there is no such file"),
        file => read_text(file?),
    }
}

fn read_text(source: impl Read) -> Result<String> {
    let mut bytes = vec![];
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_SOURCE_BYTES, "it is larger than {} MiB", MAX_SOURCE_BYTES >> 20);
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
        anyhow!("line {line} is not UTF-8; save the file with that encoding")
    })
}

/// Whether a file's name ends in this, in any letter case.
pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

pub fn is_turmeric(path: &Path) -> bool {
    has_ending(path, ".tur") || has_ending(path, ".tur.sweet")
}

/// The files under a folder, in order. As Godot does, it passes over hidden files and folders,
/// and folders that hold a `.gdignore`.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_ignored = || entry.file_type().is_dir() && entry.path().join(".gdignore").exists();
        entry.depth() == 0 || !(is_hidden || is_ignored())
    };
    (WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter())
        .filter_entry(is_wanted)
        // A link that is broken, or leads back to a folder above it, holds nothing to find.
        .filter(|entry| match entry {
            Ok(entry) => entry.file_type().is_file(),
            Err(error) => error.depth() == 0 || !error.path().is_some_and(Path::is_symlink),
        })
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
}

/// The files that arguments stand for: a folder gives its Turmeric files, and any other itself.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = vec![];
    for argument in arguments {
        if !argument.is_dir() {
            files.push(argument.clone());
            continue;
        }
        for file in walk(argument) {
            let file = file?;
            if is_turmeric(&file) {
                files.push(file.strip_prefix(".").map_or(file.clone(), Path::to_owned));
            }
        }
    }
    Ok(files)
}
