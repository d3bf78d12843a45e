//! What a script knows, kept apart from its engine object so that no call has to borrow that.
//!
//! No lock here is held while a script or the engine runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::thread::ThreadId;

use arc_swap::ArcSwapOption;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{ScriptClass, ScriptId};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, variant};

use super::TurmericScript;
use super::placeholder::Placeholders;
use super::published::Published;
use super::version::Version;
use crate::values::State;

static SCRIPTS: LazyLock<Mutex<FxHashMap<InstanceId, Weak<ScriptState>>>> =
    LazyLock::new(Mutex::default);

pub struct ScriptState {
    resource: InstanceId,
    source: Mutex<GString>,
    pub identity: Mutex<Identity>,
    /// The last source that compiled. It goes on running if a later one does not.
    pub version: Published,
    /// What the engine is told of the script. While the user types, it is ahead of the version.
    pub outline: ArcSwapOption<ScriptClass>,
    /// Whether the last attempt to compile and start the script succeeded.
    is_valid: AtomicBool,
    /// Whether the version has a `_notification`.
    pub wants_notifications: AtomicBool,
    /// The state of each instance, by its owner's id.
    pub instances: Mutex<FxHashMap<u64, State>>,
    pub placeholders: Placeholders,
    /// The hidden script through which this one's resource answers to static methods.
    pub statics: Mutex<Option<Shared<Gd<TurmericScript>>>>,
    kept: Mutex<Option<Shared<Gd<TurmericScript>>>>,
}

/// What a script stood for when it was last compiled.
#[derive(Clone, Default)]
pub struct Identity {
    /// Empty if the script has never been compiled.
    pub path: String,
    /// Whether other scripts that name the path mean this one.
    pub is_shared: bool,
    /// The thread that is loading the script, which the engine's cache does not hold until then.
    pub loading_on: Option<ThreadId>,
    /// Whether the compiler refused it. Mending another file may then mend this one.
    pub was_refused: bool,
}

impl ScriptState {
    pub fn new(resource: InstanceId) -> Arc<Self> {
        let state = Arc::new(Self {
            resource,
            source: Mutex::default(),
            identity: Mutex::default(),
            version: Published::default(),
            outline: ArcSwapOption::empty(),
            is_valid: AtomicBool::new(false),
            wants_notifications: AtomicBool::new(false),
            instances: Mutex::default(),
            placeholders: Placeholders::default(),
            statics: Mutex::default(),
            kept: Mutex::default(),
        });
        SCRIPTS.lock().insert(resource, Arc::downgrade(&state));
        state
    }

    pub fn of(resource: InstanceId) -> Option<Arc<Self>> {
        SCRIPTS.lock().get(&resource)?.upgrade()
    }

    /// The script's engine object, unless that is being freed.
    pub fn resource(&self) -> Option<Gd<TurmericScript>> {
        Live::find(self.resource.to_i64() as u64)?.to_variant().try_to().ok()
    }

    pub fn source(&self) -> GString {
        self.source.lock().clone()
    }

    pub fn text(&self) -> String {
        variant::rust_text(&self.source())
    }

    pub fn set_source(&self, source: GString) {
        *self.source.lock() = source;
    }

    pub fn is_valid(&self) -> bool {
        self.is_valid.load(Ordering::Acquire)
    }

    pub fn set_valid(&self, is_valid: bool) {
        self.is_valid.store(is_valid, Ordering::Release);
    }

    /// The version that new instances take. In the editor only a tool script has one.
    pub fn runnable(&self) -> Option<Arc<Version>> {
        self.version.load_full().filter(|version| version.may_run)
    }

    /// Keeps another script alive for as long as this one is.
    pub fn keep_alive(&self, script: Gd<TurmericScript>) {
        *self.kept.lock() = Some(Shared(script));
    }

    /// Reads the outline, or gives the default value if no source has compiled yet.
    pub fn describe<T: Default>(&self, read: impl FnOnce(&ScriptClass) -> T) -> T {
        self.outline.load_full().map(|class| read(&class)).unwrap_or_default()
    }
}

impl Drop for ScriptState {
    fn drop(&mut self) {
        SCRIPTS.lock().remove(&self.resource);
    }
}

/// Every script that has been compiled, or has failed to.
pub fn all() -> Vec<Arc<ScriptState>> {
    let mut states: Vec<_> = SCRIPTS.lock().values().filter_map(Weak::upgrade).collect();
    states.retain(|state| !state.identity.lock().path.is_empty());
    states.sort_by_cached_key(|state| state.identity.lock().path.clone());
    states
}

/// A script whose version passes a test, which must run no script.
pub fn find(test: impl Fn(&Version) -> bool) -> Option<Arc<ScriptState>> {
    let states: Vec<_> = SCRIPTS.lock().values().filter_map(Weak::upgrade).collect();
    states.into_iter().find(|state| state.version.load().as_deref().is_some_and(&test))
}

/// The script with a class, if the engine's loader could not give it: a private one, or one that
/// this thread is still loading.
pub fn find_unlisted(class: ScriptId) -> Option<Gd<TurmericScript>> {
    let states: Vec<_> = SCRIPTS.lock().values().filter_map(Weak::upgrade).collect();
    let is_match = |state: &&Arc<ScriptState>| {
        state.version.load().as_ref().is_some_and(|version| version.class.id == class) && {
            let identity = state.identity.lock();
            !identity.is_shared || identity.loading_on == Some(std::thread::current().id())
        }
    };
    states.iter().find(is_match)?.resource()
}
