//! What instructions are made of: registers, immediates, operators and callees.

use crate::{ExternId, FunctionId, HostId, NativeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Reg(pub u16);

impl Reg {
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

pub type Regs = Box<[Reg]>;

/// An index into a function's instructions.
pub type Pc = u32;

/// How an instruction uses a register. Ownership concerns only `Ref` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Reads, and takes the count that the register owns.
    Consume,
    /// Reads, and leaves the register owning.
    Acquire,
    /// Writes a borrowed value.
    Write,
    /// Writes an owned value.
    Produce,
}

impl Access {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::Produce)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// The bits of a value of the kind that is wanted. The only such `Ref` is 0, null.
    Bits(u64),
}

/// An operation on two values of the destination's kind. Integers have 64 bits, and wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// On integers it truncates, and fails if the divisor is zero.
    Div,
    /// This and the rest take only integers. The result has the dividend's sign.
    Mod,
    DivUnsigned,
    ModUnsigned,
    And,
    Or,
    Xor,
    /// Shift counts are taken modulo 64.
    Shl,
    /// Shifts zeros in.
    Shr,
    /// Shifts the sign in.
    Sar,
}

/// A test of two values of one kind. Only `Ne` holds of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// Of references, whether they are one object.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LtUnsigned,
    LeUnsigned,
    /// Whether two strings have the same contents.
    SameText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of any number.
    Neg,
    /// 1 for the integer 0, and otherwise 0.
    Not,
    CountOnes,
    /// These four take either kind of float.
    Sqrt,
    Abs,
    Floor,
    Ceil,
    /// A number to one of another kind. A float truncates and saturates, and NaN gives 0.
    Convert,
    /// As `Convert`, with the integer side unsigned.
    ConvertUnsigned,
    /// The same bits, from a float to an integer or back.
    Bits,
    /// Keeps this many low bits of an integer (8, 16 or 32), and extends their sign.
    SignExtend(u8),
    /// Keeps this many low bits of an integer.
    ZeroExtend(u8),
    /// A record's variant. That of null is 0.
    Tag,
    /// The name, a literal string, of a type tag. That of 0 is `nil`.
    TypeName,
    /// Whether an object's count is other than 1. Null is not shared.
    IsShared,
    /// The count of a vector's elements. Fails on null, as do the next three.
    VecLen,
    /// Whether a continuation can still be resumed.
    Resumable,
    /// Whether an advance of a generator has run off its end.
    GenDone,
    FutureDone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    /// The closure's function receives the closure itself, and then the arguments.
    Closure(Reg),
    /// The function in this slot of the method table of the first argument, an instance.
    Method(u32),
    Extern(ExternId),
    /// The arguments become the results of the suspended `Perform`, and the results are those of
    /// its `Handle`.
    Continuation(Reg),
    /// Natives and host calls may fail, but never suspend, and cannot be tail calls.
    Native(NativeId),
    Host(HostId),
}

/// A field of an instruction that may name registers.
pub(crate) trait Registers {
    fn each(&self, visit: impl FnMut(Reg));
    fn each_mut(&mut self, visit: impl FnMut(&mut Reg));
}

macro_rules! registers {
    ($type:ty, |$field:ident, $visit:ident| $body:expr) => {
        impl Registers for $type {
            fn each(&self, mut visit: impl FnMut(Reg)) {
                let ($field, mut $visit) = (self, |register: &Reg| visit(*register));
                $body
            }

            fn each_mut(&mut self, mut $visit: impl FnMut(&mut Reg)) {
                let $field = self;
                $body
            }
        }
    };
}

registers!(Reg, |register, visit| visit(register));
registers!(Regs, |list, visit| for register in list {
    visit(register);
});
registers!(Operand, |operand, visit| if let Operand::Reg(register) = operand {
    visit(register);
});
registers!(Callee, |callee, visit| {
    if let Callee::Closure(register) | Callee::Continuation(register) = callee {
        visit(register);
    }
});
