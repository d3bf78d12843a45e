//! Arrays, packed arrays and dictionaries. Where the compiler knows the kind of array, its
//! elements are read and written in place.

use godot::prelude::*;
use turmeric_engine_api::{Element, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::blocks::{ArrayBlock, DictionaryBlock, Found, Key};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_godot_ffi::{call, containers, layout};

use super::arguments::Arguments;
use super::exact::in_place;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::heap::text;
use crate::values::{Form, Output, Shape, Value, describe};

/// The most elements that a loop over a Variant may visit, since they are gathered first.
const MAX_ELEMENTS: usize = 1 << 26;

pub fn get_index(op: &'static HostOp) -> Operation {
    in_place::getter(op, get_dynamic).unwrap_or_else(|| Operation::new(op, get_dynamic))
}

fn get_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (container, key) = (arguments.get(0).held(), arguments.get(1));
    if let Some(Found::Present(element)) = find(&container, key) {
        return output.put(Held::alias(element));
    }
    let key = key.held();
    output.put(Held::new(
        variant::get_keyed(&container, &key).ok_or_else(|| no_element(&container, &key))?,
    ))
}

/// An element of an `Array` or a `Dictionary` where it lies. `None` leaves it to the engine.
#[inline(always)]
fn find<'a>(container: &'a Variant, key: Value) -> Option<Found<'a>> {
    match DictionaryBlock::of(container) {
        Some(dictionary) if key.shape.form == Form::Text => dictionary.find(text::key(key.text())?),
        Some(dictionary) => dictionary.find(Key::Value(&key.held())),
        None => {
            let elements = ArrayBlock::of(container)?.elements();
            elements.get(index_in(elements.len(), key)?).map(Found::Present)
        }
    }
}

/// A negative index counts from the end.
#[inline(always)]
fn index_in(length: usize, key: Value) -> Option<usize> {
    let index = match (key.shape.form, key.registers()) {
        (Form::Word(VariantType::Int), &[index]) => index as i64,
        (Form::Variant, &[ty, index, _]) if ty == VariantType::Int as u64 => index as i64,
        _ => return None,
    };
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

/// Whether the second operand, if it is a `Dictionary`, has the first as a key.
pub fn has_key(arguments: Arguments, output: Output) -> Option<()> {
    let dictionary = arguments.get(1).boxed()?.variant();
    DictionaryBlock::of(dictionary).filter(|_| output.shape.ty == EngineType::BOOL)?;
    output.put_word(matches!(find(dictionary, arguments.get(0))?, Found::Present(_)).into());
    Some(())
}

pub fn get_or(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let (dictionary, key, default) =
            (arguments.get(0).held(), arguments.get(1), arguments.get(2));
        output.put(match find(&dictionary, key) {
            Some(Found::Present(value)) => Held::alias(value),
            Some(Found::Absent) => default.held(),
            None => Held::new(containers::get_or(&dictionary, &key.held(), &default.held())),
        })
    })
}

/// Stores where the element lies, and gives what was there. `shape` is the container's.
#[inline(always)]
fn store(container: &Variant, shape: &Shape, key: Value, value: Value) -> Option<Held<'static>> {
    let element = value.held();
    if let Some(array) = ArrayBlock::of(container) {
        let index = index_in(array.elements().len(), key)?;
        return takes(array, container, shape, &element)
            .then(|| array.replace(index, element))?
            .ok();
    }
    let held = (key.shape.form != Form::Text).then(|| key.held());
    let wanted = match &held {
        Some(held) => Key::Value(held),
        None => text::key(key.text())?,
    };
    DictionaryBlock::set(container, wanted, || key.held(), element).ok()
}

/// Whether the engine would let an element into an array as it is.
#[inline(always)]
fn takes(array: &ArrayBlock, container: &Variant, shape: &Shape, element: &Variant) -> bool {
    array.typed.takes(variant::type_of(element))
        || shape
            .element()
            .is_some_and(|wanted| wanted.form == Form::Object && wanted.is_type_of(element))
            && shape.is_type_of(container)
}

pub fn set_index(op: &'static HostOp) -> Operation {
    in_place::setter(op, set_dynamic).unwrap_or_else(|| Operation::new(op, set_dynamic))
}

fn set_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (target, key, value) = (arguments.get(0), arguments.get(1), arguments.get(2));
    if let Some(boxed) = target.boxed()
        && let Some(_replaced) = store(boxed.variant(), target.shape, key, value)
    {
        output.put_shared(|| target.reference().clone(), boxed.variant());
        return Ok(());
    }
    let (mut container, key, value) = (target.held().into_variant(), key.held(), value.held());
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
        if let Some(dictionary) = DictionaryBlock::of(&container) {
            return output.put(Held::word(VariantType::Int, dictionary.length() as u64));
        }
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
        let block =
            ArrayBlock::of(&array).filter(|it| takes(it, &array, arguments.get(0).shape, &element));
        let element = match block {
            Some(block) => match block.push(element) {
                Ok(()) => return Ok(()),
                Err(element) => element,
            },
            None => element,
        };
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
                let given = arguments.get(index);
                let text = (given.shape.form == Form::Text
                    && variant::has_type(&key, VariantType::String))
                .then(|| text::key(given.text()));
                let wanted = text.flatten().unwrap_or(Key::Value(&key));
                let Err(value) =
                    DictionaryBlock::set(&container, wanted, || Held::alias(&key), value)
                else {
                    continue;
                };
                variant::set_keyed(&mut container, &key, &value)
                    .then_some(())
                    .ok_or_else(|| refuses(&container, &value))?;
            }
        } else if arguments.len() > 1 && shapes[0].form != Form::Object && layout::is_known() {
            containers::resize(&container, arguments.len());
            for index in 0..arguments.len() {
                let (element, array) =
                    (item(index)?, ArrayBlock::of(&container).expect("it is an array"));
                array.replace(index, element).map_err(|element| refuses(&container, &element))?;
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
        if DictionaryBlock::of(&source).is_some_and(|it| it.length() <= MAX_ELEMENTS) {
            return output.put(Held::new(containers::keys(&source)));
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
