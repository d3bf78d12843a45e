//! Every operand of every instruction, and every operator, at every kind.

use std::collections::BTreeSet;

use turmeric_bytecode::Instruction as I;
use turmeric_bytecode::Kind::{F32, F64, Int, Ref};
use turmeric_bytecode::{
    Access, BinaryOp, Callee, Comparison, ExternId, GlobalIndex, HandlerId, HostId, Kind, NativeId,
    Operand, Reg, Rule, UnaryOp, Unit, verify,
};

use crate::build::*;

const KINDS: [Kind; 4] = [Ref, Int, F64, F32];

/// An instruction, and a letter for each of its registers in the order of their numbers: `R`, `I`
/// or `F` if it must be a `Ref`, an `Int` or an `F64`, `n` for any number, and `*` for any kind.
/// A space is followed by how each is accessed: `r`ead, `c`onsumed, `a`cquired, `w`ritten with a
/// borrowed value or `p`roduced.
fn samples() -> Vec<(I, &'static str)> {
    let [a, b, c] = [0, 1, 2].map(Reg);
    let one = |number| regs(&[number]);
    let (global, test, right) = (GlobalIndex(0), Comparison::Eq, Operand::Reg(b));
    let call = |callee| I::Call { callee, args: regs(&[0, 1]), results: one(2) };
    let call_through = |callee| I::Call { callee, args: one(1), results: one(2) };
    let (callee, payload) = (Callee::Function(HELPER), regs(&[2, 3, 4]));
    vec![
        (I::Move { src: Operand::Reg(a), dst: b }, "FF rw"),
        (I::Take { src: a, dst: b }, "RR cp"),
        (I::Constant { constant: STRING, dst: a }, "R w"),
        (I::Constant { constant: SYMBOL, dst: a }, "I w"),
        (retain(0), "R a"),
        (release(0), "R c"),
        (I::Unary { op: UnaryOp::Tag, src: a, dst: b }, "RI rw"),
        (I::Binary { op: BinaryOp::Add, left: a, right, dst: c }, "FFF rrw"),
        (I::Compare { test, left: a, right, dst: c }, "FFI rrw"),
        (I::Jump { target: 1 }, " "),
        (I::Branch { test, left: a, right, when: true, target: 1 }, "FF rr"),
        (I::Switch { index: a, targets: [1].into(), default: 1 }, "I r"),
        (call(callee), "RII rrp"),
        (call(Callee::Extern(ExternId(0))), "RII rrp"),
        (call(Callee::Native(NativeId(0))), "RII rrp"),
        (call(Callee::Host(HostId(0))), "RII rrp"),
        (I::Lookup { host: HostId(0), args: regs(&[0, 1]), results: one(2) }, "RII rrw"),
        (call(Callee::Method(0)), "R** rrp"),
        (call_through(Callee::Closure(a)), "R** rrp"),
        (call_through(Callee::Continuation(a)), "R** rrp"),
        (I::TailCall { callee, args: regs(&[0, 1]), release: one(2) }, "RIR rrc"),
        (give(&[0]), "I c"),
        (I::Panic { message: regs(&[0, 1]), payload: payload.clone() }, "RRIIR rrrrr"),
        (defer(0), "R r"),
        (undefer(0), "R r"),
        (I::Record { tag: 0, slots: one(0), dst: b }, "*R cp"),
        (I::Load { record: a, slot: 0, dsts: one(1) }, "R* rw"),
        (I::Store { record: a, slot: 0, values: one(1) }, "R* rc"),
        (I::Closure { function: HELPER, captures: one(0), dst: b }, "*R cp"),
        (I::LoadCapture { closure: a, slot: 0, dsts: one(1) }, "R* rw"),
        (I::LoadGlobal { global, slot: 0, dsts: regs(&[0, 1]) }, "IR ww"),
        (I::StoreGlobal { global, slot: 1, values: one(0) }, "R c"),
        (I::LoadState { instance: a, slot: 0, dsts: one(1) }, "R* rw"),
        (I::StoreState { instance: a, slot: 0, values: one(1) }, "R* rc"),
        (I::VecOf { stride: 2, refs: 1, count: 1, values: regs(&[0, 1]), dst: c }, "RnR ccp"),
        (I::VecFilled { count: a, element: one(1), dst: c }, "I*R rrp"),
        (I::VecCopy { vec: a, dst: b }, "RR rp"),
        (I::VecGet { vec: a, index: b, stride: 1, slot: 0, dsts: one(2) }, "RI* rrw"),
        (I::VecSet { vec: a, index: b, stride: 1, slot: 0, values: one(2) }, "RI* rrc"),
        (I::VecPush { vec: a, element: one(1) }, "R* rc"),
        (I::VecPop { vec: a, element: one(1) }, "R* rp"),
        (I::VecTruncate { vec: a, length: b }, "RI rr"),
        (I::Catch { body: a, rescue: b, results: one(2) }, "RR* rrp"),
        (I::Handle { handler: HandlerId(0), body: a, clauses: one(1), results: one(2) }, "RR* rrp"),
        (I::Perform { effect: 0, name: STRING, args: one(0), results: one(1) }, "** rp"),
        (I::Handled { effect: 0, dst: a }, "I w"),
        (I::Discontinue { continuation: a, message: b, payload, results: one(5) }, "RRIIR* rrrrrp"),
        (I::GenNew { body: a, dst: b }, "RR rp"),
        (I::GenAdvance { generator: a, dst: b }, "RI rw"),
        (I::GenCurrent { generator: a, dsts: one(1) }, "R* rw"),
        (I::Yield { values: one(0) }, "* c"),
        (I::Spawn { body: a, dst: b }, "RR rp"),
        (I::Await { future: a, results: one(1) }, "R* rp"),
        (I::Line {}, " "),
    ]
}

