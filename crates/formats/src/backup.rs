//! Whether a save may replace a file's backup.

use std::cell::RefCell;

use godot::classes::FileAccess;
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;

use crate::{Format, atomic, loading};

thread_local! {
    /// The files that are being decoded only to learn whether they load, outermost first.
    static TRIED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Whether this thread is decoding a file only to learn whether it loads. Nobody asked for that
/// load, so its faults are not to be printed.
pub fn is_trial() -> bool {
    TRIED.try_with(|tried| !tried.borrow().is_empty()).unwrap_or(false)
}

/// Decodes `file`, which stands for `path`, without the engine's loader, which prints its failures.
pub(crate) fn try_file(format: &impl Format, file: &str, path: &str) -> Option<Gd<Resource>> {
    if TRIED.with_borrow(|tried| tried.iter().any(|outer| outer == file)) {
        return None;
    }
    TRIED.with_borrow_mut(|tried| tried.push(file.to_owned()));
    let decoded = loading::decode_file(format, file, path, CacheMode::IGNORE);
    TRIED.with_borrow_mut(Vec::pop);
    decoded.ok().map(Gd::upcast)
}

/// Whether the backup is all that is left of a file: it loads, and the file does not.
pub fn is_last_good_version(format: &impl Format, path: &str) -> bool {
    let backup = format!("{path}{}", atomic::BACKUP_SUFFIX);
    // A format that migrates a file may save it while decoding, which must not decode it again.
    if !FileAccess::file_exists(&backup) || is_trial() {
        return false;
    }
    let loads = |file: &str| {
        let was_emptied = !format.allows_empty_files() && loading::read(file, 0).is_ok();
        !was_emptied && try_file(format, file, path).is_some()
    };
    !loads(path) && loads(&backup)
}
