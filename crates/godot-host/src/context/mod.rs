//! The entries from the engine that are under way on a thread.
//!
//! Counting a reference is atomic, and four such operations would double the cost of a short call.
//! So the main thread borrows a script's version, and one that is replaced meanwhile is *retired*:
//! kept until that thread is outside every entry and borrow. See [`Published`].

#![allow(unsafe_code)]

mod published;

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering;

use turmeric_godot_ffi::object::Live;

use crate::heap::{self, State};
use crate::process::PROCESS;

pub use published::Published;

/// One entry, which lives on the stack of the call that it stands for.
struct Entry {
    instance: *const State,
    outer: *const Entry,
    /// Most have none, and pay one test for that.
    epilogue: Cell<Option<Box<Epilogue>>>,
}

impl Entry {
    fn add(&self, to_epilogue: impl FnOnce(&mut Epilogue)) {
        let mut epilogue = self.epilogue.take().unwrap_or_default();
        to_epilogue(&mut epilogue);
        self.epilogue.set(Some(epilogue));
    }
}

/// What is left to do once an entry has been left.
#[derive(Default)]
struct Epilogue {
    /// The fields that were used while the engine held copies of them, each by its slot.
    lent: Vec<(State, u32, Review)>,
}

/// Looks at the copies of the field at a slot.
type Review = fn(&State, u32);

impl Drop for Epilogue {
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.lent.iter().for_each(|(state, slot, review)| review(state, *slot));
        }
    }
}

pub struct Context {
    is_main: Cell<bool>,
    /// How many published values this thread has borrowed.
    borrows: Cell<usize>,
    innermost: Cell<*const Entry>,
    /// The entry whose operation is calling Turmeric functions, with nothing in between.
    parcel_taker: Cell<*const Entry>,
}

thread_local! {
    static CONTEXT: Context = const { Context { is_main: Cell::new(false), borrows: Cell::new(0), innermost: Cell::new(ptr::null()), parcel_taker: Cell::new(ptr::null()) } };
}

impl Context {
    #[inline(always)]
    pub fn get() -> &'static Self {
        // SAFETY: it has no destructor, so it lasts as long as its thread, which a reference to it
        // cannot leave.
        unsafe { &*CONTEXT.with(ptr::from_ref) }
    }

    /// For one thread of the process.
    pub(crate) fn mark_as_main(&self) {
        self.is_main.set(true);
    }

    #[inline(always)]
    pub fn is_main(&self) -> bool {
        self.is_main.get()
    }

    /// Runs `work` with an instance, or none, as the one that a script of bare functions calls `self`.
    #[inline(always)]
    pub fn enter<T>(&self, instance: Option<&State>, work: impl FnOnce() -> T) -> T {
        struct Leave<'a>(&'a Context, *const Entry);
        impl Drop for Leave<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.innermost.set(self.1);
            }
        }
        let instance = instance.map_or(ptr::null(), ptr::from_ref);
        let entry = Entry { instance, outer: self.innermost.get(), epilogue: Cell::new(None) };
        let _leave = Leave(self, self.innermost.replace(&entry));
        work()
    }

    /// Each entry with its instance, innermost first. Use them before any entry is left.
    fn entries(&self) -> impl Iterator<Item = (&Entry, Option<&State>)> {
        // SAFETY: an entry, and the instance that it borrows, last until it is unlinked.
        unsafe {
            std::iter::successors(self.innermost.get().as_ref(), |entry| entry.outer.as_ref())
                .map(|entry| (entry, entry.instance.as_ref()))
        }
    }
}

/// See [`Context::enter`].
#[inline(always)]
pub fn as_instance<T>(instance: Option<&State>, work: impl FnOnce() -> T) -> T {
    Context::get().enter(instance, work)
}

/// Runs an operation whose callees may give their results as parcels.
pub fn taking_parcels<T>(work: impl FnOnce() -> T) -> T {
    let context = Context::get();
    let outer = context.parcel_taker.replace(context.innermost.get());
    // An operation lets no panic through.
    let result = work();
    context.parcel_taker.set(outer);
    result
}

/// Whether the present entry was made by such an operation.
pub fn may_give_parcel() -> bool {
    let context = Context::get();
    let taker = context.parcel_taker.get();
    !taker.is_null() && context.entries().next().is_some_and(|(entry, _)| entry.outer == taker)
}

/// Whether such an operation is asking now, before any entry.
pub fn caller_takes_parcels() -> bool {
    let context = Context::get();
    !context.parcel_taker.get().is_null() && context.parcel_taker.get() == context.innermost.get()
}

pub fn current_instance() -> Option<State> {
    Context::get().entries().next()?.1.cloned()
}

/// Whether the engine is inside the script of an object whose id passes a test, on this thread.
pub fn has_entered(test: impl Fn(u64) -> bool) -> bool {
    let owners = Context::get().entries().filter_map(|(_, state)| heap::owner_of(state?));
    owners.map(Live::id).any(test)
}

/// Has the engine's copies of a field looked at once the present entry has been left.
pub fn review_on_leaving(state: &State, slot: u32, review: Review) {
    /// A loop over many objects may add one many times, which costs less than searching them all.
    const RECENT: usize = 64;
    let Some((entry, _)) = Context::get().entries().next() else { return };
    entry.add(|Epilogue { lent }| {
        if !lent.iter().rev().take(RECENT).any(|known| known.0 == *state && known.1 == slot) {
            lent.push((state.clone(), slot, review));
        }
    });
}

/// Drops a value once the main thread is outside every entry and borrow.
fn retire(value: impl Send + 'static) {
    PROCESS.retired.lock().push(Box::new(value));
    drop_retired();
}

pub fn drop_retired() {
    let context = Context::get();
    if context.is_main() && context.borrows.get() == 0 && context.innermost.get().is_null() {
        let retired = std::mem::take(&mut *PROCESS.retired.lock());
        drop(retired);
    }
}

/// Whether the language has finished. Scripts and instances may outlive that, but run no more.
#[inline(always)]
pub fn has_shut_down() -> bool {
    PROCESS.has_shut_down.load(Ordering::Relaxed)
}

pub(crate) fn note_shut_down() {
    PROCESS.has_shut_down.store(true, Ordering::SeqCst);
}
