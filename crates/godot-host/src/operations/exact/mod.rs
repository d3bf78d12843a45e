//! Calls whose types the compiler has matched to the engine's: no lookup and no conversion.
//!
//! A pointer call checks nothing itself. The compiler vouches for the count and the types of the
//! arguments, and liveness is checked here.

#![allow(unsafe_code)]

mod accessors;
pub mod in_place;
mod target;

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use godot::prelude::*;
use godot::sys;
use turmeric_engine_api::{Api, EngineType, HostOp, Name, Operator, VariantType};
use turmeric_godot_ffi::call::{BuiltinMethod, Constructor, Evaluator, Pointers, Utility};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::signatures;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::{Arguments, with_variants};
use super::operation::Operation;
use super::refusals::refusal;
use super::shortcuts::{Callee, PointerCall};
use crate::fault::Fault;
use crate::heap::{Boxed, text};
use crate::instances;
use crate::values::{Absence, Components, Form, Output, Shape, Value};
use target::missing;

pub use target::{Target, singleton};

/// More than any method of the engine has.
const MAX_PARAMS: usize = 32;

/// Room for one argument or result that registers do not already hold in the engine's form.
#[repr(C)]
union Scratch<'a> {
    components: Components,
    object: sys::GDExtensionObjectPtr,
    word: u64,
    held: std::mem::ManuallyDrop<Held<'a>>,
}

/// The arguments of one pointer call, on the stack.
struct Frame<'a> {
    pointers: [MaybeUninit<*const c_void>; MAX_PARAMS],
    scratch: [MaybeUninit<Scratch<'a>>; MAX_PARAMS],
    /// A bit for each piece of scratch that is `held`.
    held: u32,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    fn add(&mut self, index: usize, value: Value<'a>, callee: Name) -> Result<(), Fault> {
        let scratch = self.scratch[index].as_mut_ptr();
        // SAFETY: each arm writes the scratch before it points to it. A `bool` is read from the first
        // byte of its register, since Godot runs only on little-endian processors.
        let pointer = unsafe {
            match value.shape.form {
                Form::Word(_) => value.registers().as_ptr().cast(),
                Form::Flat(_) => {
                    value.components(&mut (*scratch).components);
                    scratch.cast_const().cast()
                }
                Form::Text => ptr::from_ref(text::engine_form(value.text())).cast(),
                Form::Boxed(_) if let Some(boxed) = value.boxed() => boxed.value(),
                _ => self.add_slowly(index, value, callee)?,
            }
        };
        self.pointers[index].write(pointer);
        Ok(())
    }

    fn add_slowly(
        &mut self,
        index: usize,
        value: Value<'a>,
        callee: Name,
    ) -> Result<*const c_void, Fault> {
        if matches!(value.shape.form, Form::Object | Form::Instance) {
            let object = match value.object() {
                Ok(object) => object.pointer(),
                Err(Absence::Null) => ptr::null_mut(),
                Err(freed) => return Err(freed.fault(&format!("give `{callee}`"))),
            };
            return Ok(ptr::from_mut(self.scratch[index].write(Scratch { object })).cast());
        }
        if let Some(boxed) = value.boxed() {
            return Ok(ptr::from_ref(boxed.variant()).cast());
        }
        let scratch =
            self.scratch[index].write(Scratch { held: std::mem::ManuallyDrop::new(value.held()) });
        self.held |= 1 << index;
        // SAFETY: that field was just written.
        let held: &Variant = unsafe { &scratch.held };
        Ok(if value.shape.form == Form::Variant {
            ptr::from_ref(held).cast()
        } else {
            variant::value_pointer(held)
        })
    }
}

impl Drop for Frame<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        while self.held != 0 {
            // SAFETY: the bit says that this scratch was written as `held`.
            unsafe {
                std::mem::ManuallyDrop::drop(
                    &mut self.scratch[self.held.trailing_zeros() as usize].assume_init_mut().held,
                )
            };
            self.held &= self.held - 1;
        }
    }
}

