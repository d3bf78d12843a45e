//! The objects that scripts use often, by id, so that finding one takes no call and no lock.
//!
//! An entry is good for exactly as long as its object is alive. Either the object has one of our
//! script instances, which is told when it is freed, or it is given an *instance binding*, whose
//! callback the engine runs then. An object whose place is taken is found through the engine.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};

use godot::sys;

use crate::interface;

type Object = sys::GDExtensionObjectPtr;

/// An id that no object has: the first slot of the engine's table with the last validator.
pub const FREED_ID: u64 = 0x7fff_ffff_ff00_0000;

/// Whether an id is that of a `RefCounted`.
#[inline(always)]
pub fn is_counted(id: u64) -> bool {
    id >> 63 == 1
}

/// The low bits of an id are the object's slot in the engine's own table, which is kept dense.
pub const PLACES: usize = 1 << 16;

/// A binding costs about as much as this many searches through the engine.
const SEARCHES_BEFORE_BINDING: u8 = 24;

/// The id in an entry that is being filled. No object has it.
const CLAIMED: u64 = FREED_ID + 1;

/// How many classes of a script an entry lists.
pub const CLASSES: usize = 4;

#[repr(C, align(64))]
pub struct Entry {
    /// 0 if the place is free.
    id: AtomicU64,
    object: AtomicPtr<sys::__GdextObject>,
    /// What the layer above keeps for the object's script instance, or 0.
    state: AtomicU64,
    /// That script's class and its nearest bases, each as its number plus one.
    classes: [AtomicU32; CLASSES],
    is_bound: AtomicBool,
    searches: AtomicU8,
}

static TABLE: [Entry; PLACES] = [const {
    Entry {
        id: AtomicU64::new(0),
        object: AtomicPtr::new(ptr::null_mut()),
        state: AtomicU64::new(0),
        classes: [const { AtomicU32::new(0) }; CLASSES],
        is_bound: AtomicBool::new(false),
        searches: AtomicU8::new(0),
    }
}; PLACES];

/// No later place has had a binding. It is past the table once no more may be made.
static BOUND_PLACES: AtomicUsize = AtomicUsize::new(0);

impl Entry {
    pub const ID: isize = offset_of!(Self, id) as isize;
    pub const OBJECT: isize = offset_of!(Self, object) as isize;
    pub const STATE: isize = offset_of!(Self, state) as isize;
    pub const CLASSES: isize = offset_of!(Self, classes) as isize;

    /// The first of the [`PLACES`].
    pub fn table() -> *const Self {
        TABLE.as_ptr()
    }

    #[inline(always)]
    fn place(id: u64) -> &'static Self {
        &TABLE[id as u32 as usize % PLACES]
    }

    #[inline(always)]
    fn of(id: u64) -> Option<&'static Self> {
        Some(Self::place(id)).filter(|entry| entry.id.load(Acquire) == id && id != 0)
    }

    fn claim(id: u64, object: Object, fill: impl FnOnce(&Self)) {
        let entry = Self::place(id);
        if entry.id.load(Relaxed) == 0
            && entry.id.compare_exchange(0, CLAIMED, Acquire, Relaxed).is_ok()
        {
            entry.object.store(object, Relaxed);
            fill(entry);
            entry.id.store(id, Release);
        }
    }

    fn clear_instance(&self) {
        self.classes.iter().for_each(|class| class.store(0, Relaxed));
        self.state.store(0, Relaxed);
    }

    fn clear(&self) {
        self.clear_instance();
        self.is_bound.store(false, Relaxed);
        self.searches.store(0, Relaxed);
        self.id.store(0, Release);
    }
}

/// Whether an object has an entry.
#[inline(always)]
pub(crate) fn has(id: u64) -> bool {
    Entry::of(id).is_some()
}

/// The object with an id, or null.
#[inline(always)]
pub(crate) fn find(id: u64) -> Object {
    Entry::of(id).map_or_else(|| search(id), |entry| entry.object.load(Relaxed))
}

#[inline(never)]
fn search(id: u64) -> Object {
    // SAFETY: the engine gives null for 0 and for the id of a freed object.
    let object = unsafe { (interface().object_get_instance_from_id)(id) };
    // A binding would slow a counted object's every reference.
    if !object.is_null() && !is_counted(id) {
        // Threads may lose each other's counts.
        let searches = &Entry::place(id).searches;
        let count = (searches.load(Relaxed) + 1) % SEARCHES_BEFORE_BINDING;
        searches.store(count, Relaxed);
        if count == 0 {
            bind(id, object);
        }
    }
    object
}

fn token() -> *mut c_void {
    TABLE.as_ptr().cast_mut().cast()
}

#[cold]
fn bind(id: u64, object: Object) {
    unsafe extern "C" fn create(_token: *mut c_void, object: *mut c_void) -> *mut c_void {
        // SAFETY: the engine passes the object that is being bound.
        let id = unsafe { (interface().object_get_instance_id)(object.cast()) };
        ptr::from_ref(Entry::place(id)).cast_mut().cast()
    }
    unsafe extern "C" fn free(_token: *mut c_void, _object: *mut c_void, entry: *mut c_void) {
        // SAFETY: this is what `create` gave.
        unsafe { &*entry.cast::<Entry>() }.clear();
    }
    const CALLBACKS: sys::GDExtensionInstanceBindingCallbacks =
        sys::GDExtensionInstanceBindingCallbacks {
            create_callback: Some(create),
            free_callback: Some(free),
            reference_callback: None,
        };
    if BOUND_PLACES.fetch_max((id as u32 as usize % PLACES) + 1, Relaxed) > PLACES {
        return;
    }
    Entry::claim(id, object, |entry| {
        entry.is_bound.store(true, Relaxed);
        // SAFETY: the object is alive, and `stop` takes the callbacks back before they are unloaded.
        unsafe { (interface().object_get_instance_binding)(object, token(), &CALLBACKS) };
    });
}

/// Takes back every binding, and makes no more.
pub fn stop() {
    let places = BOUND_PLACES.swap(PLACES + 1, Relaxed).min(PLACES);
    for entry in TABLE[..places].iter().filter(|entry| entry.is_bound.load(Relaxed)) {
        // SAFETY: a bound entry goes with its object.
        unsafe { (interface().object_free_instance_binding)(entry.object.load(Relaxed), token()) };
    }
}

/// What [`note_instance`] was given for an object, if that listed this class.
#[inline(always)]
pub fn instance(id: u64, class: u32) -> Option<u64> {
    let entry = Entry::of(id)?;
    let is_listed = entry.classes.iter().any(|listed| listed.load(Acquire) == class + 1);
    Some(entry.state.load(Relaxed)).filter(|&state| is_listed && state != 0)
}

/// Remembers a word for an object's script instance, and the first few of its classes.
///
/// # Safety
/// The object has this id, and [`forget_instance`] is called before it or its instance is freed.
pub unsafe fn note_instance(
    id: u64,
    object: Object,
    state: u64,
    classes: impl Iterator<Item = u32>,
) {
    let fill = |entry: &Entry| {
        entry.state.store(state, Relaxed);
        entry
            .classes
            .iter()
            .zip(classes)
            .for_each(|(place, class)| place.store(class + 1, Release));
    };
    match Entry::of(id) {
        Some(entry) => fill(entry),
        None => Entry::claim(id, object, fill),
    }
}

#[inline]
pub fn forget_instance(id: u64) {
    match Entry::of(id) {
        Some(entry) if entry.is_bound.load(Relaxed) => entry.clear_instance(),
        Some(entry) => entry.clear(),
        None => {}
    }
}
