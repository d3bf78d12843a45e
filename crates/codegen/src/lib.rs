//! Turns the checker's generic typed tree into a verified unit of bytecode.

mod layout;

pub use layout::{MAX_FLAT_REGISTERS, layout};
