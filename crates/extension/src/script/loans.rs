//! The dictionaries and arrays that the engine is given for exported structs and vectors.
//!
//! GDScript runs `hero.stats.hp = 3` by reading `stats` and changing what it got, and tells the
//! object nothing. So each such copy is a *loan*, kept beside a snapshot of itself. While a field
//! has one out, a flag makes every use of the field first compare the two and take in the changes.
//! A loan ends as soon as nothing else holds the copy, which is usually at that first use.
//!
//! A copy does not follow later changes of the field, so it can be kept to compare with.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_engine_api::{Property, Stored};

use super::active::Active;
use super::instance::{self, Instance};
use super::merging::{self, Versions};
use super::stored::{self, Flaw};
use crate::engine::object::Live;
use crate::engine::{Shared, containers};
use crate::running::Context;
use crate::values::State;

/// The most copies of one field that are watched. Older ones become read-only.
const MOST_LOANS: usize = 16;
/// The most that watching one copy may cost in a frame, in values compared, before it becomes
/// read-only. One look costs the copy's size, within these bounds.
const FRAME_ALLOWANCE: usize = 1_000_000;
const LOOK_COST: std::ops::RangeInclusive<usize> = 100..=10_000;

/// How many of the engine's calls and reads after a loan begin by settling it.
const FRESH_ENTRIES: u8 = 8;

static FRAME: AtomicU64 = AtomicU64::new(0);
/// The objects that have lent something on the main thread.
static LENDERS: LazyLock<Mutex<FxHashSet<u64>>> = LazyLock::new(Mutex::default);

/// The loans of one instance.
#[derive(Default)]
pub struct Loans {
    open: Mutex<Vec<Loan>>,
    /// How many more entries from the engine are to settle them all.
    fresh_entries: AtomicU8,
}

impl Loans {
    #[inline(always)]
    pub fn are_fresh(&self) -> bool {
        self.fresh_entries.load(Ordering::Relaxed) > 0
    }
}

pub struct Loan {
    /// That of the field.
    slot: u32,
    copy: Shared<Variant>,
    snapshot: Shared<Variant>,
    /// What watching it has cost, and in which frame.
    cost: usize,
    frame: u64,
}

impl Loan {
    fn has_changed(&self) -> bool {
        !containers::are_equal(&self.copy, &self.snapshot)
    }

    /// Whether anything else holds the copy, or a container inside it.
    fn is_held(&self, stored: &Stored) -> bool {
        fn is_held(value: &Variant, stored: &Stored, own_references: u32) -> bool {
            let mut found = containers::holders(value).is_none_or(|count| count > own_references);
            if !found {
                // A part is held by its container and by the walk.
                stored::for_each_container(value, stored, |_, part, stored| {
                    found = found || is_held(part, stored, 2)
                });
            }
            found
        }
        is_held(&self.copy, stored, 1)
    }

    /// Counts one look, and says whether the loan can be afforded still.
    fn charge(&mut self) -> bool {
        let frame = FRAME.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.cost = 0;
        }
        let size = containers::length(&self.copy) as usize;
        self.cost += size.clamp(*LOOK_COST.start(), *LOOK_COST.end());
        self.cost <= FRAME_ALLOWANCE
    }

    /// A field's value with the changes that have been made to the copy.
    pub(super) fn applied_to(
        &self,
        field: &Variant,
        stored: &Stored,
        flaws: &mut Vec<Flaw>,
    ) -> Variant {
        merging::merge(Versions { before: &self.snapshot, copy: &self.copy, field }, stored, flaws)
    }

    /// Ends the loan, so that the engine reports any further change to the copy.
    pub(super) fn seal(self, stored: &Stored) {
        fn seal(value: &Variant, stored: &Stored) {
            containers::make_read_only(value);
            stored::for_each_container(value, stored, |_, part, stored| seal(part, stored));
        }
        seal(&self.copy, stored);
    }
}

impl Active {
    fn with_all_loans<T>(&self, work: impl FnOnce(&Loans) -> T) -> Option<T> {
        Instance::with(Instance::owner_of(&self.state)?, |instance| {
            (*instance.state() == self.state).then(|| work(&instance.loans))
        })?
    }

    fn with_loans<T>(&self, work: impl FnOnce(&mut Vec<Loan>) -> T) -> Option<T> {
        self.with_all_loans(|loans| work(&mut loans.open.lock()))
    }

    /// Settles the loans of all fields but one, if they were made just now. What follows a change
    /// may never use the field, and yet depend on its setter or on a vector that it shares.
    pub(super) fn recall_fresh_loans(&self, except: Option<usize>) {
        let properties = &self.version.class.properties;
        if !properties.iter().any(|property| property.loan.is_some()) || !Context::get().is_main() {
            return;
        }
        let slots = self.with_all_loans(|loans| {
            let open = loans.open.lock();
            let entries = loans.fresh_entries.load(Ordering::Relaxed);
            let left = if open.is_empty() { 0 } else { entries.saturating_sub(1) };
            loans.fresh_entries.store(left, Ordering::Relaxed);
            Vec::from_iter(open.iter().map(|loan| loan.slot).filter(|_| entries > 0))
        });
        let slots = slots.unwrap_or_default();
        for (index, property) in properties.iter().enumerate() {
            if slots.contains(&property.slot) && except != Some(index) {
                self.recall(index);
            }
        }
    }

