//! What an [`Instance`] answers the engine.
//!
//! The engine asks an instance first about every dynamic call and property of its owner, so a miss
//! costs one lookup by the name's pointer.

use std::sync::atomic::AtomicBool;

use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::info::{MethodInfo, PropertyInfo};
use turmeric_godot_ffi::instance::{Caller, ScriptInstance};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_godot_ffi::{guarded, known};

use super::active::Active;
use super::instance::Instance;
use super::loans;
use crate::context::Context;
use crate::describe;
use crate::script::Version;
use crate::script::version::{Call, Member};

impl ScriptInstance for Instance {
    const IS_PLACEHOLDER: bool = false;

    /// The main thread calls a plain method without counting the version or the state.
    #[inline(always)]
    fn call(
        &self,
        caller: &Caller,
        name: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        let context = caller.local(Context::get);
        if !self.loans.are_fresh()
            && let Some(version) = self.script.version.borrow(context)
        {
            let call = self.runs(&version).then(|| version.calls.get(name)).flatten();
            if let &Call::Method(index) = call.ok_or(CallError::NoSuchMethod)? {
                let (entrance, state) = (&version.entrances[index], Some(&self.state));
                let callee = entrance.callee(arguments.len())?;
                let _owner = if entrance.is_leaf { None } else { self.owner.hold() };
                return context.enter(
                    state,
                    #[inline(always)]
                    || entrance.signature.call_entered(callee, state, arguments, result),
                );
            }
        }
        self.call_counting(name, arguments, result)
    }

    fn has_method(&self, name: &StringName) -> bool {
        self.peek(|version| method_named(version, name)).is_some()
    }

    fn argument_count(&self, name: &StringName) -> Option<usize> {
        self.peek(|version| Some(version.class.methods[method_named(version, name)?].params.len()))
    }

    fn methods(&self) -> Vec<MethodInfo> {
        self.version().map(|version| describe::methods(&version.class)).unwrap_or_default()
    }

    #[inline]
    fn get(&self, caller: &Caller, name: &StringName) -> Option<Held<'static>> {
        self.read_field(caller.local(Context::get), name).or_else(|| {
            let has_unfit = self.unfit.has_any();
            let (active, member) = self.activate(|version| {
                let member = version.members.get(name).copied();
                (member.is_some() || has_unfit || !version.hooks.get.is_empty()).then_some(member)
            })?;
            active.get(member, name).map(Held::new)
        })
    }

    #[inline]
    fn set(&self, caller: &Caller, name: &StringName, value: &Variant) -> bool {
        let choose = |version: &Version| match version.members.get(name) {
            Some(&member @ (Member::Property(_) | Member::Companion(..))) => Some(Some(member)),
            _ => (!version.hooks.set.is_empty()).then_some(None),
        };
        self.write_field(caller.local(Context::get), name, value)
            || self.activate(choose).is_some_and(|(active, member)| active.set(member, name, value))
    }

    fn property_type(&self, name: &StringName) -> Option<VariantType> {
        self.peek(|version| match *version.members.get(name)? {
            Member::Property(index) => Some(version.class.properties[index].ty.variant_type()),
            _ => None,
        })
    }

    fn properties(&self) -> Vec<PropertyInfo> {
        self.active_if(|_| true).map(|active| active.properties()).unwrap_or_default()
    }

    fn validate_property(&self, property: impl FnOnce() -> PropertyInfo) -> Option<PropertyInfo> {
        self.active_if(|it| !it.hooks.validate_property.is_empty())?.validate_property(&property())
    }

    fn can_revert(&self, name: &StringName) -> bool {
        self.active_if(|it| !it.hooks.can_revert.is_empty() || !it.node_hiders.is_empty())
            .is_some_and(|active| active.can_revert(name))
    }

    fn revert_value(&self, name: &StringName) -> Option<Variant> {
        self.active_if(|it| !it.hooks.get_revert.is_empty() || !it.node_hiders.is_empty())?
            .revert_value(name)
    }

    fn to_text(&self) -> Option<GString> {
        self.active_if(|it| it.hooks.to_string.is_some())?.to_text()
    }

    fn listens(&self) -> Option<&AtomicBool> {
        Some(&self.script.wants_notifications)
    }

    fn notify(&self, what: i32, is_reversed: bool) {
        self.active_if(|_| true).inspect(|active| active.notify(what, is_reversed));
    }

    fn before_deletion(&self) {
        if self.unfit.has_any() {
            self.active_if(|_| true).inspect(|active| active.report_unfit());
        }
    }

    /// This is the last moment at which the defers of its tasks can use the owner.
    fn before_destructors(&self) {
        // A setter, or the `drop` of what a field holds, must hear of the last change too.
        if self.loans.are_open() {
            guarded(|| loans::end_all_loans(&self.state));
        }
        guarded(|| self.state.kill());
    }

    /// Cancels its tasks and empties its fields. Closures there refer back to the state, so they
    /// must not wait for its last reference.
    fn detach(&self) {
        known::forget_instance(self.owner.id());
        let listed = self.script.instances.lock().remove(&self.owner.id());
        drop(listed);
        // An owner that is being deleted has ended the state already, so this one changes its script.
        self.state.part_with(self.owner.id());
        self.state.kill();
    }
}

impl Instance {
    fn active_if(&self, has_work: impl Fn(&Version) -> bool) -> Option<Active> {
        Some(self.activate(|version| has_work(version).then_some(()))?.0)
    }

    #[inline(never)]
    fn call_counting(
        &self,
        name: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        let found = self.activate(|version| version.calls.get(name).copied());
        let (active, call) = found.ok_or(CallError::NoSuchMethod)?;
        active.follow_retired();
        let lent = active.recall_fresh_loans(None);
        variant::assign(result, active.call(call, arguments)?);
        // The call may have changed a vector of theirs that it reached by another way.
        lent.into_iter().for_each(|index| active.review_loans(index));
        active.follow_retired();
        Ok(())
    }
}

fn method_named(version: &Version, name: &StringName) -> Option<usize> {
    match *version.calls.get(name)? {
        Call::Method(index) => Some(index),
        Call::Ready(index) => index,
    }
}
