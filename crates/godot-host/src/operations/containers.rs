//! Arrays, packed arrays and dictionaries. Where the compiler knows the sort of array, its
//! elements are read and written in place.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use godot::prelude::*;
use turmeric_engine_api::{EngineType, HostOp, VariantType};
use turmeric_godot_ffi::call;
use turmeric_godot_ffi::containers::{self, ArrayAccess};
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::Arguments;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::values::{Form, MAX_WIDTH, Output, Shape, Value, describe};

/// The most elements that a loop over a Variant may visit, since they are gathered first.
const MAX_ELEMENTS: usize = 1 << 26;

/// The first parameter's sort of array, if it is one.
fn array_of(op: &HostOp) -> Option<(VariantType, ArrayAccess)> {
    let ty = op.params[0].variant_type();
    Some((ty, ArrayAccess::of(ty)?))
}

/// Whether a type is exactly that of a packed array's plain elements.
fn is_plain_element(array: VariantType, ty: EngineType) -> bool {
    array
        .packed_element()
        .is_some_and(|element| element != VariantType::String && ty == EngineType::Builtin(element))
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

pub fn get_index(op: &'static HostOp) -> Operation {
    match array_of(op).filter(|_| op.params[1] == EngineType::INT) {
        Some((ty, access)) if ty == VariantType::Array || is_plain_element(ty, op.result) => {
            Operation::new(op, move |arguments, output| {
                let index = arguments.get(1).integer();
                // SAFETY: the box holds an array of this type.
                let element = arguments
                    .get(0)
                    .boxed()
                    .map_or(ptr::null(), |array| unsafe { access.element(array.value(), index) });
                if element.is_null() {
                    return get_dynamic(arguments, output);
                }
                // SAFETY: the element is there, and nothing changes the array while it is converted.
                unsafe {
                    if ty == VariantType::Array {
                        return output.put(Held::alias(&*element.cast()));
                    }
                    read_packed(ty, element, output);
                }
                Ok(())
            })
        }
        _ => Operation::new(op, get_dynamic),
    }
}

fn get_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (container, key) = (arguments.get(0).held(), arguments.get(1).held());
    output.put(Held::new(
        variant::get_keyed(&container, &key).ok_or_else(|| no_element(&container, &key))?,
    ))
}

pub fn set_index(op: &'static HostOp) -> Operation {
    match array_of(op).filter(|_| op.params[1] == EngineType::INT) {
        Some((ty, access))
            if is_plain_element(ty, op.params[2]) && op.result == EngineType::Void =>
        {
            Operation::new(op, move |arguments, output| {
                let index = arguments.get(1).integer();
                // SAFETY: the box holds an array of this type.
                let element = arguments.get(0).boxed().map_or(ptr::null_mut(), |array| unsafe {
                    access.element_to_write(array.value(), index)
                });
                if element.is_null() {
                    return set_dynamic(arguments, output);
                }
                // SAFETY: the element is there, and the value is of its type.
                unsafe { write_packed(ty, element, arguments.get(2)) };
                Ok(())
            })
        }
        _ => Operation::new(op, set_dynamic),
    }
}

fn set_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (mut container, key, value) =
        (arguments.get(0).held().into_variant(), arguments.get(1).held(), arguments.get(2).held());
    if variant::set_keyed(&mut container, &key, &value) {
        return output.put(Held::new(container));
    }
    let has_place = variant::has_type(&container, VariantType::Dictionary)
        || variant::get_keyed(&container, &key).is_some();
    Err(if has_place { refuses(&container, &value) } else { no_element(&container, &key) })
}

#[cold]
fn no_element(container: &Variant, key: &Variant) -> Fault {
    let (ty, name) = (variant::type_of(container), describe(container));
    let size = || {
        call::by_name(
            container,
            &if ty == VariantType::String { "length" } else { "size" }.into(),
            &[],
        )
        .ok()
    };
    Fault::new(match ty {
        VariantType::Dictionary => {
            format!("the Dictionary has no key {}", godot::global::var_to_str(key))
        }
        VariantType::Nil | VariantType::Object => {
            format!("cannot index {name} with {}", godot::global::var_to_str(key))
        }
        _ => match size().filter(|_| variant::has_type(key, VariantType::Int)) {
            Some(size) => format!("index {key} is out of bounds for {name} of length {size}"),
            None => format!("cannot index {name} with {}", godot::global::var_to_str(key)),
        },
    })
}

#[cold]
fn refuses(container: &Variant, value: &Variant) -> Fault {
    Fault::new(format!(
        "cannot store {} in this {}: it is read-only or holds another type",
        describe(value),
        describe(container)
    ))
}

