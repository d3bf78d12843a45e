//! Generators. One frame is copied onto the stack for each step, and off it again at a `Yield`.

use std::cell::{Cell, UnsafeCell};

use smallvec::SmallVec;
use turmeric_bytecode::{Kind, Pc, Reg};

use super::frame::Marker;
use super::{Cursor, Frame, Next, Op, control, copy_slots, proceed, unwind};
use crate::code::Code;
use crate::heap::{handle, release, retain};
use crate::{Boxed, Closure, Error, Ref, Slot, Thread};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Fresh,
    Running,
    /// The saved registers are those before this operation.
    Paused(*const Op),
    Done,
}

struct State {
    phase: Cell<Phase>,
    /// The saved registers, and then the values last yielded.
    slots: UnsafeCell<Vec<Slot>>,
    /// The references among those values.
    yielded: Cell<SmallVec<[Ref; 2]>>,
    body: Closure,
}

// SAFETY: as with a container, two threads that use one generator must take a lock of their own.
unsafe impl Send for State {}
// SAFETY: as above.
unsafe impl Sync for State {}

impl State {
    #[inline(always)]
    fn register_count(&self) -> usize {
        self.body.code().bytecode().registers.len()
    }

    #[inline(always)]
    unsafe fn of<'a>(marker: Frame) -> &'a Self {
        &*Boxed::payload(marker.marker().data)
    }

    /// Undoes the saved frame, if there is one.
    #[cold]
    unsafe fn abandon(&self) {
        if let Phase::Paused(op) = self.phase.replace(Phase::Done) {
            let (code, mut saved) = (self.body.code(), (*self.slots.get()).clone());
            let (pc, saved) = (super::Body::of(code).origin(op), Frame(saved.as_mut_ptr()));
            Thread::with(|thread| unwind::abandon_registers(thread, code, pc, saved));
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: a paused generator holds a whole frame.
        unsafe { self.abandon() }
    }
}

#[derive(Clone)]
#[repr(transparent)]
pub(super) struct Generator(Boxed<State>);

handle!(Generator, "generator", |object| Boxed::<State>::accepts(object));

impl Generator {
    pub(super) fn new(body: Closure) -> Self {
        let (slots, yielded) = Default::default();
        Self(Boxed::new(State { phase: Cell::new(Phase::Fresh), slots, yielded, body }))
    }

    pub(super) fn is_done(&self) -> bool {
        self.0.phase.get() == Phase::Done
    }

    /// Its frame, if it is paused. That has registers, but no header.
    pub(super) unsafe fn saved(&self) -> Option<(&Code, Pc, Frame)> {
        let Phase::Paused(op) = self.0.phase.get() else { return None };
        let code = self.0.body.code();
        Some((code, super::Body::of(code).origin(op), Frame((*self.0.slots.get()).as_mut_ptr())))
    }

    /// A generator that goes on from the same place, with counts of its own.
    pub(super) unsafe fn duplicate(&self) -> Self {
        if let Some((code, pc, saved)) = self.saved() {
            code.frame_maps().at(pc).owned.iter().for_each(|&owner| retain(saved.get(owner)));
        }
        let State { phase, slots, yielded, body } = &*self.0;
        Self(Boxed::new(State {
            phase: phase.clone(),
            slots: UnsafeCell::new((*slots.get()).clone()),
            yielded: Cell::new((*yielded.as_ptr()).clone()),
            body: body.clone(),
        }))
    }

