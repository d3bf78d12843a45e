//! The interpreter's interface to the rest of the runtime. Every call fails for now.
#![allow(unsafe_code, dead_code, missing_docs)]

use turmeric_bytecode::{Function, Pc};

use crate::code::Code;
use crate::{Error, Future, Slot, StackFrame, Status, Thread};

pub(crate) struct Op;
pub(crate) struct Body;
#[derive(Clone, Copy)]
pub(crate) struct Cursor;
#[derive(Clone, Copy)]
pub(crate) struct Frame;
#[derive(Default)]
pub(crate) struct Segment;
pub(crate) enum Event {
    Failure(Box<Error>),
}
pub(crate) enum Exit {
    Failed(Box<Error>),
    Awaiting(Segment, Future),
}
impl Op {
    pub(crate) fn first_call() -> *mut Op {
        std::ptr::null_mut()
    }
}
impl Body {
    pub(crate) fn frame_slots(function: &Function) -> usize {
        function.registers.len()
    }
}
impl Cursor {
    pub(crate) const NONE: Self = Self;
    pub(crate) unsafe fn root(_: *mut Slot) -> Self {
        Self
    }
}
impl Frame {
    pub(crate) const NONE: Self = Self;
}
impl Segment {
    pub(crate) const fn new() -> Self {
        Self
    }
}
const MISSING: &str = "the interpreter is not written yet";
pub(crate) unsafe fn call(thread: &Thread, _: &Code, _: *const Slot, _: *mut Slot) -> Status {
    thread.fail(MISSING)
}
pub(crate) unsafe fn step(thread: &Thread, _: &Code, _: Pc, _: *mut Slot) -> Status {
    thread.fail(MISSING)
}
pub(crate) unsafe fn leave(thread: &Thread, _: &Code, _: Pc, _: *const Slot) -> Status {
    thread.fail(MISSING)
}
pub(crate) unsafe fn spill(_: &Thread, _: &Code, _: Pc, _: *const Slot) {}
pub(crate) unsafe fn resume(thread: &Thread, _: &mut Segment, _: &mut [Slot]) -> Status {
    thread.fail(MISSING)
}
pub(crate) fn exit(thread: &Thread) -> Exit {
    let Event::Failure(error) = thread.take_event();
    Exit::Failed(error)
}
pub(crate) fn stack_frames(_: &Thread) -> impl Iterator<Item = StackFrame> {
    std::iter::empty()
}
