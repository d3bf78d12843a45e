//! Variants that are copied and destroyed only where they have to be.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Deref;
use std::ptr;

use godot::builtin::{GString, Variant};
use turmeric_engine_api::VariantType;

use super::{
    assemble, copy, destroy, from_word, has_type, inline_pointer, is_inline, is_plain, type_of,
    value_pointer,
};

/// A Variant that knows where its value lies, which for a packed array takes a call to find.
#[repr(C)]
pub struct Located {
    variant: ManuallyDrop<Variant>,
    /// Null if the value is in the Variant, and so moves with it.
    outside: *mut c_void,
}

// SAFETY: as for a `Shared` Variant, which owns what the pointer points to.
unsafe impl Send for Located {}
// SAFETY: as above.
unsafe impl Sync for Located {}

impl Drop for Located {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        destroy(unsafe { ManuallyDrop::take(&mut self.variant) });
    }
}

impl Located {
    /// Where the pointer to a value that lies outside the Variant is. The Variant comes first.
    pub const OUTSIDE: usize = offset_of!(Self, outside);

    #[inline(always)]
    pub fn new(variant: Variant) -> Self {
        let is_inline = is_inline(type_of(&variant));
        let outside = if is_inline { ptr::null_mut() } else { value_pointer(&variant) };
        Self { outside, variant: ManuallyDrop::new(variant) }
    }

    #[inline(always)]
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// As [`value_pointer`].
    #[inline(always)]
    pub fn value(&self) -> *mut c_void {
        if self.outside.is_null() { inline_pointer(&self.variant) } else { self.outside }
    }
}

/// A Variant for the length of a call, which is copied and destroyed only where it has to be.
pub struct Held<'a> {
    variant: ManuallyDrop<Variant>,
    is_owned: bool,
    original: PhantomData<&'a Variant>,
}

impl<'a> Held<'a> {
    #[inline(always)]
    pub fn new(variant: Variant) -> Self {
        Self {
            is_owned: !is_plain(type_of(&variant)),
            variant: ManuallyDrop::new(variant),
            original: PhantomData,
        }
    }

    #[inline(always)]
    pub fn word(ty: VariantType, word: u64) -> Self {
        Self {
            variant: ManuallyDrop::new(from_word(ty, word)),
            is_owned: false,
            original: PhantomData,
        }
    }

    /// Stands for a Variant without counting a reference.
    #[inline(always)]
    pub fn alias(original: &'a Variant) -> Self {
        // SAFETY: a Variant has no pointer to itself, and this copy is never destroyed.
        let variant = ManuallyDrop::new(unsafe { ptr::read(original) });
        Self { variant, is_owned: false, original: PhantomData }
    }

    /// Stands for a Variant of the string.
    #[inline(always)]
    pub fn string(original: &'a GString) -> Self {
        // SAFETY: a string is one pointer, which a Variant stores as it is. This is never destroyed.
        let variant = unsafe {
            assemble(
                VariantType::String,
                [ptr::from_ref(original).cast::<usize>().read() as u64, 0],
            )
        };
        Self { variant: ManuallyDrop::new(variant), is_owned: false, original: PhantomData }
    }

    /// Takes the string out, if this is one and owns it.
    #[inline(always)]
    pub fn into_string(self) -> Result<GString, Self> {
        if !self.is_owned || !has_type(&self, VariantType::String) {
            return Err(self);
        }
        // SAFETY: the Variant holds a string, and is forgotten.
        Ok(unsafe { inline_pointer(&ManuallyDrop::new(self)).cast::<GString>().read() })
    }

    /// Whether it has a count of its own.
    #[inline(always)]
    pub fn is_owned(&self) -> bool {
        self.is_owned
    }

    /// Counts a reference if this only stands for another Variant.
    #[inline(always)]
    pub fn into_owned(self) -> Held<'static> {
        Held::new(self.into_variant())
    }

    #[inline(always)]
    pub fn into_variant(self) -> Variant {
        let mut this = ManuallyDrop::new(self);
        if this.is_owned || is_plain(type_of(&this.variant)) {
            // SAFETY: `this` is not used or dropped again.
            unsafe { ManuallyDrop::take(&mut this.variant) }
        } else {
            copy(&this.variant)
        }
    }
}

impl Deref for Held<'_> {
    type Target = Variant;

    #[inline(always)]
    fn deref(&self) -> &Variant {
        &self.variant
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_owned {
            // SAFETY: this is the only place that drops it.
            destroy(unsafe { ManuallyDrop::take(&mut self.variant) });
        }
    }
}

/// Replaces a Variant's value, calling the engine only if the old one owns something.
#[inline(always)]
pub fn assign(target: &mut Variant, value: Held) {
    if has_type(target, VariantType::Nil) {
        // SAFETY: the target is valid to write, and null needs no destructor.
        unsafe { ptr::write(target, value.into_variant()) };
    } else {
        *target = value.into_variant();
    }
}
