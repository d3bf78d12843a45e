//! Stored values that no longer fit their exports.
//!
//! The export gets the parts that do fit, and that is what all code reads, since GDScript trusts a
//! property's type. The stored value is kept beside it, and is what the engine saves or copies for
//! as long as the export stays as it was loaded.
//!
//! Nothing says that a read is for a save. But whatever saves or copies an object lists its
//! properties and then reads each once, the native ones first.

use std::sync::atomic::Ordering;

use godot::prelude::*;
use turmeric_engine_api::{Name, Property};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, containers};

use super::active::Active;
use super::agenda::{AGENDA, HANDOVER};
use super::instance::Instance;
use super::records::{Kept, Save, Unfit};
use crate::context::Context;
use crate::exports::arrival::{self, Arrival, Moment, Turn, located};
use crate::exports::defaults;
use crate::exports::stored::Flaw;
use crate::exports::walking::are_equal;
use crate::{console, heap, values};

impl Active {
    fn with_unfit<T>(&self, work: impl FnOnce(&Unfit) -> Option<T>) -> Option<T> {
        Instance::with(heap::owner_of(&self.state)?, |instance| work(&instance.unfit))?
    }

    /// What `work` takes out must be in its result, since dropping that can free an object.
    fn with_kept<T>(&self, work: impl FnOnce(&mut Vec<Kept>) -> T) -> Option<T> {
        AGENDA.has_unfit.load(Ordering::Relaxed).then_some(())?;
        self.with_unfit(|unfit| {
            let mut kept = unfit.kept.lock();
            let result = work(&mut kept);
            unfit.has_any.store(!kept.is_empty(), Ordering::Relaxed);
            Some(result)
        })
    }

    fn with_kept_of<T>(&self, export: Name, work: impl FnOnce(&mut Kept) -> T) -> Option<T> {
        self.with_kept(|all| all.iter_mut().find(|kept| kept.export == export).map(work))?
    }

    fn with_arrival<T>(&self, work: impl FnOnce(&mut Arrival) -> T) -> Option<T> {
        self.with_unfit(|unfit| unfit.arrival.lock().as_mut().map(work))
    }

    pub(super) fn note_read(&self, index: usize) {
        self.with_arrival(|arrival| arrival.note_read(index));
    }

    /// Only exports with parts are followed, since the others must be quick to assign.
    pub(super) fn note_write(&self, index: usize, value: &Variant) -> Turn {
        let note = |it: &mut Arrival| it.note_write(index, containers::address(value).is_some());
        let has_parts = self.version.class.properties[index].loan.is_some();
        has_parts.then(|| self.with_arrival(note)).flatten().unwrap_or_default()
    }

    /// Whether a value that does not fit comes from a file, or from an object that kept it.
    pub(super) fn is_stored(&self, index: usize, value: &Variant, turn: Turn) -> bool {
        let property = &self.version.class.properties[index];
        let Some(owner) = heap::owner_of(&self.state).filter(|_| property.exported) else {
            return false;
        };
        let giver =
            HANDOVER.with(|it| it.giver.take()).filter(|&id| id != owner.id()).and_then(Live::find);
        let given = giver.and_then(Instance::activate_on);
        let given = given.and_then(|it| it.with_kept_of(property.name, |it| it.stored.0.clone()));
        // Of an export that is not followed, only its value shows that it has been assigned.
        let is_unassigned = || {
            let default = defaults::of(property).as_ref().map(values::constant);
            let both = default.zip(self.read_raw(&self.version, index));
            both.is_none_or(|(default, field)| are_equal(&default, &field, &property.whole))
        };
        given.is_some_and(|given| are_equal(&given, value, &property.whole))
            || self.with_arrival(|arrival| arrival.may_be_loading(owner, turn)) == Some(true)
                && (property.loan.is_some() || is_unassigned())
    }

