//! Products of rotations and transforms, which would take the interpreter dozens of steps.
//!
//! Sums come in the engine's order, which makes the results equal to the last bit.

use turmeric_bytecode::{BinaryOp, Kind};
use turmeric_engine_api::{Action, EngineType, HostOp, Operator, VariantType};
use turmeric_runtime::shortcut::{Machine, Shortcut};

use crate::operations::operation::Operation;

pub fn choose(op: &'static HostOp, whole: Operation) -> Result<Operation, Operation> {
    use EngineType::Builtin;
    use VariantType::{Basis, Quaternion, Transform3D};
    match (&op.action, &op.params[..], op.result) {
        (
            Action::Operator(Operator::Multiply),
            &[Builtin(left), Builtin(right)],
            Builtin(result),
        ) if left == right && left == result => match left {
            Basis => Ok(whole.with_shortcut(Matrices::<9>)),
            Transform3D => Ok(whole.with_shortcut(Matrices::<12>)),
            Quaternion => Ok(whole.with_shortcut(Quaternions)),
            _ => Err(whole),
        },
        _ => Err(whole),
    }
}

/// The product of two arguments.
#[inline(always)]
fn product<M: Machine + ?Sized>(machine: &mut M, left: usize, right: usize) -> M::Word {
    let (left, right) = (machine.argument(left), machine.argument(right));
    machine.binary(BinaryOp::Mul, Kind::F32, left, right)
}

/// The sum of three products, of arguments that lie side by side with ones that are `step` apart.
#[inline(always)]
fn dot<M: Machine + ?Sized>(machine: &mut M, row: usize, column: usize, step: usize) -> M::Word {
    let first = product(machine, row, column);
    let second = product(machine, row + 1, column + step);
    let both = machine.binary(BinaryOp::Add, Kind::F32, first, second);
    let third = product(machine, row + 2, column + 2 * step);
    machine.binary(BinaryOp::Add, Kind::F32, both, third)
}

/// Of two values of this many registers: three rows, and then a transform's origin.
#[derive(Clone)]
struct Matrices<const WIDTH: usize>;

// SAFETY: it touches no memory.
unsafe impl<const WIDTH: usize> Shortcut for Matrices<WIDTH> {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        for row in 0..3 {
            for column in 0..3 {
                let element = dot(machine, 3 * row, WIDTH + column, 3);
                machine.give(3 * row + column, element);
            }
            if WIDTH == 12 {
                let (turned, origin) =
                    (dot(machine, 3 * row, WIDTH + 9, 1), machine.argument(9 + row));
                let moved = machine.binary(BinaryOp::Add, Kind::F32, turned, origin);
                machine.give(9 + row, moved);
            }
        }
        Some(())
    }
}

#[derive(Clone)]
struct Quaternions;

// SAFETY: it touches no memory.
unsafe impl Shortcut for Quaternions {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        use BinaryOp::{Add, Sub};
        let [x, y, z, w] = [0, 1, 2, 3];
        // Each component starts with the left's `w` times its own place in the right.
        let terms = [
            [(Add, x, w), (Add, y, z), (Sub, z, y)],
            [(Add, y, w), (Add, z, x), (Sub, x, z)],
            [(Add, z, w), (Add, x, y), (Sub, y, x)],
            [(Sub, x, x), (Sub, y, y), (Sub, z, z)],
        ];
        for (index, terms) in terms.into_iter().enumerate() {
            let mut sum = product(machine, w, 4 + index);
            for (op, left, right) in terms {
                let term = product(machine, left, 4 + right);
                sum = machine.binary(op, Kind::F32, sum, term);
            }
            machine.give(index, sum);
        }
        Some(())
    }
}
