//! Operations on numbers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use turmeric_bytecode::{BinaryOp, Comparison, Kind, Operand, Reg, UnaryOp};
use turmeric_runtime::backend;

use super::Translator;
use crate::convention::{fill_slot, machine_type};

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, src: Reg, dst: Reg) {
        let value = self.get(src);
        match self.apply_unary(op, self.kind(src), self.kind(dst), value) {
            Some(result) => self.set(dst, result),
            None => self.interpret(),
        }
    }

    /// `None` for an operator that is left to the interpreter.
    pub(super) fn apply_unary(
        &mut self,
        op: UnaryOp,
        from: Kind,
        to: Kind,
        value: Value,
    ) -> Option<Value> {
        Some(match op {
            UnaryOp::Neg if from == Kind::Int => self.ins().ineg(value),
            UnaryOp::Neg => self.ins().fneg(value),
            UnaryOp::Not => {
                let is_zero = self.ins().icmp_imm_s(IntCC::Equal, value, 0);
                self.ins().uextend(I64, is_zero)
            }
            UnaryOp::CountOnes => self.ins().popcnt(value),
            UnaryOp::Sqrt => self.ins().sqrt(value),
            UnaryOp::Abs => self.ins().fabs(value),
            UnaryOp::Floor => self.ins().floor(value),
            UnaryOp::Ceil => self.ins().ceil(value),
            UnaryOp::Convert => self.convert(value, from, to, true),
            UnaryOp::ConvertUnsigned => self.convert(value, from, to, false),
            UnaryOp::Bits => {
                let bits = self.bits_of(value);
                self.with_bits(bits, to)
            }
            UnaryOp::SignExtend(width) => {
                let low = self.low_bits(value, width);
                self.ins().sextend(I64, low)
            }
            UnaryOp::ZeroExtend(width) => {
                let low = self.low_bits(value, width);
                self.ins().uextend(I64, low)
            }
            UnaryOp::Tag => self.tag(value),
            UnaryOp::IsShared => self.is_shared(value),
            UnaryOp::VecLen => self.vec_len(value),
            UnaryOp::TypeName | UnaryOp::Resumable | UnaryOp::GenDone | UnaryOp::FutureDone => {
                return None;
            }
        })
    }

    fn low_bits(&mut self, value: Value, width: u8) -> Value {
        self.ins().ireduce(Type::int(width.into()).expect("the verifier checks widths"), value)
    }

    fn convert(&mut self, value: Value, from: Kind, to: Kind, is_signed: bool) -> Value {
        let target = machine_type(to);
        match (from, to) {
            _ if from == to => value,
            (Kind::Int, _) if is_signed => self.ins().fcvt_from_sint(target, value),
            (Kind::Int, _) => self.ins().fcvt_from_uint(target, value),
            (_, Kind::Int) if is_signed => self.ins().fcvt_to_sint_sat(I64, value),
            (_, Kind::Int) => self.ins().fcvt_to_uint_sat(I64, value),
            (_, Kind::F64) => self.ins().fpromote(F64, value),
            _ => self.ins().fdemote(F32, value),
        }
    }

    pub(super) fn bits_of(&mut self, value: Value) -> Value {
        match self.builder.func.dfg.value_type(value) {
            F64 => self.ins().bitcast(I64, MemFlagsData::new(), value),
            _ => fill_slot(&mut self.builder, value),
        }
    }

    pub(super) fn with_bits(&mut self, bits: Value, kind: Kind) -> Value {
        match kind {
            Kind::F64 => self.ins().bitcast(F64, MemFlagsData::new(), bits),
            Kind::F32 => {
                let low = self.ins().ireduce(I32, bits);
                self.ins().bitcast(F32, MemFlagsData::new(), low)
            }
            Kind::Int | Kind::Ref => bits,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Reg, right: Operand, dst: Reg) {
        let kind = self.kind(dst);
        let (a, b) = (self.get(left), self.operand(right, kind));
        let result = self.apply_binary(op, kind, a, b);
        self.set(dst, result);
    }

    pub(super) fn apply_binary(&mut self, op: BinaryOp, kind: Kind, a: Value, b: Value) -> Value {
        let is_float = kind != Kind::Int;
        match op {
            BinaryOp::Add if is_float => self.ins().fadd(a, b),
            BinaryOp::Sub if is_float => self.ins().fsub(a, b),
            BinaryOp::Mul if is_float => self.ins().fmul(a, b),
            BinaryOp::Div if is_float => self.ins().fdiv(a, b),
            BinaryOp::Add => self.ins().iadd(a, b),
            BinaryOp::Sub => self.ins().isub(a, b),
            BinaryOp::Mul => self.ins().imul(a, b),
            BinaryOp::Div | BinaryOp::Mod | BinaryOp::DivUnsigned | BinaryOp::ModUnsigned => {
                self.divide(op, a, b)
            }
            BinaryOp::And => self.ins().band(a, b),
            BinaryOp::Or => self.ins().bor(a, b),
            BinaryOp::Xor => self.ins().bxor(a, b),
            BinaryOp::Shl => self.ins().ishl(a, b),
            BinaryOp::Shr => self.ins().ushr(a, b),
            BinaryOp::Sar => self.ins().sshr(a, b),
        }
    }

    /// Cranelift's divisions trap on a zero divisor, and `sdiv` on the least integer over -1.
    fn divide(&mut self, op: BinaryOp, dividend: Value, divisor: Value) -> Value {
        let known = self.known(divisor);
        if known.is_none_or(|divisor| divisor == 0) {
            self.require(divisor);
        }
        match op {
            BinaryOp::DivUnsigned => self.ins().udiv(dividend, divisor),
            BinaryOp::ModUnsigned => self.ins().urem(dividend, divisor),
            BinaryOp::Mod => self.ins().srem(dividend, divisor),
            _ if known.is_some_and(|divisor| divisor != -1) => self.ins().sdiv(dividend, divisor),
            _ => {
                let done = self.join_block(&[I64]);
                let is_minus_one = self.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
                self.rarely(is_minus_one, |this| {
                    let negated = this.ins().ineg(dividend);
                    this.jump(done, &[negated]);
                });
                let quotient = self.ins().sdiv(dividend, divisor);
                self.join(done, &[quotient])[0]
            }
        }
    }

    fn same_text(&mut self, left: Value, right: Value) -> Value {
        let same = self.call_helper(backend::same_text as _, &[left, right], &[I64])[0];
        self.ins().icmp_imm_s(IntCC::NotEqual, same, 0)
    }

    /// Gives a byte that is 1 if the test holds.
    pub(super) fn compare(&mut self, test: Comparison, left: Reg, right: Operand) -> Value {
        let kind = self.kind(left);
        let (a, b) = (self.get(left), self.operand(right, kind));
        self.apply_test(test, kind, a, b)
    }

    pub(super) fn apply_test(&mut self, test: Comparison, kind: Kind, a: Value, b: Value) -> Value {
        let (integers, floats) = match test {
            Comparison::Eq => (IntCC::Equal, FloatCC::Equal),
            Comparison::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::Ge => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            Comparison::LtUnsigned => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Comparison::LeUnsigned => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::SameText => return self.same_text(a, b),
        };
        match kind {
            Kind::F64 | Kind::F32 => self.ins().fcmp(floats, a, b),
            Kind::Int | Kind::Ref => self.ins().icmp(integers, a, b),
        }
    }
}
