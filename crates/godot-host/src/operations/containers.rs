//! Arrays, packed arrays and dictionaries. Where the compiler knows the kind of array, its
//! elements are read and written in place.

use godot::prelude::*;
use turmeric_engine_api::{Element, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::call;
use turmeric_godot_ffi::containers;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::Arguments;
use super::exact::in_place;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::values::{Output, Shape, describe};

/// The most elements that a loop over a Variant may visit, since they are gathered first.
const MAX_ELEMENTS: usize = 1 << 26;

pub fn get_index(op: &'static HostOp) -> Operation {
    in_place::getter(op, get_dynamic).unwrap_or_else(|| Operation::new(op, get_dynamic))
}

fn get_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (container, key) = (arguments.get(0).held(), arguments.get(1).held());
    output.put(Held::new(
        variant::get_keyed(&container, &key).ok_or_else(|| no_element(&container, &key))?,
    ))
}

pub fn set_index(op: &'static HostOp) -> Operation {
    in_place::setter(op, set_dynamic).unwrap_or_else(|| Operation::new(op, set_dynamic))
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
    if let Some(operation) = in_place::counter(op) {
        return operation;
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
    let dynamic = move |arguments: Arguments, _: Output| {
        let (array, element) = (arguments.get(0).held(), arguments.get(1).held());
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
    };
    in_place::appender(op, dynamic.clone()).unwrap_or_else(|| Operation::new(op, dynamic))
}

pub fn collect(op: &'static HostOp) -> Operation {
    let ty = op.result.variant_type();
    let [first, second] =
        op.result.elements().unwrap_or([Element::Variant; 2]).map(EngineType::from);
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
