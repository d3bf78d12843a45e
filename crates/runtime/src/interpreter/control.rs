//! The general form of each instruction that pushes a frame or suspends.

use smallvec::SmallVec;
use turmeric_bytecode::{Callee, Instruction, Kind, Reg};

use super::data::Registers;
use super::frame::Marker;
use super::unwind::{self, fail};
use super::{Cursor, Event, Frame, Next, copy_slots, data, effects, generator, land, suspend};
use crate::code::Code;
use crate::heap::{ClosureObject, Header, InstanceObject, Shape, release};
use crate::{Boxed, Error, Future, Outcome, Ref, Slot, Status, Thread, error};

pub(super) type Refs = SmallVec<[Ref; 4]>;

/// How many frames' references a chain of tail calls keeps before it lets go of them.
const MAX_KEEPERS: u64 = 256;

/// Does the instruction that an operation came from, in its general form.
#[inline(never)]
pub(super) unsafe fn general(at: Cursor, thread: &Thread) -> Next {
    thread.current.set(at);
    let (code, instruction) = (at.frame.code(), at.instruction());
    if let Instruction::TailCall { callee, args, release } = instruction {
        let begun = tail_call(thread, at, *callee, args, release);
        return begun.unwrap_or_else(|message| fail(thread, at, Error::new(message))).into();
    }
    match data::execute(thread, code, instruction, at.frame) {
        Some(Status::Done) => at.next().into(),
        Some(_) => land(thread, at),
        None => begin(thread, code, instruction, at.frame, at).into(),
    }
}

/// The registers in which an instruction of this module gets its results.
pub(super) fn results(instruction: &Instruction) -> &[Reg] {
    match instruction {
        Instruction::Call { results, .. }
        | Instruction::Catch { results, .. }
        | Instruction::Handle { results, .. }
        | Instruction::Perform { results, .. }
        | Instruction::Discontinue { results, .. }
        | Instruction::Await { results, .. } => results,
        Instruction::GenAdvance { dst, .. } => std::slice::from_ref(dst),
        _ => &[],
    }
}

/// Starts an instruction whose operands are in `frame`, and whose results go to `caller`. Those
/// differ only for native code, whose tail calls are plain calls.
pub(super) unsafe fn begin(
    thread: &Thread,
    code: &Code,
    instruction: &Instruction,
    frame: Frame,
    caller: Cursor,
) -> Cursor {
    use Instruction as I;
    let at = Registers { code, frame };
    let begun = match *instruction {
        I::Call { callee, ref args, .. } | I::TailCall { callee, ref args, .. } => {
            call(thread, at, callee, args, caller)
        }
        I::Catch { body, rescue, ref results } => {
            let catch = caller.push_marker(Marker::Catch, results.len());
            catch.frame.marker().data = frame.get(rescue);
            Ok(call_closure(thread, catch, frame.get(body), &[]))
        }
        I::Handle { handler, body, ref clauses, ref results } => {
            let table = &code.linked().unit()[handler];
            Ok(effects::handle(thread, caller, table, frame, clauses, body, results.len()))
        }
        I::Perform { effect, name, ref args, ref results } => {
            effects::perform(thread, caller, effect, at, args, results.len())
                .ok_or_else(|| format!("unhandled effect: {}", code.linked().constant(name).str()))
        }
        I::Discontinue { continuation, message, ref payload, .. } => {
            effects::take_frames(at, continuation).map(|frames| {
                let error = unwind::panic([frame.get(message)].into_iter(), at.values(payload));
                effects::discontinue(thread, caller, frames, error)
            })
        }
        I::GenAdvance { generator, .. } => {
            at.handle(generator).and_then(|generator| generator::advance(thread, caller, generator))
        }
        I::Await { future, ref results } => {
            at.handle(future).and_then(|future| wait(thread, caller, future, at, results))
        }
        _ => Err(format!("`{}` cannot be done on its own", instruction.name())),
    };
    begun.unwrap_or_else(|message| fail(thread, caller, Error::new(message)))
}

/// The function to call, and all its arguments.
unsafe fn resolve<'a>(
    at: Registers<'a>,
    callee: Callee,
    args: &[Reg],
) -> Result<(&'a Code, SmallVec<[Slot; 16]>), String> {
    let mut values = at.slots(args);
    let code = match callee {
        Callee::Function(id) => at.code.linked().code(id),
        Callee::Closure(closure) => {
            values.insert(0, at.frame.get(closure));
            at.handle::<crate::Closure>(closure)?.code()
        }
        Callee::Method(slot) => {
            let instance = values[0].pointer::<InstanceObject>().as_ref();
            let instance = instance.ok_or_else(|| error::null("script instance"))?;
            instance
                .method(slot as usize)
                .ok_or("a reload has removed the method that this calls, or changed its types")?
        }
        Callee::Extern(id) => {
            let code = at.code.linked().socket(id).code();
            code.ok_or("the file that defines this function does not compile")?
        }
        _ => unreachable!("the other callees have no code"),
    };
    Ok((code, values))
}

unsafe fn call(
    thread: &Thread,
    at: Registers,
    callee: Callee,
    args: &[Reg],
    caller: Cursor,
) -> Result<Cursor, String> {
    if let Callee::Continuation(continuation) = callee {
        let frames = effects::take_frames(at, continuation)?;
        return Ok(effects::resume(thread, caller, frames, at.values(args)));
    }
    let (code, args) = resolve(at, callee, args)?;
    Ok(push_call(thread, caller, code, |frame| copy_slots(&args, frame.0)))
}

