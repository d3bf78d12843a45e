//! Variants as the compiler's constants, which hold no engine value and can make any number.

use godot::classes::{Resource, Script};
use godot::prelude::*;
use turmeric_bytecode::Kind;
use turmeric_engine_api::{Constant, Element, EngineType, ObjectType, ScriptRef, VariantType};
use turmeric_godot_ffi::{call, text, variant};
use turmeric_runtime::to_index;

use crate::values::{Owned, Shape};

/// The most values in one constant, and how deep they may lie. A container may hold itself.
const MOST_VALUES: usize = 1_000_000;
const DEEPEST: usize = 64;

/// The inverse of [`crate::values::constant`]. `None` if the value holds an object that no file does, or
/// anything else that lasts only as long as the process.
pub fn as_constant(value: &Variant) -> Option<Constant> {
    freeze(value, 0, &mut { MOST_VALUES })
}

fn freeze(value: &Variant, depth: usize, room: &mut usize) -> Option<Constant> {
    use VariantType::*;
    *room = room.checked_sub(1).filter(|_| depth < DEEPEST)?;
    Some(match variant::type_of(value) {
        Nil => Constant::Nil,
        Bool => Constant::Bool(value.booleanize()),
        Int => Constant::Int(variant::word(value) as i64),
        Float => Constant::Float(f64::from_bits(variant::word(value))),
        text @ (String | StringName | NodePath) => {
            Constant::Text(text, text::rust_text(&value.stringify()))
        }
        Object if variant::word(value) == 0 => Constant::Nil,
        Object => {
            let resource =
                value.try_to::<Gd<Resource>>().ok().filter(|file| !file.is_built_in())?;
            Constant::Resource(resource.get_path().to_string().as_str().into())
        }
        empty @ (Rid | Callable | Signal) => {
            (*value == variant::empty(empty)).then_some(Constant::Empty(empty))?
        }
        flat if flat.is_flat() => Constant::Flat(flat, components(value, flat)?),
        container => {
            let mut items = Some(Vec::new());
            variant::iterate(value, |item| {
                let entry = (container == Dictionary).then(|| variant::get_keyed(value, &item));
                for part in std::iter::once(item).chain(entry.flatten()) {
                    items = items.take().and_then(|mut items| {
                        items.push(freeze(&part, depth + 1, room)?);
                        Some(items)
                    });
                }
                items.is_some()
            });
            Constant::Collection(container_type(value, container)?, items?)
        }
    })
}

fn components(value: &Variant, flat: VariantType) -> Option<Vec<f64>> {
    let owned = Owned::convert(Shape::of(EngineType::Builtin(flat)), value).ok()?;
    let number = |(&register, &kind): (&u64, &Kind)| match kind {
        Kind::Int => f64::from(register as i32),
        _ => f64::from(f32::from_bits(register as u32)),
    };
    Some(owned.value().registers().iter().zip(flat.kinds()).map(number).collect())
}

fn container_type(value: &Variant, container: VariantType) -> Option<EngineType> {
    let element = |side: &str| {
        let ask = |what: &str| {
            call::by_name(value, &format!("get_typed_{side}{what}").as_str().into(), &[]).ok()
        };
        Some(match *VariantType::ALL.get(to_index(variant::word(&ask("builtin")?) as i64))? {
            VariantType::Nil => Element::Variant,
            VariantType::Object => {
                let script = ask("script")?.try_to::<Gd<Script>>().ok().map(|script| ScriptRef {
                    path: script.get_path().to_string().as_str().into(),
                    global_name: None,
                    id: None,
                });
                let class = ask("class_name")?.to_string();
                Element::Object(ObjectType { class: class.as_str().into(), script })
            }
            builtin => Element::Builtin(builtin),
        })
    };
    Some(match container {
        VariantType::Array => match element("")? {
            Element::Variant => EngineType::Builtin(container),
            element => EngineType::TypedArray(element),
        },
        VariantType::Dictionary => match (element("key_")?, element("value_")?) {
            (Element::Variant, Element::Variant) => EngineType::Builtin(container),
            (key, value) => EngineType::TypedDictionary(key, value),
        },
        packed => EngineType::Builtin(packed),
    })
}
