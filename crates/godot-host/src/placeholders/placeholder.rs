//! The placeholder on one object.

use std::sync::Arc;

use godot::classes::{Node, Script};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags as Usage};
use parking_lot::Mutex;
use turmeric_engine_api::{Property, ScriptClass, VariantType};
use turmeric_godot_ffi::info::PropertyInfo;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, instance, variant};

use super::choices::Choice;
use crate::describe;
use crate::exports::{arrival, defaults};
use crate::nodes::companions::{Companion, Keeper, Marked};
use crate::nodes::container::NodeContainer;
use crate::nodes::nested::may_hide_nodes;
use crate::script::LiveScript;
use crate::values::{self, Shape};
use crate::{console, language};

pub fn stands_in_for(object: Live) -> bool {
    Placeholder::with(object, |_| ()).is_some()
}

/// Whether an object has a placeholder in which nothing has been chosen for a property.
pub fn lacks_choice(owner: InstanceId, name: &StringName) -> bool {
    let lacks = |found: &Placeholder| found.choice(&name.to_string()).chosen().is_none();
    Live::find(owner.to_i64() as u64).and_then(|owner| Placeholder::with(owner, lacks))
        == Some(true)
}

pub struct Placeholder {
    pub owner: InstanceId,
    pub script: Shared<Gd<Script>>,
    pub live: Arc<LiveScript>,
    /// By name in Godot's spelling, in the order given. The lock is never held while the engine runs.
    choices: Mutex<Vec<(String, Choice)>>,
    pub marked: Marked,
}

fn export<'a>(class: &'a ScriptClass, name: &str) -> Option<&'a Property> {
    let mut exports = class.properties.iter().filter(|property| property.exported);
    exports.find(|property| property.name == name || property.written == name)
}

impl Placeholder {
    pub(super) fn new(script: &Gd<Script>, live: &Arc<LiveScript>, owner: InstanceId) -> Self {
        live.placeholders.owners.lock().insert(owner);
        Self {
            owner,
            script: Shared(script.clone()),
            live: live.clone(),
            choices: Mutex::default(),
            marked: Marked::default(),
        }
    }

    /// Reads an object's placeholder, if it has one of ours.
    pub fn with<T>(object: Live, read: impl FnOnce(&Self) -> T) -> Option<T> {
        instance::with(object, |placeholder, _| read(placeholder))
    }

    fn choice(&self, name: &str) -> Choice {
        let choices = self.choices.lock();
        let found = choices.iter().find(|(known, _)| known == name);
        found.map(|(_, choice)| choice.clone()).unwrap_or_default()
    }

    fn choose(&self, name: &str, mut choice: Choice) {
        let mut choices = self.choices.lock();
        match choices.iter_mut().find(|(known, _)| known == name) {
            // The old one is dropped after the lock, since that can free an object.
            Some((_, known)) => std::mem::swap(known, &mut choice),
            None => choices.push((name.to_owned(), choice)),
        }
    }

    fn may_hide_nodes(&self, name: &str) -> bool {
        self.live.describe(|class| export(class, name).is_some_and(may_hide_nodes))
    }

