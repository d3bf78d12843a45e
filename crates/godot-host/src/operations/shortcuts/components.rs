//! `x`, `y` and `z` of a Variant that holds a `Vector2` or a `Vector3`, as in `$Sprite.position.x`.

use turmeric_bytecode::{BinaryOp, Kind, UnaryOp};
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::variant::DATA;
use turmeric_runtime::shortcut::{Machine, Shortcut, Width};

use crate::heap::Boxed;
use crate::operations::operation::Operation;

pub fn choose(op: &'static HostOp, whole: Operation) -> Result<Operation, Operation> {
    use EngineType::Variant;
    let (Action::Get { name, .. } | Action::GetOrCall { name, .. } | Action::Set { name, .. }) =
        op.action
    else {
        return Err(whole);
    };
    let Some(index) = ["x", "y", "z"].iter().position(|it| name == *it) else { return Err(whole) };
    match (&op.params[..], op.result) {
        ([Variant], ty @ (Variant | EngineType::FLOAT)) => {
            Ok(whole.with_shortcut(Read { index, is_variant: ty == Variant }))
        }
        (&[Variant, ty @ (Variant | EngineType::FLOAT)], Variant) if index < 2 => {
            Ok(whole.with_shortcut(Write { index, is_variant: ty == Variant }))
        }
        _ => Err(whole),
    }
}

/// Gives a `float`, or a Variant of one.
#[derive(Clone)]
struct Read {
    index: usize,
    is_variant: bool,
}

// SAFETY: a `Vector2` lies in the second register, and a `Vector3` in the box.
unsafe impl Shortcut for Read {
    const WAYS: usize = 2;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        let (ty, word, boxed) = (machine.argument(0), machine.argument(1), machine.argument(2));
        let bits = if way == 0 {
            (self.index < 2).then_some(())?;
            machine.require_equal(ty, VariantType::Vector2 as u64)?;
            machine.with(BinaryOp::Shr, word, 32 * self.index as u64)
        } else {
            machine.require_equal(ty, VariantType::Vector3 as u64)?;
            machine.require(boxed)?;
            machine.load(Width::U32, boxed, Boxed::VARIANT + DATA + 4 * self.index as isize)
        };
        let number = machine.unary(UnaryOp::Convert, Kind::F32, Kind::F64, bits);
        machine.give(usize::from(self.is_variant), number);
        if self.is_variant {
            machine.give_constant(0, VariantType::Float as u64);
            machine.give_constant(2, 0);
        }
        Some(())
    }
}

/// Gives a `Vector2` with a component replaced by a `float`, or by a Variant of one.
#[derive(Clone)]
struct Write {
    index: usize,
    is_variant: bool,
}

// SAFETY: it touches no memory, and a `Vector2` has no box.
unsafe impl Shortcut for Write {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let (ty, word, mut number) =
            (machine.argument(0), machine.argument(1), machine.argument(3));
        machine.require_equal(ty, VariantType::Vector2 as u64)?;
        if self.is_variant {
            machine.require_equal(number, VariantType::Float as u64)?;
            number = machine.argument(4);
        }
        let (bits, shift) =
            (machine.unary(UnaryOp::Convert, Kind::F64, Kind::F32, number), 32 * self.index as u64);
        let new = machine.with(BinaryOp::Shl, bits, shift);
        let kept = machine.with(BinaryOp::And, word, !(u64::from(u32::MAX) << shift));
        let word = machine.binary(BinaryOp::Or, Kind::Int, kept, new);
        machine.give(0, ty);
        machine.give(1, word);
        machine.give_constant(2, 0);
        Some(())
    }
}
