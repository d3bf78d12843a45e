//! The slots of an instance's fields, read and written without running any script.

use godot::prelude::*;
use turmeric_engine_api::Property;
use turmeric_godot_ffi::variant::Held;

use crate::heap::{self, State};
use crate::script::Version;
use crate::values::{MAX_WIDTH, Owned, Value};

#[inline(always)]
pub(super) fn read_field(version: &Version, index: usize, state: &State) -> Held<'static> {
    let (slot, shape) = (version.class.properties[index].slot as usize, version.shapes[index]);
    let mut registers = [0; MAX_WIDTH];
    let registers = &mut registers[..shape.width];
    state.read(slot, heap::as_slots_mut(registers));
    // SAFETY: the field has the property's type.
    unsafe { Value::new(shape, registers) }.outward().into_owned()
}

#[inline(always)]
pub(super) fn write_field(version: &Version, index: usize, state: &State, value: &Variant) -> bool {
    let slot = version.class.properties[index].slot as usize;
    Owned::convert(version.shapes[index], value).is_ok_and(|value| {
        // SAFETY: the field has the property's type.
        unsafe { state.write(slot, heap::as_slots(value.value().registers())) }
    })
}

pub(super) fn clear_field(state: &State, property: &Property) {
    let zeros = vec![0; property.width as usize];
    // SAFETY: every field starts as zero bits.
    unsafe { state.write(property.slot as usize, heap::as_slots(&zeros)) };
}

/// The bits of a field's slots, which are good only to compare.
pub(super) fn field_bits(state: &State, property: &Property) -> Variant {
    let mut bits = vec![0; property.width as usize];
    state.read(property.slot as usize, heap::as_slots_mut(&mut bits));
    PackedInt64Array::from_iter(bits.into_iter().map(|bits| bits as i64)).to_variant()
}

/// Tells compiled code whether the engine has a copy of a field.
pub(super) fn set_lent(state: &State, property: &Property, is_lent: bool) {
    if let Some(loan) = property.loan {
        // SAFETY: the slot is that of a `bool`.
        unsafe { state.write(loan.flag as usize, heap::as_slots(&[is_lent.into()])) };
    }
}
