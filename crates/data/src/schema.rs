//! What a type is made of, as far as its stored form goes.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// A type and every type inside it. They name each other by position, so one may hold itself.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Schema {
    /// The first is the whole.
    pub types: Vec<Type>,
}

/// A position in [`Schema::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part(pub u32);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// As a script writes it.
    pub name: String,
    pub node: Node,
}

/// On a tape every value starts with one item. For a leaf that is the value. Each of the others says
/// what its item is, and its parts follow in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Nil,
    Bool,
    Int {
        least: i64,
        greatest: u64,
    },
    Float,
    Float32,
    Text,
    Symbol,
    /// A character, which is on a tape as its code.
    Letter,
    /// One of the host's types, by a number that means something to the host.
    Host {
        number: u32,
        is_nullable: bool,
    },
    /// The item is 0.
    Record(Vec<Field>),
    /// The item is 0.
    Tuple(Vec<Part>),
    /// The item is 0 for nothing, or 1.
    Option(Part),
    /// The item is the position of the case.
    Sum(Vec<Case>),
    /// The item is the position of the member.
    Union(Vec<Part>),
    /// The item is the count.
    List(Part),
    /// The item is the count. One that does not keep its order is sorted in JSON.
    Set {
        element: Part,
        keeps_order: bool,
    },
    /// The item is the count, and keys and values take turns.
    Map {
        key: Part,
        value: Part,
        keeps_order: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// As it is stored, with `_` for each `-`.
    pub name: String,
    /// Spelt likewise.
    pub former_names: Vec<String>,
    pub has_default: bool,
    pub part: Part,
}

/// A variant of a sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub name: String,
    pub payload: Payload,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Payload {
    /// Empty for a variant that holds nothing.
    Positional(Vec<Part>),
    Named(Vec<Field>),
}

#[derive(Default)]
struct Registry {
    schemas: Vec<&'static Schema>,
    numbers: FxHashMap<&'static Schema, u32>,
}

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(RwLock::default);

impl Schema {
    pub const WHOLE: Part = Part(0);

    /// Keeps the schema for the whole process. Equal ones are kept once, so compiling again adds none.
    pub fn intern(self) -> &'static Self {
        let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
        if let Some((&known, _)) = registry.numbers.get_key_value(&self) {
            return known;
        }
        let (schema, number) = (&*Box::leak(Box::new(self)), registry.schemas.len() as u32);
        registry.schemas.push(schema);
        registry.numbers.insert(schema, number);
        schema
    }

    /// The number by which compiled code names a schema that has been interned.
    pub fn number(&'static self) -> Option<u32> {
        REGISTRY.read().unwrap_or_else(PoisonError::into_inner).numbers.get(self).copied()
    }

    pub fn by_number(number: u32) -> Option<&'static Self> {
        let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
        registry.schemas.get(number as usize).copied()
    }

    /// Whether some value of the type is stored as null.
    pub fn is_nullable(&self, part: Part) -> bool {
        match &self[part].node {
            Node::Nil | Node::Option(_) => true,
            Node::Host { is_nullable, .. } => *is_nullable,
            Node::Union(members) => members.iter().any(|&it| self[it].node == Node::Nil),
            _ => false,
        }
    }
}

impl std::ops::Index<Part> for Schema {
    type Output = Type;

    fn index(&self, part: Part) -> &Type {
        &self.types[part.0 as usize]
    }
}

impl Node {
    pub const INT: Self = Self::Int { least: i64::MIN, greatest: i64::MAX as u64 };

    /// Whether a member of a union is stored as it is. Any other is tagged with its type's name.
    pub fn is_bare_member(&self) -> bool {
        matches!(*self, Self::Nil | Self::Bool | Self::Float | Self::Text | Self::INT)
    }
}

impl Field {
    /// Whether a stored key is this field's present name.
    pub fn is_named(&self, key: &str) -> bool {
        is_spelling(key, &self.name)
    }

    pub fn was_named(&self, key: &str) -> bool {
        self.former_names.iter().any(|name| is_spelling(key, name))
    }
}

/// A script that writes a dictionary by hand may keep the dashes.
fn is_spelling(key: &str, name: &str) -> bool {
    key.len() == name.len()
        && key.bytes().zip(name.bytes()).all(|pair| pair.0 == pair.1 || pair == (b'-', b'_'))
}
