//! A script on one object.
//!
//! A call can destroy the [`Instance`] that it came through, by freeing the owner or removing its
//! script. So an instance is only ever borrowed for a moment, to make an `Active`, and that holds
//! everything that running a script needs.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::Guard;
use godot::prelude::*;
use turmeric_engine_api::{ScriptClass, ScriptId, VariantType};
use turmeric_godot_ffi::interface;
use turmeric_godot_ffi::object::{self, Counted, Live};
use turmeric_godot_ffi::variant::{self, Held};

use super::fields::{read_field, write_field};
use super::records::{Loans, Unfit};
use super::seldom::Seldom;
use crate::context::{self, Context};
use crate::heap::{self, State};
use crate::nodes::companions::Marked;
use crate::script::version::Member;
use crate::script::{LiveScript, Version};
use crate::values::{Form, Value};
use crate::{language, placeholders};

pub struct Instance {
    /// The owner frees its instance before itself.
    pub(super) owner: Live,
    pub(super) owner_id: u64,
    pub(super) state: State,
    pub(super) class: ScriptId,
    pub(super) script: Arc<LiveScript>,
    pub(super) resource: Counted,
    /// The engine's object around this one.
    pub(super) handle: *mut c_void,
    pub(super) loans: Loans,
    pub(super) marked: Seldom<Marked>,
    pub(super) unfit: Unfit,
}

impl Instance {
    /// Makes an instance whose fields are still zero.
    pub(super) fn new(
        resource: Counted,
        script: &Arc<LiveScript>,
        owner: Live,
        unfit: Unfit,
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
            loans: Loans::default(),
            marked: Seldom::default(),
            unfit,
        }))
    }

    /// Reads an object's instance, if it runs a Turmeric script. `read` must not run any script.
    #[inline]
    pub fn with<T>(object: Live, read: impl FnOnce(&Self) -> T) -> Option<T> {
        if placeholders::stands_in_for(object) {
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

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn engine_pointer(&self) -> *mut c_void {
        self.handle
    }

    pub fn class(&self) -> Option<Arc<ScriptClass>> {
        Some(self.version()?.class.clone())
    }

    /// Reads a field that has no getter, which runs no script.
    #[inline]
    pub(super) fn read_field(&self, name: &StringName) -> Option<Held> {
        self.peek(|version| match *version.members.get(name)? {
            Member::Property(index)
                if version.class.properties[index].getter.is_none() && self.is_at_rest() =>
            {
                Some(read_field(version, index, &self.state))
            }
            _ => None,
        })
    }

    /// Writes a field of plain data that has no setter, if the value has exactly its type.
    #[inline]
    pub(super) fn write_field(&self, name: &StringName, value: &Variant) -> bool {
        let write = |version: &Version| {
            let &Member::Property(index) = version.members.get(name)? else { return None };
            let (property, shape) = (&version.class.properties[index], version.shapes[index]);
            let is_direct = property.setter.is_none()
                && self.is_at_rest()
                && matches!(shape.form, Form::Word(ty) | Form::Flat(ty) if variant::has_type(value, ty));
            is_direct.then(|| write_field(version, index, &self.state, value))
        };
        self.peek(write) == Some(true)
    }

    /// Whether its fields are all that there is to its properties.
    #[inline(always)]
    fn is_at_rest(&self) -> bool {
        !self.loans.are_fresh() && !self.unfit.has_any()
    }

    pub(super) fn owner(&self) -> Live {
        self.owner
    }

    pub(super) fn resource(&self) -> Live {
        self.resource.object()
    }

    #[inline]
    pub fn is_of_class(&self, class: ScriptId) -> bool {
        let inherits = |version: &Version| {
            version.class.ancestors.iter().find(|base| base.id == Some(class)).map(drop)
        };
        self.class == class || self.peek(inherits).is_some()
    }

    /// Reads the instance's version. `read` must not run any script.
    #[inline(always)]
    pub(super) fn peek<T>(&self, read: impl FnOnce(&Version) -> Option<T>) -> Option<T> {
        let context = Context::get();
        if context.is_main() {
            // SAFETY: this is the main thread, and nothing runs.
            read(
                unsafe { self.script.version.borrow(context) }
                    .filter(|version| self.runs(version))?,
            )
        } else {
            read(&*self.version()?)
        }
    }

    /// False while the instance waits to be replaced by one of a class with other bases.
    #[inline(always)]
    pub(super) fn runs(&self, version: &Version) -> bool {
        version.class.id == self.class && !context::has_shut_down()
    }

    #[inline(always)]
    pub(super) fn hold_owner(&self) -> Option<Counted> {
        // SAFETY: the id says that the owner is a `RefCounted`.
        object::is_counted(self.owner_id).then(|| unsafe { Counted::acquire(self.owner) }).flatten()
    }

    /// Every processing node is notified on every frame, and few scripts listen.
    #[inline(always)]
    pub(super) fn may_want_notifications(&self) -> bool {
        self.script.wants_notifications.load(Ordering::Relaxed)
    }

    pub(super) fn version(&self) -> Option<Current> {
        let guard = self.script.version.load();
        let fits = guard.as_ref().is_some_and(|version| self.runs(version));
        fits.then(|| Current(guard))
    }

    /// Cancels an instance's tasks and empties its fields. Closures there refer back to the state,
    /// so they must not wait for its last reference.
    pub(super) fn end(state: &State) {
        context::keep_if_running(state);
        state.kill();
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let listed = self.script.instances.lock().remove(&self.owner_id);
        drop(listed);
        // An owner that is being deleted has ended the state already, so this one changes its script.
        self.state.part_with(self.owner_id);
        Self::end(&self.state);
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

/// Keeps an instance's owner alive, if it is counted.
pub fn hold_owner(state: &State) -> Option<Counted> {
    let owner = heap::owner_of(state).filter(|owner| object::is_counted(owner.id()))?;
    // SAFETY: the id says that the owner is a `RefCounted`.
    unsafe { Counted::acquire(owner) }
}

/// Whether an object runs a Turmeric script that has this field or export.
pub fn has_property(object: Live, name: &StringName) -> bool {
    let member = |instance: &Instance| instance.peek(|version| version.members.get(name).copied());
    matches!(Instance::with(object, member), Some(Some(Member::Property(_))))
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

/// Whether an object's script is a class or extends it. `None` if it runs no Turmeric script.
pub fn is_of_class(object: Live, class: ScriptId) -> Option<bool> {
    Instance::with(object, |instance| instance.is_of_class(class))
}
