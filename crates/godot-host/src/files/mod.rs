//! The files of a `defformat`, as its script reads and writes them.

mod file;
pub mod guard;

pub use file::{FormatFile, cause_of, failure_of};
