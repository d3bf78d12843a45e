//! Turns one bytecode function into Cranelift's IR.
//!
//! Each register becomes a variable, so values live in machine registers. The thread is in the
//! pinned register. Whatever is not worth emitting is handed to the interpreter, one instruction
//! at a time, and so is every failure: the two back ends cannot word an error differently.

mod arithmetic;
mod calls;
mod counting;
mod emit;
mod exits;
mod objects;
mod shortcuts;
mod vectors;

use std::collections::BTreeSet;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Block, FuncRef, InstBuilder, JumpTableData, SigRef, Signature, StackSlot, Value,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_bytecode::{Callee, Function, Instruction, Kind, Liveness, Operand, Pc, Reg, UnaryOp};
use turmeric_runtime::backend::Code;

use crate::convention::{self, Start, machine_type};
use crate::loops::{Nest, Place};
use emit::Region;

pub struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    isa: &'a dyn TargetIsa,
    code: &'a Code,
    function: &'a Function,
    /// The function being built, if it starts at the top and so can call itself.
    itself: Option<FuncRef>,
    liveness: Liveness<'a>,
    nest: Nest,
    variables: Vec<Variable>,
    signatures: FxHashMap<Signature, SigRef>,

    blocks: FxHashMap<Place, Block>,
    /// The blocks that something jumps to, and that are still empty.
    pending: BTreeSet<Place>,
    here: Place,
    /// Values that every path to this point has found not to be zero.
    nonzero: FxHashSet<Value>,
    /// Memory that another thread may write has been read since the last branch.
    has_read: bool,

    /// The interpreter's view of the registers, filled in only when it needs one.
    frame: Option<StackSlot>,
    /// Where natives find their arguments and leave their results.
    scratch: Option<StackSlot>,
    shortcut_room: Option<StackSlot>,
    exits: exits::Exits,
}

/// Fills in the builder's function, whose signature is [`convention::body`]'s.
pub fn translate(
    mut builder: FunctionBuilder,
    isa: &dyn TargetIsa,
    code: &Code,
    start: Start,
    itself: FuncRef,
) {
    let function = code.bytecode();
    let declare = |&kind| builder.declare_var(machine_type(kind));
    let nest = Nest::around(function, start.pc());
    let mut translator = Translator {
        variables: function.registers.iter().map(declare).collect(),
        builder,
        isa,
        code,
        function,
        itself: (start == Start::Top).then_some(itself),
        liveness: Liveness::new(function),
        here: nest.entry(),
        nest,
        signatures: FxHashMap::default(),
        blocks: FxHashMap::default(),
        pending: BTreeSet::new(),
        nonzero: FxHashSet::default(),
        has_read: false,
        frame: None,
        scratch: None,
        shortcut_room: None,
        exits: exits::Exits::default(),
    };
    translator.prologue(start);
    translator.body();
    translator.shared_exits();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
}

impl<'a> Translator<'a> {
    fn prologue(&mut self, start: Start) {
        let block = self.builder.create_block();
        self.builder.append_block_params_for_function_params(block);
        self.builder.switch_to_block(block);
        let parameters = self.builder.block_params(block).to_vec();
        match start {
            Start::Top => (0..).zip(parameters).for_each(|(n, value)| self.set(Reg(n), value)),
            Start::Loop(pc) => {
                for register in self.needed_before(pc) {
                    let offset = convention::slot_offset(register.index());
                    self.load_into(&[register], Region::Slots, parameters[0], offset);
                }
            }
        }
        let first = self.block_at(start.pc());
        self.jump(first, &[]);
    }

