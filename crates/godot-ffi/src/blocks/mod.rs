//! The engine's arrays and dictionaries, read and written where they lie. See [`crate::layout`].

mod array;
mod dictionary;
mod hashing;

use godot::builtin::Variant;
use turmeric_engine_api::VariantType;

pub use array::{ArrayBlock, Typed};
pub(crate) use dictionary::Entry;
pub use dictionary::{DictionaryBlock, Found, Key};
pub use hashing::of_text as hash_text;
pub(crate) use hashing::{of_components as hash_components, of_integer as hash_integer};

use crate::layout::{Head, is_known};
use crate::variant;

/// The block that a Variant of a string, a name or a container points to.
///
/// # Safety
/// The Variant must be of the type whose block this is.
#[inline(always)]
pub(crate) unsafe fn block<T>(variant: &Variant) -> *mut T {
    // SAFETY: the caller's promise. The value of each of those types starts with that pointer.
    unsafe { variant::inline_pointer(variant).cast::<*mut T>().read() }
}

/// The start of a `StringName`'s block.
#[repr(C)]
pub(crate) struct NameBlock {
    _counts: [u32; 2],
    pub(crate) text: *const u32,
}

/// The characters of a `String` or a `StringName`, if the layouts are known.
#[inline(always)]
pub fn characters(text: &Variant) -> Option<&[u32]> {
    // SAFETY: the layouts are known, and the Variant keeps its text alive.
    unsafe {
        let buffer = match variant::type_of(text) {
            _ if !is_known() => return None,
            VariantType::String => block::<u32>(text),
            VariantType::StringName => {
                block::<NameBlock>(text).as_ref().map_or(std::ptr::null(), |name| name.text)
            }
            _ => return None,
        };
        Some(Head::characters(buffer))
    }
}
