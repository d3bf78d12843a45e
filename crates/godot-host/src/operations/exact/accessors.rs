//! Engine methods that only give, or only take, one number or one vector of floats. Most properties
//! are read and written so, and knowing the width spares them the general call's loops.

use std::ptr;

use turmeric_bytecode::Kind;
use turmeric_engine_api::{HostOp, Receiver, VariantType};

use super::target::Target;
use crate::heap::Register;
use crate::operations::operation::Operation;
use crate::values::{Form, Shape};

/// A value as the engine lays it out. It is moved in whole words, since a processor stalls on
/// reading a word that was just written in halves.
type Packed = [u64; 2];

#[inline(always)]
fn pack<const WIDTH: usize>(registers: &[Register]) -> Packed {
    let at = |index: usize| if index < WIDTH { u64::from(registers[index] as u32) } else { 0 };
    if WIDTH == 1 { [registers[0], 0] } else { [at(0) | at(1) << 32, at(2) | at(3) << 32] }
}

#[inline(always)]
fn unpack<const WIDTH: usize>(packed: &Packed) -> [Register; WIDTH] {
    std::array::from_fn(|index| match WIDTH {
        1 => packed[0],
        // SAFETY: there are four components, and no more are asked for.
        _ => unsafe { packed.as_ptr().cast::<u32>().add(index).read() }.into(),
    })
}

/// The operation for a method, or the method back if it is no such accessor.
pub fn accessor(op: &'static HostOp, target: Target) -> Result<Operation, Target> {
    let params = &op.params[usize::from(matches!(target.receiver, Receiver::First))..];
    let (ty, is_getter) = match (params, Shape::of(op.result).form) {
        ([], _) => (op.result, true),
        (&[only], Form::Void) => (only, false),
        _ => return Err(target),
    };
    let width = match Shape::of(ty).form {
        Form::Word(VariantType::Bool) if is_getter => return Err(target),
        Form::Word(_) => 1,
        Form::Flat(flat) if flat.kinds().iter().all(|&kind| kind == Kind::F32) => {
            flat.kinds().len()
        }
        _ => return Err(target),
    };
    let make = match (width, is_getter) {
        (1, true) => getter::<1>,
        (2, true) => getter::<2>,
        (3, true) => getter::<3>,
        (4, true) => getter::<4>,
        (1, false) => setter::<1>,
        (2, false) => setter::<2>,
        (3, false) => setter::<3>,
        (4, false) => setter::<4>,
        _ => return Err(target),
    };
    Ok(make(op, target))
}

fn getter<const WIDTH: usize>(op: &'static HostOp, target: Target) -> Operation {
    Operation::new(op, move |arguments, output| {
        let (method, object, _) = target.resolve(arguments)?;
        let mut result = Packed::default();
        // SAFETY: the object is alive, and the method gives a value of this width, which fits.
        unsafe {
            method.call_exact(object, ptr::null(), result.as_mut_ptr().cast());
            output.put_registers(&unpack::<WIDTH>(&result));
        }
        Ok(())
    })
}

fn setter<const WIDTH: usize>(op: &'static HostOp, target: Target) -> Operation {
    Operation::new(op, move |arguments, _| {
        let (method, object, arguments) = target.resolve(arguments)?;
        let value = pack::<WIDTH>(arguments.get(0).registers());
        // SAFETY: the object is alive, and the method takes one such value and gives nothing.
        unsafe { method.call_exact(object, &value.as_ptr().cast(), ptr::null_mut()) };
        Ok(())
    })
}
