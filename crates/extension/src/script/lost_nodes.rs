//! Reports the nodes inside a resource's exports, which a save is about to lose.
//!
//! Only a node can refer to another in a file. In a resource one becomes a copy in a text file and
//! null in a binary one. Nothing tells an object that it is being saved, so this is a saver that is
//! asked before the others, and then declines.

use godot::classes::{IResourceFormatSaver, PackedScene, ResourceSaver, SceneState};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashSet;
use turmeric_engine_api::{ScriptClass, VariantType};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{containers, guarded, variant};
use turmeric_godot_host::exports::stored::Flaw;
use turmeric_godot_host::nodes::nested::may_hide_nodes;
use turmeric_godot_host::{console, plain};

use crate::state::{self, ScriptState};

/// Gives the id of the saver, for [`stop`].
pub fn start() -> InstanceId {
    let saver = TurmericSaveCheck::new_gd();
    ResourceSaver::singleton().add_resource_format_saver_ex(&saver).at_front(true).done();
    saver.instance_id()
}

pub fn stop(saver: InstanceId) {
    if let Ok(saver) = Gd::<TurmericSaveCheck>::try_from_instance_id(saver) {
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatSaver)]
struct TurmericSaveCheck;

#[godot_api]
impl IResourceFormatSaver for TurmericSaveCheck {
    fn recognize(&self, _resource: Option<Gd<Resource>>) -> bool {
        let has_candidate = |class: &ScriptClass| class.properties.iter().any(may_hide_nodes);
        state::unordered().iter().any(|script| script.live.describe(has_candidate))
    }

    fn get_recognized_extensions(&self, _resource: Option<Gd<Resource>>) -> PackedStringArray {
        PackedStringArray::new()
    }

    fn recognize_path(&self, resource: Option<Gd<Resource>>, path: GString) -> bool {
        let path = path.to_string();
        // A format of one's own decides for itself what becomes of a node.
        let is_engines = [".tscn", ".scn", ".tres", ".res"].iter().any(|it| path.ends_with(it));
        if let Some(resource) = resource.filter(|_| is_engines) {
            guarded(|| Save { path, seen: FxHashSet::default() }.check(resource));
        }
        false
    }
}

struct Save {
    path: String,
    /// The ids of the resources so far, since one may hold itself.
    seen: FxHashSet<u64>,
}

impl Save {
    /// Checks a resource, and those that are saved inside it.
    fn check(&mut self, resource: Gd<Resource>) {
        self.seen.insert(resource.instance_id().to_i64() as u64);
        let mut pending = vec![resource];
        while let Some(resource) = pending.pop() {
            let values = match resource.try_cast::<PackedScene>() {
                Ok(scene) => scene.get_state().map_or(Vec::new(), |it| values_of(&it)),
                Err(resource) => self.check_resource(&resource),
            };
            for (_, object) in values.iter().flat_map(objects_in) {
                let inner = object.to_variant().try_to::<Gd<Resource>>().ok();
                pending
                    .extend(inner.filter(|it| it.is_built_in() && self.seen.insert(object.id())));
            }
        }
    }

    /// Gives the values that are saved.
    fn check_resource(&self, resource: &Gd<Resource>) -> Vec<Variant> {
        let (script, mut values) = (resource.get("script"), Vec::new());
        for entry in resource.get_property_list().iter_shared() {
            let usage = entry.get_or_nil("usage").try_to::<i64>().unwrap_or(0) as u64;
            if usage & PropertyUsageFlags::STORAGE.ord() != 0 {
                let name = entry.get_or_nil("name").to_string();
                let value = resource.get(&name);
                self.check_value(&script, &name, &value);
                values.push(value);
            }
        }
        values
    }

    fn check_value(&self, script: &Variant, name: &str, value: &Variant) {
        let mut nodes = objects_in(value);
        nodes.retain(|(_, object)| object.is_class("Node"));
        if nodes.is_empty() {
            return;
        }
        let declaration = script.object_id().and_then(ScriptState::of).and_then(|script| {
            let class = script.live.outline.load_full()?;
            let export =
                class.properties.iter().find(|it| it.name == name && may_hide_nodes(it))?;
            let path = match export.level.checked_sub(1) {
                Some(base) => class.ancestors[base as usize].path.to_string(),
                None => script.identity.lock().path.clone(),
            };
            Some((export.written, path, export.line))
        });
        let Some((written, path, line)) = declaration else { return };
        for (way, _) in nodes {
            let mut flaw = [Flaw::new(format!(
                "holds a node, and `{}` cannot keep a reference to it in a resource; hold a `NodePath`",
                self.path
            ))];
            Flaw::locate(&mut flaw, || way.clone());
            console::report_at(&flaw[0].message(&written), &written, &path, line);
        }
    }
}

/// The values that a scene saves.
fn values_of(scene: &Gd<SceneState>) -> Vec<Variant> {
    let of_node = |node| {
        let properties = 0..scene.get_node_property_count(node);
        properties.map(move |at| scene.get_node_property_value(node, at))
    };
    (0..scene.get_node_count()).flat_map(of_node).collect()
}

/// The objects in a value and its containers, each with the way to it.
fn objects_in(value: &Variant) -> Vec<(String, Live)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(String::new(), value.clone())];
    let may_hold = |value: &Variant| {
        containers::address(value).is_some() || variant::has_type(value, VariantType::Object)
    };
    while let Some((way, value)) = pending.pop() {
        found.extend(Live::in_variant(&value).map(|object| (way.clone(), object)));
        if !containers::address(&value).is_some_and(|address| seen.insert(address)) {
            continue;
        }
        let is_array = variant::has_type(&value, VariantType::Array);
        for (index, item) in plain::elements(&value).into_iter().enumerate().rev() {
            let entry = if is_array { None } else { plain::entry(&value, &item).filter(may_hold) };
            pending.extend(entry.map(|entry| (format!("{way}.{item}"), entry)));
            pending.extend(may_hold(&item).then(|| (format!("{way}[{index}]"), item)));
        }
    }
    found
}
