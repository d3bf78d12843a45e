//! Godot's C interface behind safe functions and traits, for the paths where gdext's wrappers check
//! too much, cost too much or do not reach. Nothing here knows of Turmeric's values or its runtime.
//!
//! - The engine calls in through [`instance`], [`callable`] and [`methods`].
//! - [`call`], [`object`], [`variant`], [`containers`] and [`operators`] call out.
//! - [`layout`], [`blocks`], [`known`], [`classes`] and [`members`] spare the calls that scripts make most.
//!
//! Two rules of the engine's are not checked, here or in GDScript's own release build, since each
//! check would cost as much as the call: an [`object::Live`] is used before anything frees its
//! object, and one thread does not free or change what another is using.
//!
//! The public `unsafe` functions are those of pointer calls, whose types only the caller knows.

#![allow(unsafe_code)]

mod binds;
pub mod blocks;
mod borrows;
pub mod call;
pub mod callable;
pub mod classes;
pub mod containers;
mod core_functions;
mod error;
pub mod info;
pub mod instance;
pub mod known;
pub mod language;
pub mod layout;
mod lists;
pub mod members;
pub mod methods;
pub mod names;
pub mod object;
pub mod operators;
pub mod panics;
pub mod repertoire;
pub mod sharing;
pub mod signatures;
pub mod text;
mod trial;
pub mod variant;

use std::mem::ManuallyDrop;

use godot::sys;

pub use panics::guarded;
pub use sharing::Shared;
pub use trial::check_layouts;

#[inline(always)]
fn interface() -> &'static sys::GDExtensionInterface {
    // SAFETY: gdext sets the table up before any of our code runs, and removes it afterwards.
    unsafe { sys::get_interface() }
}

/// gdext's table has stand-ins for these functions, which take only binds of their own.
#[inline(always)]
fn method_calls() -> &'static formats::late_binding::Engine {
    // SAFETY: the addon starts through `formats::entry_point!`.
    unsafe { formats::late_binding::engine() }
}

/// What the engine has handed back, which is dropped without letting a panic through. `Engine`'s own
/// metadata outlives gdext's table, and what comes back that late is leaked.
struct Disposed<T>(ManuallyDrop<T>);

impl<T> Disposed<T> {
    fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Drop for Disposed<T> {
    fn drop(&mut self) {
        if sys::is_godot_initialized() {
            // SAFETY: the value is not used again.
            guarded(|| unsafe { ManuallyDrop::drop(&mut self.0) });
        }
    }
}
