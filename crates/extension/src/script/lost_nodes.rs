//! Reports the nodes inside exported structs and vectors that a save is about to lose.
//!
//! A scene keeps a reference to a node only in a property, or a typed container, of its own. Any
//! deeper one becomes a copy in a text file and null in a binary one. Nothing tells an object that
//! it is being saved, so this is a saver that is asked before the others, and then declines.

use godot::classes::{IResourceFormatSaver, PackedScene, ResourceSaver, SceneState};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_engine_api::{Element, EngineType, Property, ScriptClass, Stored, VariantType};

use super::state::{self, ScriptState};
use super::stored::{self, Flaw};
use crate::engine::object::Live;
use crate::engine::{containers, guarded, variant};
use crate::running;

static SAVER: Mutex<Option<InstanceId>> = Mutex::new(None);

pub fn start() {
    let saver = TurmericSaveCheck::new_gd();
    *SAVER.lock() = Some(saver.instance_id());
    ResourceSaver::singleton().add_resource_format_saver_ex(&saver).at_front(true).done();
}

pub fn stop() {
    let saver = SAVER.lock().take().map(Gd::<TurmericSaveCheck>::try_from_instance_id);
    if let Some(Ok(saver)) = saver {
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatSaver)]
struct TurmericSaveCheck;

#[godot_api]
impl IResourceFormatSaver for TurmericSaveCheck {
    fn recognize(&self, _resource: Option<Gd<Resource>>) -> bool {
        let has_candidate = |class: &ScriptClass| class.properties.iter().any(may_hold_node);
        state::all().iter().any(|script| script.describe(has_candidate))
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

fn may_hold_node(property: &Property) -> bool {
    let holds_objects = |part: &Stored| match part {
        Stored::Plain(EngineType::Builtin(ty)) => {
            matches!(ty, VariantType::Array | VariantType::Dictionary)
        }
        Stored::Plain(EngineType::TypedArray(element)) => !matches!(
            element,
            Element::Builtin(ty) if !matches!(ty, VariantType::Array | VariantType::Dictionary)
        ),
        part => matches!(part, Stored::Plain(_)),
    };
    property.stored.is_copied() && property.stored.find(&holds_objects).is_some()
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
                Ok(scene) => scene.get_state().map_or(Vec::new(), |it| self.check_scene(&it)),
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
                self.check_value(Some(&script), &name, &value, "");
                values.push(value);
            }
        }
        values
    }

    /// Gives the values that are saved.
    fn check_scene(&self, scene: &Gd<SceneState>) -> Vec<Variant> {
        let mut values = Vec::new();
        for node in 0..scene.get_node_count() {
            let property = |at| {
                let name = scene.get_node_property_name(node, at).to_string();
                (name, scene.get_node_property_value(node, at))
            };
            let properties = Vec::from_iter((0..scene.get_node_property_count(node)).map(property));
            let own = properties.iter().find(|(name, _)| name == "script").map(|(_, it)| it);
            let holder = format!("of `{}` ", scene.get_node_name(node));
            for (name, value) in &properties {
                self.check_value(own, name, value, &holder);
            }
            values.extend(properties.into_iter().map(|(_, value)| value));
        }
        values
    }

    /// A node from another scene has its script there, and is known here by the export's name.
    fn check_value(&self, script: Option<&Variant>, name: &str, value: &Variant, holder: &str) {
        let mut nodes = objects_in(value);
        nodes.retain(|(_, object)| object.is_class("Node"));
        if nodes.is_empty() {
            return;
        }
        let scripts = match script {
            Some(script) => Vec::from_iter(script.object_id().and_then(ScriptState::of)),
            None => state::all(),
        };
        let declaration = scripts.iter().find_map(|script| {
            let class = script.outline.load_full()?;
            let export = class.properties.iter().find(|it| it.name == name && may_hold_node(it))?;
            let path = match export.level.checked_sub(1) {
                Some(base) => class.ancestors[base as usize].path.to_string(),
                None => script.identity.lock().path.clone(),
            };
            Some((export.written, path, export.line))
        });
        let Some((written, path, line)) = declaration else { return };
        for (way, _) in nodes {
            let mut flaw = [Flaw::new(format!(
                "{holder}holds a node, and `{}` cannot keep a reference to it there; export the \
                 node by itself, or hold a `NodePath`",
                self.path
            ))];
            Flaw::locate(&mut flaw, || way.clone());
            running::report_at(&flaw[0].message(&written), &written, &path, line);
        }
    }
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
        for (index, item) in stored::elements(&value).into_iter().enumerate().rev() {
            let entry = if is_array { None } else { stored::part(&value, &item).filter(may_hold) };
            pending.extend(entry.map(|entry| (format!("{way}.{item}"), entry)));
            pending.extend(may_hold(&item).then(|| (format!("{way}[{index}]"), item)));
        }
    }
    found
}