    fn body(&mut self) {
        let code = &self.function.code;
        let targets: FxHashSet<Pc> = code.iter().flat_map(Instruction::targets).collect();
        while let Some(place) = self.pending.pop_first() {
            self.builder.switch_to_block(self.blocks[&place]);
            self.nonzero.clear();
            self.here = place;
            loop {
                let instruction = &code[self.here.pc as usize];
                self.allow_for_threads(instruction);
                self.instruction(instruction);
                self.fill_exits();
                if !instruction.falls_through() {
                    break;
                }
                let next = self.here.pc + 1;
                if targets.contains(&next) {
                    self.forget_memory();
                    let block = self.block_at(next);
                    self.jump(block, &[]);
                    break;
                }
                self.here = self.nest.follow(self.here, next);
            }
        }
    }

    /// Cranelift reuses what it has loaded or stored for as long as this thread changes nothing,
    /// even round a loop. It must not carry a value past a branch that may have seen another
    /// thread's write.
    fn allow_for_threads(&mut self, instruction: &Instruction) {
        use Instruction::*;
        match instruction {
            Load { .. } | LoadGlobal { .. } | LoadState { .. } | VecGet { .. } => {
                self.has_read = true
            }
            Unary { op: UnaryOp::VecLen, .. } => self.has_read = true,
            Jump { .. } | Branch { .. } | Switch { .. } => self.forget_memory(),
            _ => {}
        }
    }

    /// A barrier to Cranelift only: it becomes no machine instruction.
    fn forget_memory(&mut self) {
        if std::mem::take(&mut self.has_read) {
            self.ins().sequence_point();
        }
    }

    fn block_at(&mut self, pc: Pc) -> Block {
        let place = self.nest.follow(self.here, pc);
        *self.blocks.entry(place).or_insert_with(|| {
            self.pending.insert(place);
            self.builder.create_block()
        })
    }

    fn instruction(&mut self, instruction: &'a Instruction) {
        use Instruction::*;
        match *instruction {
            Move { src, dst } => {
                let value = self.operand(src, self.kind(dst));
                self.set(dst, value);
            }
            Take { src, dst } => {
                let value = self.get(src);
                self.set(dst, value);
            }
            Constant { constant, dst } => {
                let value = self.integer(self.code.linked().constant(constant).0);
                self.set(dst, value);
            }
            Retain { reg } => {
                let object = self.get(reg);
                self.retain(object);
            }
            Release { reg } => {
                let object = self.get(reg);
                self.release(object);
            }

            Unary { op, src, dst } => self.unary(op, src, dst),
            Binary { op, left, right, dst } => self.binary(op, left, right, dst),
            Compare { test, left, right, dst } => {
                let holds = self.compare(test, left, right);
                let holds = self.ins().uextend(I64, holds);
                self.set(dst, holds);
            }

            Jump { target } => {
                let block = self.block_at(target);
                self.jump(block, &[]);
            }
            Branch { test, left, right, when, target } => {
                let holds = self.compare(test, left, right);
                let (taken, next) = (self.block_at(target), self.builder.create_block());
                let (yes, no) = if when { (taken, next) } else { (next, taken) };
                self.ins().brif(holds, yes, &[], no, &[]);
                self.enter(next);
            }
            Switch { index, ref targets, default } => self.switch(index, targets, default),

            Call { callee, ref args, ref results } => self.call(callee, args, results),
            Lookup { host, ref args, ref results } => self.call(Callee::Host(host), args, results),
            TailCall { callee, ref args, ref release } => self.tail_call(callee, args, release),
            Return { ref values } => {
                let values = self.get_all(values);
                self.finish(&values);
            }
            Panic { .. } => self.fail(),
            // What is pending at each instruction is known from the frame maps.
            Defer { .. } | Undefer { .. } => {}

            Record { tag, ref slots, dst } => self.record(tag, slots, dst),
            Load { record, slot, ref dsts } => {
                let (base, offset) = self.record_slot(record, slot);
                self.load_into(dsts, Region::Slots, base, offset);
            }
            Store { record, slot, ref values } => {
                let (base, offset) = self.record_slot(record, slot);
                self.overwrite(values, Region::Slots, base, offset);
            }
            Closure { function, ref captures, dst } => self.closure(function, captures, dst),
            LoadCapture { closure, slot, ref dsts } => {
                let (base, offset) = self.capture_slot(closure, slot);
                self.load_into(dsts, Region::Slots, base, offset);
            }
            LoadGlobal { global, slot, ref dsts } => {
                let (base, offset) = self.global_slot(global, slot);
                self.load_into(dsts, Region::Globals, base, offset);
            }
            StoreGlobal { global, slot, ref values } => {
                let (base, offset) = self.global_slot(global, slot);
                self.overwrite(values, Region::Globals, base, offset);
            }
            LoadState { instance, slot, ref dsts } => {
                let (base, offset) = self.state_slots(instance, slot, dsts.len());
                self.load_into(dsts, Region::State, base, offset);
            }
            StoreState { instance, slot, ref values } => {
                let (base, offset) = self.state_slots(instance, slot, values.len());
                self.overwrite(values, Region::State, base, offset);
            }

            VecGet { vec, index, stride, slot, ref dsts } => {
                let (base, offset) = self.element_slot(vec, index, stride, slot);
                self.load_into(dsts, Region::Elements, base, offset);
            }
            VecSet { vec, index, stride, slot, ref values } => {
                let (base, offset) = self.element_slot(vec, index, stride, slot);
                self.overwrite(values, Region::Elements, base, offset);
            }
            VecPush { vec, ref element } => self.vec_push(vec, element),
            VecPop { vec, ref element } => self.vec_pop(vec, element),

            VecOf { .. }
            | VecFilled { .. }
            | VecCopy { .. }
            | VecTruncate { .. }
            | Catch { .. }
            | Handle { .. }
            | Perform { .. }
            | Handled { .. }
            | Discontinue { .. }
            | GenNew { .. }
            | GenAdvance { .. }
            | GenCurrent { .. }
            | Spawn { .. }
            | Await { .. } => self.interpret(),
            // While the debugger watches lines, the runtime enters no native code.
            Line {} => {}
            Yield { .. } => unreachable!("generators stay with the interpreter"),
        }
    }

