//! The graph's operations.

use turmeric_bytecode::{
    BinaryOp, Comparison, ConstantId, ExternId, GlobalIndex, HandlerId, HostId, Kind, NativeId,
    UnaryOp,
};
use turmeric_ir::Conduct;
use turmeric_ir::Manner;

use super::{Graph, Inst};
use crate::program::RoutineId;

/// An operation. Unless described here, it is the bytecode instruction of the same name, with
/// the registers that it reads as operands, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Puts a value in a register of its own.
    Copy,
    /// A copy of a reference, with a count of its own.
    Share,
    Retain,
    Release,
    /// Does nothing, but its operands must live until here.
    Keep,
    /// From here to the next `Keep`, the operands are this watch and those outside it.
    Observe(u32),
    Line,

    Unary(UnaryOp),
    Binary(BinaryOp),
    Compare(Comparison),
    Call(Target),

    Record {
        tag: u32,
    },
    Closure(RoutineId),
    /// Reads one slot, or none. It stays when unused if it is `checked`, for it may have to fail.
    Load {
        space: Space,
        slot: u32,
        checked: bool,
    },
    /// Writes slots from this one on. With `runs_code`, releasing what they held may do so.
    Store {
        space: Space,
        slot: u32,
        runs_code: bool,
    },

    VecOf {
        stride: u16,
        refs: u16,
        count: u32,
    },
    VecFilled,
    VecCopy,
    VecPush,
    VecPop {
        runs_code: bool,
    },
    VecTruncate {
        runs_code: bool,
    },

    Defer,
    Undefer,
    Catch,
    Handle(HandlerId),
    Perform {
        effect: u32,
        name: ConstantId,
    },
    Handled {
        effect: u32,
    },
    Discontinue,
    GenNew,
    GenAdvance,
    GenCurrent,
    Yield,
    Spawn,
    Await,

    Jump,
    /// Goes to the first successor if the test holds, and otherwise to the second.
    Branch(Comparison),
    /// The last successor is the default.
    Switch,
    Return,
    TailCall(Target),
    /// A tail call from a frame that still owns references: so many of the last operands. Until
    /// references are counted, those are the ones that must outlive the call.
    TailCallReleasing(Target, u32),
    /// Takes this many strings, then this much payload. Further operands must only be alive.
    Panic {
        message: u8,
        payload: u8,
    },
}

/// What a call calls. A closure or a continuation is the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Routine(RoutineId),
    Closure,
    Continuation,
    Method(u32),
    Extern(ExternId, Conduct),
    /// A `quiet` native changes nothing that scripts can read, and runs none of their code.
    Native {
        id: NativeId,
        quiet: bool,
    },
    Host(HostId, Manner),
}

/// Where slots are. The first operands of a load or a store say which object is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// In a record that never changes.
    Frozen,
    Capture,
    /// In a heap struct or a variable's cell.
    Shared,
    Global(GlobalIndex),
    State,
    /// In a vector, at an index.
    Element {
        stride: u16,
    },
}

impl Space {
    /// The count of operands that name the object.
    pub fn address_len(self) -> usize {
        match self {
            Self::Global(_) => 0,
            Self::Element { .. } => 2,
            Self::Frozen | Self::Capture | Self::Shared | Self::State => 1,
        }
    }
}

impl Op {
    /// The routine that the operation names.
    pub fn routine(self) -> Option<RoutineId> {
        match self {
            Self::Closure(routine)
            | Self::Call(Target::Routine(routine))
            | Self::TailCall(Target::Routine(routine)) => Some(routine),
            _ => None,
        }
    }

    /// Whether the references that it gives are borrowed from memory.
    pub fn is_load(self) -> bool {
        matches!(self, Self::Load { .. } | Self::GenCurrent) || self.is_lookup()
    }

    /// Whether it is a host operation that lends its result.
    pub fn is_lookup(self) -> bool {
        matches!(self, Self::Call(Target::Host(_, Manner::Lending)))
    }

    /// The first operand whose count the operation takes. It takes those of the rest as well.
    pub fn consumes_from(self) -> Option<usize> {
        use Op::*;
        match self {
            Record { .. } | Closure(_) | VecOf { .. } | Yield | Return => Some(0),
            VecPush => Some(1),
            Store { space, .. } => Some(space.address_len()),
            _ => None,
        }
    }
}

impl Graph {
    /// Whether an instruction can neither fail nor be noticed, so that it may go if unused.
    pub fn is_removable(&self, inst: &Inst) -> bool {
        use {BinaryOp::*, UnaryOp::*};
        match inst.op {
            Op::Unary(op) => !matches!(op, VecLen | Resumable | GenDone | FutureDone),
            Op::Binary(Div | Mod | DivUnsigned | ModUnsigned) => {
                let divisor = self[inst.args][1];
                self.kind(divisor) != Kind::Int || matches!(self.as_bits(divisor), Some(1..))
            }
            Op::Load { checked, .. } => !checked,
            Op::Copy | Op::Binary(_) | Op::Compare(_) | Op::Handled { .. } => true,
            Op::Record { .. } | Op::Closure(_) | Op::VecOf { .. } => true,
            _ => false,
        }
    }
}
