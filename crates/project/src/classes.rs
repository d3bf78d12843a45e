//! The list of a project's global classes, in every language.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use turmeric_engine_api::{Base, MAX_INHERITANCE_DEPTH, ScriptHeader};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlobalClass {
    pub path: String,
    /// The nearest base that has a name: a global class or a native one.
    pub base: String,
}

#[derive(Default)]
pub struct GlobalClasses {
    by_name: BTreeMap<String, GlobalClass>,
    /// The names of the classes that extend each class directly.
    subclasses: FxHashMap<String, Vec<String>>,
}

impl FromIterator<(String, GlobalClass)> for GlobalClasses {
    fn from_iter<I: IntoIterator<Item = (String, GlobalClass)>>(classes: I) -> Self {
        let mut list = Self { by_name: classes.into_iter().collect(), ..Self::default() };
        for (name, class) in &list.by_name {
            list.subclasses.entry(class.base.clone()).or_default().push(name.clone());
        }
        list
    }
}

impl GlobalClasses {
    pub fn get(&self, name: &str) -> Option<&GlobalClass> {
        self.by_name.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The script of each class that descends from a class, in the order of their names. It takes
    /// time in proportion to those that it finds.
    pub fn scripts_extending(&self, ancestor: &str) -> impl Iterator<Item = &str> + use<'_> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![ancestor]);
        while let Some(base) = pending.pop() {
            for name in self.subclasses.get(base).into_iter().flatten() {
                // Classes that do not compile may extend each other.
                if found.insert(name, self.by_name[name].path.as_str()).is_none() {
                    pending.push(name);
                }
            }
        }
        found.into_values()
    }
}

/// The [`GlobalClass::base`] of a script.
///
/// A class that leads back to itself would hang the editor, so it gets `RefCounted`, as one with
/// no base does. `header_of` gives the header of a base, if that is a script.
pub fn listed_base(
    own: &ScriptHeader,
    header_of: impl Fn(&Base) -> Option<ScriptHeader>,
) -> String {
    let is_own = |name: &String| own.global_name.as_ref() == Some(name);
    let (mut next, mut nearest) = (own.base.clone(), None);
    for _ in 0..MAX_INHERITANCE_DEPTH {
        let Some(base) = next else { break };
        let header = header_of(&base).unwrap_or_default();
        let written = match base {
            Base::Class(name) => Some(name),
            Base::Path(_) => None,
        };
        if written.iter().chain(&header.global_name).any(is_own) {
            return NO_BASE.to_owned();
        }
        nearest = nearest.or(written).or(header.global_name);
        next = header.base;
        if next.is_none() {
            return nearest.unwrap_or_else(|| NO_BASE.to_owned());
        }
    }
    NO_BASE.to_owned()
}

const NO_BASE: &str = "RefCounted";
