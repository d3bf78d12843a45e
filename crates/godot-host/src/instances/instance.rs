//! A script on one object.
//!
//! A call can detach the [`Instance`] that it came through, by freeing the owner or removing its
//! script. An `Active` holds everything that running a script needs, whatever becomes of those.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use arc_swap::Guard;
use godot::prelude::*;
use turmeric_engine_api::{ScriptId, VariantType};
use turmeric_godot_ffi::instance::Caller;
use turmeric_godot_ffi::object::{Identified, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_godot_ffi::{instance, known};
use turmeric_runtime::Function;

use super::agenda::AGENDA;
use super::fields::{read_field, write_field};
use super::records::{Loans, Unfit};
use super::seldom::Seldom;
use crate::calling::evaluating;
use crate::context::{self, Context};
use crate::heap::State;
use crate::nodes::companions::Marked;
use crate::script::version::Member;
use crate::script::{LiveScript, Version};
use crate::values::{Form, Value};

pub struct Instance {
    /// The owner detaches its instance before it is freed.
    pub(super) owner: Identified,
    pub(super) state: State,
    pub(super) class: ScriptId,
    pub(super) script: Arc<LiveScript>,
    pub(super) loans: Loans,
    pub(super) marked: Seldom<Marked>,
    pub(super) unfit: Unfit,
}

impl Instance {
    /// Makes an instance whose fields are still zero.
    pub(super) fn new(script: &Arc<LiveScript>, owner: Identified, unfit: Unfit) -> Option<Self> {
        let mut instances = script.instances.lock();
        let version = script.version.load();
        let version = version.as_ref().filter(|version| version.may_run)?;
        let state = version.code.new_state(owner.object());
        instances.insert(owner.id(), state.clone());
        Some(Self {
            owner,
            state,
            class: version.class.id,
            script: script.clone(),
            loans: Loans::default(),
            marked: Seldom::default(),
            unfit,
        })
    }

    /// Reads an object's instance, if it runs a Turmeric script.
    #[inline]
    pub fn with<T>(object: Live, read: impl FnOnce(&Self) -> T) -> Option<T> {
        instance::with(object, |instance, _| read(instance))
    }

    /// The same, for what answers as it would answer the engine.
    #[inline(always)]
    pub fn asking<T>(object: Live, ask: impl FnOnce(&Self, &Caller) -> T) -> Option<T> {
        instance::with(object, ask)
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Each field by its written name, for the debugger. `viewer_for` is as [`evaluating::variables`] has it.
    pub fn view_fields(
        &self,
        viewer_for: impl Fn(u32) -> Option<Function>,
    ) -> Vec<(String, Option<Variant>)> {
        let Some(class) = self.version().map(|version| version.class.clone()) else {
            return vec![];
        };
        let shown = class.properties.iter().map(|property| {
            let viewer = viewer_for(property.type_number);
            let value = viewer.and_then(|viewer| evaluating::field(&self.state, property, &viewer));
            (property.written.to_string(), value)
        });
        shown.collect()
    }

    /// Reads a field that has no getter, which runs no script.
    #[inline]
    pub(super) fn read_field(&self, context: &Context, name: &StringName) -> Option<Held<'static>> {
        self.peek_in(context, |version| match *version.members.get(name)? {
            Member::Property(index)
                if version.class.properties[index].getter.is_none() && self.is_at_rest() =>
            {
                Some(read_field(version, index, &self.state))
            }
            _ => None,
        })
    }

    /// The same, for a caller that does without the engine. False if there is no such field.
    #[inline]
    pub fn plain_field(&self, caller: &Caller, name: &StringName, result: &mut Held) -> bool {
        self.read_field(caller.local(Context::get), name)
            .map(|mut it| *result = Held::new(it.take()))
            .is_some()
    }

    /// Writes a field of plain data that has no setter, if the value has exactly its type.
    #[inline]
    pub(super) fn write_field(
        &self,
        context: &Context,
        name: &StringName,
        value: &Variant,
    ) -> bool {
        let write = |version: &Version| {
            let &Member::Property(index) = version.members.get(name)? else { return None };
            let (property, shape) = (&version.class.properties[index], version.shapes[index]);
            let is_direct = property.setter.is_none()
                && self.is_at_rest()
                && matches!(shape.form, Form::Word(ty) | Form::Flat(ty) if variant::has_type(value, ty));
            is_direct.then(|| write_field(version, index, &self.state, value))
        };
        self.peek_in(context, write) == Some(true)
    }

    /// Whether its fields are all that there is to its properties.
    #[inline(always)]
    fn is_at_rest(&self) -> bool {
        !self.loans.are_fresh() && !self.unfit.has_any()
    }

    #[inline]
    pub fn is_of_class(&self, class: ScriptId) -> bool {
        let inherits = |version: &Version| {
            version.class.ancestors.iter().find(|base| base.id == Some(class)).map(drop)
        };
        self.class == class || self.peek(inherits).is_some()
    }

    /// Has later uses of the object find this instance, and its classes, without the engine.
    #[inline]
    #[allow(unsafe_code)]
    pub fn make_known(&self) {
        let (id, state) = (self.owner.id(), self.state.slot().0);
        // One that is being detached has lost its owner.
        if self.state.owner().is_null() || known::instance(id, self.class.0).is_some() {
            return;
        }
        self.peek(|version| {
            let bases = version.class.ancestors.iter().filter_map(|base| Some(base.id?.0));
            let classes = std::iter::once(self.class.0).chain(bases);
            // SAFETY: `detach` forgets it.
            unsafe { known::note_instance(id, self.owner.object().pointer(), state, classes) };
            Some(())
        });
    }

    /// Whether the engine would find no method of this name in the script.
    #[inline]
    pub fn lacks_method(&self, name: &StringName) -> bool {
        self.peek(|version| Some(version.calls.get(name).is_none())) == Some(true)
    }

    /// The same for a property, whether it is read or written.
    #[inline]
    pub fn lacks_property(&self, name: &StringName) -> bool {
        let lacks = |Version { members, hooks, .. }: &Version| {
            Some(members.get(name).is_none() && hooks.get.is_empty() && hooks.set.is_empty())
        };
        !self.unfit.has_any() && self.peek(lacks) == Some(true)
    }

    /// Reads the instance's version.
    #[inline(always)]
    pub(super) fn peek<T>(&self, read: impl FnOnce(&Version) -> Option<T>) -> Option<T> {
        self.peek_in(Context::get(), read)
    }

    #[inline(always)]
    fn peek_in<T>(&self, context: &Context, read: impl FnOnce(&Version) -> Option<T>) -> Option<T> {
        match self.script.version.borrow(context) {
            Some(version) => read(Some(&*version).filter(|version| self.runs(version))?),
            None => read(&*self.version()?),
        }
    }

    /// False while the instance waits to be replaced by one of a class with other bases.
    #[inline(always)]
    pub(super) fn runs(&self, version: &Version) -> bool {
        version.class.id == self.class && !context::has_shut_down()
    }

    pub(super) fn version(&self) -> Option<Current> {
        let guard = self.script.version.load();
        let fits = guard.as_ref().is_some_and(|version| self.runs(version));
        fits.then(|| Current(guard))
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

/// Whether an object runs a Turmeric script that has this field or export.
pub fn has_property(object: Live, name: &StringName) -> bool {
    let member = |instance: &Instance| instance.peek(|version| version.members.get(name).copied());
    matches!(Instance::with(object, member), Some(Some(Member::Property(_))))
}

pub fn note_written_signal_use() {
    AGENDA.has_written_signals.store(true, Ordering::Relaxed);
}

/// The engine keeps the connections to each spelling of a signal apart. This gives the other
/// spelling under which an emission has to be repeated, if there may be any such connection.
#[inline]
pub fn written_signal_name(emitter: Value, signal: Value) -> Option<Variant> {
    if !AGENDA.has_written_signals.load(Ordering::Relaxed)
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
    Instance::with(object, |instance| {
        instance.make_known();
        instance.is_of_class(class)
    })
}
