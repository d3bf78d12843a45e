//! Engine values that threads share, and containers that have more than one holder.

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

use godot::prelude::{Gd, GodotClass, Variant};
use turmeric_engine_api::VariantType;

use crate::core_functions::functions;
use crate::variant;

/// An engine value that threads may share.
///
/// gdext confines these to one thread, but Godot counts their references atomically. As in
/// GDScript, two scripts that change one container or object at once are at fault themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shared<T>(pub T);

/// What [`Shared`] vouches for. It is private, so that nothing else can claim to be such a value.
trait EngineValue {}

impl EngineValue for Variant {}
impl<T: GodotClass> EngineValue for Gd<T> {}
impl EngineValue for formats::ImportOption {}
impl<T: EngineValue> EngineValue for Vec<T> {}
impl<T: EngineValue, const N: usize> EngineValue for [T; N] {}

// SAFETY: see the type's description.
unsafe impl<T: EngineValue> Send for Shared<T> {}
// SAFETY: see the type's description.
unsafe impl<T: EngineValue> Sync for Shared<T> {}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Whether a type is an array of any kind, or a dictionary.
pub fn is_container(ty: VariantType) -> bool {
    matches!(ty, VariantType::Array | VariantType::Dictionary) || ty.packed_element().is_some()
}

/// Whether anything but this Variant refers to its container.
///
/// The engine has no function for that, so its count is read where it is known to lie. If a trial
/// does not find it there, every container counts as shared.
pub fn is_shared(container: &Variant) -> bool {
    has_more_holders(container, 1)
}

/// The same, for a caller that knows of this many references.
pub fn has_more_holders(container: &Variant, known: u32) -> bool {
    !*functions().can_read_counts.get_or_init(finds_counts) || reference_count(container) > known
}

/// The trial that [`is_shared`] relies on.
fn finds_counts() -> bool {
    let types = [VariantType::Array, VariantType::Dictionary, VariantType::PackedByteArray];
    types.map(variant::empty).iter().all(|first| {
        let (alone, _second) = (reference_count(first), first.clone());
        (alone, reference_count(first)) == (1, 2)
    })
}

fn reference_count(container: &Variant) -> u32 {
    let ty = variant::type_of(container);
    assert!(is_container(ty));
    // The block of a packed array begins with its table of virtual functions.
    let offset = if ty.packed_element().is_some() { size_of::<usize>() } else { 0 };
    // SAFETY: the Variant holds a pointer to its container's block, which is longer than this.
    unsafe {
        let block = variant::inline_pointer(container).cast::<*const u8>().read();
        (*block.add(offset).cast::<AtomicU32>()).load(Ordering::Acquire)
    }
}
