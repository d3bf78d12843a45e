//! Counted heap objects. Each describes itself, so it can outlive the code that made it.
#![allow(unsafe_code)]

mod allocator;
mod boxed;
mod digest;
mod instance;
mod record;
mod string;
mod vector;

use std::ptr::NonNull;
use std::sync::atomic::{AtomicI32, Ordering};

pub(crate) use allocator::Heap;
pub use boxed::Boxed;
pub use instance::{Class, ClassData, Instance, InstanceObject};
pub use record::{Closure, ClosureObject, Record, RecordObject};
pub use string::{Str, StringObject, Symbol, companions, type_number, type_tag};
pub use vector::{Vector, VectorObject};

use crate::{Slot, Thread, to_index};

/// The most bytes that one string or vector may take.
pub const MAX_ALLOCATION_BYTES: usize =
    1 << if cfg!(target_pointer_width = "64") { 32 } else { 28 };

/// That size as messages give it.
pub const MAX_ALLOCATION: &str =
    if cfg!(target_pointer_width = "64") { "4 GiB" } else { "256 MiB" };

/// How deep freeing recurses before it queues the rest.
const MAX_FREE_DEPTH: u32 = 48;

/// The bytes that `count` items take, or the error for a negative or absurd count.
pub fn check_allocation(count: i64, item_bytes: usize) -> Result<usize, String> {
    if count < 0 {
        return Err(format!("negative size: {count}"));
    }
    let bytes =
        to_index(count).checked_mul(item_bytes).filter(|&bytes| bytes <= MAX_ALLOCATION_BYTES);
    bytes.ok_or_else(|| {
        format!("allocation too large: {count} items exceed the limit of {MAX_ALLOCATION}")
    })
}

/// The objects that this thread has allocated, less those that it has freed.
pub fn live_objects() -> isize {
    Thread::with(|thread| thread.heap.live())
}

/// The first 8 bytes of every object.
#[repr(C)]
pub struct Header {
    /// Negative in an object that is never freed, and never written then.
    pub count: AtomicI32,
    pub shape: Shape,
}

/// An object's tag, and its slots: how many, and how many of the first are references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Shape(pub u32);

impl Shape {
    /// Selects the tag. In a record it is the variant.
    pub const TAG_MASK: u32 = 0x3ff;
    pub const CLOSURE: u16 = 1019;
    pub const STRING: u16 = 1020;
    /// The slots are those of one element.
    pub const VECTOR: u16 = 1021;
    pub const INSTANCE: u16 = 1022;
    pub const BOXED: u16 = 1023;

    pub const fn new(tag: u16, refs: usize, slots: usize) -> Self {
        Self(tag as u32 | (refs as u32) << 10 | (slots as u32) << 21)
    }

    pub const fn tag(self) -> u16 {
        (self.0 & Self::TAG_MASK) as u16
    }

    pub const fn refs(self) -> usize {
        (self.0 >> 10 & 0x7ff) as usize
    }

    pub const fn slots(self) -> usize {
        (self.0 >> 21) as usize
    }
}

impl Header {
    pub(crate) const fn new(shape: Shape) -> Self {
        Self { count: AtomicI32::new(1), shape }
    }
}

/// Adds a count.
///
/// # Safety
/// The slot holds null or a live object.
#[inline(always)]
pub(crate) unsafe fn retain(slot: Slot) {
    // SAFETY: the caller's promise.
    if let Some(header) = unsafe { slot.pointer::<Header>().as_ref() }
        && header.count.load(Ordering::Relaxed) >= 0
    {
        header.count.fetch_add(1, Ordering::Relaxed);
    }
}

