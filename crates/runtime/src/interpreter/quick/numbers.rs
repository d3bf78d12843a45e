//! Operations on numbers, and jumps.

use turmeric_bytecode::Kind::{F32, F64, Int};
use turmeric_bytecode::{BinaryOp, Comparison, Instruction, Kind, Operand, Pc, Reg, UnaryOp};

use super::split;
use crate::interpreter::lower::Lowering;
use crate::interpreter::op::Run;
use crate::interpreter::{Cursor, Next, Op, arithmetic, proceed};
use crate::{Slot, Thread, to_index};

/// Evaluates the body with `TEST` and `KIND` constant. References are compared as integers.
macro_rules! for_test {
    ($test_name:ident = $test:expr, $kind_name:ident = $kind:expr, $body:expr) => {{
        use Comparison::*;
        match $kind {
            F64 | F32 => specialise!($kind_name: Kind = $kind, [F64, F32], {
                specialise!($test_name: Comparison = $test, [Eq, Ne, Lt, Le, Gt, Ge], $body)
            }),
            _ => {
                const $kind_name: Kind = Int;
                specialise!(
                    $test_name: Comparison = $test,
                    [Eq, Ne, Lt, Le, Gt, Ge, LtUnsigned, LeUnsigned, SameText],
                    $body
                )
            }
        }
    }};
}

/// A conditional jump's function. Each way has its own jump to the next operation, which the
/// processor predicts, so that nothing waits for the test.
macro_rules! branching {
    (|$at:ident| $is_taken:expr, $otherwise:expr) => {{
        unsafe fn run($at: Cursor, thread: &Thread) -> Next {
            if $is_taken {
                proceed($at.jump(), thread)
            } else {
                keep_apart();
                proceed($otherwise, thread)
            }
        }
        run as Run
    }};
}

