//! What is kept while a debugger is attached, for the process and for each thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use turmeric_bytecode::Revision;

pub(super) struct Session {
    pub is_attached: AtomicBool,
    /// The bits of each `Reason` that holds.
    pub reasons: AtomicU8,
    pub sweep: Mutex<Sweep>,
    /// For each function, its figures in each of the profiler's periods.
    pub profile: Mutex<FxHashMap<Key, [Figures; 2]>>,
}

pub(super) static SESSION: Session = Session {
    is_attached: AtomicBool::new(false),
    reasons: AtomicU8::new(0),
    sweep: Mutex::new(Sweep::new()),
    profile: Mutex::new(FxHashMap::with_hasher(FxBuildHasher)),
};

impl Session {
    pub fn clear(&self) {
        *self.sweep.lock() = Sweep::new();
        *self.profile.lock() = FxHashMap::default();
    }
}

#[derive(Default)]
pub(super) struct DebuggedThread {
    /// Code that the debugger runs for itself never stops.
    pub is_muted: Cell<bool>,
    /// How many Turmeric calls the engine's depth accounts for.
    pub counted_depth: Cell<usize>,
    /// Why the thread is stopped, while it is.
    pub stopped_for: RefCell<Option<String>>,
    /// The calls that the profiler is timing, innermost last.
    pub calls: RefCell<Vec<Call>>,
}

thread_local! {
    pub(super) static THREAD: DebuggedThread = DebuggedThread::default();
}

pub(super) type Place = (Arc<str>, u32);

pub(super) struct Sweep {
    /// Every line of every unit so far.
    pub lines: BTreeSet<Place>,
    /// The lines that units hold copies of, which an edit of their file can move.
    pub movable: FxHashSet<(Place, Revision)>,
    /// The next sweep goes on from here. It is the line with a breakpoint, while there is one.
    pub next: Option<Place>,
}

impl Sweep {
    const fn new() -> Self {
        Self { lines: BTreeSet::new(), movable: FxHashSet::with_hasher(FxBuildHasher), next: None }
    }
}

/// A function's file, first line and name.
pub(super) type Key = (Arc<str>, u32, Arc<str>);

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub calls: u64,
    pub total: Duration,
    pub own: Duration,
}

pub(super) struct Call {
    pub key: Key,
    pub frame: usize,
    pub began: Instant,
    pub in_callees: Duration,
}
