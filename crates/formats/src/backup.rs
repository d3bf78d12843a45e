//! What a save keeps of the file that it replaces.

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

/// What a save does with the file that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeping {
    Nothing,
    AsBackup,
    /// It does not load, so it must not replace the backup. But it may lack only a resource that it
    /// names, or have a slip that can be mended, and it is the latest that there is.
    Aside,
}

impl Keeping {
    pub(crate) fn suffix(self) -> Option<&'static str> {
        match self {
            Self::Nothing => None,
            Self::AsBackup => Some(atomic::BACKUP_SUFFIX),
            Self::Aside => Some(atomic::UNREAD_SUFFIX),
        }
    }
}

/// Whether there is a file at a path that does not load.
pub fn is_unreadable(format: &impl Format, path: &str) -> bool {
    // A format that migrates a file may save it while decoding, which must not decode it again.
    if !FileAccess::file_exists(path) || is_trial() {
        return false;
    }
    let was_emptied = !format.allows_empty_files() && loading::read(path, 0).is_ok();
    was_emptied || try_file(format, path, path).is_none()
}
