//! The layout of the stack: frames of functions, and markers between them.

use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering;

use turmeric_bytecode::{Instruction, MAX_RESULTS, Pc, Reg};

use super::{Body, Next, Op, control, proceed};
use crate::code::Code;
use crate::{Ref, Slot, StackFrame, Status, Thread};

/// What lies just below a frame's registers.
#[repr(C, align(8))]
struct Header {
    caller: Cursor,
    /// Null in a marker.
    code: *const Code,
}

pub(super) const HEADER_SLOTS: usize = Slot::count_in::<Header>();

/// A marker's first slots. Room for the results of the call above it follows.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct MarkerSlots {
    pub(super) result_count: usize,
    /// An owned reference, released when the marker is left.
    pub(super) kept: Slot,
    pub(super) data: Slot,
    /// The handler to go back to when the marker is left.
    pub(super) outer_handler: Frame,
}

pub(super) const MARKER_SLOTS: usize = Slot::count_in::<MarkerSlots>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    /// The bottom of a level.
    Boundary,
    /// Keeps alive all that the frames above it borrow. `data` counts those of a chain of tail calls.
    Keeper,
    /// `data` is the rescue closure, which the caller holds.
    Catch,
    /// `data` points to the clause table. `kept` is a record of the clauses' closures and the body.
    Handler,
    /// Hides the innermost `data` handlers from a clause that runs in place.
    Mask,
    /// `data` is the generator whose frame is above, which the caller holds.
    Generator,
}

impl Marker {
    const ALL: [Self; 6] =
        [Self::Boundary, Self::Keeper, Self::Catch, Self::Handler, Self::Mask, Self::Generator];

    /// The operation at which such a marker waits.
    #[inline(always)]
    pub(super) fn op(self) -> *const Op {
        MARKER_OPS[self as usize].as_ptr()
    }
}

static MARKER_RESULTS: [Reg; MAX_RESULTS] = {
    let (mut list, mut index) = ([Reg(0); MAX_RESULTS], 0);
    while index < MAX_RESULTS {
        list[index] = Reg((MARKER_SLOTS + index) as u16);
        index += 1;
    }
    list
};

/// For each marker, an operation that waits like a call, and one that takes over on return.
static MARKER_OPS: [[Op; 2]; Marker::ALL.len()] = {
    const fn pair(marker: Marker, finish: super::op::Run) -> [Op; 2] {
        let op = Op::new(finish, &[MARKER_SLOTS as u16, marker as u16]);
        [op.with_link(MARKER_RESULTS.as_ptr()); 2]
    }
    [
        pair(Marker::Boundary, |_, _| Cursor::exit(Status::Done).into()),
        pair(Marker::Keeper, control::finish_marker),
        pair(Marker::Catch, control::finish_marker),
        pair(Marker::Handler, control::finish_marker),
        pair(Marker::Mask, finish_mask),
        pair(Marker::Generator, super::generator::finish),
    ]
};

unsafe fn finish_mask(at: Cursor, thread: &Thread) -> Next {
    thread.handler.set(at.frame.marker().outer_handler);
    proceed(at.frame.caller().deliver(at.frame.marker_results()), thread)
}

/// The address of a frame's first register, or of a marker's first slot.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Frame(pub(super) *mut Slot);

impl Frame {
    pub(crate) const NONE: Self = Self(null_mut());

    #[inline(always)]
    unsafe fn header(self) -> *mut Header {
        self.0.cast::<Header>().sub(1)
    }

    #[inline(always)]
    pub(super) unsafe fn caller(self) -> Cursor {
        (*self.header()).caller
    }

    /// The function of a frame that is not a marker.
    #[inline(always)]
    pub(super) unsafe fn code<'a>(self) -> &'a Code {
        &*(*self.header()).code
    }

    #[inline(always)]
    pub(super) unsafe fn set_code(self, code: *const Code) {
        (*self.header()).code = code;
    }

    #[inline(always)]
    pub(super) unsafe fn is_marker(self) -> bool {
        (*self.header()).code.is_null()
    }

    #[inline(always)]
    pub(super) unsafe fn marker<'a>(self) -> &'a mut MarkerSlots {
        &mut *self.0.cast()
    }

    #[inline(always)]
    pub(super) unsafe fn marker_results<'a>(self) -> &'a [Slot] {
        std::slice::from_raw_parts(self.0.add(MARKER_SLOTS), self.marker().result_count)
    }

    /// Whether the frame starts within the stack's limit. A margin beyond holds the largest.
    #[inline(always)]
    pub(super) fn fits(self, thread: &Thread) -> bool {
        thread.has_room_at(self.0)
    }

    #[inline(always)]
    pub(super) unsafe fn get(self, register: Reg) -> Slot {
        *self.0.add(register.index())
    }

    #[inline(always)]
    pub(super) unsafe fn set(self, register: Reg, value: impl Into<Slot>) {
        *self.0.add(register.index()) = value.into();
    }

