//! The hidden properties by which a scene keeps the nodes inside an export.
//!
//! The engine finds a node only in a property, or a typed array, of its own, and it stores whatever
//! a script would read. So while an export `stop` holds a node, two others are stored in its place:
//!
//! - `stop/value` is the value with a mark for each node. It is whole by itself, so a scene that
//!   overrides it does not depend on what its base has.
//! - `stop/nodes` is an `Array[Node]` of the same nodes. The engine assigns it once the scene is
//!   built, and points it into the copy on `duplicate`. It is needed only where a path leads
//!   nowhere at first, and then it differs from the base's, so it has been stored.
//!
//! An object that was given `stop/value` goes on storing that. If it went back to `stop`, a value
//! that is the script's default would be left out of the file, and the base's would return.

use godot::classes::Node;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags as Usage;
use parking_lot::Mutex;
use turmeric_godot_ffi::info::PropertyInfo;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, containers};

use super::container::NodeContainer;
use super::inherited;
use super::nested::{nodes_in, paths_in, with_marks, with_nodes};
use crate::plain;
use crate::values::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum Companion {
    Value,
    Nodes,
}

impl Companion {
    pub const BOTH: [Self; 2] = [Self::Value, Self::Nodes];

    fn suffix(self) -> &'static str {
        match self {
            Self::Value => "/value",
            Self::Nodes => "/nodes",
        }
    }

    pub fn name(self, export: &str) -> String {
        format!("{export}{}", self.suffix())
    }

    /// The export that a name is a companion of.
    pub fn of(name: &str) -> Option<(&str, Self)> {
        Self::BOTH.into_iter().find_map(|it| Some((name.strip_suffix(it.suffix())?, it)))
    }
}

/// The exports of one object that have been given as `name/value`, each with that value for as
/// long as it waits for its nodes.
#[derive(Default)]
pub struct Marked(Mutex<Vec<(String, Option<Shared<Variant>>)>>);

impl Marked {
    pub fn has(&self, export: &str) -> bool {
        self.0.lock().iter().any(|(name, _)| name == export)
    }

    pub fn take(&self) -> Self {
        Self(Mutex::new(std::mem::take(&mut self.0.lock())))
    }

    pub fn swap(&self, other: &Self) {
        std::mem::swap(&mut *self.0.lock(), &mut *other.0.lock());
    }

    /// Gives the value that was waiting.
    fn replace(&self, export: &str, waiting: Option<Variant>) -> Option<Variant> {
        let mut all = self.0.lock();
        let known = all.iter().position(|(name, _)| name == export).map(|at| all.swap_remove(at));
        all.push((export.to_owned(), waiting.map(Shared)));
        known?.1.map(|value| value.0)
    }
}

/// An instance or a placeholder.
pub trait Keeper {
    fn node(&self) -> Option<Gd<Node>>;

    fn with_marked<T>(&self, work: impl FnOnce(&Marked) -> T) -> Option<T>;

    fn read_export(&self, export: &str) -> Variant;

    /// A value that is not whole still lacks some nodes, so no `:set` method should see it.
    fn write_export(&self, export: &str, value: &Variant, is_whole: bool);

    fn read_companion(&self, export: &str, companion: Companion) -> Variant {
        let value = self.read_export(export);
        match (companion, self.node()) {
            (Companion::Nodes, _) => {
                let array = Shape::of(NodeContainer::array(String::new()).ty).zero();
                for node in nodes_in(&value) {
                    containers::push(&array, &node.to_variant());
                }
                array
            }
            // A scene converts a container to the type of the one that it replaces, and a mark may
            // not be of that type.
            (_, Some(owner)) => with_marks(&plain::untyped(&value), &owner),
            (_, None) => value,
        }
    }

    fn write_companion(&self, export: &str, companion: Companion, given: &Variant) {
        let owner = self.node();
        let find = |path: &NodePath| owner.as_ref()?.get_node_or_null(path);
        if companion == Companion::Nodes {
            let waiting =
                |marked: &Marked| marked.has(export).then(|| marked.replace(export, None));
            let Some(value) = self.with_marked(waiting).flatten().flatten() else { return };
            let (paths, given) = (paths_in(&value), plain::elements(given));
            let node = |(index, path)| {
                let node = given.get(index).filter(|it| Live::in_variant(it).is_some());
                let node = node.filter(|_| given.len() == paths.len());
                node.and_then(|node| node.try_to().ok()).or_else(|| find(path))
            };
            let nodes = Vec::from_iter(paths.iter().enumerate().map(node));
            return self.write_export(export, &with_nodes(&value, &nodes), true);
        }
        let mut nodes = Vec::from_iter(paths_in(given).iter().map(find));
        // When the editor moves a node, it assigns what it has read with each `NodePath` mended.
        if nodes.contains(&None) && owner.as_ref().is_some_and(|owner| owner.is_inside_tree()) {
            let present = nodes_in(&self.read_export(export));
            if present.len() == nodes.len() {
                nodes.iter_mut().zip(present).for_each(|(node, old)| _ = node.get_or_insert(old));
            }
        }
        let is_whole = !nodes.contains(&None);
        self.with_marked(|marked| marked.replace(export, (!is_whole).then(|| given.clone())));
        self.write_export(export, &with_nodes(given, &nodes), is_whole);
    }

    /// Lists companions in place of the stored properties that need them.
    fn add_companions(&self, list: &mut Vec<PropertyInfo>, may_hide_nodes: impl Fn(&str) -> bool) {
        let storage = Usage::STORAGE.ord() as u32;
        let mut companions = Vec::new();
        for info in list.iter_mut().filter(|info| info.usage & storage != 0) {
            let export = info.name.to_string();
            let is_marked = self.with_marked(|marked| marked.has(&export)) == Some(true);
            let has_nodes = (is_marked || may_hide_nodes(&export))
                && self.node().is_some()
                && !nodes_in(&self.read_export(&export)).is_empty();
            if is_marked || has_nodes {
                info.usage &= !storage;
                companions.push(value_info(&export, storage));
            }
            if has_nodes {
                companions.push(NodeContainer::array(Companion::Nodes.name(&export)).info());
            }
        }
        list.extend(companions);
    }

    /// What the scene that the object comes from gives an export, if that has marks. The engine
    /// looks only under the export's own name when the inspector reverts it.
    fn inherited_value(&self, export: &str) -> Option<Variant> {
        self.with_marked(|marked| marked.has(export)).filter(|&is_marked| is_marked)?;
        let (node, names) = (self.node()?, [export.to_owned(), Companion::Value.name(export)]);
        let (name, value) = inherited::stored(&node, &names)?;
        let nodes = Vec::from_iter(paths_in(&value).iter().map(|it| node.get_node_or_null(it)));
        (name != export).then(|| with_nodes(&value, &nodes))
    }
}

/// How `name/value` is listed.
fn value_info(export: &str, usage: u32) -> PropertyInfo {
    let usage = usage | Usage::NIL_IS_VARIANT.ord() as u32;
    PropertyInfo {
        name: Companion::Value.name(export).as_str().into(),
        usage,
        ..Default::default()
    }
}
