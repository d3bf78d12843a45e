//! Values that are known without running a script.

use crate::{EngineType, Name, VariantType};

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A `String`, `StringName` or `NodePath`.
    Text(VariantType, String),
    /// A vector, colour, rectangle or transform, by its components in memory order.
    Flat(VariantType, Vec<f64>),
    /// An array of any sort with its elements, or a dictionary with its keys and values in turn.
    Collection(EngineType, Vec<Constant>),
    /// The resource at this path.
    Resource(Name),
    /// An empty `RID`, `Callable` or `Signal`.
    Empty(VariantType),
}

impl Constant {
    /// The value that a variable of this type has until it is given one.
    pub fn zero(ty: EngineType) -> Self {
        use VariantType::*;
        match ty.variant_type() {
            Nil | Object => Self::Nil,
            Bool => Self::Bool(false),
            Int => Self::Int(0),
            Float => Self::Float(0.0),
            text @ (String | StringName | NodePath) => Self::Text(text, Default::default()),
            empty @ (Rid | Callable | Signal) => Self::Empty(empty),
            flat if flat.is_flat() => {
                // As in the engine, a colour starts opaque and a transform as the identity.
                let ones: &[usize] = match flat {
                    Color | Quaternion => &[3],
                    Transform2D => &[0, 3],
                    Basis | Transform3D => &[0, 4, 8],
                    Projection => &[0, 5, 10, 15],
                    _ => &[],
                };
                let component = |index| f64::from(ones.contains(&index));
                Self::Flat(flat, (0..flat.kinds().len()).map(component).collect())
            }
            _ => Self::Collection(ty, vec![]),
        }
    }
}
