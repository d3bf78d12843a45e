//! What is known of the Turmeric values that are inside the engine.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use godot::prelude::Variant;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_godot_ffi::Shared;

use super::origin::{Identity, Origin};

#[derive(Default)]
pub(super) struct Tables {
    /// The id of each value's parcel. A parcel leaves this before its memory is freed.
    pub parcels: Mutex<FxHashMap<Identity, u64>>,
    pub remembered: Mutex<Remembered>,
}

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(Tables::default);

pub(super) struct Entry {
    pub container: Shared<Variant>,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Remembered {
    pub entries: FxHashMap<usize, Entry>,
    pub young: Vec<usize>,
    pub old: VecDeque<usize>,
}

/// Counts that spare most values a slow question. All start as zero, so they take no room in the library.
pub struct Census {
    /// How many parcels have an id that ends in each number. Asking an object for its class is slow.
    pub(super) by_id: [AtomicU32; 1 << 16],
    /// How many parcels stand for values that have no data.
    pub(super) refused: AtomicUsize,
    /// Whether the data of any value has had an object in it.
    pub has_met_object: AtomicBool,
}

pub static CENSUS: Census = Census {
    by_id: [const { AtomicU32::new(0) }; _],
    refused: AtomicUsize::new(0),
    has_met_object: AtomicBool::new(false),
};
