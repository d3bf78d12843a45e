//! What is to be done for instances between frames, and which seldom features any of them has used.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Objects are known here by their ids, and may have been freed since.
pub(super) struct Agenda {
    /// The objects that have lent something on the main thread, or have retired fields.
    pub watched: Mutex<FxHashSet<u64>>,
    /// Each object that is due for a review, with the slot of the field to test.
    pub due: Mutex<BTreeSet<(u64, u32)>>,
    /// The objects with flaws to report, each with whether the main thread loaded it. A loader names
    /// an object only after it has assigned the exports.
    pub unreported: Mutex<BTreeSet<(u64, bool)>>,
    /// Whether any instance has kept a value that does not fit.
    pub has_unfit: AtomicBool,
    /// Whether any instance has had a retired field. Outside development none does.
    pub has_retired: AtomicBool,
    /// Whether anything has asked for a signal by its written name, with dashes.
    pub has_written_signals: AtomicBool,
}

pub(super) static AGENDA: Agenda = Agenda {
    watched: Mutex::new(FxHashSet::with_hasher(FxBuildHasher)),
    due: Mutex::new(BTreeSet::new()),
    unreported: Mutex::new(BTreeSet::new()),
    has_unfit: AtomicBool::new(false),
    has_retired: AtomicBool::new(false),
    has_written_signals: AtomicBool::new(false),
};

/// Drops the work that no frame will come for.
pub fn stop() {
    *AGENDA.watched.lock() = FxHashSet::default();
    AGENDA.due.lock().clear();
    AGENDA.unreported.lock().clear();
}

/// What one of the engine's calls leaves for the next on its thread, since it passes nothing on.
pub(super) struct Handover {
    /// The object whose next instance skips `_init`.
    pub skips_init: Cell<u64>,
    /// The object that has just given out a kept value, which may be on its way to a copy.
    pub giver: Cell<Option<u64>>,
}

thread_local! {
    pub(super) static HANDOVER: Handover = const { Handover { skips_init: Cell::new(0), giver: Cell::new(None) } };
}
