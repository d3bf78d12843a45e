//! The engine's types inside a [`Schema`], and the engine's type of each part's plain data.

use turmeric_data::{Mode, Node, Part, Schema};

use crate::{Action, Element, EngineType, HostOp, VariantType};

/// A leaf's number is that of the operation which takes one from a tape.
pub fn leaf_node(ty: EngineType) -> Node {
    let op = HostOp { action: Action::TakeLeaf, params: vec![EngineType::Closure], result: ty };
    let is_nullable = matches!(ty, EngineType::Variant | EngineType::Object(_));
    Node::Host { number: op.intern(), is_nullable }
}

/// The inverse of [`leaf_node`].
pub fn leaf_type(node: &Node) -> Option<EngineType> {
    let Node::Host { number, .. } = node else { return None };
    Some(HostOp::by_number(*number)?.result)
}

/// The type that every value of a part has as plain data.
pub fn data_type(schema: &Schema, part: Part, mode: Mode) -> EngineType {
    let element = |part| element_type(schema, part, mode);
    match schema[part].node {
        Node::List(part) | Node::Set { element: part, .. } => match element(part) {
            Element::Variant => EngineType::Builtin(VariantType::Array),
            element => EngineType::TypedArray(element),
        },
        Node::Map { key, value, .. } => map_type(element(key), element(value)),
        ref node if mode.shares() => leaf_type(node).unwrap_or_else(|| element(part).into()),
        _ => element(part).into(),
    }
}

/// The dictionary that stands for a map. Its keys are not typed as objects, since a typed dictionary
/// would refuse one that has been freed.
pub(crate) fn map_type(key: Element, value: Element) -> EngineType {
    match (key, value) {
        (Element::Object(_), value) => map_type(Element::Variant, value),
        (Element::Variant, Element::Variant) => EngineType::Builtin(VariantType::Dictionary),
        (key, value) => EngineType::TypedDictionary(key, value),
    }
}

fn element_type(schema: &Schema, part: Part, mode: Mode) -> Element {
    let object = |node| match leaf_type(node)? {
        EngineType::Object(object) if mode.shares() => Some(Element::Object(object)),
        _ => None,
    };
    Element::Builtin(match &schema[part].node {
        Node::Bool => VariantType::Bool,
        Node::Int { .. } => VariantType::Int,
        Node::Float | Node::Float32 => VariantType::Float,
        Node::Text | Node::Letter => VariantType::String,
        Node::Symbol => VariantType::StringName,
        Node::Record(_) | Node::Map { .. } => VariantType::Dictionary,
        Node::Tuple(_) | Node::List(_) | Node::Set { .. } => VariantType::Array,
        Node::Nil | Node::Sum(_) | Node::Union(_) => return Element::Variant,
        Node::Option(held) => return object(&schema[*held].node).unwrap_or(Element::Variant),
        node @ Node::Host { is_nullable: true, .. } => {
            return object(node).unwrap_or(Element::Variant);
        }
        node => {
            // In a file's form, one of the engine's containers may become a list of pairs or a tag.
            let keeps_its_type = |ty: &EngineType| {
                let is_container =
                    matches!(ty.variant_type(), VariantType::Array | VariantType::Dictionary);
                mode.shares() || !is_container
            };
            let kept = leaf_type(node).filter(keeps_its_type);
            return kept.map_or(Element::Variant, |ty| ty.as_element());
        }
    })
}
