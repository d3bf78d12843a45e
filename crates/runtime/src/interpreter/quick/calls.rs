//! Operations that call, return, and enter native code.

use std::sync::atomic::{AtomicPtr, Ordering};

use turmeric_bytecode::{Callee, Instruction, Kind, Pc, Reg};

use super::{natives, waiting, with_registers};
use crate::code::Code;
use crate::heap::{ClosureObject, InstanceObject};
use crate::interpreter::data::Registers;
use crate::interpreter::frame::HEADER_SLOTS;
use crate::interpreter::lower::Lowering;
use crate::interpreter::{
    Cursor, Frame, Next, Op, as_entry, control, effects, generator, land, proceed,
};
use crate::shared_functions::Socket;
use crate::{Slot, Status, Thread};

/// How a call finds its function.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// At the address `value`.
    Known,
    /// In the first argument.
    Closure,
    /// In the slot `value` of the first argument's class.
    Method,
    /// In the socket at the address `value`.
    Extern,
}

/// The small field at which a call's arguments start. The one before is the size of the frame.
const ARGS: usize = 2;

#[inline(always)]
unsafe fn find<'a>(target: Target, at: Cursor) -> Option<&'a Code> {
    match target {
        Target::Known => Some(&*at.value().pointer()),
        Target::Closure => Some(&*at.get(ARGS).pointer::<ClosureObject>().as_ref()?.code),
        Target::Extern => (*at.value().pointer::<Socket>()).code(),
        Target::Method => {
            at.get(ARGS).pointer::<InstanceObject>().as_ref()?.method(at.value().size())
        }
    }
}

#[inline(always)]
unsafe fn start<const COUNT: usize>(code: &Code, frame: Frame, args: [Slot; COUNT]) -> Cursor {
    (0..COUNT).for_each(|index| frame.0.add(index).write_volatile(args[index]));
    Cursor::start(code, frame)
}

/// The target of a call, its `value`, and every argument.
fn plan(lowering: &Lowering, callee: Callee, args: &[Reg]) -> Option<(Target, Slot, Vec<Reg>)> {
    match callee {
        Callee::Function(id) => {
            Some((Target::Known, Slot::from_pointer(lowering.code.linked().code(id)), args.into()))
        }
        Callee::Closure(closure) => {
            Some((Target::Closure, Slot::ZERO, [&[closure], args].concat()))
        }
        Callee::Extern(id) => Some((
            Target::Extern,
            Slot::from_pointer(lowering.code.linked().socket(id)),
            args.into(),
        )),
        Callee::Method(slot) => Some((Target::Method, Slot(slot.into()), args.into())),
        _ => None,
    }
}

pub(super) fn choose(lowering: &Lowering, instruction: &Instruction) -> Option<Op> {
    use Target::*;
    let linked = lowering.code.linked();
    let with_instruction = |run| Op::new(run, &[]).with_address(instruction);
    let op = match *instruction {
        Instruction::Call { callee: Callee::Native(id), ref args, ref results } => {
            return natives::choose(&linked.native(id).binding, args, results);
        }
        Instruction::Call { callee: Callee::Host(id), ref args, ref results }
        | Instruction::Lookup { host: id, ref args, ref results } => {
            return natives::choose(&linked.host_call(id).binding, args, results);
        }
        Instruction::Call { callee: Callee::Function(_), ref args, .. } if args.len() > 6 => {
            with_instruction(operation!(|at, thread| {
                let Instruction::Call { callee: Callee::Function(id), args, .. } =
                    &*at.value().pointer()
                else {
                    return None;
                };
                let (code, frame) = (at.frame.code().linked().code(*id), at.above());
                frame.fits(thread).then(|| {
                    at.frame.gather(args, at.link(frame, code).0);
                    Cursor::start(code, frame)
                })
            }))
        }
        Instruction::Call { callee, ref args, .. } => {
            let (target, value, args) = plan(lowering, callee, args)?;
            let run = specialise!(TARGET: Target = target, [Known, Closure, Method, Extern], {
                specialise!(COUNT: usize = args.len(), [0, 1, 2, 3, 4, 5, 6], operation!(|at, thread| {
                    let (code, args) = (find(TARGET, at)?, at.get_all::<COUNT>(ARGS));
                    let frame = Frame(at.frame.0.add(at.small(1)));
                    frame.fits(thread).then(|| start(code, at.link(frame, code), args))
                }))
            });
            let frame_size = (lowering.code.frame_slots + HEADER_SLOTS) as u16;
            with_registers(Op::new(run, &[0, frame_size]), ARGS, &args).with_value(value)
        }
        Instruction::TailCall { callee, ref args, ref release } if release.is_empty() => {
            let (target, value, args) = plan(lowering, callee, args)?;
            let run = specialise!(TARGET: Target = target, [Known, Closure, Method, Extern], {
                specialise!(COUNT: usize = args.len(), [0, 1, 2, 3, 4, 5, 6], operation!(|at, _| {
                    let (code, args) = (find(TARGET, at)?, at.get_all::<COUNT>(ARGS));
                    at.frame.set_code(code);
                    Some(start(code, at.frame, args))
                }))
            });
            with_registers(Op::new(run, &[]), ARGS, &args).with_value(value)
        }
        Instruction::Return { ref values } => return Some(leave(values)),
        Instruction::Perform { .. } => with_instruction(perform),
        Instruction::GenAdvance { generator, .. } => {
            let run = operation!(|at, thread| generator::advance_paused(thread, at, at.get(1)));
            Op::new(run, &[0, generator.0])
        }
        Instruction::GenCurrent { generator, ref dsts } => {
            let run = operation!(|at, _| {
                let generator = at.frame.0.add(at.small(0));
                let dsts = std::slice::from_raw_parts((*at.op).link.cast(), at.small(1));
                (*generator != Slot::ZERO).then(|| {
                    generator::current(&*generator.cast(), at.frame, dsts);
                    at.next()
                })
            });
            return Some(Op::new(run, &[generator.0, dsts.len() as u16]).with_link(dsts.as_ptr()));
        }
        Instruction::Yield { ref values } => {
            let kinds = &lowering.function.registers;
            let refs = values.iter().filter(|value| kinds[value.index()] == Kind::Ref).count();
            let op = Op::new(generator::pause, &[values.len() as u16, refs as u16]);
            return Some(op.with_link(values.as_ptr()));
        }
        _ => return None,
    };
    Some(waiting(op, control::results(instruction)))
}

