//! Calls from the engine into compiled code.

mod code;
mod entry;
mod task;

pub use code::Code;
pub use entry::{Callee, Signature, get, set};
