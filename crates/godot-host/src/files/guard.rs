//! What a save may replace: never a file that a later version wrote, nor the last one that loads.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use formats::{Failure, Keeping, Result, atomic, loading};
use godot::builtin::PackedByteArray;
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

pub fn hash(spec: &FormatSpec, bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one((spec, bytes))
}

/// Notes that a content loads, so that a save need not decode it to know.
pub fn note_sound(hash: u64) {
    let mut sound = SOUND.lock();
    if !sound.contains(&hash) {
        sound.truncate(REMEMBERED - 1);
        sound.push_front(hash);
    }
}

/// A later version may allow larger files than this one does.
fn read(path: &str) -> Option<Result<PackedByteArray>> {
    FileAccess::file_exists(path).then(|| loading::read(path, limits::TEXT_BYTES as u64))
}

/// Refuses a file that a later version wrote, or that cannot be read to tell.
pub fn check_replaceable(spec: &FormatSpec, path: &str) -> Result<()> {
    let Some(bytes) = read(path).transpose()? else { return Ok(()) };
    file::check_not_newer(bytes.as_slice(), spec.version, limits::TEXT_BYTES).map_err(|flaw| {
        Failure::new(Error::ERR_UNAVAILABLE, format!("the file there is kept, as {flaw}"))
    })
}

/// Whether only decoding the file at a path can tell how a save should keep it.
pub fn is_doubtful(spec: &FormatSpec, path: &str) -> bool {
    let is_sound = |bytes: PackedByteArray| SOUND.lock().contains(&hash(spec, bytes.as_slice()));
    spec.keeps_backup && read(path).is_some_and(|bytes| !bytes.is_ok_and(is_sound))
}

pub fn keeping(spec: &FormatSpec, path: &str, is_unreadable: bool) -> Keeping {
    let backup = format!("{path}{}", atomic::BACKUP_SUFFIX);
    match is_unreadable {
        true => Keeping::Aside,
        _ if spec.keeps_backup && check_replaceable(spec, &backup).is_ok() => Keeping::AsBackup,
        _ => Keeping::Nothing,
    }
}
