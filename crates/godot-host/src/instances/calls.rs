//! The engine's calls of an instance's methods.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr;

use godot::prelude::*;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::variant;

use super::instance::Instance;
use crate::context::Context;
use crate::script::version::Call;

impl Instance {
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
}
