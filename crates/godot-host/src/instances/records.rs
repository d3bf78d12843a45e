//! What an instance keeps beside its fields. `loans`, `retired` and `unfit` explain each record.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_engine_api::Name;
use turmeric_godot_ffi::Shared;
use turmeric_godot_ffi::object::Live;

use super::seldom::Seldom;
use crate::exports::arrival::{Arrival, Moment};
use crate::exports::loan::{Allowance, Loan};
use crate::script::Version;

/// The bit of the count of fresh entries which says that the instance has retired fields.
pub(super) const HAS_RETIRED: u8 = 0x80;

/// The loans of one instance.
#[derive(Default)]
pub struct Loans {
    pub(super) open: Mutex<Vec<Loan>>,
    pub(super) retired: Mutex<Vec<Retired>>,
    /// How many more entries from the engine are to settle them all.
    pub(super) fresh_entries: AtomicU8,
}

impl Loans {
    #[inline(always)]
    pub fn are_fresh(&self) -> bool {
        self.fresh_entries.load(Ordering::Relaxed) > 0
    }

    pub fn are_open(&self) -> bool {
        !self.open.lock().is_empty()
    }

    pub(super) fn set_fresh_entries(&self, count: u8) {
        let retired = self.fresh_entries.load(Ordering::Relaxed) & HAS_RETIRED;
        self.fresh_entries.store(retired | count, Ordering::Relaxed);
    }
}

/// A field whose type a reload has changed.
pub struct Retired {
    pub(super) version: Arc<Version>,
    /// Among that version's properties.
    pub(super) index: usize,
    /// What it and its successor held at the last look.
    pub(super) seen: [Shared<Variant>; 2],
    /// Whether those two meant the same.
    pub(super) is_in_step: bool,
    pub(super) allowance: Allowance,
}

/// What one instance knows of its stored values.
#[derive(Default)]
pub struct Unfit {
    /// `None` for an object that no loader made.
    pub(super) arrival: Mutex<Option<Arrival>>,
    pub(super) has_any: AtomicBool,
    pub(super) kept: Seldom<Mutex<Vec<Kept>>>,
}

pub(super) struct Kept {
    pub(super) export: Name,
    pub(super) stored: Shared<Variant>,
    /// What the export held once it was loaded.
    pub(super) loaded: Shared<Variant>,
    /// The messages that have not been reported yet.
    pub(super) flaws: Vec<String>,
    pub(super) save: Option<(Moment, Save)>,
}

/// How far what may be a save has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Save {
    Listed,
    Reading,
}

impl Unfit {
    pub fn arriving(owner: Live) -> Self {
        Self { arrival: Mutex::new(Some(Arrival::new(owner))), ..Self::default() }
    }

    #[inline(always)]
    pub fn has_any(&self) -> bool {
        self.has_any.load(Ordering::Relaxed)
    }
}