fn allowed(letter: char) -> &'static [Kind] {
    match letter {
        'R' => &[Ref],
        'I' => &[Int],
        'F' => &[F64],
        'n' => &[Int, F64, F32],
        '*' => &KINDS,
        _ => panic!("`{letter}` stands for no kind"),
    }
}

/// A unit in which nothing but the kinds of the instruction's registers can be wrong.
fn around(instruction: &I, kinds: &[Kind]) -> Unit {
    match instruction {
        I::Defer { .. } if kinds == [Ref] => unit(kinds, [retain(0), defer(0), panic()]),
        I::Undefer { .. } if kinds == [Ref] => {
            unit(kinds, [retain(0), defer(0), undefer(0), panic()])
        }
        // A generator's only parameter is its closure, so the value moves to the next register.
        I::Yield { .. } => {
            let mut code = vec![set(1, 0)];
            code.extend((kinds == [Ref]).then(|| retain(1)));
            code.extend([I::Yield { values: regs(&[1]) }, panic()]);
            unit(&[Ref, kinds[0]], code).edit_function(|it| it.signature.params = vec![Ref])
        }
        _ => owning_what_is_consumed(kinds, instruction.clone())
            .edit_function(|function| function.signature.results = vec![Int]),
    }
}

#[test]
fn every_instruction_has_a_sample() {
    let sampled = BTreeSet::from_iter(samples().iter().map(|(instruction, _)| instruction.name()));
    assert_eq!(sampled, BTreeSet::from_iter(I::NAMES.iter().copied()));
}

#[test]
fn each_operand_takes_its_kinds_and_no_other() {
    let about_kinds = [Rule::OperandKind, Rule::OperatorApplies, Rule::ElementReferences];
    for (instruction, letters) in samples() {
        let places = Vec::from_iter(letters.chars().take_while(|&it| it != ' ').map(allowed));
        let usual = Vec::from_iter(places.iter().map(|kinds| kinds[0]));
        verify(&around(&instruction, &usual)).unwrap();
        for (place, kind) in (0..places.len()).flat_map(|place| KINDS.map(|kind| (place, kind))) {
            let mut kinds = usual.clone();
            kinds[place] = kind;
            match (verify(&around(&instruction, &kinds)), places[place].contains(&kind)) {
                (Ok(()), true) => {}
                (Err(error), false) if about_kinds.contains(&error.rule) => {}
                (outcome, _) => panic!("`{instruction}` with {kinds:?} gives {outcome:?}"),
            }
        }
    }
}

