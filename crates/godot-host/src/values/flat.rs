//! Vectors, colours, rectangles and transforms, which are rows of 32-bit components.

use std::mem::MaybeUninit;

use godot::prelude::Variant;
use turmeric_bytecode::Kind;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::variant;

/// The most registers that one engine value takes, which a `Projection` does.
pub const MAX_WIDTH: usize = 16;

/// A vector, colour, rectangle or transform as the engine lays it out.
pub type Components = [MaybeUninit<u32>; MAX_WIDTH];

pub fn from_numbers(ty: VariantType, values: &[f64]) -> Variant {
    let mut components = [0; MAX_WIDTH];
    for (component, &value) in components.iter_mut().zip(values) {
        *component =
            if ty.kinds()[0] == Kind::Int { value as i32 as u32 } else { (value as f32).to_bits() };
    }
    variant::from_components(ty, &components)
}
