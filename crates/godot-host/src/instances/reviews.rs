//! Tests of refinements that name other fields, once the engine has assigned one of those.
//!
//! The engine loads an object one property at a time and never says that it is done, so such a
//! test waits for the end of the frame.

use turmeric_godot_ffi::object::Live;

use super::active::Active;
use super::agenda::AGENDA;
use super::instance::Instance;
use crate::context::Context;
use crate::heap;

impl Active {
    /// Notes the tests that assigning a property puts in doubt.
    pub(super) fn ask_for_reviews(&self, index: usize) {
        let properties = &self.version.class.properties;
        let slot = properties[index].slot;
        for property in properties {
            // Another thread may still be loading the object when the frame ends.
            if property.review.as_ref().is_some_and(|review| review.slots.contains(&slot))
                && Context::get().is_main()
                && let Some(owner) = heap::owner_of(&self.state)
            {
                AGENDA.due.lock().insert((owner.id(), property.slot));
            }
        }
    }
}

pub fn run_reviews() {
    let due = std::mem::take(&mut *AGENDA.due.lock());
    for (id, slot) in due {
        let Some(active) = Live::find(id).and_then(Instance::activate_on) else { continue };
        let property = active.version.class.properties.iter().find(|found| found.slot == slot);
        if let Some(review) = property.and_then(|property| property.review.as_ref()) {
            active.run(review.test);
        }
    }
}
