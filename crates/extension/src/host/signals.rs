//! Awaiting a signal, or a call that has suspended in either language.

#![allow(unsafe_code)]

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_engine_api::{EngineType, HostOp};
use turmeric_runtime::{Future, Outcome, Promise, Values};

use super::callables::{self, Body};
use super::operation::Operation;
use crate::engine::call::CallError;
use crate::engine::object::Live;
use crate::engine::variant::{self, Held};
use crate::running::{self, Fault};
use crate::values::{self, Owned, Shape, State};

/// The promises of signals that can no longer be emitted.
static ABANDONED: Mutex<Vec<Promise>> = Mutex::new(Vec::new());

/// Cancels the tasks whose signals' owners have been freed.
pub fn cancel_abandoned_waits() {
    // A defer may free more objects.
    while let Some(promise) = { ABANDONED.lock().pop() } {
        drop(promise);
    }
}

/// The connection that completes a future.
struct Wait {
    promise: Option<Promise>,
    variant: &'static Shape,
}

impl Body for Wait {
    fn call(&self, instance: Option<&State>, arguments: &[&Variant]) -> Result<Held, CallError> {
        let values = match arguments {
            [] => to_values(self.variant, &variant::nil()),
            [only] => to_values(self.variant, only),
            several => to_values(
                self.variant,
                &several.iter().copied().cloned().collect::<VarArray>().to_variant(),
            ),
        };
        if let Some(promise) = &self.promise {
            running::as_instance(instance, || promise.complete(values));
        }
        Ok(Held::new(variant::nil()))
    }

    fn identity(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }

    fn argument_count(&self) -> Option<usize> {
        None
    }
}

impl Drop for Wait {
    /// This can happen inside the destructor of the signal's owner. Cancelling runs the task's
    /// defers, which must not meet that object half destroyed, so it waits for the next frame.
    fn drop(&mut self) {
        let is_waited_for = |promise: &Promise| promise.is_wanted() && !promise.future().is_done();
        if let Some(promise) = self
            .promise
            .take()
            .filter(|promise| is_waited_for(promise) && !running::has_shut_down())
        {
            ABANDONED.lock().push(promise);
        }
    }
}

fn to_values(variant: &'static Shape, value: &Variant) -> Values {
    let owned = Owned::convert(variant, value).expect("anything is a Variant");
    let value = owned.value();
    Values::new((value.registers()[0], value.registers()[1], value.reference().clone()))
}

/// The signal that a value stands for in an `await`, if any.
fn signal_of(value: &Variant) -> Option<Signal> {
    match Live::in_variant(value) {
        Some(object) if object.is_class("GDScriptFunctionState") => {
            variant::get_named(value, &"completed".into())?.try_to().ok()
        }
        Some(_) => None,
        None => value.try_to().ok(),
    }
}

pub fn wait(op: &'static HostOp) -> Operation {
    let variant = Shape::of(EngineType::Variant);
    Operation::new(op, move |arguments, output| {
        let awaited = arguments.get(0).held();
        let future = match signal_of(&awaited) {
            None => Future::ready(Outcome::Done(to_values(variant, &awaited))),
            Some(signal) => {
                if signal.object_id().and_then(|id| Live::find(id.to_i64() as u64)).is_none() {
                    return Err(Fault::new("cannot await a signal of a null or freed object"));
                }
                let promise = Promise::new();
                let future = promise.future();
                let callable = callables::make(
                    Wait { promise: Some(promise), variant },
                    arguments.get(1).state().cloned(),
                );
                if signal.connect_flags(&callable.to(), ConnectFlags::ONE_SHOT)
                    != godot::global::Error::OK
                {
                    return Err(Fault::new(format!(
                        "cannot await `{}`: its object has no such signal",
                        signal.name()
                    )));
                }
                future
            }
        };
        // SAFETY: the result is a reference to a future of a Variant.
        unsafe { output.put_registers(&[values::give(future)]) };
        Ok(())
    })
}