/// Runs `call` with pointers to the arguments.
#[inline(always)]
fn with_pointers(
    arguments: Arguments,
    callee: Name,
    call: impl FnOnce(Pointers),
) -> Result<(), Fault> {
    let mut frame = Frame {
        pointers: [const { MaybeUninit::uninit() }; _],
        scratch: [const { MaybeUninit::uninit() }; _],
        held: 0,
    };
    for (index, value) in arguments.iter().enumerate() {
        frame.add(index, value, callee)?;
    }
    call(frame.pointers.as_ptr().cast());
    Ok(())
}

/// Runs `call` with a place for its result, and moves what it leaves there into registers.
///
/// # Safety
/// `call` must assign a value of the output's type, as a pointer call does. `counted` must say
/// whether an object comes with a reference.
#[inline(always)]
unsafe fn receive(output: Output, counted: bool, call: impl FnOnce(*mut c_void)) {
    let mut scratch = MaybeUninit::<Scratch>::uninit();
    let (form, scratch) = (output.shape.form, scratch.as_mut_ptr());
    // SAFETY: each form starts as the empty value that the engine expects, and is read as its type.
    unsafe {
        (*scratch).word = 0;
        let place = match form {
            Form::Boxed(_) | Form::Variant => empty_result(form, scratch),
            _ => scratch.cast(),
        };
        call(place);
        match form {
            Form::Void => {}
            // Reading more than the engine wrote would stall.
            Form::Word(VariantType::Bool) => output.put_word(scratch.cast::<u8>().read().into()),
            Form::Word(_) => output.put_word((*scratch).word),
            Form::Flat(_) => output.put_components(scratch.cast()),
            _ => receive_slowly(output, counted, scratch),
        }
    }
}

/// # Safety
/// `scratch` must be free to write.
unsafe fn empty_result(form: Form, scratch: *mut Scratch) -> *mut c_void {
    let result = scratch.cast::<Variant>();
    // SAFETY: scratch has room for a Variant.
    unsafe {
        result.write(if let Form::Boxed(ty) = form { variant::empty(ty) } else { variant::nil() });
        if form == Form::Variant { result.cast() } else { variant::value_pointer(&*result) }
    }
}

/// # Safety
/// As for [`receive`], after the call.
unsafe fn receive_slowly(output: Output, counted: bool, scratch: *mut Scratch) {
    // SAFETY: the scratch holds a value of the form, which is moved out once.
    unsafe {
        match output.shape.form {
            Form::Text => output.put_text(text::adopt(scratch.cast::<GString>().read())),
            Form::Boxed(_) => {
                output.put_registers(&[Boxed::taking(&mut Held::moved_from(scratch.cast()))])
            }
            Form::Object => match Live::from_pointer((*scratch).object) {
                Some(object) if counted => {
                    let id = object.id();
                    let owner = variant::assemble(
                        VariantType::Object,
                        [id, object.pointer().expose_provenance() as u64],
                    );
                    output.put_registers(&[id, Boxed::allocate(owner)]);
                }
                object => output.put_object(object),
            },
            _ => {
                let is_put = output.put(Held::moved_from(scratch.cast())).is_ok();
                assert!(is_put, "anything is a Variant");
            }
        }
    }
}

pub fn method(op: &'static HostOp, target: Target, counted: bool) -> Operation {
    let inline = PointerCall::new(op, Callee::Method(target.receiver, target.addresses.clone()));
    let whole =
        accessors::accessor(op, target).unwrap_or_else(|target| any_method(op, target, counted));
    whole.inlined_as(inline)
}

fn any_method(op: &'static HostOp, target: Target, counted: bool) -> Operation {
    Operation::new(op, move |arguments, output| {
        let (method, object, arguments) = target.resolve(arguments)?;
        with_pointers(arguments, target.name, |pointers| {
            // SAFETY: the object is alive, and the compiler matched every type to the method's.
            unsafe {
                receive(output, counted, |result| method.call_exact(object, pointers, result))
            }
        })
    })
}

