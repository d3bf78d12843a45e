//! Converts a call's arguments and its result, and reports its failure.

use std::mem::MaybeUninit;

use godot::prelude::*;
use smallvec::SmallVec;
use turmeric_engine_api::{EngineType, Method, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::{Closure, Function, StackFrame, Stop};

use super::task;
use crate::context::{self, as_instance};
use crate::crossing::parcel;
use crate::heap::{self, Register, State};
use crate::values::{Form, MAX_WIDTH, Output, Shape, Value};
use crate::{console, debugging};

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// Its first argument is the instance.
    Method(&'a Function),
    /// Its first argument is itself.
    Closure(&'a Closure),
}

impl Callee<'_> {
    fn definition(self) -> Option<StackFrame> {
        match self {
            Self::Method(function) => function.code().definition(),
            Self::Closure(closure) => closure.code().definition(),
        }
    }
}

/// # Safety
/// The arguments must be live values of the callee's parameter types.
#[inline(always)]
unsafe fn enter(
    callee: Callee,
    arguments: &[Register],
    results: &mut [Register],
) -> Result<(), Stop> {
    let (arguments, results) = (heap::as_slots(arguments), heap::as_slots_mut(results));
    // SAFETY: passed on to the caller.
    let mut call = || unsafe {
        match callee {
            Callee::Method(function) => function.call(arguments, results),
            Callee::Closure(closure) => closure.call_with_itself(arguments, results),
        }
    };
    if debugging::is_attached() { debugging::watching(call) } else { call() }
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
    let call = || unsafe { enter(Callee::Method(function), argument.as_slice(), &mut []) };
    has_gone_well(as_instance(instance, call))
}

/// Runs a property's getter.
pub fn get(getter: &Function, instance: &State, shape: &'static Shape) -> Variant {
    let signature = Signature::new(Box::default(), 0, shape, false);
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
    let call = || unsafe { enter(Callee::Method(setter), &arguments, &mut []) };
    has_gone_well(as_instance(Some(instance), call));
}

/// The most registers of arguments that are converted on the stack.
const STACK_REGISTERS: usize = 32;

/// The types that a method or a closure has towards the engine.
pub struct Signature {
    params: Box<[&'static Shape]>,
    fewest: usize,
    /// How many arguments have a parameter each. Any others go in an Array to one more parameter.
    fixed: usize,
    /// The registers of all the parameters, and one for an instance.
    width: usize,
    takes_references: bool,
    result: &'static Shape,
    /// GDScript trusts a declared result, and would crash on a signal in place of a container.
    may_give_signal: bool,
}

/// # Safety
/// The registers must start with an owned value of each shape.
unsafe fn release(shapes: &[&'static Shape], mut registers: *const Register) {
    for shape in shapes {
        // SAFETY: passed on to the caller.
        unsafe {
            shape.release(std::slice::from_raw_parts(registers, shape.width));
            registers = registers.add(shape.width);
        }
    }
}

impl Signature {
    fn new(
        params: Box<[&'static Shape]>,
        fewest: usize,
        result: &'static Shape,
        may_give_signal: bool,
    ) -> Self {
        let width = 1 + params.iter().map(|shape| shape.width).sum::<usize>();
        let takes_references = params.iter().any(|shape| shape.has_reference);
        Self {
            fixed: params.len(),
            params,
            fewest,
            width,
            takes_references,
            result,
            may_give_signal,
        }
    }

    pub fn of_method(method: &Method) -> Self {
        let rest = method.is_variadic().then_some(EngineType::Builtin(VariantType::Array));
        let params = method.params.iter().map(|param| param.ty).chain(rest).map(Shape::of);
        let signature = Self::new(
            params.collect(),
            method.params.len() - method.defaults.len(),
            Shape::of(method.result),
            method.is_task || method.result.can_pass_for_signal(),
        );
        Self { fixed: method.params.len(), ..signature }
    }

    pub fn of_closure(params: &[EngineType], result: EngineType) -> Self {
        Self::new(
            params.iter().copied().map(Shape::of).collect(),
            params.len(),
            Shape::of(result),
            true,
        )
    }

    pub fn len(&self) -> usize {
        self.fixed
    }

    /// Gives how many parameters beyond the fewest have arguments.
    #[inline(always)]
    pub fn check_count(&self, count: usize) -> Result<usize, CallError> {
        if count > self.fixed {
            return match self.params.len() > self.fixed {
                true => Ok(self.params.len() - self.fewest),
                false => Err(CallError::TooMany { expected: self.fixed }),
            };
        }
        count.checked_sub(self.fewest).ok_or(CallError::TooFew { expected: self.fewest })
    }

    /// Calls code that takes this many arguments of this signature.
    ///
    /// After a script error the result is the zero of its type, as in GDScript. A call that
    /// suspends gives a signal to await.
    pub fn call(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
    ) -> Result<Held<'static>, CallError> {
        let mut result = Held::nil();
        self.call_into(callee, instance, arguments, result.room())?;
        Ok(Held::new(result.take()))
    }

    /// The same, with a place for the result, which holds null.
    pub fn call_into(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        as_instance(
            instance,
            #[inline(always)]
            || self.call_entered(callee, instance, arguments, result),
        )
    }

    /// As [`Self::call`], where the instance is the current one already.
    #[inline(always)]
    pub fn call_entered(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        if arguments.len() > self.fixed {
            return self.call_variadic(callee, instance, arguments, result);
        }
        self.call_converting(callee, instance, arguments, result)
    }

    #[inline(never)]
    fn call_variadic(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        let (fixed, rest) = arguments.split_at(self.fixed);
        let rest = rest.iter().copied().cloned().collect::<VarArray>().to_variant();
        self.call_converting(callee, instance, &[fixed, &[&rest]].concat(), result)
    }

    /// There is a parameter for each argument.
    #[inline(always)]
    fn call_converting(
        &self,
        callee: Callee,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        let (mut on_stack, mut on_heap) =
            (MaybeUninit::<[Register; STACK_REGISTERS]>::uninit(), Vec::new());
        let start: *mut Register = if self.width <= STACK_REGISTERS {
            on_stack.as_mut_ptr().cast()
        } else {
            on_heap.resize(self.width, 0);
            on_heap.as_mut_ptr()
        };
        let shapes = &self.params[..arguments.len()];
        let mut results = [0; MAX_WIDTH];
        // SAFETY: there is room for every parameter, each argument is converted to its parameter's
        // type before it is used, and a call that is done has given a value of the result's type.
        unsafe {
            start.write(match callee {
                Callee::Method(_) => instance.map_or(0, |instance| instance.slot().0),
                Callee::Closure(closure) => closure.as_ref().slot().0,
            });
            let first = start.add(1);
            let mut end = first;
            for (index, (&shape, argument)) in shapes.iter().zip(arguments).enumerate() {
                match shape.form {
                    Form::Word(ty) if variant::has_type(argument, ty) => {
                        end.write(variant::word(argument))
                    }
                    _ => {
                        (0..shape.width).for_each(|index| end.add(index).write_volatile(0));
                        if Output::new(shape, std::slice::from_raw_parts_mut(end, shape.width))
                            .try_put(argument)
                            .is_err()
                        {
                            release(&shapes[..index], first);
                            return Err(CallError::WrongArgument {
                                index,
                                expected: shape.ty.variant_type(),
                            });
                        }
                    }
                }
                end = end.add(shape.width);
            }

            match (
                enter(
                    callee,
                    std::slice::from_raw_parts(start, end.offset_from_unsigned(start)),
                    &mut results,
                ),
                self.result.form,
            ) {
                (Ok(()), Form::Void) => {}
                (Ok(()), Form::Word(ty)) => variant::assign_word(result, ty, results[0]),
                (Ok(()), _) => {
                    let results = &results[..self.result.width];
                    let given = Value::new(self.result, results);
                    let mut given = given.outward_from(|| callee.definition());
                    if self.result.ty == EngineType::Parcel && !context::may_give_parcel() {
                        given = parcel::opened(&given).map_or(given, Held::new);
                    }
                    variant::assign(result, given);
                    self.result.release(results);
                }
                (Err(stop), _) => *result = self.result_after(stop),
            }
            if self.takes_references {
                release(shapes, first);
            }
        }
        Ok(())
    }

    #[cold]
    fn result_after(&self, stop: Stop) -> Variant {
        match stop {
            Stop::Suspended(future) if self.may_give_signal => {
                let shape = self.result;
                return task::completion_signal(&future, shape, move |values| {
                    let registers: SmallVec<[Register; 4]> =
                        values.slots().iter().map(|slot| slot.0).collect();
                    // SAFETY: the future is that of a call with this result.
                    parcel::open_or_keep(&unsafe { Value::new(shape, &registers) }.outward())
                });
            }
            Stop::Suspended(future) => {
                let message = format!(
                    "this has to wait, but its caller needs the {} at once; \
                     to be awaited, a method with such a result must say `await` itself",
                    self.result.ty
                );
                console::report(&future.error_at_wait(&message));
            }
            Stop::Failed(error) => console::report(&error),
        }
        self.result.zero()
    }
}
