//! Growable vectors. An element is a fixed number of slots, references first.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use smallvec::SmallVec;

use super::{Header, Heap, Ref, Shape, check_allocation, free, handle, retain, uncount};
use crate::value::kinds_of;
use crate::{Kind, Slot, Thread, Value, to_index};

/// The shape gives the slots of one element. `len` and `capacity` count elements.
#[repr(C)]
pub struct VectorObject {
    pub header: Header,
    pub data: *mut Slot,
    pub len: usize,
    pub capacity: usize,
}

impl VectorObject {
    pub(crate) fn allocate(heap: &Heap, refs: usize, stride: usize) -> Vector {
        let object = heap.allocate(size_of::<Self>()).cast::<Self>();
        let header = Header::new(Shape::new(Shape::VECTOR, refs, stride));
        // SAFETY: the block is fresh and large enough.
        unsafe {
            object.write(Self { header, data: NonNull::dangling().as_ptr(), len: 0, capacity: 0 });
            Vector(Ref::from_owned(Slot::from_pointer(object)))
        }
    }

    fn stride(&self) -> usize {
        self.header.shape.slots()
    }

    fn layout(&self, capacity: usize) -> Layout {
        Layout::array::<Slot>(capacity * self.stride()).expect("the capacity has been checked")
    }

    /// Makes room for `wanted` elements in all.
    pub(crate) fn reserve(&mut self, wanted: i64) -> Result<(), String> {
        let element_bytes = self.stride().max(1) * size_of::<Slot>();
        check_allocation(wanted, element_bytes)?;
        if to_index(wanted) <= self.capacity {
            return Ok(());
        }
        let most = super::MAX_ALLOCATION_BYTES / element_bytes;
        let capacity = (self.capacity * 2).max(4).min(most).max(to_index(wanted));
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        if new.size() > 0 {
            // SAFETY: `data` was allocated with the old layout, unless that is empty.
            let data = unsafe {
                match old.size() {
                    0 => alloc::alloc(new),
                    _ => alloc::realloc(self.data.cast(), old, new.size()),
                }
            };
            if data.is_null() {
                return Err(format!("out of memory for a vector of {wanted} elements"));
            }
            self.data = data.cast();
        }
        self.capacity = capacity;
        Ok(())
    }

    /// Appends copies of borrowed elements, `times` over.
    ///
    /// # Safety
    /// `slots` is `count` live elements of this vector's shape, and is not part of this vector.
    pub(crate) unsafe fn extend(
        &mut self,
        slots: &[Slot],
        count: usize,
        times: i64,
    ) -> Result<(), String> {
        self.reserve(times.saturating_mul(count as i64).saturating_add(self.len as i64))?;
        let (first, added) = (self.len, count * to_index(times));
        // SAFETY: there is room, and the caller's promise covers the references.
        unsafe {
            let end = self.data.add(first * self.stride());
            if let [only] = slots {
                std::slice::from_raw_parts_mut(end.cast(), added)
                    .fill(std::mem::MaybeUninit::new(*only));
            } else if !slots.is_empty() {
                for time in 0..to_index(times) {
                    end.add(time * slots.len())
                        .copy_from_nonoverlapping(slots.as_ptr(), slots.len());
                }
            }
            self.len += added;
            self.references_from(first).for_each(|reference| retain(reference));
        }
        Ok(())
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        // SAFETY: the first `len` elements are initialised.
        unsafe { std::slice::from_raw_parts(self.data, self.len * self.stride()) }
    }

    fn references_from(&self, first: usize) -> impl Iterator<Item = Slot> {
        let (refs, stride) = (self.header.shape.refs(), self.stride());
        let slots = if refs == 0 { &[] } else { &self.slots()[first * stride..] };
        slots.chunks_exact(stride.max(1)).flat_map(move |element| &element[..refs]).copied()
    }

