//! The slow answers about the project that are kept from one compilation to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::Variant;
use parking_lot::Mutex;
use turmeric_engine_api::ScriptHeader;
use turmeric_godot_ffi::Shared;
use turmeric_godot_types::Mentions;
use turmeric_project::GlobalClasses;

pub(super) struct Caches {
    pub classes: Mutex<Option<Listing>>,
    pub headers: ByText<ScriptHeader>,
    pub mentions: ByText<Arc<Mentions>>,
    /// By extension. A search asks every loader about every class of resource, which takes milliseconds.
    pub loaders: Mutex<BTreeMap<String, Found>>,
}

pub(super) static CACHES: Caches = Caches {
    classes: Mutex::new(None),
    headers: Mutex::new(BTreeMap::new()),
    mentions: Mutex::new(BTreeMap::new()),
    loaders: Mutex::new(BTreeMap::new()),
};

impl Caches {
    pub fn clear(&self) {
        self.classes.lock().take();
        self.headers.lock().clear();
        self.mentions.lock().clear();
        self.loaders.lock().clear();
    }
}

/// By path, with the hash of the text.
pub(super) type ByText<T> = Mutex<BTreeMap<String, (u64, T)>>;

pub(super) struct Listing {
    /// The engine hands out a copy of its array, but the dictionaries in it are its own. It
    /// replaces them all whenever the editor finds a script changed, or a game loads a pack.
    pub first: Shared<Variant>,
    pub classes: Arc<GlobalClasses>,
}

/// What a search found, and a hash of what the loaders took at the time.
pub(super) type Found = (Option<String>, u32);
