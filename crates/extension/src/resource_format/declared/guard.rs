//! What a save may replace: never a file that a later version wrote, nor the last one that loads.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use formats::{Failure, Result, atomic, loading};
use godot::classes::FileAccess;
use godot::global::Error;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use turmeric_data::{file, limits};
use turmeric_engine_api::FormatSpec;

/// How many contents are remembered. One that has been forgotten only costs a save some time.
const REMEMBERED: usize = 4096;

/// The hashes of the contents that this process has loaded or written, latest first.
static SOUND: Mutex<VecDeque<u64>> = Mutex::new(VecDeque::new());

pub(super) fn hash(spec: &FormatSpec, bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one((spec, bytes))
}

/// Notes that a content loads, so that a save need not decode it to know.
pub(super) fn note_sound(hash: u64) {
    let mut sound = SOUND.lock();
    if !sound.contains(&hash) {
        sound.truncate(REMEMBERED - 1);
        sound.push_front(hash);
    }
}

/// A later version may allow larger files than this one does.
fn read(path: &str) -> Option<Result<godot::builtin::PackedByteArray>> {
    FileAccess::file_exists(path).then(|| loading::read(path, limits::TEXT_BYTES as u64))
}

/// Refuses a file that a later version wrote, or that cannot be read to tell.
pub(super) fn check_replaceable(spec: &FormatSpec, path: &str) -> Result<()> {
    let Some(bytes) = read(path).transpose()? else { return Ok(()) };
    file::check_not_newer(bytes.as_slice(), spec.version, limits::TEXT_BYTES).map_err(|flaw| {
        Failure::new(Error::ERR_UNAVAILABLE, format!("the file there is kept, as {flaw}"))
    })
}

/// Whether a save makes the file its backup. `None` if that takes decoding both.
pub(super) fn replaces_backup(spec: &FormatSpec, path: &str) -> Option<bool> {
    let backup = format!("{path}{}", atomic::BACKUP_SUFFIX);
    if !spec.keeps_backup || check_replaceable(spec, &backup).is_err() {
        return Some(false);
    }
    match read(path).filter(|_| FileAccess::file_exists(&backup)) {
        None => Some(true),
        Some(bytes) => {
            let hash = hash(spec, bytes.ok()?.as_slice());
            SOUND.lock().contains(&hash).then_some(true)
        }
    }
}
