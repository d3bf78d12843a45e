//! What the compiler asks about the project, answered without loading any script.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use godot::classes::{ClassDb, ProjectSettings, ResourceLoader, ResourceUid};
use godot::prelude::*;
use godot::sys::GdextBuild;
use parking_lot::Mutex;
use turmeric_engine_api::{Project, ProjectClass, api};

use super::resource_types::{self, ResourceType};

/// The project as it is during one compilation.
#[derive(Default)]
pub struct OpenProject {
    global_classes: OnceLock<BTreeMap<String, ProjectClass>>,
    /// Finding them lists every setting, which takes milliseconds.
    autoloads: OnceLock<Vec<String>>,
    /// Of each native class that has been asked about, since listing them takes as long.
    members: Mutex<BTreeMap<String, Vec<String>>>,
}

impl OpenProject {
    pub fn is_autoload(&self, path: &str) -> bool {
        let mut settings = self.autoload_names().iter().filter_map(|name| autoload_setting(name));
        settings.any(|(own, _)| own == path)
    }

    fn autoload_names(&self) -> &[String] {
        self.autoloads.get_or_init(|| {
            let settings = ProjectSettings::singleton().get_property_list();
            let names =
                settings.iter_shared().map(|setting| setting.get_or_nil("name").to_string());
            names.filter_map(|name| Some(name.strip_prefix("autoload/")?.to_owned())).collect()
        })
    }

    fn global_classes(&self) -> &BTreeMap<String, ProjectClass> {
        self.global_classes.get_or_init(|| {
            let classes = ProjectSettings::singleton().get_global_class_list();
            let entries = classes.iter_shared().map(|class| {
                let text = |key: &str| class.get_or_nil(key).to_string();
                (text("class"), ProjectClass { base: text("base"), script: Some(text("path")) })
            });
            entries.collect()
        })
    }
}

impl Project for OpenProject {
    fn class(&self, name: &str) -> Option<ProjectClass> {
        self.global_classes().get(name).cloned().or_else(|| {
            let classes = ClassDb::singleton();
            classes.class_exists(name).then(|| ProjectClass {
                base: classes.get_parent_class(name).to_string(),
                script: None,
            })
        })
    }

    fn autoload(&self, name: &str) -> Option<ProjectClass> {
        let (path, _) = autoload_setting(name).filter(|&(_, is_global)| is_global)?;
        Some(ProjectClass { base: "Node".to_owned(), script: Some(path) })
    }

    fn resource(&self, path: &str) -> Option<ProjectClass> {
        let path = without_uid(path)?;
        // The editor compiles scripts before it has imported the files that they name.
        if !ResourceLoader::singleton().exists(&path) && !resource_types::awaits_import(&path) {
            return None;
        }
        let ResourceType { class, script_class } = resource_types::of(&path);
        let scripted = script_class.and_then(|name| self.global_classes().get(&name).cloned());
        Some(scripted.unwrap_or(ProjectClass { base: class, script: None }))
    }

    fn names(&self) -> Vec<String> {
        self.global_classes().keys().chain(self.autoload_names()).cloned().collect()
    }

    fn members(&self, class: &str) -> Vec<String> {
        self.members.lock().entry(class.to_owned()).or_insert_with(|| members_of(class)).clone()
    }

    fn constant(&self, class: &str, name: &str) -> Option<i64> {
        if class == api::globals().name {
            return api::changed_global(name, GdextBuild::godot_runtime_version_triple().1);
        }
        let classes = ClassDb::singleton();
        classes
            .class_has_integer_constant(class, name)
            .then(|| classes.class_get_integer_constant(class, name))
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

/// The path of an autoload, and whether its "Global Variable" box is ticked.
fn autoload_setting(name: &str) -> Option<(String, bool)> {
    let setting = ProjectSettings::singleton().get_setting(&format!("autoload/{name}"));
    let setting = setting.try_to::<GString>().ok()?.to_string();
    Some((without_uid(setting.trim_start_matches('*'))?, setting.starts_with('*')))
}

fn without_uid(path: &str) -> Option<String> {
    if !path.starts_with("uid://") {
        return Some(path.to_owned());
    }
    let uids = ResourceUid::singleton();
    let uid = uids.text_to_id(path);
    uids.has_id(uid).then(|| uids.get_id_path(uid).to_string())
}
