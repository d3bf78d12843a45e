//! Finds and reads source files.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use turmeric_survey::walk;
use turmeric_syntax::MAX_SOURCE_BYTES;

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

/// The files that arguments stand for: a folder gives its Turmeric files, and any other itself.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    expand_to(arguments, is_turmeric)
}

/// The same, where a folder gives the files that are wanted.
pub fn expand_to(arguments: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = vec![];
    for argument in arguments {
        if !argument.is_dir() {
            files.push(argument.clone());
            continue;
        }
        for file in walk(argument) {
            let file = file?;
            if is_wanted(&file) {
                files.push(file.strip_prefix(".").map_or(file.clone(), Path::to_owned));
            }
        }
    }
    Ok(files)
}
