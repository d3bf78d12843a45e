//! Variants that hold numbers or small vectors, and names.

use std::marker::PhantomData;

use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};
use turmeric_engine_api::{Action, EngineType, HostOp, Operator, VariantType};
use turmeric_godot_ffi::variant::{self, DATA};
use turmeric_runtime::shortcut::{Machine, Shortcut, Width};

use super::plain::{Plain, signed};
use crate::heap::Boxed;
use crate::operations::operation::Operation;

pub fn choose(op: &'static HostOp, whole: Operation) -> Result<Operation, Operation> {
    use EngineType::{Builtin, Variant};
    Ok(match (&op.action, &op.params[..], op.result) {
        (Action::Truth | Action::TruthOfResult, [Variant], _) => whole.with_shortcut(Truth),
        (Action::Convert, &[Builtin(ty)], Variant) if variant::is_word(ty) => {
            whole.with_shortcut(Pack(ty))
        }
        (Action::Convert, [Variant], Builtin(ty)) if variant::is_word(ty) => {
            whole.with_shortcut(Unpack(ty))
        }
        (Action::Convert, [Variant], Builtin(ty)) => {
            with_plain!(ty, P => whole.with_shortcut(Unbox::<P>(ty, PhantomData)), return Err(whole))
        }
        (
            &Action::Operator(operator @ (Operator::Equal | Operator::NotEqual)),
            [EngineType::STRING_NAME, EngineType::STRING_NAME],
            EngineType::BOOL,
        ) => whole.with_shortcut(SameName(operator == Operator::Equal)),
        (&Action::Operator(operator), &[left, right], result) => {
            return arithmetic(operator, [left, right], result, whole);
        }
        _ => return Err(whole),
    })
}

/// Of null, a `bool` or an `int`.
#[derive(Clone)]
struct Truth;

// SAFETY: it touches no memory.
unsafe impl Shortcut for Truth {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let (ty, last) = (machine.argument(0), machine.constant(VariantType::Int as u64));
        machine.require_that(ty, Comparison::LeUnsigned, last)?;
        let (word, zero) = (machine.argument(1), machine.constant(0));
        let truth = machine.compare(Comparison::Ne, Kind::Int, word, zero);
        machine.give(0, truth);
        Some(())
    }
}

/// A value that fits a word, as a Variant.
#[derive(Clone)]
struct Pack(VariantType);

// SAFETY: it touches no memory, and such a Variant has no box.
unsafe impl Shortcut for Pack {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let mut word = machine.argument(0);
        if self.0.is_flat() {
            let (low, high) =
                (machine.with(BinaryOp::And, word, u32::MAX.into()), machine.argument(1));
            let high = machine.with(BinaryOp::Shl, high, 32);
            word = machine.binary(BinaryOp::Or, Kind::Int, low, high);
        }
        machine.give_constant(0, self.0 as u64);
        machine.give(1, word);
        machine.give_constant(2, 0);
        Some(())
    }
}

/// The reverse. An `int` also gives a `float`.
#[derive(Clone)]
struct Unpack(VariantType);

// SAFETY: it touches no memory.
unsafe impl Shortcut for Unpack {
    const WAYS: usize = 2;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        let (ty, mut word) = (machine.argument(0), machine.argument(1));
        if way == 1 {
            (self.0 == VariantType::Float).then_some(())?;
            machine.require_equal(ty, VariantType::Int as u64)?;
            word = machine.unary(UnaryOp::Convert, Kind::Int, Kind::F64, word);
        } else {
            machine.require_equal(ty, self.0 as u64)?;
        }
        if self.0.is_flat() {
            let is_integer = self.0 == VariantType::Vector2i;
            let high =
                machine.with(if is_integer { BinaryOp::Sar } else { BinaryOp::Shr }, word, 32);
            machine.give(1, high);
            word = if is_integer {
                signed(machine, word)
            } else {
                machine.with(BinaryOp::And, word, u32::MAX.into())
            };
        }
        machine.give(0, word);
        Some(())
    }
}

/// A larger value that lies in a boxed Variant.
#[derive(Clone)]
struct Unbox<P>(VariantType, PhantomData<P>);

// SAFETY: the box holds a Variant of the type that the first register says.
unsafe impl<P: Plain> Shortcut for Unbox<P> {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let (ty, boxed) = (machine.argument(0), machine.argument(2));
        machine.require_equal(ty, self.0 as u64)?;
        machine.require(boxed)?;
        P::read(machine, boxed, Boxed::VARIANT + DATA);
        Some(())
    }
}

