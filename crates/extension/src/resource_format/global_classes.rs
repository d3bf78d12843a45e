//! The project's global script classes, in every language.

use std::collections::BTreeMap;

use godot::classes::ProjectSettings;
use godot::prelude::*;

pub(crate) struct GlobalClass {
    pub path: String,
    base: String,
}

pub(crate) struct GlobalClasses(BTreeMap<String, GlobalClass>);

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
