//! Godot's C interface behind small functions, for the paths where gdext's wrappers check too
//! much, cost too much or do not reach. Nothing here knows of Turmeric values.

#![allow(unsafe_code)]

pub mod call;
pub mod containers;
pub mod names;
pub mod object;
pub mod operators;
pub mod panics;
pub mod sharing;
pub mod signatures;
pub mod variant;

use std::mem::ManuallyDrop;
use std::ops::Deref;

use godot::sys;

pub use panics::guarded;

#[inline(always)]
pub fn interface() -> &'static sys::GDExtensionInterface {
    // SAFETY: gdext sets the table up before any of our code runs, and removes it afterwards.
    unsafe { sys::get_interface() }
}

/// Drops what the engine has handed back. `Engine`'s own metadata outlives gdext's table, and what
/// comes back that late is leaked.
pub fn dispose<T>(value: T) {
    let mut value = ManuallyDrop::new(value);
    if sys::is_godot_initialized() {
        // SAFETY: the value is not used again.
        guarded(|| unsafe { ManuallyDrop::drop(&mut value) });
    }
}

/// An engine value that threads may share.
///
/// gdext confines these to one thread, but Godot counts their references atomically. As in
/// GDScript, two scripts that change one container or object at once are at fault themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shared<T>(pub T);

// SAFETY: see the type's description.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: see the type's description.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
