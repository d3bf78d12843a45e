//! The interpreter.
//!
//! Each function is lowered, at its first call, to [`Op`]s that hold the Rust function which does
//! them. Common instructions get a specialised one (`quick`). Every instruction also has a general
//! form (`data`, `control`), which the specialised ones fall back on and native code can ask for.
//!
//! Frames lie in one stack for each thread. Between them are markers, which stand for handlers,
//! catches and the like. A *level* is one run of the dispatch loop, above a boundary marker. When a
//! call cannot finish within its level, an [`Event`] is posted and passed to the level below.
//!
//! # Safety
//!
//! The unsafe functions of these modules share one contract: the code has been verified, each
//! register holds what the compiler says it does, and a cursor is at a frame that is in use.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

pub(crate) mod arithmetic;
mod control;
mod data;
mod dispatch;
mod effects;
mod frame;
mod generator;
mod lower;
pub(crate) mod observe;
mod op;
mod quick;
mod resuming;
mod segment;
mod unwind;

use std::sync::atomic::Ordering;

use turmeric_bytecode::{Instruction, Pc};

use self::dispatch::{Next, proceed};
use self::frame::Marker;
pub(crate) use self::frame::{Cursor, Frame};
pub(crate) use self::lower::Body;
pub(crate) use self::op::Op;
pub(crate) use self::segment::Segment;
use crate::backend::Entry;
use crate::code::Code;
use crate::{Error, Future, Slot, StackFrame, Status, Thread, Values};

/// Why calls are leaving early.
pub(crate) enum Event {
    Failure(Box<Error>),
    /// Native code has handed its frame back, to go on from the start of an instruction.
    Handover,
    /// The innermost frame waits for an effect whose continuation is to be captured.
    Perform {
        effect: u32,
        args: Values,
    },
    /// The innermost frame is at an `Await` of this future.
    Await(Future),
}

/// How an entry from the host left early.
pub(crate) enum Exit {
    Failed(Box<Error>),
    Awaiting(Segment, Future),
}

/// Takes from the thread the reason for a status other than `Done`.
pub(crate) fn exit(thread: &Thread) -> Exit {
    match thread.take_event() {
        Event::Failure(error) => Exit::Failed(error),
        Event::Await(future) => Exit::Awaiting(thread.spilled.take(), future),
        Event::Handover | Event::Perform { .. } => {
            unreachable!("a level inside the entry takes it")
        }
    }
}

/// Runs a level from the cursor that `begin` gives. If it is done, `end` gets its results.
#[inline(always)]
unsafe fn level(
    thread: &Thread,
    result_count: usize,
    begin: impl FnOnce(Cursor) -> Cursor,
    end: impl FnOnce(&[Slot]),
) -> Status {
    let outer = thread.current.get();
    let boundary = outer.push_marker(Marker::Boundary, result_count);
    thread.current.set(boundary);
    let at = dispatch::run(begin(boundary), thread);
    thread.current.set(outer);
    if at.status() == Status::Done {
        end(boundary.frame.marker_results());
    }
    at.status()
}

/// Whether a level can begin. Its marker and first frame then fit in the stack's margin.
#[inline(always)]
unsafe fn has_room(thread: &Thread) -> bool {
    thread.current.get().frame.fits(thread)
}

#[inline(always)]
unsafe fn as_entry(address: *mut u8) -> Option<Entry> {
    std::mem::transmute::<*mut u8, Option<Entry>>(address)
}

#[inline(always)]
unsafe fn copy_slots(from: &[Slot], to: *mut Slot) {
    // The lists are too short for a call of `memcpy` to pay.
    for (index, slot) in from.iter().enumerate() {
        to.add(index).write_volatile(*slot);
    }
}

/// Calls a function, as native code if it can.
#[inline(always)]
pub(crate) unsafe fn call(
    thread: &Thread,
    code: &Code,
    args: *const Slot,
    results: *mut Slot,
) -> Status {
    match as_entry(code.entry.load(Ordering::Acquire)) {
        Some(entry) if thread.can_run_native_code() => match entry(thread, args, results, 0) {
            Status::Done => Status::Done,
            _ => take_over(thread, code, results),
        },
        _ => interpret(thread, code, args, results),
    }
}

unsafe fn interpret(thread: &Thread, code: &Code, args: *const Slot, results: *mut Slot) -> Status {
    if !has_room(thread) {
        return thread.raise(unwind::overflow());
    }
    let signature = &code.bytecode().signature;
    let begin = |boundary: Cursor| {
        let frame = boundary.push_frame(code);
        copy_slots(std::slice::from_raw_parts(args, signature.params.len()), frame.0);
        Cursor::start(code, frame)
    };
    level(thread, signature.results.len(), begin, |values| copy_slots(values, results))
}

