//! Emits the usual case of a native or a host operation in its caller's code.

use cranelift_codegen::ir::types::{F32, F32X4, F64, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, StackSlotData, StackSlotKind, Type, Value};
use turmeric_bytecode::{BinaryOp, Comparison, Kind, Reg, UnaryOp};
use turmeric_runtime::shortcut::{self, Inline, Machine, Width};

use super::Translator;
use super::emit::Region;
use crate::convention::machine_type;

impl Translator<'_> {
    /// Gives the block where each way that succeeds goes on, and ends where all have failed.
    pub(super) fn try_shortcut(
        &mut self,
        shortcut: &dyn Inline,
        args: &[Reg],
        results: &[Reg],
    ) -> Block {
        let (done, args) = (self.join_block(&[]), self.get_all(args));
        for way in 0..shortcut.ways() {
            let is_last = way + 1 == shortcut.ways();
            let otherwise = if is_last { self.cold_block() } else { self.builder.create_block() };
            let mut emitter = Emitter { translator: self, args: &args, results, otherwise };
            let is_taken = shortcut.emit(way, &mut emitter).is_some();
            self.jump(if is_taken { done } else { otherwise }, &[]);
            self.enter(otherwise);
        }
        done
    }
}

/// A word is the number of a value. One that is a float or a test's byte stays so until its bits are
/// wanted, which spares moves between the processor's two sets of registers.
struct Emitter<'t, 'a> {
    translator: &'t mut Translator<'a>,
    args: &'t [Value],
    results: &'t [Reg],
    otherwise: Block,
}

impl Emitter<'_, '_> {
    fn type_of(&self, word: u32) -> Type {
        self.translator.builder.func.dfg.value_type(Value::from_u32(word))
    }

    fn value(&mut self, word: u32, kind: Kind) -> Value {
        let value = Value::from_u32(word);
        let bits = match self.type_of(word) {
            ty if ty == machine_type(kind) => return value,
            I8 => self.translator.ins().uextend(I64, value),
            _ => self.translator.bits_of(value),
        };
        self.translator.with_bits(bits, kind)
    }
}

impl Machine for Emitter<'_, '_> {
    type Word = u32;

    fn argument(&mut self, index: usize) -> u32 {
        self.args[index].as_u32()
    }

    fn constant(&mut self, bits: u64) -> u32 {
        self.translator.integer(bits).as_u32()
    }

    fn load(&mut self, width: Width, base: u32, offset: isize) -> u32 {
        let (base, flags) = (self.value(base, Kind::Int), self.translator.flags(Region::Host));
        self.translator.has_read = true;
        let (ins, offset) = (self.translator.ins(), offset as i32);
        let loaded = match width {
            Width::U8 => ins.uload8(I64, flags, base, offset),
            Width::U32 => ins.uload32(flags, base, offset),
            Width::U64 => ins.load(I64, flags, base, offset),
        };
        loaded.as_u32()
    }

    fn store(&mut self, width: Width, base: u32, offset: isize, value: u32) {
        let (base, flags) = (self.value(base, Kind::Int), self.translator.flags(Region::Host));
        let value = match (self.type_of(value), width) {
            (F32, Width::U32) | (F64, Width::U64) => Value::from_u32(value),
            (_, Width::U64) => self.value(value, Kind::Int),
            _ => {
                let bits = self.value(value, Kind::Int);
                self.translator.ins().ireduce(if width == Width::U8 { I8 } else { I32 }, bits)
            }
        };
        self.translator.ins().store(flags, value, base, offset as i32);
    }

    fn unary(&mut self, op: UnaryOp, from: Kind, to: Kind, value: u32) -> u32 {
        let value = self.value(value, from);
        self.translator.apply_unary(op, from, to, value).expect("it is of numbers").as_u32()
    }

    fn binary(&mut self, op: BinaryOp, kind: Kind, a: u32, b: u32) -> u32 {
        let (a, b) = (self.value(a, kind), self.value(b, kind));
        let result = match (op, kind) {
            (BinaryOp::Div, Kind::Int) => self.translator.ins().sdiv(a, b),
            (BinaryOp::Mod, Kind::Int) => self.translator.ins().srem(a, b),
            _ => self.translator.apply_binary(op, kind, a, b),
        };
        result.as_u32()
    }

    fn compare(&mut self, test: Comparison, kind: Kind, a: u32, b: u32) -> u32 {
        let (a, b) = (self.value(a, kind), self.value(b, kind));
        self.translator.apply_test(test, kind, a, b).as_u32()
    }

    fn require(&mut self, holds: u32) -> Option<()> {
        let is_test = self.type_of(holds) == I8;
        let holds = if is_test { Value::from_u32(holds) } else { self.value(holds, Kind::Int) };
        self.translator.unless_zero(holds, self.otherwise);
        Some(())
    }

    fn give(&mut self, index: usize, result: u32) {
        let register = self.results[index];
        let value = self.value(result, self.translator.kind(register));
        self.translator.set(register, value);
    }
}

impl shortcut::Emitter for Emitter<'_, '_> {
    fn room(&mut self, bytes: usize) -> u32 {
        let builder = &mut self.translator.builder;
        let new = || {
            builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 4))
        };
        let room = *self.translator.shortcut_room.get_or_insert_with(new);
        let size = &mut builder.func.sized_stack_slots[room].size;
        *size = (bytes as u32).max(*size);
        builder.ins().stack_addr(I64, room, 0).as_u32()
    }

    fn store_together(&mut self, base: u32, offset: isize, values: &[u32]) {
        let values: Vec<Value> = values.iter().map(|&value| self.value(value, Kind::F32)).collect();
        let mut together = self.translator.ins().scalar_to_vector(F32X4, values[0]);
        for (lane, &value) in (0u8..).zip(&values).skip(1) {
            together = self.translator.ins().insertlane(together, value, lane);
        }
        let (base, flags) = (self.value(base, Kind::Int), self.translator.flags(Region::Host));
        self.translator.ins().store(flags, together, base, offset as i32);
    }

    fn call(&mut self, function: u32, arguments: &[u32]) {
        let arguments: Vec<Value> = arguments.iter().map(|&it| self.value(it, Kind::Int)).collect();
        let callee = self.value(function, Kind::Int);
        self.translator.call_address(callee, &arguments, &[]);
    }
}
