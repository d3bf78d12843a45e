//! What the compiler needs to know of the Godot project around a script.

use crate::Api;
use crate::api::NEWEST;

/// The class of a global class's objects, of an autoload, or of a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProjectClass {
    /// The native class, or a global class that leads to one. It may be empty where `script` is a
    /// Turmeric file, which the compiler reads.
    pub base: String,
    /// The full path of the script, in any language.
    pub script: Option<String>,
}

/// The answers must not come from loading a script, since the compiler is busy while it asks.
pub trait Project: Sync {
    /// The API of the project's engine. A compiler asks once.
    fn api(&self) -> &'static Api {
        Api::of(NEWEST)
    }

    /// A script's global class, or a native class that the API description lacks: one of another
    /// extension or of a newer engine. Such a class has no script, and `base` is its parent.
    fn class(&self, name: &str) -> Option<ProjectClass>;

    /// The autoload with this name, if scripts may name it. For a scene, its root.
    fn autoload(&self, name: &str) -> Option<ProjectClass>;

    /// The resource at a full path or a `uid://`, or `None` if there is no such file.
    fn resource(&self, path: &str) -> Option<ProjectClass>;

    /// The names of the global classes and autoloads, for suggestions.
    fn names(&self) -> Vec<String>;

    /// Every method, property, signal and constant of a native class that the API description
    /// lacks. Those that the description gives its ancestors may be left out.
    fn members(&self, _class: &str) -> Vec<String> {
        vec![]
    }

    /// Whether such a class has one object, which goes by the class's name.
    fn has_singleton(&self, _class: &str) -> bool {
        false
    }

    /// An integer constant of a native class, as the running engine has it.
    fn constant(&self, _class: &str, _name: &str) -> Option<i64> {
        None
    }
}

/// A project with nothing in it.
pub struct EmptyProject;

impl Project for EmptyProject {
    fn class(&self, _name: &str) -> Option<ProjectClass> {
        None
    }

    fn autoload(&self, _name: &str) -> Option<ProjectClass> {
        None
    }

    fn resource(&self, _path: &str) -> Option<ProjectClass> {
        None
    }

    fn names(&self) -> Vec<String> {
        vec![]
    }
}