pub fn vararg_method(op: &'static HostOp, target: Target) -> Operation {
    let emits = target.class == "Object" && target.name == "emit_signal";
    let forwards = target.class == "Object" && ["call", "call_deferred"].contains(&&*target.name);
    let forwarder = forwards.then(|| StringName::from(target.name.as_str()));
    Operation::new(op, move |arguments, output| {
        let (method, object, rest) = target.resolve(arguments)?;
        let call = |object, variants: &[&Variant], result: &mut Held| {
            // SAFETY: the object is alive.
            let receiver = forwarder.as_ref().zip(unsafe { Live::from_pointer(object) });
            receiver
                .map_or(Ok(()), |(name, it)| signatures::check_on(it, name, variants))
                // SAFETY: the object is alive, and the compiler gave every fixed argument.
                .and_then(|()| unsafe { method.call(object, variants, result) })
                .map_err(|error| match variants {
                    // The engine counts the arguments of the method that is called in turn.
                    [method, passed @ ..] if forwards => {
                        refusal(&method.to_string(), None, passed, error)
                    }
                    _ => refusal(&target.name, None, variants, error),
                })
        };
        let mut result = Held::nil();
        with_variants(rest, |variants| call(object, variants, &mut result))?;
        if emits
            && let Some(written) =
                instances::written_signal_name(arguments.get(0), arguments.get(1))
        {
            let (_, object, rest) = target.resolve(arguments)?;
            with_variants(rest, |variants| {
                call(object, &[&[&written], &variants[1..]].concat(), &mut Held::nil())
            })?;
        }
        output.take(&mut result)
    })
}

pub fn builtin_method(
    op: &'static HostOp,
    owner: VariantType,
    name: Name,
    hash: u32,
    is_static: bool,
    vararg: bool,
) -> Operation {
    let Some(method) = BuiltinMethod::find(owner, &name, hash) else {
        return Operation::failing(op, missing(&name));
    };
    let first = usize::from(!is_static);
    let gives_variant = Api::running()
        .builtin(owner)
        .method(&name)
        .is_some_and(|it| it.result == EngineType::Variant);
    if gives_variant && !vararg && Shape::of(op.result).form != Form::Variant {
        return Operation::new(op, move |arguments, output| {
            let mut result = Held::nil();
            // SAFETY: the compiler matched every argument to the method's, which gives a Variant.
            with_pointers(arguments, name, |pointers| unsafe {
                let (value, count) = (pointers.read().cast_mut(), arguments.len() - first);
                method.call_exact(
                    value,
                    pointers.add(first),
                    count,
                    ptr::from_mut(result.room()).cast(),
                );
            })?;
            output.take(&mut result)
        });
    }
    if vararg {
        return Operation::new(op, move |arguments, output| {
            with_variants(arguments, |variants| {
                // SAFETY: such a method takes Variants, and gives the output's type.
                unsafe {
                    call_builtin(
                        method,
                        is_static,
                        variants.as_ptr().cast(),
                        arguments.len(),
                        output,
                    )
                };
            });
            Ok(())
        });
    }
    let whole = Operation::new(op, move |arguments, output| {
        // SAFETY: the compiler matched every type to the method's.
        with_pointers(
            arguments,
            name,
            #[inline(always)]
            |pointers| unsafe {
                call_builtin(method, is_static, pointers, arguments.len(), output);
            },
        )
    });
    whole.inlined_as(PointerCall::new(op, Callee::Builtin { address: method.address(), is_static }))
}

