//! A script on one object.
//!
//! A call can destroy the [`Instance`] that it came through, by freeing the owner or removing its
//! script. So an instance is only ever borrowed for a moment, to make an [`Active`], and that holds
//! everything that running a script needs.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::Guard;
use godot::prelude::*;
use turmeric_engine_api::{Property, ScriptClass, ScriptId, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::interface;
use turmeric_godot_ffi::object::{self, Counted, Live};
use turmeric_godot_ffi::variant::{self, Held};

use super::active::Active;
use super::companions::Marked;
pub use super::following::follow_reload;
use super::loans::Loans;
use super::placeholder;
use super::seldom::Seldom;
use super::state::ScriptState;
use super::unfit::Unfit;
use super::version::{Call, Member, Version};
use crate::language;
use crate::running::{self, Context};
use crate::values::{self, Form, MAX_WIDTH, Owned, State, Value};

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
    pub(super) loans: Loans,
    pub(super) marked: Seldom<Marked>,
    pub(super) unfit: Unfit,
}

impl Instance {
    /// Makes an instance whose fields are still zero.
    pub(super) fn new(
        resource: Counted,
        script: &Arc<ScriptState>,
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
    fn runs(&self, version: &Version) -> bool {
        version.class.id == self.class && !running::has_shut_down()
    }

    /// Answers the engine's call of a method.
    ///
    /// # Safety
    /// The pointer must be to an instance. The call may free it.
    #[inline(always)]
    pub(super) unsafe fn call(
        this: *const Self,
        name: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        // SAFETY: passed on to the caller. The reference is not used once a script has run.
        let (instance, context) = (unsafe { &*this }, Context::get());
        if context.is_main() && !instance.loans.are_fresh() {
            // SAFETY: this is the main thread, and scripts run only inside `enter`.
            let version = unsafe { instance.script.version.borrow(context) };
            let version =
                version.filter(|version| instance.runs(version)).ok_or(CallError::NoSuchMethod)?;
            if let &Call::Method(index) = version.calls.get(name).ok_or(CallError::NoSuchMethod)? {
                let entrance = &version.entrances[index];
                let callee = entrance.callee(arguments.len())?;
                let _owner = if entrance.is_leaf { None } else { instance.hold_owner() };
                // SAFETY: an instance that is dropped inside `enter` leaves its state with the entry.
                let state = ManuallyDrop::new(unsafe { ptr::read(&instance.state) });
                return context.enter(
                    Some(&state),
                    #[inline(always)]
                    || entrance.signature.call_entered(callee, Some(&state), arguments, result),
                );
            }
        }
        // SAFETY: passed on to the caller.
        unsafe { Self::call_counting(this, name, arguments, result) }
    }

    /// # Safety
    /// As for [`Self::call`].
    #[inline(never)]
    unsafe fn call_counting(
        this: *const Self,
        name: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        // SAFETY: passed on to the caller.
        let found = unsafe { &*this }.activate(|version| version.calls.get(name).copied());
        let (active, call) = found.ok_or(CallError::NoSuchMethod)?;
        active.follow_retired();
        let lent = active.recall_fresh_loans(None);
        variant::assign(result, active.call(call, arguments)?);
        // The call may have changed a vector of theirs that it reached by another way.
        lent.into_iter().for_each(|index| active.review_loans(index));
        active.follow_retired();
        Ok(())
    }

    #[inline(always)]
    fn hold_owner(&self) -> Option<Counted> {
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

    /// Gets ready to run the script, if `choose` finds something to do in it.
    #[inline(always)]
    pub(super) fn activate<T>(
        &self,
        choose: impl Fn(&Version) -> Option<T>,
    ) -> Option<(Active, T)> {
        // Most questions are about the owner's native members, and count nothing.
        self.peek(&choose)?;
        let version = self.version()?;
        let choice = choose(&version)?;
        Some((Active { version, state: self.state.clone(), _owner: self.hold_owner() }, choice))
    }

    /// Cancels an instance's tasks and empties its fields. Closures there refer back to the state,
    /// so they must not wait for its last reference.
    pub(super) fn end(state: &State) {
        running::keep_if_running(state);
        state.kill();
    }

    pub(super) fn activate_on(object: Live) -> Option<Active> {
        Some(Self::with(object, |instance| instance.activate(|_| Some(())))??.0)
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
    let owner = Instance::owner_of(state).filter(|owner| object::is_counted(owner.id()))?;
    // SAFETY: the id says that the owner is a `RefCounted`.
    unsafe { Counted::acquire(owner) }
}

/// The result must be used before any script runs.
#[inline(always)]
pub(super) fn read_field(version: &Version, index: usize, state: &State) -> Held {
    let (slot, shape) = (version.class.properties[index].slot as usize, version.shapes[index]);
    let mut registers = [0; MAX_WIDTH];
    let registers = &mut registers[..shape.width];
    state.read(slot, values::as_slots_mut(registers));
    // SAFETY: the field has the property's type.
    unsafe { Value::new(shape, registers) }.outward()
}

#[inline(always)]
pub(super) fn write_field(version: &Version, index: usize, state: &State, value: &Variant) -> bool {
    let slot = version.class.properties[index].slot as usize;
    Owned::convert(version.shapes[index], value).is_ok_and(|value| {
        // SAFETY: the field has the property's type.
        unsafe { state.write(slot, values::as_slots(value.value().registers())) }
    })
}

pub(super) fn clear_field(state: &State, property: &Property) {
    let zeros = vec![0; property.width as usize];
    // SAFETY: every field starts as zero bits.
    unsafe { state.write(property.slot as usize, values::as_slots(&zeros)) };
}

/// The bits of a field's slots, which are good only to compare.
pub(super) fn field_bits(state: &State, property: &Property) -> Variant {
    let mut bits = vec![0; property.width as usize];
    state.read(property.slot as usize, values::as_slots_mut(&mut bits));
    PackedInt64Array::from_iter(bits.into_iter().map(|bits| bits as i64)).to_variant()
}

/// Tells compiled code whether the engine has a copy of a field.
pub(super) fn set_lent(state: &State, property: &Property, is_lent: bool) {
    if let Some(loan) = property.loan {
        // SAFETY: the slot is that of a `bool`.
        unsafe { state.write(loan.flag as usize, values::as_slots(&[is_lent.into()])) };
    }
}

/// Whether an object runs a Turmeric script that has this field or export.
pub fn has_property(object: Live, name: &StringName) -> bool {
    let member = |instance: &Instance| instance.peek(|version| version.members.get(name).copied());
    matches!(Instance::with(object, member), Some(Some(Member::Property(_))))
}

pub fn run_init(owner: Live, arguments: &[&Variant]) -> Result<(), CallError> {
    Instance::activate_on(owner).map_or(Ok(()), |active| active.init(arguments))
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
