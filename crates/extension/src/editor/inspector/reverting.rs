//! The value that Godot's revert arrow gives a whole export. The arrows of its rows must agree with
//! it, and the engine does not tell an addon.

use godot::classes::{EditorInterface, PackedScene, ResourceLoader};
use godot::prelude::*;

pub fn revert_value(object: &Gd<Object>, name: &StringName) -> Option<Variant> {
    if object.property_can_revert(name) {
        return Some(object.property_get_revert(name));
    }
    let inherited = object.clone().try_cast().ok().and_then(|node| inherited(&node, name));
    inherited.or_else(|| Some(object.get_script()?.get_property_default_value(name)))
}

/// What a node has from the scenes that the open one instantiates or inherits. The outermost counts.
fn inherited(node: &Gd<Node>, name: &StringName) -> Option<Variant> {
    let root = EditorInterface::singleton().get_edited_scene_root();
    let owners: Vec<_> =
        std::iter::successors(Some(node.clone()), |node| node.get_owner()).collect();
    owners.iter().rev().find_map(|owner| {
        let file = Some(owner.get_scene_file_path()).filter(|file| !file.is_empty())?;
        let scene = ResourceLoader::singleton().exists(&file).then(|| try_load(&file).ok())?;
        let base = |scene: &Gd<PackedScene>| scene.get_state()?.get_node_instance(0);
        let is_open = Some(owner) == root.as_ref();
        let path = owner.get_path_to(node).to_string();
        let mut scenes = std::iter::successors(scene, base).skip(is_open.into());
        scenes.find_map(|scene| saved(&scene, &path, name))
    })
}

fn saved(scene: &Gd<PackedScene>, path: &str, name: &StringName) -> Option<Variant> {
    let state = scene.get_state()?;
    let is_there = |&node: &i32| {
        let found = state.get_node_path(node).to_string();
        found.strip_prefix("./").unwrap_or(&found) == path
    };
    let node = (0..state.get_node_count()).find(is_there)?;
    let mut properties = 0..state.get_node_property_count(node);
    let index = properties.find(|&index| state.get_node_property_name(node, index) == *name)?;
    Some(state.get_node_property_value(node, index))
}
