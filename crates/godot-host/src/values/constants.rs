//! The compiler's constants as Variants.

use godot::classes::ResourceLoader;
use godot::prelude::*;
use turmeric_engine_api::{Constant, VariantType};
use turmeric_godot_ffi::{containers, variant};

use super::flat;
use super::shape::Shape;

/// A new Variant with a constant's value. A resource is loaded, and is null if it cannot be.
pub fn constant(value: &Constant) -> Variant {
    let converted = |value: Variant, ty| variant::convert(&value, ty).unwrap_or(value);
    match value {
        Constant::Nil => variant::nil(),
        Constant::Bool(truth) => truth.to_variant(),
        Constant::Int(integer) => integer.to_variant(),
        Constant::Float(float) => float.to_variant(),
        Constant::Text(ty, text) => converted(variant::from_text(text), *ty),
        Constant::Flat(ty, values) => flat::from_numbers(*ty, values),
        Constant::Collection(ty, items) if ty.variant_type() == VariantType::Dictionary => {
            let mut dictionary = Shape::of(*ty).zero();
            for [key, value] in items.as_chunks().0 {
                variant::set_keyed(&mut dictionary, &constant(key), &constant(value));
            }
            dictionary
        }
        Constant::Collection(ty, items) => {
            let is_packed = ty.variant_type() != VariantType::Array;
            let array =
                if is_packed { variant::empty(VariantType::Array) } else { Shape::of(*ty).zero() };
            for item in items {
                containers::push(&array, &constant(item));
            }
            if is_packed { converted(array, ty.variant_type()) } else { array }
        }
        Constant::Resource(path) => ResourceLoader::singleton().load(path.as_str()).to_variant(),
        Constant::Empty(ty) => variant::empty(*ty),
    }
}

pub fn names_a_resource(value: &Constant) -> bool {
    match value {
        Constant::Resource(_) => true,
        Constant::Collection(_, items) => items.iter().any(names_a_resource),
        _ => false,
    }
}
