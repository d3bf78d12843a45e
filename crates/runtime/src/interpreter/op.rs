//! The interpreter's own form of an instruction.

use super::{Body, Cursor, Next};
use crate::{Slot, Thread};

/// Does one operation and gives the cursor of the next, or goes on to do that one too.
pub(super) type Run = unsafe fn(Cursor, &Thread) -> Next;

/// What the fields mean is up to `run`, with one exception. In an operation that waits for a
/// callee, `small[0]` is the first result's register, and `link` points to the list of them all.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Op {
    pub(super) run: Run,
    /// Registers, slot numbers and counts.
    pub(super) small: [u16; 8],
    /// An immediate or an address.
    pub(super) value: Slot,
    /// A jump's target, or a list of registers.
    pub(super) link: *const (),
}

// SAFETY: an operation never changes, and points only to things that never do.
unsafe impl Send for Op {}
// SAFETY: as above.
unsafe impl Sync for Op {}

impl Op {
    pub(super) const fn new(run: Run, given: &[u16]) -> Self {
        let mut small = [0; 8];
        small.split_at_mut(given.len()).0.copy_from_slice(given);
        Self { run, small, value: Slot::ZERO, link: std::ptr::null() }
    }

    pub(super) fn with_value(self, value: Slot) -> Self {
        Self { value, ..self }
    }

    pub(super) fn with_address<T>(self, address: *const T) -> Self {
        self.with_value(Slot::from_pointer(address))
    }

    pub(super) const fn with_link<T>(self, link: *const T) -> Self {
        Self { link: link.cast(), ..self }
    }

    /// Where a function starts until it has been lowered.
    pub(crate) fn first_call() -> *mut Op {
        unsafe fn lower(at: Cursor, _: &Thread) -> Next {
            Body::of(at.frame.code()).install(at.frame.code());
            Cursor::start(at.frame.code(), at.frame).into()
        }
        static FIRST_CALL: Op = Op::new(lower, &[]);
        (&raw const FIRST_CALL).cast_mut()
    }
}
