//! The resources and scripts that compiled code names.
//!
//! As in GDScript, each stays loaded for as long as a script that names it does. It is loaded at
//! its first use, since it may be the very scene that the script is being loaded for.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_bytecode::Unit;
use turmeric_engine_api::{Action, EngineType, HostOp, Name};

use crate::engine::Shared;
use crate::engine::object::Live;

static NAMED: LazyLock<Mutex<FxHashMap<&'static HostOp, Arc<Named>>>> =
    LazyLock::new(Mutex::default);

/// What one operation names.
#[derive(Default)]
pub struct Named {
    /// The object that it last gave, which may have been freed since.
    id: AtomicU64,
    /// Whether a script holds this, and it has not been loaded for that script yet.
    is_wanted: AtomicBool,
    is_kept: AtomicBool,
    holding: Mutex<Holding>,
}

#[derive(Default)]
struct Holding {
    holders: usize,
    resource: Option<Shared<Variant>>,
}

impl Named {
    pub fn of(op: &'static HostOp) -> Arc<Self> {
        NAMED.lock().entry(op).or_default().clone()
    }

    /// Whether it is certain to be loaded.
    #[inline]
    pub fn is_kept(&self) -> bool {
        self.is_kept.load(Ordering::Acquire)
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

    #[cold]
    fn keep(&self, resource: &Variant) {
        let mut holding = self.holding.lock();
        self.id.store(Live::in_variant(resource).map_or(0, Live::id), Ordering::Release);
        let kept = (holding.holders > 0).then(|| Shared(resource.clone()));
        let replaced = self.replace(&mut holding, kept, false);
        drop(holding);
        drop(replaced);
    }

    /// Freeing a resource can run scripts, so the caller drops the result without the lock.
    fn replace(
        &self,
        holding: &mut Holding,
        resource: Option<Shared<Variant>>,
        is_wanted: bool,
    ) -> Option<Shared<Variant>> {
        self.is_kept.store(resource.is_some(), Ordering::Release);
        self.is_wanted.store(is_wanted, Ordering::Release);
        std::mem::replace(&mut holding.resource, resource)
    }

    fn let_go(&self, holders: impl FnOnce(usize) -> usize) {
        let mut holding = self.holding.lock();
        holding.holders = holders(holding.holders);
        if holding.holders == 0 {
            self.id.store(0, Ordering::Release);
            let released = self.replace(&mut holding, None, false);
            drop(holding);
            drop(released);
        }
    }
}

/// One script's hold on all that its code names.
#[derive(Default)]
pub struct Holds(Vec<Arc<Named>>);

impl Holds {
    /// A script does not hold itself, or it would never be freed.
    pub fn new(unit: &Unit, own_path: &str) -> Self {
        let ops = unit.host_calls.iter().filter_map(|call| HostOp::by_number(call.operation));
        let named =
            ops.filter(|op| path_of(op).is_some_and(|path| path != own_path)).map(Named::of);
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
        self.0.iter().for_each(|named| named.let_go(|holders| holders.saturating_sub(1)));
    }
}

fn path_of(op: &HostOp) -> Option<Name> {
    match (&op.action, op.result) {
        (&Action::Preload(path), _) => Some(path),
        (Action::Script(script), _) => Some(script.path),
        (Action::New, EngineType::Object(made)) => Some(made.script?.path),
        _ => None,
    }
}

/// Ends every hold, also those of scripts that name each other.
pub fn release_all() {
    let all: Vec<Arc<Named>> = NAMED.lock().values().cloned().collect();
    all.iter().for_each(|named| named.let_go(|_| 0));
}
