//! What a node has from the scenes that it was instantiated from, which is what reverting gives it.

use godot::classes::{Node, PackedScene, ResourceLoader};
use godot::prelude::*;

/// The property with one of some names that the outermost such scene stores, and its value.
pub fn stored(node: &Gd<Node>, names: &[String]) -> Option<(String, Variant)> {
    let owners = Vec::from_iter(std::iter::successors(Some(node.clone()), |it| it.get_owner()));
    let open = node.is_inside_tree().then(|| node.get_tree().get_edited_scene_root()).flatten();
    owners.iter().rev().find_map(|owner| {
        let file = Some(owner.get_scene_file_path()).filter(|file| !file.is_empty())?;
        let scene = ResourceLoader::singleton().exists(&file).then(|| try_load(&file).ok())?;
        let base = |scene: &Gd<PackedScene>| scene.get_state()?.get_node_instance(0);
        let is_open = Some(owner) == open.as_ref();
        let path = owner.get_path_to(node).to_string();
        let mut scenes = std::iter::successors(scene, base).skip(is_open.into());
        scenes.find_map(|scene| saved(&scene, &path, names))
    })
}

fn saved(scene: &Gd<PackedScene>, path: &str, names: &[String]) -> Option<(String, Variant)> {
    let state = scene.get_state()?;
    let is_there = |&node: &i32| {
        let found = state.get_node_path(node).to_string();
        found.strip_prefix("./").unwrap_or(&found) == path
    };
    let node = (0..state.get_node_count()).find(is_there)?;
    (0..state.get_node_property_count(node)).find_map(|index| {
        let name = state.get_node_property_name(node, index).to_string();
        names.contains(&name).then(|| (name, state.get_node_property_value(node, index)))
    })
}
