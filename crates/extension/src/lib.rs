//! The Turmeric addon for Godot.
//!
//! - [`language`] and [`script`] are what the engine calls: the language, script resources and the
//!   instances that they put on objects.
//! - [`host`] is what scripts call: every operation of the compiler's contract with the engine.
//! - [`values`] converts between registers and engine values, for both.
//! - [`data`] converts between the engine's values and the plain data of Turmeric's own types.
//! - [`crossing`] carries values of those types through the engine.
//! - [`compiling`] runs the compiler on the project's files, and [`running`] enters compiled code.

mod compiling;
mod crossing;
mod data;
mod debugger;
mod editor;
mod entry_point;
#[cfg(feature = "editor")]
mod export;
mod host;
mod language;
mod named;
mod resource_format;
mod running;
mod script;
mod settings;
mod values;
