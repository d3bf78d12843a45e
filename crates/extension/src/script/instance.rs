//! A script on one object.
//!
//! A call can destroy the [`Instance`] that it came through, by freeing the owner or removing its
//! script. So an instance is only ever borrowed for a moment, to make an [`Active`], and that holds
//! everything that running a script needs.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::Guard;
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Node;
use godot::prelude::*;
use turmeric_engine_api::{ScriptClass, ScriptId, VariantType};

use super::describe::{self, PropertyInfo};
use super::placeholder;
use super::state::ScriptState;
use super::version::{Call, Member, Version};
use crate::engine::call::CallError;
use crate::engine::interface;
use crate::engine::object::{self, Counted, Live};
use crate::engine::variant::{self, Held};
use crate::language;
use crate::running::{self, Callee};
use crate::values::{self, Form, MAX_WIDTH, Owned, State, Value};

type Switch = fn(&mut Node, bool);

/// The methods that a node is asked about once, and the switch that each turns on.
const PROCESSING: [(&str, Switch); 6] = [
    ("_process", Node::set_process),
    ("_physics_process", Node::set_physics_process),
    ("_input", Node::set_process_input),
    ("_shortcut_input", Node::set_process_shortcut_input),
    ("_unhandled_input", Node::set_process_unhandled_input),
    ("_unhandled_key_input", Node::set_process_unhandled_key_input),
];

pub struct Instance {
    /// The owner frees its instance before itself.
    owner: Live,
    owner_id: u64,
    state: State,
    class: ScriptId,
    script: Arc<ScriptState>,
    resource: Counted,
    /// The engine's object around this one.
    pub(super) handle: *mut c_void,
}

impl Instance {
    /// Makes an instance whose fields are still zero.
    pub(super) fn new(
        resource: Counted,
        script: &Arc<ScriptState>,
        owner: Live,
    ) -> Option<Box<Self>> {
        let owner_id = owner.id();
        let mut instances = script.instances.lock();
        let version = script.runnable()?;
        let state = version.code.new_state(owner);
        instances.insert(owner_id, state.clone());
        Some(Box::new(Self {
            owner,
            owner_id,
            state,
            class: version.class.id,
            script: script.clone(),
            resource,
            handle: ptr::null_mut(),
        }))
    }

    /// Reads an object's instance, if it runs a Turmeric script. `read` must not run any script.
    #[inline]
    pub fn with<T>(object: Live, read: impl FnOnce(&Self) -> T) -> Option<T> {
        if placeholder::stands_in_for(object) {
            return None;
        }
        // SAFETY: placeholders aside, every script instance of our language is one of these.
        unsafe {
            (interface().object_get_script_instance)(object.pointer(), language::pointer())
                .cast::<Self>()
                .as_ref()
        }
        .map(read)
    }

    /// The owner of an instance's state, while it has one.
    #[inline(always)]
    pub fn owner_of(state: &State) -> Option<Live> {
        // SAFETY: an instance has its state forget the owner before that is freed.
        unsafe { Live::from_pointer(state.owner().cast()) }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn engine_pointer(&self) -> *mut c_void {
        self.handle
    }

    pub fn class(&self) -> Option<Arc<ScriptClass>> {
        Some(self.version()?.class.clone())
    }

    pub(super) fn owner(&self) -> Live {
        self.owner
    }

    pub(super) fn resource(&self) -> Live {
        self.resource.object()
    }

    #[inline]
    pub fn is_of_class(&self, class: ScriptId) -> bool {
        self.class == class
            || self.version().is_some_and(|version| {
                version.class.ancestors.iter().any(|base| base.id == Some(class))
            })
    }

    /// Every processing node is notified on every frame, and few scripts listen.
    #[inline(always)]
    pub(super) fn may_want_notifications(&self) -> bool {
        self.script.wants_notifications.load(Ordering::Relaxed)
    }

    /// `None` while the instance waits to be replaced by one of a class with other bases.
    #[inline(always)]
    pub(super) fn version(&self) -> Option<Current> {
        let guard = self.script.version.load();
        let fits = guard.as_ref().is_some_and(|version| version.class.id == self.class)
            && !running::has_shut_down();
        fits.then(|| Current(guard))
    }

    /// Gets ready to run the script, if `choose` finds something to do in it.
    #[inline(always)]
    pub(super) fn activate<T>(
        &self,
        choose: impl FnOnce(&Version) -> Option<T>,
    ) -> Option<(Active, T)> {
        let version = self.version()?;
        let choice = choose(&version)?;
        // SAFETY: the id says that the owner is a `RefCounted`.
        let owner = object::is_counted(self.owner_id)
            .then(|| unsafe { Counted::acquire(self.owner) })
            .flatten();
        Some((Active { version, state: self.state.clone(), _owner: owner }, choice))
    }

    fn activate_on(object: Live) -> Option<Active> {
        Some(Self::with(object, |instance| instance.activate(|_| Some(())))??.0)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let listed = self.script.instances.lock().remove(&self.owner_id);
        drop(listed);
        // Closures in the fields refer back to the state, so they must not wait for its last reference.
        self.state.kill();
    }
}

/// The version that an instance ran at one moment.
pub struct Current(Guard<Option<Arc<Version>>>);

impl std::ops::Deref for Current {
    type Target = Version;

