//! The instruction set. Each instruction is declared once, with how it uses its registers.

use crate::operand::Registers;
use crate::{
    Access, BinaryOp, Callee, Comparison, ConstantId, FunctionId, GlobalIndex, HandlerId, HostId,
    Kind, Operand, Pc, Reg, Regs, UnaryOp,
};

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty $(= $access:ident)?),* })*) => {
        /// Wherever a list fills the slots of a record, a closure or a vector's element, its
        /// references come first. Using a null record, closure, vector or other object fails.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Instruction {
            $($(#[$doc])* $name { $($field: $type),* },)*
        }

        #[allow(unused_variables)]
        impl Instruction {
            /// The name of every instruction.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)*
                }
            }

            pub(crate) fn for_each_field(&self, mut visit: impl FnMut(&str, &dyn std::fmt::Debug)) {
                match self {
                    $(Self::$name { $($field),* } => { $(visit(stringify!($field), $field);)* })*
                }
            }

            /// Visits every register named, those read before those written.
            #[inline]
            pub fn for_each_register(&self, mut visit: impl FnMut(Reg, Access)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $($($field.each(|register| visit(register, Access::$access));)?)*
                    })*
                }
            }

            /// As [`Self::for_each_register`], for renaming.
            pub fn for_each_register_mut(&mut self, mut visit: impl FnMut(&mut Reg, Access)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $($($field.each_mut(|register| visit(register, Access::$access));)?)*
                    })*
                }
            }
        }
    };
}

instructions! {
    /// Copies a register or an immediate.
    Move { src: Operand = Read, dst: Reg = Write }
    /// Moves a reference together with its count.
    Take { src: Reg = Consume, dst: Reg = Produce }
    Constant { constant: ConstantId, dst: Reg = Write }
    /// Makes a register that borrows own.
    Retain { reg: Reg = Acquire }
    /// Gives up a count. The register may not be read again. Freeing an object can run any code.
    Release { reg: Reg = Consume }

    Unary { op: UnaryOp, src: Reg = Read, dst: Reg = Write }
    Binary { op: BinaryOp, left: Reg = Read, right: Operand = Read, dst: Reg = Write }
    Compare { test: Comparison, left: Reg = Read, right: Operand = Read, dst: Reg = Write }

    /// The target of any jump backwards is a loop header, where native code can be entered.
    Jump { target: Pc }
    /// Jumps if the test's outcome is `when`. Test a boolean by comparing it with 0.
    Branch { test: Comparison, left: Reg = Read, right: Operand = Read, when: bool, target: Pc }
    /// Jumps to the target at an index, or to `default` if there is none.
    Switch { index: Reg = Read, targets: Box<[Pc]>, default: Pc }

    Call { callee: Callee = Read, args: Regs = Read, results: Regs = Produce }
    /// A host operation whose references borrow, as those of a load from a mutable place do.
    Lookup { host: HostId, args: Regs = Read, results: Regs = Write }
    /// Replaces this frame by the callee's, whose results are this function's. `release` lists
    /// every register that still owns, arguments or not: the runtime keeps the callee and the
    /// arguments alive for as long as the callee needs them. No defer may be pending.
    TailCall { callee: Callee = Read, args: Regs = Read, release: Regs = Consume }
    /// No defer may be pending.
    Return { values: Regs = Consume }
    /// Fails with these strings joined. The payload is an `any` (tag, bits, reference), or empty.
    Panic { message: Regs = Read, payload: Regs = Read }

    /// Until the matching `Undefer`, a failure or the abandoning of this frame calls the closure,
    /// which takes and gives nothing. The register must own it, and go on owning it until then.
    Defer { closure: Reg = Read }
    /// Ends the latest `Defer`, without calling or releasing its closure.
    Undefer { closure: Reg = Read }

    /// Allocates a record: a variant of a sum, a struct, or the cell of a shared variable.
    Record { tag: u16, slots: Regs = Consume, dst: Reg = Produce }
    /// Reads a record's slots from `slot` on.
    Load { record: Reg = Read, slot: u16, dsts: Regs = Write }
    Store { record: Reg = Read, slot: u16, values: Regs = Consume }
    /// Allocates a closure. The function's first parameter is the closure.
    Closure { function: FunctionId, captures: Regs = Consume, dst: Reg = Produce }
    /// Reads the captures, from `slot` on, of a closure that is not null.
    LoadCapture { closure: Reg = Read, slot: u16, dsts: Regs = Write }
    LoadGlobal { global: GlobalIndex, slot: u16, dsts: Regs = Write }
    StoreGlobal { global: GlobalIndex, slot: u16, values: Regs = Consume }
    /// Reads a script instance's field slots. Fails if the instance's owner is dead.
    LoadState { instance: Reg = Read, slot: u32, dsts: Regs = Write }
    StoreState { instance: Reg = Read, slot: u32, values: Regs = Consume }

    /// Allocates a vector of `count` elements, each `stride` slots that begin with `refs`
    /// references. `values` holds the elements one after another.
    VecOf { stride: u16, refs: u16, count: u32, values: Regs = Consume, dst: Reg = Produce }
    /// Allocates a vector of copies of an element. Fails if the count is negative or absurd.
    VecFilled { count: Reg = Read, element: Regs = Read, dst: Reg = Produce }
    VecCopy { vec: Reg = Read, dst: Reg = Produce }
    /// Reads an element's slots from `slot` on. Fails if the index is out of bounds.
    VecGet { vec: Reg = Read, index: Reg = Read, stride: u16, slot: u16, dsts: Regs = Write }
    VecSet { vec: Reg = Read, index: Reg = Read, stride: u16, slot: u16, values: Regs = Consume }
    VecPush { vec: Reg = Read, element: Regs = Consume }
    /// Fails if the vector is empty.
    VecPop { vec: Reg = Read, element: Regs = Produce }
    /// Drops the elements from `length` on, if there are any. Fails if it is negative.
    VecTruncate { vec: Reg = Read, length: Reg = Read }

    /// Calls the closure `body`. If it fails, calls the closure `rescue` with the message, the
    /// file, the line and the payload: `Ref Ref Int Int Int Ref`. Both give `results`.
    Catch { body: Reg = Read, rescue: Reg = Read, results: Regs = Produce }
    /// Calls the closure `body` under a handler, with one closure for each of its clauses.
    Handle { handler: HandlerId, body: Reg = Read, clauses: Regs = Read, results: Regs = Produce }
    /// Asks the nearest handler of an effect. With none, fails, citing `name`, a string.
    Perform { effect: u32, name: ConstantId, args: Regs = Read, results: Regs = Produce }
    /// Whether a `Perform` of this effect would find a handler.
    Handled { effect: u32, dst: Reg = Write }
    /// As a call of the continuation, except that its `Perform` fails as `Panic` does.
    Discontinue {
        continuation: Reg = Read, message: Reg = Read, payload: Regs = Read,
        results: Regs = Produce
    }

    /// Allocates a generator from a closure that takes and gives nothing, and has no `TailCall`.
    GenNew { body: Reg = Read, dst: Reg = Produce }
    /// Runs a generator to its next `Yield`, giving 1, or to its end, giving 0.
    GenAdvance { generator: Reg = Read, dst: Reg = Write }
    /// What a generator last yielded, or zeros. The next advance overwrites it.
    GenCurrent { generator: Reg = Read, dsts: Regs = Write }
    /// Stands in the function of a generator's own closure.
    Yield { values: Regs = Consume }

    /// Calls a closure as a task, up to its first suspension, and gives the future of its results.
    /// If the closure captures a script instance, the task ends when that instance's owner dies.
    Spawn { body: Reg = Read, dst: Reg = Produce }
    /// Gives a future's values, or fails as it did, first suspending the task until it is done.
    Await { future: Reg = Read, results: Regs = Produce }

    /// Marks the start of a source line, for the debugger.
    Line {}
}

