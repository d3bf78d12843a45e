//! The API of each supported version of Godot.
//!
//! Engine classes, builtin types and the global scope are each a [`Class`], whose members are read
//! from an embedded table when first asked for. Names are in Godot's spelling.
//!
//! A later version only adds to the oldest one. A member of that keeps its signature and its hash,
//! which newer engines keep working, so a script's types do not change with the engine.

mod table;
mod versions;

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
pub use versions::{Api, NEWEST, OLDEST};

use crate::{Constant, EngineType, Operator};

/// Members by name, in the order of the description.
pub type Table<T> = IndexMap<&'static str, T, FxBuildHasher>;

pub struct Class {
    pub name: &'static str,
    /// The oldest supported version, Godot 4.`since`, that has it.
    pub since: u8,
    parent: OnceLock<&'static Class>,
    flags: &'static str,
    records: &'static str,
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
    /// The names that came after the class itself.
    added: FxHashSet<&'static str>,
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
    /// The enum that its result is of, such as `Node.ProcessMode`.
    pub result_enum: Option<&'static str>,
    /// The signature that a later version has given it.
    pub revised: Option<Box<Method>>,
}

impl Method {
    /// How many arguments a call must give.
    pub fn required(&self) -> usize {
        self.params.iter().take_while(|param| param.default.is_none()).count()
    }

    pub fn takes(&self, count: usize) -> bool {
        count >= self.required() && (self.is_vararg || count <= self.params.len())
    }

    /// The signature for a call with this many arguments: the first one, if that takes them.
    pub fn taking(&self, count: usize) -> &Self {
        self.revised.as_deref().filter(|_| !self.takes(count)).unwrap_or(self)
    }
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub ty: EngineType,
    pub default: Option<Constant>,
    /// As [`Method::result_enum`].
    pub enumeration: Option<&'static str>,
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

impl std::fmt::Debug for Class {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

impl Class {
    fn is_object(&self) -> bool {
        self.parent().is_some() || self.name == "Object"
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
        self.parent.get().copied()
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

    /// Whether a member that it declares itself is one that the oldest version lacks.
    pub fn has_gained(&'static self, member: &str) -> bool {
        self.since > OLDEST || self.members().added.contains(member)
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
    use crate::VariantType;

    fn class(name: &str) -> Option<&'static Class> {
        Api::of(OLDEST).class(name)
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
