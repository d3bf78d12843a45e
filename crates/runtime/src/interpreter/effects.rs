//! Effect handlers and continuations.
//!
//! The handlers that can be seen form a chain through their markers, from the thread's `handler`.

use parking_lot::Mutex;
use turmeric_bytecode::{Handler, Reg, Resumption};

use super::control::{self, Refs};
use super::data::Registers;
use super::frame::Marker;
use super::unwind::{fail, overflow};
use super::{Cursor, Event, Frame, Segment, resuming, suspend};
use crate::heap::{RecordObject, handle, retain};
use crate::{Boxed, Error, Record, Ref, Slot, Thread, Values};

struct Captured {
    frames: Option<Segment>,
    many: bool,
    /// Each copy runs the defers for itself, so the original then has none to run.
    copied: bool,
}

impl Drop for Captured {
    fn drop(&mut self) {
        if let Some(frames) = self.frames.take_if(|_| self.copied) {
            // SAFETY: the frames were taken whole from a stack.
            unsafe { resuming::discard(frames) }
        }
    }
}

/// The frames from a `Perform` down to its handler.
#[derive(Clone)]
#[repr(transparent)]
pub(super) struct Continuation(Boxed<Mutex<Captured>>);

handle!(Continuation, "continuation", |object| Boxed::<Mutex<Captured>>::accepts(object));

impl Continuation {
    pub(super) fn is_resumable(&self) -> bool {
        self.0.lock().frames.is_some()
    }
}

/// Makes a marker that has just been put on the stack take effect.
#[inline(always)]
pub(super) unsafe fn activate(thread: &Thread, at: Cursor) {
    let visible = match at.marker() {
        Some(Marker::Handler) => at.frame,
        Some(Marker::Mask) => {
            let hidden = at.frame.marker().data.size();
            handlers(thread).nth(hidden).unwrap_or(Frame::NONE)
        }
        _ => return,
    };
    at.frame.marker().outer_handler = thread.handler.replace(visible);
}

/// Undoes [`activate`], for the marker at the top of the stack.
#[inline(always)]
pub(super) unsafe fn deactivate(thread: &Thread, at: Cursor) {
    if let Some(Marker::Handler | Marker::Mask) = at.marker() {
        thread.handler.set(at.frame.marker().outer_handler);
    }
}

#[inline(always)]
unsafe fn handlers(thread: &Thread) -> impl Iterator<Item = Frame> {
    let real = |marker| (marker != Frame::NONE).then_some(marker);
    std::iter::successors(real(thread.handler.get()), move |inner| {
        real(inner.marker().outer_handler)
    })
}

/// The clause that answers an effect.
pub(super) struct Found {
    marker: Frame,
    /// How many handlers were passed on the way.
    depth: usize,
    closure: Slot,
    resumption: Resumption,
}

unsafe fn table<'a>(marker: Frame) -> &'a Handler {
    &*marker.marker().data.pointer()
}

#[inline(always)]
pub(super) unsafe fn find(thread: &Thread, effect: u32) -> Option<Found> {
    handlers(thread).enumerate().find_map(|(depth, marker)| {
        let clauses = &table(marker).clauses;
        let index = clauses.iter().position(|clause| clause.effect == effect)?;
        let closure = *RecordObject::slots(marker.marker().kept).add(index);
        Some(Found { marker, depth, closure, resumption: clauses[index].resumption })
    })
}

/// The body's closure is made where the table is, so it keeps the table alive.
pub(super) unsafe fn handle(
    thread: &Thread,
    caller: Cursor,
    table: &Handler,
    frame: Frame,
    clauses: &[Reg],
    body: Reg,
    result_count: usize,
) -> Cursor {
    let share = |&closure| Ref::borrow(&frame.get(closure)).clone();
    let closures: Refs = clauses.iter().chain([&body]).map(share).collect();
    let at = caller.push_marker(Marker::Handler, result_count);
    at.frame.marker().kept = Ref::from(Record::new(0, closures.into_iter(), &[])).into_slot();
    at.frame.marker().data = Slot::from_pointer(table);
    activate(thread, at);
    control::call_closure(thread, at, frame.get(body), &[])
}

/// `None` if no handler answers.
#[inline(always)]
pub(super) unsafe fn perform(
    thread: &Thread,
    caller: Cursor,
    effect: u32,
    at: Registers,
    args: &[Reg],
    result_count: usize,
) -> Option<Cursor> {
    let found = find(thread, effect)?;
    if found.resumption != Resumption::InPlace {
        return Some(capture(thread, caller, effect, at.values(args)));
    }
    let mask = caller.push_marker(Marker::Mask, result_count);
    mask.frame.marker().data = Slot(found.depth as u64 + 1);
    mask.frame.marker().outer_handler = thread.handler.replace(found.marker.marker().outer_handler);
    Some(control::push_closure_call(thread, mask, found.closure, |slots| {
        at.frame.gather(args, slots)
    }))
}

