//! Which operations leave scripts' values alone, so that compiled code need not count references
//! across them, or read its fields again afterwards.

use crate::{Action, Element, EngineType, HostOp, ObjectType, Operator, VariantType};

/// Methods of `String`, of vectors and of other flat types that report no error for any argument.
/// An error could reach a script that logs.
const QUIET_METHODS: &[&str] = &[
    "angle",
    "angle_to",
    "angle_to_point",
    "begins_with",
    "contains",
    "ends_with",
    "find",
    "from_angle",
    "is_empty",
    "is_equal_approx",
    "is_valid_int",
    "is_zero_approx",
    "left",
    "length",
    "right",
    "round",
    "snapped",
    "strip_edges",
    "substr",
    "to_lower",
    "to_upper",
    "trim_prefix",
    "trim_suffix",
];

impl HostOp {
    /// Whether its result is borrowed, and lasts only until a script or the engine frees something.
    pub fn lends(&self) -> bool {
        matches!(self.action, Action::InstanceOf(_))
    }

    /// Whether it runs no script, and lets go of nothing whose release could.
    pub fn is_quiet(&self) -> bool {
        use VariantType::{Array, Bool, Dictionary, Float, Int, String};
        let target = |index: usize| self.params.get(index).map(EngineType::variant_type);
        let is_indexed = |index| {
            target(index).is_some_and(|ty| {
                matches!(ty, Array | Dictionary | String) || ty.packed_element().is_some()
            })
        };
        let holds_inert = || self.params[0].elements().is_some_and(|[_, value]| is_inert(value));
        let is_number = |ty: &EngineType| matches!(ty.variant_type(), Bool | Int | Float);
        !loads_a_script(self.result)
            && match self.action {
                Action::Literal(_)
                | Action::Truth
                | Action::Convert
                | Action::Collect
                | Action::Owner
                | Action::Autoload(_)
                | Action::Singleton(_)
                | Action::CurrentInstance => true,
                Action::Is(ty) => !loads_a_script(ty),
                Action::Length | Action::GetIndex | Action::GetOr | Action::Append => is_indexed(0),
                Action::SetIndex => holds_inert(),
                // Formatting asks objects for their text, and an object is asked what is in it.
                Action::Operator(Operator::Modulo) => is_number(&self.params[0]),
                Action::Operator(Operator::In) => is_indexed(1),
                Action::Operator(_) => true,
                Action::BuiltinMethod { owner: Array, name, .. } => {
                    matches!(&*name, "pop_back" | "back" | "front") && holds_inert()
                }
                Action::BuiltinMethod { owner, name, .. } => {
                    (owner == String || owner.is_flat()) && QUIET_METHODS.contains(&&*name)
                }
                Action::Utility { vararg: false, .. } => {
                    self.params.iter().chain([&self.result]).all(is_number)
                }
                _ => false,
            }
            && !self.params.iter().chain([&self.result]).any(|&ty| ty == EngineType::Parcel)
    }
}

/// Whether releasing such an element can free no object.
fn is_inert(element: Element) -> bool {
    use VariantType::{Array, Callable, Dictionary};
    matches!(element, Element::Builtin(ty) if !matches!(ty, Array | Callable | Dictionary))
}

/// Making a container that is typed by a script, or testing for one, loads that script.
pub fn loads_a_script(ty: EngineType) -> bool {
    let is_scripted = |it| matches!(it, Element::Object(ObjectType { script: Some(_), .. }));
    ty.typed_elements().into_iter().flatten().any(is_scripted)
}
