//! The API of Godot 4.4, the oldest engine supported. Newer engines keep its hashes working.
//!
//! Engine classes, builtin types and the global scope are each a [`Class`], whose members are read
//! from an embedded table when first asked for. Names are in Godot's spelling.

mod table;

use std::sync::{LazyLock, OnceLock};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Constant, EngineType, Operator, VariantType};

static CLASSES: [Class; include!(concat!(env!("OUT_DIR"), "/count.rs"))] =
    include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// Members by name, in the order of the description.
pub type Table<T> = IndexMap<&'static str, T, FxBuildHasher>;

pub struct Class {
    pub name: &'static str,
    parent: Option<usize>,
    flags: &'static str,
    records: (u32, u32),
    members: OnceLock<Box<Members>>,
}

/// What one class declares itself.
#[derive(Debug, Default)]
pub struct Members {
    pub methods: Table<Method>,
    pub properties: Table<Property>,
    pub signals: Table<Vec<Param>>,
    /// Plain constants and the members of every enum.
    pub constants: Table<Constant>,
    pub enums: Table<Enum>,
    /// Each at the engine's index for it.
    pub constructors: Vec<Vec<Param>>,
    pub operators: Vec<Operation>,
    /// What indexing gives.
    pub element: Option<EngineType>,
}

#[derive(Debug)]
pub struct Method {
    pub class: &'static Class,
    pub name: &'static str,
    pub hash: u32,
    pub params: Vec<Param>,
    pub result: EngineType,
    pub is_static: bool,
    pub is_const: bool,
    pub is_vararg: bool,
    /// A hook for scripts to define. The engine has no code of that name to call.
    pub is_virtual: bool,
    /// Takes or gives a raw pointer, so no script can use it.
    pub uses_pointers: bool,
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub ty: EngineType,
    pub default: Option<Constant>,
}

/// A property of an engine class, or a member of a builtin type, which has no accessors.
#[derive(Debug)]
pub struct Property {
    pub name: &'static str,
    /// The inspector's idea of the type. The getter's result is more exact.
    pub ty: EngineType,
    /// These may name methods that the description leaves out.
    pub getter: Option<&'static str>,
    pub setter: Option<&'static str>,
    /// The accessors' first argument, where several properties share them.
    pub index: Option<i64>,
}

#[derive(Debug)]
pub struct Enum {
    pub class: &'static Class,
    pub is_bitfield: bool,
    pub members: Vec<(&'static str, i64)>,
}

/// An operator whose left or only operand is the class.
#[derive(Debug)]
pub struct Operation {
    pub operator: Operator,
    pub right: Option<EngineType>,
    pub result: EngineType,
}

fn find(name: &str) -> Option<&'static Class> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Class>> =
        LazyLock::new(|| CLASSES.iter().map(|class| (class.name, class)).collect());
    BY_NAME.get(name).copied()
}

/// The engine class, `Object` or a subclass of it, with this name.
pub fn class(name: &str) -> Option<&'static Class> {
    find(name).filter(|class| class.is_object())
}

/// Every engine class, sorted by name.
pub fn classes() -> impl Iterator<Item = &'static Class> {
    CLASSES.iter().filter(|class| class.is_object())
}

pub fn builtin(ty: VariantType) -> &'static Class {
    find(ty.name()).expect("the description has every Variant type")
}

/// The utility functions, and the global enums and their members.
pub fn globals() -> &'static Class {
    find("@GlobalScope").expect("the build script adds the global scope")
}

/// The value of a global constant in Godot 4.`minor`, where that is not its value in 4.4. The
/// engine can be asked for the constants of a class, but not for these.
pub fn changed_global(name: &str, minor: u8) -> Option<i64> {
    const CHANGES: &[(u8, &str, i64)] = include!(concat!(env!("OUT_DIR"), "/changes.rs"));
    let change = CHANGES.iter().rfind(|&&(since, changed, _)| since <= minor && changed == name);
    change.map(|&(.., value)| value)
}

