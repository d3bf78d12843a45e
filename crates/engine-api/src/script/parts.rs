//! The parts of a field's value, in the form in which the engine shows and saves it.
//!
//! That form is plain data. Where the language's own description of plain data knows only types,
//! this one also knows how each was written, and so has the inspector's hints and the comments.

use std::sync::Arc;

use crate::data::map_type;
use crate::{Constant, Element, EngineType, Name, VariantType};

/// How deep the engine compares, duplicates and writes containers.
pub const ENGINE_DEPTH: usize = 100;

/// The place of a part among those of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PartId(pub u32);

/// A value or a part of one. A recursive type leads back to an earlier part, so a walk must follow
/// a value, or remember where it has been.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    all: Arc<[Described]>,
    id: PartId,
    may_be_deep: bool,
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
    /// The name of a variant, or a dictionary from that name to the variant's payload. A union is a
    /// sum whose variants are named after their types.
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
    /// Only code can tell. This is the `member` of its [`super::DefaultKey`].
    Computed(u32),
}

/// A variant of a sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: Name,
    /// What goes with the name: a `Struct` for named fields, a `Tuple` for several unnamed ones,
    /// and otherwise the one field.
    pub payload: Option<PartId>,
    /// For a member of a union, the type by which a value that comes with no name is known as one.
    pub known_by: Option<EngineType>,
    /// Whether it is also stored with no name.
    pub is_bare: bool,
    pub doc: String,
}

impl Part {
    /// The first of some parts, which is the whole.
    pub fn new(all: Vec<Described>) -> Self {
        // Each round finds the parts that have others one level deeper than the last round did.
        let mut deep = vec![true; all.len()];
        let may_be_deep = (0..ENGINE_DEPTH).all(|_| {
            let is_deeper = |it: &Described| it.layout.parts().iter().any(|id| deep[id.0 as usize]);
            deep = all.iter().map(is_deeper).collect();
            deep[0]
        });
        Self { all: all.into(), id: PartId(0), may_be_deep }
    }

    /// Whether some value of the field nests deeper than [`ENGINE_DEPTH`].
    pub fn may_be_deep(&self) -> bool {
        self.may_be_deep
    }

    pub fn id(&self) -> PartId {
        self.id
    }

    pub fn title(&self) -> &str {
        &self.all[self.id.0 as usize].title
    }

    pub fn layout(&self) -> &Layout {
        self.layout_at(self.id)
    }

    pub fn layout_at(&self, id: PartId) -> &Layout {
        &self.all[id.0 as usize].layout
    }

    /// Another part of the same field.
    pub fn at(&self, id: PartId) -> Self {
        Self { id, ..self.clone() }
    }

    /// The layouts of all the parts of the field.
    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.all.iter().map(|part| &part.layout)
    }

    /// The leaves of all the parts of the field.
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.layouts().filter_map(|it| if let Layout::Leaf(leaf) = it { Some(leaf) } else { None })
    }

    pub fn engine_type(&self) -> EngineType {
        match *self.layout() {
            Layout::Leaf(ref leaf) => leaf.ty,
            Layout::List(element) | Layout::Set(element) => match self.as_element(element) {
                Element::Variant => EngineType::Builtin(VariantType::Array),
                element => EngineType::TypedArray(element),
            },
            Layout::Map(key, value) => map_type(self.as_element(key), self.as_element(value)),
            _ => self.as_element(self.id).into(),
        }
    }

    /// Godot does not type containers inside containers.
    fn as_element(&self, id: PartId) -> Element {
        match *self.layout_at(id) {
            Layout::Leaf(Leaf { ty: EngineType::Void, .. }) | Layout::Sum(_) => Element::Variant,
            Layout::Leaf(ref leaf) => leaf.ty.as_element(),
            Layout::Struct(_) | Layout::Map(..) => Element::Builtin(VariantType::Dictionary),
            Layout::Option(payload) => match self.layout_at(payload) {
                Layout::Leaf(Leaf { ty: EngineType::Object(class), .. }) => Element::Object(*class),
                _ => Element::Variant,
            },
            _ => Element::Builtin(VariantType::Array),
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

impl Layout {
    /// The parts directly inside.
    fn parts(&self) -> Vec<PartId> {
        match self {
            Self::Leaf(_) => vec![],
            Self::Struct(members) | Self::Tuple(members) => {
                members.iter().map(|member| member.part).collect()
            }
            Self::Sum(cases) => cases.iter().filter_map(|case| case.payload).collect(),
            Self::Option(part) | Self::List(part) | Self::Set(part) => vec![*part],
            Self::Map(key, value) => vec![*key, *value],
        }
    }
}

impl Leaf {
    /// The types of the keys and the elements of a typed container, or else the leaf's own.
    pub fn elements(&self) -> [Element; 2] {
        self.ty.typed_elements().unwrap_or([self.ty.as_element(); 2])
    }
}
