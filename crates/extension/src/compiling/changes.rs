//! Notices files that have changed since loaded scripts were made from them.
//!
//! A module need not be loaded as a script, and then nothing tells the language of an edit. The
//! first compilation that reads the new text finds out, and the module's other users follow.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_syntax::Name;

/// The hash of the text that code was last made from, by path.
static TEXTS: LazyLock<Mutex<FxHashMap<Name, u64>>> = LazyLock::new(Mutex::default);

/// The texts that one compilation has read.
#[derive(Default)]
pub struct Texts(Mutex<FxHashMap<Name, u64>>);

impl Texts {
    pub fn note(&self, path: &str, text: &str) {
        self.0.lock().insert(path.into(), FxBuildHasher.hash_one(text));
    }

    /// Records that code was made from them. True if any has changed.
    pub fn commit(self) -> bool {
        let (mut known, mut has_changed) = (TEXTS.lock(), false);
        for (path, hash) in self.0.into_inner() {
            has_changed |= known.insert(path, hash).is_some_and(|old| old != hash);
        }
        has_changed
    }
}
