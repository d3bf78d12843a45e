//! Arithmetic, comparison and conversion.
//!
//! An integer narrower than a register is kept extended to 64 bits: by its sign if it has one.

use smallvec::smallvec;
use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};
use turmeric_ir::Ty;
use turmeric_syntax::NumKind;

use super::Lowering;
use crate::layout::{Layout, Shape, number_kind};
use crate::ssa::Value;

/// The kind of number in a value. Booleans and symbols count as `int`.
pub fn number(layout: &Layout) -> NumKind {
    if let Shape::Number(number) = layout.shape { number } else { NumKind::I64 }
}

impl Lowering<'_, '_> {
    /// Wraps a result at its type's width.
    pub(super) fn wrap(&mut self, value: Value, number: NumKind) -> Value {
        if number.is_unsigned() {
            return self.low_bits(value, number);
        }
        if number.is_float() || number.bits() == 64 {
            return value;
        }
        self.builder.unary(UnaryOp::SignExtend(number.bits() as u8), value, Kind::Int)
    }

    /// An integer's own bits, with zeros above them.
    pub(super) fn low_bits(&mut self, value: Value, number: NumKind) -> Value {
        if number.bits() == 64 {
            return value;
        }
        self.builder.unary(UnaryOp::ZeroExtend(number.bits() as u8), value, Kind::Int)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        number: NumKind,
        left: Value,
        right: Value,
    ) -> Value {
        use BinaryOp::*;
        let (op, left) = match op {
            Div if number == NumKind::U64 => (DivUnsigned, left),
            Mod if number == NumKind::U64 => (ModUnsigned, left),
            Shr if !number.is_unsigned() => (op, self.low_bits(left, number)),
            _ => (op, left),
        };
        let result = self.builder.binary(op, left, right);
        let stays_in_range = matches!(op, And | Or | Xor | Sar | Mod)
            || number.is_unsigned() && matches!(op, Shr | Div);
        if stays_in_range { result } else { self.wrap(result, number) }
    }

    pub(super) fn order(
        &mut self,
        test: Comparison,
        number: NumKind,
        left: Value,
        right: Value,
    ) -> Value {
        use Comparison::*;
        let (test, left, right) = match (number, test) {
            (NumKind::U64, Lt) => (LtUnsigned, left, right),
            (NumKind::U64, Le) => (LeUnsigned, left, right),
            (NumKind::U64, Gt) => (LtUnsigned, right, left),
            (NumKind::U64, Ge) => (LeUnsigned, right, left),
            _ => (test, left, right),
        };
        self.builder.compare(test, left, right)
    }

    pub(super) fn equal(&mut self, layout: &Layout, left: &[Value], right: &[Value]) -> Value {
        let test =
            if let Shape::Text = layout.shape { Comparison::SameText } else { Comparison::Eq };
        let mut all = None;
        for (&left, &right) in left.iter().zip(right) {
            let same = self.builder.compare(test, left, right);
            all = Some(all.map_or(same, |all| self.builder.binary(BinaryOp::And, all, same)));
        }
        all.unwrap_or_else(|| self.int(1))
    }

    pub(super) fn convert(&mut self, value: Value, from: &Layout, to: &Layout) -> Option<Value> {
        if let Shape::Bool = to.shape {
            let zero = self.zero(self.builder.graph.kind(value));
            return Some(self.builder.compare(Comparison::Ne, value, zero));
        }
        let (from, to) = (number(from), number(to));
        if from == to {
            return Some(value);
        }
        if !from.is_float() && !to.is_float() {
            let widens = from.bits() < to.bits() && (from.is_unsigned() || !to.is_unsigned());
            return Some(if widens { value } else { self.wrap(value, to) });
        }
        let unsigned = from == NumKind::U64 || to == NumKind::U64;
        let op = if unsigned { UnaryOp::ConvertUnsigned } else { UnaryOp::Convert };
        let converted = self.builder.unary(op, value, number_kind(to));
        if to.is_float() || to.bits() == 64 {
            Some(converted)
        } else {
            self.saturate(converted, to)
        }
    }

    /// The nearest value of a narrow integer type.
    fn saturate(&mut self, value: Value, number: NumKind) -> Option<Value> {
        let greatest = (1 << (number.bits() - u32::from(!number.is_unsigned()))) - 1;
        let least = if number.is_unsigned() { 0 } else { -greatest - 1 };
        let clamped = self.join(Ty::INT, |this, exit| {
            for (test, bound) in [(Comparison::Lt, least), (Comparison::Gt, greatest)] {
                let (within, bound) = (this.builder.label(), this.int(bound));
                let beyond = this.builder.compare(test, value, bound);
                if this.builder.require(beyond, within).is_some() {
                    this.deliver(smallvec![bound], exit);
                }
                if this.builder.place(within).is_none() {
                    return;
                }
            }
            this.deliver(smallvec![value], exit);
        });
        Some(clamped?[0])
    }
}
