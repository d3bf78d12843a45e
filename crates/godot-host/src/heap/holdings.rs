//! The engine values that the heap holds on to by itself, until the language shuts down.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use godot::prelude::Variant;
use parking_lot::Mutex;
use turmeric_godot_ffi::Shared;
use turmeric_runtime::StackFrame;

pub(super) struct Holdings {
    /// The cell of each `Kept` that owns a box.
    pub filled: Mutex<Vec<Arc<AtomicU64>>>,
    pub watched: Mutex<Vec<Watched>>,
}

pub(super) static HOLDINGS: Holdings =
    Holdings { filled: Mutex::new(Vec::new()), watched: Mutex::new(Vec::new()) };

pub(super) type Containers = Arc<Mutex<Vec<Shared<Variant>>>>;

/// A packed array that the engine has been given, which it must not change.
pub(super) struct Watched {
    pub array: Shared<Variant>,
    pub snapshot: Shared<Variant>,
    pub origins: Containers,
    pub place: Option<StackFrame>,
}
