//! What a node has from the scenes that it was instantiated from, which is what reverting gives it.

use godot::classes::{FileAccess, Node, PackedScene, ResourceLoader};
use godot::prelude::*;
use parking_lot::Mutex;

/// The property with one of some names that the outermost such scene stores, and its value.
pub fn stored(node: &Gd<Node>, names: &[String]) -> Option<(String, Variant)> {
    let owners = Vec::from_iter(std::iter::successors(Some(node.clone()), |it| it.get_owner()));
    let open = node.is_inside_tree().then(|| node.get_tree().get_edited_scene_root()).flatten();
    owners.iter().rev().find_map(|owner| {
        let file = Some(owner.get_scene_file_path()).filter(|file| !file.is_empty())?;
        let file = if Some(owner) == open.as_ref() { base_of_open(owner, &file)? } else { file };
        let path = owner.get_path_to(node).to_string();
        std::iter::successors(scene(&file), base).find_map(|scene| saved(&scene, &path, names))
    })
}

fn scene(file: &GString) -> Option<Gd<PackedScene>> {
    ResourceLoader::singleton().exists(file).then(|| try_load(file).ok())?
}

fn base(scene: &Gd<PackedScene>) -> Option<Gd<PackedScene>> {
    scene.get_state()?.get_node_instance(0)
}

/// The file that the open scene inherits. Only reading all of the scene's own file tells, so that is
/// done once for each save and not at each selection.
fn base_of_open(root: &Gd<Node>, file: &GString) -> Option<GString> {
    type Known = ((InstanceId, u64), Option<String>);
    static KNOWN: Mutex<Option<Known>> = Mutex::new(None);
    let key = (root.instance_id(), FileAccess::get_modified_time(file));
    let known = KNOWN.lock().take().filter(|(known, _)| *known == key);
    let read = || Some(base(&scene(file)?)?.get_path().to_string());
    let found = known.map_or_else(read, |(_, found)| found);
    *KNOWN.lock() = Some((key, found.clone()));
    found.map(|found| found.as_str().into())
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
