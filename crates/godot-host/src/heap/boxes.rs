//! The runtime's heap objects as registers hold them.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;

use godot::prelude::Variant;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant::{self, Held, Located};
use turmeric_runtime::{self as runtime, Ref, Slot, to_index};

use super::origins::Origins;

/// The bits of a [`Slot`], which most conversions work on.
pub type Register = u64;

/// The fields and methods of a script instance. The runtime knows its owner by pointer.
pub type State = runtime::Instance;

#[inline(always)]
pub fn as_slots(registers: &[Register]) -> &[Slot] {
    // SAFETY: a `Slot` is a transparent `u64`.
    unsafe { &*(ptr::from_ref(registers) as *const [Slot]) }
}

#[inline(always)]
pub fn as_slots_mut(registers: &mut [Register]) -> &mut [Slot] {
    // SAFETY: a `Slot` is a transparent `u64`.
    unsafe { &mut *(ptr::from_mut(registers) as *mut [Slot]) }
}

/// # Safety
/// The register must be null, or refer to an object that stays alive while the view is used.
#[inline(always)]
pub unsafe fn borrow(register: &Register) -> &Ref {
    // SAFETY: passed on to the caller.
    unsafe { Ref::borrow(&as_slots(std::slice::from_ref(register))[0]) }
}

/// # Safety
/// The register must be null, or own a count that the caller gives up.
#[inline(always)]
pub unsafe fn take(register: Register) -> Ref {
    // SAFETY: passed on to the caller.
    unsafe { Ref::from_owned(Slot(register)) }
}

/// A register that owns the reference.
#[inline(always)]
pub fn give(reference: impl Into<Ref>) -> Register {
    reference.into().into_slot().0
}

/// An engine value on the runtime's heap. It never takes another Variant, though a container that
/// it holds may change.
#[repr(C)]
pub struct Boxed {
    content: Located,
    origins: Option<Box<Origins>>,
}

impl Boxed {
    /// Where the Variant is, counted from the start of the heap object, as the next two are.
    pub const VARIANT: isize = runtime::Boxed::<Self>::OFFSET as isize;
    /// Where the pointer to a packed array is.
    pub const OUTSIDE: isize = Self::VARIANT + Located::OUTSIDE as isize;
    /// Where the pointer is that only a converted copy has.
    pub const ORIGINS: isize = Self::VARIANT + std::mem::offset_of!(Self, origins) as isize;

    /// Leaves null in a box that is never freed.
    ///
    /// # Safety
    /// The register must refer to a box that nothing is using.
    pub(super) unsafe fn empty_out(register: Register) {
        // SAFETY: passed on to the caller.
        unsafe { (*runtime::Boxed::<Self>::payload(Slot(register))).content = Located::default() };
    }

    #[inline(always)]
    pub fn allocate(variant: Variant) -> Register {
        Self::taking(&mut Held::new(variant))
    }

    #[inline(always)]
    pub fn taking(value: &mut Held) -> Register {
        Self::with_origins(value, None)
    }

    /// For a container that `source`, another, has been converted to.
    pub fn allocate_converted(variant: Variant, source: &Variant) -> Register {
        Self::with_origins(&mut Held::new(variant), Some(Box::new(Origins::new(source))))
    }

    #[inline(always)]
    pub fn origins(&self) -> Option<&Origins> {
        self.origins.as_deref().filter(|origins| !origins.is_empty())
    }

    #[inline(always)]
    fn with_origins(value: &mut Held, origins: Option<Box<Origins>>) -> Register {
        // SAFETY: both fields are written, and neither step panics.
        give(unsafe {
            runtime::Boxed::<Self>::filled(
                #[inline(always)]
                |boxed| {
                    (&raw mut (*boxed).origins).write(origins);
                    Located::write(&raw mut (*boxed).content, value);
                },
            )
        })
    }

    /// # Safety
    /// The register must be null, or refer to such a box for as long as the result is used.
    #[inline(always)]
    pub unsafe fn in_register<'a>(register: Register) -> Option<&'a Self> {
        // SAFETY: passed on to the caller.
        (register != 0).then(|| unsafe { &*runtime::Boxed::<Self>::payload(Slot(register)) })
    }

    #[inline(always)]
    pub fn variant(&self) -> &Variant {
        self.content.variant()
    }

    /// The value in the form that pointer calls take. Not for objects.
    #[inline(always)]
    pub fn value(&self) -> *mut c_void {
        self.content.value()
    }
}

/// A state with no fields or methods, for code outside any script to call `self`. Kill it before
/// its owner is freed.
pub fn bare_state(owner: Live) -> State {
    State::new(&runtime::Class::new(vec![], vec![]), owner.pointer().cast())
}

/// The owner of an instance's state, while it has one.
#[inline(always)]
pub fn owner_of(state: &State) -> Option<Live> {
    // SAFETY: an instance has its state forget the owner before that is freed.
    unsafe { Live::from_pointer(state.owner().cast()) }
}

/// The Variant that has no box, from its first two registers.
#[inline(always)]
pub fn unboxed_variant(ty: Register, word: Register) -> Held<'static> {
    match VariantType::ALL.get(to_index(ty as i64)) {
        Some(&ty) if variant::is_word(ty) => Held::word(ty, word),
        Some(VariantType::Object) => unboxed_object(word),
        _ => Held::nil(),
    }
}

/// The same for an object, from its id.
#[inline(always)]
pub fn unboxed_object(id: u64) -> Held<'static> {
    match Live::find(id) {
        _ if id == 0 => Held::nil(),
        Some(object) => object.held(id),
        None => Held::new(object::freed_variant(id)),
    }
}

/// # Safety
/// The registers must own a Variant, which the caller gives up.
pub unsafe fn take_variant([ty, word, boxed]: [Register; 3]) -> Variant {
    // SAFETY: the last register of a Variant is null, or owns a box.
    let (content, _released_last) = unsafe { (Boxed::in_register(boxed), take(boxed)) };
    content.map_or_else(|| unboxed_variant(ty, word).into_variant(), |it| it.variant().clone())
}