    fn companion<'a>(&self, name: &'a str) -> Option<(&'a str, Companion)> {
        Companion::of(name).filter(|(of, _)| self.marked.has(of) || self.may_hide_nodes(of))
    }

    pub(super) fn value_of(&self, name: &str) -> Option<Variant> {
        if let Some((export, companion)) = self.companion(name) {
            return Some(self.read_companion(export, companion));
        }
        let class = self.live.outline.load_full();
        if let Some((class, property)) =
            class.as_deref().and_then(|class| Some((class, export(class, name)?)))
        {
            return Some(self.read(class, property));
        }
        let stray = self.choice(name).chosen().cloned();
        let constant = || {
            let constant = class.as_ref()?.constants.iter().find(|found| found.name == name)?;
            Some(values::constant(&constant.value))
        };
        stray
            .filter(|_| self.live.placeholders.is_falling_back())
            .or_else(|| Some(Shape::of(self.live.placeholders.node_container(name)?.ty).zero()))
            .or_else(constant)
    }

    fn read(&self, class: &ScriptClass, property: &Property) -> Variant {
        let mut choice = self.choice(&property.name);
        let (value, flaws) = choice.read(property);
        self.choose(&property.name, choice);
        for flaw in flaws {
            let ancestor = property.level.checked_sub(1).map(|base| class.ancestors[base as usize]);
            let path = ancestor
                .map_or_else(|| language::path_of(&self.script), |base| base.path.to_string());
            let owner = Live::find(self.owner.to_i64() as u64);
            let message = arrival::located(&flaw.message(&property.written), owner);
            console::report_at(&message, &property.written, &path, property.line);
        }
        value
    }

    /// False if there is no such export.
    pub(super) fn assign(&self, name: &str, value: &Variant) -> bool {
        if let Some((export, companion)) = self.companion(name) {
            self.write_companion(export, companion, value);
            return true;
        }
        let class = self.live.outline.load_full();
        let Some(property) = class.as_deref().and_then(|class| export(class, name)) else {
            return false;
        };
        let choice = match self.live.placeholders.is_falling_back() && !value.is_nil() {
            // The outline's default may not be the one that the mended script has.
            true => Choice::of(value),
            false => self.choice(&property.name).assigned(value, property),
        };
        self.choose(&property.name, choice);
        true
    }

    /// Takes a value that neither the script nor the owner's class has a property for.
    pub(super) fn keep_stray(&self, name: &str, value: &Variant) {
        match Companion::of(name) {
            _ if !self.live.placeholders.is_falling_back() => {}
            Some((export, Companion::Value)) => {
                self.write_companion(export, Companion::Value, value)
            }
            _ => self.choose(name, Choice::of(value)),
        }
    }

    pub(super) fn type_of(&self, name: &str) -> Option<VariantType> {
        let declared = self.live.describe(|class| Some(export(class, name)?.ty.variant_type()));
        declared.or_else(|| Some(variant::type_of(&self.value_of(name)?)))
    }

    pub(super) fn listing(&self) -> Vec<PropertyInfo> {
        let mut list = self.live.describe(|class| {
            let path = self.script.get_path().to_string();
            let mut list = describe::properties(class, &path, |property| property.exported);
            // There is no value to save for these, and null would take the default's place.
            for property in class.properties.iter().filter(|property| {
                property.exported
                    && self.choice(&property.name).chosen().is_none()
                    && defaults::of(property).is_none()
            }) {
                let infos = list.iter_mut().filter(|info| info.name == property.name.as_str());
                infos.for_each(|info| info.usage &= !(Usage::STORAGE.ord() as u32));
            }
            list
        });
        if self.live.placeholders.is_falling_back() {
            let containers = self.live.placeholders.node_containers.lock().clone();
            let choices = self.choices.lock().clone();
            let strays =
                choices.iter().filter_map(|(name, choice)| Some(stray(name, choice.chosen()?)));
            for info in containers.iter().map(NodeContainer::info).chain(strays) {
                if list.iter().all(|known| known.name != info.name) {
                    list.push(info);
                }
            }
        }
        self.add_companions(&mut list, |name| self.may_hide_nodes(name));
        list
    }
}

impl Keeper for Placeholder {
    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.owner).ok()
    }

    fn with_marked<T>(&self, work: impl FnOnce(&Marked) -> T) -> Option<T> {
        Some(work(&self.marked))
    }

    fn read_export(&self, export: &str) -> Variant {
        self.value_of(export).unwrap_or_default()
    }

    fn write_export(&self, export: &str, value: &Variant, _is_whole: bool) {
        if !self.assign(export, value) {
            self.choose(export, Choice::of(value));
        }
    }
}

/// How a value is saved when nothing declares it. A scene stores a node as its path.
fn stray(name: &str, value: &Variant) -> PropertyInfo {
    let is_node = Live::in_variant(value).is_some_and(|object| object.is_class("Node"));
    PropertyInfo {
        name: name.into(),
        ty: variant::type_of(value) as u32,
        hint: if is_node { PropertyHint::NODE_TYPE.ord() as u32 } else { 0 },
        usage: (Usage::STORAGE | Usage::SCRIPT_VARIABLE).ord() as u32,
        ..PropertyInfo::default()
    }
}
