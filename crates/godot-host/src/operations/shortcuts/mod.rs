//! The usual cases of operations, which native code does without a call.
//!
//! Each reads registers as `values` describes them, and the engine's memory as `layout` and `blocks`
//! do. See [`turmeric_runtime::shortcut`].

#![allow(unsafe_code)]

#[macro_use]
mod plain;
mod arrays;
mod calls;
mod components;
mod objects;
mod transforms;
mod variants;

use turmeric_engine_api::HostOp;
use turmeric_godot_ffi::layout;

use super::operation::Operation;

pub use calls::{Callee, PointerCall};
pub use objects::{Autoload, Constant, Loaded};

/// The whole operation, with its shortcut in front if it has one.
pub fn before(op: &'static HostOp, whole: Operation) -> Operation {
    // Each gives the operation back as an error if it has no shortcut for it.
    let chosen = variants::choose(op, whole)
        .or_else(|whole| components::choose(op, whole))
        .or_else(|whole| objects::choose(op, whole))
        .or_else(|whole| transforms::choose(op, whole))
        .or_else(|whole| if layout::is_known() { arrays::choose(op, whole) } else { Err(whole) });
    chosen.unwrap_or_else(|whole| whole)
}