    #[inline(always)]
    fn deref(&self) -> &Version {
        self.0.as_deref().expect("it is made only from a version")
    }
}

/// An instance that can run, whatever becomes of its owner and its script meanwhile.
pub struct Active {
    pub version: Current,
    state: State,
    /// A method may drop the last other reference to its object.
    _owner: Option<Counted>,
}

impl Active {
    pub fn is_alive(&self) -> bool {
        Instance::owner_of(&self.state).is_some()
    }

    /// Gives each field its first value, a base's first.
    pub fn initialise_fields(&self) {
        for initialiser in
            self.version.class.properties.iter().filter_map(|property| property.initialiser)
        {
            self.run(initialiser);
        }
    }

    pub fn init(&self, arguments: &[&Variant]) -> Result<(), CallError> {
        self.version.hooks.init.map_or(Ok(()), |init| self.method(init, arguments).map(drop))
    }

    #[inline(always)]
    pub fn call(&self, call: Call, arguments: &[&Variant]) -> Result<Held, CallError> {
        let method = match call {
            Call::Method(method) => method,
            Call::Ready(method) => {
                self.version.class.onready.map(|onready| self.run(onready));
                let Some(method) = method else { return Ok(Held::new(variant::nil())) };
                method
            }
        };
        self.method(method, arguments)
    }

    #[inline(always)]
    fn method(&self, index: usize, arguments: &[&Variant]) -> Result<Held, CallError> {
        let signature = &self.version.signatures[index];
        let entry =
            self.version.class.methods[index].entries[signature.check_count(arguments.len())?];
        signature.call(
            Callee::Method(self.version.code.function(entry)),
            Some(&self.state),
            arguments,
        )
    }

    fn run(&self, function: usize) -> bool {
        self.is_alive() && self.version.code.run(function, Some(&self.state))
    }

    /// Calls a hook. One whose parameters do not suit the engine is reported, and gives null.
    fn hook(&self, index: usize, arguments: &[&Variant]) -> Variant {
        if !self.is_alive() {
            return Variant::nil();
        }
        self.method(index, arguments).map(Held::into_variant).unwrap_or_else(|_| {
            let method = &self.version.class.methods[index];
            let message = format!(
                "the parameters of `{}` are not those that the engine passes",
                method.written
            );
            running::report_at(
                &message,
                &method.written,
                self.version.path_of_level(method.level),
                method.line,
            );
            Variant::nil()
        })
    }

    /// A base hears first, unless the order is reversed.
    pub fn notify(&self, what: i32, reversed: bool) {
        let hooks = &self.version.hooks.notification;
        for step in 0..hooks.len() {
            self.hook(
                hooks[if reversed { step } else { hooks.len() - 1 - step }],
                &[&what.to_variant()],
            );
        }
    }

    pub fn to_text(&self) -> Option<GString> {
        self.hook(self.version.hooks.to_string?, &[]).try_to_relaxed().ok()
    }

    pub fn get(&self, member: Option<Member>, name: &StringName) -> Option<Variant> {
        let class = &self.version.class;
        let owner = || Instance::owner_of(&self.state).map(Live::to_variant);
        let of_owner = |ty, name: &str| {
            variant::construct(ty, &[&owner()?, &StringName::from(name).to_variant()]).ok()
        };
        match member {
            Some(Member::Property(index)) => Some(self.read(index)),
            Some(Member::Constant(index)) => Some(values::constant(&class.constants[index].value)),
            Some(Member::Signal(index)) => {
                of_owner(VariantType::Signal, &class.signals[index].name)
            }
            Some(Member::Method(index)) => {
                of_owner(VariantType::Callable, &class.methods[index].name)
            }
            None => self.first_answer(&self.version.hooks.get, name),
        }
    }

    fn first_answer(&self, hooks: &[usize], name: &StringName) -> Option<Variant> {
        hooks
            .iter()
            .map(|&hook| self.hook(hook, &[&name.to_variant()]))
            .find(|answer| !answer.is_nil())
    }

    fn read(&self, index: usize) -> Variant {
        let (property, shape) = (&self.version.class.properties[index], self.version.shapes[index]);
        if let Some(getter) = property.getter {
            return running::get(self.version.code.function(getter), &self.state, shape);
        }
        let mut registers = [0; MAX_WIDTH];
        let registers = &mut registers[..shape.width];
        self.state.read(property.slot as usize, values::as_slots_mut(registers));
        // SAFETY: the field has the property's type, and nothing runs before the copy is made.
        unsafe { Value::new(shape, registers) }.held().into_variant()
    }

