//! The language's names, and those of its scripts.

use godot::classes::{Engine, Script};
use godot::prelude::*;

pub const NAME: &str = "Turmeric";

pub const EXTENSION: &str = "tur";

pub const SCRIPT_CLASS: &str = "TurmericScript";

pub fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// What the compiler and its messages call a script with this resource path.
pub fn name_for_path(path: &str) -> String {
    if path.is_empty() { format!("res://<unsaved>.{}", EXTENSION) } else { path.to_owned() }
}

/// [`name_for_path`], for a script as it is now.
pub fn path_of(script: &Gd<Script>) -> String {
    name_for_path(&script.get_path().to_string())
}
