//! Stand-ins for instances in the editor, which hold a scene's values and run nothing.
//!
//! They are the engine's own. While the source does not compile they *fall back* on keeping
//! whatever they are given, so that saving a scene loses nothing.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{Constant, ScriptClass};

use super::describe::PropertyInfo;
use super::node_containers::{self, NodeContainer};
use super::state::ScriptState;
use super::{TurmericScript, describe};
use crate::engine::object::Live;
use crate::engine::{interface, variant};
use crate::values::{self, Shape};
use crate::{compiling, language};

/// The owner of every placeholder of every script, and the number of them, to read without the lock.
static OWNERS: LazyLock<Mutex<FxHashMap<u64, usize>>> = LazyLock::new(Mutex::default);
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// Whether an object has one of our placeholders, which the engine would mistake for an instance.
#[inline]
pub fn stands_in_for(object: Live) -> bool {
    COUNT.load(Ordering::Relaxed) > 0 && OWNERS.lock().contains_key(&object.id())
}

/// The placeholders of one script.
pub struct Placeholders {
    /// Each one's owner, by its address.
    owners: Mutex<FxHashMap<usize, InstanceId>>,
    is_falling_back: AtomicBool,
    /// What the source seemed to declare when it last did not compile.
    node_containers: Mutex<Vec<NodeContainer>>,
    hides_defaults: AtomicBool,
}

impl Default for Placeholders {
    fn default() -> Self {
        Self {
            owners: Mutex::default(),
            is_falling_back: AtomicBool::new(true),
            node_containers: Mutex::default(),
            hides_defaults: AtomicBool::new(false),
        }
    }
}

impl Placeholders {
    pub fn is_falling_back(&self) -> bool {
        self.is_falling_back.load(Ordering::Acquire)
    }

    /// The default of an export, given the one that the script's outline has.
    pub fn default_of(&self, name: &str, outlined: Option<Constant>) -> Option<Constant> {
        let guessed = || {
            let containers = self.node_containers.lock();
            let container = containers
                .iter()
                .find(|container| container.name == name && self.is_falling_back())?;
            Some(Constant::zero(container.ty))
        };
        outlined.or_else(guessed).filter(|_| !self.hides_defaults.load(Ordering::Relaxed))
    }

    pub fn owners(&self) -> Vec<InstanceId> {
        self.owners.lock().values().copied().collect()
    }

    pub fn forget(&self, placeholder: *mut c_void) {
        let Some(owner) = self.owners.lock().remove(&placeholder.addr()) else { return };
        let mut owners = OWNERS.lock();
        owners.remove(&(owner.to_i64() as u64));
        COUNT.store(owners.len(), Ordering::Relaxed);
    }
}

pub fn create(script: &Gd<TurmericScript>, owner: &Gd<Object>) -> *mut c_void {
    let state = TurmericScript::state(script);
    // A script from a template has not been compiled yet.
    if state.identity.lock().path.is_empty() {
        update_from_source(script);
    }
    // SAFETY: all three objects are alive.
    let placeholder: *mut c_void = unsafe {
        (interface().placeholder_script_instance_create)(
            language::pointer(),
            script.obj_sys(),
            owner.obj_sys(),
        )
    }
    .cast();
    let address = placeholder.expose_provenance();
    state.placeholders.owners.lock().insert(address, owner.instance_id());
    {
        let mut owners = OWNERS.lock();
        owners.insert(Live::of(owner).id(), address);
        COUNT.store(owners.len(), Ordering::Relaxed);
    }
    if state.placeholders.is_falling_back() {
        prepare_for_nodes(script, &state, address);
    } else {
        refresh(script, &state, &[address]);
    }
    placeholder
}

/// Shows the exports of the source as it is being typed, which is neither saved nor run.
pub fn update_from_source(script: &Gd<TurmericScript>) {
    let state = TurmericScript::state(script);
    let path = super::name_for_path(&script.get_path().to_string());
    match compiling::check(&path, &state.text()).value {
        Some(class) => show(script, Arc::new(class)),
        None => fall_back(&state),
    }
}

