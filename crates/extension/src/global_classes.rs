//! The project's global script classes, in every language.

use std::collections::BTreeMap;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use turmeric_engine_api::FORMAT_RESOURCE;
use turmeric_godot_types::script_header;

use crate::files;

pub struct GlobalClass {
    pub path: String,
    base: String,
}

pub struct GlobalClasses(BTreeMap<String, GlobalClass>);

impl GlobalClasses {
    pub fn current() -> Self {
        let classes = ProjectSettings::singleton().get_global_class_list();
        let entry = |class: VarDictionary| {
            let field = |key: &str| class.get_or_nil(key).to_string();
            (field("class"), GlobalClass { path: field("path"), base: field("base") })
        };
        Self(classes.iter_shared().map(entry).collect())
    }

    pub fn get(&self, name: &str) -> Option<&GlobalClass> {
        self.0.get(name)
    }

    /// The script of each class that descends from an engine class.
    pub fn scripts_extending<'a>(&'a self, ancestor: &'a str) -> impl Iterator<Item = &'a str> {
        let descends = move |class: &&GlobalClass| {
            // Bounded, since classes that do not compile may extend each other.
            let lineage = std::iter::successors(Some(*class), |class| self.get(&class.base));
            lineage.take(self.0.len()).any(|class| class.base == ancestor)
        };
        self.0.values().filter(descends).map(|class| class.path.as_str())
    }
}

/// The global class that the files with an extension load as, if a `defformat` has it. This loads
/// no script, so the compiler may ask.
pub(crate) fn class_of_files(extension: &str) -> Option<String> {
    GlobalClasses::current().scripts_extending(FORMAT_RESOURCE).find_map(|path| {
        let header = script_header(path, &files::read_file(path).ok()?);
        header.format?.extensions.iter().any(|own| own == extension).then_some(header.global_name?)
    })
}
