//! What the host keeps for the whole process, below every other module.
//!
//! Each layer above has one such owner of its own. All start empty, and `running::stop` clears them.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use turmeric_runtime::{Function, Program};

use crate::hooks::{Embedder, Hooks};

pub(crate) struct Process {
    /// Set at start-up.
    pub(crate) hooks: OnceLock<Hooks>,
    pub(crate) has_shut_down: AtomicBool,
    /// The engine prints whole lines, so the start of one waits here for its end, or for the frame's.
    pub(crate) unfinished_line: Mutex<String>,
    /// By the number of a type, the code that makes data of an `any` that holds one.
    pub(crate) converters: Mutex<BTreeMap<u32, Function>>,
    /// See `calling::warm`.
    pub(crate) warm_programs: Mutex<Vec<Program>>,
    /// What has been replaced, and the main thread may still be borrowing.
    pub(crate) retired: Mutex<Vec<Box<dyn Send>>>,
}

pub(crate) static PROCESS: Process = Process {
    hooks: OnceLock::new(),
    has_shut_down: AtomicBool::new(false),
    unfinished_line: Mutex::new(String::new()),
    converters: Mutex::new(BTreeMap::new()),
    warm_programs: Mutex::new(Vec::new()),
    retired: Mutex::new(Vec::new()),
};

#[inline]
pub(crate) fn hooks() -> &'static Hooks {
    PROCESS.hooks.get().expect("the host is started before any script is loaded")
}

pub(crate) fn embedder() -> &'static dyn Embedder {
    hooks().embedder
}
