//! Variants as [`Data`], and back.

use std::any::Any;
use std::sync::Arc;

use godot::prelude::*;
use turmeric_data::limits::Room;
use turmeric_data::{Data, Flaw, HostValue, Node};
use turmeric_engine_api::VariantType;
use turmeric_engine_api::data::leaf_type;
use turmeric_godot_ffi::{Shared, containers, text, variant};

use crate::values::{Shape, describe};

/// A Variant that has not been looked into.
#[derive(Debug)]
struct Unopened(Shared<Variant>);

pub(super) fn unopened(value: Variant) -> Data {
    Data::Host(Arc::new(Unopened(Shared(value))))
}

pub(super) fn as_variant(data: &Data) -> Option<&Variant> {
    let Data::Host(value) = data else { return None };
    (&**value as &dyn Any).downcast_ref::<Unopened>().map(|value| &value.0.0)
}

/// A Variant as data. Whatever is more than a number or a string is opened when a type asks for that.
pub fn data_of(value: Variant) -> Data {
    let word = variant::word(&value);
    match variant::type_of(&value) {
        VariantType::Nil => Data::Null,
        VariantType::Object if word == 0 => Data::Null,
        VariantType::Bool => Data::Bool(word != 0),
        VariantType::Int => Data::Int(word as i64),
        VariantType::Float => Data::Float(f64::from_bits(word)),
        _ => variant::as_string(&value)
            .map(|text| Data::text(text::rust_text(text)))
            .unwrap_or_else(|| unopened(value)),
    }
}

/// The inverse of [`data_of`]. Containers are untyped.
pub fn variant_of(data: &Data) -> Variant {
    match data {
        Data::Null => variant::nil(),
        Data::Bool(truth) => variant::from_word(VariantType::Bool, (*truth).into()),
        Data::Int(number) => variant::from_word(VariantType::Int, *number as u64),
        Data::Unsigned(number) => (*number as f64).to_variant(),
        Data::Float(number) => variant::from_word(VariantType::Float, number.to_bits()),
        Data::Text(text) => variant::from_text(text),
        Data::List(items) => {
            filled(variant::empty(VariantType::Array), items.iter().map(variant_of))
        }
        Data::Map(entries) => {
            let mut dictionary = variant::empty(VariantType::Dictionary);
            for (key, value) in entries {
                variant::set_keyed(&mut dictionary, &variant_of(key), &variant_of(value));
            }
            dictionary
        }
        Data::Host(_) => as_variant(data).cloned().unwrap_or_default(),
    }
}

/// An empty array, given elements of its type.
pub(super) fn filled(array: Variant, items: impl IntoIterator<Item = Variant>) -> Variant {
    for item in items {
        containers::push(&array, &item);
    }
    array
}

/// An empty dictionary, given entries of its types. Fails if the engine takes two keys for one.
pub(super) fn filled_dictionary(
    mut dictionary: Variant,
    entries: Vec<(Variant, Variant)>,
) -> Result<Variant, Flaw> {
    for (key, value) in &entries {
        variant::set_keyed(&mut dictionary, key, value);
    }
    let is_whole = containers::length(&dictionary) == entries.len() as i64;
    is_whole.then_some(dictionary).ok_or_else(|| Flaw::new("a key is given twice"))
}

/// Text for a file or a script. The engine's strings end at a NUL.
pub(super) fn exact_text(text: &str) -> Result<Variant, Flaw> {
    match text.contains('\0') {
        true => Err(Flaw::new("the engine's strings cannot hold the character NUL")),
        false => Ok(variant::from_text(text)),
    }
}

/// Visits an array's elements or a dictionary's keys, until one is refused.
pub(super) fn each(
    container: &Variant,
    mut visit: impl FnMut(Variant) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let mut outcome = Ok(());
    variant::iterate(container, |item| {
        outcome = visit(item);
        outcome.is_ok()
    });
    outcome
}

impl HostValue for Unopened {
    fn open(&self, room: &mut Room) -> Result<Option<Data>, Flaw> {
        let (value, ty) = (&self.0.0, variant::type_of(&self.0));
        let mut part = |value| {
            let data = data_of(value);
            room.spend(1)?;
            room.spend_text(data.as_text().map_or(0, str::len)).map(|()| data)
        };
        Ok(Some(match ty {
            VariantType::String | VariantType::StringName | VariantType::NodePath => {
                Data::text(text::rust_text(&value.stringify()))
            }
            VariantType::Dictionary => {
                let mut entries = Vec::new();
                each(value, |key| {
                    let entry = part(variant::get_keyed(value, &key).unwrap_or_default())?;
                    part(key).map(|key| entries.push((key, entry)))
                })?;
                Data::Map(entries)
            }
            _ if ty == VariantType::Array || ty.packed_element().is_some() => {
                let mut items = Vec::new();
                each(value, |item| part(item).map(|item| items.push(item)))?;
                Data::List(items)
            }
            _ => return Ok(None),
        }))
    }

    fn is_of(&self, node: &Node) -> bool {
        match node {
            Node::Symbol => variant::has_type(&self.0, VariantType::StringName),
            _ => leaf_type(node).is_some_and(|ty| Shape::of(ty).is_type_of(&self.0)),
        }
    }

    fn describe(&self) -> String {
        match variant::type_of(&self.0) {
            ty if ty.is_flat() => format!("{}{}", ty.name(), self.0.0),
            VariantType::Array => "an array".into(),
            VariantType::Dictionary => "a dictionary".into(),
            VariantType::StringName => Data::text(self.0.to_string()).describe(),
            _ => describe(&self.0),
        }
    }
}
