//! `ResourceFormat`: the format kit, for formats written in scripts.
//!
//! The engine drops loaders that have a script whenever the editor updates global classes, and its
//! list of loaders has no lock. So one native loader and one native saver stand in front of every
//! scripted format, and formats come and go in a registry of our own.

mod class;
mod declared;
mod editor;
mod front;
mod global_classes;
mod loose;
mod registered;
mod registry;
mod script_errors;
mod scripted;
mod stale_imports;
mod step;

pub(crate) use declared::{FormatFile, class_of_files};
pub(crate) use global_classes::GlobalClasses;
pub(crate) use loose::{check_dependency, load_dependency};
#[cfg(feature = "editor")]
pub(crate) use registry::project_scripts;
pub(crate) use registry::renew_declared;
pub(crate) use step::note_script_error;

/// Adds the loader and saver. Call at the scene stage.
pub(crate) fn start() {
    formats::register::<front::ScriptedFormatLoader, front::ScriptedFormatSaver>();
}

/// Lets go of every script, and removes the loader and saver.
pub(crate) fn stop() {
    script_errors::stop();
    registry::clear();
    formats::unregister::<front::ScriptedFormatLoader, front::ScriptedFormatSaver>();
}
