//! A typed array or dictionary of nodes, which a scene stores as paths.

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use turmeric_engine_api::{Element, EngineType, ObjectType, VariantType};
use turmeric_godot_ffi::info::PropertyInfo;

#[derive(Clone)]
pub struct NodeContainer {
    pub name: String,
    pub ty: EngineType,
}

impl NodeContainer {
    /// An `Array[Node]`.
    pub fn array(name: String) -> Self {
        Self { name, ty: EngineType::TypedArray(node()) }
    }

    pub fn info(&self) -> PropertyInfo {
        let side = |element| match element {
            Element::Object(_) => {
                format!("{}/{}:Node", VariantType::Object as u32, PropertyHint::NODE_TYPE.ord())
            }
            _ => "0:".to_owned(),
        };
        let hint_string = match self.ty {
            EngineType::TypedDictionary(key, value) => format!("{};{}", side(key), side(value)),
            _ => side(node()),
        };
        PropertyInfo {
            name: self.name.as_str().into(),
            ty: self.ty.variant_type() as u32,
            hint: PropertyHint::TYPE_STRING.ord() as u32,
            hint_string: GString::from(&hint_string),
            usage: PropertyUsageFlags::STORAGE.ord() as u32,
            ..PropertyInfo::default()
        }
    }
}

pub fn node() -> Element {
    Element::Object(ObjectType::native("Node"))
}
