//! Paths that find their file only because Windows and macOS ignore letter case.
//!
//! An exported game does not ignore it on any system, so such a path is refused from the start.

use std::path::{Path, PathBuf};

/// Refuses a `res://` path whose case is not that of its file, which is asked for only if need be.
pub fn check(path: &str, file: impl FnOnce() -> Option<PathBuf>) -> Result<(), String> {
    let is_ignored = cfg!(any(windows, target_os = "macos"));
    let real = is_ignored.then(|| file()?.canonicalize().ok()).flatten();
    real.map_or(Ok(()), |real| compare(path, &real))
}

/// The same, given the file's path as its disk spells it.
pub fn compare(path: &str, real: &Path) -> Result<(), String> {
    let Some(inner) = path.strip_prefix("res://") else { return Ok(()) };
    let parts = Vec::from_iter(real.iter().map(|part| part.to_string_lossy()));
    let spelt = parts[parts.len().saturating_sub(inner.split('/').count())..].join("/");
    // Where they differ by more, a link has been followed.
    match spelt != inner && spelt.to_lowercase() == inner.to_lowercase() {
        true => Err(format!("the file is `res://{spelt}`, and an exported game minds letter case")),
        false => Ok(()),
    }
}
