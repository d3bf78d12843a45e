//! Handing work to the interpreter: single instructions, failures and frames that must leave.
//!
//! An exit stores the registers that the interpreter needs in an array on the machine stack, and
//! never rejoins the code that it left, so it costs that code one branch.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Block, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Type, Value,
};
use turmeric_bytecode::{Instruction, Operand, Pc, Reg};
use turmeric_runtime::backend;

use super::Translator;
use super::emit::Region;
use crate::convention::slot_offset;

#[derive(Default)]
pub struct Exits {
    /// Where the current instruction goes when one of its checks fails.
    failing: Option<Block>,
    /// Gives the frame to the interpreter and returns. It is given an instruction's index.
    shared_fail: Option<Block>,
    /// Spills the frame and returns. It is given an instruction's index and a status.
    shared_leave: Option<Block>,
}

impl Translator<'_> {
    /// Fails the current instruction if a value is zero. Nothing may have been changed yet.
    pub(super) fn require(&mut self, value: Value) {
        if self.nonzero.insert(value) {
            let block = self.exits.failing.unwrap_or_else(|| self.cold_block());
            self.exits.failing = Some(block);
            self.unless_zero(value, block);
        }
    }

    /// Fills in the block that [`Self::require`] branched to.
    pub(super) fn fill_exits(&mut self) {
        let Some(failing) = self.exits.failing.take() else { return };
        // The builder leaves a block only once it has ended.
        let next = self.current().falls_through().then(|| self.builder.create_block());
        if let Some(next) = next {
            self.jump(next, &[]);
        }
        self.enter(failing);
        self.fail();
        if let Some(next) = next {
            self.enter(next);
        }
    }

    /// Ends the block by giving the frame to the interpreter, which tries the current instruction
    /// again and so raises its error.
    pub(super) fn fail(&mut self) {
        self.store_frame(self.needed_before(self.here.pc));
        let shared = self.exits.shared_fail.unwrap_or_else(|| self.cold_block());
        self.exits.shared_fail = Some(shared);
        let pc = self.pc();
        self.jump(shared, &[pc]);
    }

    /// Has the interpreter run the current instruction.
    pub(super) fn interpret(&mut self) {
        let status = self.step();
        self.leave_unless_done(status);
        let frame = self.frame_address();
        for register in self.accessed(true) {
            self.load_into(&[register], Region::Slots, frame, slot_offset(register.index()));
        }
    }

    /// As [`Self::interpret`], but leaves the status unchecked and the results in the frame.
    pub(super) fn step(&mut self) -> Value {
        self.store_frame(self.accessed(false));
        let pc = self.pc();
        self.call_on_frame(backend::step as _, pc, &[I32])[0]
    }

    /// Passes a failure or a suspension on to the caller, after spilling this frame.
    pub(super) fn leave_unless_done(&mut self, status: Value) {
        self.rarely(status, |this| {
            let written = this.accessed(true);
            let mut needed = this.held(this.here.pc);
            needed
                .extend(this.liveness.after(this.here.pc).iter().filter(|r| !written.contains(r)));
            if matches!(this.current(), Instruction::TailCall { .. } | Instruction::Await { .. }) {
                needed.extend(this.accessed(false));
            }
            this.store_frame(needed);
            let shared = this.exits.shared_leave.unwrap_or_else(|| this.cold_block());
            this.exits.shared_leave = Some(shared);
            let pc = this.pc();
            this.jump(shared, &[pc, status]);
        });
    }

    /// Returns normally.
    pub(super) fn finish(&mut self, results: &[Value]) {
        let done = self.ins().iconst(I32, 0);
        self.ins().return_(&[&[done], results].concat());
    }

    pub(super) fn shared_exits(&mut self) {
        if let Some(block) = self.exits.shared_fail {
            let pc = self.builder.append_block_param(block, I32);
            self.enter(block);
            let status = self.call_on_frame(backend::leave as _, pc, &[I32])[0];
            self.return_early(status);
        }
        if let Some(block) = self.exits.shared_leave {
            let [pc, status] = [I32; 2].map(|ty| self.builder.append_block_param(block, ty));
            self.enter(block);
            self.call_on_frame(backend::spill as _, pc, &[]);
            self.return_early(status);
        }
    }

    fn return_early(&mut self, status: Value) {
        let results = &self.function.signature.results;
        let zeros = results.iter().map(|&kind| self.operand(Operand::Bits(0), kind));
        let given: Vec<Value> = [status].into_iter().chain(zeros).collect();
        self.ins().return_(&given);
    }

    fn pc(&mut self) -> Value {
        let pc = self.here.pc;
        self.ins().iconst(I32, i64::from(pc))
    }

    fn call_on_frame(&mut self, helper: *const (), pc: Value, results: &[Type]) -> Vec<Value> {
        let (thread, code, frame) = (self.thread(), self.address(self.code), self.frame_address());
        self.call_helper(helper, &[thread, code, pc, frame], results)
    }

    /// The registers that matter before an instruction even if they are never read again: those
    /// that own something, pending defers among them, and those that the debugger shows.
    fn held(&self, pc: Pc) -> Vec<Reg> {
        let visible = self.function.locals.iter().filter(|local| local.scope.contains(&pc));
        let named = visible.flat_map(|local| &local.registers);
        self.code.frame_maps().at(pc).owned.iter().chain(named).copied().collect()
    }

    pub(super) fn needed_before(&self, pc: Pc) -> Vec<Reg> {
        self.liveness.before(pc).iter().chain(self.held(pc)).collect()
    }

    /// The registers that the current instruction writes, or those that it reads.
    fn accessed(&self, written: bool) -> Vec<Reg> {
        let mut registers = Vec::new();
        self.current().for_each_register(|register, access| {
            registers.extend((access.is_write() == written).then_some(register));
        });
        registers
    }

    fn store_frame(&mut self, mut registers: Vec<Reg>) {
        registers.sort_unstable();
        registers.dedup();
        let frame = self.frame_address();
        for register in registers {
            self.initialise(&[register], Region::Slots, frame, slot_offset(register.index()));
        }
    }

    pub(super) fn frame_address(&mut self) -> Value {
        let slots = self.function.registers.len().max(self.function.signature.results.len());
        let frame = self.frame.unwrap_or_else(|| self.stack_slots(slots));
        self.frame = Some(frame);
        self.ins().stack_addr(I64, frame, 0)
    }

    pub(super) fn stack_slots(&mut self, count: usize) -> StackSlot {
        let size = slot_offset(count) as u32;
        let alignment = align_of::<u64>().ilog2() as u8;
        self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            size,
            alignment,
        ))
    }
}