    /// Releases what a dead vector holds, and gives its size.
    pub(super) unsafe fn finish(heap: &Heap, vector: Slot) -> usize {
        // SAFETY: nothing else can reach the vector, which owns its references and its buffer.
        unsafe {
            let object = &*vector.pointer::<Self>();
            for reference in object.references_from(0) {
                if uncount(reference) {
                    free(heap, reference);
                }
            }
            let layout = object.layout(object.capacity);
            if layout.size() > 0 {
                alloc::dealloc(object.data.cast(), layout);
            }
        }
        size_of::<Self>()
    }
}

/// A script's `Vec`. The element type `T` of each method must list its references first.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Vector(Ref);

handle!(Vector, "vector", |object| object.tag() == Some(Shape::VECTOR));

fn element_shape<T: Value>() -> Shape {
    let kinds = kinds_of::<T>();
    let refs = kinds.iter().take_while(|&&kind| kind == Kind::Ref).count();
    assert!(!kinds[refs..].contains(&Kind::Ref), "an element's references must come first");
    Shape::new(Shape::VECTOR, refs, kinds.len())
}

impl Vector {
    pub fn new<T: Value>(items: impl IntoIterator<Item = T>) -> Result<Self, String> {
        let shape = element_shape::<T>();
        let vector = Thread::with(|thread| {
            VectorObject::allocate(&thread.heap, shape.refs(), shape.slots())
        });
        items.into_iter().try_for_each(|item| vector.push_unchecked(item))?;
        Ok(vector)
    }

    pub(crate) fn object(&self) -> *mut VectorObject {
        self.0.slot().pointer()
    }

    fn view(&self) -> &VectorObject {
        // SAFETY: a `Vector` is never null, and no view is kept across a change.
        unsafe { &*self.object() }
    }

    pub fn len(&self) -> usize {
        self.view().len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of the bits of every element, one after another. References are borrowed.
    pub fn to_slots(&self) -> Vec<Slot> {
        self.view().slots().to_vec()
    }

    fn check<T: Value>(&self) -> Result<(), String> {
        let fits = self.view().header.shape == element_shape::<T>();
        if fits { Ok(()) } else { Err("the vector holds another type".into()) }
    }

    /// # Safety
    /// The vector holds `T`, and the index is in bounds.
    unsafe fn read<T: Value>(&self, index: usize) -> Result<T, String> {
        // SAFETY: the caller's promise.
        unsafe { T::read(self.view().data.add(index * T::WIDTH)) }
    }

    pub fn get<T: Value>(&self, index: usize) -> Result<T, String> {
        self.check::<T>()?;
        if index >= self.len() {
            return Err(crate::error::out_of_bounds(index as i64, self.len()));
        }
        // SAFETY: both were just checked.
        unsafe { self.read(index) }
    }

    pub fn to_vec<T: Value>(&self) -> Result<Vec<T>, String> {
        self.check::<T>()?;
        // SAFETY: the type was just checked, and each index is in bounds.
        (0..self.len()).map(|index| unsafe { self.read(index) }).collect()
    }

    pub fn push<T: Value>(&self, item: T) -> Result<(), String> {
        self.check::<T>()?;
        self.push_unchecked(item)
    }

    fn push_unchecked<T: Value>(&self, item: T) -> Result<(), String> {
        // SAFETY: the callers have checked the type, and there is room after reserving.
        unsafe {
            let object = &mut *self.object();
            if object.len == object.capacity {
                object.reserve(object.len as i64 + 1)?;
            }
            item.write(object.data.add(object.len * T::WIDTH));
            object.len += 1;
        }
        Ok(())
    }

    /// Drops the elements from `len` on.
    pub fn truncate(&self, len: usize) {
        if len >= self.len() {
            return;
        }
        // Releasing can run a script, which must find the vector already shortened.
        // SAFETY: the references are taken out of the vector, which forgets them.
        let _dropped: SmallVec<[Ref; 4]> = unsafe {
            let dropped =
                self.view().references_from(len).map(|slot| Ref::from_owned(slot)).collect();
            (*self.object()).len = len;
            dropped
        };
    }
}
