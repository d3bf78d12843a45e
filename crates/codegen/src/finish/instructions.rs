//! Spells each of the graph's plain operations as a bytecode instruction.

use turmeric_bytecode::{Callee, FunctionId, Instruction, Operand, Reg, Regs};
use turmeric_ir::Manner;

use super::registers::Registers;
use crate::program::RoutineId;
use crate::ssa::{Graph, Inst, Op, Space, Target, Value};

pub struct Speller<'s> {
    pub graph: &'s Graph,
    pub registers: &'s Registers,
    pub functions: &'s [Option<FunctionId>],
}

impl Speller<'_> {
    pub fn operand(&self, value: Value) -> Operand {
        self.graph
            .as_bits(value)
            .map_or_else(|| Operand::Reg(self.registers.of(value)), Operand::Bits)
    }

    fn list(&self, values: &[Value]) -> Regs {
        values.iter().map(|&value| self.registers.of(value)).collect()
    }

    fn function(&self, routine: RoutineId) -> FunctionId {
        self.functions[routine.index()].expect("every routine that kept code names is kept")
    }

    fn call(&self, target: Target, operands: &[Value]) -> (Callee, Regs) {
        let first = || self.registers.of(operands[0]);
        let (callee, skipped) = match target {
            Target::Routine(routine) => (Callee::Function(self.function(routine)), 0),
            Target::Closure => (Callee::Closure(first()), 1),
            Target::Continuation => (Callee::Continuation(first()), 1),
            Target::Method(slot) => (Callee::Method(slot), 0),
            Target::Extern(id, _) => (Callee::Extern(id), 0),
            Target::Native { id, .. } => (Callee::Native(id), 0),
            Target::Host(id, _) => (Callee::Host(id), 0),
        };
        (callee, self.list(&operands[skipped..]))
    }

    pub fn load(&self, space: Space, address: &[Value], slot: u32, dsts: Regs) -> Instruction {
        let (at, short) = (|index: usize| self.registers.of(address[index]), slot as u16);
        match space {
            Space::Frozen | Space::Shared => Instruction::Load { record: at(0), slot: short, dsts },
            Space::Capture => Instruction::LoadCapture { closure: at(0), slot: short, dsts },
            Space::Global(global) => Instruction::LoadGlobal { global, slot: short, dsts },
            Space::State => Instruction::LoadState { instance: at(0), slot, dsts },
            Space::Element { stride } => {
                Instruction::VecGet { vec: at(0), index: at(1), stride, slot: short, dsts }
            }
        }
    }

    fn store(&self, space: Space, operands: &[Value], slot: u32) -> Instruction {
        let (at, short) = (|index: usize| self.registers.of(operands[index]), slot as u16);
        let values = self.list(&operands[space.address_len()..]);
        match space {
            Space::Frozen | Space::Capture => unreachable!("nothing is stored in a frozen object"),
            Space::Shared => Instruction::Store { record: at(0), slot: short, values },
            Space::Global(global) => Instruction::StoreGlobal { global, slot: short, values },
            Space::State => Instruction::StoreState { instance: at(0), slot, values },
            Space::Element { stride } => {
                Instruction::VecSet { vec: at(0), index: at(1), stride, slot: short, values }
            }
        }
    }

    pub fn spell(&self, inst: &Inst) -> Instruction {
        use Instruction as I;
        let args = &self.graph[inst.args];
        let arg = |index: usize| self.registers.of(args[index]);
        let from = |index: usize| self.list(&args[index..]);
        let results = || inst.results().map(|value| self.registers.of(value)).collect::<Regs>();
        let dst = || -> Reg { self.registers.of(inst.result()) };
        match inst.op {
            Op::Retain => I::Retain { reg: arg(0) },
            Op::Release => I::Release { reg: arg(0) },
            Op::Line => I::Line {},
            Op::Unary(op) => I::Unary { op, src: arg(0), dst: dst() },
            Op::Binary(op) => {
                I::Binary { op, left: arg(0), right: self.operand(args[1]), dst: dst() }
            }
            Op::Compare(test) => {
                I::Compare { test, left: arg(0), right: self.operand(args[1]), dst: dst() }
            }
            Op::Call(Target::Host(host, Manner::Lending)) => {
                I::Lookup { host, args: self.list(args), results: results() }
            }
            Op::Call(target) => {
                let (callee, args) = self.call(target, args);
                I::Call { callee, args, results: results() }
            }
            Op::TailCallReleasing(target, count) => {
                let (operands, release) = args.split_at(args.len() - count as usize);
                let (callee, args) = self.call(target, operands);
                I::TailCall { callee, args, release: self.list(release) }
            }
            Op::Return => I::Return { values: from(0) },
            Op::Panic { message, payload } => {
                let (message, rest) = args.split_at(message.into());
                I::Panic {
                    message: self.list(message),
                    payload: self.list(&rest[..payload.into()]),
                }
            }
            Op::Record { tag } => I::Record { tag: tag as u16, slots: from(0), dst: dst() },
            Op::Closure(routine) => {
                I::Closure { function: self.function(routine), captures: from(0), dst: dst() }
            }
            Op::Load { space, slot, .. } => self.load(space, args, slot, results()),
            Op::Store { space, slot, .. } => self.store(space, args, slot),
            Op::VecOf { stride, refs, count } => {
                I::VecOf { stride, refs, count, values: from(0), dst: dst() }
            }
            Op::VecFilled => I::VecFilled { count: arg(0), element: from(1), dst: dst() },
            Op::VecCopy => I::VecCopy { vec: arg(0), dst: dst() },
            Op::VecPush => I::VecPush { vec: arg(0), element: from(1) },
            Op::VecPop { .. } => I::VecPop { vec: arg(0), element: results() },
            Op::VecTruncate { .. } => I::VecTruncate { vec: arg(0), length: arg(1) },
            Op::Defer => I::Defer { closure: arg(0) },
            Op::Undefer => I::Undefer { closure: arg(0) },
            Op::Catch => I::Catch { body: arg(0), rescue: arg(1), results: results() },
            Op::Handle(handler) => {
                I::Handle { handler, body: arg(0), clauses: from(1), results: results() }
            }
            Op::Perform { effect, name } => {
                I::Perform { effect, name, args: from(0), results: results() }
            }
            Op::Handled { effect } => I::Handled { effect, dst: dst() },
            Op::Discontinue => I::Discontinue {
                continuation: arg(0),
                message: arg(1),
                payload: from(2),
                results: results(),
            },
            Op::GenNew => I::GenNew { body: arg(0), dst: dst() },
            Op::GenAdvance => I::GenAdvance { generator: arg(0), dst: dst() },
            Op::GenCurrent => I::GenCurrent { generator: arg(0), dsts: results() },
            Op::Yield => I::Yield { values: from(0) },
            Op::Spawn => I::Spawn { body: arg(0), dst: dst() },
            Op::Await => I::Await { future: arg(0), results: results() },
            Op::Copy | Op::Share | Op::Keep | Op::Observe(_) => unreachable!("not one instruction"),
            Op::TailCall(_) => unreachable!("not settled"),
            Op::Jump | Op::Branch(_) | Op::Switch => unreachable!("not plain"),
        }
    }
}
