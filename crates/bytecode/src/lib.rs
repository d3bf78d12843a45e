//! The contract between the compiler and the runtime: typed register code.
//!
//! # Registers
//!
//! A function has untagged 8-byte registers, each of one [`Kind`] throughout. Its parameters are
//! the first registers, and may be overwritten. Any other register must be written before it is
//! read. An instruction reads all its operands before it writes any.
//!
//! # Ownership
//!
//! Before each instruction, a `Ref` register either *owns* one count of its object or does not.
//! Which it is must not depend on the path taken. Each operand's [`Access`] says how that changes:
//!
//! - Parameters, constants, [`Instruction::Move`] and every load *borrow*. The compiler must see
//!   that something keeps the object alive while it is used. A load from a mutable place is good
//!   only until the next store, release or call, unless a [`Instruction::Retain`] follows.
//! - Calls and allocations give *owned* results. Calls only read their arguments.
//! - Stores, allocations and returns *consume* the references that they take. The register then
//!   borrows. A store releases what it overwrites.
//! - A register that owns may not be written, and none may own once the function has returned.
//! - Null and literal strings follow the same rules, though counting them does nothing.
//!
//! # Leaving early
//!
//! An instruction that fails or suspends has consumed nothing and written nothing. What its frame
//! holds then follows from the rules above, so the compiler writes no tables: [`FrameMaps`] gives
//! the owning registers and the pending defers, and [`Liveness`] the registers still needed.

mod disassemble;
mod instruction;
mod liveness;
mod operand;
mod ownership;
mod revision;
mod rule;
mod unit;
mod verify;

pub use disassemble::disassemble;
pub use instruction::Instruction;
pub use liveness::{Liveness, RegSet};
pub use operand::{Access, BinaryOp, Callee, Comparison, Operand, Pc, Reg, Regs, UnaryOp};
pub use ownership::{FrameMap, FrameMaps};
pub use revision::{Move, Revision};
pub use rule::Rule;
pub use unit::{
    Clause, Constant, ConstantId, Extern, ExternId, Function, FunctionId, Global, GlobalIndex,
    Handler, HandlerId, HostCall, HostId, Local, Native, NativeId, Position, PositionId,
    Resumption, Role, SharedUnit, Signature, Unit,
};
pub use verify::{VerifyError, verify};

/// The most registers that a function may have.
pub const MAX_REGISTERS: usize = 60_000;
/// The most registers that a call may pass.
pub const MAX_ARGUMENTS: usize = 2047;
/// The most registers that a call may give back.
pub const MAX_RESULTS: usize = 255;
/// The most slots in a record, in a closure's captures or in one element of a vector.
pub const MAX_SLOTS: usize = 2047;
/// The most variants that a record's tag tells apart.
pub const MAX_VARIANTS: usize = 1000;

/// What an 8-byte register holds. All-zero bits are a safe value of every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// A counted pointer to a heap object, or null.
    Ref,
    /// An integer, a boolean (0 or 1), a tag or a symbol.
    Int,
    F64,
    /// An `f32` in the low half. The high half is zero.
    F32,
}