    /// Takes a field's loans out, oldest first. Its accessors can then run without finding them.
    pub(super) fn take_loans(&self, property: &Property) -> Vec<Loan> {
        let take = |loans: &mut Vec<Loan>| {
            instance::set_lent(&self.state, property, false);
            loans.extract_if(.., |loan| loan.slot == property.slot).collect()
        };
        self.with_loans(take).unwrap_or_default()
    }

    fn keep_loans(&self, property: &Property, mut kept: Vec<Loan>) {
        if !kept.is_empty() {
            self.with_loans(|loans| {
                loans.append(&mut kept);
                instance::set_lent(&self.state, property, true);
            });
        }
    }

    /// Gives a field the changes made to its copies, and returns the loans that go on.
    fn settle(&self, index: usize, mut loans: Vec<Loan>) -> Vec<Loan> {
        let property = &self.version.class.properties[index];
        let (stored, Some(terms)) = (&property.stored, property.loan) else { return loans };
        for loan in loans.iter_mut().filter(|loan| loan.has_changed()) {
            let (field, mut flaws) = (self.read_through_getter(index), Vec::new());
            let merged = loan.applied_to(&field, stored, &mut flaws);
            let (value, findings) = stored::fit(&merged, stored, Some(&field));
            loan.snapshot = Shared(stored::copy(&loan.copy, stored));
            self.report(property, flaws.iter().chain(&findings.misfits).chain(&findings.strays));
            self.write_through(terms.refill, index, &value);
        }
        loans.retain(|loan| loan.is_held(stored));
        loans
    }

    /// The engine's copy of a field. It is the same one for as long as the field is the same.
    pub(super) fn lend(&self, index: usize) -> Variant {
        let property = &self.version.class.properties[index];
        let stored = &property.stored;
        let mut loans = self.settle(index, self.take_loans(property));
        let value = self.read_through_getter(index);
        let copy = match loans.last().filter(|last| containers::are_equal(&last.copy, &value)) {
            Some(last) => last.copy.0.clone(),
            None => {
                if loans.len() >= MOST_LOANS {
                    loans.remove(0).seal(stored);
                }
                let (copy, snapshot) =
                    (Shared(value.clone()), Shared(stored::copy(&value, stored)));
                loans.push(Loan { slot: property.slot, copy, snapshot, cost: 0, frame: 0 });
                value
            }
        };
        self.keep_loans(property, loans);
        if let Some(owner) = Instance::owner_of(&self.state).filter(|_| Context::get().is_main()) {
            LENDERS.lock().insert(owner.id());
            self.with_all_loans(|all| all.fresh_entries.store(FRESH_ENTRIES, Ordering::Relaxed));
        }
        copy
    }

    /// Ends a field's loans because it is about to be assigned. As with an array in GDScript, what
    /// was read before is then no longer the property.
    pub(super) fn end_loans(&self, index: usize, new: &Variant) {
        let mut loans = self.take_loans(&self.version.class.properties[index]);
        // A copy that is given back brings its changes itself, and the setter hears of them once.
        loans.retain(|loan| !containers::are_equal(&loan.copy, new));
        self.settle(index, loans);
    }

    fn recall(&self, index: usize) {
        let property = &self.version.class.properties[index];
        let mut loans = self.settle(index, self.take_loans(property));
        loans.extract_if(.., |loan| !loan.charge()).for_each(|loan| loan.seal(&property.stored));
        self.keep_loans(property, loans);
    }
}

/// Gives the field at a slot the changes that have been made to the engine's copies of it.
pub fn recall(state: &State, slot: u32) {
    let Some(active) = Instance::owner_of(state).and_then(Instance::activate_on) else { return };
    let mut properties = active.version.class.properties.iter();
    if let Some(index) = properties.position(|property| property.slot == slot) {
        active.recall(index);
    }
}

/// Settles the loans that no use of their fields has, so that a setter runs, and a wrong value is
/// reported, by the end of the frame.
pub fn settle_loans() {
    FRAME.fetch_add(1, Ordering::Relaxed);
    let lenders = std::mem::take(&mut *LENDERS.lock());
    for id in lenders {
        let Some(active) = Live::find(id).and_then(Instance::activate_on) else { continue };
        for (index, property) in active.version.class.properties.iter().enumerate() {
            let Some(terms) = property.loan else { continue };
            // Another thread may be changing a copy that it holds, so one is read only if it must be.
            let is_due = |loan: &Loan| {
                loan.slot == property.slot
                    && (terms.has_accessors || !loan.is_held(&property.stored))
            };
            if active.with_loans(|loans| loans.iter().any(is_due)) == Some(true) {
                active.recall(index);
            }
        }
        if active.with_loans(|loans| loans.is_empty()) == Some(false) {
            LENDERS.lock().insert(id);
        }
    }
}