/// Gives up a count, and tells whether it was the last: the caller must then [`free`] the object.
///
/// # Safety
/// The slot holds null or an object of which the caller owns a count.
#[inline(always)]
pub(crate) unsafe fn uncount(slot: Slot) -> bool {
    // SAFETY: the caller's promise.
    let Some(header) = (unsafe { slot.pointer::<Header>().as_ref() }) else { return false };
    match header.count.load(Ordering::Acquire) {
        // Nobody else can reach the object, so no locked instruction is needed.
        1 => true,
        ..=0 => false,
        _ => header.count.fetch_sub(1, Ordering::AcqRel) == 1,
    }
}

/// Gives up a count.
///
/// # Safety
/// As [`uncount`].
#[inline]
pub(crate) unsafe fn release(slot: Slot) {
    // SAFETY: the caller's promise.
    unsafe {
        if uncount(slot) {
            Thread::with(|thread| free(&thread.heap, slot));
        }
    }
}

/// Frees an object and releases what it holds, with bounded recursion.
///
/// # Safety
/// [`uncount`] has answered true for the object.
#[inline(never)]
pub(crate) unsafe fn free(heap: &Heap, object: Slot) {
    let depth = heap.free_depth.get();
    // SAFETY: the caller's promise, which also holds of each queued object.
    unsafe {
        // These two are most of what a game frees, and they hold no list to follow.
        match (*object.pointer::<Header>()).shape.tag() {
            Shape::STRING => {
                return heap.deallocate(object.pointer(), StringObject::finish(object));
            }
            Shape::BOXED if depth <= MAX_FREE_DEPTH => {
                heap.free_depth.set(depth + 1);
                heap.deallocate(object.pointer(), boxed::finish(object));
                heap.free_depth.set(depth);
            }
            _ => destroy(heap, object, depth),
        }
        while depth == 0
            && let Some(queued) = heap.next_doomed()
        {
            destroy(heap, queued, 0);
        }
    }
}

/// # Safety
/// As [`free`].
unsafe fn destroy(heap: &Heap, mut object: Slot, depth: u32) {
    if depth > MAX_FREE_DEPTH {
        return heap.doom(object);
    }
    // SAFETY: the tag tells the object's layout, and it owns the references in its first slots.
    unsafe {
        loop {
            let shape = (*object.pointer::<Header>()).shape;
            if shape.tag() >= Shape::CLOSURE {
                return destroy_other(heap, object, shape, depth);
            }
            // The last child to die is freed by this loop, so that a list needs no recursion.
            let mut dying = None;
            for index in 0..shape.refs() {
                let child = *RecordObject::slots(object).add(index);
                if uncount(child)
                    && let Some(earlier) = dying.replace(child)
                {
                    destroy(heap, earlier, depth + 1);
                }
            }
            heap.deallocate(object.pointer(), RecordObject::bytes(shape));
            let Some(next) = dying else { return };
            object = next;
        }
    }
}

/// # Safety
/// As [`free`], for an object of this shape that is not a record.
#[inline(never)]
unsafe fn destroy_other(heap: &Heap, object: Slot, shape: Shape, depth: u32) {
    let outer = heap.free_depth.replace(depth + 1);
    // SAFETY: the tag tells the object's layout.
    unsafe {
        let bytes = match shape.tag() {
            Shape::CLOSURE => ClosureObject::finish(heap, object),
            Shape::STRING => StringObject::finish(object),
            Shape::VECTOR => VectorObject::finish(heap, object),
            Shape::INSTANCE => InstanceObject::finish(object),
            _ => boxed::finish(object),
        };
        heap.deallocate(object.pointer(), bytes);
    }
    heap.free_depth.set(outer);
}

/// One count of a heap object of any sort, or null.
#[derive(Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ref(Option<NonNull<Header>>);

// SAFETY: counts are atomic, and boxes hold only `Send + Sync` values. As in GDScript, two threads
// that change one container must take a lock of their own.
unsafe impl Send for Ref {}
// SAFETY: as above.
unsafe impl Sync for Ref {}

impl Ref {
    pub const NULL: Self = Self(None);

