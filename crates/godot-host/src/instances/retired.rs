//! Fields whose type a reload has changed, which older closures and tasks go on using.
//!
//! Such code cannot be told of the new field's slots, and a test at each use would slow every game.
//! So the two are compared around the engine's calls and once a frame, and the one that has changed
//! is converted into the other. A write that cannot be carried over is reported.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use godot::prelude::*;
use turmeric_godot_ffi::{Shared, containers};

use super::active::Active;
use super::agenda::AGENDA;
use super::fields;
use super::records::Retired;
use crate::context::Context;
use crate::exports::loan::Allowance;
use crate::exports::stored::{self, Flaw};
use crate::exports::walking::are_equal;
use crate::script::Version;

impl Active {
    /// Starts to watch a field of an earlier version, whose successor has just been given its value.
    pub(super) fn retire(&self, version: &Arc<Version>, index: usize, successor: usize) {
        AGENDA.has_retired.store(true, Ordering::Relaxed);
        let mut retired = Retired {
            version: version.clone(),
            index,
            seen: [(); 2].map(|()| Shared(Variant::nil())),
            is_in_step: false,
            allowance: Allowance::default(),
        };
        self.look_at(&mut retired, successor);
        let mut all = self.take_retired();
        // A field that gets an earlier type again gets that type's slots too.
        let slot = self.version.class.properties[successor].slot;
        all.retain(|other| other.version.class.properties[other.index].slot != slot);
        all.push(retired);
        self.keep_retired(all);
    }

    /// Brings each retired field and its successor up to date with one another.
    #[inline]
    pub(super) fn follow_retired(&self) {
        if AGENDA.has_retired.load(Ordering::Relaxed) && Context::get().is_main() {
            let mut all = self.take_retired();
            all.retain_mut(|retired| self.follow(retired));
            self.keep_retired(all);
        }
    }

    /// False once the field has no successor.
    fn follow(&self, retired: &mut Retired) -> bool {
        let (version, properties) = (retired.version.clone(), &self.version.class.properties);
        let old = &version.class.properties[retired.index];
        let successor = properties.iter().position(|new| new.name == old.name);
        let Some(index) = successor.filter(|&index| properties[index].slot != old.slot) else {
            return false;
        };
        if !retired.allowance.charge(&retired.seen[0]) {
            return true;
        }
        let (value, field) =
            (self.contents(&version, retired.index), self.contents(&self.version, index));
        let has_moved_on = !are_equal(&field, &retired.seen[1], &properties[index].raw_form);
        if !are_equal(&value, &retired.seen[0], &old.raw_form) {
            let carried = self.converted(&value, index, &field);
            let carried = carried.filter(|_| retired.is_in_step && !has_moved_on);
            if !carried.is_some_and(|carried| self.write_raw(&self.version, index, &carried)) {
                let flaw = Flaw::new(
                    "was changed by a closure or task from before a reload changed its type, and \
                     the change cannot be carried over; make the closure or start the task again",
                );
                self.report(&properties[index], [&flaw]);
                self.hand_back(retired, index, &value);
            }
        } else if has_moved_on {
            self.hand_back(retired, index, &value);
        } else {
            return true;
        }
        self.look_at(retired, index);
        true
    }

    /// Gives a retired field as much of its successor's value as fits.
    fn hand_back(&self, retired: &Retired, successor: usize, present: &Variant) {
        if let Some(field) = self.read_raw(&self.version, successor) {
            let old = &retired.version.class.properties[retired.index];
            let value = stored::salvage(&field, old, present).0;
            self.write_raw(&retired.version, retired.index, &value);
        }
    }

    fn look_at(&self, retired: &mut Retired, successor: usize) {
        let value = self.contents(&retired.version, retired.index);
        let field = self.contents(&self.version, successor);
        let is_legible = retired.version.class.properties[retired.index].raw.is_legible();
        let carried = self.converted(&value, successor, &field).filter(|_| is_legible);
        retired.is_in_step = carried.is_some_and(|carried| {
            are_equal(&carried, &field, &self.version.class.properties[successor].raw_form)
        });
        retired.seen = [value, field].map(Shared);
    }

    /// A retired field's value as its successor would hold it, if all of it fits.
    fn converted(&self, value: &Variant, successor: usize, field: &Variant) -> Option<Variant> {
        let property = &self.version.class.properties[successor];
        let (value, findings) = stored::salvage(value, property, field);
        (property.raw.is_legible() && findings.misfits.is_empty()).then_some(value)
    }

    /// A field's value to compare with later. Of one that the engine cannot read, it is the bits.
    fn contents(&self, version: &Version, index: usize) -> Variant {
        match self.read_raw(version, index) {
            Some(value) => containers::duplicate_deeply(&value),
            None => fields::field_bits(&self.state, &version.class.properties[index]),
        }
    }
}
