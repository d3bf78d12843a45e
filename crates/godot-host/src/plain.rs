//! The engine's arrays, dictionaries and text, taken apart and made without regard to any type.

use godot::prelude::*;
use rustc_hash::FxHashSet;
use turmeric_data::SOME;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::{containers, text, variant};

pub fn field(entries: &Variant, name: &str) -> Option<Variant> {
    variant::has_type(entries, VariantType::Dictionary)
        .then(|| variant::get_keyed(entries, &variant::from_text(name)))?
}

/// What a container holds under a key or at an index, if it is a container and has that.
pub fn entry(container: &Variant, key: &Variant) -> Option<Variant> {
    containers::address(container).and_then(|_| variant::get_keyed(container, key))
}

/// An array's elements, or a dictionary's keys. Anything else has none.
pub fn elements(container: &Variant) -> Vec<Variant> {
    let mut elements = Vec::new();
    if containers::address(container).is_some() {
        variant::iterate(container, |element| {
            elements.push(element);
            true
        });
    }
    elements
}

/// The first answer for a value, or for any key or element inside it. It may hold itself.
pub fn find_within<T>(value: &Variant, ask: impl Fn(&Variant) -> Option<T>) -> Option<T> {
    let (mut pending, mut seen) = (vec![value.clone()], FxHashSet::default());
    while let Some(next) = pending.pop() {
        if let Some(answer) = ask(&next) {
            return Some(answer);
        }
        if containers::address(&next).is_some_and(|address| seen.insert(address)) {
            let is_keyed = variant::has_type(&next, VariantType::Dictionary);
            for item in elements(&next) {
                pending.extend(is_keyed.then(|| variant::get_keyed(&next, &item)).flatten());
                pending.push(item);
            }
        }
    }
    None
}

pub fn array(items: impl IntoIterator<Item = Variant>) -> Variant {
    let array = variant::empty(VariantType::Array);
    for item in items {
        containers::push(&array, &item);
    }
    array
}

pub fn dictionary(entries: impl IntoIterator<Item = (Variant, Variant)>) -> Variant {
    let mut dictionary = variant::empty(VariantType::Dictionary);
    for (key, value) in entries {
        variant::set_keyed(&mut dictionary, &key, &value);
    }
    dictionary
}

/// A shallow copy of a container that takes any element. Any other value is given as it is.
pub fn untyped(value: &Variant) -> Variant {
    let with_entry = |key: Variant| Some((key.clone(), entry(value, &key)?));
    match variant::type_of(value) {
        VariantType::Array => array(elements(value)),
        VariantType::Dictionary => dictionary(elements(value).into_iter().filter_map(with_entry)),
        _ => value.clone(),
    }
}

pub fn is_null(value: &Variant) -> bool {
    matches!(variant::type_of(value), VariantType::Nil)
        || variant::has_type(value, VariantType::Object) && variant::word(value) == 0
}

/// A `String` or a `StringName`.
pub fn text(value: &Variant) -> Option<String> {
    matches!(variant::type_of(value), VariantType::String | VariantType::StringName)
        .then(|| text::rust_text(&value.stringify()))
}

/// A name, or the one entry of a dictionary.
pub fn tagged(value: &Variant) -> Option<(String, Option<Variant>)> {
    if !variant::has_type(value, VariantType::Dictionary) {
        return Some((text(value)?, None));
    }
    let key = (containers::length(value) == 1).then(|| elements(value).pop())??;
    Some((text(&key)?, variant::get_keyed(value, &key)))
}

/// What a dictionary holds under [`SOME`], if that is its one key.
pub fn some_payload(value: &Variant) -> Option<Variant> {
    let is_keyed = variant::has_type(value, VariantType::Dictionary);
    is_keyed.then(|| tagged(value))?.filter(|(name, _)| name == SOME)?.1
}