    /// Takes over the count that a slot owns.
    ///
    /// # Safety
    /// The slot holds null or an object of which the caller owns a count.
    #[inline]
    pub unsafe fn from_owned(slot: Slot) -> Self {
        Self(NonNull::new(slot.pointer()))
    }

    /// Views a slot as a reference, without counting.
    ///
    /// # Safety
    /// The slot holds null or an object that stays alive while the view is used.
    #[inline]
    pub unsafe fn borrow(slot: &Slot) -> &Self {
        // SAFETY: a `Ref` is a nullable pointer, which a slot holds in its first bytes.
        unsafe { &*std::ptr::from_ref(slot).cast() }
    }

    /// The pointer, still owned by `self`.
    #[inline]
    pub fn slot(&self) -> Slot {
        self.0.map_or(Slot::ZERO, |header| Slot::from_pointer(header.as_ptr()))
    }

    /// The pointer, with its count.
    #[inline]
    pub fn into_slot(self) -> Slot {
        std::mem::ManuallyDrop::new(self).slot()
    }

    /// Has the object live for ever, after which counting it costs nothing.
    pub fn into_immortal(self) -> Slot {
        assert!(self.is_unique(), "another thread could be counting it");
        Thread::with(|thread| thread.heap.exempt_one());
        self.header().inspect(|header| header.count.store(i32::MIN / 2, Ordering::Relaxed));
        self.into_slot()
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    /// The object as a handle of one sort, if it is of that sort.
    #[inline]
    pub fn downcast<T: Handle>(&self) -> Option<&T> {
        // SAFETY: a handle is a transparent wrapper of a `Ref` that it accepts.
        T::accepts(self).then(|| unsafe { &*std::ptr::from_ref(self).cast() })
    }

    #[inline]
    fn header(&self) -> Option<&Header> {
        // SAFETY: `self` keeps the object alive.
        self.0.map(|header| unsafe { header.as_ref() })
    }

    #[inline]
    pub(crate) fn tag(&self) -> Option<u16> {
        self.header().map(|header| header.shape.tag())
    }

    #[inline]
    pub(crate) fn is_unique(&self) -> bool {
        self.header().is_some_and(|header| header.count.load(Ordering::Acquire) == 1)
    }
}

impl Clone for Ref {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: `self` keeps the object alive.
        unsafe { retain(self.slot()) };
        Self(self.0)
    }
}

impl Drop for Ref {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` owns a count.
        unsafe { release(self.slot()) }
    }
}

impl std::fmt::Debug for Ref {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Ref({:#x})", self.slot().0)
    }
}

/// A [`Ref`] that is known to hold one sort of object.
///
/// # Safety
/// The type is a transparent wrapper of a `Ref`, and is sound with any that it accepts.
pub unsafe trait Handle: Clone + Into<Ref> + AsRef<Ref> {
    /// What errors call the sort.
    const NAME: &'static str;

    fn accepts(object: &Ref) -> bool;
}

/// Implements [`Handle`] for a `#[repr(transparent)]` tuple struct of a `Ref`.
macro_rules! handle {
    ($type:ident, $name:literal, |$object:ident| $accepts:expr) => {
        // SAFETY: the type's methods rely only on what the test establishes.
        unsafe impl $crate::heap::Handle for $type {
            const NAME: &'static str = $name;

            fn accepts($object: &$crate::Ref) -> bool {
                $accepts
            }
        }

        impl From<$type> for $crate::Ref {
            fn from(handle: $type) -> Self {
                handle.0.into()
            }
        }

        impl AsRef<$crate::Ref> for $type {
            fn as_ref(&self) -> &$crate::Ref {
                self.0.as_ref()
            }
        }
    };
}
pub(crate) use handle;

impl AsRef<Ref> for Ref {
    fn as_ref(&self) -> &Ref {
        self
    }
}

// SAFETY: a `Ref` assumes nothing of its object.
unsafe impl Handle for Ref {
    const NAME: &'static str = "reference";

    fn accepts(_: &Ref) -> bool {
        true
    }
}
