//! Register contents, and Rust types that convert to and from them.
#![allow(unsafe_code)]

use smallvec::SmallVec;

use crate::heap::{Handle, release, retain};
use crate::{Kind, Ref, Str, Symbol};

/// The bits of one register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Slot(pub u64);

impl Slot {
    pub const ZERO: Self = Self(0);

    /// The slots that a type fills. It must fill them whole on every platform, or this does not compile.
    pub const fn count_in<T>() -> usize {
        const { assert!(size_of::<T>().is_multiple_of(size_of::<Self>())) };
        size_of::<T>() / size_of::<Self>()
    }

    #[inline(always)]
    pub fn int(self) -> i64 {
        self.0 as i64
    }

    /// A size, an offset or an address that was a `usize` before. For a script's number, see [`to_index`].
    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)]
    pub fn size(self) -> usize {
        debug_assert!(usize::try_from(self.0).is_ok());
        self.0 as usize
    }

    #[inline(always)]
    pub fn bool(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn f64(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn f32(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.size())
    }

    #[inline(always)]
    pub fn from_pointer<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance() as u64)
    }

    /// The string in the slot.
    ///
    /// # Safety
    /// The slot holds null or a string that lives for `'a`.
    #[inline]
    pub unsafe fn str<'a>(self) -> &'a str {
        // SAFETY: the caller's promise.
        unsafe { crate::heap::StringObject::text(self) }
    }
}

/// A script's number as an index or a count. One that is negative, or too large for this platform,
/// comes out larger than any length, where `as usize` would make 0 of 2^32 on the web.
#[inline(always)]
pub fn to_index(number: i64) -> usize {
    usize::try_from(number.cast_unsigned()).unwrap_or(usize::MAX)
}

/// A Rust type that is a fixed list of registers. A tuple is its members' registers, in order.
///
/// # Safety
/// `read` and `write` touch `WIDTH` slots, of the kinds that `kinds` lists.
pub unsafe trait Value: Sized {
    const WIDTH: usize;

    fn kinds(kinds: &mut impl Extend<Kind>);

    /// A copy of the value in borrowed slots. Fails on null or the wrong sort of object.
    ///
    /// # Safety
    /// The slots hold live values of this type's kinds.
    unsafe fn read(slots: *const Slot) -> Result<Self, String>;

    /// Moves the value into slots, which then own its references.
    ///
    /// # Safety
    /// There is room for `WIDTH` slots.
    unsafe fn write(self, slots: *mut Slot);
}

pub(crate) fn kinds_of<T: Value>() -> SmallVec<[Kind; 16]> {
    let mut kinds = SmallVec::new();
    T::kinds(&mut kinds);
    kinds
}

macro_rules! plain_values {
    ($($type:ty: $kind:ident, $read:expr, $write:expr;)*) => {$(
        impl From<$type> for Slot {
            #[inline(always)]
            fn from(value: $type) -> Self {
                Self($write(value))
            }
        }

        // SAFETY: one slot, which is not a reference.
        unsafe impl Value for $type {
            const WIDTH: usize = 1;

            fn kinds(kinds: &mut impl Extend<Kind>) {
                kinds.extend([Kind::$kind]);
            }

            #[inline(always)]
            unsafe fn read(slots: *const Slot) -> Result<Self, String> {
                // SAFETY: the caller's promise.
                Ok($read(unsafe { *slots }))
            }

            #[inline(always)]
            unsafe fn write(self, slots: *mut Slot) {
                // SAFETY: the caller's promise.
                unsafe { slots.write(self.into()) }
            }
        }
    )*};
}

/// A `float32`'s bits in the low half of a slot.
#[inline(always)]
fn widened_bits(value: f32) -> u64 {
    // The detour through an integer register would delay each step of vector arithmetic.
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm_castps_pd, _mm_cvtsd_f64, _mm_set_ss};
        // SAFETY: every x86-64 processor has SSE2.
        unsafe { _mm_cvtsd_f64(_mm_castps_pd(_mm_set_ss(value))) }.to_bits()
    }
    #[cfg(not(target_arch = "x86_64"))]
    u64::from(value.to_bits())
}

plain_values! {
    i64: Int, Slot::int, i64::cast_unsigned;
    u64: Int, |slot: Slot| slot.0, std::convert::identity;
    bool: Int, Slot::bool, u64::from;
    f64: F64, Slot::f64, f64::to_bits;
    f32: F32, Slot::f32, widened_bits;
    Symbol: Int, Symbol, |symbol: Symbol| symbol.0.0;
}

