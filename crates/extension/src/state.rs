//! What each loaded script knows, kept apart from its engine object so that no call has to borrow
//! that.
//!
//! No lock here is held while a script or the engine runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::thread::ThreadId;

use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_engine_api::{ScriptId, ScriptRef};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, variant};
use turmeric_godot_host::script::LiveScript;

static SCRIPTS: LazyLock<Mutex<Scripts>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Scripts {
    all: FxHashMap<InstanceId, Weak<ScriptState>>,
    /// Those that are private or being loaded, so that a search for one passes over the rest.
    unlisted: FxHashSet<InstanceId>,
}

pub struct ScriptState {
    /// What its objects share.
    pub live: Arc<LiveScript>,
    source: Mutex<GString>,
    verdicts: Mutex<Verdicts>,
    /// Change `is_shared` and `loading_on` only through [`Self::change_identity`].
    pub identity: Mutex<Identity>,
    /// Whether the last attempt to compile and start the script succeeded.
    is_valid: AtomicBool,
    /// The hidden script through which this one's resource answers to static methods.
    pub statics: Mutex<Option<Shared<Gd<Script>>>>,
    kept: Mutex<Option<Shared<Gd<Script>>>>,
}

/// The last source that the compiler has taken, and the one that it has refused since.
#[derive(Default)]
struct Verdicts {
    taken: Option<GString>,
    refused: Option<GString>,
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
    /// That of the source which the compiler was last given.
    pub source_hash: u32,
}

impl ScriptState {
    pub fn new(resource: InstanceId) -> Arc<Self> {
        let state = Arc::new(Self {
            live: LiveScript::new(resource),
            source: Mutex::default(),
            verdicts: Mutex::default(),
            identity: Mutex::default(),
            is_valid: AtomicBool::new(false),
            statics: Mutex::default(),
            kept: Mutex::default(),
        });
        SCRIPTS.lock().all.insert(resource, Arc::downgrade(&state));
        state
    }

    pub fn of(resource: InstanceId) -> Option<Arc<Self>> {
        SCRIPTS.lock().all.get(&resource)?.upgrade()
    }

    /// The script's engine object, unless that is being freed.
    pub fn resource(&self) -> Option<Gd<Script>> {
        Live::find(self.live.resource.to_i64() as u64)?.to_variant().try_to().ok()
    }

    pub fn change_identity(&self, change: impl FnOnce(&mut Identity)) {
        let mut identity = self.identity.lock();
        change(&mut identity);
        let unlisted = &mut SCRIPTS.lock().unlisted;
        match identity.is_shared && identity.loading_on.is_none() {
            true => unlisted.remove(&self.live.resource),
            false => unlisted.insert(self.live.resource),
        };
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

    pub fn note_verdict(&self, source: GString, is_taken: bool) {
        let mut verdicts = self.verdicts.lock();
        match is_taken {
            true => *verdicts = Verdicts { taken: Some(source), refused: None },
            false => verdicts.refused = Some(source),
        }
    }

    /// The text of the version that goes on running, if the present source has been refused.
    pub fn last_good_text(&self) -> Option<String> {
        let (verdicts, source) = (self.verdicts.lock(), self.source());
        let taken = verdicts.taken.as_ref().filter(|_| verdicts.refused.as_ref() == Some(&source));
        taken.filter(|&taken| *taken != source).map(variant::rust_text)
    }

    pub fn is_valid(&self) -> bool {
        self.is_valid.load(Ordering::Acquire)
    }

    pub fn set_valid(&self, is_valid: bool) {
        self.is_valid.store(is_valid, Ordering::Release);
    }

    /// Keeps another script alive for as long as this one is.
    pub fn keep_alive(&self, script: Gd<Script>) {
        *self.kept.lock() = Some(Shared(script));
    }
}

impl Drop for ScriptState {
    fn drop(&mut self) {
        let mut scripts = SCRIPTS.lock();
        scripts.all.remove(&self.live.resource);
        scripts.unlisted.remove(&self.live.resource);
    }
}

/// Whether a script is a Turmeric one.
pub fn is_ours(script: &Gd<Script>) -> bool {
    ScriptState::of(script.instance_id()).is_some()
}

/// The state of a Turmeric script.
pub fn of(script: &Gd<Script>) -> Arc<ScriptState> {
    ScriptState::of(script.instance_id_unchecked()).expect("a script keeps its state")
}

pub fn unordered() -> Vec<Arc<ScriptState>> {
    SCRIPTS.lock().all.values().filter_map(Weak::upgrade).collect()
}

/// Every script that has been compiled, or has failed to.
pub fn all() -> Vec<Arc<ScriptState>> {
    let mut states = unordered();
    states.retain(|state| !state.identity.lock().path.is_empty());
    states.sort_by_cached_key(|state| state.identity.lock().path.clone());
    states
}

/// The script with a class, if the engine's loader could not give it: a private one, or one that
/// this thread is still loading.
pub fn find_unlisted(class: ScriptId) -> Option<Gd<Script>> {
    let unlisted = Vec::from_iter(SCRIPTS.lock().unlisted.iter().copied());
    let states: Vec<_> = unlisted.into_iter().filter_map(ScriptState::of).collect();
    let is_match = |state: &&Arc<ScriptState>| {
        state.live.version.load().as_ref().is_some_and(|version| version.class.id == class) && {
            let identity = state.identity.lock();
            !identity.is_shared || identity.loading_on == Some(std::thread::current().id())
        }
    };
    states.iter().find(is_match)?.resource()
}

pub fn cached(path: &str) -> Option<Gd<Script>> {
    ResourceLoader::singleton().get_cached_ref(path)?.try_cast().ok().filter(is_ours)
}

/// The loaded scripts that stand for their files.
pub fn loaded() -> Vec<Gd<Script>> {
    let shared = all().into_iter().filter(|state| state.identity.lock().is_shared);
    shared.filter_map(|state| state.resource()).collect()
}

/// The text of the script that is loaded from a path, which may be newer than the file.
pub fn loaded_text(path: &str) -> Option<String> {
    Some(of(&cached(path)?).text())
}

/// The script, in any language, that compiled code names. It is loaded if need be.
pub fn resolve(script: &ScriptRef) -> Result<Gd<Script>, String> {
    // A private script has no file, and the loader refuses one that this thread is still loading.
    let found = script.id.and_then(find_unlisted).or_else(|| cached(&script.path));
    found
        .or_else(|| ResourceLoader::singleton().load(script.path.as_str())?.try_cast().ok())
        .ok_or_else(|| format!("cannot load the script `{}`", script.path))
}