/// # Safety
/// The `count` pointers, the value among them, and the output must have the method's types.
#[inline(always)]
unsafe fn call_builtin(
    method: BuiltinMethod,
    is_static: bool,
    pointers: Pointers,
    count: usize,
    output: Output,
) {
    let first = usize::from(!is_static);
    // SAFETY: passed on to the caller. No builtin method gives a `Ref`.
    unsafe {
        let value = if is_static { ptr::null_mut() } else { pointers.read().cast_mut() };
        receive(output, false, |result| {
            method.call_exact(value, pointers.add(first), count - first, result)
        });
    }
}

pub fn utility(op: &'static HostOp, name: Name, hash: u32, vararg: bool) -> Operation {
    let Some(function) = Utility::find(&name, hash) else {
        return Operation::failing(op, missing(&name));
    };
    // SAFETY: the compiler matched every type to the function's, and none gives a `Ref`.
    let call = move |pointers: Pointers, count, output: Output| unsafe {
        receive(output, false, |result| function.call_exact(pointers, count, result));
    };
    if vararg {
        return Operation::new(op, move |arguments, output| {
            with_variants(arguments, |variants| {
                call(variants.as_ptr().cast(), arguments.len(), output)
            });
            Ok(())
        });
    }
    let whole = Operation::new(op, move |arguments, output| {
        with_pointers(arguments, name, |pointers| call(pointers, arguments.len(), output))
    });
    whole.inlined_as(PointerCall::new(op, Callee::Utility(function.address())))
}

pub fn constructor(op: &'static HostOp, index: u32) -> Operation {
    let (ty, name) = (op.result.variant_type(), Name::from(op.result.variant_type().name()));
    let Some(constructor) = Constructor::find(ty, index) else {
        return Operation::failing(op, missing(&name));
    };
    if matches!(Shape::of(op.result).form, Form::Flat(_)) {
        return Operation::new(op, move |arguments, output| {
            // SAFETY: the compiler matched the types, and what is made is of the output's.
            with_pointers(arguments, name, |pointers| unsafe {
                receive(output, false, |result| constructor.call_at(result, pointers));
            })
        })
        .inlined_as(PointerCall::new(op, Callee::Constructor(constructor.address())));
    }
    if matches!(Shape::of(op.result).form, Form::Boxed(_))
        && !Shape::of(op.result).is_typed_container()
    {
        return Operation::new(op, move |arguments, output| {
            // SAFETY: the compiler matched the types, and what is made is of the output's.
            with_pointers(arguments, name, |pointers| unsafe {
                output.put_registers(&[Boxed::allocate(constructor.call_exact(pointers))])
            })
        });
    }
    Operation::new(op, move |arguments, output| {
        let mut made = Held::new(variant::nil());
        with_pointers(arguments, name, |pointers| {
            // SAFETY: the compiler matched the types.
            made = Held::new(unsafe { constructor.call_exact(pointers) })
        })?;
        output.put(made)
    })
}

/// An operator between flat values and numbers that cannot fail, as dividing integers can.
pub fn operator(op: &'static HostOp, operator: Operator) -> Option<Operation> {
    let is_number = |ty: &EngineType| matches!(Shape::of(*ty).form, Form::Word(_) | Form::Flat(_));
    let [left, right] = op.params[..] else { return None };
    let described = &Api::running().builtin(left.variant_type()).members().operators;
    let is_exact = [left, right, op.result].iter().all(is_number)
        && !matches!(operator, Operator::Divide | Operator::Modulo)
        && left.variant_type().is_flat()
        && described
            .iter()
            .any(|it| (it.operator, it.right, it.result) == (operator, Some(right), op.result));
    let evaluator = is_exact
        .then(|| Evaluator::find(operator, left.variant_type(), right.variant_type()))??;
    let name = Name::from("the operator");
    Some(
        Operation::new(op, move |arguments, output| {
            // SAFETY: the operands and the result are of the operator's types.
            with_pointers(arguments, name, |pointers| unsafe {
                receive(output, false, |result| evaluator.call_exact(pointers, result));
            })
        })
        .inlined_as(PointerCall::new(op, Callee::Operator(evaluator.address()))),
    )
}