    /// Ends it without running its defers.
    pub(super) unsafe fn discard(&self) {
        let saved = self.saved();
        self.0.phase.set(Phase::Done);
        if let Some((code, pc, saved)) = saved {
            code.frame_maps().at(pc).owned.iter().for_each(|&owner| release(saved.get(owner)));
        }
    }
}

#[inline(always)]
unsafe fn push_marker(caller: Cursor, generator: Slot) -> Cursor {
    let marker = caller.push_marker(Marker::Generator, 0);
    marker.frame.marker().data = generator;
    State::of(marker.frame).phase.set(Phase::Running);
    marker
}

/// Advances a generator that is paused, if there is room.
#[inline(always)]
pub(super) unsafe fn advance_paused(
    thread: &Thread,
    caller: Cursor,
    generator: Slot,
) -> Option<Cursor> {
    let state = (generator != Slot::ZERO).then(|| &*Boxed::<State>::payload(generator))?;
    let Phase::Paused(op) = state.phase.get() else { return None };
    if !caller.frame.fits(thread) {
        return None;
    }
    let frame = push_marker(caller, generator).push_frame(state.body.code());
    copy_slots((&*state.slots.get()).get_unchecked(..state.register_count()), frame.0);
    Some(Cursor { op, frame })
}

pub(super) unsafe fn advance(
    thread: &Thread,
    caller: Cursor,
    generator: &Generator,
) -> Result<Cursor, String> {
    let (state, slot) = (&*generator.0, generator.as_ref().slot());
    match state.phase.get() {
        Phase::Fresh => {
            let marker = push_marker(caller, slot);
            Ok(control::call_closure(thread, marker, state.body.as_ref().slot(), &[]))
        }
        Phase::Paused(_) => {
            advance_paused(thread, caller, slot).ok_or_else(|| unwind::overflow().message)
        }
        Phase::Running => Err("a generator was advanced while it was running".into()),
        Phase::Done => Ok(caller.deliver(&[false.into()])),
    }
}

#[inline(always)]
pub(super) unsafe fn current(generator: &Generator, frame: Frame, dsts: &[Reg]) {
    let (slots, first) = (&*generator.0.slots.get(), generator.0.register_count());
    for (index, &dst) in dsts.iter().enumerate() {
        frame.set(dst, slots.get(first + index).copied().unwrap_or_default());
    }
}

/// The operation of a `Yield`: `link` lists `small[0]` values, `small[1]` of them references.
pub(super) unsafe fn pause(at: Cursor, thread: &Thread) -> Next {
    let (op, marker) = (&*at.op, at.frame.caller());
    if marker.marker() != Some(Marker::Generator) {
        return stray_yield(at, thread);
    }
    let (state, count) = (State::of(marker.frame), at.frame.code().bytecode().registers.len());
    let values = std::slice::from_raw_parts(op.link.cast::<Reg>(), op.small[0].into());
    let is_routine = op.small[1] == 0 && state.phase.get() == Phase::Running;
    if !is_routine || (*state.slots.get()).len() < count + values.len() {
        prepare(at, thread, state, values);
    }
    let slots = (*state.slots.get()).as_mut_ptr();
    copy_slots(std::slice::from_raw_parts(at.frame.0, count), slots);
    at.frame.gather(values, slots.add(count));
    state.phase.set(Phase::Paused(at.next().op));
    let caller = marker.frame.caller();
    caller.frame.set(Reg((*caller.op).small[0]), true);
    proceed(caller.next(), thread)
}

#[cold]
#[inline(never)]
unsafe fn stray_yield(at: Cursor, thread: &Thread) -> Next {
    unwind::fail(thread, at, Error::new("`yield` outside a generator")).into()
}

/// Makes room for a frame and its values, and takes over the references among those.
#[inline(never)]
unsafe fn prepare(at: Cursor, thread: &Thread, state: &State, values: &[Reg]) {
    thread.current.set(at);
    // A continuation that is resumed twice can bring a second frame of one generator here.
    if state.phase.get() != Phase::Running {
        state.abandon();
    }
    let kinds = &at.frame.code().bytecode().registers;
    let references = values.iter().filter(|value| kinds[value.index()] == Kind::Ref);
    let references = references.map(|&value| Ref::from_owned(at.frame.get(value))).collect();
    let slots = &mut *state.slots.get();
    slots.resize(kinds.len() + values.len(), Slot::ZERO);
    at.frame.gather(values, slots.as_mut_ptr().add(kinds.len()));
    state.yielded.set(references);
}

/// Notes that the frame above a generator's marker is gone.
pub(super) unsafe fn end(marker: Frame) {
    let phase = &State::of(marker).phase;
    if phase.get() == Phase::Running {
        phase.set(Phase::Done);
    }
}

/// The operation of a generator's marker, when the body returns.
pub(super) unsafe fn finish(at: Cursor, _: &Thread) -> Next {
    end(at.frame);
    at.frame.caller().deliver(&[false.into()]).into()
}