/// A borrowed slot as a handle, or the error that a script gets for passing it.
///
/// # Safety
/// The slot holds null or an object that lives for `'a`.
#[inline]
pub(crate) unsafe fn borrow_handle<'a, T: Handle>(slot: *const Slot) -> Result<&'a T, String> {
    // SAFETY: the caller's promise.
    let object = unsafe { Ref::borrow(&*slot) };
    object.downcast().ok_or_else(|| match object.is_null() {
        true => crate::error::null(T::NAME),
        false => format!("expected a {}, found another sort of object", T::NAME),
    })
}

// SAFETY: one slot, which is a reference.
unsafe impl<T: Handle> Value for T {
    const WIDTH: usize = 1;

    fn kinds(kinds: &mut impl Extend<Kind>) {
        kinds.extend([Kind::Ref]);
    }

    unsafe fn read(slots: *const Slot) -> Result<Self, String> {
        // SAFETY: the caller's promise.
        unsafe { borrow_handle::<T>(slots).cloned() }
    }

    unsafe fn write(self, slots: *mut Slot) {
        // SAFETY: the caller's promise.
        unsafe { slots.write(self.into().into_slot()) }
    }
}

// SAFETY: as `Str`.
unsafe impl Value for String {
    const WIDTH: usize = 1;

    fn kinds(kinds: &mut impl Extend<Kind>) {
        Str::kinds(kinds);
    }

    unsafe fn read(slots: *const Slot) -> Result<Self, String> {
        // SAFETY: the caller's promise.
        unsafe { borrow_handle::<Str>(slots).map(|text| text.as_str().into()) }
    }

    unsafe fn write(self, slots: *mut Slot) {
        // SAFETY: the caller's promise.
        unsafe { Str::new(&self).write(slots) }
    }
}

macro_rules! tuple_values {
    ($(($($member:ident)*))*) => {$(
        #[allow(non_snake_case, unused, clippy::unused_unit)]
        // SAFETY: each member in turn keeps to its own slots.
        unsafe impl<$($member: Value),*> Value for ($($member,)*) {
            const WIDTH: usize = 0 $(+ $member::WIDTH)*;

            fn kinds(kinds: &mut impl Extend<Kind>) {
                $($member::kinds(kinds);)*
            }

            unsafe fn read(mut slots: *const Slot) -> Result<Self, String> {
                // SAFETY: the caller's promise.
                unsafe {
                    $(let $member = $member::read(slots)?; slots = slots.add($member::WIDTH);)*
                    Ok(($($member,)*))
                }
            }

            unsafe fn write(self, mut slots: *mut Slot) {
                let ($($member,)*) = self;
                // SAFETY: the caller's promise.
                unsafe {
                    $($member.write(slots); slots = slots.add($member::WIDTH);)*
                }
            }
        }
    )*};
}

tuple_values! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) }

/// Slots that know their kinds, and own their references.
#[derive(Debug, Default)]
pub struct Values {
    slots: SmallVec<[Slot; 3]>,
    kinds: SmallVec<[Kind; 16]>,
}

impl Values {
    pub fn new<T: Value>(value: T) -> Self {
        let mut slots = smallvec::smallvec![Slot::ZERO; T::WIDTH];
        // SAFETY: there is room.
        unsafe { value.write(SmallVec::as_mut_ptr(&mut slots)) };
        Self { slots, kinds: kinds_of::<T>() }
    }

    /// Takes over the counts that the slots own.
    ///
    /// # Safety
    /// The slots hold values of these kinds, and own their references.
    pub unsafe fn from_owned(slots: &[Slot], kinds: &[Kind]) -> Self {
        assert_eq!(slots.len(), kinds.len());
        Self { slots: SmallVec::from_slice(slots), kinds: SmallVec::from_slice(kinds) }
    }

    /// # Safety
    /// The slots hold live values of these kinds.
    pub unsafe fn from_borrowed(slots: &[Slot], kinds: &[Kind]) -> Self {
        // SAFETY: the counts that the copy owns are added straight after.
        unsafe {
            let values = Self::from_owned(slots, kinds);
            values.references().for_each(|reference| retain(reference));
            values
        }
    }

    /// References are borrowed from `self`.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn get<T: Value>(&self) -> Result<T, String> {
        if self.kinds != kinds_of::<T>() {
            return Err(format!("expected {:?}, found {:?}", kinds_of::<T>(), self.kinds));
        }
        // SAFETY: the kinds are right, and `self` keeps the values alive.
        unsafe { T::read(self.slots.as_ptr()) }
    }

    pub(crate) fn references(&self) -> impl Iterator<Item = Slot> {
        let pairs = self.slots.iter().zip(&self.kinds);
        pairs.filter(|(_, kind)| **kind == Kind::Ref).map(|(slot, _)| *slot)
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        // SAFETY: `self` keeps the values alive.
        unsafe { Self::from_borrowed(&self.slots, &self.kinds) }
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        // SAFETY: `self` owns its references.
        self.references().for_each(|reference| unsafe { release(reference) });
    }
}
