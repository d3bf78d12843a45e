//! Whether a save may replace a file's backup.

use std::cell::Cell;

use godot::classes::FileAccess;
use godot::classes::resource_loader::CacheMode;

use crate::{Format, atomic, loading};

thread_local! {
    /// A format that migrates a file may save it while decoding, which must not decode it again.
    static IS_TRYING: Cell<bool> = const { Cell::new(false) };
}

/// Whether the backup is all that is left of a file: it loads, and the file does not.
pub(crate) fn is_last_good_version(format: &impl Format, path: &str) -> bool {
    let backup = format!("{path}{}", atomic::BACKUP_SUFFIX);
    if !FileAccess::file_exists(&backup) || IS_TRYING.replace(true) {
        return false;
    }
    let loads = |file: &str| {
        let was_emptied = !format.allows_empty_files() && loading::read(file, 0).is_ok();
        !was_emptied && loading::decode_file(format, file, path, CacheMode::IGNORE).is_ok()
    };
    let is_last = !loads(path) && loads(&backup);
    IS_TRYING.set(false);
    is_last
}
