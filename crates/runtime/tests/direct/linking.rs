//! Linking: what a unit must name rightly, the globals that units share, and when code is freed.

use std::sync::Arc;

use turmeric_bytecode::Instruction as I;
use turmeric_bytecode::{
    self as bytecode, Callee, FunctionId, Global, GlobalIndex, HostCall, HostId, Position,
    PositionId, Reg, Rule, Unit,
};
use turmeric_runtime::Kind::{self, F64, Int};
use turmeric_runtime::{
    Class, Closure, Function, Host, LinkError, Native, Ref, Runtime, Signature, Slot, Stop,
    free_unused_code,
};

use crate::{Probes, without_leaks};

const REF: Kind = Kind::Ref;
const R0: Reg = Reg(0);

fn signature(params: &[Kind], results: &[Kind]) -> Signature {
    Signature { params: params.into(), results: results.into() }
}

fn give(values: &[Reg]) -> I {
    I::Return { values: values.into() }
}

/// A function with one register.
fn function(kind: Kind, signature: Signature, code: Vec<I>) -> bytecode::Function {
    let positions = vec![PositionId(0); code.len()];
    bytecode::Function { signature, registers: vec![kind], positions, code, ..Default::default() }
}

fn unit(functions: Vec<bytecode::Function>) -> Unit {
    let position = Position {
        file: "test.tur".into(),
        line: 1,
        revision: None,
        function: "test".into(),
        library: false,
        inlined_at: None,
    };
    Unit { functions, positions: vec![position], ..Unit::default() }
}

fn link(runtime: &Runtime, unit: Unit) -> Function {
    runtime.link(unit).unwrap().function(FunctionId(0))
}

/// A host whose only operation has the number 1.
struct OneOperation(Native);

impl Host for OneOperation {
    fn operation(&self, call: &HostCall) -> Result<Native, String> {
        if call.operation == 1 { Ok(self.0.clone()) } else { Err("it is unknown".into()) }
    }
}

/// A unit that gives the result of a host operation.
fn asking(operation: u32, kind: Kind) -> Unit {
    let call = I::Call { callee: Callee::Host(HostId(0)), args: [].into(), results: [R0].into() };
    let host_calls = vec![HostCall { operation, signature: signature(&[], &[kind]) }];
    let code = vec![call, give(&[R0])];
    Unit { host_calls, ..unit(vec![function(kind, signature(&[], &[kind]), code)]) }
}

/// Links a function that stores its argument in a global, and calls it.
fn store(runtime: &Runtime, number: u32, kind: Kind, value: Slot) {
    let mut code = Vec::from_iter((kind == REF).then_some(I::Retain { reg: R0 }));
    code.push(I::StoreGlobal { global: GlobalIndex(0), slot: 0, values: [R0].into() });
    code.push(give(&[]));
    let globals = vec![Global { number, kinds: vec![kind] }];
    let unit = Unit { globals, ..unit(vec![function(kind, signature(&[kind], &[]), code)]) };
    // SAFETY: each test passes a live value of this kind.
    unsafe { link(runtime, unit).call(&[value], &mut []) }.unwrap();
}

/// Links a function that gives an `Int` global.
fn reader(runtime: &Runtime, number: u32) -> impl Fn() -> i64 + use<> {
    let load = I::LoadGlobal { global: GlobalIndex(0), slot: 0, dsts: [R0].into() };
    let functions = vec![function(Int, signature(&[], &[Int]), vec![load, give(&[R0])])];
    let globals = vec![Global { number, kinds: vec![Int] }];
    let function = link(runtime, Unit { globals, ..unit(functions) });
    move || function.run().unwrap().get().unwrap()
}

#[test]
fn a_unit_that_breaks_a_rule_is_not_linked() {
    without_leaks(|| {
        let unset = function(Int, signature(&[], &[Int]), vec![give(&[R0])]);
        let refusal = Runtime::new().link(unit(vec![unset])).err();
        assert!(
            matches!(refusal, Some(LinkError::Invalid(it)) if it.rule == Rule::WrittenBeforeRead)
        );
    });
}

