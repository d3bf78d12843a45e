//! One copy of an export that the engine has been given. See `instances::loans`.

use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_engine_api::{Part, Property};
use turmeric_godot_ffi::{Shared, containers, sharing, variant};
use turmeric_runtime::to_index;

use super::lineage::Marks;
use super::merging::{self, Versions};
use super::stored::{self, Flaw, Purpose};
use super::walking::{self, Holder, are_equal};
use crate::plain;

/// The most that watching one value may cost in a frame, in values compared. One look costs the
/// value's size, within these bounds.
const FRAME_ALLOWANCE: usize = 1_000_000;
const LOOK_COST: std::ops::RangeInclusive<usize> = 100..=10_000;

/// What all loans share.
struct Lending {
    /// The number of the present frame.
    frame: AtomicU64,
    /// For the address of each copy that leads back to its export, the object's id and the slot.
    listed: Mutex<FxHashMap<usize, (u64, u32)>>,
}

static LENDING: Lending =
    Lending { frame: AtomicU64::new(0), listed: Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) };

/// Forgets the loans of objects that outlive the language.
pub(crate) fn stop() {
    *LENDING.listed.lock() = FxHashMap::default();
}

/// What watching a value has cost, and in which frame.
#[derive(Default)]
pub struct Allowance {
    cost: usize,
    frame: u64,
}

impl Allowance {
    pub fn renew_all() {
        LENDING.frame.fetch_add(1, Ordering::Relaxed);
    }

    /// Counts one look at a value, and says whether that can be afforded still.
    pub fn charge(&mut self, value: &Variant) -> bool {
        let frame = LENDING.frame.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.cost = 0;
        }
        let size = to_index(containers::length(value));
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
    _listing: Option<Listing>,
    /// Whether the script has taken the copy for the export itself, during the present call.
    pub is_passed: bool,
}

struct Listing(usize);

impl Drop for Listing {
    fn drop(&mut self) {
        LENDING.listed.lock().remove(&self.0);
    }
}

/// The id of the object that has lent a container, and the field's slot.
pub fn lender(copy: &Variant) -> Option<(u64, u32)> {
    let address = containers::address(copy)?;
    LENDING.listed.lock().get(&address).copied()
}

impl Loan {
    /// With the id of an `owner`, [`lender`] knows the copy for as long as the loan lasts.
    pub fn new(owner: Option<u64>, slot: u32, copy: Variant, form: &Part) -> Self {
        let listing = owner.zip(containers::address(&copy)).map(|(owner, address)| {
            LENDING.listed.lock().insert(address, (owner, slot));
            Listing(address)
        });
        let snapshot = walking::copy(&copy, form);
        Self {
            slot,
            marks: Marks::of(&copy, form),
            copy: Shared(copy),
            expected: Shared(snapshot.clone()),
            snapshot: Shared(snapshot),
            allowance: Allowance::default(),
            _listing: listing,
            is_passed: false,
        }
    }

    /// Makes the copy show the field again. The containers in it that are out of date are sealed.
    pub fn follow(&mut self, field: &Variant, form: &Part) {
        let is_alike = variant::type_of(field) == variant::type_of(&self.copy);
        if !is_alike || containers::is_read_only(&self.copy) || self.is_current(field, form) {
            return;
        }
        let mut contents = walking::copy(field, form);
        walking::for_each_container(&self.copy, form, |key, part, form| {
            match plain::entry(field, key).is_some_and(|new| are_equal(part, &new, form)) {
                true => _ = variant::set_keyed(&mut contents, key, part),
                false => seal_all(part, form),
            }
        });
        containers::ask(&self.copy, "assign", &[&contents]);
        self.expect(field.clone());
        self.note_contents(form);
    }

    fn note_contents(&mut self, form: &Part) {
        self.snapshot = Shared(walking::copy(&self.copy, form));
        self.marks = Marks::of(&self.copy, form);
    }