/// Whether two names are equal, or else whether they differ. The engine interns them.
#[derive(Clone)]
struct SameName(bool);

// SAFETY: each box holds a `StringName`, which is one pointer.
unsafe impl Shortcut for SameName {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let boxes = [0, 1].map(|index| machine.argument(index));
        boxes.iter().try_for_each(|&boxed| machine.require(boxed))?;
        let [left, right] =
            boxes.map(|boxed| machine.load(Width::POINTER, boxed, Boxed::VARIANT + DATA));
        let answer = machine.compare(
            if self.0 { Comparison::Eq } else { Comparison::Ne },
            Kind::Int,
            left,
            right,
        );
        machine.give(0, answer);
        Some(())
    }
}

#[derive(Clone, Copy)]
enum Step {
    Test(Comparison),
    Sum(BinaryOp),
}

const STEPS: [(Operator, Step); 11] = [
    (Operator::Equal, Step::Test(Comparison::Eq)),
    (Operator::NotEqual, Step::Test(Comparison::Ne)),
    (Operator::Less, Step::Test(Comparison::Lt)),
    (Operator::LessEqual, Step::Test(Comparison::Le)),
    (Operator::Greater, Step::Test(Comparison::Gt)),
    (Operator::GreaterEqual, Step::Test(Comparison::Ge)),
    (Operator::Add, Step::Sum(BinaryOp::Add)),
    (Operator::Subtract, Step::Sum(BinaryOp::Sub)),
    (Operator::Multiply, Step::Sum(BinaryOp::Mul)),
    (Operator::Divide, Step::Sum(BinaryOp::Div)),
    (Operator::Modulo, Step::Sum(BinaryOp::Mod)),
];

fn arithmetic(
    operator: Operator,
    operands: [EngineType; 2],
    result: EngineType,
    whole: Operation,
) -> Result<Operation, Operation> {
    let is_number = |ty| matches!(ty, EngineType::Variant | EngineType::INT | EngineType::FLOAT);
    let fits = |&(listed, step): &(Operator, Step)| {
        let gives =
            if matches!(step, Step::Test(_)) { EngineType::BOOL } else { EngineType::Variant };
        listed == operator && result == gives && operands.into_iter().all(is_number)
    };
    let types = operands.map(|ty| ty.variant_type());
    macro_rules! choices {
        ($($index:literal)*) => {
            match STEPS.iter().position(fits) {
                $(Some($index) => Ok(whole.with_shortcut(Arithmetic::<$index>(types))),)*
                _ => Err(whole),
            }
        };
    }
    choices!(0 1 2 3 4 5 6 7 8 9 10)
}

/// One of the [`STEPS`] on two operands, each an `int`, a `float` or, for `Nil`, a Variant.
#[derive(Clone)]
struct Arithmetic<const STEP: usize>([VariantType; 2]);

// SAFETY: it touches no memory, and a number has no box.
unsafe impl<const STEP: usize> Shortcut for Arithmetic<STEP> {
    const WAYS: usize = 4;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        use VariantType::{Float, Int, Nil};
        let (types, step) =
            ([[Int, Int], [Float, Float], [Float, Int], [Int, Float]][way], STEPS[STEP].1);
        let is_possible = |side: usize| self.0[side] == Nil || self.0[side] == types[side];
        let is_defined = way == 0 || !matches!(step, Step::Sum(BinaryOp::Mod));
        (is_possible(0) && is_possible(1) && is_defined).then_some(())?;
        let (kind, ty) = if way == 0 { (Kind::Int, Int) } else { (Kind::F64, Float) };
        let mut next = 0;
        let mut operand = |side: usize| {
            let mut word = machine.argument(next);
            if self.0[side] == Nil {
                machine.require_equal(word, types[side] as u64)?;
                word = machine.argument(next + 1);
                next += 2;
            }
            next += 1;
            Some(if types[side] == ty {
                word
            } else {
                machine.unary(UnaryOp::Convert, Kind::Int, kind, word)
            })
        };
        let (left, right) = (operand(0)?, operand(1)?);
        match step {
            Step::Test(test) => {
                let holds = machine.compare(test, kind, left, right);
                machine.give(0, holds);
            }
            Step::Sum(op) => {
                let zero = machine.constant(0);
                if matches!(op, BinaryOp::Div | BinaryOp::Mod) && way == 0 {
                    machine.require_that(right, Comparison::Gt, zero)?;
                }
                let result = machine.binary(op, kind, left, right);
                machine.give_constant(0, ty as u64);
                machine.give(1, result);
                machine.give(2, zero);
            }
        }
        Some(())
    }
}