#[test]
fn a_native_must_exist_with_the_signature_that_the_unit_declares() {
    without_leaks(|| {
        let naming = |name: &str, signature| {
            let natives = vec![bytecode::Native { name: name.into(), signature }];
            Runtime::new().link(Unit { natives, ..Unit::default() }).err()
        };
        assert!(naming("string/len", signature(&[REF], &[Int])).is_none());
        for wrong in [signature(&[Int], &[Int]), signature(&[REF], &[])] {
            assert!(matches!(naming("string/len", wrong), Some(LinkError::WrongSignature { .. })));
        }
        assert!(matches!(naming("absent", signature(&[], &[])), Some(LinkError::UnknownNative(_))));
    });
}

#[test]
fn a_host_operation_must_exist_with_the_signature_that_the_unit_declares() {
    without_leaks(|| {
        let runtime = Runtime::with_host(Arc::new(OneOperation(Native::new(|| 42_i64))));
        assert_eq!(link(&runtime, asking(1, Int)).run().unwrap().get(), Ok(42_i64));
        assert!(matches!(runtime.link(asking(1, F64)), Err(LinkError::WrongSignature { .. })));
        for refused in [runtime.link(asking(2, Int)), Runtime::new().link(asking(1, Int))] {
            assert!(matches!(refused, Err(LinkError::Unavailable { .. })));
        }
    });
}

#[test]
fn a_call_with_too_few_or_too_many_slots_fails_before_it_starts() {
    without_leaks(|| {
        let same = function(Int, signature(&[Int], &[Int]), vec![give(&[R0])]);
        let same = link(&Runtime::new(), unit(vec![same]));
        for (args, results, works) in [(1, 1, true), (0, 1, false), (2, 1, false), (1, 0, false)] {
            // SAFETY: any bits are an integer.
            let outcome = unsafe { same.call(&vec![Slot(1); args], &mut vec![Slot(0); results]) };
            assert_eq!(!matches!(outcome, Err(Stop::Failed(_))), works, "{args} and {results}");
        }
    });
}

#[test]
fn units_of_one_runtime_share_a_global_by_its_number() {
    without_leaks(|| {
        let (runtime, other) = (Runtime::new(), Runtime::new());
        let readers = [reader(&runtime, 1), reader(&runtime, 2), reader(&other, 1)];
        store(&runtime, 1, Int, Slot(5));
        assert_eq!(readers.each_ref().map(|read| read()), [5, 0, 0]);
        assert_eq!(runtime.global(1).unwrap().get(), Ok(5_i64));

        runtime.forget_globals([1]);
        assert!(runtime.global(1).is_none());
        store(&runtime, 1, Int, Slot(6));
        assert_eq!([readers[0](), reader(&runtime, 1)()], [0, 6]);
    });
}

#[test]
fn code_never_sees_a_global_at_other_kinds_than_its_own() {
    without_leaks(|| {
        let (runtime, probes) = (Runtime::new(), Probes::default());
        let earlier = reader(&runtime, 1);
        store(&runtime, 1, Int, Slot(5));
        store(&runtime, 1, REF, probes.make().slot());
        assert_eq!((earlier(), probes.freed()), (0, 0));
        assert_eq!((reader(&runtime, 1)(), probes.freed()), (0, 1));
    });
}

#[test]
fn a_global_releases_its_value_when_overwritten_and_with_its_runtime() {
    without_leaks(|| {
        let (runtime, probes) = (Runtime::new(), Probes::default());
        (0..2).for_each(|_| store(&runtime, 1, REF, probes.make().slot()));
        assert_eq!(probes.freed(), 1);
        drop(runtime);
        assert_eq!(probes.freed(), 2);
    });
}

