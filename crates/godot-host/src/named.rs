//! The resources and scripts that compiled code names.
//!
//! As in GDScript, each stays loaded for as long as a script that names it does. It is loaded at
//! its first use, since it may be the very scene that the script is being loaded for.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_bytecode::Unit;
use turmeric_engine_api::{Action, Element, EngineType, HostOp, Name, ObjectType, ScriptRef};
use turmeric_godot_ffi::Shared;
use turmeric_godot_ffi::object::Live;

use crate::process;

static NAMED: LazyLock<Mutex<FxHashMap<Key, Arc<Named>>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Resource(Name),
    Script(ScriptRef),
}

/// One resource or script.
#[derive(Default)]
pub struct Named {
    /// The object that it last gave, which may have been freed since.
    id: AtomicU64,
    /// Whether a script holds this, and it has not been loaded for that script yet.
    is_wanted: AtomicBool,
    is_kept: Arc<AtomicBool>,
    holding: Mutex<Holding>,
}

#[derive(Default)]
struct Holding {
    holders: usize,
    resource: Option<Shared<Variant>>,
}

impl Named {
    pub fn of(key: Key) -> Arc<Self> {
        NAMED.lock().entry(key).or_default().clone()
    }

    /// Set while it is certain to be loaded.
    pub fn kept_flag(&self) -> Arc<AtomicBool> {
        self.is_kept.clone()
    }

    #[inline]
    pub fn get_or_load<E>(&self, load: impl FnOnce() -> Result<Variant, E>) -> Result<Variant, E> {
        if !self.is_wanted.load(Ordering::Acquire)
            && let Some(known) = Live::find(self.id.load(Ordering::Acquire)).map(Live::to_variant)
            && Live::in_variant(&known).is_some()
        {
            return Ok(known);
        }
        load().inspect(|resource| self.keep(resource))
    }

    #[inline]
    pub fn get_script(&self, script: &ScriptRef) -> Result<Variant, String> {
        self.get_or_load(|| process::embedder().script(script).map(|script| script.to_variant()))
    }

    #[cold]
    fn keep(&self, resource: &Variant) {
        self.replace(self.holding.lock(), Some(resource));
    }

    fn let_go(&self, count: usize) {
        let mut holding = self.holding.lock();
        holding.holders = holding.holders.saturating_sub(count);
        if holding.holders == 0 {
            self.replace(holding, None);
        }
    }

    /// Remembers a resource or none, and keeps it if a script holds this.
    fn replace(&self, mut holding: MutexGuard<Holding>, resource: Option<&Variant>) {
        self.id.store(resource.and_then(Live::in_variant).map_or(0, Live::id), Ordering::Release);
        let kept = resource.filter(|_| holding.holders > 0).cloned().map(Shared);
        self.is_kept.store(kept.is_some(), Ordering::Release);
        self.is_wanted.store(false, Ordering::Release);
        let replaced = std::mem::replace(&mut holding.resource, kept);
        // Freeing a resource can run scripts, so the lock goes first.
        drop(holding);
        drop(replaced);
    }
}

/// One script's hold on all that its code names.
#[derive(Default)]
pub struct Holds(Vec<Arc<Named>>);

impl Holds {
    /// A script does not hold itself, or it would never be freed.
    pub fn new(unit: &Unit, own_path: &str) -> Self {
        let ops = unit.host_calls.iter().filter_map(|call| HostOp::by_number(call.operation));
        let is_another = |key: &Key| match key {
            Key::Resource(path) | Key::Script(ScriptRef { path, .. }) => *path != own_path,
        };
        let named =
            FxHashSet::from_iter(ops.flat_map(keys).filter(is_another)).into_iter().map(Named::of);
        let hold = |named: &Arc<Named>| {
            let mut holding = named.holding.lock();
            holding.holders += 1;
            named.is_wanted.store(holding.resource.is_none(), Ordering::Release);
        };
        Self(named.inspect(hold).collect())
    }
}

impl Drop for Holds {
    fn drop(&mut self) {
        self.0.iter().for_each(|named| named.let_go(1));
    }
}

/// What an operation loads: what it gives or makes, and the scripts that its containers are typed by.
fn keys(op: &HostOp) -> impl Iterator<Item = Key> {
    let own = match (&op.action, op.result) {
        (&Action::Preload(path), _) => Some(Key::Resource(path)),
        (&Action::Script(script), _) => Some(Key::Script(script)),
        (Action::New, EngineType::Object(made)) => made.script.map(Key::Script),
        _ => None,
    };
    let tested = if let Action::Is(ty) = op.action { Some(ty) } else { None };
    let types = op.params.iter().copied().chain([op.result]).chain(tested);
    let elements = types.filter_map(|ty| ty.typed_elements()).flatten();
    own.into_iter().chain(elements.filter_map(|element| match element {
        Element::Object(ObjectType { script, .. }) => script.map(Key::Script),
        _ => None,
    }))
}

/// Ends every hold, also those of scripts that name each other.
pub fn release_all() {
    let all: Vec<Arc<Named>> = NAMED.lock().values().cloned().collect();
    all.iter().for_each(|named| named.let_go(usize::MAX));
}
