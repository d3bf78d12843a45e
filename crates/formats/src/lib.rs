//! Safe Godot resource loaders and savers from one trait.
//!
//! A [`Format`] states only what is its own: extensions, resource type, size limit, and how bytes
//! become a resource and back. [`loader!`] and [`saver!`] then declare the two engine classes, which
//! supply recognition, error codes, messages, cache modes, UIDs and a save that is all or nothing.
//!
//! Godot calls loaders from several threads, so this crate turns on gdext's `experimental-threads`.

pub mod atomic;
mod backup;
mod classes;
mod dependency;
pub mod export_failure;
pub mod exporting;
mod failure;
mod format;
mod import_option;
pub mod importing;
pub mod late_binding;
pub mod loading;
mod origin;
mod registration;
pub mod saving;
pub mod stale_imports;
pub mod text;
mod unread;
mod utf8;

pub use backup::{Keeping, is_trial, is_unreadable};
pub use dependency::{Dependency, Renames, as_loaded, resolve_uid};
pub use failure::{Failure, Result, guarded};
pub use format::Format;
pub use import_option::ImportOption;
pub use origin::{Loose, Origin};
pub use registration::{Presence, register, unregister, unregister_all};
