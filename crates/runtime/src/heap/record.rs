//! Records and closures: objects with a fixed list of slots, references first.
#![allow(unsafe_code)]

use std::sync::Arc;

use turmeric_bytecode::{MAX_SLOTS, MAX_VARIANTS};

use super::{Header, Heap, Ref, Shape, free, handle, uncount};
use crate::code::Code;
use crate::{Signature, Slot, Thread};

#[repr(C)]
pub struct RecordObject {
    pub header: Header,
    pub slots: [Slot; 0],
}

impl RecordObject {
    pub(super) fn bytes(shape: Shape) -> usize {
        size_of::<Self>() + shape.slots() * size_of::<Slot>()
    }

    /// A record whose slots the caller must fill.
    #[inline(always)]
    pub(crate) fn allocate(heap: &Heap, shape: Shape) -> Slot {
        let object = heap.allocate(Self::bytes(shape)).cast::<Header>();
        // SAFETY: the block is fresh, and begins with room for a header.
        unsafe { object.write(Header::new(shape)) };
        Slot::from_pointer(object)
    }

    #[inline(always)]
    pub(crate) fn slots(record: Slot) -> *mut Slot {
        record.pointer::<Self>().wrapping_add(1).cast()
    }
}

/// A closure holds a count of the program that its code is in.
#[repr(C)]
pub struct ClosureObject {
    pub header: Header,
    pub code: *const Code,
    pub captures: [Slot; 0],
}

impl ClosureObject {
    fn bytes(shape: Shape) -> usize {
        size_of::<Self>() + shape.slots() * size_of::<Slot>()
    }

    /// A closure whose captures the caller must fill.
    #[inline(always)]
    pub(crate) fn allocate(heap: &Heap, code: &Code, shape: Shape) -> Slot {
        let object = heap.allocate(Self::bytes(shape)).cast::<Self>();
        // SAFETY: the block is fresh and large enough, and code lives inside its program's `Arc`.
        unsafe {
            Arc::increment_strong_count(code.linked);
            object.write(Self { header: Header::new(shape), code, captures: [] });
        }
        Slot::from_pointer(object)
    }

    #[inline(always)]
    pub(crate) fn captures(closure: Slot) -> *mut Slot {
        closure.pointer::<Self>().wrapping_add(1).cast()
    }

    /// Releases what a dead closure holds, and gives its size.
    pub(super) unsafe fn finish(heap: &Heap, closure: Slot) -> usize {
        // SAFETY: the closure owns its first captures and a count of its program.
        unsafe {
            let object = &*closure.pointer::<Self>();
            for index in 0..object.header.shape.refs() {
                let capture = *Self::captures(closure).add(index);
                if uncount(capture) {
                    free(heap, capture);
                }
            }
            Arc::decrement_strong_count((*object.code).linked);
            Self::bytes(object.header.shape)
        }
    }
}

/// A struct, a variant of a sum, or the cell of a shared variable.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Record(Ref);

handle!(Record, "record", |object| object.tag().is_some_and(|tag| tag < Shape::CLOSURE));

impl Record {
    /// # Panics
    /// If the tag or the count of slots is past the bytecode's limit.
    pub fn new(tag: u16, refs: impl ExactSizeIterator<Item = Ref>, plain: &[Slot]) -> Self {
        let (ref_count, slot_count) = (refs.len(), refs.len() + plain.len());
        assert!(usize::from(tag) < MAX_VARIANTS && slot_count <= MAX_SLOTS);
        let shape = Shape::new(tag, ref_count, slot_count);
        let record = Thread::with(|thread| RecordObject::allocate(&thread.heap, shape));
        let refs = refs.map(Ref::into_slot).chain(std::iter::repeat(Slot::ZERO)).take(ref_count);
        // SAFETY: exactly `slot_count` slots are written, references first.
        unsafe {
            for (index, slot) in refs.chain(plain.iter().copied()).enumerate() {
                RecordObject::slots(record).add(index).write(slot);
            }
            Self(Ref::from_owned(record))
        }
    }

    fn shape(&self) -> Shape {
        // SAFETY: a `Record` is never null.
        unsafe { (*self.0.slot().pointer::<Header>()).shape }
    }

    pub fn tag(&self) -> u16 {
        self.shape().tag()
    }

    /// The bits in a slot. A reference is borrowed from the record.
    pub fn slot(&self, index: usize) -> Option<Slot> {
        let slots = RecordObject::slots(self.0.slot());
        // SAFETY: the index is in bounds.
        (index < self.shape().slots()).then(|| unsafe { *slots.add(index) })
    }

    pub fn reference(&self, index: usize) -> Option<Ref> {
        let slot = self.slot(index).filter(|_| index < self.shape().refs())?;
        // SAFETY: the record owns this reference.
        Some(unsafe { Ref::borrow(&slot) }.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Closure(Ref);

handle!(Closure, "function", |object| object.tag() == Some(Shape::CLOSURE));

impl Closure {
    fn object(&self) -> &ClosureObject {
        // SAFETY: a `Closure` is never null.
        unsafe { &*self.0.slot().pointer() }
    }

    #[inline]
    pub fn code(&self) -> &Code {
        // SAFETY: the closure keeps its program alive.
        unsafe { &*self.object().code }
    }

    pub fn name(&self) -> &str {
        &self.code().bytecode().name
    }

    /// The first parameter is the closure itself.
    pub fn signature(&self) -> &Signature {
        &self.code().bytecode().signature
    }

    /// The captures that are not references.
    pub fn captured_bits(&self) -> impl Iterator<Item = Slot> {
        let (captures, shape) =
            (ClosureObject::captures(self.0.slot()), self.object().header.shape);
        // SAFETY: these are the closure's remaining slots, which never change.
        (shape.refs()..shape.slots()).map(move |index| unsafe { *captures.add(index) })
    }

    /// The references among the captures.
    pub fn captured(&self) -> impl Iterator<Item = &Ref> {
        let captures = ClosureObject::captures(self.0.slot());
        // SAFETY: the closure owns its first captures, which never change.
        (0..self.object().header.shape.refs())
            .map(move |index| unsafe { Ref::borrow(&*captures.add(index)) })
    }
}
