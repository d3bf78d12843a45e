//! Calls from the engine into compiled code.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use godot::prelude::*;
use smallvec::SmallVec;
use turmeric_engine_api::{EngineType, Method, VariantType};
use turmeric_runtime::{Closure, Function, Stop};

use super::{console, task};
use crate::debugger;
use crate::engine::call::CallError;
use crate::engine::variant::{self, Held};
use crate::values::{self, Form, MAX_WIDTH, Output, Register, Shape, State, Value};

thread_local! {
    /// The instance that the engine last entered on this thread. Whoever set it keeps it alive.
    static CURRENT: Cell<*const State> = const { Cell::new(ptr::null()) };
}

/// Runs `work` with an instance, or none, as the one that a script of bare functions calls `self`.
#[inline(always)]
pub fn as_instance<T>(instance: Option<&State>, work: impl FnOnce() -> T) -> T {
    struct Restore<'a>(&'a Cell<*const State>, *const State);
    impl Drop for Restore<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    CURRENT.with(|current| {
        let _restore =
            Restore(current, current.replace(instance.map_or(ptr::null(), ptr::from_ref)));
        work()
    })
}

pub fn current_instance() -> Option<State> {
    // SAFETY: `as_instance` borrows the state for as long as the pointer is set.
    unsafe { CURRENT.get().as_ref() }.cloned()
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// Its first argument is the instance.
    Method(&'a Function),
    Closure(&'a Closure),
}

/// # Safety
/// The arguments must be live values of the callee's parameter types.
#[inline(always)]
unsafe fn enter(
    callee: Callee,
    instance: Option<&State>,
    arguments: &[Register],
    results: &mut [Register],
) -> Result<(), Stop> {
    let (arguments, results) = (values::as_slots(arguments), values::as_slots_mut(results));
    // SAFETY: passed on to the caller.
    let mut call = || unsafe {
        match callee {
            Callee::Method(function) => function.call(arguments, results),
            Callee::Closure(closure) => closure.call(arguments, results),
        }
    };
    as_instance(
        instance,
        || if debugger::is_attached() { debugger::watching(call) } else { call() },
    )
}

/// False after a failure. A call that has suspended goes on by itself.
fn has_gone_well(outcome: Result<(), Stop>) -> bool {
    if let Err(Stop::Failed(error)) = &outcome {
        console::report(error);
        return false;
    }
    true
}

/// Runs a function that takes at most an instance, and gives nothing.
pub fn run(function: &Function, instance: Option<&State>) -> bool {
    let argument = instance.map(|instance| instance.slot().0);
    // SAFETY: the script's class says that these are the function's parameters.
    has_gone_well(unsafe {
        enter(Callee::Method(function), instance, argument.as_slice(), &mut [])
    })
}

/// Runs a property's getter.
pub fn get(getter: &Function, instance: &State, shape: &'static Shape) -> Variant {
    let signature =
        Signature { params: Box::default(), fewest: 0, result: shape, may_give_signal: false };
    signature
        .call(Callee::Method(getter), Some(instance), &[])
        .map(Held::into_variant)
        .unwrap_or_default()
}

/// Runs a property's setter, on a value of the property's type.
pub fn set(setter: &Function, instance: &State, value: Value) {
    let mut arguments = SmallVec::<[Register; MAX_WIDTH + 1]>::from_slice(&[instance.slot().0]);
    arguments.extend_from_slice(value.registers());
    // SAFETY: a setter takes the instance and such a value.
    has_gone_well(unsafe { enter(Callee::Method(setter), Some(instance), &arguments, &mut []) });
}

/// The types that a method or a closure has towards the engine.
pub struct Signature {
    params: Box<[&'static Shape]>,
    fewest: usize,
    result: &'static Shape,
    /// GDScript trusts a declared result, and would crash on a signal in place of a container.
    may_give_signal: bool,
}

/// Converted arguments, which own their references.
struct Registers<'a> {
    values: SmallVec<[Register; 16]>,
    /// The shapes of the arguments that have been converted, which are the last of the values.
    shapes: &'a [&'static Shape],
}

impl Drop for Registers<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let mut end = self.values.len();
        for shape in self.shapes.iter().rev() {
            // SAFETY: these registers were filled with a value of the shape.
            unsafe { shape.release(&self.values[end - shape.width..end]) };
            end -= shape.width;
        }
    }
}

impl Signature {
    pub fn of_method(method: &Method) -> Self {
        let result = Shape::of(method.result);
        Self {
            params: method.params.iter().map(|param| Shape::of(param.ty)).collect(),
            fewest: method.params.len() + 1 - method.entries.len(),
            result,
            may_give_signal: method.is_task
                || matches!(
                    result.form,
                    Form::Void | Form::Variant | Form::Word(_) | Form::Boxed(VariantType::Signal)
                ),
        }
    }

    pub fn of_closure(params: &[EngineType], result: EngineType) -> Self {
        Self {
            params: params.iter().copied().map(Shape::of).collect(),
            fewest: params.len(),
            result: Shape::of(result),
            may_give_signal: true,
        }
    }

    pub fn len(&self) -> usize {
        self.params.len()
    }

    /// Gives how many arguments there are beyond the fewest.
    #[inline(always)]
    pub fn check_count(&self, count: usize) -> Result<usize, CallError> {
        if count > self.params.len() {
            return Err(CallError::TooMany { expected: self.params.len() });
        }
        count.checked_sub(self.fewest).ok_or(CallError::TooFew { expected: self.fewest })
    }

    /// Calls code that takes this many arguments of this signature.
    ///
    /// After a script error the result is the zero of its type, as in GDScript. A call that
    /// suspends gives a signal to await.
    #[inline(always)]
    pub fn call(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
    ) -> Result<Held, CallError> {
        let mut registers = Registers { values: SmallVec::new(), shapes: &[] };
        if let Callee::Method(_) = callee {
            registers.values.push(instance.map_or(0, |instance| instance.slot().0));
        }
        for (index, (&shape, argument)) in self.params.iter().zip(arguments).enumerate() {
            match shape.form {
                Form::Word(ty) if variant::has_type(argument, ty) => {
                    registers.values.push(variant::word(argument))
                }
                _ => {
                    let mut converted = [0; MAX_WIDTH];
                    let converted = &mut converted[..shape.width];
                    let wrong =
                        CallError::WrongArgument { index, expected: shape.ty.variant_type() };
                    Output::new(shape, converted).try_put(argument).map_err(|_| wrong)?;
                    registers.values.extend_from_slice(converted);
                }
            }
            registers.shapes = &self.params[..=index];
        }

        let mut results = [0; MAX_WIDTH];
        let results = &mut results[..self.result.width];
        // SAFETY: the arguments were converted to the parameters' types, and a call that is done
        // has given a value of the result's.
        unsafe {
            if let Err(stop) = enter(callee, instance, &registers.values, results) {
                return Ok(Held::new(self.result_after(stop)));
            }
            let result = Value::new(self.result, results).held().into_variant();
            self.result.release(results);
            Ok(Held::new(result))
        }
    }

    #[cold]
    fn result_after(&self, stop: Stop) -> Variant {
        match stop {
            Stop::Suspended(future) if self.may_give_signal => {
                return task::completion_signal(&future, self.result);
            }
            Stop::Suspended(_) => {}
            Stop::Failed(error) => console::report(&error),
        }
        self.result.zero()
    }
}
