//! The scene that is being edited, as its file would describe it if it were saved now.

use godot::builtin::VariantType;
use godot::classes::{PackedScene, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use turmeric_project::scene::{Connection, External, Link, Scene, Stored, Value};

/// The engine's `ConnectFlags`. Only those that persist are saved, and an inherited one by its own scene.
const PERSISTS: u32 = 2;
const APPENDS_SOURCE: u32 = 16;
const IS_INHERITED: u32 = 32;

/// A scene that has never been saved gets a name that no file has.
pub(super) fn path_of(root: &Gd<Node>) -> String {
    match root.get_scene_file_path() {
        path if path.is_empty() => format!("[unsaved] {}", root.get_name()),
        path => path.to_string(),
    }
}

fn external(path: &GString) -> External {
    External { path: path.to_string(), ..External::default() }
}

pub(super) fn scene(root: &Gd<Node>) -> Scene {
    let mut scene = Scene::default();
    let mut pending = vec![(root.clone(), vec![])];
    scene.node_under(None, &root.get_name().to_string());
    while let Some((node, names)) = pending.pop() {
        let owner = node.get_owner().filter(|_| node != *root);
        let is_own = node == *root || owner.as_ref() == Some(root);
        if is_own || owner.is_some_and(|owner| root.is_editable_instance(&owner)) {
            let index =
                names.iter().fold(0, |parent, name: &String| scene.node_under(Some(parent), name));
            describe(&mut scene, index, &node, is_own);
            scene.connections.extend(connections(root, &node));
        }
        for child in node.get_children().iter_shared() {
            let names = [&names[..], &[child.get_name().to_string()]].concat();
            pending.push((child, names));
        }
    }
    scene
}

fn describe(scene: &mut Scene, index: usize, node: &Gd<Node>, is_own: bool) {
    if is_own && node.is_unique_name_in_owner() {
        scene.unique_nodes.insert(node.get_name().to_string(), index);
    }
    let (entry, file) = (&mut scene.nodes[index], node.get_scene_file_path());
    match is_own {
        false => {}
        true if index == 0 || file.is_empty() => {
            entry.object.class = Some(node.get_class().to_string())
        }
        true if node.get_scene_instance_load_placeholder() => {
            entry.instance = Some(External::default())
        }
        true => entry.instance = Some(external(&file)),
    }
    entry.groups = node.get_groups().iter_shared().map(|group| group.to_string()).collect();
    entry.object.remarks = node.get_editor_description().to_string();
    entry.object.animations = animations(node);
    if let Some(script) = node.get_script() {
        let link = if script.is_built_in() {
            Link::Inner(0)
        } else {
            Link::File(external(&script.get_path()))
        };
        (entry.object.script, entry.object.stored) = (Some(link), objects_of(node, script));
        let held = entry.object.stored.iter().filter_map(|stored| match &stored.value {
            Value::Link(Link::File(file)) => Some(file.path.clone()),
            _ => None,
        });
        scene.held.extend(held);
    }
}

fn animations(node: &Gd<Node>) -> Option<Vec<String>> {
    let (mut holder, method) = match node.is_class("AnimationMixer") {
        true => (node.clone().upcast::<Object>(), "get_animation_list"),
        false if node.is_class("AnimatedSprite2D") || node.is_class("AnimatedSprite3D") => {
            (node.get("sprite_frames").try_to().ok()?, "get_animation_names")
        }
        false => return None,
    };
    let names = holder.call(method, &[]).try_to::<PackedStringArray>().ok()?;
    Some(names.as_slice().iter().map(GString::to_string).collect())
        .filter(|all: &Vec<_>| !all.is_empty())
}

/// The scenes and nodes that have been chosen for a script's exports.
fn objects_of(node: &Gd<Node>, script: Gd<Script>) -> Vec<Stored> {
    let stored = |property: VarDictionary| {
        let number = |key| property.get_or_nil(key).try_to::<i64>().unwrap_or(0);
        let is_saved = number("usage") & PropertyUsageFlags::STORAGE.ord() as i64 != 0;
        let key = property
            .get("name")
            .filter(|_| is_saved && number("type") == i64::from(VariantType::OBJECT.ord()))?;
        let held = node.get(&key.to_string());
        let value = match (held.try_to::<Gd<PackedScene>>(), held.try_to::<Gd<Node>>()) {
            (Ok(scene), _) => Value::Link(Link::File(external(&scene.get_path()))),
            (_, Ok(other)) if other.is_inside_tree() => {
                Value::Node(node.get_path_to(&other).to_string())
            }
            _ => return None,
        };
        Some(Stored { key: key.to_string(), value, precedes_script: false, at: 0..0 })
    };
    script.get_script_property_list().iter_shared().filter_map(stored).collect()
}

fn connections(root: &Gd<Node>, to: &Gd<Node>) -> Vec<Connection> {
    let connection = |entry: VarDictionary| {
        let flags = entry
            .get("flags")?
            .try_to::<u32>()
            .ok()
            .filter(|it| it & (PERSISTS | IS_INHERITED) == PERSISTS)?;
        let (signal, callable) =
            (entry.get("signal")?.try_to::<Signal>().ok()?, entry.get("callable")?);
        let from = signal
            .object()?
            .try_cast::<Node>()
            .ok()
            .filter(|it| it == root || root.is_ancestor_of(it))?;
        let count = |method| callable.call(method, &[]).try_to::<u32>().ok().map(|it| it as usize);
        Some(Connection {
            signal: signal.name().to_string(),
            from: root.get_path_to(&from).to_string(),
            to: root.get_path_to(to).to_string(),
            method: callable.call("get_method", &[]).to_string(),
            unbinds: count("get_unbound_arguments_count")?,
            binds: count("get_bound_arguments_count")? + usize::from(flags & APPENDS_SOURCE != 0),
            at: 0..0,
        })
    };
    to.get_incoming_connections().iter_shared().filter_map(connection).collect()
}
