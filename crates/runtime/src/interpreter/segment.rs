//! Frames that are off the stack: those of a continuation, a task or a generator, and those that
//! are on their way from one level to another.

use smallvec::SmallVec;
use turmeric_bytecode::Reg;

use super::frame::{HEADER_SLOTS, MARKER_SLOTS, Marker, MarkerSlots};
use super::{Cursor, Frame, Op, effects, unwind};
use crate::code::Code;
use crate::heap::retain;
use crate::{Program, Ref, Slot, Thread};

/// The slots of a record before its frame: the operation, and the code as in a frame's header.
const PREFIX: usize = 2;

/// The largest room for records that is used again. Whichever frames get it may keep it for long.
const MAX_REUSED_SLOTS: usize = 128;

/// Frames, innermost first, with all that they own. Dropping them runs their defers.
#[derive(Default)]
pub(crate) struct Segment {
    /// For each frame its prefix, its slots, and their count again so as to walk backwards.
    records: Vec<Slot>,
    /// Keeps the frames' code alive.
    programs: Vec<Program>,
    /// What the frames will take of a stack.
    stack_slots: usize,
}

impl Segment {
    pub(crate) const fn new() -> Self {
        Self { records: Vec::new(), programs: Vec::new(), stack_slots: 0 }
    }

    unsafe fn push(&mut self, code: *const Code, op: *const Op, from: Frame, count: usize) {
        self.records.reserve(PREFIX + count + 1);
        let record = self.records.as_mut_ptr().add(self.records.len());
        record.cast::<[Slot; PREFIX]>().write([Slot::from_pointer(op), Slot::from_pointer(code)]);
        record.add(PREFIX).copy_from_nonoverlapping(from.0, count);
        record.add(PREFIX + count).write(Slot(count as u64));
        self.records.set_len(self.records.len() + PREFIX + count + 1);
    }

    /// Adds a frame outside the others.
    pub(super) unsafe fn push_frame(&mut self, code: &Code, op: *const Op, registers: Frame) {
        if !self.programs.iter().any(|program| std::ptr::eq(&**program, code.linked)) {
            self.programs.push(code.program());
        }
        self.stack_slots += code.frame_slots + HEADER_SLOTS;
        self.push(code, op, registers, code.bytecode().registers.len());
    }

    unsafe fn push_marker(&mut self, op: *const Op, mut slots: MarkerSlots) {
        self.stack_slots += MARKER_SLOTS + slots.result_count + HEADER_SLOTS;
        self.push(std::ptr::null(), op, Frame((&raw mut slots).cast()), MARKER_SLOTS);
    }

    pub(super) unsafe fn push_keeper(&mut self, kept: Ref, result_count: usize) {
        let (kept, data, outer_handler) = (kept.into_slot(), Slot::ZERO, Frame::NONE);
        self.push_marker(
            Marker::Keeper.op(),
            MarkerSlots { result_count, kept, data, outer_handler },
        );
    }

    /// Moves the stack's top frame or marker outside the others, and gives its caller.
    pub(super) unsafe fn take_frame(&mut self, thread: &Thread, at: Cursor) -> Cursor {
        if at.frame.is_marker() {
            effects::deactivate(thread, at);
            self.push_marker(at.op, *at.frame.marker());
        } else {
            self.push_frame(at.frame.code(), at.op, at.frame);
        }
        at.frame.caller()
    }

    /// Moves the frames onto the stack above `caller`, and gives the innermost one's cursor. If
    /// there is no room, they stay here.
    pub(super) unsafe fn restore(&mut self, thread: &Thread, mut caller: Cursor) -> Option<Cursor> {
        if self.records.is_empty() {
            return Some(caller);
        }
        if !Frame(caller.frame.0.wrapping_add(self.stack_slots)).fits(thread) {
            return None;
        }
        let mut superseded = SmallVec::<[Ref; 2]>::new();
        while let Some(count) = self.records.pop() {
            let start = self.records.len() - count.size() - PREFIX;
            let saved = self.cursor(start);
            if saved.marker() == Some(Marker::Keeper) && caller.marker() == Some(Marker::Keeper) {
                // Without this, tail calls across suspensions would pile keepers up.
                let kept = &mut caller.frame.marker().kept;
                superseded
                    .push(Ref::from_owned(std::mem::replace(kept, saved.frame.marker().kept)));
            } else {
                let frame = caller.link(caller.above(), self.records[start + 1].pointer());
                frame.0.copy_from_nonoverlapping(saved.frame.0, count.size());
                caller = Cursor { op: saved.op, frame };
                effects::activate(thread, caller);
            }
            self.records.truncate(start);
        }
        self.programs.clear();
        self.stack_slots = 0;
        // Frames that come back often leave again, as those of a loop that awaits do.
        if self.records.capacity() <= MAX_REUSED_SLOTS && thread.spilled.borrow().records.is_empty()
        {
            std::mem::swap(self, &mut thread.spilled.borrow_mut());
        }
        thread.current.set(caller);
        drop(superseded);
        Some(caller)
    }

    /// The frame of the record that starts here. It has no caller.
    unsafe fn cursor(&self, start: usize) -> Cursor {
        let frame = Frame(self.records.as_ptr().add(start + PREFIX).cast_mut());
        Cursor { op: self.records[start].pointer(), frame }
    }

    pub(super) unsafe fn for_each(&self, mut visit: impl FnMut(Cursor)) {
        let mut start = 0;
        while start < self.records.len() {
            let at = self.cursor(start);
            let is_marker = at.frame.is_marker();
            let count =
                if is_marker { MARKER_SLOTS } else { at.frame.code().bytecode().registers.len() };
            visit(at);
            start += PREFIX + count + 1;
        }
    }

    pub(super) unsafe fn for_each_owned(&self, mut visit: impl FnMut(Slot)) {
        self.for_each(|at| match at.frame.is_marker() {
            true => visit(at.frame.marker().kept),
            false => owners(at).iter().for_each(|&owner| visit(at.frame.get(owner))),
        });
    }

    /// The script's calls among the frames, innermost first.
    pub(crate) fn stack_frames(&self) -> Vec<crate::StackFrame> {
        let mut frames = Vec::new();
        // SAFETY: the records are whole frames, and `programs` keeps their code alive.
        unsafe {
            self.for_each(|at| {
                if !at.frame.is_marker() {
                    frames.extend(at.frame.code().stack_frames(at.pc()));
                }
            });
        }
        frames
    }

    /// A copy that can run apart from these frames.
    pub(super) unsafe fn duplicate(&self) -> Self {
        self.for_each_owned(|reference| retain(reference));
        let (records, programs) = (self.records.clone(), self.programs.clone());
        Self { records, programs, stack_slots: self.stack_slots }
    }

    /// Releases what the frames own, without running their defers.
    pub(super) unsafe fn discard(mut self) {
        self.for_each_owned(|reference| crate::heap::release(reference));
        self.records.clear();
    }
}

unsafe fn owners<'a>(at: Cursor) -> &'a [Reg] {
    &at.frame.code().frame_maps().at(at.pc()).owned
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: the records are whole frames, which own what their maps say.
        unsafe { self.for_each(|at| Thread::with(|thread| unwind::abandon(thread, at))) }
    }
}
