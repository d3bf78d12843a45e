//! What the operators mean. With a constant operator and kind, each folds to a few instructions.

use turmeric_bytecode::Kind::{F32, F64, Int};
use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};

use crate::Slot;

/// `None` for an integer divisor of zero.
#[inline(always)]
pub(crate) fn binary(op: BinaryOp, kind: Kind, left: Slot, right: Slot) -> Option<Slot> {
    use BinaryOp::*;
    macro_rules! float {
        ($left:expr, $right:expr) => {
            Slot::from(match op {
                Add => $left + $right,
                Sub => $left - $right,
                Mul => $left * $right,
                _ => $left / $right,
            })
        };
    }
    let (a, b) = (left.int(), right.int());
    // Many processors divide 32 bits several times as fast as 64.
    let narrow = (left.0 | right.0) >> 32 == 0;
    Some(match (kind, op) {
        (F64, _) => float!(left.f64(), right.f64()),
        (F32, _) => float!(left.f32(), right.f32()),
        (_, Add) => a.wrapping_add(b).into(),
        (_, Sub) => a.wrapping_sub(b).into(),
        (_, Mul) => a.wrapping_mul(b).into(),
        (_, Div | Mod | DivUnsigned | ModUnsigned) if b == 0 => return None,
        (_, Div) if narrow => u64::from((a as u32).checked_div(b as u32)?).into(),
        (_, Mod) if narrow => u64::from((a as u32).checked_rem(b as u32)?).into(),
        (_, Div) => a.wrapping_div(b).into(),
        (_, Mod) => a.wrapping_rem(b).into(),
        (_, DivUnsigned) => (left.0 / right.0).into(),
        (_, ModUnsigned) => (left.0 % right.0).into(),
        (_, And) => (a & b).into(),
        (_, Or) => (a | b).into(),
        (_, Xor) => (a ^ b).into(),
        (_, Shl) => a.wrapping_shl(b as u32).into(),
        (_, Shr) => left.0.wrapping_shr(b as u32).into(),
        (_, Sar) => a.wrapping_shr(b as u32).into(),
    })
}

#[inline(always)]
pub(crate) unsafe fn compare(test: Comparison, kind: Kind, left: Slot, right: Slot) -> bool {
    #[inline(always)]
    fn order<T: PartialOrd>(test: Comparison, left: T, right: T) -> bool {
        match test {
            Comparison::Eq | Comparison::SameText => left == right,
            Comparison::Ne => left != right,
            Comparison::Lt | Comparison::LtUnsigned => left < right,
            Comparison::Le | Comparison::LeUnsigned => left <= right,
            Comparison::Gt => left > right,
            Comparison::Ge => left >= right,
        }
    }
    match (test, kind) {
        (Comparison::SameText, _) => left == right || left.str() == right.str(),
        (Comparison::LtUnsigned | Comparison::LeUnsigned, _) => order(test, left.0, right.0),
        (_, F64) => order(test, left.f64(), right.f64()),
        (_, F32) => order(test, left.f32(), right.f32()),
        _ => order(test, left.int(), right.int()),
    }
}

/// `None` for the operators that look into an object.
#[inline(always)]
pub(crate) fn unary(op: UnaryOp, from: Kind, to: Kind, value: Slot) -> Option<Slot> {
    use UnaryOp::*;
    macro_rules! float {
        (|$number:ident| $result:expr) => {
            if from == F32 {
                let $number = value.f32();
                Slot::from($result)
            } else {
                let $number = value.f64();
                Slot::from($result)
            }
        };
    }
    Some(match (op, from, to) {
        (Neg, Int, _) => value.int().wrapping_neg().into(),
        (Neg, ..) => float!(|number| -number),
        (Not, ..) => (!value.bool()).into(),
        (CountOnes, ..) => u64::from(value.0.count_ones()).into(),
        (Sqrt, ..) => float!(|number| number.sqrt()),
        (Abs, ..) => float!(|number| number.abs()),
        (Floor, ..) => float!(|number| number.floor()),
        (Ceil, ..) => float!(|number| number.ceil()),
        (Convert, Int, F32) => (value.int() as f32).into(),
        (Convert, Int, _) => (value.int() as f64).into(),
        (Convert, _, Int) => float!(|number| number as i64),
        (Convert, F32, _) => f64::from(value.f32()).into(),
        (Convert, ..) => (value.f64() as f32).into(),
        (ConvertUnsigned, Int, F32) => (value.0 as f32).into(),
        (ConvertUnsigned, Int, _) => (value.0 as f64).into(),
        (ConvertUnsigned, ..) => float!(|number| number as u64),
        (Bits, _, F32) => value.f32().into(),
        (Bits, ..) => value,
        (SignExtend(bits), ..) => (value.int() << (64 - bits) >> (64 - bits)).into(),
        (ZeroExtend(bits), ..) => (value.0 << (64 - bits) >> (64 - bits)).into(),
        (Tag | TypeName | IsShared | VecLen | Resumable | GenDone | FutureDone, ..) => return None,
    })
}
