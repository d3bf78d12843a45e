//! Keeping what the engine has called into alive until the call ends, without counting.
//!
//! The engine may free a script instance or a Callable in the middle of a call of it. An atomic
//! count for each call would be a large part of a short call's cost. So a call notes the address on
//! its own stack, with [`hold`], and [`release`] hands the memory to the outermost call that has.
//!
//! Only this thread's calls are seen. As for any engine object, one thread may not free what another
//! is calling.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ptr;

struct Borrow {
    address: *const (),
    outer: *const Borrow,
    /// Most borrows never get one, and pay one test for that.
    owner: Cell<Option<Box<dyn Any>>>,
}

/// The thread that the engine has called on.
pub struct Caller {
    innermost: Cell<*const Borrow>,
    /// What [`Self::local`] last gave, and its type.
    local: Cell<(TypeId, *const ())>,
}

/// A type that no caller of [`Caller::local`] can name.
struct Unset;

thread_local! {
    static CALLER: Caller = const {
        Caller { innermost: Cell::new(ptr::null()), local: Cell::new((TypeId::of::<Unset>(), ptr::null())) }
    };
}

impl Caller {
    #[inline(always)]
    pub(crate) fn get() -> &'static Self {
        // SAFETY: it has no destructor, so it lasts as long as its thread, which a reference to it
        // cannot leave.
        unsafe { &*CALLER.with(ptr::from_ref) }
    }

    /// What `find` gave for this thread, if it was last asked for this type. In a shared library
    /// each thread-local costs a call to reach, and this spares a short method a second one.
    #[inline(always)]
    pub fn local<T: Any>(&self, find: impl FnOnce() -> &'static T) -> &'static T {
        if self.local.get().0 != TypeId::of::<T>() {
            std::hint::cold_path();
            self.local.set((TypeId::of::<T>(), ptr::from_ref(find()).cast()));
        }
        // SAFETY: the pointer was made on this thread from such a reference.
        unsafe { &*self.local.get().1.cast() }
    }
}

/// Runs `work`, during which [`release`] on this thread frees nothing at the address.
#[inline(always)]
pub fn hold<T>(address: *const (), work: impl FnOnce(&Caller) -> T) -> T {
    struct Unlink<'a>(&'a Cell<*const Borrow>, *const Borrow);
    impl Drop for Unlink<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let caller = Caller::get();
    let innermost = &caller.innermost;
    let borrow = Borrow { address, outer: innermost.get(), owner: Cell::new(None) };
    let _unlink = Unlink(innermost, innermost.replace(&borrow));
    work(caller)
}

/// Drops the owner of the memory at an address, once this thread holds it no more.
pub fn release(address: *const (), owner: impl Any) {
    // SAFETY: a borrow is unlinked before its stack frame ends.
    let borrows = unsafe {
        std::iter::successors(Caller::get().innermost.get().as_ref(), |borrow| {
            borrow.outer.as_ref()
        })
    };
    if let Some(outermost) = borrows.filter(|borrow| borrow.address == address).last() {
        outermost.owner.set(Some(Box::new(owner)));
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::rc::Rc;

    use super::*;

    /// An address, its owner, and a test of whether that is alive.
    fn owned() -> (*const (), Rc<u8>, impl Fn() -> bool) {
        let owner = Rc::new(0);
        let weak = Rc::downgrade(&owner);
        (Rc::as_ptr(&owner).cast(), owner, move || weak.strong_count() > 0)
    }

    #[test]
    fn what_is_not_held_goes_at_once() {
        let ((address, owner, is_alive), (other, ..)) = (owned(), owned());
        hold(address, |_| {});
        hold(other, |_| {
            release(address, owner);
            assert!(!is_alive());
        });
    }

    #[test]
    fn the_outermost_hold_keeps_the_owner() {
        let ((address, owner, is_alive), (other, ..)) = (owned(), owned());
        hold(other, |_| {
            hold(address, |_| {
                hold(other, |_| hold(address, |_| release(address, owner)));
                assert!(is_alive());
            });
            assert!(!is_alive());
        });
    }

    #[test]
    fn a_local_is_found_once_for_each_thread_and_type() {
        let caller = Caller::get();
        assert_eq!((caller.local(|| &1u8), caller.local(|| &2u8)), (&1, &1));
        assert_eq!(std::thread::spawn(|| Caller::get().local(|| &3u8)).join().unwrap(), &3);
        assert_eq!((caller.local(|| &"text"), caller.local(|| &4u8)), (&"text", &4));
    }

    #[test]
    fn a_panic_ends_the_hold() {
        let (address, owner, is_alive) = owned();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            hold(address, |_| {
                release(address, owner);
                panic!("in the call")
            })
        }));
        assert!(outcome.is_err() && !is_alive() && Caller::get().innermost.get().is_null());
    }

    #[test]
    fn an_owner_is_dropped_outside_its_hold() {
        struct Releases(*const (), Rc<Cell<Option<bool>>>);
        impl Drop for Releases {
            fn drop(&mut self) {
                let (_, inner, is_alive) = owned();
                release(self.0, inner);
                self.1.set(Some(is_alive()));
            }
        }
        let ((address, ..), was_kept) = (owned(), Rc::default());
        hold(address, |_| release(address, Releases(address, Rc::clone(&was_kept))));
        assert_eq!(was_kept.get(), Some(false));
    }
}
