//! Expands and checks Turmeric source and drives code generation.
//!
//! The compiler does no I/O: text arrives through [`Sources`]. A [`Compiler`] lives as long as its
//! process and keeps every module that it has read, so that a module's types and state exist once.
//!
//! - `declare` reads modules and gives meaning to definitions, each when it is first needed.
//! - `check` turns the forms of one function into a typed tree.
//! - `resolve` says what a name means, for both.
//! - [`platform`] is what they ask about the types and names that are not the language's own.
//! - [`database`] records what each module has read of the others, so that an edit redoes little.
//! - `units` decides which functions go into which unit of bytecode.
//!
//! What this page exports is for those who compile. The public modules are for a platform, which
//! answers with the checker's own tools.

mod analysis;
mod budget;
pub mod check;
pub mod checker;
pub mod database;
pub mod declare;
mod library;
pub mod limits;
pub mod platform;
pub mod resolve;
mod session;
#[cfg_attr(target_family = "wasm", path = "callers_stack.rs")]
pub mod stack;
mod units;
pub mod world;

pub use analysis::{Analysis, CURSOR, LocalVariable, Reference, Symbol, SymbolKind};
pub use check::forms::special_names;
pub use declare::state::editions::Occasion;
pub use session::{Compiler, Entry, Options, Outcome, Program, Sources};
