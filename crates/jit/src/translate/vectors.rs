//! Reading, writing, pushing and popping the elements of vectors.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use turmeric_bytecode::Reg;
use turmeric_runtime::backend::VectorObject;

use super::Translator;
use super::emit::Region;
use crate::convention::slot_offset;

const LEN: usize = offset_of!(VectorObject, len);

impl Translator<'_> {
    pub(super) fn vec_len(&mut self, vector: Value) -> Value {
        self.require(vector);
        self.load(I64, Region::VecHeaders, vector, LEN)
    }

    fn element(&mut self, vector: Value, index: Value, stride: usize) -> Value {
        let data = self.load(I64, Region::VecHeaders, vector, offset_of!(VectorObject, data));
        let distance = self.ins().imul_imm_u(index, slot_offset(stride) as i64);
        self.ins().iadd(data, distance)
    }

    pub(super) fn element_slot(
        &mut self,
        vec: Reg,
        index: Reg,
        stride: u16,
        slot: u16,
    ) -> (Value, usize) {
        let (vector, index) = (self.get(vec), self.get(index));
        let len = self.vec_len(vector);
        // A negative index is a huge unsigned one.
        let within = self.ins().icmp(IntCC::UnsignedLessThan, index, len);
        self.require(within);
        (self.element(vector, index, stride.into()), slot_offset(slot.into()))
    }

    pub(super) fn vec_push(&mut self, vec: Reg, element: &[Reg]) {
        let vector = self.get(vec);
        let len = self.vec_len(vector);
        let capacity =
            self.load(I64, Region::VecHeaders, vector, offset_of!(VectorObject, capacity));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, len, capacity);
        let done = self.join_block(&[]);
        self.rarely(is_full, |this| {
            this.interpret();
            this.jump(done, &[]);
        });
        let end = self.element(vector, len, element.len());
        self.initialise(element, Region::Elements, end, 0);
        let longer = self.ins().iadd_imm_s(len, 1);
        self.store(longer, Region::VecHeaders, vector, LEN);
        self.join(done, &[]);
    }

    pub(super) fn vec_pop(&mut self, vec: Reg, element: &[Reg]) {
        let vector = self.get(vec);
        let len = self.vec_len(vector);
        self.require(len);
        let last = self.ins().iadd_imm_s(len, -1);
        self.store(last, Region::VecHeaders, vector, LEN);
        let address = self.element(vector, last, element.len());
        self.load_into(element, Region::Elements, address, 0);
    }
}
