//! The dictionaries and arrays that the engine is given for exports of Turmeric's own types.
//!
//! GDScript runs `hero.stats.hp = 3` by reading `stats` and changing what it got, and tells the
//! object nothing. So each such copy is a *loan*, kept beside a snapshot of itself. While a field
//! has one out, a flag makes every use of the field first compare the two and take in the changes.
//! A loan ends as soon as nothing else holds the copy, which is usually at that first use.
//!
//! A copy does not follow later changes of the field, so it can be kept to compare with. It becomes
//! read-only instead, as the engine's call that made the change returns. But a copy that is
//! given to the script stands for the export itself, and shows what that call has done to it.

use std::sync::atomic::Ordering;

use godot::prelude::*;
use turmeric_engine_api::{EngineType, Property, Wrapping};
use turmeric_godot_ffi::containers;
use turmeric_godot_ffi::object::Live;

use super::active::Active;
use super::agenda::AGENDA;
use super::fields;
use super::instance::Instance;
use super::records::{HAS_RETIRED, Loans, Retired};
use crate::calling;
use crate::context::{self, Context};
use crate::crossing::{Origin, parcel};
use crate::exports::loan::{self, Allowance, Loan};
use crate::exports::stored::{self, Flaw, Purpose};
use crate::exports::walking::{self, Holder, are_equal};
use crate::heap::{self, State};
use crate::values::Shape;

/// The most copies of one field that are watched. Past that an equal one is shared, or the oldest
/// becomes read-only.
const MOST_LOANS: usize = 16;

/// How many of the engine's calls and reads after a loan begin by settling it.
const FRESH_ENTRIES: u8 = 8;

impl Active {
    fn with_all_loans<T>(&self, work: impl FnOnce(&Loans) -> T) -> Option<T> {
        Instance::with(heap::owner_of(&self.state)?, |instance| {
            (*instance.state() == self.state).then(|| work(&instance.loans))
        })?
    }

    fn with_loans<T>(&self, work: impl FnOnce(&mut Vec<Loan>) -> T) -> Option<T> {
        self.with_all_loans(|loans| work(&mut loans.open.lock()))
    }

    fn watch(&self) {
        AGENDA.watched.lock().extend(heap::owner_of(&self.state).map(Live::id));
    }

    pub(super) fn take_retired(&self) -> Vec<Retired> {
        self.with_all_loans(|all| std::mem::take(&mut *all.retired.lock())).unwrap_or_default()
    }

    pub(super) fn keep_retired(&self, mut kept: Vec<Retired>) {
        if !kept.is_empty() {
            self.with_all_loans(|all| {
                all.retired.lock().append(&mut kept);
                all.fresh_entries.fetch_or(HAS_RETIRED, Ordering::Relaxed);
            });
            self.watch();
        }
    }

    /// Settles the loans of all fields but one, if they were made just now, and gives those fields.
    /// What follows a change may never use the field, and yet depend on its setter or on a vector
    /// that it shares.
    pub(super) fn recall_fresh_loans(&self, except: Option<usize>) -> Vec<usize> {
        let properties = &self.version.class.properties;
        if !properties.iter().any(|property| property.loan.is_some()) || !Context::get().is_main() {
            return Vec::new();
        }
        let slots = self.with_all_loans(|loans| {
            let open = loans.open.lock();
            let entries = loans.fresh_entries.load(Ordering::Relaxed) & !HAS_RETIRED;
            loans.set_fresh_entries(if open.is_empty() { 0 } else { entries.saturating_sub(1) });
            Vec::from_iter(open.iter().map(|loan| loan.slot).filter(|_| entries > 0))
        });
        let (slots, mut lent) = (slots.unwrap_or_default(), Vec::new());
        for (index, property) in properties.iter().enumerate() {
            if slots.contains(&property.slot) && except != Some(index) && self.recall(index) {
                lent.push(index);
            }
        }
        lent
    }

    /// Takes a field's loans out, oldest first. Its accessors can then run without finding them.
    pub(super) fn take_loans(&self, property: &Property) -> Vec<Loan> {
        let take = |loans: &mut Vec<Loan>| {
            fields::set_lent(&self.state, property, false);
            loans.extract_if(.., |loan| loan.slot == property.slot).collect()
        };
        let mut loans: Vec<Loan> = self.with_loans(take).unwrap_or_default();
        loans.retain(|loan| self.is_shallow(property, &loan.copy));
        loans
    }