    fn switch(&mut self, index: Reg, targets: &[Pc], default: Pc) {
        let index = self.get(index);
        let default = self.block_at(default);
        let blocks: Vec<Block> = targets.iter().map(|&target| self.block_at(target)).collect();
        let within = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, blocks.len() as i64);
        let table_block = self.builder.create_block();
        self.ins().brif(within, table_block, &[], default, &[]);
        self.enter(table_block);

        let dfg = &mut self.builder.func.dfg;
        let calls: Vec<_> = blocks.into_iter().map(|block| dfg.block_call(block, &[])).collect();
        let table = JumpTableData::new(dfg.block_call(default, &[]), &calls);
        let table = self.builder.create_jump_table(table);
        let index = self.ins().ireduce(I32, index);
        self.ins().br_table(index, table);
    }

    fn current(&self) -> &'a Instruction {
        &self.function.code[self.here.pc as usize]
    }

    fn kind(&self, register: Reg) -> Kind {
        self.function.registers[register.index()]
    }

    fn get(&mut self, register: Reg) -> Value {
        self.builder.use_var(self.variables[register.index()])
    }

    fn get_all(&mut self, registers: &[Reg]) -> Vec<Value> {
        registers.iter().map(|&register| self.get(register)).collect()
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.builder.def_var(self.variables[register.index()], value);
    }

    fn operand(&mut self, operand: Operand, kind: Kind) -> Value {
        match (operand, kind) {
            (Operand::Reg(register), _) => self.get(register),
            (Operand::Bits(bits), Kind::F64) => self.ins().f64const(Ieee64::with_bits(bits)),
            (Operand::Bits(bits), Kind::F32) => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            (Operand::Bits(bits), Kind::Int | Kind::Ref) => self.integer(bits),
        }
    }
}