    /// Keeps a stored value, of which the export has been given what fits.
    pub(super) fn keep_stored(&self, index: usize, stored: &Variant, flaws: &[Flaw]) {
        let property = &self.version.class.properties[index];
        let kept = Kept {
            export: property.name,
            stored: Shared(stored.clone()),
            loaded: Shared(containers::duplicate_deeply(&self.read_through_getter(index))),
            flaws: flaws.iter().map(|flaw| flaw.message(&property.written)).collect(),
            save: None,
        };
        AGENDA.has_unfit.store(true, Ordering::Relaxed);
        self.forget_stored(property);
        self.with_kept(|all| all.push(kept));
        let Some(owner) = heap::owner_of(&self.state) else { return };
        match arrival::is_placed(owner) {
            true => self.report_unfit(),
            false => _ = AGENDA.unreported.lock().insert((owner.id(), Context::get().is_main())),
        }
    }

    /// An export has been assigned, so that is the value to save.
    pub(super) fn forget_stored(&self, property: &Property) {
        self.with_kept(|all| Vec::from_iter(all.extract_if(.., |it| it.export == property.name)));
    }

    /// The value that is kept for an export, if `present` is still what was loaded from it.
    pub(super) fn stored_for(&self, property: &Property, present: &Variant) -> Option<Variant> {
        let (stored, loaded) =
            self.with_kept_of(property.name, |it| (it.stored.0.clone(), it.loaded.0.clone()))?;
        are_equal(&loaded, present, &property.whole).then_some(stored)
    }

    pub(super) fn value_to_save(&self, index: usize) -> Variant {
        self.recall(index);
        let present = self.read_through_getter(index);
        self.stored_for(&self.version.class.properties[index], &present).unwrap_or(present)
    }

    pub(super) fn note_listing(&self) {
        self.with_kept(|all| {
            all.iter_mut().for_each(|kept| kept.save = Some((Moment::now(), Save::Listed)))
        });
    }

    /// The engine has asked for a property that is not the script's.
    pub(super) fn note_native_read(&self) {
        self.with_kept(|all| {
            all.iter_mut().filter_map(|kept| kept.save.as_mut()).for_each(|it| it.1 = Save::Reading)
        });
    }

    /// What the engine's read of an export gives, which is its present value unless this is a save.
    pub(super) fn value_to_give(&self, property: &Property, present: Variant) -> Variant {
        let Some(save) = self.with_kept_of(property.name, |kept| kept.save.take()) else {
            return present;
        };
        let (owner, is_saving) =
            (heap::owner_of(&self.state), save == Some((Moment::now(), Save::Reading)));
        if is_saving || owner.is_some_and(arrival::is_placed) {
            self.report_unfit();
        }
        let stored = is_saving.then(|| self.stored_for(property, &present)).flatten();
        stored.inspect(|_| HANDOVER.with(|it| it.giver.set(owner.map(Live::id)))).unwrap_or(present)
    }

    /// Reports the flaws of the kept values, once.
    pub(super) fn report_unfit(&self) {
        let take = |kept: &mut Kept| (kept.export, std::mem::take(&mut kept.flaws));
        let due = self.with_kept(|all| Vec::from_iter(all.iter_mut().map(take)));
        for (export, flaws) in due.into_iter().flatten().filter(|(_, flaws)| !flaws.is_empty()) {
            let properties = &self.version.class.properties;
            let Some(property) = properties.iter().find(|it| it.name == export) else { continue };
            let path = self.version.path_of_level(property.level);
            for flaw in flaws {
                let message = located(&flaw, heap::owner_of(&self.state));
                console::report_at(&message, &property.written, path, property.line);
            }
        }
    }
}

/// Reports what has been loaded in this frame. Another thread may not have finished its object.
pub fn report_unfit_values() {
    let due = std::mem::take(&mut *AGENDA.unreported.lock());
    for (id, is_finished) in due {
        let Some(owner) = Live::find(id) else { continue };
        if is_finished || arrival::is_placed(owner) {
            Instance::activate_on(owner).inspect(Active::report_unfit);
        } else {
            AGENDA.unreported.lock().insert((id, false));
        }
    }
}