impl Instruction {
    /// Where the instruction may jump.
    pub fn targets(&self) -> impl Iterator<Item = Pc> {
        let (list, last): (&[Pc], _) = match self {
            Self::Jump { target } | Self::Branch { target, .. } => (&[], Some(*target)),
            Self::Switch { targets, default, .. } => (targets, Some(*default)),
            _ => (&[], None),
        };
        list.iter().copied().chain(last)
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Pc> {
        let (list, last): (&mut [Pc], _) = match self {
            Self::Jump { target } | Self::Branch { target, .. } => (&mut [], Some(target)),
            Self::Switch { targets, default, .. } => (targets, Some(default)),
            _ => (&mut [], None),
        };
        list.iter_mut().chain(last)
    }

    /// Whether the next instruction can follow this one.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump { .. }
                | Self::Switch { .. }
                | Self::TailCall { .. }
                | Self::Return { .. }
                | Self::Panic { .. }
        )
    }

    /// Whether the instruction can fail or suspend, in a function with these registers.
    pub fn can_leave(&self, registers: &[Kind]) -> bool {
        use {BinaryOp::*, UnaryOp::*};
        match self {
            Self::Unary { op, .. } => matches!(op, VecLen | Resumable | GenDone | FutureDone),
            Self::Binary { op: Div | Mod | DivUnsigned | ModUnsigned, right, dst, .. } => {
                registers[dst.index()] == Kind::Int && !matches!(right, Operand::Bits(1..))
            }
            Self::Move { .. }
            | Self::Take { .. }
            | Self::Constant { .. }
            | Self::Retain { .. }
            | Self::Release { .. }
            | Self::Binary { .. }
            | Self::Compare { .. }
            | Self::Jump { .. }
            | Self::Branch { .. }
            | Self::Switch { .. }
            | Self::Return { .. }
            | Self::Defer { .. }
            | Self::Undefer { .. }
            | Self::Record { .. }
            | Self::Closure { .. }
            | Self::LoadCapture { .. }
            | Self::LoadGlobal { .. }
            | Self::StoreGlobal { .. }
            | Self::VecOf { .. }
            | Self::Handled { .. }
            | Self::Line {} => false,
            _ => true,
        }
    }
}
