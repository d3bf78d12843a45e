//! `ResourceFormat`: the format kit, for formats written in scripts.
//!
//! The engine drops loaders that have a script whenever the editor updates global classes, and its
//! list of loaders has no lock. So one native loader and one native saver stand in front of every
//! scripted format, and formats come and go in a registry of our own.

mod class;
mod declared;
mod editor;
mod front;
mod loose;
mod registered;
mod registering;
mod registry;
mod script_errors;
mod scripted;
mod stale_imports;
mod step;

use front::{ScriptedFormatLoader, ScriptedFormatSaver};

pub use loose::{check_dependency, load_dependency};
pub use registry::{project_scripts, renew_declared};
pub use step::note_script_error;

/// Adds the loader and saver. Call at the scene stage.
pub(crate) fn start() {
    formats::register::<ScriptedFormatLoader, ScriptedFormatSaver>();
}

/// Lets go of every script, and removes the loader and saver.
pub(crate) fn stop() {
    script_errors::stop();
    registry::clear();
    formats::unregister::<ScriptedFormatLoader, ScriptedFormatSaver>();
}