    /// Copies registers to consecutive slots.
    #[inline(always)]
    pub(super) unsafe fn gather(self, registers: &[Reg], to: *mut Slot) {
        for (index, &register) in registers.iter().enumerate() {
            to.add(index).write_volatile(self.get(register));
        }
    }

    /// Copies consecutive slots to registers.
    #[inline(always)]
    pub(super) unsafe fn scatter(self, registers: &[Reg], from: *const Slot) {
        for (index, &register) in registers.iter().enumerate() {
            self.set(register, from.add(index).read_volatile());
        }
    }
}

/// An operation in a frame.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub(super) op: *const Op,
    pub(super) frame: Frame,
}

impl Cursor {
    pub(crate) const NONE: Self = Self { op: null(), frame: Frame::NONE };

    /// Writes the marker at the bottom of a stack.
    pub(crate) unsafe fn root(stack: *mut Slot) -> Self {
        Self::NONE.link_marker(Frame(stack.add(HEADER_SLOTS)), Marker::Boundary, 0)
    }

    /// Ends the level.
    #[inline(always)]
    pub(super) const fn exit(status: Status) -> Self {
        Self { op: null(), frame: Frame(std::ptr::without_provenance_mut(status as usize)) }
    }

    /// The status of a cursor that ends its level.
    #[inline(always)]
    pub(super) fn status(self) -> Status {
        match self.frame.0.addr() {
            0 => Status::Done,
            1 => Status::Failed,
            _ => Status::Suspended,
        }
    }

    #[inline(always)]
    pub(super) fn start(code: &Code, frame: Frame) -> Self {
        Self { op: code.start.load(Ordering::Acquire), frame }
    }

    #[inline(always)]
    pub(super) unsafe fn next(self) -> Self {
        Self { op: self.op.add(1), ..self }
    }

    #[inline(always)]
    pub(super) unsafe fn marker(self) -> Option<Marker> {
        self.frame.is_marker().then(|| *Marker::ALL.get_unchecked(usize::from((*self.op).small[1])))
    }

    /// The instruction that the cursor is at, in a frame that is not a marker.
    pub(super) unsafe fn pc(self) -> Pc {
        Body::of(self.frame.code()).origin(self.op)
    }

    pub(super) unsafe fn instruction<'a>(self) -> &'a Instruction {
        &self.frame.code().bytecode().code[self.pc() as usize]
    }

    /// Where the frame of a callee goes.
    #[inline(always)]
    pub(super) unsafe fn above(self) -> Frame {
        let slots = match self.frame.is_marker() {
            true => MARKER_SLOTS + self.frame.marker().result_count,
            false => self.frame.code().frame_slots,
        };
        Frame(self.frame.0.add(slots + HEADER_SLOTS))
    }

    /// Makes `frame` that of a call from here.
    #[inline(always)]
    pub(super) unsafe fn link(self, frame: Frame, code: *const Code) -> Frame {
        frame.header().write(Header { caller: self, code });
        frame
    }

    #[inline(always)]
    pub(super) unsafe fn push_frame(self, code: &Code) -> Frame {
        self.link(self.above(), code)
    }

    #[inline(always)]
    unsafe fn link_marker(self, frame: Frame, marker: Marker, result_count: usize) -> Self {
        let (kept, data, outer_handler) = (Slot::ZERO, Slot::ZERO, Frame::NONE);
        frame.0.cast::<MarkerSlots>().write(MarkerSlots {
            result_count,
            kept,
            data,
            outer_handler,
        });
        Self { op: marker.op(), frame: self.link(frame, null()) }
    }

    /// The limit is checked when a frame is pushed above the marker.
    #[inline(always)]
    pub(super) unsafe fn push_marker(self, marker: Marker, result_count: usize) -> Self {
        self.link_marker(self.above(), marker, result_count)
    }

    pub(super) unsafe fn push_keeper(self, kept: Ref, result_count: usize) -> Self {
        let keeper = self.push_marker(Marker::Keeper, result_count);
        keeper.frame.marker().kept = kept.into_slot();
        keeper
    }

    /// Gives a waiting operation its results, and moves past it.
    #[inline(always)]
    pub(super) unsafe fn deliver(self, values: &[Slot]) -> Self {
        let registers = std::slice::from_raw_parts((*self.op).link.cast(), values.len());
        self.frame.scatter(registers, values.as_ptr());
        self.next()
    }

    /// The frames of functions from here down, through every level.
    pub(super) unsafe fn calls(self) -> impl Iterator<Item = Cursor> {
        let real = |at: Cursor| (!at.op.is_null()).then_some(at);
        let all = std::iter::successors(real(self), move |at| real(at.frame.caller()));
        all.filter(|at| !at.frame.is_marker())
    }

    pub(super) unsafe fn stack_frames(self) -> impl Iterator<Item = StackFrame> {
        self.calls().flat_map(|at| at.frame.code().stack_frames(at.pc()))
    }
}
