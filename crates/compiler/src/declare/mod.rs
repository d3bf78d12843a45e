//! Modules and their definitions.
//!
//! Reading a module only records its names. What a definition means is worked out when it is first
//! needed, so definitions may come in any order and the library costs only what a script uses.

pub mod classes;
pub mod data;
pub(crate) mod effects;
mod entry;
mod expand;
pub mod fields;
mod fingerprint;
pub mod functions;
pub mod globals;
pub mod header;
pub(crate) mod instance_index;
pub(crate) mod instances;
mod modules;
pub mod paths;
pub mod signature;
pub mod state;
pub mod top_level;
pub mod type_syntax;
