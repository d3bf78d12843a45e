//! `TurmericScript`: the script resource.
//!
//! The engine re-enters it from placeholders and from running scripts, and a borrow of it costs a
//! system call. So its methods take the object's handle, and find the state by its id.

// gdext declares the methods that give pointers `unsafe`.
#![allow(unsafe_code)]

use std::sync::{Arc, LazyLock};

use godot::builtin::AnyDictionary;
use godot::classes::{Script, ScriptExtension, ScriptLanguage};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use turmeric_engine_api::{Constant, Method, Name, Project, Property, ScriptClass};
use turmeric_godot_ffi::instance::{Handle, no_handle};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_host::exports::defaults;
use turmeric_godot_host::instances::{self, WrongOwner};
use turmeric_godot_host::language::{self, SCRIPT_CLASS};
use turmeric_godot_host::{describe, values};
use turmeric_godot_types::script_header;

use super::{outline, reloading};
use crate::editing;
use crate::project::OpenProject;
use crate::state::ScriptState;

/// The stored property that carries the source into scenes, duplicates and replaced scripts.
const STORED_SOURCE: &str = "script/source";

#[derive(GodotClass)]
#[class(tool, base = ScriptExtension)]
pub struct TurmericScript {
    state: Arc<ScriptState>,
    base: Base<ScriptExtension>,
}

impl TurmericScript {
    pub(super) fn state(script: &Gd<Self>) -> Arc<ScriptState> {
        ScriptState::of(script.instance_id_unchecked()).expect("a script keeps its state")
    }
}

impl ScriptState {
    fn method<T>(&self, name: &StringName, read: impl FnOnce(&Method) -> T) -> Option<T> {
        let is_named = spelled(name);
        self.live.describe(|class| {
            class.methods.iter().find(|method| is_named(method.name, method.written)).map(read)
        })
    }

    fn default_value(&self, name: &StringName) -> Option<Constant> {
        let is_named = spelled(name);
        let default = |property: &Property| {
            // Null stands for one that only the game can tell, so the inspector can revert to it.
            let stand_in = || self.live.runnable().is_none().then_some(Constant::Nil);
            defaults::of(property).or_else(stand_in)
        };
        let outlined = self.live.describe(|class| {
            class
                .properties
                .iter()
                .find(|property| property.exported && is_named(property.name, property.written))
                .and_then(default)
        });
        self.live.placeholders.default_of(&name.to_string(), outlined)
    }

    fn base_script(&self) -> Option<Gd<Script>> {
        self.live.version.load().as_ref()?.base.as_deref().cloned()
    }
}

fn is_autoload(path: &str) -> bool {
    static IN_GAME: LazyLock<OpenProject> = LazyLock::new(OpenProject::default);
    if language::in_editor() {
        OpenProject::default().is_autoload(path)
    } else {
        IN_GAME.is_autoload(path)
    }
}

/// A test of whether a member, by its two spellings, has a name.
fn spelled(name: &StringName) -> impl Fn(Name, Name) -> bool {
    let name = name.to_string();
    move |engine_name, written| engine_name == name.as_str() || written == name.as_str()
}

#[godot_api]
impl TurmericScript {
    /// Whether the source compiled, and its top-level forms ran, when the script was last loaded.
    #[func(rename = is_valid)]
    fn has_compiled(&self) -> bool {
        self.state.is_valid()
    }
}

/// Takes the place of gdext's trait of this name, which would require each virtual to borrow the
/// object. These do borrow it: the engine calls them on scripts that nothing refers to yet, which
/// a handle would free.
trait IScriptExtension {
    fn init(base: Base<ScriptExtension>) -> Self;
    fn to_string(&self) -> GString;
    fn on_get_property_list(&mut self) -> Vec<PropertyInfo>;
    fn on_get(&self, property: StringName) -> Option<Variant>;
}

#[godot_api]
impl IScriptExtension for TurmericScript {
    fn init(base: Base<ScriptExtension>) -> Self {
        let object = Live::of_base(&base);
        Self { state: ScriptState::new(InstanceId::from_i64(object.id() as i64)), base }
    }

    fn to_string(&self) -> GString {
        GString::from(&format!("<{}#{}>", SCRIPT_CLASS, self.base().instance_id().to_i64()))
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let usage = PropertyUsageFlags::STORAGE | PropertyUsageFlags::INTERNAL;
        vec![PropertyInfo { usage, ..PropertyInfo::new_var::<GString>(STORED_SOURCE) }]
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let name = property.to_string();
        if name == STORED_SOURCE {
            return Some(self.state.source().to_variant());
        }
        let class = self.state.live.outline.load_full()?;
        class
            .constants
            .iter()
            .find(|constant| constant.name == name.as_str())
            .map(|constant| values::constant(&constant.value))
    }