/// Goes on with a call whose native code has left early.
#[cold]
unsafe fn take_over(thread: &Thread, code: &Code, results: *mut Slot) -> Status {
    let count = code.bytecode().signature.results.len();
    let begin = |boundary| land(thread, boundary).into();
    level(thread, count, begin, |values| copy_slots(values, results))
}

/// Runs a task's frames on from their `Await`.
pub(crate) unsafe fn resume(thread: &Thread, frames: &mut Segment, results: &mut [Slot]) -> Status {
    let begin = |boundary| {
        let restored = frames.restore(thread, boundary);
        restored.unwrap_or_else(|| unwind::fail(thread, boundary, unwind::overflow()))
    };
    level(thread, results.len(), begin, |values| results.copy_from_slice(values))
}

/// Deals with the event that something called from `caller` has posted.
#[cold]
#[inline(never)]
unsafe fn land(thread: &Thread, caller: Cursor) -> Next {
    let (event, mut spilled) = (thread.take_event(), thread.spilled.take());
    let Some(at) = spilled.restore(thread, caller) else {
        thread.current.set(caller);
        drop((spilled, event));
        return unwind::fail(thread, caller, unwind::overflow()).into();
    };
    Next::from(match event {
        Event::Failure(error) => unwind::fail(thread, at, *error),
        Event::Handover => at,
        Event::Perform { effect, args } => effects::capture(thread, at, effect, args),
        Event::Await(_) => suspend(thread, at, event),
    })
}

/// Ends the level, passing its frames and an event to the one below.
unsafe fn suspend(thread: &Thread, mut at: Cursor, event: Event) -> Cursor {
    let mut spilled = thread.spilled.borrow_mut();
    while at.marker() != Some(Marker::Boundary) {
        at = spilled.take_frame(thread, at);
    }
    thread.post(event);
    Cursor::exit(Status::Suspended)
}

/// See [`crate::backend::step`].
pub(crate) unsafe fn step(thread: &Thread, code: &Code, pc: Pc, registers: *mut Slot) -> Status {
    let (instruction, registers) = (&code.bytecode().code[pc as usize], Frame(registers));
    if let Some(status) = data::execute(thread, code, instruction, registers) {
        return status;
    }
    if !has_room(thread) {
        return thread.raise(unwind::overflow());
    }
    let begin = |boundary| control::begin(thread, code, instruction, registers, boundary);
    if let Instruction::TailCall { .. } = instruction {
        let count = code.bytecode().signature.results.len();
        return level(thread, count, begin, |values| copy_slots(values, registers.0));
    }
    let results = control::results(instruction);
    level(thread, results.len(), begin, |values| registers.scatter(results, values.as_ptr()))
}

/// See [`crate::backend::spill`].
pub(crate) unsafe fn spill(thread: &Thread, code: &Code, pc: Pc, registers: *const Slot) {
    let registers = Frame(registers.cast_mut());
    let Instruction::TailCall { callee, args, release } = &code.bytecode().code[pc as usize] else {
        let op = Body::of(code).op_at(pc);
        return thread.spilled.borrow_mut().push_frame(code, op, registers);
    };
    // The frame is gone, as it would be in the interpreter. What the callee borrows is left.
    let mut kept = control::retain_arguments(code, registers, *callee, args);
    kept.extend(release.iter().map(|&owner| crate::Ref::from_owned(registers.get(owner))));
    if !kept.is_empty() {
        let result_count = code.bytecode().signature.results.len();
        thread.spilled.borrow_mut().push_keeper(control::bundle(kept), result_count);
    }
}

/// See [`crate::backend::leave`].
pub(crate) unsafe fn leave(thread: &Thread, code: &Code, pc: Pc, registers: *const Slot) -> Status {
    let op = Body::of(code).op_at(pc);
    thread.spilled.borrow_mut().push_frame(code, op, Frame(registers.cast_mut()));
    thread.post(Event::Handover);
    Status::Suspended
}

/// The script calls in the thread's interpreted frames, innermost first.
pub(crate) fn stack_frames(thread: &Thread) -> impl Iterator<Item = StackFrame> {
    // SAFETY: whatever calls out of the interpreter leaves `current` at its frame.
    unsafe { thread.current.get().stack_frames() }
}
