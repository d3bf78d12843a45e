//! Turmeric in Godot's script editor. The answers come from `turmeric_ide`.
//!
//! Most of this is what the editor asks of a language. `plugin` adds what it does not ask:
//! highlighting, Lisp indentation, the formatter and the place of a new signal handler.

mod completion;
mod documentation;
mod highlighter;
mod language_menus;
mod look_up;
mod plugin;
mod questions;
mod reading;
mod templates;
mod typing;

pub use completion::{complete, complete_whole_names};
pub use documentation::{documentation, documented_name};
pub use look_up::look_up;
pub use reading::{find_function, indent, is_control_flow, reserved_words};
pub use templates::{fill_template, make_function, templates};
