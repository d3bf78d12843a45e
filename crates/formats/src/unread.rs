//! The files that the editor has failed to load.
//!
//! When a file that was edited by hand does not load, the editor keeps the resource that it had,
//! and saves that with the scene. The edits would be lost, so such a save is refused.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::{Engine, FileAccess, ProjectSettings, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

use crate::{Failure, Result};

struct Unread {
    cause: String,
    /// The resource that is now out of date, by which the file is still known after a move.
    stale: Option<InstanceId>,
}

fn files() -> MutexGuard<'static, BTreeMap<String, Unread>> {
    static FILES: Mutex<BTreeMap<String, Unread>> = Mutex::new(BTreeMap::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cached(path: &str) -> Option<InstanceId> {
    ResourceLoader::singleton().get_cached_ref(path).map(|resource| resource.instance_id())
}

pub(crate) fn note_failure(path: &str, failure: &Failure) {
    if Engine::singleton().is_editor_hint() && FileAccess::file_exists(path) {
        let unread = Unread { cause: failure.to_string(), stale: cached(path) };
        files().insert(path.to_owned(), unread);
    }
}

/// The file has been loaded or replaced, so it holds nothing that was not seen.
pub(crate) fn forget(path: &str) {
    if files().is_empty() {
        return;
    }
    let path = ProjectSettings::singleton().localize_path(path).to_string();
    let cached = cached(&path);
    files().retain(|known, unread| *known != path && (cached.is_none() || unread.stale != cached));
}

/// Refuses to write a resource back to such a file. Another resource replaces it on purpose.
pub(crate) fn protect(resource: &Gd<Resource>, path: &str) -> Result<()> {
    if files().is_empty() {
        return Ok(());
    }
    let path = ProjectSettings::singleton().localize_path(path).to_string();
    if resource.get_path() != path.as_str() || !FileAccess::file_exists(&path) {
        return Ok(());
    }
    let files = files();
    let is_stale = |unread: &&Unread| unread.stale == Some(resource.instance_id());
    let Some(unread) = files.get(&path).or_else(|| files.values().find(is_stale)) else {
        return Ok(());
    };
    let cause = format!(
        "that would erase what the file holds, which failed to load because {}. Mend or delete \
         the file, or save under another name",
        unread.cause
    );
    Err(Failure::new(Error::ERR_FILE_CORRUPT, cause))
}
