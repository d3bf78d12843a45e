//! Retaining and releasing, as the runtime's heap does them.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value};
use turmeric_runtime::backend::{self, Header};

use super::Translator;
use super::emit::Region;

// Atomic instructions take no offset.
const _: () = assert!(offset_of!(Header, count) == 0);

impl Translator<'_> {
    pub(super) fn retain(&mut self, object: Value) {
        // The only constant references are null and literals, which are not counted.
        if self.known(object).is_some() {
            return;
        }
        let done = self.join_block(&[]);
        self.unless_zero(object, done);
        let count = self.load(I32, Region::Counts, object, 0);
        let is_immortal = self.ins().icmp_imm_s(IntCC::SignedLessThan, count, 0);
        self.if_zero(is_immortal, done);
        self.change_count(object, AtomicRmwOp::Add);
        self.join(done, &[]);
    }

    pub(super) fn release(&mut self, object: Value) {
        if self.known(object).is_some() {
            return;
        }
        let (done, last) = (self.join_block(&[]), self.cold_block());
        self.unless_zero(object, done);
        let flags = self.flags(Region::Counts);
        let count = self.ins().atomic_load(I32, flags, object);
        let is_only = self.ins().icmp_imm_s(IntCC::Equal, count, 1);
        self.if_zero(is_only, last);
        let is_immortal = self.ins().icmp_imm_s(IntCC::SignedLessThan, count, 0);
        self.if_zero(is_immortal, done);
        let before = self.change_count(object, AtomicRmwOp::Sub);
        let was_only = self.ins().icmp_imm_s(IntCC::Equal, before, 1);
        self.ins().brif(was_only, last, &[], done, &[]);

        self.enter(last);
        let thread = self.thread();
        self.call_helper(backend::free as _, &[thread, object], &[]);
        self.join(done, &[]);
    }

    pub(super) fn is_shared(&mut self, object: Value) -> Value {
        let (done, present) = (self.join_block(&[I64]), self.builder.create_block());
        let zero = self.integer(0);
        self.ins().brif(object, present, &[], done, &[zero.into()]);
        self.enter(present);
        let count = self.load(I32, Region::Counts, object, 0);
        let is_shared = self.ins().icmp_imm_s(IntCC::NotEqual, count, 1);
        let is_shared = self.ins().uextend(I64, is_shared);
        self.join(done, &[is_shared])[0]
    }

    /// Adds or takes one, and gives the count from before.
    fn change_count(&mut self, object: Value, change: AtomicRmwOp) -> Value {
        let (flags, one) = (self.flags(Region::Counts), self.ins().iconst(I32, 1));
        self.ins().atomic_rmw(I32, flags, change, object, one)
    }
}
