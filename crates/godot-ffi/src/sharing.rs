//! Whether a container has more than one holder.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use godot::prelude::Variant;
use turmeric_engine_api::VariantType;

use crate::variant;

/// Whether a type is an array of any sort, or a dictionary.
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
    static IS_READABLE: LazyLock<bool> = LazyLock::new(|| {
        let types = [VariantType::Array, VariantType::Dictionary, VariantType::PackedByteArray];
        types.map(variant::empty).iter().all(|first| {
            let (alone, _second) = (reference_count(first), first.clone());
            (alone, reference_count(first)) == (1, 2)
        })
    });
    !*IS_READABLE || reference_count(container) > known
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
