//! The tags that say of what type a value inside a `Variant` is, where its form does not.
//!
//! A tag is `$` and the type as GDScript writes it: `$Vector2`, `$Array[int]`.

use godot::classes::ClassDb;
use godot::prelude::*;
use turmeric_engine_api::{Element, EngineType, ObjectType, VariantType};
use turmeric_godot_ffi::{containers, text, variant};
use turmeric_runtime::to_index;

use super::resources::PATH_KEY;
use crate::plain;

pub fn tag_of(ty: EngineType) -> String {
    let name = |element| EngineType::from(element).to_string();
    match ty {
        EngineType::TypedArray(element) => format!("$Array[{}]", name(element)),
        EngineType::TypedDictionary(key, value) => {
            format!("$Dictionary[{}, {}]", name(key), name(value))
        }
        _ => format!("${ty}"),
    }
}

/// The inverse of [`tag_of`].
pub fn tagged_type(tag: &str) -> Option<EngineType> {
    let name = tag.strip_prefix('$')?;
    Some(match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some(("Array", inside)) => typed_array(element_named(inside)?),
        Some(("Dictionary", inside)) => {
            let (key, value) = inside.split_once(", ")?;
            typed_dictionary(element_named(key)?, element_named(value)?)
        }
        _ => EngineType::Builtin(builtin_named(name)?),
    })
}

fn builtin_named(name: &str) -> Option<VariantType> {
    VariantType::from_name(name).filter(|ty| !matches!(ty, VariantType::Nil | VariantType::Object))
}

fn element_named(name: &str) -> Option<Element> {
    let is_class = || !name.contains('\0') && ClassDb::singleton().class_exists(name);
    match builtin_named(name) {
        Some(builtin) => Some(Element::Builtin(builtin)),
        None if name == "Variant" => Some(Element::Variant),
        None => is_class().then(|| Element::Object(ObjectType::native(name))),
    }
}

fn typed_array(element: Element) -> EngineType {
    match element {
        Element::Variant => EngineType::Builtin(VariantType::Array),
        _ => EngineType::TypedArray(element),
    }
}

fn typed_dictionary(key: Element, value: Element) -> EngineType {
    match (key, value) {
        (Element::Variant, Element::Variant) => EngineType::Builtin(VariantType::Dictionary),
        _ => EngineType::TypedDictionary(key, value),
    }
}

/// The type of a value that is no object. No file may name a script, so a container of a script's
/// objects counts as one of that script's engine class.
pub fn own_type(value: &Variant) -> EngineType {
    let element = |side: &str| {
        let ask = |what| containers::ask(value, &format!("get_typed_{side}{what}"), &[]);
        match VariantType::ALL.get(to_index(variant::word(&ask("builtin")) as i64)) {
            None | Some(VariantType::Nil) => Element::Variant,
            Some(VariantType::Object) => {
                let class = ask("class_name").to_string();
                Element::Object(ObjectType::native(if class.is_empty() {
                    "Object"
                } else {
                    &class
                }))
            }
            Some(&builtin) => Element::Builtin(builtin),
        }
    };
    match variant::type_of(value) {
        VariantType::Array => typed_array(element("")),
        VariantType::Dictionary => typed_dictionary(element("key_"), element("value_")),
        builtin => EngineType::Builtin(builtin),
    }
}

/// The types of a container's keys and of its elements.
pub fn contents(ty: EngineType) -> [EngineType; 2] {
    let [key, element] = ty.elements().unwrap_or([Element::Variant; 2]).map(EngineType::from);
    match ty {
        EngineType::TypedArray(_) => [EngineType::INT, element],
        EngineType::TypedDictionary(..) => [key, element],
        _ => [EngineType::Variant, element],
    }
}

/// Whether data holds, at any depth, a form that `write` makes only for a file: a resource's
/// reference, or a tag that states a type.
pub fn has_tags(data: &Variant) -> bool {
    let is_tag = |key: &Variant| {
        let text = variant::as_string(key).map(text::rust_text);
        text.is_some_and(|it| it == PATH_KEY || tagged_type(&it).is_some())
    };
    plain::find_within(data, |value| {
        let is_small =
            variant::has_type(value, VariantType::Dictionary) && containers::length(value) <= 2;
        (is_small && plain::elements(value).iter().any(is_tag)).then_some(())
    })
    .is_some()
}
