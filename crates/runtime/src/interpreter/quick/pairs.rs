//! Two steps of arithmetic as one operation, which saves a dispatch. Where the second step takes
//! the first's result, it need not wait for that to come back from memory either.

use turmeric_bytecode::BinaryOp::{self, Add, Div, Mul, Sub};
use turmeric_bytecode::Kind::{self, F32, F64, Int};
use turmeric_bytecode::{Instruction, Operand, Pc, UnaryOp};

use super::split;
use crate::interpreter::lower::Lowering;
use crate::interpreter::{Cursor, Op, arithmetic};
use crate::{Slot, Thread};

/// Where each operand comes from. An operation has room for one immediate.
#[derive(Clone, Copy, PartialEq)]
struct Sources {
    first_is_immediate: bool,
    second_left: Source,
    second_right: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Register,
    Immediate,
    FirstResult,
}

const fn sources(first_is_immediate: bool, second_left: Source, second_right: Source) -> Sources {
    Sources { first_is_immediate, second_left, second_right }
}

/// The second step keeps an operation of its own, for jumps to it.
pub(super) fn choose(lowering: &Lowering, pc: Pc, instruction: &Instruction) -> Option<Op> {
    of_one_kind(lowering, pc, instruction).or_else(|| narrowed(lowering, pc, instruction))
}

/// A `float` that is computed and then made a `float32`, as every factor of a vector is.
fn narrowed(lowering: &Lowering, pc: Pc, instruction: &Instruction) -> Option<Op> {
    let &Instruction::Binary { op, left, right, dst } = instruction else { return None };
    let &Instruction::Unary { op: UnaryOp::Convert, src, dst: narrow } = lowering.plain(pc + 1)?
    else {
        return None;
    };
    let kinds = &lowering.function.registers;
    if src != dst || kinds[dst.index()] != F64 || kinds[narrow.index()] != F32 {
        return None;
    }
    let (is_immediate, right, value) = split(right);
    let run = specialise!(IMMEDIATE: bool = is_immediate, [false, true], {
        specialise!(OP: BinaryOp = op, [Add, Sub, Mul, Div], operation!(|at, _| {
            let wide = arithmetic::binary(OP, F64, at.get(1), at.operand(IMMEDIATE, 2))?;
            at.set(0, wide);
            at.set(3, wide.f64() as f32);
            Some(at.next().next())
        }))
    });
    Some(Op::new(run, &[dst.0, left.0, right, narrow.0]).with_value(value))
}

/// The small fields are each step's destination, left and right.
fn of_one_kind(lowering: &Lowering, pc: Pc, instruction: &Instruction) -> Option<Op> {
    use Source::*;
    let &Instruction::Binary { op: first, left, right, dst } = instruction else { return None };
    let &Instruction::Binary { op: second, left: next_left, right: next_right, dst: next_dst } =
        lowering.plain(pc + 1)?
    else {
        return None;
    };
    let kinds = &lowering.function.registers;
    let kind = Some(kinds[dst.index()]).filter(|&kind| kind == kinds[next_dst.index()])?;
    let source = |operand| match operand {
        Operand::Reg(register) if register == dst => FirstResult,
        Operand::Reg(_) => Register,
        Operand::Bits(_) => Immediate,
    };
    let (is_immediate, right, value) = split(right);
    let chosen = sources(is_immediate, source(Operand::Reg(next_left)), source(next_right));
    let (_, next_right, next_value) = split(next_right);

    let run = specialise!(
        SOURCES: Sources = chosen,
        [
            sources(false, Register, Register), sources(true, Register, Register),
            sources(false, FirstResult, Register), sources(true, FirstResult, Register),
            sources(false, Register, FirstResult), sources(true, Register, FirstResult),
            sources(false, Register, Immediate), sources(false, FirstResult, Immediate)
        ],
        specialise!(KIND: Kind = kind, [Int, F64, F32], {
            specialise!(FIRST: BinaryOp = first, [Add, Sub, Mul], {
                specialise!(SECOND: BinaryOp = second, [Add, Sub, Mul], {
                    operation!(|at, _| both(at, SOURCES, KIND, [FIRST, SECOND]))
                })
            })
        })
    );
    let op = Op::new(run, &[dst.0, left.0, right, next_dst.0, next_left.0, next_right]);
    Some(op.with_value(if is_immediate { value } else { next_value }))
}

#[inline(always)]
unsafe fn both(at: Cursor, sources: Sources, kind: Kind, ops: [BinaryOp; 2]) -> Option<Cursor> {
    let right = at.operand(sources.first_is_immediate, 2);
    let result = arithmetic::binary(ops[0], kind, at.get(1), right)?;
    at.set(0, result);
    let take = |source, field| -> Slot {
        if source == Source::FirstResult {
            result
        } else {
            at.operand(source == Source::Immediate, field)
        }
    };
    let (left, right) = (take(sources.second_left, 4), take(sources.second_right, 5));
    at.set(3, arithmetic::binary(ops[1], kind, left, right)?);
    Some(at.next().next())
}
