//! The code and the state that are made for an attached debugger, and go when it does.

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_godot_host::heap::State;
use turmeric_runtime::Function;

pub(super) struct Session {
    /// `None` for one that did not compile.
    pub viewers: Mutex<FxHashMap<Viewed, Option<Function>>>,
    /// What the REPL's entries call `self`: the root of the scene tree.
    pub root: Mutex<Option<State>>,
}

pub(super) static SESSION: Session =
    Session { viewers: Mutex::new(FxHashMap::with_hasher(FxBuildHasher)), root: Mutex::new(None) };

/// What a viewer shows, by the compiler's number for it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Viewed {
    Type(u32),
    Global(u32),
}
