//! Calls from the engine into compiled code.

mod code;
#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
pub mod evaluating;
mod task;
pub mod warm;

pub use code::Code;
pub use entry::{Callee, Signature, get, run, set};
