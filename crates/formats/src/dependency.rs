//! References from one file to another.

use std::collections::HashMap;

use godot::classes::ResourceUid;
use godot::prelude::*;

/// The new path of each file that moved, by its old path.
pub type Renames = HashMap<String, String>;

const UID_PREFIX: &str = "uid://";

/// A file that another file names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    location: String,
    class: String,
}

impl Dependency {
    /// A dependency on a full path or a `uid://` path.
    pub fn new(location: impl Into<String>) -> Self {
        Self { location: location.into(), class: String::new() }
    }

    /// Requires the file to load as this engine class or global script class, or as one that inherits it.
    pub fn of_class(self, class: impl Into<String>) -> Self {
        Self { class: class.into(), ..self }
    }

    /// Where the file is now. A UID that the project does not know is given back unchanged.
    pub fn path(&self) -> String {
        resolve_uid(&self.location)
    }

    pub(crate) fn location(&self) -> &str {
        &self.location
    }

    pub(crate) fn class(&self) -> &str {
        &self.class
    }

    /// The entry that `_get_dependencies` gives for this file.
    pub(crate) fn entry(&self, with_class: bool) -> GString {
        let class = if with_class { self.class.as_str() } else { "" };
        let (location, path) = (&self.location, self.path());
        let entry = match (*location == path, class) {
            (true, "") => path,
            (true, _) => format!("{path}::{class}"),
            (false, _) => format!("{location}::{class}::{path}"),
        };
        GString::from(&entry)
    }
}

/// A path as `load` understands it: with no UID, backslash or `..`, and in the project if relative.
pub fn as_loaded(location: &str) -> String {
    let path = GString::from(&resolve_uid(location));
    let path = if path.is_relative_path() { GString::from(&format!("res://{path}")) } else { path };
    path.simplify_path().to_string()
}

/// The path that a `uid://` path stands for; anything else, and an unknown UID, unchanged.
pub fn resolve_uid(location: &str) -> String {
    if location.starts_with(UID_PREFIX) {
        let uids = ResourceUid::singleton();
        let id = uids.text_to_id(location);
        if uids.has_id(id) {
            return uids.get_id_path(id).to_string();
        }
    }
    location.to_owned()
}
