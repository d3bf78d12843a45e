//! Arrays.

use std::mem::offset_of;

use godot::builtin::Variant;
use turmeric_engine_api::VariantType;

use super::block;
use crate::layout::{Head, Vector, is_known};
use crate::object::Live;
use crate::variant::{self, Held};

/// What a container lets in.
#[repr(C)]
pub struct Typed {
    pub(crate) number: u32,
    pub(crate) class: usize,
    pub(crate) script: Option<Live>,
    pub(crate) title: usize,
}

impl Typed {
    /// Whether the engine would store the value as it is, by its type alone.
    #[inline(always)]
    pub fn takes(&self, ty: VariantType) -> bool {
        self.number == 0 || self.number == ty as u32 && ty != VariantType::Object
    }

    #[inline(always)]
    pub fn is_like(&self, other: &Self) -> bool {
        (self.number, self.class, self.script) == (other.number, other.class, other.script)
    }

    #[inline(always)]
    pub fn script(&self) -> Option<Live> {
        self.script
    }
}

#[repr(C)]
pub struct ArrayBlock {
    pub(crate) count: u32,
    pub(crate) vector: Vector<Variant>,
    pub(crate) read_only: usize,
    pub typed: Typed,
}

impl ArrayBlock {
    pub const ELEMENTS: isize = offset_of!(Self, vector.elements) as isize;
    pub const READ_ONLY: isize = offset_of!(Self, read_only) as isize;
    pub const TYPE: isize = offset_of!(Self, typed.number) as isize;
    pub const CLASS: isize = offset_of!(Self, typed.class) as isize;

    /// The block of an `Array`, if the layouts are known. Use it before the engine next runs.
    #[inline(always)]
    pub fn of(array: &Variant) -> Option<&Self> {
        // SAFETY: it is an `Array`, which keeps its block alive.
        (variant::has_type(array, VariantType::Array) && is_known())
            .then(|| unsafe { &*block(array) })
    }

    #[inline(always)]
    pub fn elements(&self) -> &[Variant] {
        match self.vector.length() {
            0 => &[],
            // SAFETY: the storage has that many.
            length => unsafe { std::slice::from_raw_parts(self.vector.elements, length) },
        }
    }

    #[inline(always)]
    pub fn is_read_only(&self) -> bool {
        self.read_only != 0
    }

    /// The head of storage that may be written as it is.
    #[inline(always)]
    fn writable(&self) -> Option<*mut Head> {
        // SAFETY: the layouts are known.
        (self.read_only == 0 && unsafe { Head::is_own(self.vector.elements) })
            .then(|| Head::of(self.vector.elements))
    }

    // These three give up where the engine has more to do. The caller sees to it that the array's
    // type allows the element.

    /// Leaves in `element` the one that was there.
    #[inline(always)]
    pub fn replace(&self, index: usize, element: &mut Held) -> bool {
        let is_possible = self.writable().is_some() && index < self.vector.length();
        // SAFETY: the element is there, and no other array shares it.
        is_possible.then(|| unsafe { element.exchange(self.vector.elements.add(index)) }).is_some()
    }

    #[inline(always)]
    pub fn push(&self, element: &mut Held) -> bool {
        // SAFETY: the storage is the array's own, and has room past its length.
        unsafe {
            let head = self.writable().filter(|&head| (*head).length < (*head).capacity);
            let Some(head) = head else { return false };
            self.vector.elements.add((*head).elements()).write(element.take());
            (*head).length += 1;
        }
        true
    }

    /// The engine gives memory back once a quarter of it is used, and frees empty storage.
    #[inline(always)]
    pub fn pop(&self) -> Option<Held<'static>> {
        let head = self.writable()?;
        // SAFETY: the storage is the array's own, and the last element is moved out of it.
        unsafe {
            ((*head).length > ((*head).capacity / 4).max(1)).then(|| {
                (*head).length -= 1;
                Held::moved_from(self.vector.elements.add((*head).elements()))
            })
        }
    }
}
