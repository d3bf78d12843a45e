//! Godot's API as data, and the contract between the compiler and the extension.
//!
//! The compiler turns everything that a script asks of the engine into numbered [`HostOp`]s, and
//! describes the script itself as a [`ScriptClass`]. The extension carries out the one and presents
//! the other to Godot. Nothing here links the engine, so scripts can be checked without it.

mod addons;
pub mod api;
mod constant;
pub mod data;
mod host;
mod manner;
mod project;
mod script;
mod types;

pub use addons::{ADDON_CLASSES, AddonClass, FORMAT_RESOURCE};
pub use api::Api;
pub use constant::Constant;
pub use host::{Action, HostOp, Operator, Receiver, Recognition, Wrapping};
pub use manner::loads_a_script;
pub use project::{EmptyProject, Project, ProjectClass};
pub use script::*;
pub use turmeric_data::file::Spec as FormatSpec;
pub use types::{Element, EngineType, ObjectType, ScriptId, ScriptRef, VariantType};

/// An interned name or path.
pub type Name = ustr::Ustr;

/// The most scripts that may extend one another in a chain. The engine loads each inside the last,
/// with over 3 KiB of a browser's stack.
pub const MAX_INHERITANCE_DEPTH: usize = if cfg!(target_family = "wasm") { 64 } else { 1000 };
