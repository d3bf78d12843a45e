//! Variants that are copied and destroyed only where they have to be.
//!
//! Moving one of these as a whole stalls the processor, as [`Layout::of`] explains. So hot code makes
//! each where it is to stay, and passes it by reference.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Deref;
use std::ptr;

use godot::builtin::{GString, StringName, Variant};
use turmeric_engine_api::VariantType;

use super::{
    Layout, assemble, copy, destroy, from_word, has_type, inline_pointer, is_inline, nil, type_of,
    value_pointer,
};

/// A Variant that knows where its value lies.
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
        unsafe { destroy(&mut self.variant) };
    }
}

impl Default for Located {
    #[inline(always)]
    fn default() -> Self {
        Self { variant: ManuallyDrop::new(nil()), outside: ptr::null_mut() }
    }
}

impl Located {
    /// Where the pointer to a value that lies outside the Variant is. The Variant comes first.
    pub const OUTSIDE: usize = offset_of!(Self, outside);

    /// Takes a value.
    ///
    /// # Safety
    /// The place must be free to write.
    #[inline(always)]
    pub unsafe fn write(place: *mut Self, value: &mut Held) {
        let is_inline = is_inline(type_of(value));
        // SAFETY: passed on to the caller.
        unsafe {
            (*place).variant = ManuallyDrop::new(value.take());
            (*place).outside =
                if is_inline { ptr::null_mut() } else { value_pointer(&(*place).variant) };
        }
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

/// A Variant for the length of a call, which may only stand for another.
#[repr(C)]
pub struct Held<'a> {
    bits: Layout,
    is_owned: bool,
    original: PhantomData<&'a Variant>,
}

impl<'a> Held<'a> {
    #[inline(always)]
    fn of(variant: &Variant, is_owned: bool) -> Self {
        Self { bits: Layout::of(variant), is_owned, original: PhantomData }
    }

    /// For a Variant that has just been put together, and so is in the processor's registers.
    #[inline(always)]
    fn borrowing(variant: Variant) -> Self {
        // SAFETY: this is a Variant's layout.
        let bits = unsafe { std::mem::transmute::<Variant, Layout>(variant) };
        Self { bits, is_owned: false, original: PhantomData }
    }

    #[inline(always)]
    pub fn new(variant: Variant) -> Self {
        Self::of(&ManuallyDrop::new(variant), true)
    }

    #[inline(always)]
    pub fn nil() -> Self {
        Self::borrowing(nil())
    }

    #[inline(always)]
    pub fn word(ty: VariantType, word: u64) -> Self {
        Self::borrowing(from_word(ty, word))
    }

    /// # Safety
    /// `data` must be a value of type `ty` as a Variant stores it, and own nothing.
    #[inline(always)]
    pub unsafe fn plain(ty: VariantType, data: [u64; 2]) -> Self {
        // SAFETY: passed on to the caller.
        Self::borrowing(unsafe { assemble(ty, data) })
    }

    /// Stands for a Variant without counting a reference.
    #[inline(always)]
    pub fn alias(original: &'a Variant) -> Self {
        Self::of(original, false)
    }

    /// Stands for a Variant of the string.
    #[inline(always)]
    pub fn string(original: &'a GString) -> Self {
        // SAFETY: a string is one pointer, which a Variant stores as it is. This is never destroyed.
        unsafe {
            Self::plain(
                VariantType::String,
                [ptr::from_ref(original).cast::<usize>().read() as u64, 0],
            )
        }
    }

    /// Makes it null, and gives the place for a result that it will then own.
    #[inline(always)]
    pub fn room(&mut self) -> &mut Variant {
        *self = Self::nil();
        self.is_owned = true;
        // SAFETY: the bits are a Variant, which it owns.
        unsafe { &mut *ptr::from_mut(&mut self.bits).cast() }
    }

    /// Makes it the zero of a type that [is plain](super::is_plain), for the engine to overwrite.
    #[inline(always)]
    pub(crate) fn plain_room(&mut self, ty: VariantType) -> &mut Variant {
        // SAFETY: any bits are a value of such a type.
        unsafe {
            *self = Self::plain(ty, [0; 2]);
            &mut *ptr::from_mut(&mut self.bits).cast()
        }
    }

    /// Sets a member. A value that this only stands for is copied first.
    #[inline(always)]
    pub fn set_named(&mut self, name: &StringName, value: &Variant) -> bool {
        let is_shared = matches!(type_of(self), VariantType::Object | VariantType::Dictionary);
        if !self.is_owned && !is_shared {
            *self = Self::new(copy(self));
        }
        // SAFETY: the bits are a Variant. The engine only replaces one that holds a value.
        super::set_named(unsafe { &mut *ptr::from_mut(&mut self.bits).cast() }, name, value)
    }

    /// Takes the string out, if this is one and owns it.
    #[inline(always)]
    pub fn take_string(&mut self) -> Option<GString> {
        (self.is_owned && has_type(self, VariantType::String)).then(|| {
            // SAFETY: the Variant holds a string, and is null straight after.
            let string = unsafe { inline_pointer(self).cast::<GString>().read() };
            (self.bits.number, self.is_owned) = (0, false);
            string
        })
    }

    /// Gives the Variant with a count of its own, and leaves null.
    #[inline(always)]
    pub fn take(&mut self) -> Variant {
        let taken = match self.is_owned {
            // SAFETY: the count that it owns goes with the bits.
            true => unsafe { Layout::of(self).into_variant() },
            false => copy(self),
        };
        (self.bits.number, self.is_owned) = (0, false);
        taken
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
    pub fn into_variant(mut self) -> Variant {
        self.take()
    }

    /// Puts the value in a place, and is left with what was there.
    ///
    /// # Safety
    /// The place must hold a Variant that nothing else is using.
    #[inline(always)]
    pub(crate) unsafe fn exchange(&mut self, place: *mut Variant) {
        // SAFETY: passed on to the caller.
        unsafe {
            let (new, old) = (self.take(), Layout::of(&*place));
            place.write(new);
            (self.bits, self.is_owned) = (old, true);
        }
    }

    /// Takes over the Variant in a place.
    ///
    /// # Safety
    /// The place must not be used or dropped again.
    #[inline(always)]
    pub unsafe fn moved_from(place: *const Variant) -> Self {
        // SAFETY: passed on to the caller.
        Self::of(unsafe { &*place }, true)
    }
}

impl Deref for Held<'_> {
    type Target = Variant;

    #[inline(always)]
    fn deref(&self) -> &Variant {
        // SAFETY: the bits are a Variant.
        unsafe { &*ptr::from_ref(&self.bits).cast() }
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_owned {
            // SAFETY: this is the only place that destroys it.
            unsafe { destroy(&mut *ptr::from_mut(&mut self.bits).cast()) }
        }
    }
}

/// Replaces a Variant's value, calling the engine only if the old one owns something.
#[inline(always)]
pub fn assign(target: &mut Variant, mut value: Held) {
    // SAFETY: the target is borrowed.
    unsafe { value.exchange(target) };
}

/// As [`super::get_named`], with a place for the result. False if there is no such member.
#[inline(always)]
pub fn read_named(target: &Variant, name: &StringName, result: &mut Held) -> bool {
    let (target, name, mut ok) = (super::pointer(target), crate::names::pointer(name), 0);
    // SAFETY: the engine takes any target, and fills the result.
    unsafe {
        (crate::interface().variant_get_named)(
            target,
            name,
            ptr::from_mut(result.room()).cast(),
            &mut ok,
        )
    };
    ok != 0
}
