//! Awaiting a signal, or a call that has suspended in either language.

use godot::prelude::*;
use turmeric_engine_api::{EngineType, HostOp, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::callable::Facts;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant;
use turmeric_runtime::{Future, Outcome, Promise, Ref, Values};

use super::callables::{self, Body};
use super::linked::LINKED;
use super::operation::Operation;
use crate::context;
use crate::crossing::parcel;
use crate::fault::Fault;
use crate::heap::State;
use crate::values::{Owned, Shape};

/// Cancels the tasks whose signals' owners have been freed.
pub fn cancel_abandoned_waits() {
    // A defer may free more objects.
    while let Some(promise) = { LINKED.abandoned.lock().pop() } {
        drop(promise);
    }
}

/// The connection that completes a future.
struct Wait {
    promise: Option<Promise>,
    variant: &'static Shape,
}

impl Body for Wait {
    fn call(
        &self,
        instance: Option<&State>,
        arguments: &[&Variant],
        _: &mut Variant,
    ) -> Result<(), CallError> {
        let values = match arguments {
            [] => Values::new((0u64, 0u64, Ref::default())),
            [only] => to_values(self.variant, only),
            several => to_values(
                self.variant,
                &several
                    .iter()
                    .copied()
                    .map(parcel::open_or_keep)
                    .collect::<VarArray>()
                    .to_variant(),
            ),
        };
        if let Some(promise) = &self.promise {
            context::as_instance(instance, || promise.complete(values));
        }
        Ok(())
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
            .filter(|promise| is_waited_for(promise) && !context::has_shut_down())
        {
            LINKED.abandoned.lock().push(promise);
        }
    }
}

fn to_values(variant: &'static Shape, value: &Variant) -> Values {
    let owned = Owned::convert(variant, value).expect("anything is a Variant");
    let value = owned.value();
    Values::new((value.registers()[0], value.registers()[1], value.reference().clone()))
}

/// The signal that a suspended GDScript function gives its result through.
fn completion_of(value: &Variant) -> Option<Variant> {
    Live::in_variant(value).filter(|object| object.is_class("GDScriptFunctionState"))?;
    variant::get_named(value, &"completed".into())
}

/// Calls a Callable at a signal's next emission.
fn connect_once(signal: &Variant, callable: &Variant) -> Result<(), Fault> {
    if Live::find(variant::signal_owner(signal)).is_none() {
        return Err(Fault::new("cannot await a signal of a null or freed object"));
    }
    if variant::connect_once(signal, callable) {
        Ok(())
    } else {
        Err(Fault::new(format!("cannot await {signal}: its object has no such signal")))
    }
}

pub fn wait(op: &'static HostOp) -> Operation {
    let variant = Shape::of(EngineType::Variant);
    Operation::new(op, move |arguments, output| {
        let awaited = arguments.get(0).held();
        let completion = completion_of(&awaited);
        let signal = completion.as_ref().unwrap_or(&awaited);
        let future = if variant::has_type(signal, VariantType::Signal) {
            let promise = Promise::new();
            let future = promise.future();
            let wait = Wait { promise: Some(promise), variant };
            connect_once(
                signal,
                &callables::make(wait, Facts::default(), arguments.get(1).state().cloned()),
            )?;
            future
        } else {
            Future::ready(Outcome::Done(to_values(variant, &awaited)))
        };
        output.put_future(future);
        Ok(())
    })
}

/// What a waiting call gives in place of its result would pass any test.
pub fn truth_of_result(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let result = arguments.get(0).held();
        let is_waiting = match variant::type_of(&result) {
            VariantType::Signal => Live::find(variant::signal_owner(&result))
                .is_some_and(|owner| owner.is_class("TurmericTask")),
            VariantType::Object => {
                object::is_counted(variant::word(&result)) && completion_of(&result).is_some()
            }
            _ => false,
        };
        if is_waiting {
            return Err(Fault::new(
                "this call has to wait, so its result is not ready; `await` it",
            ));
        }
        output.put_word(result.booleanize().into());
        Ok(())
    })
}
