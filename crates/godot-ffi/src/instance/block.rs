//! The memory of a script instance, which the engine holds by pointer.

use std::any::TypeId;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use crate::object::{Counted, Live};

/// What every instance starts with, whatever its type.
pub struct Header {
    pub ty: TypeId,
    /// The owner frees its instance before itself.
    pub owner: Live,
    pub script: Option<Counted>,
    /// Null once the engine has freed it.
    pub handle: AtomicPtr<c_void>,
    /// It points into the instance, or what that keeps alive.
    pub listens: Option<NonNull<AtomicBool>>,
}

impl Header {
    #[inline(always)]
    pub fn is_attached(&self) -> bool {
        !self.handle.load(Ordering::Relaxed).is_null()
    }
}

/// What the engine's pointer to an instance points to.
#[repr(C)]
pub struct Block<I> {
    pub header: Header,
    pub instance: I,
}
