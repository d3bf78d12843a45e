//! Arithmetic that can be done while compiling.

use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};

use super::{Graph, Value};

/// The bits of a float of either kind.
pub fn float_bits(kind: Kind, value: f64) -> u64 {
    if kind == Kind::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn float_value(kind: Kind, bits: u64) -> f64 {
    if kind == Kind::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The result of an operation on a known operand.
pub fn unary(graph: &mut Graph, op: UnaryOp, operand: Value, to: Kind) -> Option<Value> {
    let (from, bits) = (graph.kind(operand), graph.as_bits(operand)?);
    let (int, float) = (bits as i64, float_value(from, bits));
    let result = match (op, from, to) {
        (UnaryOp::Neg, Kind::Int, _) => bits.wrapping_neg(),
        (UnaryOp::Neg, ..) => float_bits(to, -float),
        (UnaryOp::Not, ..) => (bits == 0).into(),
        (UnaryOp::CountOnes, ..) => bits.count_ones().into(),
        (UnaryOp::Sqrt, ..) => float_bits(to, float.sqrt()),
        (UnaryOp::Abs, ..) => float_bits(to, float.abs()),
        (UnaryOp::Floor, ..) => float_bits(to, float.floor()),
        (UnaryOp::Ceil, ..) => float_bits(to, float.ceil()),
        (UnaryOp::Convert, Kind::Int, Kind::F32) => (int as f32).to_bits().into(),
        (UnaryOp::Convert, Kind::Int, _) => (int as f64).to_bits(),
        (UnaryOp::Convert, _, Kind::Int) => float as i64 as u64,
        (UnaryOp::Convert, ..) => float_bits(to, float),
        (UnaryOp::Bits, ..) if to != Kind::F32 => bits,
        (UnaryOp::SignExtend(width), ..) => (int << (64 - width) >> (64 - width)) as u64,
        (UnaryOp::ZeroExtend(width), ..) => bits << (64 - width) >> (64 - width),
        (UnaryOp::Tag, ..) => 0,
        _ => return None,
    };
    Some(graph.bits(to, result))
}

/// What an operation comes to.
pub enum Folded<Operator> {
    Value(Value),
    /// Still to be done, in its cheapest spelling: a literal is on the right if it can be.
    Operation(Operator, Value, Value),
}

pub fn binary(graph: &mut Graph, op: BinaryOp, left: Value, right: Value) -> Folded<BinaryOp> {
    use BinaryOp::*;
    let kind = graph.kind(left);
    let known = match (graph.as_bits(left), graph.as_bits(right)) {
        (Some(left), Some(right)) => evaluate(op, kind, left, right),
        (Some(_), None) if matches!(op, Add | Mul | And | Or | Xor) => {
            return binary(graph, op, right, left);
        }
        _ => None,
    };
    if let Some(bits) = known {
        return Folded::Value(graph.bits(kind, bits));
    }
    let Some(bits) = graph.as_bits(right) else { return Folded::Operation(op, left, right) };
    if kind != Kind::Int {
        let factor = float_value(kind, bits);
        return match op {
            Mul | Div if factor == 1.0 => Folded::Value(left),
            Div if has_exact_reciprocal(factor) => {
                Folded::Operation(Mul, left, graph.bits(kind, float_bits(kind, factor.recip())))
            }
            _ => Folded::Operation(op, left, right),
        };
    }
    match (op, bits) {
        (Add | Sub | Or | Xor | Shl | Shr | Sar, 0) | (Mul | Div | DivUnsigned, 1) => {
            Folded::Value(left)
        }
        (Mul | And, 0) => Folded::Value(right),
        (Sub, _) => Folded::Operation(Add, left, graph.bits(kind, bits.wrapping_neg())),
        _ => Folded::Operation(op, left, right),
    }
}

/// Whether a number is a power of two whose reciprocal both kinds of float can hold.
fn has_exact_reciprocal(value: f64) -> bool {
    let fraction_bits = value.to_bits() << 12;
    fraction_bits == 0 && (1e-30..1e30).contains(&value.abs())
}

fn evaluate(op: BinaryOp, kind: Kind, left: u64, right: u64) -> Option<u64> {
    use BinaryOp::*;
    if kind != Kind::Int {
        // A double is wide enough that rounding twice gives what single precision would.
        let (left, right) = (float_value(kind, left), float_value(kind, right));
        let result = match op {
            Add => left + right,
            Sub => left - right,
            Mul => left * right,
            Div => left / right,
            _ => return None,
        };
        return Some(float_bits(kind, result));
    }
    Some(match op {
        Div | Mod | DivUnsigned | ModUnsigned if right == 0 => return None,
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div => (left as i64).wrapping_div(right as i64) as u64,
        Mod => (left as i64).wrapping_rem(right as i64) as u64,
        DivUnsigned => left / right,
        ModUnsigned => left % right,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left.wrapping_shl(right as u32),
        Shr => left.wrapping_shr(right as u32),
        Sar => (left as i64).wrapping_shr(right as u32) as u64,
    })
}

pub fn compare(
    graph: &mut Graph,
    test: Comparison,
    left: Value,
    right: Value,
) -> Folded<Comparison> {
    use Comparison::*;
    if let Some(outcome) = outcome(graph, test, left, right) {
        return Folded::Value(graph.int(outcome.into()));
    }
    let mirrored = match test {
        Eq | Ne | SameText => Some(test),
        Lt => Some(Gt),
        Le => Some(Ge),
        Gt => Some(Lt),
        Ge => Some(Le),
        LtUnsigned | LeUnsigned => None,
    };
    match mirrored {
        Some(mirrored) if graph.as_bits(left).is_some() => Folded::Operation(mirrored, right, left),
        _ => Folded::Operation(test, left, right),
    }
}

/// Whether a test holds, if that is known.
pub fn outcome(graph: &Graph, test: Comparison, left: Value, right: Value) -> Option<bool> {
    use Comparison::*;
    graph.as_literal(left).and(graph.as_literal(right))?;
    let kind = graph.kind(left);
    let (Some(left), Some(right)) = (graph.as_bits(left), graph.as_bits(right)) else {
        // Linked symbols and type tags are distinct from each other, and so are linked strings.
        let both_linked = graph.as_bits(left).or(graph.as_bits(right)).is_none();
        return match (test, kind) {
            (Eq | Ne, Kind::Int) | (SameText, _) if both_linked => {
                Some((left == right) != (test == Ne))
            }
            _ => None,
        };
    };
    let order = match (test, kind) {
        (LtUnsigned | LeUnsigned, _) => Some(left.cmp(&right)),
        (_, Kind::Int | Kind::Ref) => Some((left as i64).cmp(&(right as i64))),
        _ => float_value(kind, left).partial_cmp(&float_value(kind, right)),
    };
    Some(order.map_or(test == Ne, |order| match test {
        Eq | SameText => order.is_eq(),
        Ne => order.is_ne(),
        Lt | LtUnsigned => order.is_lt(),
        Le | LeUnsigned => order.is_le(),
        Gt => order.is_gt(),
        Ge => order.is_ge(),
    }))
}
