//! What a debugger or a profiler may see of running code. Only units compiled for debugging have
//! lines and variables, and nothing here costs anything until an observer asks for it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use turmeric_bytecode::{Instruction, Kind, Local, Position};

use super::frame::Marker;
use super::{Cursor, Next, Op, effects, proceed};
use crate::{Error, Record, Ref, Slot, StackFrame, Thread};

/// It is called on the script's own thread, and may run other scripts.
pub trait Observer: Sync {
    /// A line is about to run, while lines are watched.
    fn line(&self, line: &Line);

    /// A call has failed, nothing will catch that, and its frames still stand.
    fn failed(&self, error: &Error);
}

static OBSERVER: OnceLock<&'static dyn Observer> = OnceLock::new();
static WATCHING: AtomicBool = AtomicBool::new(false);

/// A process has one observer; a second is ignored.
pub fn set_observer(observer: &'static dyn Observer) {
    OBSERVER.get_or_init(|| observer);
}

/// While lines are watched no call enters native code, which does not report them.
pub fn watch_lines(watching: bool) {
    WATCHING.store(watching, Ordering::Relaxed);
}

#[inline(always)]
pub(crate) fn is_watching() -> bool {
    WATCHING.load(Ordering::Relaxed)
}

pub struct Line<'a> {
    pub position: &'a Position,
    /// Greater for a callee than for its caller.
    pub frame: usize,
    /// Where the function is defined, if this is the first line of a call.
    pub begins: Option<&'a Position>,
}

pub(super) const LINE: Op = Op::new(line, &[]);

unsafe fn line(at: Cursor, thread: &Thread) -> Next {
    if is_watching() {
        tell_line(at, thread);
    }
    proceed(at.next(), thread)
}

#[cold]
#[inline(never)]
unsafe fn tell_line(at: Cursor, thread: &Thread) {
    thread.current.set(at);
    let (code, pc) = (at.frame.code(), at.pc() as usize);
    let (unit, function) = (code.linked().unit(), code.bytecode());
    let first = function.code.iter().position(|found| matches!(found, Instruction::Line {}));
    let line = Line {
        position: &unit[function.positions[pc]],
        frame: at.frame.0.addr(),
        begins: (first == Some(pc)).then(|| &unit[function.positions[0]]),
    };
    OBSERVER.get().inspect(|observer| observer.line(&line));
}

/// Shows the observer a failure that has just arisen.
pub(super) unsafe fn tell_failure(thread: &Thread, at: Cursor, error: &Error) {
    let Some(observer) = OBSERVER.get().filter(|_| error.stack.is_empty()) else { return };
    let real = |at: Cursor| (!at.op.is_null()).then_some(at);
    let mut frames = std::iter::successors(real(at), |at| match at.marker() {
        Some(Marker::Mask) => real(effects::masked_handler(at.frame).caller()),
        _ => real(at.frame.caller()),
    });
    if frames.all(|at| at.marker() != Some(Marker::Catch)) {
        thread.current.set(at);
        thread.with_reserve(|| observer.failed(error));
    }
}

/// A call under way.
pub struct Activation {
    pub place: StackFrame,
    pub variables: Vec<Variable>,
}

/// A variable in scope. Its references are borrowed from its frame.
pub struct Variable {
    pub local: Local,
    slots: Vec<Slot>,
}

impl Variable {
    /// Its registers, given the kinds of its type.
    ///
    /// # Safety
    /// Its call has not gone on since [`activations`] was asked.
    pub unsafe fn registers(&self, kinds: &[Kind]) -> Option<Vec<Slot>> {
        if !self.local.in_cell {
            return (self.slots.len() == kinds.len()).then(|| self.slots.clone());
        }
        // A record keeps its references first.
        let cell: &Record = Ref::borrow(self.slots.first()?).downcast()?;
        let mut references = 0..;
        let mut plain = kinds.iter().filter(|&&kind| kind == Kind::Ref).count()..;
        let index = |kind: &Kind| if *kind == Kind::Ref { references.next() } else { plain.next() };
        kinds.iter().map(index).map(|index| cell.slot(index?)).collect()
    }
}

/// The innermost script calls on this thread, at most `limit`, but for those in native code.
pub fn activations(limit: usize) -> Vec<Activation> {
    // SAFETY: whatever calls out of the interpreter leaves `current` at its frame, and a local's
    // registers are set throughout its scope.
    Thread::with(|thread| unsafe {
        let of_frame = |at: Cursor| {
            let (code, pc) = (at.frame.code(), at.pc());
            let in_scope = code.bytecode().locals.iter().filter(|local| local.scope.contains(&pc));
            let read = |local: &Local| Variable {
                local: local.clone(),
                slots: local.registers.iter().map(|&register| at.frame.get(register)).collect(),
            };
            let mut variables: Vec<Variable> = in_scope.map(read).collect();
            code.stack_frames(pc)
                .map(move |place| Activation { place, variables: std::mem::take(&mut variables) })
        };
        thread.current.get().calls().flat_map(of_frame).take(limit).collect()
    })
}

/// How many script calls this thread's interpreter has under way.
pub fn call_depth() -> usize {
    // SAFETY: whatever calls out of the interpreter leaves `current` at its frame.
    Thread::with(|thread| unsafe { thread.current.get().stack_frames().count() })
}
