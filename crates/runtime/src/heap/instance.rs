//! Script instances: field slots and a method table that a reload can replace.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

use parking_lot::Mutex;

use super::{Header, Ref, Shape, handle, release, retain};
use crate::code::Code;
use crate::task::Roster;
use crate::{Function, Future, Kind, Slot, Thread, reclaim};

#[repr(C)]
pub struct ClassData {
    /// `method_count` entries, null where the class has no such method.
    pub methods: *const *const Code,
    pub method_count: usize,
    table: Box<[*const Code]>,
    functions: Vec<Option<Function>>,
    fields: Vec<Kind>,
}

// SAFETY: the pointers are to immutable code that `functions` keeps alive.
unsafe impl Send for ClassData {}
// SAFETY: as above.
unsafe impl Sync for ClassData {}

/// One version of a script: the kind of each field slot, and the function in each method slot.
///
/// Old code goes on running against newer classes, so a slot's kind or signature must never change.
#[derive(Clone)]
pub struct Class(Arc<ClassData>);

impl Class {
    pub fn new(fields: Vec<Kind>, methods: Vec<Option<Function>>) -> Self {
        let address = |method: &Option<Function>| method.as_ref().map_or(null(), |f| f.code());
        let table: Box<[_]> = methods.iter().map(address).collect();
        let (start, method_count) = (table.as_ptr(), table.len());
        let data = ClassData { methods: start, method_count, table, functions: methods, fields };
        Self(reclaim::register(data))
    }

    pub fn fields(&self) -> &[Kind] {
        &self.0.fields
    }

    pub fn method(&self, slot: usize) -> Option<&Function> {
        self.0.functions.get(slot)?.as_ref()
    }
}

#[repr(C)]
pub struct InstanceObject {
    pub header: Header,
    pub fields: AtomicPtr<Slot>,
    /// The field slots that may be used: none once the owner is dead.
    pub len: AtomicUsize,
    /// Never null.
    pub class: AtomicPtr<ClassData>,
    owner: AtomicPtr<()>,
    /// The host's number for an owner that has parted with the instance and lives on, or 0.
    former_owner: AtomicU64,
    /// The suspended tasks, or `None` once the owner is dead.
    tasks: Mutex<Option<Roster<Future>>>,
}

impl InstanceObject {
    /// Where the pointer to its owner is.
    pub const OWNER: isize = std::mem::offset_of!(Self, owner) as isize;

    fn class(&self) -> &ClassData {
        // SAFETY: the instance holds a count, and a replaced class outlives the calls under way.
        unsafe { &*self.class.load(Acquire) }
    }

    #[inline]
    pub(crate) fn method(&self, slot: usize) -> Option<&Code> {
        // SAFETY: the class keeps its code alive.
        unsafe { self.class().table.get(slot)?.as_ref() }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.tasks.lock().is_some()
    }

    /// Why a field cannot be used.
    #[cold]
    pub(crate) fn missing_field(&self) -> &'static str {
        match (self.is_alive(), self.former_owner.load(Acquire)) {
            (true, _) => "the script has no such field any more",
            (false, 0) => "the script's object has been freed",
            (false, _) => "the object no longer runs this script, so its fields are gone",
        }
    }

    fn buffer(&self) -> *mut [Slot] {
        std::ptr::slice_from_raw_parts_mut(self.fields.load(Acquire), self.class().fields.len())
    }

    fn clear(&self) {
        let len = self.len.swap(0, Relaxed);
        for index in (0..len).filter(|&index| self.class().fields[index] == Kind::Ref) {
            // SAFETY: the slot is in bounds and owns its reference. With `len` at 0, no script
            // that a release runs can reach the fields.
            unsafe { release(self.fields.load(Acquire).add(index).replace(Slot::ZERO)) };
        }
    }

    /// Releases what a dead instance holds, and gives its size.
    pub(super) unsafe fn finish(instance: Slot) -> usize {
        // SAFETY: nothing else can reach the instance, which owns its buffer and a class count.
        unsafe {
            let object = instance.pointer::<Self>();
            (*object).clear();
            drop(Box::from_raw((*object).buffer()));
            Arc::decrement_strong_count((*object).class.load(Acquire));
            object.drop_in_place();
        }
        size_of::<Self>()
    }
}

/// The state of one object's script. It is counted apart from that object, its owner.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Instance(Ref);

handle!(Instance, "script instance", |object| object.tag() == Some(Shape::INSTANCE));

fn zeroed(len: usize) -> *mut Slot {
    Box::into_raw(vec![Slot::ZERO; len].into_boxed_slice()).cast()
}

