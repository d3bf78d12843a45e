//! What each loaded script knows, kept apart from its engine object so that no call has to borrow
//! that.
//!
//! No lock here is held while a script or the engine runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::thread::{ThreadId, current};

use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_engine_api::{ScriptId, ScriptRef};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, text};
use turmeric_godot_host::script::LiveScript;

static SCRIPTS: LazyLock<Mutex<Scripts>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Scripts {
    all: FxHashMap<InstanceId, Weak<ScriptState>>,
    /// Those that are private or being loaded, so that a search for one passes over the rest.
    unlisted: FxHashSet<InstanceId>,
    /// The shared scripts that are being loaded, by path.
    loading: FxHashMap<String, (ThreadId, InstanceId)>,
    /// The path that each thread has last asked the loader for, until it is given.
    awaited: FxHashMap<ThreadId, String>,
}

impl Scripts {
    /// The script at a path, if the thread that is loading it waits, maybe through others, for this one.
    fn deadlocked(&self, path: &str) -> Option<InstanceId> {
        let &(loader, script) = self.loading.get(path)?;
        let next = |thread: &ThreadId| Some(self.loading.get(self.awaited.get(thread)?)?.0);
        let mut chain = std::iter::successors(Some(loader), next).take(self.awaited.len() + 1);
        (loader != current().id() && chain.any(|it| it == current().id())).then_some(script)
    }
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

#[derive(Default)]
struct Verdicts {
    /// The last source that the compiler has taken.
    taken: Option<GString>,
    /// Whether the present source is about to be compiled.
    is_offered: bool,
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
        let (mut scripts, id) = (SCRIPTS.lock(), self.live.resource);
        match identity.is_shared && identity.loading_on.is_none() {
            true => scripts.unlisted.remove(&id),
            false => scripts.unlisted.insert(id),
        };
        match identity.loading_on.filter(|_| identity.is_shared) {
            Some(thread) => drop(scripts.loading.insert(identity.path.clone(), (thread, id))),
            None => scripts.loading.retain(|_, (_, script)| *script != id),
        }
    }

    pub fn source(&self) -> GString {
        self.source.lock().clone()
    }

    pub fn text(&self) -> String {
        text::rust_text(&self.source())
    }

    pub fn set_source(&self, source: GString) {
        *self.source.lock() = source;
    }

    /// Lets other scripts be compiled against the present source, whose own turn is near.
    pub fn offer_source(&self) {
        self.verdicts.lock().is_offered = true;
    }

    pub fn note_verdict(&self, source: GString, is_taken: bool) {
        let mut verdicts = self.verdicts.lock();
        verdicts.is_offered = false;
        if is_taken {
            verdicts.taken = Some(source);
        }
    }

    /// The text of the version that is running, if the present source has been refused or has not
    /// been reloaded.
    pub fn last_good_text(&self) -> Option<String> {
        let (verdicts, source) = (self.verdicts.lock(), self.source());
        let taken = verdicts.taken.as_ref().filter(|_| !verdicts.is_offered);
        taken.filter(|&taken| *taken != source).map(text::rust_text)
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
            !identity.is_shared || identity.loading_on == Some(current().id())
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
        .or_else(|| load(&script.path))
        .ok_or_else(|| format!("cannot load the script `{}`", script.path))
}

/// The loader makes a thread wait for another that is loading the same file. Where two would wait
/// for each other, the second takes the unfinished script, as one thread would that loaded both.
fn load(path: &str) -> Option<Gd<Script>> {
    let mut scripts = SCRIPTS.lock();
    if let Some(unfinished) = scripts.deadlocked(path) {
        drop(scripts);
        let state = ScriptState::of(unfinished)?;
        return state.resource().filter(|_| state.live.version.load().is_some());
    }
    let outer = scripts.awaited.insert(current().id(), path.to_owned());
    drop(scripts);
    let loaded = ResourceLoader::singleton().load(path);
    match outer {
        Some(outer) => SCRIPTS.lock().awaited.insert(current().id(), outer),
        None => SCRIPTS.lock().awaited.remove(&current().id()),
    };
    loaded?.try_cast().ok()
}
