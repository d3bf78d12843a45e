//! The memory of a thread's script frames, of which most is never touched.
//!
//! Other systems supply a page when it is first used. Windows counts all of an allocation against a
//! limit that every program shares, so there the addresses are reserved, and claimed step by step.
#![allow(unsafe_code)]

pub(crate) use system::{claim, release, reserve};

/// Whether [`claim`] has anything to do.
pub(crate) const IS_CLAIMED_IN_STEPS: bool = cfg!(windows);

#[cfg(not(windows))]
mod system {
    use std::alloc::{self, Layout};

    use crate::Slot;

    fn layout(bytes: usize) -> Layout {
        Layout::array::<Slot>(bytes.div_ceil(size_of::<Slot>()).max(1)).expect("a stack's size")
    }

    /// Null if there is no room.
    pub fn reserve(bytes: usize) -> *mut Slot {
        // SAFETY: the layout is not empty.
        unsafe { alloc::alloc(layout(bytes)) }.cast()
    }

    /// Makes the first bytes of a stack usable, unless memory has run out.
    pub fn claim(_stack: *mut Slot, _bytes: usize) -> bool {
        true
    }

    /// # Safety
    /// [`reserve`] gave the stack for this size, and nothing uses it again.
    pub unsafe fn release(stack: *mut Slot, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { alloc::dealloc(stack.cast(), layout(bytes)) }
    }
}

#[cfg(windows)]
mod system {
    use crate::Slot;

    const COMMIT: u32 = 0x1000;
    const RESERVE: u32 = 0x2000;
    const RELEASE: u32 = 0x8000;
    const READ_WRITE: u32 = 4;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        /// It changes the content of no page that is in use.
        safe fn VirtualAlloc(at: *mut Slot, bytes: usize, action: u32, access: u32) -> *mut Slot;
        fn VirtualFree(at: *mut Slot, bytes: usize, action: u32) -> i32;
    }

    pub fn reserve(bytes: usize) -> *mut Slot {
        VirtualAlloc(std::ptr::null_mut(), bytes, RESERVE, READ_WRITE)
    }

    pub fn claim(stack: *mut Slot, bytes: usize) -> bool {
        !VirtualAlloc(stack, bytes, COMMIT, READ_WRITE).is_null()
    }

    pub unsafe fn release(stack: *mut Slot, _bytes: usize) {
        // SAFETY: the caller's promise. A size of 0 stands for the whole reservation.
        unsafe { VirtualFree(stack, 0, RELEASE) };
    }
}