    #[func(gd_self)]
    fn on_set(this: Gd<Self>, property: StringName, value: Variant) -> bool {
        let Some(source) = value.try_to().ok().filter(|_| property == STORED_SOURCE) else {
            return false;
        };
        Self::state(&this).set_source(source);
        reloading::reload(&this.upcast());
        true
    }

    #[func(gd_self)]
    fn get_language(_this: Gd<Self>) -> Option<Gd<ScriptLanguage>> {
        turmeric_godot_ffi::language::get()
    }

    // The source.

    #[func(gd_self)]
    fn has_source_code(this: Gd<Self>) -> bool {
        !Self::state(&this).source().is_empty()
    }

    #[func(gd_self)]
    fn get_source_code(this: Gd<Self>) -> GString {
        Self::state(&this).source()
    }

    #[func(gd_self)]
    fn set_source_code(this: Gd<Self>, code: GString) {
        Self::state(&this).set_source(code);
    }

    #[func(gd_self)]
    fn reload(this: Gd<Self>, keep_state: bool) -> Error {
        if keep_state {
            reloading::reload(&this.upcast())
        } else {
            reloading::restart(&this.upcast())
        }
    }

    #[func(gd_self)]
    fn editor_can_reload_from_file(_this: Gd<Self>) -> bool {
        true
    }

    #[func(gd_self)]
    fn is_valid(this: Gd<Self>) -> bool {
        Self::state(&this).is_valid()
    }

    // Instances.

    #[func(gd_self)]
    fn can_instantiate(this: Gd<Self>) -> bool {
        Self::state(&this).live.version.load().as_ref().is_some_and(|version| version.may_run)
    }

    #[func(gd_self)]
    unsafe fn instance_create_rawptr(this: Gd<Self>, owner: Gd<Object>) -> Handle {
        match instances::create(Live::of(&this), &Self::state(&this).live, Live::of(&owner)) {
            Ok(instance) => instance,
            // With nothing in its place, saving the scene would drop the script and its values.
            Err(WrongOwner) if language::in_editor() => {
                outline::new_placeholder(&this.upcast(), &owner)
            }
            Err(WrongOwner) => no_handle(),
        }
    }

    #[func(gd_self)]
    unsafe fn placeholder_instance_create_rawptr(this: Gd<Self>, owner: Gd<Object>) -> Handle {
        outline::new_placeholder(&this.upcast(), &owner)
    }

    #[func(gd_self)]
    fn is_placeholder_fallback_enabled(this: Gd<Self>) -> bool {
        Self::state(&this).live.placeholders.is_falling_back()
    }

    #[func(gd_self)]
    fn update_exports(this: Gd<Self>) {
        outline::update(&this.upcast());
    }

    #[func(gd_self)]
    fn instance_has(this: Gd<Self>, object: Gd<Object>) -> bool {
        Self::state(&this).live.runs_on(Live::of(&object))
    }

    // The class.

    #[func(gd_self)]
    fn get_base_script(this: Gd<Self>) -> Option<Gd<Script>> {
        Self::state(&this).base_script()
    }

    #[func(gd_self)]
    fn inherits_script(this: Gd<Self>, script: Gd<Script>) -> bool {
        script.instance_id() == this.instance_id()
            || std::iter::successors(Self::state(&this).base_script(), |base| {
                base.get_base_script()
            })
            .any(|base| base == script)
    }

    #[func(gd_self)]
    fn get_global_name(this: Gd<Self>) -> StringName {
        let name = |class: &ScriptClass| {
            class.name.filter(|_| class.is_global).map(|name| name.to_string())
        };
        match Self::state(&this).live.outline.load().as_deref() {
            Some(class) => name(class),
            None => {
                script_header(&this.get_path().to_string(), &Self::state(&this).text()).global_name
            }
        }
        .map(|name| StringName::from(&name))
        .unwrap_or_default()
    }

    #[func(gd_self)]
    fn get_instance_base_type(this: Gd<Self>) -> StringName {
        Self::state(&this).live.describe(|class| {
            // A script that fits any object may be an autoload, which the engine wants to be a node.
            let is_node =
                class.native_base == "Object" && is_autoload(&this.get_path().to_string());
            if is_node { "Node" } else { class.native_base.as_str() }.into()
        })
    }

    #[func(gd_self)]
    fn is_tool(this: Gd<Self>) -> bool {
        Self::state(&this).live.describe(|class| class.tool)
    }

    #[func(gd_self)]
    fn get_class_icon_path(this: Gd<Self>) -> GString {
        Self::state(&this).live.describe(|class| class.icon.as_deref().unwrap_or_default().into())
    }

    #[func(gd_self)]
    fn get_doc_class_name(this: Gd<Self>) -> StringName {
        let path = this.get_path().to_string();
        StringName::from(
            &Self::state(&this)
                .live
                .describe(|class| editing::editor().documented_name(class, &path)),
        )
    }

