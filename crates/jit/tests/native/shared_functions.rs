//! Calls from one unit to a function that another provides, with each side on either back end.
#![allow(unsafe_code)]

use turmeric_bytecode::Instruction as I;
use turmeric_bytecode::{
    self as bytecode, BinaryOp, Callee, Extern, ExternId, FunctionId, Kind, Operand, Reg, Regs,
    Signature, Unit,
};
use turmeric_jit::Jit;
use turmeric_runtime::{Function, Runtime, Slot, Stop};

use crate::unit_of;

const NUMBER: u32 = 7;
const SUM: Reg = Reg(0);
const ABSENT: &str = "the file that defines this function does not compile";

#[derive(Clone, Copy, Debug)]
struct Case {
    is_caller_native: bool,
    is_callee_native: bool,
    is_tail_call: bool,
    /// The interpreter has a quick form for up to six.
    arguments: u16,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        (0..16).map(|bits| Self {
            is_caller_native: bits & 1 != 0,
            is_callee_native: bits & 2 != 0,
            is_tail_call: bits & 4 != 0,
            arguments: if bits & 8 != 0 { 9 } else { 2 },
        })
    }

    fn wanted(self, kind: Kind) -> Extern {
        let params = vec![kind; self.arguments.into()];
        Extern { number: NUMBER, signature: Signature { params, results: vec![kind] } }
    }

    fn unit(self, kind: Kind, code: Vec<I>) -> Unit {
        let signature = self.wanted(kind).signature;
        let registers = signature.params.clone();
        unit_of(bytecode::Function { signature, registers, code, ..Default::default() })
    }

    /// A function that passes its arguments on.
    fn caller(self, runtime: &Runtime) -> Function {
        let callee = Callee::Extern(ExternId(0));
        let args: Regs = (0..self.arguments).map(Reg).collect();
        let code = match self.is_tail_call {
            true => vec![I::TailCall { callee, args, release: [].into() }],
            false => vec![I::Call { callee, args, results: [SUM].into() }, give_sum()],
        };
        let unit = Unit { externs: vec![self.wanted(Kind::Int)], ..self.unit(Kind::Int, code) };
        link(runtime, unit, self.is_caller_native)
    }

    /// A function that gives the sum of its arguments and a constant.
    fn callee(self, runtime: &Runtime, kind: Kind, constant: u64) -> Function {
        let terms = (1..self.arguments).map(Reg).map(Operand::Reg).chain([Operand::Bits(constant)]);
        let sums = terms.map(|right| I::Binary { op: BinaryOp::Add, left: SUM, right, dst: SUM });
        link(runtime, self.unit(kind, sums.chain([give_sum()]).collect()), self.is_callee_native)
    }

    /// The constant of the function that a call reaches, or the call's error.
    fn reached(self, caller: &Function) -> Result<u64, String> {
        let args = Vec::from_iter((0..self.arguments).map(|place| Slot(100 << place)));
        let mut result = [Slot::ZERO];
        // SAFETY: any bits are an integer.
        match unsafe { caller.call(&args, &mut result) } {
            Ok(()) => Ok(result[0].0 - args.iter().map(|arg| arg.0).sum::<u64>()),
            Err(Stop::Failed(error)) => Err(error.message),
            Err(Stop::Suspended(_)) => Err("suspended".into()),
        }
    }
}

fn give_sum() -> I {
    I::Return { values: [SUM].into() }
}

fn link(runtime: &Runtime, unit: Unit, is_native: bool) -> Function {
    runtime.set_backend(is_native.then(|| Jit::eager() as _));
    runtime.link(unit).unwrap().function(FunctionId(0))
}

#[test]
fn a_call_reaches_the_function_that_was_provided_last_and_fails_without_one() {
    for case in Case::all() {
        let runtime = Runtime::new();
        let caller = case.caller(&runtime);
        assert_eq!(case.reached(&caller), Err(ABSENT.into()), "{case:?}");
        for constant in [1, 2] {
            runtime.provide(NUMBER, case.callee(&runtime, Kind::Int, constant));
            // The second call finds the callee already lowered or compiled.
            let reached = [&caller, &caller, &case.caller(&runtime)].map(|it| case.reached(it));
            assert_eq!(reached, [Ok(constant), Ok(constant), Ok(constant)], "{case:?}");
        }
        runtime.withdraw_all();
        turmeric_runtime::free_unused_code();
        assert_eq!(case.reached(&caller), Err(ABSENT.into()), "{case:?}");
    }
}

#[test]
fn a_function_of_another_signature_or_number_is_never_reached() {
    for case in Case::all() {
        let runtime = Runtime::new();
        let caller = case.caller(&runtime);
        let provide_others = || {
            let longer = Case { arguments: case.arguments + 1, ..case };
            runtime.provide(NUMBER, case.callee(&runtime, Kind::F64, 0));
            runtime.provide(NUMBER, longer.callee(&runtime, Kind::Int, 0));
            runtime.provide(NUMBER + 1, case.callee(&runtime, Kind::Int, 0));
        };
        provide_others();
        assert_eq!(case.reached(&caller), Err(ABSENT.into()), "{case:?}");
        runtime.provide(NUMBER, case.callee(&runtime, Kind::Int, 1));
        provide_others();
        assert_eq!(case.reached(&caller), Ok(1), "{case:?}");
    }
}

#[test]
fn a_function_is_withdrawn_only_if_no_unit_can_call_it() {
    for case in Case::all() {
        let (runtime, provided) = (Runtime::new(), case.wanted(Kind::Int));
        runtime.provide(NUMBER, case.callee(&runtime, Kind::Int, 1));
        assert!(runtime.withdraw_if_unused(&provided));
        let caller = case.caller(&runtime);
        assert_eq!(case.reached(&caller), Err(ABSENT.into()), "{case:?}");

        runtime.provide(NUMBER, case.callee(&runtime, Kind::Int, 2));
        assert!(!runtime.withdraw_if_unused(&provided));
        assert_eq!(case.reached(&caller), Ok(2), "{case:?}");
    }
}
