//! Failure: running defers and releasing references, frame by frame, down to a catch.

use super::frame::Marker;
use super::{Cursor, Event, Frame, control, effects, generator};
use crate::code::Code;
use crate::heap::release;
use crate::{Closure, Error, Ref, STACK_BYTES, Slot, Status, Stop, Str, Thread, Values};

#[cold]
pub(super) fn overflow() -> Error {
    let limit = STACK_BYTES >> 20;
    Error::new(format!("stack overflow: the calls under way fill the limit of {limit} MiB"))
}

/// Fails the operation at a cursor, and gives the cursor to go on at.
#[cold]
#[inline(never)]
pub(super) unsafe fn fail(thread: &Thread, mut at: Cursor, mut error: Error) -> Cursor {
    super::observe::tell_failure(thread, at, &error);
    loop {
        thread.current.set(at);
        match at.marker() {
            None => error.record(at.frame.code().stack_frames(at.pc())),
            Some(Marker::Boundary) => {
                thread.post(Event::Failure(Box::new(error)));
                return Cursor::exit(Status::Failed);
            }
            Some(Marker::Catch) if effects::is_armed(at) && at.frame.fits(thread) => {
                return rescue(thread, at, error);
            }
            Some(Marker::Mask) => {
                effects::disarm_catches(at);
                effects::deactivate(thread, at);
            }
            Some(_) => effects::deactivate(thread, at),
        }
        abandon(thread, at);
        at = at.frame.caller();
    }
}

/// Undoes a frame or a marker that will never go on. It need not be on the stack.
pub(super) unsafe fn abandon(thread: &Thread, at: Cursor) {
    match at.marker() {
        None => abandon_registers(thread, at.frame.code(), at.pc(), at.frame),
        Some(Marker::Generator) => generator::end(at.frame),
        Some(_) => release(at.frame.marker().kept),
    }
}

pub(super) unsafe fn abandon_registers(thread: &Thread, code: &Code, pc: u32, registers: Frame) {
    let map = code.frame_maps().at(pc);
    for &closure in map.defers.iter().rev().filter(|_| crate::entry::runs_defers()) {
        let closure = registers.get(closure);
        let run = || Ref::borrow(&closure).downcast().map(Closure::run);
        // The first failure is the one that goes on, so a second can only be shown.
        if let Some(Err(Stop::Failed(error))) = thread.with_reserve(run) {
            crate::report(&error);
        }
    }
    // What the defers hold goes last and newest first, as it does when a block ends.
    let others = map.owned.iter().filter(|owner| !map.defers.contains(owner));
    let closures = map.defers.iter().rev().filter(|closure| map.owned.contains(closure));
    others.chain(closures).for_each(|&owner| release(registers.get(owner)));
}

/// Replaces a catch's marker by a call of its rescue closure.
unsafe fn rescue(thread: &Thread, catch: Cursor, error: Error) -> Cursor {
    let (closure, result_count) = (catch.frame.marker().data, catch.frame.marker().result_count);
    let location = error.location().cloned().or_else(|| catch.stack_frames().next());
    let (file, line) = location.map_or((Str::default(), 0), |at| (Str::new(&at.file), at.line));
    let payload = error.payload.get::<(i64, i64, Ref)>().unwrap_or_default();
    let args = Values::new((Str::new(&error.message), file, i64::from(line), payload));
    drop(error);
    let kept = control::bundle(args.references().map(|slot| Ref::borrow(&slot).clone()).collect());
    let keeper = catch.frame.caller().push_keeper(kept, result_count);
    control::call_closure(thread, keeper, closure, args.slots())
}

/// The error that `Panic` and `Discontinue` raise.
pub(super) unsafe fn panic(parts: impl Iterator<Item = Slot>, payload: Values) -> Error {
    Error { payload, ..Error::new(parts.map(|part| part.str()).collect::<String>()) }
}
