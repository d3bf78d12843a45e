//! Every operator on the values at the edges of its type, in registers and as immediates.
#![allow(unsafe_code)]

use turmeric_bytecode::{
    BinaryOp, Comparison, Function, FunctionId, Instruction, Kind, Operand, Reg, Signature, UnaryOp,
};
use turmeric_jit::Jit;
use turmeric_runtime::{Runtime, Slot, Stop};

const FLOATS: [Kind; 2] = [Kind::F64, Kind::F32];
const NUMBERS: [Kind; 3] = [Kind::Int, Kind::F64, Kind::F32];
const LEFT: Reg = Reg(0);
const RIGHT: Reg = Reg(1);
const RESULT: Reg = Reg(2);

fn samples(kind: Kind) -> Vec<u64> {
    let integers = [0, 1, -1, 2, -2, 7, -7, 64, 129, 1 << 32, (1 << 53) + 1, i64::MAX, i64::MIN];
    let floats = [0.0, -0.0, 1.5, -2.5, 1e-40, 9.3e18, -9.3e18, 2e19, f64::INFINITY, f64::NAN];
    match kind {
        Kind::F64 => floats.map(f64::to_bits).to_vec(),
        Kind::F32 => floats.map(|value| u64::from((value as f32).to_bits())).to_vec(),
        _ => integers.map(i64::cast_unsigned).to_vec(),
    }
}

fn operands(kind: Kind) -> impl Iterator<Item = Operand> {
    samples(kind).into_iter().map(Operand::Bits).chain([Operand::Reg(RIGHT)])
}

/// Runs code that takes `LEFT` and `RIGHT` and leaves `RESULT`, both ways, on every pair of samples.
fn check(from: Kind, to: Kind, mut code: Vec<Instruction>) {
    code.push(Instruction::Return { values: [RESULT].into() });
    let function = Function {
        signature: Signature { params: vec![from; 2], results: vec![to] },
        registers: vec![from, from, to],
        code,
        ..Function::default()
    };
    let unit = crate::unit_of(function);
    let (runtime, jit) = (Runtime::new(), Jit::eager());
    let interpreted = runtime.link(unit.clone()).unwrap();
    runtime.set_backend(Some(jit.clone()));
    let native = runtime.link(unit.clone()).unwrap();

    for (left, right) in
        samples(from).into_iter().flat_map(|a| samples(from).into_iter().map(move |b| (a, b)))
    {
        let [expected, actual] = [&interpreted, &native].map(|program| {
            let mut result = [Slot::ZERO];
            // SAFETY: any bits are a number.
            match unsafe {
                program.function(FunctionId(0)).call(&[Slot(left), Slot(right)], &mut result)
            } {
                // Which NaN an operation gives is the processor's choice.
                Ok(()) if to == Kind::F64 && f64::from_bits(result[0].0).is_nan() => Ok(None),
                Ok(()) if to == Kind::F32 && f32::from_bits(result[0].0 as u32).is_nan() => {
                    Ok(None)
                }
                Ok(()) => Ok(Some(result[0].0)),
                Err(Stop::Failed(error)) => Err(error.message),
                Err(Stop::Suspended(_)) => Err("suspended".into()),
            }
        });
        assert_eq!(actual, expected, "{left:#x} and {right:#x} in {:?}", unit.functions[0]);
    }
    assert_eq!(jit.compiled(), 1);
}

#[test]
fn binary_operators() {
    use BinaryOp::*;
    let all = [Add, Sub, Mul, Div, Mod, DivUnsigned, ModUnsigned, And, Or, Xor, Shl, Shr, Sar];
    for kind in NUMBERS {
        for &op in if kind == Kind::Int { &all[..] } else { &all[..4] } {
            for right in operands(kind) {
                check(kind, kind, vec![Instruction::Binary { op, left: LEFT, right, dst: RESULT }]);
            }
        }
    }
}

#[test]
fn comparisons_and_branches() {
    use Comparison::*;
    let all = [Eq, Ne, Lt, Le, Gt, Ge, LtUnsigned, LeUnsigned];
    let set = |bits| Instruction::Move { src: Operand::Bits(bits), dst: RESULT };
    for kind in NUMBERS {
        for &test in if kind == Kind::Int { &all[..] } else { &all[..6] } {
            for right in operands(kind) {
                check(
                    kind,
                    Kind::Int,
                    vec![Instruction::Compare { test, left: LEFT, right, dst: RESULT }],
                );
                for when in [false, true] {
                    let branch = Instruction::Branch { test, left: LEFT, right, when, target: 3 };
                    check(kind, Kind::Int, vec![set(1), branch, set(0)]);
                }
            }
        }
    }
    let switch = Instruction::Switch { index: LEFT, targets: [2, 4, 2].into(), default: 6 };
    let end = || Instruction::Jump { target: 6 };
    check(Kind::Int, Kind::Int, vec![set(9), switch, set(5), end(), set(6), end()]);
}

#[test]
fn unary_operators() {
    use UnaryOp::*;
    let unary =
        |op, from, to| check(from, to, vec![Instruction::Unary { op, src: LEFT, dst: RESULT }]);
    let narrowings =
        [8, 16, 32].into_iter().flat_map(|width| [SignExtend(width), ZeroExtend(width)]);
    for op in [Neg, Not, CountOnes].into_iter().chain(narrowings) {
        unary(op, Kind::Int, Kind::Int);
    }
    for float in FLOATS {
        for op in [Neg, Sqrt, Abs, Floor, Ceil] {
            unary(op, float, float);
        }
        for op in [Convert, ConvertUnsigned, Bits] {
            unary(op, float, Kind::Int);
            unary(op, Kind::Int, float);
        }
    }
    unary(Convert, Kind::F64, Kind::F32);
    unary(Convert, Kind::F32, Kind::F64);
}