    #[func(gd_self)]
    fn get_documentation(this: Gd<Self>) -> Array<AnyDictionary> {
        let path = this.get_path().to_string();
        Self::state(&this).live.describe(|class| editing::editor().documentation(class, &path))
    }

    #[func(gd_self)]
    fn has_method(this: Gd<Self>, method: StringName) -> bool {
        Self::state(&this).method(&method, |_| ()).is_some()
    }

    #[func(gd_self)]
    fn has_static_method(this: Gd<Self>, method: StringName) -> bool {
        Self::state(&this).method(&method, |method| method.is_static) == Some(true)
    }

    #[func(gd_self)]
    fn get_script_method_argument_count(this: Gd<Self>, method: StringName) -> Variant {
        Self::state(&this)
            .method(&method, |method| (method.params.len() as i64).to_variant())
            .unwrap_or_default()
    }

    #[func(gd_self)]
    fn get_method_info(this: Gd<Self>, method: StringName) -> AnyDictionary {
        let state = Self::state(&this);
        let info = state.method(&method, |method| match state.live.outline.load().as_deref() {
            Some(class) if method.name == "_init" => describe::constructor(class, method, |name| {
                OpenProject::default().class(name).is_some()
            }),
            _ => describe::method(method),
        });
        info.map(|info| info.to_dictionary()).unwrap_or_default().upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn get_script_method_list(this: Gd<Self>) -> Array<AnyDictionary> {
        let methods = Self::state(&this).live.describe(describe::methods);
        methods.iter().map(|method| method.to_dictionary().upcast_any_dictionary()).collect()
    }

    #[func(gd_self)]
    fn has_script_signal(this: Gd<Self>, signal: StringName) -> bool {
        let name = signal.to_string();
        Self::state(&this).live.describe(|class| {
            let is_written_name = class
                .signals
                .iter()
                .any(|signal| signal.written == name.as_str() && signal.written != signal.name);
            if is_written_name {
                instances::note_written_signal_use();
            }
            is_written_name || class.signals.iter().any(|signal| signal.name == name.as_str())
        })
    }

    #[func(gd_self)]
    fn get_script_signal_list(this: Gd<Self>) -> Array<AnyDictionary> {
        let signals: Vec<_> = Self::state(&this)
            .live
            .describe(|class| class.signals.iter().map(describe::signal).collect());
        signals.iter().map(|signal| signal.to_dictionary().upcast_any_dictionary()).collect()
    }

    #[func(gd_self)]
    fn has_property_default_value(this: Gd<Self>, property: StringName) -> bool {
        Self::state(&this).default_value(&property).is_some()
    }

    #[func(gd_self)]
    fn get_property_default_value(this: Gd<Self>, property: StringName) -> Variant {
        Self::state(&this)
            .default_value(&property)
            .as_ref()
            .map(values::constant)
            .unwrap_or_default()
    }

    #[func(gd_self)]
    fn get_script_property_list(this: Gd<Self>) -> Array<AnyDictionary> {
        Self::state(&this).live.describe(|class| {
            let properties = describe::properties(class, &this.get_path().to_string(), |_| true);
            let all = properties.into_iter().chain(describe::compound_constants(class));
            all.map(|property| property.to_dictionary().upcast_any_dictionary()).collect()
        })
    }

    #[func(gd_self)]
    fn get_members(this: Gd<Self>) -> Array<StringName> {
        Self::state(&this)
            .live
            .describe(|class| {
                class
                    .properties
                    .iter()
                    .map(|property| property.name.as_str().into())
                    .collect::<Vec<StringName>>()
            })
            .into_iter()
            .collect()
    }

    #[func(gd_self)]
    fn get_member_line(this: Gd<Self>, member: StringName) -> i32 {
        Self::state(&this)
            .live
            .describe(|class| describe::member_line(class, &member.to_string()))
            .map_or(-1, |line| line as i32)
    }

    /// Resources are left to `get`: the engine asks for this in mid-load, when one could be a cycle.
    #[func(gd_self)]
    fn get_constants(this: Gd<Self>) -> AnyDictionary {
        let mut constants = VarDictionary::new();
        for constant in
            Self::state(&this).live.outline.load_full().iter().flat_map(|class| &class.constants)
        {
            let name = StringName::from(constant.name.as_str());
            if !values::names_a_resource(&constant.value) && !constants.contains_key(&name) {
                constants.set(&name, &values::constant(&constant.value));
            }
        }
        constants.upcast_any_dictionary()
    }

    #[func(gd_self)]
    fn get_rpc_config(this: Gd<Self>) -> Variant {
        Self::state(&this).live.describe(describe::rpc_config).to_variant()
    }
}
