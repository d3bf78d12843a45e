//! The elements of an array whose kind the compiler knows, read and written where they lie.
//!
//! Each function gives `None` for an operation of other types. Its `otherwise` does the work where
//! the array or the element turns out to be absent.

use std::ffi::c_void;
use std::ptr;

use turmeric_engine_api::{EngineType, HostOp, VariantType};
use turmeric_godot_ffi::containers::ArrayAccess;
use turmeric_godot_ffi::layout;
use turmeric_godot_ffi::variant::Held;

use crate::heap::text;
use crate::operations::operation::{Body, Operation};
use crate::values::{Components, Form, Output, Value};

pub fn getter(op: &'static HostOp, otherwise: impl Body) -> Option<Operation> {
    let (ty, access) = array_of(op).filter(|&(ty, _)| {
        op.params[1] == EngineType::INT
            && (ty == VariantType::Array && !layout::is_known() || is_element(ty, op.result))
    })?;
    Some(Operation::new(op, move |arguments, output| {
        let (array, index) = (arguments.get(0).boxed(), arguments.get(1).integer());
        // SAFETY: the box holds an array of this type.
        let element =
            array.map_or(ptr::null(), |array| unsafe { access.element(array.value(), index) });
        if element.is_null() {
            return otherwise(arguments, output);
        }
        // SAFETY: the element is there, and nothing changes the array while it is converted.
        unsafe {
            if ty == VariantType::Array {
                return output.put(Held::alias(&*element.cast()));
            }
            read_packed(ty, element, output);
        }
        Ok(())
    }))
}

pub fn setter(op: &'static HostOp, otherwise: impl Body) -> Option<Operation> {
    let (ty, access) = array_of(op).filter(|&(ty, _)| {
        op.params[1] == EngineType::INT
            && is_plain_element(ty, op.params[2])
            && op.result == EngineType::Void
    })?;
    Some(Operation::new(op, move |arguments, output| {
        let (array, index) = (arguments.get(0).boxed(), arguments.get(1).integer());
        // SAFETY: the box holds an array of this type.
        let element = array.map_or(ptr::null_mut(), |array| unsafe {
            access.element_to_write(array.value(), index)
        });
        if element.is_null() {
            return otherwise(arguments, output);
        }
        // SAFETY: the element is there, and the value is of its type.
        unsafe { write_packed(ty, element, arguments.get(2)) };
        Ok(())
    }))
}

pub fn counter(op: &'static HostOp) -> Option<Operation> {
    let (_, access) = array_of(op)?;
    Some(Operation::new(op, move |arguments, output| {
        // SAFETY: the box holds an array of this type.
        let length = arguments.get(0).boxed().map(|array| unsafe { access.length(array.value()) });
        output.put_word(length.unwrap_or(0) as u64);
        Ok(())
    }))
}

pub fn appender(op: &'static HostOp, otherwise: impl Body) -> Option<Operation> {
    let (_, access) = array_of(op).filter(|&(ty, _)| is_element(ty, op.params[1]))?;
    Some(Operation::new(op, move |arguments, output| {
        let Some(array) = arguments.get(0).boxed() else { return otherwise(arguments, output) };
        let (element, mut components) = (arguments.get(1), Components::UNSET);
        element.components(&mut components);
        let element = match element.shape.form {
            Form::Flat(_) => (&raw const components).cast(),
            Form::Text => ptr::from_ref(text::engine_form(element.text())).cast(),
            _ => element.registers().as_ptr().cast(),
        };
        // SAFETY: the box holds an array of this type, and the element is of its type.
        unsafe { access.push(array.value(), element) };
        Ok(())
    }))
}

/// The first parameter's kind of array, if it is one.
fn array_of(op: &HostOp) -> Option<(VariantType, ArrayAccess)> {
    let ty = op.params[0].variant_type();
    Some((ty, ArrayAccess::of(ty)?))
}

/// Whether a type is exactly that of a packed array's plain elements.
fn is_plain_element(array: VariantType, ty: EngineType) -> bool {
    is_element(array, ty) && ty != EngineType::STRING
}

fn is_element(array: VariantType, ty: EngineType) -> bool {
    array.packed_element().is_some_and(|element| ty == EngineType::Builtin(element))
}

/// # Safety
/// `element` must point into a packed array of type `array`, whose elements are the output's type.
#[inline(always)]
unsafe fn read_packed(array: VariantType, element: *const c_void, output: Output) {
    // SAFETY: passed on to the caller.
    unsafe {
        match array {
            VariantType::PackedByteArray => output.put_word(element.cast::<u8>().read().into()),
            VariantType::PackedInt32Array => {
                output.put_word(i64::from(element.cast::<i32>().read()) as u64)
            }
            VariantType::PackedFloat32Array => {
                output.put_word(f64::from(element.cast::<f32>().read()).to_bits())
            }
            VariantType::PackedInt64Array | VariantType::PackedFloat64Array => {
                output.put_word(element.cast::<u64>().read())
            }
            VariantType::PackedStringArray => output.put_text(text::copy(&*element.cast())),
            _ => output.put_components(element.cast()),
        }
    }
}

/// # Safety
/// As for [`read_packed`], of the value's type.
#[inline(always)]
unsafe fn write_packed(array: VariantType, element: *mut c_void, value: Value) {
    let word = value.registers()[0];
    // SAFETY: passed on to the caller.
    unsafe {
        match array {
            VariantType::PackedByteArray => element.cast::<u8>().write(word as u8),
            VariantType::PackedFloat32Array => {
                element.cast::<f32>().write(f64::from_bits(word) as f32)
            }
            VariantType::PackedInt64Array | VariantType::PackedFloat64Array => {
                element.cast::<u64>().write(word)
            }
            _ => (0..).zip(value.registers()).for_each(|(index, &register)| {
                element.cast::<u32>().add(index).write(register as u32)
            }),
        }
    }
}