/// The marker of the handler whose clause runs in place above a mask.
pub(super) unsafe fn masked_handler(mask: Frame) -> Frame {
    let passed = mask.marker().data.0 - 1;
    (0..passed).fold(mask.marker().outer_handler, |inner, _| inner.marker().outer_handler)
}

/// A clause stands outside the body that it handles, though one that runs in place has the body's
/// frames beneath it. So when it fails, the catches among those lose their rescue closures.
pub(super) unsafe fn disarm_catches(mask: Cursor) {
    let (mut at, handler) = (mask, masked_handler(mask.frame));
    while at.frame != handler {
        if at.marker() == Some(Marker::Catch) {
            at.frame.marker().data = Slot::ZERO;
        }
        at = at.frame.caller();
    }
}

/// Whether a catch can take a failure from above it.
pub(super) unsafe fn is_armed(catch: Cursor) -> bool {
    catch.frame.marker().data != Slot::ZERO
}

/// Takes the frames from `at` down to the effect's handler, and calls the clause in their place.
#[inline(never)]
pub(super) unsafe fn capture(thread: &Thread, mut at: Cursor, effect: u32, args: Values) -> Cursor {
    let found = find(thread, effect).expect("the handler was found before");
    let mut below = at;
    while below.frame != found.marker {
        if below.marker() == Some(Marker::Boundary) {
            return suspend(thread, at, Event::Perform { effect, args });
        }
        below = below.frame.caller();
    }

    let (mut frames, mut outermost) = (Segment::new(), None);
    while at.frame != found.marker {
        outermost = at.marker();
        at = frames.take_frame(thread, at);
    }
    let handler = *at.frame.marker();
    let mut kept: Refs = args.references().map(|slot| Ref::borrow(&slot).clone()).collect();
    kept.push(Ref::borrow(&found.closure).clone());
    if table(at.frame).shallow {
        deactivate(thread, at);
        let closures = Ref::from_owned(handler.kept);
        // A second keeper would make the frames grow at each turn of a loop of shallow handlers.
        match outermost {
            Some(Marker::Keeper) => kept.push(closures),
            _ => frames.push_keeper(closures, handler.result_count),
        }
    } else {
        frames.take_frame(thread, at);
    }

    let many = found.resumption == Resumption::Many;
    let captured = Captured { frames: Some(frames), many, copied: false };
    let continuation = Ref::from(Boxed::new(Mutex::new(captured)));
    let last_argument = continuation.slot();
    kept.push(continuation);
    let keeper = at.frame.caller().push_keeper(control::bundle(kept), handler.result_count);
    control::push_closure_call(thread, keeper, found.closure, |slots| {
        super::copy_slots(args.slots(), slots);
        slots.add(args.slots().len()).write(last_argument);
    })
}

/// The frames to run for one resumption of the continuation in a register.
pub(super) unsafe fn take_frames(at: Registers, continuation: Reg) -> Result<Segment, String> {
    let mut captured = at.handle::<Continuation>(continuation)?.0.lock();
    captured.copied = captured.many;
    let frames = match captured.many {
        true => captured.frames.as_ref().map(|frames| resuming::copy(frames)),
        false => captured.frames.take(),
    };
    frames.ok_or_else(|| "a one-shot continuation was resumed twice".into())
}

/// Puts a continuation's frames back, and goes on at their `Perform` with `then`.
unsafe fn reinstate(
    thread: &Thread,
    caller: Cursor,
    mut frames: Segment,
    then: impl FnOnce(Cursor) -> Cursor,
) -> Cursor {
    if let Some(perform) = frames.restore(thread, caller) {
        return then(perform);
    }
    thread.current.set(caller);
    drop((frames, then));
    fail(thread, caller, overflow())
}

pub(super) unsafe fn resume(
    thread: &Thread,
    caller: Cursor,
    frames: Segment,
    values: Values,
) -> Cursor {
    reinstate(thread, caller, frames, move |perform| {
        values.references().for_each(|reference| retain(reference));
        perform.deliver(values.slots())
    })
}

pub(super) unsafe fn discontinue(
    thread: &Thread,
    caller: Cursor,
    frames: Segment,
    error: Error,
) -> Cursor {
    reinstate(thread, caller, frames, |perform| fail(thread, perform, error))
}
