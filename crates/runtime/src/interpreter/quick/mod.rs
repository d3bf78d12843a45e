//! Specialised operations for common instructions, and the choice among them.
//!
//! Each does the usual case only. For anything else, errors above all, it changes nothing and falls
//! back on the instruction's general form.

/// An operation's function. The body gives the next cursor, or `None` to fall back.
macro_rules! operation {
    (|$at:ident, $thread:pat_param| $body:expr) => {{
        #[inline(always)]
        unsafe fn attempt($at: Cursor, $thread: &Thread) -> Option<Cursor> {
            $body
        }
        unsafe fn run(at: Cursor, thread: &Thread) -> $crate::interpreter::Next {
            match attempt(at, thread) {
                Some(next) => $crate::interpreter::proceed(next, thread),
                None => $crate::interpreter::control::general(at, thread),
            }
        }
        run as $crate::interpreter::op::Run
    }};
}

/// Evaluates the body with a value as a constant, so that each choice gets code of its own. If the
/// value is none of the choices, the enclosing function gives `None`.
macro_rules! specialise {
    ($name:ident: $type:ty = $value:expr, [$($choice:expr),*], $body:expr) => {
        match $value {
            $(value if value == $choice => {
                const $name: $type = $choice;
                $body
            })*
            _ => return None,
        }
    };
}

mod calls;
mod memory;
mod natives;
mod numbers;
mod pairs;

use turmeric_bytecode::{Instruction, Operand, Pc, Reg};

pub(super) use self::calls::entry;
use super::lower::Lowering;
use super::{Cursor, Op, control};
use crate::{Slot, Thread};

pub(super) const NOTHING: Op = Op::new(operation!(|at, _| Some(at.next())), &[]);

pub(super) fn choose(lowering: &mut Lowering, pc: Pc) -> Op {
    let instruction = &lowering.function.code[pc as usize];
    if let Instruction::Defer { .. } | Instruction::Undefer { .. } = instruction {
        return NOTHING;
    }
    if let Instruction::Line {} = instruction {
        return super::observe::LINE;
    }
    let op = pairs::choose(lowering, pc, instruction)
        .or_else(|| numbers::choose(lowering, pc, instruction))
        .or_else(|| memory::choose(lowering, instruction))
        .or_else(|| calls::choose(lowering, instruction));
    op.unwrap_or_else(|| waiting(Op::new(control::general, &[]), control::results(instruction)))
}

/// Whether an operand is immediate, its register, and its bits.
fn split(operand: Operand) -> (bool, u16, Slot) {
    match operand {
        Operand::Reg(register) => (false, register.0, Slot::ZERO),
        Operand::Bits(bits) => (true, 0, Slot(bits)),
    }
}

/// Makes an operation one that a callee can return to.
fn waiting(mut op: Op, results: &[Reg]) -> Op {
    op.small[0] = results.first().map_or(0, |first| first.0);
    op.with_link(results.as_ptr())
}

/// Fills an operation's small fields from `first` on with registers, which must fit.
fn with_registers(mut op: Op, first: usize, registers: &[Reg]) -> Op {
    for (index, register) in registers.iter().enumerate() {
        op.small[first + index] = register.0;
    }
    op
}

/// Access to the fields of the operation at the cursor.
impl Cursor {
    #[inline(always)]
    unsafe fn small(self, field: usize) -> usize {
        (*self.op).small[field].into()
    }

    /// The register that a small field names.
    #[inline(always)]
    unsafe fn get(self, field: usize) -> Slot {
        *self.frame.0.add(self.small(field))
    }

    /// The registers that the small fields from `first` on name.
    #[inline(always)]
    unsafe fn get_all<const COUNT: usize>(self, first: usize) -> [Slot; COUNT] {
        std::array::from_fn(|index| self.get(first + index))
    }

    #[inline(always)]
    unsafe fn set(self, field: usize, value: impl Into<Slot>) {
        *self.frame.0.add(self.small(field)) = value.into();
    }

    /// Sets the register that the first small field names, and moves on.
    #[inline(always)]
    unsafe fn give(self, value: impl Into<Slot>) -> Option<Self> {
        self.set(0, value);
        Some(self.next())
    }

    #[inline(always)]
    unsafe fn value(self) -> Slot {
        (*self.op).value
    }

    /// The immediate, or else the register that a small field names.
    #[inline(always)]
    unsafe fn operand(self, is_immediate: bool, field: usize) -> Slot {
        if is_immediate { self.value() } else { self.get(field) }
    }

    #[inline(always)]
    unsafe fn jump(self) -> Self {
        Self { op: (*self.op).link.cast(), ..self }
    }
}