    pub fn has_changed(&self, form: &Part) -> bool {
        !are_equal(&self.copy, &self.snapshot, form) || !self.marks.are_in_place(&self.copy, form)
    }

    /// Whether anything else can still change the copy, or a container inside it.
    pub fn is_held(&self, form: &Part) -> bool {
        fn is_held(value: &Variant, form: &Part, own_references: u32) -> bool {
            if containers::address(value).is_none()
                || sharing::has_more_holders(value, own_references)
            {
                return is_writable(value, form);
            }
            // A part is held by its container and by the walk, and an element by its mark too.
            let own_references =
                if Holder::of(value, form).is_some_and(|it| it.is_collection()) { 3 } else { 2 };
            any_part(value, form, |part, form| is_held(part, form, own_references))
        }
        is_held(&self.copy, form, 1)
    }

    /// Counts one look, and says whether the loan can be afforded still.
    pub fn charge(&mut self) -> bool {
        self.allowance.charge(&self.copy)
    }

    /// A field's value with the changes that have been made to the copy.
    pub fn applied_to(&self, field: &Variant, form: &Part, flaws: &mut Vec<Flaw>) -> Variant {
        merging::merge(self.versions(field), form, flaws)
    }

    /// How a field is to be made into `value`, which has the copy's changes.
    pub fn plan(&self, field: &Variant, value: &Variant, form: &Part) -> Variant {
        self.marks.plan(self.versions(field), value, form)
    }

    fn versions<'a>(&'a self, field: &'a Variant) -> Versions<'a> {
        Versions { before: &self.snapshot, copy: &self.copy, expected: &self.expected, field }
    }

    /// Notes that the copy's changes have been taken.
    pub fn note_taken(&mut self, property: &Property) {
        let form = &property.whole;
        let merged = self.applied_to(&self.expected, form, &mut Vec::new());
        let expected =
            stored::fit(&merged, (property, form), Some(&self.expected), Purpose::Keep).0;
        self.expected = Shared(expected);
        self.note_contents(form);
    }

    /// Whether nothing but this copy has changed the field since the loan was made.
    pub fn is_current(&self, field: &Variant, form: &Part) -> bool {
        are_equal(&self.expected, field, form)
    }

    /// Whether the copy can serve as a new one of this value.
    pub fn shows(&self, value: &Variant, form: &Part) -> bool {
        are_equal(&self.copy, value, form) && !containers::is_read_only(&self.copy)
    }

    pub fn expect(&mut self, field: Variant) {
        self.expected = Shared(field);
    }

    /// Makes read-only each container of the copy that something else has left out of date. A write
    /// to one could not be noticed if it set what the copy shows already.
    pub fn seal_outdated(&self, field: &Variant, form: &Part) {
        fn seal(copy: &Variant, [expected, field]: [&Variant; 2], form: &Part) {
            if !are_equal(expected, field, form) {
                containers::make_read_only(copy);
                walking::for_each_container(copy, form, |key, part, form| {
                    match [expected, field].map(|whole| plain::entry(whole, key)) {
                        [Some(expected), Some(field)] => seal(part, [&expected, &field], form),
                        _ => seal_all(part, form),
                    }
                });
            }
        }
        seal(&self.copy, [&self.expected, field], form);
    }

    /// Ends the loan, so that the engine reports any further change to the copy.
    pub fn seal(self, form: &Part) {
        seal_all(&self.copy, form);
    }
}

fn is_writable(value: &Variant, form: &Part) -> bool {
    !containers::is_read_only(value) || any_part(value, form, is_writable)
}

fn any_part(value: &Variant, form: &Part, test: impl Fn(&Variant, &Part) -> bool) -> bool {
    let mut found = false;
    walking::for_each_container(value, form, |_, part, form| found = found || test(part, form));
    found
}

fn seal_all(value: &Variant, form: &Part) {
    containers::make_read_only(value);
    walking::for_each_container(value, form, |_, part, form| seal_all(part, form));
}