impl Instance {
    /// An instance whose fields are all zero. The runtime never looks behind `owner`.
    pub fn new(class: &Class, owner: *mut ()) -> Self {
        let object = InstanceObject {
            header: Header::new(Shape::new(Shape::INSTANCE, 0, 0)),
            fields: AtomicPtr::new(zeroed(class.fields().len())),
            len: AtomicUsize::new(class.fields().len()),
            class: AtomicPtr::new(Arc::into_raw(class.0.clone()).cast_mut()),
            owner: AtomicPtr::new(owner),
            former_owner: AtomicU64::new(0),
            tasks: Mutex::new(Some(Roster::default())),
        };
        let block = Thread::with(|thread| thread.heap.allocate(size_of::<InstanceObject>()));
        // SAFETY: the block is fresh and large enough.
        unsafe {
            block.cast::<InstanceObject>().write(object);
            Self(Ref::from_owned(Slot::from_pointer(block)))
        }
    }

    #[inline]
    fn object(&self) -> &InstanceObject {
        // SAFETY: an `Instance` is never null.
        unsafe { &*self.0.slot().pointer() }
    }

    /// The pointer, still owned by `self`.
    #[inline]
    pub fn slot(&self) -> Slot {
        self.0.slot()
    }

    /// Null after [`Self::kill`].
    #[inline]
    pub fn owner(&self) -> *mut () {
        self.object().owner.load(Acquire)
    }

    pub fn set_owner(&self, owner: *mut ()) {
        self.object().owner.store(owner, Release);
    }

    /// Notes, just before [`Self::kill`], that the owner lives on. One that has died stays dead.
    pub fn part_with(&self, owner: u64) {
        if !self.owner().is_null() {
            self.object().former_owner.store(owner, Release);
        }
    }

    /// What [`Self::part_with`] was given, or 0.
    pub fn former_owner(&self) -> u64 {
        self.object().former_owner.load(Acquire)
    }

    /// Moves to another class. A slot keeps its value if its kind is the same, and else is zero.
    pub fn set_class(&self, class: &Class) {
        let object = self.object();
        if !object.is_alive() {
            return;
        }
        let (old_class, old_buffer) = (object.class.load(Acquire), object.buffer());
        let (fields, mut lost) = (zeroed(class.fields().len()), Vec::new());
        // SAFETY: each old slot is moved once, to the new buffer or to `lost`. The old buffer and
        // class stay allocated until no call is under way.
        unsafe {
            for (index, (&kind, &value)) in
                object.class().fields.iter().zip(&*old_buffer).enumerate()
            {
                if class.fields().get(index) == Some(&kind) {
                    fields.add(index).write(value);
                } else if kind == Kind::Ref {
                    lost.push(Ref::from_owned(value));
                }
            }
            object.len.fetch_min(class.fields().len(), Release);
            object.fields.store(fields, Release);
            object.class.store(Arc::into_raw(class.0.clone()).cast_mut(), Release);
            object.len.store(class.fields().len(), Release);
            reclaim::register(Box::from_raw(old_buffer));
            Arc::decrement_strong_count(old_class);
        }
    }

    /// Copies the field slots from `first` on, borrowing references. False if there are too few.
    pub fn read(&self, first: usize, values: &mut [Slot]) -> bool {
        let Some(fields) = self.range(first, values.len()) else { return false };
        // SAFETY: the range is in bounds.
        values.copy_from_slice(unsafe { std::slice::from_raw_parts(fields, values.len()) });
        true
    }

    /// Stores copies of borrowed values from `first` on. False if there are too few slots.
    ///
    /// # Safety
    /// The values are of the type that the script declares for those slots.
    pub unsafe fn write(&self, first: usize, values: &[Slot]) -> bool {
        let Some(fields) = self.range(first, values.len()) else { return false };
        let mut replaced = smallvec::SmallVec::<[Ref; 4]>::new();
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: the range is in bounds, and the class tells which slots own references.
            unsafe {
                let old = fields.add(index).replace(value);
                if self.object().class().fields[first + index] == Kind::Ref {
                    retain(value);
                    replaced.push(Ref::from_owned(old));
                }
            }
        }
        true
    }

    fn range(&self, first: usize, count: usize) -> Option<*mut Slot> {
        let fits = first.checked_add(count)? <= self.object().len.load(Acquire);
        fits.then(|| self.object().fields.load(Acquire).wrapping_add(first))
    }

    /// Marks the owner's death: forgets the owner, cancels the instance's tasks, running their
    /// defers, and releases its fields. Using a field is a script error from then on.
    pub fn kill(&self) {
        self.set_owner(null_mut());
        let tasks = self.object().tasks.lock().take();
        tasks.into_iter().flatten().for_each(|task| task.cancel());
        self.object().clear();
    }

    /// Has a task cancelled when the owner dies. False if it is dead already.
    pub(crate) fn adopt(&self, task: &Future) -> bool {
        let finished = match &mut *self.object().tasks.lock() {
            Some(tasks) => tasks.add(task.clone(), Future::is_done),
            None => return false,
        };
        drop(finished);
        true
    }

    /// Forgets a task that has ended, if it is among the latest. The others go as more are added.
    pub(crate) fn disown(&self, task: &Future) {
        let removed = self.object().tasks.lock().as_mut().map(|tasks| tasks.remove_recent(task));
        drop(removed);
    }
}
