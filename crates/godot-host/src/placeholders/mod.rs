//! Stand-ins for instances in the editor, which hold a scene's values and run nothing.
//!
//! The engine's own would drop a value whenever a half-typed script changes its type or default,
//! and cannot leave an unknown default unsaved. While the source does not compile, ours *fall back*
//! on keeping whatever they are given, so that saving a scene loses nothing.

mod answers;
mod choices;
pub mod placeholder;

pub use answers::create;
pub use placeholder::stands_in_for;
