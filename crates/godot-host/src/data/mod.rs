//! The engine's side of plain data.
//!
//! - `variants` converts between Variants and `Data`.
//! - `build` makes the dictionaries and arrays that stand for a value of Turmeric's.
//! - `write` and `read` convert the engine's own types where they lie inside such a value.
//! - `resources` turns a resource into a reference to its file, and loads one safely.
//! - `watch` carries a function's changes back into the data that its argument was read from.

mod build;
mod read;
pub mod resources;
mod typing;
mod variants;
pub mod watch;
mod write;

pub use build::encode;
pub use read::take_leaf;
pub use typing::has_tags;
pub use variants::data_of;
pub use write::{may_hold_objects, put_leaf};
