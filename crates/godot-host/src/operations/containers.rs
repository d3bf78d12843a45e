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

#[inline(always)]
fn get_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (container, key) = (arguments.get(0), arguments.get(1));
    match container.boxed().and_then(
        #[inline(always)]
        |boxed| find(boxed.variant(), key),
    ) {
        Some(Found::Present(element)) => output.take(&mut Held::alias(element)),
        _ => get_by_call(container, key, output),
    }
}

#[inline(never)]
fn get_by_call(container: Value, key: Value, output: Output) -> Result<(), Fault> {
    let (container, key) = (container.held(), key.held());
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
        let (dictionary, key) = (arguments.get(0).held(), arguments.get(1));
        match find(&dictionary, key) {
            Some(Found::Present(value)) => output.take(&mut Held::alias(value)),
            Some(Found::Absent) => output.take(&mut arguments.get(2).held()),
            None => output.put(Held::new(containers::get_or(
                &dictionary,
                &key.held(),
                &arguments.get(2).held(),
            ))),
        }
    })
}

/// Stores where the element lies, and leaves in `element` what was there. `shape` is the container's.
#[inline(always)]
fn store(container: &Variant, shape: &Shape, key: Value, element: &mut Held) -> bool {
    match ArrayBlock::of(container) {
        Some(array) => index_in(array.elements().len(), key).is_some_and(|index| {
            takes(array, container, shape, element) && array.replace(index, element)
        }),
        None if key.shape.form == Form::Text => text::key(key.text())
            .is_some_and(|wanted| DictionaryBlock::set(container, wanted, || key.held(), element)),
        None => {
            let key = key.held();
            DictionaryBlock::set(container, Key::Value(&key), || Held::alias(&key), element)
        }
    }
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

#[inline(always)]
fn set_dynamic(arguments: Arguments, output: Output) -> Result<(), Fault> {
    let (target, key, mut value) = (arguments.get(0), arguments.get(1), arguments.get(2).held());
    if let Some(boxed) = target.boxed()
        && store(boxed.variant(), target.shape, key, &mut value)
    {
        output.put_shared(|| target.reference().clone(), boxed.variant());
        return Ok(());
    }
    let (mut container, key) = (target.held().into_variant(), key.held());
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
        let (array, mut element) = (arguments.get(0).held(), arguments.get(1).held());
        if let Some(block) = ArrayBlock::of(&array)
            && takes(block, &array, arguments.get(0).shape, &element)
            && (block.push(&mut element) || push_object(&array, &mut element))
        {
            return Ok(());
        }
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

/// Has the engine make room for an object that the array takes, without its own slow check of that.
#[inline(never)]
fn push_object(array: &Variant, object: &mut Held) -> bool {
    let block = || ArrayBlock::of(array).expect("it is an array");
    variant::has_type(object, VariantType::Object)
        && !block().is_read_only()
        && containers::push(array, &Held::nil())
        && block().replace(block().elements().len() - 1, object)
}

pub fn collect(op: &'static HostOp) -> Operation {
    let ty = op.result.variant_type();
    let [first, second] =
        op.result.elements().unwrap_or([Element::Variant; 2]).map(EngineType::from);
    let shapes = [Shape::of(first), Shape::of(second)];
    // A packed array is converted from a plain one.
    let is_packed = ty.packed_element().is_some();
    // The engine has its own rules for objects in a typed array.
    let fills_in_place =
        op.params.len() > 1 && shapes[0].form != Form::Object && layout::is_known();
    Operation::new(op, move |arguments, output| {
        let mut container = Held::new(if is_packed {
            variant::empty(VariantType::Array)
        } else {
            output.shape.zero()
        });
        if ty == VariantType::Dictionary {
            for index in (0..arguments.len()).step_by(2) {
                let (given, mut value) = (arguments.get(index), arguments.get(index + 1).held());
                let mut key = given.held();
                make_fit(shapes[0], &mut key)?;
                make_fit(shapes[1], &mut value)?;
                let is_text =
                    given.shape.form == Form::Text && variant::has_type(&key, VariantType::String);
                let wanted =
                    is_text.then(|| text::key(given.text())).flatten().unwrap_or(Key::Value(&key));
                let is_stored =
                    DictionaryBlock::set(&container, wanted, || Held::alias(&key), &mut value)
                        || variant::set_keyed(&mut variant::copy(&container), &key, &value);
                is_stored.then_some(()).ok_or_else(|| refuses(&container, &value))?;
            }
        } else {
            if fills_in_place {
                containers::resize(&container, arguments.len());
            }
            for (index, given) in arguments.iter().enumerate() {
                let mut element = given.held();
                make_fit(shapes[0], &mut element)?;
                let is_stored = match ArrayBlock::of(&container).filter(|_| fills_in_place) {
                    Some(array) => array.replace(index, &mut element),
                    None => containers::push(&container, &element),
                };
                is_stored.then_some(()).ok_or_else(|| refuses(&container, &element))?;
            }
        }
        // Converted here, the result is no copy that has an original to remember.
        if is_packed && let Some(packed) = variant::convert(&container, ty) {
            container = Held::new(packed);
        }
        output.take(&mut container)
    })
}

#[inline(always)]
fn make_fit(shape: &Shape, value: &mut Held) -> Result<(), Fault> {
    if !shape.plainly_fits(value)
        && let Some(fitted) = shape.fit(value).map_err(|_| shape.mismatch(value))?
    {
        *value = Held::new(fitted);
    }
    Ok(())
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
