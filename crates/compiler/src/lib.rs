//! Expands and checks Turmeric source and drives code generation.
//!
//! The compiler does no I/O: text arrives through [`Sources`]. A [`Compiler`] lives as long as its
//! process and keeps every module that it has read, so that a module's types and state exist once.
//!
//! - `declare` reads modules and gives meaning to definitions, each when it is first needed.
//! - `check` turns the forms of one function into a typed tree.
//! - `engine` answers, when Godot's types are switched on, for the names that those two do not know.

mod analysis;
mod budget;
mod check;
mod checker;
mod declare;
mod engine;
mod library;
pub mod limits;
mod session;
mod stack;
mod viewer;
mod world;

pub use analysis::{Analysis, CURSOR, LocalVariable, Reference, Symbol, SymbolKind};
pub use check::forms::special_names;
pub use declare::state::editions::Occasion;
pub use engine::{FORMAT_OPTIONS, script_header};
pub use session::{Compiler, Entry, Options, Outcome, Program, Sources};
