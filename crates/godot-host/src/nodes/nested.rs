//! The nodes inside a value, and the marks that take their places in a scene.
//!
//! A mark is `{"$node": "path"}`, from the node that has the export. The path is a `String`, since
//! the editor would rewrite a `NodePath` before the node had its new name.

use godot::classes::Node;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use turmeric_engine_api::{ENGINE_DEPTH, Element, EngineType, Leaf, Property, VariantType};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{containers, variant};

use crate::plain::{self, elements, entry};

const MARK: &str = "$node";

/// Whether an export can have a node where the engine would not find it.
pub fn may_hide_nodes(property: &Property) -> bool {
    let may_be_node = |element| match element {
        Element::Builtin(ty) => matches!(ty, VariantType::Array | VariantType::Dictionary),
        _ => true,
    };
    let may_hold_node = |leaf: &Leaf| {
        leaf.hint != PropertyHint::RESOURCE_TYPE.ord() as u32
            && leaf.elements().into_iter().any(may_be_node)
    };
    // The engine finds those of an array that is typed as nodes.
    let is_typed = || property.hint_string.starts_with(&format!("{}/", VariantType::Object as u32));
    !(matches!(property.ty, EngineType::TypedArray(_)) && is_typed())
        && property.usage & PropertyUsageFlags::STORAGE.ord() as u32 != 0
        && property.whole.is_copied()
        && property.whole.leaves().any(may_hold_node)
}

fn as_node(value: &Variant) -> Option<Gd<Node>> {
    Live::in_variant(value).and_then(|_| value.try_to().ok())
}

fn as_path(value: &Variant) -> Option<NodePath> {
    let (_, path) = plain::tagged(value).filter(|(key, _)| key == MARK)?;
    Some(NodePath::from(&plain::text(&path?)?))
}

/// The nodes in a value, in the order of their marks.
pub fn nodes_in(value: &Variant) -> Vec<Gd<Node>> {
    let mut nodes = Vec::new();
    replaced(value, &mut |inner| {
        nodes.extend(as_node(inner));
        None
    });
    nodes
}

/// The paths of the marks in a value.
pub fn paths_in(value: &Variant) -> Vec<NodePath> {
    let mut paths = Vec::new();
    replaced(value, &mut |inner| {
        paths.extend(as_path(inner));
        None
    });
    paths
}

/// A value with a mark for each node. One that is in another tree than `owner` has an empty path.
pub fn with_marks(value: &Variant, owner: &Gd<Node>) -> Variant {
    let root =
        |node: &Gd<Node>| std::iter::successors(Some(node.clone()), |it| it.get_parent()).last();
    let own_root = root(owner);
    replaced(value, &mut |inner| {
        let node = as_node(inner)?;
        let path =
            if root(&node) == own_root { owner.get_path_to(&node) } else { NodePath::default() };
        Some(plain::dictionary([(variant::from_text(MARK), GString::from(&path).to_variant())]))
    })
}

/// A value with these nodes for its marks, in turn.
pub fn with_nodes(value: &Variant, nodes: &[Option<Gd<Node>>]) -> Variant {
    let mut nodes = nodes.iter();
    replaced(value, &mut |inner| {
        as_path(inner)?;
        Some(nodes.next().and_then(Option::as_ref).map(Gd::to_variant).unwrap_or_default())
    })
}

type Replace<'a> = &'a mut dyn FnMut(&Variant) -> Option<Variant>;

/// A value with whatever `replace` gives for its parts. Only the containers on the way to such a
/// part are made anew, and those are untyped.
fn replaced(value: &Variant, replace: Replace) -> Variant {
    fn walk(value: &Variant, replace: Replace, outer: &mut Vec<usize>) -> Option<Variant> {
        if let Some(new) = replace(value) {
            return Some(new);
        }
        let address = containers::address(value);
        outer.push(address.filter(|it| !outer.contains(it) && outer.len() <= ENGINE_DEPTH)?);
        let mut has_changed = false;
        let mut inner = |old: Variant| {
            walk(&old, replace, outer).inspect(|_| has_changed = true).unwrap_or(old)
        };
        let items = elements(value).into_iter();
        let new = if variant::has_type(value, VariantType::Array) {
            let items = Vec::from_iter(items.map(inner));
            has_changed.then(|| plain::array(items))
        } else {
            let pair =
                |key: Variant| (inner(key.clone()), inner(entry(value, &key).unwrap_or_default()));
            let entries = Vec::from_iter(items.map(pair));
            has_changed.then(|| plain::dictionary(entries))
        };
        outer.pop();
        new
    }
    walk(value, replace, &mut Vec::new()).unwrap_or_else(|| value.clone())
}