/// Makes a class the script's outline, and has the placeholders list its exports.
pub fn show(script: &Gd<TurmericScript>, class: Arc<ScriptClass>) {
    let state = TurmericScript::state(script);
    if state.placeholders.is_falling_back.swap(false, Ordering::AcqRel) {
        // Given a value that is its default, a placeholder forgets it and follows the script again.
        set_exports_again(&state, |owner, name, default| {
            Some(owner.get(name)).filter(|value| value == default)
        });
    }
    state.outline.store(Some(class));
    let addresses: Vec<usize> = state.placeholders.owners.lock().keys().copied().collect();
    refresh(script, &state, &addresses);
}

pub fn fall_back(state: &ScriptState) {
    if !state.placeholders.is_falling_back.swap(true, Ordering::AcqRel) {
        // In fallback a placeholder knows no defaults, and a scene would save each one as null.
        set_exports_again(state, |owner, name, default| {
            owner.get(name).is_nil().then(|| default.clone())
        });
    }
}

/// Sets each export of each placeholder to what `choose` gives for its owner, name and default.
fn set_exports_again(
    state: &ScriptState,
    choose: impl Fn(&Gd<Object>, &StringName, &Variant) -> Option<Variant>,
) {
    let Some(class) = state.outline.load_full() else { return };
    for mut owner in state
        .placeholders
        .owners()
        .into_iter()
        .filter_map(|id| Gd::<Object>::try_from_instance_id(id).ok())
    {
        for (name, default) in defaults(&class) {
            if let Some(value) = choose(&owner, &name, &default) {
                owner.set(&name, &value);
            }
        }
    }
}

fn defaults(class: &ScriptClass) -> impl Iterator<Item = (StringName, Variant)> {
    class.properties.iter().filter(|property| property.exported).map(|property| {
        let default = property.default.clone().unwrap_or_else(|| Constant::zero(property.ty));
        (property.name.as_str().into(), values::constant(&default))
    })
}

fn refresh(script: &Gd<TurmericScript>, state: &ScriptState, addresses: &[usize]) {
    let Some(class) = state.outline.load_full().filter(|_| !addresses.is_empty()) else { return };
    let exports =
        describe::properties(&class, &script.get_path().to_string(), |property| property.exported);
    update(state, addresses, &exports, defaults(&class));
}

/// Gives a placeholder that falls back the empty containers that the engine needs to find there.
fn prepare_for_nodes(script: &Gd<TurmericScript>, state: &ScriptState, address: usize) {
    let containers =
        node_containers::find(&super::name_for_path(&script.get_path().to_string()), state.text());
    let infos: Vec<_> = containers.iter().map(NodeContainer::info).collect();
    let empty = containers
        .iter()
        .map(|container| (container.name.as_str().into(), Shape::of(container.ty).zero()));
    // An update drops the values that equal their defaults.
    state.placeholders.hides_defaults.store(true, Ordering::Relaxed);
    update(state, &[address], &infos, empty);
    state.placeholders.hides_defaults.store(false, Ordering::Relaxed);
    *state.placeholders.node_containers.lock() = containers;
}

fn update(
    state: &ScriptState,
    addresses: &[usize],
    exports: &[PropertyInfo],
    defaults: impl Iterator<Item = (StringName, Variant)>,
) {
    let exports: VarArray =
        exports.iter().map(|export| export.to_dictionary().to_variant()).collect();
    let mut values = VarDictionary::new();
    defaults.for_each(|(name, default)| values.set(&name, &default));
    let (exports, values) = (exports.to_variant(), values.to_variant());
    for &address in addresses {
        // Updating one placeholder tells the editor, which may free another.
        if state.placeholders.owners.lock().contains_key(&address) {
            // SAFETY: the engine has not said that the placeholder is gone.
            unsafe {
                let placeholder = ptr::with_exposed_provenance_mut(address);
                (interface().placeholder_script_instance_update)(
                    placeholder,
                    variant::value_pointer(&exports).cast(),
                    variant::value_pointer(&values).cast(),
                );
            }
        }
    }
}