/// A function that makes a closure, which captures its argument and gives it back.
fn closure_maker() -> Function {
    let make = I::Closure { function: FunctionId(1), captures: [R0].into(), dst: R0 };
    let load = I::LoadCapture { closure: R0, slot: 0, dsts: [R0].into() };
    let functions = [[I::Retain { reg: R0 }, make], [load, I::Retain { reg: R0 }]]
        .map(|code| function(REF, signature(&[REF], &[REF]), [&code[..], &[give(&[R0])]].concat()));
    link(&Runtime::new(), unit(functions.into()))
}

#[test]
fn a_closure_or_a_class_keeps_its_code_and_no_longer() {
    without_leaks(|| {
        let (maker, probes) = (closure_maker(), Probes::default());
        let (ways_back, mut result) = ([(); 2].map(|()| maker.weakly()), [Slot::ZERO]);
        let mut is_kept = ways_back.into_iter().map(|way_back| {
            free_unused_code();
            way_back().is_some()
        });
        // SAFETY: the argument outlives the call, whose result is an owned reference.
        let closure = unsafe {
            maker.call(&[probes.make().slot()], &mut result).unwrap();
            Ref::from_owned(result[0]).downcast::<Closure>().unwrap().clone()
        };
        drop(maker);
        assert_eq!(is_kept.next(), Some(true));
        let captured: Ref = closure.run().unwrap().get().unwrap();
        assert_eq!(Vec::from_iter(closure.captured()), [&captured]);
        drop((captured, closure));
        assert_eq!((probes.freed(), is_kept.next()), (1, Some(false)));

        let method = closure_maker();
        let [while_held, afterwards] = [(); 2].map(|()| method.weakly());
        let class = Class::new(vec![], vec![None, Some(method)]);
        free_unused_code();
        assert!(while_held().is_some());
        assert_eq!([0, 1, 2].map(|slot| class.method(slot).is_some()), [false, true, false]);
        drop(class);
        free_unused_code();
        assert!(afterwards().is_none());
    });
}

#[test]
fn no_code_is_freed_while_a_script_runs() {
    without_leaks(|| {
        let unused = parking_lot::Mutex::new(Some(closure_maker()));
        let afterwards = unused.lock().as_ref().unwrap().weakly();
        let let_go = Native::new(move || {
            let way_back = unused.lock().take().unwrap().weakly();
            free_unused_code();
            way_back().is_some()
        });
        let runtime = Runtime::with_host(Arc::new(OneOperation(let_go)));
        assert_eq!(link(&runtime, asking(1, Int)).run().unwrap().get(), Ok(true));
        free_unused_code();
        assert!(afterwards().is_none());
    });
}

#[cfg(windows)]
#[test]
fn a_thread_claims_little_of_its_script_stack() {
    /// Windows' `MEMORY_BASIC_INFORMATION`.
    #[derive(Default)]
    #[repr(C)]
    struct Region {
        start: usize,
        _allocation: [usize; 2],
        size: usize,
        state: u32,
        _rest: [u32; 3],
    }
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualQuery(address: usize, region: &mut Region, size: usize) -> usize;
    }
    let committed = || {
        let (mut region, mut bytes) = (Region::default(), 0);
        // SAFETY: it writes no more than the region's size.
        while unsafe { VirtualQuery(region.start + region.size, &mut region, size_of::<Region>()) }
            > 0
        {
            bytes += if region.state == 0x1000 { region.size } else { 0 };
        }
        bytes
    };
    // A thread of its own, so that it has run no script before.
    let _turn = crate::take_turn();
    let grown = std::thread::spawn(move || {
        let nothing = function(Int, signature(&[], &[]), vec![give(&[])]);
        let (runtime, before) = (Runtime::new(), committed());
        assert!(link(&runtime, unit(vec![nothing])).run().is_ok());
        committed() - before
    });
    let mebibytes = grown.join().unwrap() >> 20;
    assert!((4..16).contains(&mebibytes), "{mebibytes} MiB were committed");
}
