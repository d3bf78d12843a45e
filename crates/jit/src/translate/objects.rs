//! Records, closures, globals and the fields of script instances.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use turmeric_bytecode::{FunctionId, GlobalIndex, Kind, Reg};
use turmeric_runtime::backend::{self, ClosureObject, Header, InstanceObject, RecordObject, Shape};

use super::Translator;
use super::emit::Region;
use crate::convention::slot_offset;

impl Translator<'_> {
    /// A register's reference, after failing if it is null.
    pub(super) fn object(&mut self, register: Reg) -> Value {
        let object = self.get(register);
        self.require(object);
        object
    }

    fn shape(&mut self, tag: u16, slots: &[Reg]) -> Value {
        let references = slots.iter().filter(|&&slot| self.kind(slot) == Kind::Ref).count();
        self.ins().iconst(I32, i64::from(Shape::new(tag, references, slots.len()).0))
    }

    pub(super) fn record(&mut self, tag: u16, slots: &[Reg], dst: Reg) {
        let args = [self.thread(), self.shape(tag, slots)];
        let record = self.call_helper(backend::allocate_record as _, &args, &[I64])[0];
        self.initialise(slots, Region::Slots, record, offset_of!(RecordObject, slots));
        self.nonzero.insert(record);
        self.set(dst, record);
    }

    pub(super) fn record_slot(&mut self, record: Reg, slot: u16) -> (Value, usize) {
        (self.object(record), offset_of!(RecordObject, slots) + slot_offset(slot.into()))
    }

    pub(super) fn tag(&mut self, record: Value) -> Value {
        let (done, present) = (self.join_block(&[I64]), self.builder.create_block());
        let zero = self.integer(0);
        self.ins().brif(record, present, &[], done, &[zero.into()]);
        self.enter(present);
        let shape = self.load(I32, Region::Runtime, record, offset_of!(Header, shape));
        let tag = self.ins().band_imm_u(shape, i64::from(Shape::TAG_MASK));
        let tag = self.ins().uextend(I64, tag);
        self.join(done, &[tag])[0]
    }

    pub(super) fn closure(&mut self, function: FunctionId, captures: &[Reg], dst: Reg) {
        let code = self.address(self.code.linked().code(function));
        let args = [self.thread(), code, self.shape(Shape::CLOSURE, captures)];
        let closure = self.call_helper(backend::allocate_closure as _, &args, &[I64])[0];
        self.initialise(captures, Region::Slots, closure, offset_of!(ClosureObject, captures));
        self.set(dst, closure);
    }

    pub(super) fn capture_slot(&mut self, closure: Reg, slot: u16) -> (Value, usize) {
        (self.get(closure), offset_of!(ClosureObject, captures) + slot_offset(slot.into()))
    }

    pub(super) fn global_slot(&mut self, global: GlobalIndex, slot: u16) -> (Value, usize) {
        (self.address(self.code.linked().global(global)), slot_offset(slot.into()))
    }

    /// An instance whose owner is dead has no fields, so one test covers that too.
    pub(super) fn state_slots(&mut self, instance: Reg, slot: u32, count: usize) -> (Value, usize) {
        let instance = self.object(instance);
        let len = self.load(I64, Region::Runtime, instance, offset_of!(InstanceObject, len));
        let end = i64::from(slot) + count as i64;
        let fits = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, len, end);
        self.require(fits);
        let fields = self.load(I64, Region::Runtime, instance, offset_of!(InstanceObject, fields));
        (fields, slot_offset(slot as usize))
    }
}