#[inline(always)]
pub(super) unsafe fn push_call(
    thread: &Thread,
    caller: Cursor,
    code: &Code,
    write_arguments: impl FnOnce(Frame),
) -> Cursor {
    let frame = caller.above();
    if !frame.fits(thread) {
        return fail(thread, caller, unwind::overflow());
    }
    write_arguments(caller.link(frame, code));
    Cursor::start(code, frame)
}

/// Calls a closure, whose other arguments `write_arguments` puts in the slots that it is given.
#[inline(always)]
pub(super) unsafe fn push_closure_call(
    thread: &Thread,
    caller: Cursor,
    closure: Slot,
    write_arguments: impl FnOnce(*mut Slot),
) -> Cursor {
    let Some(object) = closure.pointer::<ClosureObject>().as_ref() else {
        return fail(thread, caller, Error::new(error::null("function")));
    };
    push_call(thread, caller, &*object.code, |frame| {
        frame.0.write(closure);
        write_arguments(frame.0.add(1));
    })
}

pub(super) unsafe fn call_closure(
    thread: &Thread,
    caller: Cursor,
    closure: Slot,
    args: &[Slot],
) -> Cursor {
    push_closure_call(thread, caller, closure, |slots| copy_slots(args, slots))
}

/// A count of everything that a callee will borrow.
pub(super) unsafe fn retain_arguments(
    code: &Code,
    frame: Frame,
    callee: Callee,
    args: &[Reg],
) -> Refs {
    let closure = if let Callee::Closure(closure) = callee { Some(closure) } else { None };
    let registers = args.iter().copied().chain(closure);
    let references = registers.filter(|at| code.bytecode().registers[at.index()] == Kind::Ref);
    references.map(|register| Ref::borrow(&frame.get(register)).clone()).collect()
}

/// References that are only kept alive. No script can reach this.
pub(super) struct Bundle(pub(super) Refs);

/// One reference that keeps all of these alive.
pub(super) fn bundle(mut references: Refs) -> Ref {
    match references.len() {
        0 | 1 => references.pop().unwrap_or_default(),
        _ => Boxed::new(Bundle(references)).into(),
    }
}

unsafe fn tail_call(
    thread: &Thread,
    at: Cursor,
    callee: Callee,
    args: &[Reg],
    owners: &[Reg],
) -> Result<Cursor, String> {
    let registers = Registers { code: at.frame.code(), frame: at.frame };
    if let Callee::Continuation(continuation) = callee {
        let (frames, values) =
            (effects::take_frames(registers, continuation)?, registers.values(args));
        return Ok(effects::resume(thread, drop_frame(at, owners), frames, values));
    }
    let (code, values) = resolve(registers, callee, args)?;
    let mut caller = at.frame.caller();
    if !owners.is_empty() {
        // A variable outlives a call in its scope, as in native code, unless the chain is long.
        let mut kept = retain_arguments(registers.code, at.frame, callee, args);
        kept.extend(owners.iter().map(|&owner| Ref::from_owned(at.frame.get(owner))));
        let kept = bundle(kept);
        let mut piled = 0;
        if caller.marker() == Some(Marker::Keeper) {
            let below = *caller.frame.marker();
            piled = below.data.0;
            if piled >= MAX_KEEPERS {
                (caller, piled) = (drop_frame(at, &[]), 0);
            } else if is_plain_data(Ref::borrow(&below.kept)) {
                release(below.kept);
                (caller, piled) = (caller.frame.caller(), piled.saturating_sub(1));
            }
        }
        caller = caller.push_keeper(kept, code.bytecode().signature.results.len());
        caller.frame.marker().data = Slot(piled + 1);
    }
    Ok(push_call(thread, caller, code, |frame| copy_slots(&values, frame.0)))
}

/// Whether a reference holds only text and numbers, so that nothing can tell when it is freed.
unsafe fn is_plain_data(kept: &Ref) -> bool {
    if let Some(bundle) = kept.downcast::<Boxed<Bundle>>() {
        return bundle.0.iter().all(|part| is_plain_data(part));
    }
    kept.slot().pointer::<Header>().as_ref().is_none_or(|Header { shape, .. }| {
        shape.tag() == Shape::STRING || shape.tag() < Shape::INSTANCE && shape.refs() == 0
    })
}

/// Releases what a frame owns and what was kept for it, and gives the caller beneath.
unsafe fn drop_frame(at: Cursor, owners: &[Reg]) -> Cursor {
    owners.iter().for_each(|&owner| release(at.frame.get(owner)));
    let mut caller = at.frame.caller();
    while caller.marker() == Some(Marker::Keeper) {
        release(caller.frame.marker().kept);
        caller = caller.frame.caller();
    }
    caller
}

/// Passes on the results of the call above a marker.
pub(super) unsafe fn finish_marker(at: Cursor, thread: &Thread) -> Next {
    effects::deactivate(thread, at);
    thread.current.set(at);
    release(at.frame.marker().kept);
    at.frame.caller().deliver(at.frame.marker_results()).into()
}

unsafe fn wait(
    thread: &Thread,
    caller: Cursor,
    future: &Future,
    at: Registers,
    results: &[Reg],
) -> Result<Cursor, String> {
    match future.outcome() {
        Some(Outcome::Done(values)) => {
            if !values.kinds().iter().copied().eq(results.iter().map(|&result| at.kind(result))) {
                return Err("the awaited value is of another type".into());
            }
            values.references().for_each(|reference| crate::heap::retain(reference));
            Ok(caller.deliver(values.slots()))
        }
        Some(Outcome::Failed(error)) => Ok(fail(thread, caller, Error::clone(error))),
        // Waiting for a cancelled future cancels the task.
        None | Some(Outcome::Cancelled) => {
            Ok(suspend(thread, caller, Event::Await(future.clone())))
        }
    }
}