/// Stops the optimiser from merging two paths into a conditional move.
#[inline(always)]
fn keep_apart() {
    // SAFETY: it does nothing.
    #[cfg(threaded)]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

pub(super) fn choose(lowering: &mut Lowering, pc: Pc, instruction: &Instruction) -> Option<Op> {
    let kinds = &lowering.function.registers;
    let kind = |register: Reg| kinds[register.index()];
    match *instruction {
        Instruction::Move { src: Operand::Reg(src), dst } | Instruction::Take { src, dst } => {
            Some(Op::new(operation!(|at, _| at.give(at.get(1))), &[dst.0, src.0]))
        }
        Instruction::Move { src: Operand::Bits(bits), dst } => Some(constant(Slot(bits), dst)),
        Instruction::Constant { constant: id, dst } => {
            Some(constant(lowering.code.linked().constant(id), dst))
        }
        Instruction::Unary { op, src, dst } => {
            Some(Op::new(unary(op, kind(src), kind(dst))?, &[dst.0, src.0]))
        }
        Instruction::Binary { op, left, right, dst } => {
            let (is_immediate, right, value) = split(right);
            let plain = Op::new(binary(op, kind(dst), is_immediate)?, &[dst.0, left.0, right]);
            Some(count_and_branch(lowering, pc, instruction).unwrap_or(plain.with_value(value)))
        }
        Instruction::Compare { test, left, right, dst } => {
            let (is_immediate, right, value) = split(right);
            let run = specialise!(IMMEDIATE: bool = is_immediate, [false, true], {
                for_test!(TEST = test, KIND = kind(left), operation!(|at, _| {
                    at.give(arithmetic::compare(TEST, KIND, at.get(1), at.operand(IMMEDIATE, 2)))
                }))
            });
            Some(Op::new(run, &[dst.0, left.0, right]).with_value(value))
        }
        Instruction::Jump { target } => Some(
            Op::new(operation!(|at, _| Some(at.jump())), &[]).with_link(lowering.target(target)),
        ),
        Instruction::Branch { test, left, right, when, target } => {
            let (is_immediate, right, value) = split(right);
            let run = specialise!(IMMEDIATE: bool = is_immediate, [false, true], {
                specialise!(WHEN: bool = when, [false, true], {
                    for_test!(TEST = test, KIND = kind(left), branching!(
                        |at| arithmetic::compare(TEST, KIND, at.get(0), at.operand(IMMEDIATE, 1)) == WHEN,
                        at.next()
                    ))
                })
            });
            Some(
                Op::new(run, &[left.0, right]).with_value(value).with_link(lowering.target(target)),
            )
        }
        Instruction::Switch { index, ref targets, .. } => {
            let run = operation!(|at, _| {
                let table = (*at.op).link.cast::<*const Op>();
                Some(Cursor {
                    op: *table.add(to_index(at.get(0).int()).min(at.value().size())),
                    ..at
                })
            });
            let table = lowering.table(instruction.targets());
            Some(Op::new(run, &[index.0]).with_value(Slot(targets.len() as u64)).with_link(table))
        }
        _ => None,
    }
}

fn constant(value: Slot, dst: Reg) -> Op {
    Op::new(operation!(|at, _| at.give(at.value())), &[dst.0]).with_value(value)
}

fn unary(op: UnaryOp, from: Kind, to: Kind) -> Option<Run> {
    use UnaryOp::*;
    Some(specialise!(
        CASE: (UnaryOp, Kind, Kind) = (op, from, to),
        [
            (Neg, Int, Int), (Neg, F64, F64), (Neg, F32, F32), (Not, Int, Int), (CountOnes, Int, Int),
            (Sqrt, F64, F64), (Sqrt, F32, F32), (Abs, F64, F64), (Abs, F32, F32),
            (Floor, F64, F64), (Floor, F32, F32), (Ceil, F64, F64), (Ceil, F32, F32),
            (Convert, Int, F64), (Convert, Int, F32), (Convert, F64, Int), (Convert, F32, Int),
            (Convert, F64, F32), (Convert, F32, F64), (Bits, F64, Int), (Bits, Int, F64),
            (SignExtend(8), Int, Int), (SignExtend(16), Int, Int), (SignExtend(32), Int, Int),
            (ZeroExtend(8), Int, Int), (ZeroExtend(16), Int, Int), (ZeroExtend(32), Int, Int)
        ],
        operation!(|at, _| at.give(arithmetic::unary(CASE.0, CASE.1, CASE.2, at.get(1))?))
    ))
}

fn binary(op: BinaryOp, kind: Kind, is_immediate: bool) -> Option<Run> {
    use BinaryOp::*;
    Some(specialise!(IMMEDIATE: bool = is_immediate, [false, true], specialise!(
        CASE: (BinaryOp, Kind) = (op, kind),
        [
            (Add, Int), (Sub, Int), (Mul, Int), (Div, Int), (Mod, Int), (DivUnsigned, Int),
            (ModUnsigned, Int), (And, Int), (Or, Int), (Xor, Int), (Shl, Int), (Shr, Int), (Sar, Int),
            (Add, F64), (Sub, F64), (Mul, F64), (Div, F64), (Add, F32), (Sub, F32), (Mul, F32), (Div, F32)
        ],
        operation!(|at, _| {
            at.give(arithmetic::binary(CASE.0, CASE.1, at.get(1), at.operand(IMMEDIATE, 2))?)
        })
    )))
}

/// The end of a counted loop: a small step of an integer, and the test of it that follows.
fn count_and_branch(lowering: &Lowering, pc: Pc, instruction: &Instruction) -> Option<Op> {
    use Comparison::*;
    let Instruction::Binary { op, left: counter, right: Operand::Bits(step), dst } = *instruction
    else {
        return None;
    };
    let &Instruction::Branch { test, left, right, when, target } = lowering.plain(pc + 1)? else {
        return None;
    };
    let step = match op {
        BinaryOp::Add => i16::try_from(step as i64).ok()?,
        BinaryOp::Sub => i16::try_from(step as i64).ok()?.checked_neg()?,
        _ => return None,
    };
    if left != dst || lowering.function.registers[dst.index()] != Int {
        return None;
    }
    let (is_immediate, right, value) = split(right);
    let run = specialise!(IMMEDIATE: bool = is_immediate, [false, true], {
        specialise!(WHEN: bool = when, [false, true], {
            specialise!(TEST: Comparison = test, [Eq, Ne, Lt, Le, Gt, Ge], branching!(
                |at| {
                    let count = Slot::from(at.get(1).int().wrapping_add((at.small(3) as i16).into()));
                    at.set(0, count);
                    arithmetic::compare(TEST, Int, count, at.operand(IMMEDIATE, 2)) == WHEN
                },
                at.next().next()
            ))
        })
    });
    let op = Op::new(run, &[dst.0, counter.0, right, step as u16]);
    Some(op.with_value(value).with_link(lowering.target(target)))
}
