//! Typed values as plain data, and plain data as JSON.
//!
//! Compiled code knows how a value lies in memory, and nothing else: it puts the value's leaves on
//! a [`Tape`] in a fixed order, or takes them off. Everything that is stored for good is decided
//! here, from the type's [`Schema`]: names, tags, defaults, limits, and the wording of errors.
//!
//! ```text
//! value --compiled code--> Tape --encode--> Data --json::print--> text
//!                                     \---> the host's own values, through a Builder
//! value <--compiled code-- Tape <--decode-- Data <--json::parse-- text
//! ```
//!
//! The engine's types are `Host` leaves, which this crate only passes along.

mod decode;
mod encode;
pub mod file;
mod flaw;
pub mod json;
pub mod limits;
mod schema;
mod tape;
mod tree;

pub use encode::{Builder, Portable, SOME};
pub use flaw::{Flaw, Step};
pub use schema::{Case, Field, Node, Part, Payload, Schema, Type};
pub use tape::{Mode, Tape};
pub use tree::{Data, HostValue};
