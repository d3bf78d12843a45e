//! Any Rust value as a heap object.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Handle, Header, Ref, Shape};
use crate::{Slot, Thread};

struct BoxType {
    id: TypeId,
    bytes: usize,
    drop: unsafe fn(Slot),
}

#[repr(C)]
struct BoxObject<T> {
    header: Header,
    box_type: &'static BoxType,
    value: T,
}

/// # Safety
/// The slot holds a live box.
unsafe fn box_type(object: Slot) -> &'static BoxType {
    // SAFETY: every box begins alike.
    unsafe { (*object.pointer::<BoxObject<()>>()).box_type }
}

/// Drops the value in a dead box, and gives the box's size.
#[inline(always)]
pub(super) unsafe fn finish(object: Slot) -> usize {
    // SAFETY: the box's own type says how to drop it.
    let found = unsafe { box_type(object) };
    // The panic hook has shown the message, and there is no call to fail.
    // SAFETY: as above.
    let _ = catch_unwind(AssertUnwindSafe(|| unsafe { (found.drop)(object) }));
    found.bytes
}

/// A counted Rust value that scripts can hold. It is dropped with its last reference.
#[repr(transparent)]
pub struct Boxed<T>(Ref, PhantomData<T>);

impl<T: Send + Sync + 'static> Boxed<T> {
    const TYPE: &'static BoxType = &BoxType {
        id: TypeId::of::<T>(),
        bytes: size_of::<BoxObject<T>>(),
        // SAFETY: called once, on a dead box of this type.
        drop: |object| unsafe { object.pointer::<BoxObject<T>>().drop_in_place() },
    };

    #[inline]
    pub fn new(value: T) -> Self {
        // SAFETY: it writes a value.
        unsafe { Self::filled(|place| place.write(value)) }
    }

    /// A box whose value is made where it is to stay.
    ///
    /// # Safety
    /// `fill` must write a value, and must not unwind.
    #[inline(always)]
    pub unsafe fn filled(fill: impl FnOnce(*mut T)) -> Self {
        const { assert!(align_of::<T>() <= 8, "objects are aligned to 8 bytes") };
        let block = Thread::with(
            #[inline(always)]
            |thread| thread.heap.allocate(Self::TYPE.bytes),
        );
        let (object, header) =
            (block.cast::<BoxObject<T>>(), Header::new(Shape::new(Shape::BOXED, 0, 0)));
        // SAFETY: the block is fresh, and of the right size and alignment.
        unsafe {
            (&raw mut (*object).header).write(header);
            (&raw mut (*object).box_type).write(Self::TYPE);
            fill(&raw mut (*object).value);
            Self(Ref::from_owned(Slot::from_pointer(block)), PhantomData)
        }
    }

    /// How far into a box its value lies.
    pub const OFFSET: usize = std::mem::offset_of!(BoxObject<T>, value);

    /// Where the value is in the box that a slot holds, which is not checked to be one.
    pub fn payload(slot: Slot) -> *mut T {
        slot.pointer::<u8>().wrapping_add(Self::OFFSET).cast()
    }
}

impl<T: Send + Sync + 'static> std::ops::Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: `self` keeps alive a box of this type.
        unsafe { &*Self::payload(self.0.slot()) }
    }
}

impl<T> Clone for Boxed<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> From<Boxed<T>> for Ref {
    fn from(boxed: Boxed<T>) -> Self {
        boxed.0
    }
}

impl<T> AsRef<Ref> for Boxed<T> {
    fn as_ref(&self) -> &Ref {
        &self.0
    }
}

// SAFETY: only a box made with this `T` is accepted.
unsafe impl<T: Send + Sync + 'static> Handle for Boxed<T> {
    const NAME: &'static str = "value";

    fn accepts(object: &Ref) -> bool {
        // SAFETY: the tag shows a box.
        object.tag() == Some(Shape::BOXED) && unsafe { box_type(object.slot()) }.id == Self::TYPE.id
    }
}
