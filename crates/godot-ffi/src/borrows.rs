//! Keeping what the engine has called into alive until the call ends, without counting.
//!
//! The engine may free a script instance or a Callable in the middle of a call of it. An atomic
//! count for each call would be a large part of a short call's cost. So a call notes the address on
//! its own stack, with [`hold`], and [`release`] hands the memory to the outermost call that has.
//!
//! Only this thread's calls are seen. As for any engine object, one thread may not free what another
//! is calling.

use std::any::Any;
use std::cell::Cell;
use std::ptr;

struct Borrow {
    address: *const (),
    outer: *const Borrow,
    /// Most borrows never get one, and pay one test for that.
    owner: Cell<Option<Box<dyn Any>>>,
}

thread_local! {
    static INNERMOST: Cell<*const Borrow> = const { Cell::new(ptr::null()) };
}

/// Runs `work`, during which [`release`] on this thread frees nothing at the address.
#[inline(always)]
pub fn hold<T>(address: *const (), work: impl FnOnce() -> T) -> T {
    struct Unlink<'a>(&'a Cell<*const Borrow>, *const Borrow);
    impl Drop for Unlink<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    // SAFETY: the cell has no destructor, so it lasts as long as its thread.
    let innermost = unsafe { &*INNERMOST.with(ptr::from_ref) };
    let borrow = Borrow { address, outer: innermost.get(), owner: Cell::new(None) };
    let _unlink = Unlink(innermost, innermost.replace(&borrow));
    work()
}

/// Drops the owner of the memory at an address, once this thread holds it no more.
pub fn release(address: *const (), owner: impl Any) {
    // SAFETY: a borrow is unlinked before its stack frame ends.
    let borrows =
        unsafe { std::iter::successors(INNERMOST.get().as_ref(), |borrow| borrow.outer.as_ref()) };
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
        hold(address, || {});
        hold(other, || {
            release(address, owner);
            assert!(!is_alive());
        });
    }

    #[test]
    fn the_outermost_hold_keeps_the_owner() {
        let ((address, owner, is_alive), (other, ..)) = (owned(), owned());
        hold(other, || {
            hold(address, || {
                hold(other, || hold(address, || release(address, owner)));
                assert!(is_alive());
            });
            assert!(!is_alive());
        });
    }

    #[test]
    fn a_panic_ends_the_hold() {
        let (address, owner, is_alive) = owned();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            hold(address, || {
                release(address, owner);
                panic!("in the call")
            })
        }));
        assert!(outcome.is_err() && !is_alive() && INNERMOST.get().is_null());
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
        hold(address, || release(address, Releases(address, Rc::clone(&was_kept))));
        assert_eq!(was_kept.get(), Some(false));
    }
}
