//! Vectors, colours, rectangles and transforms, which are rows of 32-bit components.

use std::mem::MaybeUninit;

use godot::prelude::Variant;
use turmeric_bytecode::Kind;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::variant;

/// The most registers that one engine value takes, which a `Projection` does.
pub const MAX_WIDTH: usize = 16;

/// A vector, colour, rectangle or transform as the engine lays it out.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Components(pub [Four; MAX_WIDTH / 4]);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Four([MaybeUninit<u32>; 4]);

impl Components {
    pub const UNSET: Self = Self([Four([MaybeUninit::uninit(); 4]); _]);
}

/// Stores four components in one step. The engine copies them so, and a processor stalls on reading
/// more than was just written in one piece.
#[inline(always)]
pub fn write_together(Four(room): &mut Four, components: [u32; 4]) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE2, and the room is 16 aligned bytes.
    unsafe {
        use std::arch::x86_64::{__m128i, _mm_set_epi32};
        let [x, y, z, w] = components.map(u32::cast_signed);
        // Volatile, or the compiler would store the parts again.
        room.as_mut_ptr().cast::<__m128i>().write_volatile(_mm_set_epi32(w, z, y, x));
    }
    #[cfg(not(target_arch = "x86_64"))]
    room.iter_mut().zip(components).for_each(|(place, component)| _ = place.write(component));
}

pub fn from_numbers(ty: VariantType, values: &[f64]) -> Variant {
    let mut components = [0; MAX_WIDTH];
    for (component, &value) in components.iter_mut().zip(values) {
        *component =
            if ty.kinds()[0] == Kind::Int { value as i32 as u32 } else { (value as f32).to_bits() };
    }
    variant::from_components(ty, &components)
}