    /// Reports a value that is too deep for the engine, and for the other work on loans.
    fn is_shallow(&self, property: &Property, value: &Variant) -> bool {
        let flaw = walking::is_too_deep(value, &property.whole).then(Flaw::too_deep);
        self.report(property, &flaw);
        flaw.is_none()
    }

    fn keep_loans(&self, property: &Property, mut kept: Vec<Loan>) {
        if !kept.is_empty() {
            self.with_loans(|loans| {
                loans.append(&mut kept);
                fields::set_lent(&self.state, property, true);
            });
        }
    }

    /// Gives a field the changes made to its copies, and returns the loans that go on.
    fn settle(&self, index: usize, mut loans: Vec<Loan>) -> Vec<Loan> {
        let form = &self.version.class.properties[index].whole;
        for loan in loans.iter_mut().filter(|loan| loan.has_changed(form)) {
            self.take_changes(index, loan);
        }
        loans.retain(|loan| loan.is_held(form));
        loans
    }

    fn take_changes(&self, index: usize, loan: &mut Loan) {
        let property = &self.version.class.properties[index];
        let (form, Some(terms)) = (&property.whole, property.loan) else { return };
        let (field, mut flaws) = (self.read_through_getter(index), Vec::new());
        let merged = loan.applied_to(&field, form, &mut flaws);
        let (value, findings) =
            stored::fit(&merged, (property, form), Some(&field), Purpose::Assign);
        drop(merged);
        self.report(property, flaws.iter().chain(&findings.misfits).chain(&findings.strays));
        let (was_current, plan) = (loan.is_current(&field, form), loan.plan(&field, &value, form));
        loan.note_taken(property);
        let change = VarArray::from(&[value, plan]).to_variant();
        self.pass_to(
            self.version.code.function(terms.refill),
            Shape::of(EngineType::Variant),
            &change,
        );
        if was_current && loan.is_held(form) {
            loan.expect(self.read_through_getter(index));
        }
    }

    /// A new copy of a field for the engine.
    pub(super) fn lend(&self, index: usize) -> Variant {
        let property = &self.version.class.properties[index];
        let form = &property.whole;
        let mut loans = self.settle(index, self.take_loans(property));
        let value = self.read_through_getter(index);
        seal_outdated(&mut loans, &value, property);
        if !self.is_shallow(property, &value) || Holder::of(&value, form).is_none() {
            self.keep_loans(property, loans);
            return value;
        }
        let is_alike = |loan: &&Loan| loan.is_current(&value, form) && loan.shows(&value, form);
        let copy = match loans.iter().rfind(is_alike).filter(|_| loans.len() >= MOST_LOANS) {
            Some(alike) => alike.copy.0.clone(),
            None => {
                if loans.len() >= MOST_LOANS {
                    loans.remove(0).seal(form);
                }
                // A change to an export with accessors must go through them, and so through the copy.
                let is_direct = property.loan.is_some_and(|terms| !terms.has_accessors);
                let owner = heap::owner_of(&self.state).filter(|_| is_direct).map(Live::id);
                loans.push(Loan::new(owner, property.slot, value.clone(), form));
                value
            }
        };
        self.keep_loans(property, loans);
        if Context::get().is_main() {
            self.watch();
            self.with_all_loans(|all| all.set_fresh_entries(FRESH_ENTRIES));
        }
        copy
    }

    /// Ends a field's loans because it is about to be assigned. As with an array in GDScript, what
    /// was read before is then no longer the property.
    pub(super) fn end_loans(&self, index: usize, new: Option<&Variant>) {
        let property = &self.version.class.properties[index];
        let mut loans = self.take_loans(property);
        // A copy that is given back brings its changes itself, and the setter hears of them once.
        loans.retain(|loan| new.is_none_or(|new| !are_equal(&loan.copy, new, &property.whole)));
        self.settle(index, loans);
    }

    /// Gives a field the changes made to its copies, and says whether any is still out.
    pub(super) fn recall(&self, index: usize) -> bool {
        let property = &self.version.class.properties[index];
        let mut loans = self.settle(index, self.take_loans(property));
        loans.extract_if(.., |loan| !loan.charge()).for_each(|loan| loan.seal(&property.whole));
        let is_lent = !loans.is_empty();
        self.keep_loans(property, loans);
        is_lent
    }