fn leave(values: &[Reg]) -> Op {
    match *values {
        [] => Op::new(operation!(|at, _| Some(at.frame.caller().next())), &[]),
        [only] => Op::new(operation!(|at, _| at.frame.caller().give(at.get(0))), &[only.0]),
        _ => {
            let run = operation!(|at, _| {
                let caller = at.frame.caller();
                let (from, to) = ((*at.op).link.cast::<Reg>(), (*caller.op).link.cast::<Reg>());
                for index in 0..at.small(0) {
                    caller.frame.set(to.add(index).read_volatile(), at.frame.get(*from.add(index)));
                }
                Some(caller.next())
            });
            Op::new(run, &[values.len() as u16]).with_link(values.as_ptr())
        }
    }
}

/// `value` is the instruction.
unsafe fn perform(at: Cursor, thread: &Thread) -> Next {
    let Instruction::Perform { effect, args, results, .. } = &*at.value().pointer() else {
        return control::general(at, thread);
    };
    let registers = Registers { code: at.frame.code(), frame: at.frame };
    effects::perform(thread, at, *effect, registers, args, results.len())
        .map_or_else(|| control::general(at, thread), Next::from)
}

/// The operation that counts towards a function's becoming hot, and enters its native code.
pub(in crate::interpreter) fn entry(code: &Code, pc: Pc) -> Op {
    unsafe fn run(at: Cursor, thread: &Thread) -> Next {
        let code = at.frame.code();
        // Threads may lose each other's counts, which costs less than a locked instruction.
        let until_hot = code.until_hot.load(Ordering::Relaxed);
        if until_hot == 0 || !native_entry(at).is_null() {
            return enter(at, thread);
        }
        code.until_hot.store(until_hot - 1, Ordering::Relaxed);
        proceed(at.next(), thread)
    }
    let place = code.entry_at(pc).expect("the instruction is an entry point");
    Op::new(run, &[]).with_value(Slot(pc.into())).with_link(place)
}

#[inline(always)]
unsafe fn native_entry(at: Cursor) -> *mut u8 {
    (*(*at.op).link.cast::<AtomicPtr<u8>>()).load(Ordering::Acquire)
}

#[inline(never)]
unsafe fn enter(at: Cursor, thread: &Thread) -> Next {
    let code = at.frame.code();
    if !thread.can_run_native_code() {
        return at.next().into();
    }
    if native_entry(at).is_null() {
        code.until_hot.store(u32::MAX, Ordering::Relaxed);
        code.linked()
            .backend
            .as_ref()
            .inspect(|backend| backend.hot(code.program().function(code.id), at.value().0 as Pc));
    }
    let Some(entry) = as_entry(native_entry(at)) else { return at.next().into() };
    let function = code.bytecode();
    let results = at.frame.0.add(function.registers.len());
    thread.current.set(at);
    match entry(thread, at.frame.0, results, at.value().0 as Pc) {
        Status::Done => at
            .frame
            .caller()
            .deliver(std::slice::from_raw_parts(results, function.signature.results.len()))
            .into(),
        _ => land(thread, at.frame.caller()),
    }
}
