//! The project as the running engine has it, for the reader that `gdtur` uses too.
//!
//! No script is loaded here, so the compiler may ask. What is kept from one compilation to the
//! next is tested against the engine or the file before each use.

mod caches;
mod classes;
mod loaders;
mod readings;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use godot::classes::file_access::ModeFlags;
use godot::classes::{ClassDb, Engine, FileAccess, ProjectSettings, ResourceLoader};
use godot::prelude::*;
use godot::sys::GdextBuild;
use parking_lot::Mutex;
use turmeric_engine_api::{Api, ScriptHeader};
use turmeric_godot_host::language::in_editor;
use turmeric_godot_types::{Mentions, NeededFiles};
use turmeric_project::{Catalog, Files, GlobalClasses, Reader};

use crate::files::read_file;

pub use classes::global_classes;

/// The project as it is during one compilation, or one call from the engine. It is cheap to make.
pub type OpenProject = Reader<EngineCatalog>;

#[derive(Default)]
pub struct EngineCatalog {
    global_classes: OnceLock<Arc<GlobalClasses>>,
    /// Finding them lists every setting, which takes milliseconds.
    autoloads: OnceLock<Vec<String>>,
    /// Of each native class that has been asked about, since listing them takes as long.
    members: Mutex<BTreeMap<String, Vec<String>>>,
}

pub(crate) fn start() {
    Api::start(GdextBuild::godot_runtime_version_triple().1, native_parent);
}

fn native_parent(class: &str) -> Option<String> {
    let (classes, class) = (ClassDb::singleton(), StringName::from(class));
    classes.class_exists(&class).then(|| classes.get_parent_class(&class).to_string())
}

/// Lets go of the engine's values.
pub(crate) fn stop() {
    caches::CACHES.clear();
}

/// The files that a script needs, as far as reading shows.
pub(crate) fn needed_files(path: &str, text: &str) -> NeededFiles {
    let mentions_at = |path: &str| Some(readings::mentions(path, &read_file(path).ok()?));
    Mentions::read(path, text).needed_files(path, &OpenProject::default(), mentions_at)
}

impl Catalog for EngineCatalog {
    const KNOWS_EVERY_UID: bool = true;

    fn api(&self) -> &'static Api {
        Api::running()
    }

    fn files(&self) -> &dyn Files {
        self
    }

    fn global_classes(&self) -> &GlobalClasses {
        self.global_classes.get_or_init(global_classes)
    }

    fn autoload_names(&self) -> Vec<String> {
        let list = || {
            let settings = ProjectSettings::singleton().get_property_list();
            let names =
                settings.iter_shared().map(|setting| setting.get_or_nil("name").to_string());
            names.filter_map(|name| Some(name.strip_prefix("autoload/")?.to_owned())).collect()
        };
        self.autoloads.get_or_init(list).clone()
    }

    fn autoload_setting(&self, name: &str) -> Option<String> {
        ProjectSettings::singleton().get_setting(&format!("autoload/{name}")).try_to().ok()
    }

    fn path_of_uid(&self, uid: &str) -> Option<String> {
        Some(formats::resolve_uid(uid)).filter(|path| path != uid)
    }

    fn native_parent(&self, class: &str) -> Option<String> {
        native_parent(class)
    }

    fn native_members(&self, class: &str) -> Vec<String> {
        self.members.lock().entry(class.to_owned()).or_insert_with(|| members_of(class)).clone()
    }

    fn native_constant(&self, class: &str, name: &str) -> Option<i64> {
        let classes = ClassDb::singleton();
        classes
            .class_has_integer_constant(class, name)
            .then(|| classes.class_get_integer_constant(class, name))
    }

    fn has_singleton(&self, class: &str) -> bool {
        Engine::singleton().has_singleton(class)
    }

    fn class_of_extension(&self, extension: &str) -> Option<String> {
        loaders::class_of_extension(extension)
    }
}

impl Files for EngineCatalog {
    /// The editor compiles scripts before it has imported the files that they name.
    fn has_resource(&self, path: &str) -> bool {
        ResourceLoader::singleton().exists(path) || in_editor() && FileAccess::file_exists(path)
    }

    fn text(&self, path: &str) -> Option<String> {
        read_file(path).ok()
    }

    fn first_bytes(&self, path: &str, count: usize) -> Option<Vec<u8>> {
        Some(FileAccess::open(path, ModeFlags::READ)?.get_buffer(count as i64).to_vec())
    }

    fn script_header(&self, path: &str) -> Option<ScriptHeader> {
        Some(readings::header(path, &self.text(path)?))
    }
}

fn members_of(class: &str) -> Vec<String> {
    let classes = ClassDb::singleton();
    let lists = [
        classes.class_get_method_list(class),
        classes.class_get_property_list(class),
        classes.class_get_signal_list(class),
    ];
    let described = lists.iter().flat_map(Array::iter_shared);
    let constants = classes.class_get_integer_constant_list(class);
    described
        .map(|member| member.get_or_nil("name").to_string())
        .chain(constants.as_slice().iter().map(GString::to_string))
        .collect()
}
