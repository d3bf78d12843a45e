//! Modules and their definitions.
//!
//! Reading a module only records its names. What a definition means is worked out when it is first
//! needed, so definitions may come in any order and the library costs only what a script uses.

pub(crate) mod classes;
pub(crate) mod data;
pub(crate) mod effects;
mod entry;
mod expand;
mod fields;
mod fingerprint;
pub(crate) mod functions;
pub(crate) mod globals;
pub(crate) mod header;
pub(crate) mod instance_index;
pub(crate) mod instances;
mod modules;
mod names;
pub(crate) mod paths;
pub(crate) mod signature;
pub(crate) mod state;
pub(crate) mod top_level;
pub(crate) mod type_syntax;