    /// Seals what the code that has just run has left out of date among a field's copies.
    pub(super) fn review_loans(&self, index: usize) {
        let property = &self.version.class.properties[index];
        let mut loans = self.settle(index, self.take_loans(property));
        if !loans.is_empty() && self.is_alive() {
            let field = self.read_through_getter(index);
            for loan in &mut loans {
                if std::mem::take(&mut loan.is_passed) && self.is_shallow(property, &field) {
                    loan.follow(&field, &property.whole);
                }
            }
            seal_outdated(&mut loans, &field, property);
            self.keep_loans(property, loans);
        }
    }

    /// The shared value of an export, if this is a copy of it that is up to date.
    fn lent_value(&self, slot: u32, copy: &Variant) -> Option<Origin> {
        let properties = &self.version.class.properties;
        let index = properties.iter().position(|field| field.slot == slot)?;
        let (property, shape) = (&properties[index], Shape::of(EngineType::Variant));
        let getter = self.version.code.function(property.parcel_accessors?[0]);
        let origin = parcel::content(&calling::get(getter, &self.state, shape));
        let origin = origin.filter(|origin| origin.wrapping == Wrapping::Shared)?;
        let mut loans = self.settle(index, self.take_loans(property));
        let field = self.read_through_getter(index);
        let loan = loans.iter_mut().find(|loan| {
            containers::address(&loan.copy) == containers::address(copy)
                && (loan.is_passed || loan.is_current(&field, &property.whole))
        });
        let is_found = loan.map(|loan| loan.is_passed = true).is_some();
        self.keep_loans(property, loans);
        context::review_on_leaving(&self.state, slot, review_loans);
        is_found.then_some(origin)
    }
}

fn seal_outdated(loans: &mut Vec<Loan>, field: &Variant, property: &Property) {
    loans.retain(|loan| {
        loan.is_current(field, &property.whole) || {
            loan.seal_outdated(field, &property.whole);
            loan.is_held(&property.whole)
        }
    });
}

fn field_at(state: &State, slot: u32) -> Option<(Active, usize)> {
    let active = heap::owner_of(state).and_then(Instance::activate_on)?;
    let index = active.version.class.properties.iter().position(|field| field.slot == slot)?;
    Some((active, index))
}

/// Gives the field at a slot the changes that have been made to the engine's copies of it.
pub fn recall(state: &State, slot: u32) {
    if field_at(state, slot).is_some_and(|(active, index)| active.recall(index)) {
        context::review_on_leaving(state, slot, review_loans);
    }
}

/// See [`Active::lent_value`].
pub fn lent_value(copy: &Variant) -> Option<Origin> {
    let (owner, slot) = loan::lender(copy)?;
    Live::find(owner).and_then(Instance::activate_on)?.lent_value(slot, copy)
}

/// See [`Active::review_loans`].
pub fn review_loans(state: &State, slot: u32) {
    field_at(state, slot).inspect(|(active, index)| active.review_loans(*index));
}

/// See [`Active::end_loans`].
pub fn end_loans(state: &State, slot: u32) {
    field_at(state, slot).inspect(|(active, index)| active.end_loans(*index, None));
}

/// Ends the loans of an instance that is about to end itself.
pub fn end_all_loans(state: &State) {
    let Some(active) = heap::owner_of(state).and_then(Instance::activate_on) else { return };
    (0..active.version.class.properties.len()).for_each(|index| active.end_loans(index, None));
}

/// Settles the loans that no use of their fields has, so that a setter runs, and a wrong value is
/// reported, by the end of the frame.
pub fn settle_loans() {
    Allowance::renew_all();
    let watched = std::mem::take(&mut *AGENDA.watched.lock());
    for id in watched {
        let Some(active) = Live::find(id).and_then(Instance::activate_on) else { continue };
        active.follow_retired();
        for (index, property) in active.version.class.properties.iter().enumerate() {
            let Some(terms) = property.loan else { continue };
            // Another thread may be changing a copy that it holds, so one is read only if it must be.
            let is_due = |loan: &Loan| {
                loan.slot == property.slot
                    && (terms.has_accessors || !loan.is_held(&property.whole))
            };
            if active.with_loans(|loans| loans.iter().any(is_due)) == Some(true) {
                active.recall(index);
            }
        }
        if active.with_loans(|loans| loans.is_empty()) == Some(false) {
            active.watch();
        }
    }
}