/// Ownership, liveness and the check that a register exists all see an instruction through this.
#[test]
fn each_operand_is_accessed_as_the_runtime_treats_it() {
    for (instruction, letters) in samples() {
        let mut found = String::new();
        instruction.for_each_register(|register, access| {
            assert_eq!(register.index(), found.len(), "in `{instruction}`");
            found.push(match access {
                Access::Read => 'r',
                Access::Consume => 'c',
                Access::Acquire => 'a',
                Access::Write => 'w',
                Access::Produce => 'p',
            });
        });
        assert_eq!(found, letters.split_once(' ').unwrap().1, "in `{instruction}`");
    }
}

fn accepts(kinds: &[Kind], instruction: I) -> bool {
    let outcome = verify(&doing(kinds, instruction));
    outcome.inspect_err(|error| assert_eq!(error.rule, Rule::OperatorApplies)).is_ok()
}

#[test]
fn each_unary_operator_takes_its_kinds_and_no_other() {
    use UnaryOp::*;
    let crossing = [(Int, F64), (Int, F32), (F64, Int), (F32, Int)];
    let table: [(&[UnaryOp], &[_]); 7] = [
        (&[Neg], &[(Int, Int), (F64, F64), (F32, F32)]),
        (&[Not, CountOnes, SignExtend(8), ZeroExtend(32)], &[(Int, Int)]),
        (&[Sqrt, Abs, Floor, Ceil], &[(F64, F64), (F32, F32)]),
        (&[Convert], &[&crossing[..], &[(F64, F32), (F32, F64)]].concat()),
        (&[ConvertUnsigned, Bits], &crossing),
        (&[TypeName], &[(Int, Ref)]),
        (&[Tag, IsShared, VecLen, Resumable, GenDone, FutureDone], &[(Ref, Int)]),
    ];
    for (op, pairs) in table.iter().flat_map(|(ops, pairs)| ops.iter().map(move |&op| (op, pairs)))
    {
        for (from, to) in KINDS.into_iter().flat_map(|from| KINDS.map(|to| (from, to))) {
            let found = accepts(&[from, to], I::Unary { op, src: Reg(0), dst: Reg(1) });
            assert_eq!(found, pairs.contains(&(from, to)), "{op:?} from {from:?} to {to:?}");
        }
    }
}

#[test]
fn each_binary_operator_and_comparison_takes_its_kinds_and_no_other() {
    use {BinaryOp::*, Comparison::*};
    let (left, right) = (Reg(0), Operand::Reg(Reg(0)));
    let of_integers = [Mod, DivUnsigned, ModUnsigned, And, Or, Xor, Shl, Shr, Sar];
    let tests: [(&[Comparison], _); 4] = [
        (&[Eq, Ne], '*'),
        (&[Lt, Le, Gt, Ge], 'n'),
        (&[LtUnsigned, LeUnsigned], 'I'),
        (&[SameText], 'R'),
    ];
    for kind in KINDS {
        for (ops, letter) in [(&[Add, Sub, Mul, Div][..], 'n'), (&of_integers, 'I')] {
            for &op in ops {
                let found = accepts(&[kind], I::Binary { op, left, right, dst: left });
                assert_eq!(found, allowed(letter).contains(&kind), "{op:?} of {kind:?}");
            }
        }
        for (tests, letter) in tests {
            for &test in tests {
                let compare = I::Compare { test, left, right, dst: Reg(1) };
                let branch = I::Branch { test, left, right, when: true, target: 1 };
                let found = [compare, branch].map(|it| accepts(&[kind, Int], it));
                assert_eq!(found, [allowed(letter).contains(&kind); 2], "{test:?} of {kind:?}");
            }
        }
    }
}
