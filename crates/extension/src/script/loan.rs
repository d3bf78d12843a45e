//! One copy of an exported struct or vector that the engine has been given. See [`super::loans`].

use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use turmeric_engine_api::Stored;

use super::lineage::Marks;
use super::merging::{self, Versions};
use super::stored::{self, Flaw};
use crate::engine::containers::{self, are_equal};
use crate::engine::{Shared, sharing};

/// The most that watching one value may cost in a frame, in values compared. One look costs the
/// value's size, within these bounds.
const FRAME_ALLOWANCE: usize = 1_000_000;
const LOOK_COST: std::ops::RangeInclusive<usize> = 100..=10_000;

static FRAME: AtomicU64 = AtomicU64::new(0);

/// What watching a value has cost, and in which frame.
#[derive(Default)]
pub struct Allowance {
    cost: usize,
    frame: u64,
}

impl Allowance {
    pub fn renew_all() {
        FRAME.fetch_add(1, Ordering::Relaxed);
    }

    /// Counts one look at a value, and says whether that can be afforded still.
    pub fn charge(&mut self, value: &Variant) -> bool {
        let frame = FRAME.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.cost = 0;
        }
        let size = containers::length(value) as usize;
        self.cost += size.clamp(*LOOK_COST.start(), *LOOK_COST.end());
        self.cost <= FRAME_ALLOWANCE
    }
}

pub struct Loan {
    /// That of the field.
    pub slot: u32,
    pub copy: Shared<Variant>,
    /// What the copy held when its changes were last taken.
    snapshot: Shared<Variant>,
    /// What the field holds unless something else has changed it. A setter or a conversion can
    /// make this differ from the snapshot.
    expected: Shared<Variant>,
    marks: Marks,
    allowance: Allowance,
}

impl Loan {
    pub fn new(slot: u32, copy: Variant, stored: &Stored) -> Self {
        let snapshot = stored::copy(&copy, stored);
        Self {
            slot,
            marks: Marks::of(&copy, stored),
            copy: Shared(copy),
            expected: Shared(snapshot.clone()),
            snapshot: Shared(snapshot),
            allowance: Allowance::default(),
        }
    }

    pub fn has_changed(&self, stored: &Stored) -> bool {
        !are_equal(&self.copy, &self.snapshot) || !self.marks.are_in_place(&self.copy, stored)
    }

    /// Whether anything else can still change the copy, or a container inside it.
    pub fn is_held(&self, stored: &Stored) -> bool {
        fn is_held(value: &Variant, stored: &Stored, own_references: u32) -> bool {
            if containers::address(value).is_none()
                || sharing::has_more_holders(value, own_references)
            {
                return is_writable(value, stored);
            }
            // A part is held by its container and by the walk, and an element by its mark too.
            let own_references = if matches!(stored, Stored::List(_)) { 3 } else { 2 };
            any_part(value, stored, |part, stored| is_held(part, stored, own_references))
        }
        is_held(&self.copy, stored, 1)
    }

    /// Counts one look, and says whether the loan can be afforded still.
    pub fn charge(&mut self) -> bool {
        self.allowance.charge(&self.copy)
    }

    /// A field's value with the changes that have been made to the copy.
    pub fn applied_to(&self, field: &Variant, stored: &Stored, flaws: &mut Vec<Flaw>) -> Variant {
        merging::merge(self.versions(field), stored, flaws)
    }

    /// How a field is to be made into `value`, which has the copy's changes.
    pub fn plan(&self, field: &Variant, value: &Variant, stored: &Stored) -> Variant {
        self.marks.plan(self.versions(field), value, stored)
    }

    fn versions<'a>(&'a self, field: &'a Variant) -> Versions<'a> {
        Versions { before: &self.snapshot, copy: &self.copy, expected: &self.expected, field }
    }

    /// Notes that the copy's changes have been taken.
    pub fn note_taken(&mut self, stored: &Stored) {
        let merged = self.applied_to(&self.expected, stored, &mut Vec::new());
        let expected = stored::fit(&merged, stored, Some(&self.expected)).0;
        self.expected = Shared(expected);
        self.snapshot = Shared(stored::copy(&self.copy, stored));
        self.marks = Marks::of(&self.copy, stored);
    }

    /// Whether nothing but this copy has changed the field since the loan was made.
    pub fn is_current(&self, field: &Variant) -> bool {
        are_equal(&self.expected, field)
    }

    /// Whether the copy can serve as a new one of this value.
    pub fn shows(&self, value: &Variant) -> bool {
        are_equal(&self.copy, value) && !containers::is_read_only(&self.copy)
    }

    pub fn expect(&mut self, field: Variant) {
        self.expected = Shared(field);
    }

    /// Makes read-only each container of the copy that something else has left out of date. A write
    /// to one could not be noticed if it set what the copy shows already.
    pub fn seal_outdated(&self, field: &Variant, stored: &Stored) {
        fn seal(copy: &Variant, [expected, field]: [&Variant; 2], stored: &Stored) {
            if !are_equal(expected, field) {
                containers::make_read_only(copy);
                stored::for_each_container(copy, stored, |key, part, stored| {
                    match [expected, field].map(|whole| stored::part(whole, key)) {
                        [Some(expected), Some(field)] => seal(part, [&expected, &field], stored),
                        _ => seal_all(part, stored),
                    }
                });
            }
        }
        seal(&self.copy, [&self.expected, field], stored);
    }

    /// Ends the loan, so that the engine reports any further change to the copy.
    pub fn seal(self, stored: &Stored) {
        seal_all(&self.copy, stored);
    }
}

fn is_writable(value: &Variant, stored: &Stored) -> bool {
    !containers::is_read_only(value) || any_part(value, stored, is_writable)
}

fn any_part(value: &Variant, stored: &Stored, test: impl Fn(&Variant, &Stored) -> bool) -> bool {
    let mut found = false;
    stored::for_each_container(value, stored, |_, part, stored| {
        found = found || test(part, stored)
    });
    found
}

fn seal_all(value: &Variant, stored: &Stored) {
    containers::make_read_only(value);
    stored::for_each_container(value, stored, |_, part, stored| seal_all(part, stored));
}