pub fn length(op: &'static HostOp) -> Operation {
    if let Some((_, access)) = array_of(op) {
        return Operation::new(op, move |arguments, output| {
            // SAFETY: the box holds an array of this type.
            output.put_word(
                arguments.get(0).boxed().map_or(0, |array| unsafe { access.length(array.value()) })
                    as u64,
            );
            Ok(())
        });
    }
    let size = StringName::from("size");
    Operation::new(op, move |arguments, output| {
        let container = arguments.get(0).held();
        output.put(Held::new(
            call::by_name(&container, &size, &[])
                .map_err(|error| refusal("size", Some(&container), &[], error))?,
        ))
    })
}

pub fn append(op: &'static HostOp) -> Operation {
    let push_back = StringName::from("push_back");
    let direct = array_of(op).filter(|&(ty, _)| is_plain_element(ty, op.params[1]));
    Operation::new(op, move |arguments, _| {
        let (array, element) = (arguments.get(0), arguments.get(1));
        if let (Some((_, access)), Some(array)) = (&direct, array.boxed()) {
            let mut components = [MaybeUninit::uninit(); MAX_WIDTH];
            element.components(&mut components);
            let is_flat = matches!(element.shape.form, Form::Flat(_));
            // SAFETY: the box holds an array of this type, and the element is of its type.
            unsafe {
                access.push(
                    array.value(),
                    if is_flat {
                        components.as_ptr().cast()
                    } else {
                        element.registers().as_ptr().cast()
                    },
                )
            };
            return Ok(());
        }
        let (array, element) = (array.held(), element.held());
        if variant::has_type(&array, VariantType::Array) {
            return if containers::push(&array, &element) {
                Ok(())
            } else {
                Err(refuses(&array, &element))
            };
        }
        call::by_name(&array, &push_back, &[&element])
            .map(drop)
            .map_err(|error| refusal("append", Some(&array), &[&element], error))
    })
}

pub fn collect(op: &'static HostOp) -> Operation {
    let ty = op.result.variant_type();
    let (first, second) = match op.result {
        EngineType::TypedArray(element) => (element.into(), element.into()),
        EngineType::TypedDictionary(key, value) => (key.into(), value.into()),
        _ => ty.packed_element().map_or((EngineType::Variant, EngineType::Variant), |element| {
            (EngineType::Builtin(element), EngineType::Builtin(element))
        }),
    };
    let shapes = [Shape::of(first), Shape::of(second)];
    Operation::new(op, move |arguments, output| {
        let item = |index: usize| {
            let (shape, held) = (shapes[index % 2], arguments.get(index).held());
            shape
                .fit(&held)
                .map_err(|_| shape.mismatch(&held))
                .map(|fitted| fitted.map_or(held, Held::new))
        };
        // A packed array is converted from a plain one.
        let is_packed = ty.packed_element().is_some();
        let mut container =
            if is_packed { variant::empty(VariantType::Array) } else { output.shape.zero() };
        if ty == VariantType::Dictionary {
            for index in (0..arguments.len()).step_by(2) {
                let (key, value) = (item(index)?, item(index + 1)?);
                variant::set_keyed(&mut container, &key, &value)
                    .then_some(())
                    .ok_or_else(|| refuses(&container, &value))?;
            }
        } else {
            for index in 0..arguments.len() {
                let element = item(index)?;
                containers::push(&container, &element)
                    .then_some(())
                    .ok_or_else(|| refuses(&container, &element))?;
            }
        }
        // Converted here, the result is no copy that has an original to remember.
        let packed = is_packed.then(|| variant::convert(&container, ty)).flatten();
        output.put(Held::new(packed.unwrap_or(container)))
    })
}

pub fn elements(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let source = arguments.get(0).held();
        if variant::has_type(&source, VariantType::Array) {
            return output.put(source);
        }
        let too_many = || {
            Fault::new(format!("a loop over a Variant may visit at most {MAX_ELEMENTS} elements"))
        };
        if source.try_to_relaxed::<f64>().is_ok_and(|count| count > MAX_ELEMENTS as f64) {
            return Err(too_many());
        }
        let (gathered, mut count) = (variant::empty(VariantType::Array), 0);
        let is_iterable = variant::iterate(&source, |element| {
            count += 1;
            count <= MAX_ELEMENTS && containers::push(&gathered, &element)
        });
        match is_iterable {
            false => Err(Fault::new(format!("cannot loop over {}", describe(&source)))),
            true if count > MAX_ELEMENTS => Err(too_many()),
            true => output.put(Held::new(gathered)),
        }
    })
}