    /// False if there is no such property, or the value does not fit it.
    pub fn set(&self, property: Option<usize>, name: &StringName, value: &Variant) -> bool {
        let Some(index) = property else {
            return self
                .version
                .hooks
                .set
                .iter()
                .any(|&hook| self.hook(hook, &[&name.to_variant(), value]).booleanize());
        };
        let property = &self.version.class.properties[index];
        let Ok(value) = Owned::convert(self.version.shapes[index], value) else { return false };
        match property.setter {
            Some(setter) => {
                running::set(self.version.code.function(setter), &self.state, value.value())
            }
            None => {
                // SAFETY: the field has the property's type.
                return unsafe {
                    self.state
                        .write(property.slot as usize, values::as_slots(value.value().registers()))
                };
            }
        }
        true
    }

    pub fn properties(&self) -> Vec<PropertyInfo> {
        let mut list = describe::properties(&self.version.class, &self.version.path, |_| true);
        for &hook in &self.version.hooks.property_list {
            let entries = self.hook(hook, &[]).try_to::<AnyArray>();
            let entries = entries
                .iter()
                .flat_map(AnyArray::iter_shared)
                .filter_map(|entry| entry.try_to::<AnyDictionary>().ok());
            list.extend(entries.filter_map(|entry| PropertyInfo::from_dictionary(&entry)));
        }
        list
    }

    /// Lets the script change how a property is shown.
    pub fn validate_property(&self, property: &PropertyInfo) -> Option<PropertyInfo> {
        let entry = property.to_dictionary();
        for &hook in self.version.hooks.validate_property.iter().rev() {
            self.hook(hook, &[&entry.to_variant()]);
        }
        PropertyInfo::from_dictionary(&entry)
    }

    pub fn can_revert(&self, name: &StringName) -> bool {
        self.version
            .hooks
            .can_revert
            .iter()
            .any(|&hook| self.hook(hook, &[&name.to_variant()]).booleanize())
    }

    pub fn revert_value(&self, name: &StringName) -> Option<Variant> {
        self.first_answer(&self.version.hooks.get_revert, name)
    }
}

/// Keeps an instance's owner alive, if it is counted.
pub fn hold_owner(state: &State) -> Option<Counted> {
    let owner = Instance::owner_of(state).filter(|owner| object::is_counted(owner.id()))?;
    // SAFETY: the id says that the owner is a `RefCounted`.
    unsafe { Counted::acquire(owner) }
}

pub fn run_init(owner: Live, arguments: &[&Variant]) -> Result<(), CallError> {
    Instance::activate_on(owner).map_or(Ok(()), |active| active.init(arguments))
}

/// Gives instances that have just taken a new version what that version adds.
pub fn follow_reload(owners: &[InstanceId], previous: &Version, version: &Version) {
    let (old, new) = (&previous.class, &version.class);
    let added: Vec<_> = new
        .properties
        .iter()
        .filter(|property| old.properties.iter().all(|old| old.slot != property.slot))
        .collect();
    for property in added.iter().filter(|property| {
        !owners.is_empty() && old.properties.iter().any(|old| old.name == property.name)
    }) {
        godot_warn!(
            "{}:{}: `{}` has changed its type, so running objects start it afresh.",
            version.path_of_level(property.level),
            property.line,
            property.written
        );
    }
    let is_new = |name: &str| {
        new.methods.iter().any(|method| method.name == name)
            && old.methods.iter().all(|method| method.name != name)
    };
    let switches: Vec<_> = PROCESSING.iter().filter(|(name, _)| is_new(name)).collect();
    if added.is_empty() && switches.is_empty() {
        return;
    }

    for &owner in owners {
        let Some(active) = Live::find(owner.to_i64() as u64).and_then(Instance::activate_on) else {
            continue;
        };
        // Another thread, or an initialiser, may have reloaded the script again.
        if !ptr::eq(&*active.version, version) {
            continue;
        }
        for initialiser in added.iter().filter_map(|property| property.initialiser) {
            active.run(initialiser);
        }
        if !switches.is_empty()
            && let Ok(mut node) = Gd::<Node>::try_from_instance_id(owner)
            && node.is_node_ready()
        {
            switches.iter().for_each(|(_, switch)| switch(&mut node, true));
        }
    }
}

/// Set once anything has asked for a signal by its written name, with dashes.
static WRITTEN_SIGNALS_ARE_USED: AtomicBool = AtomicBool::new(false);

pub fn note_written_signal_use() {
    WRITTEN_SIGNALS_ARE_USED.store(true, Ordering::Relaxed);
}

/// The engine keeps the connections to each spelling of a signal apart. This gives the other
/// spelling under which an emission has to be repeated, if there may be any such connection.
#[inline]
pub fn written_signal_name(emitter: Value, signal: Value) -> Option<Variant> {
    if !WRITTEN_SIGNALS_ARE_USED.load(Ordering::Relaxed)
        || signal.shape.form != Form::Boxed(VariantType::StringName)
    {
        return None;
    }
    let version = Instance::with(emitter.object().ok()?, Instance::version)??;
    let &Member::Signal(index) = version.members.get(&signal.held().try_to().ok()?)? else {
        return None;
    };
    let signal = &version.class.signals[index];
    (signal.written != signal.name).then(|| StringName::from(signal.written.as_str()).to_variant())
}