impl std::fmt::Debug for Class {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

impl Class {
    const fn new(
        name: &'static str,
        parent: Option<usize>,
        flags: &'static str,
        start: u32,
        end: u32,
    ) -> Self {
        Self { name, parent, flags, records: (start, end), members: OnceLock::new() }
    }

    fn is_object(&self) -> bool {
        self.parent.is_some() || self.name == "Object"
    }

    pub fn is_counted(&self) -> bool {
        self.flags.contains('r')
    }

    pub fn is_instantiable(&self) -> bool {
        self.flags.contains('i')
    }

    pub fn is_singleton(&self) -> bool {
        self.flags.contains('s')
    }

    pub fn parent(&self) -> Option<&'static Class> {
        self.parent.map(|index| &CLASSES[index])
    }

    /// This class, then its ancestors.
    pub fn lineage(&'static self) -> impl Iterator<Item = &'static Class> {
        std::iter::successors(Some(self), |class| class.parent())
    }

    /// Whether this is the named class or a subclass of it.
    pub fn inherits(&'static self, ancestor: &str) -> bool {
        self.lineage().any(|class| class.name == ancestor)
    }

    pub fn members(&'static self) -> &'static Members {
        self.members.get_or_init(|| Box::new(table::read(self)))
    }

    // Each of these looks through the ancestors too.

    pub fn method(&'static self, name: &str) -> Option<&'static Method> {
        self.lineage().find_map(|class| class.members().methods.get(name))
    }

    pub fn property(&'static self, name: &str) -> Option<&'static Property> {
        self.lineage().find_map(|class| class.members().properties.get(name))
    }

    pub fn signal(&'static self, name: &str) -> Option<&'static [Param]> {
        self.lineage().find_map(|class| class.members().signals.get(name)).map(Vec::as_slice)
    }

    pub fn constant(&'static self, name: &str) -> Option<&'static Constant> {
        self.lineage().find_map(|class| class.members().constants.get(name))
    }

    pub fn enumeration(&'static self, name: &str) -> Option<&'static Enum> {
        self.lineage().find_map(|class| class.members().enums.get(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_is_read() {
        let methods: usize = CLASSES.iter().map(|class| class.members().methods.len()).sum();
        assert_eq!(methods, table::TEXT.lines().filter(|line| line.starts_with("m\t")).count());
        for &ty in VariantType::ALL {
            assert_eq!(builtin(ty).name, ty.name());
        }
    }

    #[test]
    fn members_are_inherited() {
        let body = class("CharacterBody2D").unwrap();
        assert_eq!(body.method("queue_free").unwrap().class.name, "Node");
        assert_eq!(body.property("position").unwrap().getter, Some("get_position"));
        assert_eq!(body.constant("NOTIFICATION_READY"), Some(&Constant::Int(13)));
        assert!(class("Vector2").is_none());
    }

    #[test]
    fn a_global_constant_changes_with_the_version_that_changed_it() {
        let values = [4, 5, 9].map(|minor| changed_global("PROPERTY_HINT_MAX", minor));
        assert_eq!(values, [None, Some(45), Some(45)]);
        assert_eq!(
            [6, 7].map(|minor| changed_global("JOY_BUTTON_SDL_MAX", minor)),
            [None, Some(26)]
        );
    }

    #[test]
    fn defaults_have_their_parameters_types() {
        let default = |owner, method, index: usize| {
            class(owner).unwrap().method(method).unwrap().params[index].default.clone().unwrap()
        };
        assert_eq!(default("Input", "get_vector", 4), Constant::Float(-1.0));
        assert_eq!(default("OS", "alert", 1), Constant::Text(VariantType::String, "Alert!".into()));
        assert_eq!(
            default("Node3D", "look_at", 1),
            Constant::Flat(VariantType::Vector3, vec![0.0, 1.0, 0.0])
        );
    }
}
