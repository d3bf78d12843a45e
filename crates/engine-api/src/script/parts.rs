//! The parts of a field's value, in the form in which the engine shows and saves it.
//!
//! That form is plain data. Where the language's own description of plain data knows only types,
//! this one also knows how each was written, and so has the inspector's hints and the comments.

use std::sync::Arc;

use crate::{Constant, EngineType, Name, VariantType};

/// The place of a part among those of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PartId(pub u32);

/// A value or a part of one. A recursive type leads back to an earlier part, so a walk must follow
/// a value, or remember where it has been.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    all: Arc<[Described]>,
    id: PartId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Described {
    /// The type as a script would write it.
    pub title: String,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// A value of the engine's own. If it is a container, the script and the engine share it.
    Leaf(Leaf),
    /// A dictionary by field name.
    Struct(Vec<Member>),
    /// The name of a variant, or a dictionary from that name to the variant's payload.
    Sum(Vec<Case>),
    /// Null or the value, which is put in `{"Some": value}` if it could be mistaken for either.
    Option(PartId),
    /// An array of a fixed length.
    Tuple(Vec<Member>),
    /// An array that stands for a vector, a list, or an array of Turmeric's values.
    List(PartId),
    /// An array in which no element comes twice.
    Set(PartId),
    /// A dictionary with these keys and values.
    Map(PartId, PartId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub ty: EngineType,
    pub limit: Option<Limit>,
    /// Godot's `PropertyHint`, as an export of this type would have it.
    pub hint: u32,
    pub hint_string: String,
}

/// What a value must be like, beyond its engine type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// An `int` that stands for a narrower integer type.
    Narrow { least: i64, greatest: i64 },
    /// A `String` of one character.
    Letter,
}

/// A field of a struct or a variant, or a place in a tuple.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// In Godot's spelling. Empty where there is only a position.
    pub name: Name,
    /// The names that it has been stored under.
    pub former_names: Vec<Name>,
    pub part: PartId,
    pub default: Option<Declared>,
    pub doc: String,
}

/// The default that a field declares.
#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    Constant(Constant),
    /// Only code can tell. This is its key among the results of a [`super::DefaultsCode`].
    Computed(u32),
}

/// A variant of a sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: Name,
    /// What goes with the name: a `Struct` for named fields, a `Tuple` for several unnamed ones,
    /// and otherwise the one field.
    pub payload: Option<PartId>,
    pub doc: String,
}

impl Part {
    /// The first of some parts, which is the whole.
    pub fn new(all: Vec<Described>) -> Self {
        Self { all: all.into(), id: PartId(0) }
    }

    pub fn id(&self) -> PartId {
        self.id
    }

    pub fn title(&self) -> &str {
        &self.all[self.id.0 as usize].title
    }

    pub fn layout(&self) -> &Layout {
        &self.all[self.id.0 as usize].layout
    }

    /// Another part of the same field.
    pub fn at(&self, id: PartId) -> Self {
        Self { all: self.all.clone(), id }
    }

    /// The layouts of all the parts of the field.
    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.all.iter().map(|part| &part.layout)
    }

    pub fn engine_type(&self) -> EngineType {
        match self.layout() {
            Layout::Leaf(leaf) => leaf.ty,
            Layout::Struct(_) | Layout::Map(..) => EngineType::Builtin(VariantType::Dictionary),
            Layout::Sum(_) => EngineType::Variant,
            Layout::Option(payload) => match self.at(*payload).layout() {
                Layout::Leaf(Leaf { ty: object @ EngineType::Object(_), .. }) => *object,
                _ => EngineType::Variant,
            },
            Layout::Tuple(_) => EngineType::Builtin(VariantType::Array),
            Layout::List(element) | Layout::Set(element) => {
                let element = self.at(*element);
                let ty = match element.layout() {
                    // Godot does not type containers inside containers.
                    Layout::List(_) | Layout::Set(_) => EngineType::Builtin(VariantType::Array),
                    _ => element.engine_type(),
                };
                match ty.variant_type() {
                    VariantType::Nil => EngineType::Builtin(VariantType::Array),
                    _ => EngineType::TypedArray(ty.as_element()),
                }
            }
        }
    }

    /// Whether the engine may be given a container that the script does not itself use.
    pub fn is_copied(&self) -> bool {
        match self.layout() {
            Layout::Leaf(_) => false,
            Layout::Option(payload) => !matches!(self.at(*payload).layout(), Layout::Leaf(_)),
            Layout::Sum(cases) => cases.iter().any(|case| case.payload.is_some()),
            _ => true,
        }
    }
}
