//! The form in which the engine shows and saves a field's value.

use crate::{EngineType, Name, VariantType};

#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    /// A value of the engine's own. If it is a container, the script and the engine share it.
    Plain(EngineType),
    /// An `int` that stands for a narrower integer type.
    Narrow { least: i64, greatest: i64 },
    /// A dictionary that stands for a struct, with its fields in Godot's spelling.
    Struct(Vec<(Name, Stored)>),
    /// An array that stands for a vector, or for an array of Turmeric's values.
    List(Box<Stored>),
}

impl Stored {
    pub fn engine_type(&self) -> EngineType {
        match self {
            Self::Plain(ty) => *ty,
            Self::Narrow { .. } => EngineType::INT,
            Self::Struct(_) => EngineType::Builtin(VariantType::Dictionary),
            Self::List(element) => match element.engine_type() {
                EngineType::Variant => EngineType::Builtin(VariantType::Array),
                element => EngineType::TypedArray(element.as_element()),
            },
        }
    }

    /// Whether the engine is given a container that the script does not itself use.
    pub fn is_copied(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::List(_))
    }

    /// The first of this form and its parts that passes a test.
    pub fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        match self {
            _ if test(self) => Some(self),
            Self::Struct(fields) => fields.iter().find_map(|(_, field)| field.find(test)),
            Self::List(element) => element.find(test),
            _ => None,
        }
    }
}
