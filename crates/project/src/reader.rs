//! Answers the compiler's questions about a project.

use turmeric_engine_api::{Api, Project, ProjectClass};

use crate::resources::{self, ResourceType};
use crate::{Catalog, paths};

#[derive(Default)]
pub struct Reader<C>(pub C);

impl<C: Catalog> Reader<C> {
    /// Whether a file is an autoload, be it one that scripts may name or not.
    pub fn is_autoload(&self, path: &str) -> bool {
        let settings = self.0.autoload_names().into_iter();
        settings.filter_map(|name| self.0.autoload_setting(&name)).any(|setting| {
            self.path_at(setting.trim_start_matches('*')).is_some_and(|own| own == path)
        })
    }

    /// The path that a path or a UID stands for.
    fn path_at(&self, location: &str) -> Option<String> {
        if paths::is_uid(location) {
            self.0.path_of_uid(location)
        } else {
            Some(location.to_owned())
        }
    }

    fn global_class(&self, name: &str) -> Option<ProjectClass> {
        let class = self.0.global_classes().get(name)?;
        Some(ProjectClass { base: class.base.clone(), script: Some(class.path.clone()) })
    }
}

impl<C: Catalog> Project for Reader<C> {
    fn api(&self) -> &'static Api {
        self.0.api()
    }

    fn class(&self, name: &str) -> Option<ProjectClass> {
        let native = || Some(ProjectClass { base: self.0.native_parent(name)?, script: None });
        self.global_class(name).or_else(native)
    }

    fn autoload(&self, name: &str) -> Option<ProjectClass> {
        let script = self.path_at(self.0.autoload_setting(name)?.strip_prefix('*')?);
        (script.is_some() || !C::KNOWS_EVERY_UID)
            .then(|| ProjectClass { base: "Node".to_owned(), script })
    }

    fn resource(&self, location: &str) -> Option<ProjectClass> {
        let path = self.path_at(location).filter(|path| self.0.files().has_resource(path))?;
        let ResourceType { class, script_class } = resources::type_of(&self.0, &path);
        let scripted = script_class.and_then(|name| self.global_class(&name));
        Some(scripted.unwrap_or(ProjectClass { base: class, script: None }))
    }

    fn names(&self) -> Vec<String> {
        let mut autoloads = self.0.autoload_names();
        autoloads.retain(|name| self.autoload(name).is_some());
        self.0.global_classes().names().map(str::to_owned).chain(autoloads).collect()
    }

    fn members(&self, class: &str) -> Vec<String> {
        self.0.native_members(class)
    }

    fn has_singleton(&self, class: &str) -> bool {
        self.0.has_singleton(class)
    }

    fn constant(&self, class: &str, name: &str) -> Option<i64> {
        self.0.native_constant(class, name)
    }
}
