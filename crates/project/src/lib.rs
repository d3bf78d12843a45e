//! What a Godot project says: its autoloads, global classes and UIDs, the types of its resources,
//! its settings, and what each scene holds.
//!
//! A [`Reader`] answers the compiler's questions, by the same rules in the addon and in `gdtur`.
//! It reads through [`Files`], which may be a folder or an export's pack. The lists that Godot
//! keeps come through a [`Catalog`]: the addon asks the running engine for them, and `gdtur` has a
//! [`Scan`] work them out from the files.
//!
//! The compiler asks its questions again to learn whether anything has changed. So the reader
//! keeps no answer, and none but the list of all names costs more in a larger project.

mod classes;
pub mod extensions;
mod gdscript;
pub mod letter_case;
pub mod paths;
mod reader;
mod resources;
mod saved_uses;
mod scan;
pub mod scene;
pub mod settings;
mod text_format;

use turmeric_engine_api::{Api, ScriptHeader};

pub use classes::{GlobalClass, GlobalClasses, listed_base};
pub use reader::Reader;
pub use saved_uses::saved_use;
pub use scan::Scan;

/// A project's files, by their `res://` paths. One that cannot be read counts as missing.
pub trait Files: Sync {
    /// Whether a script may name this file as a resource.
    fn has_resource(&self, path: &str) -> bool;

    fn text(&self, path: &str) -> Option<String>;

    /// The first bytes of a file, up to `count` of them.
    fn first_bytes(&self, path: &str, count: usize) -> Option<Vec<u8>>;

    /// What a Turmeric script says of itself, which only the compiler can read.
    fn script_header(&self, path: &str) -> Option<ScriptHeader>;
}

/// Files that can be listed.
pub trait Folder: Files {
    /// Every file that the editor's scan would see.
    fn paths(&self) -> Vec<String>;
}

/// The lists that Godot keeps of a project, and of its own classes.
pub trait Catalog: Sync {
    /// Whether a UID that the catalog lacks belongs to no file.
    const KNOWS_EVERY_UID: bool;

    /// The API of the project's engine.
    fn api(&self) -> &'static Api;

    fn files(&self) -> &dyn Files;

    fn global_classes(&self) -> &GlobalClasses;

    fn autoload_names(&self) -> Vec<String>;

    /// The value of the setting `autoload/NAME`: a path or a UID, after a `*` if scripts may name it.
    fn autoload_setting(&self, name: &str) -> Option<String>;

    fn path_of_uid(&self, uid: &str) -> Option<String>;

    /// The parent of a native class. Those in the API description may be left out.
    fn native_parent(&self, class: &str) -> Option<String>;

    /// As [`Project::members`](turmeric_engine_api::Project::members).
    fn native_members(&self, class: &str) -> Vec<String>;

    /// As [`Project::constant`](turmeric_engine_api::Project::constant).
    fn native_constant(&self, class: &str, name: &str) -> Option<i64>;

    /// As [`Project::has_singleton`](turmeric_engine_api::Project::has_singleton).
    fn has_singleton(&self, class: &str) -> bool;

    /// The native class that files with a lower-case extension load as, where they do not say.
    fn class_of_extension(&self, extension: &str) -> Option<String>;
}
