//! What the runtime keeps for each thread.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::heap::Heap;
use crate::interpreter::{self, Cursor, Event, Frame, Segment};
use crate::{Error, Slot, StackFrame, reclaim, stack_bounds, stack_memory};

/// The room for one thread's script frames. A frame takes 8 bytes a register, and 24 more. The
/// system supplies only the pages that are reached, but the web and iOS have few addresses to give.
pub const STACK_BYTES: usize =
    if cfg!(any(target_pointer_width = "32", target_os = "ios")) { 8 << 20 } else { 128 << 20 };

/// The machine stack that an entry from the host must leave, for natives and for the engine.
const ENTRY_RESERVE_BYTES: usize = 160 << 10;
/// The most machine stack that native code may use. It never takes over half of what there is.
const NATIVE_STACK_BYTES: usize = 4 << 20;

/// The room past the limit for the defers that a stack overflow runs.
const DEFER_RESERVE_BYTES: usize = 1 << 20;
/// Only the start of a frame is checked, so past all limits there is room for a few of the largest.
const MARGIN_BYTES: usize = 4 << 20;

const RESERVED_BYTES: usize = STACK_BYTES + DEFER_RESERVE_BYTES + MARGIN_BYTES;

/// Where memory is claimed in steps, how far each goes past the frame that needs it.
const STEP_BYTES: usize = 512 << 10;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[repr(u32)]
pub enum Status {
    Done = 0,
    /// The thread holds the error.
    Failed = 1,
    /// The thread holds the call's frames, which the interpreter will go on with or put aside.
    Suspended = 2,
}

/// It has no destructor, so it can be reached cheaply and at any time, even as the thread ends.
#[repr(C)]
pub struct Thread {
    /// Native code may run only while the machine's stack pointer is above this.
    pub native_stack_limit: Cell<usize>,
    /// The same for entries from the host. It is the highest address until the thread is set up.
    entry_stack_limit: Cell<usize>,
    /// The innermost interpreted frame, as of the last time that it called out.
    pub(crate) current: Cell<Cursor>,
    /// The marker of the innermost handler that a `Perform` can see.
    pub(crate) handler: Cell<Frame>,
    /// A frame may start before this. It moves up to the limit as memory is claimed.
    stack_end: Cell<*mut Slot>,
    /// How many bytes frames may take.
    stack_limit: Cell<usize>,
    stack_start: Cell<*mut Slot>,
    busy: Cell<*const AtomicBool>,
    /// Why calls are leaving early. There are several if a destructor runs a script meanwhile.
    events: ManuallyDrop<RefCell<Vec<Event>>>,
    /// The frames of the calls that have left so far.
    pub(crate) spilled: ManuallyDrop<RefCell<Segment>>,
    pub(crate) heap: Heap,
}

struct CleanUp;

thread_local! {
    static THREAD: Thread = const {
        Thread {
            native_stack_limit: Cell::new(usize::MAX),
            entry_stack_limit: Cell::new(usize::MAX),
            current: Cell::new(Cursor::NONE),
            handler: Cell::new(Frame::NONE),
            stack_end: Cell::new(null_mut()),
            stack_limit: Cell::new(STACK_BYTES),
            stack_start: Cell::new(null_mut()),
            busy: Cell::new(null()),
            events: ManuallyDrop::new(RefCell::new(Vec::new())),
            spilled: ManuallyDrop::new(RefCell::new(Segment::new())),
            heap: Heap::new(),
        }
    };
    static CLEAN_UP: CleanUp = const { CleanUp };
}

/// Has this thread's memory given back when it ends.
pub(crate) fn clean_up_at_exit() {
    // If the thread is ending already, the little that it takes from now on is lost.
    let _ = CLEAN_UP.try_with(|_| ());
}

impl Drop for CleanUp {
    fn drop(&mut self) {
        Thread::with(Thread::tear_down);
    }
}

impl Thread {
    #[inline(always)]
    pub fn with<T>(body: impl FnOnce(&Thread) -> T) -> T {
        // SAFETY: the thread-local has no destructor, so it lasts as long as this thread.
        body(unsafe { &*THREAD.with(std::ptr::from_ref) })
    }

    /// Fails the native call under way, which must return the status.
    #[cold]
    pub fn fail(&self, message: impl Into<String>) -> Status {
        self.raise(Error::new(message))
    }

    /// As [`Self::fail`], with an error from a script that the native called.
    #[cold]
    pub fn raise(&self, error: Error) -> Status {
        self.post(Event::Failure(Box::new(error)));
        Status::Failed
    }

    /// Runs the body of a native, making a script error of its error or its panic.
    #[inline(always)]
    pub fn guard(&self, body: impl FnOnce() -> Result<(), String>) -> Status {
        match catch_unwind(AssertUnwindSafe(body)) {
            Ok(Ok(())) => Status::Done,
            Ok(Err(message)) => self.fail(message),
            Err(panic) => self.fail_for_panic(panic),
        }
    }

    #[cold]
    fn fail_for_panic(&self, panic: Box<dyn std::any::Any + Send>) -> Status {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        self.fail(format!("internal error in a native function: {text}"))
    }

    pub(crate) fn post(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    pub(crate) fn take_event(&self) -> Event {
        let event = self.events.borrow_mut().pop();
        event.unwrap_or_else(|| Event::Failure(Box::new(Error::new("a native function failed"))))
    }

    #[inline(always)]
    pub(crate) fn can_run_native_code(&self) -> bool {
        stack_bounds::position() > self.native_stack_limit.get()
            && !interpreter::observe::is_watching()
    }

    /// Runs script code on behalf of the host, out of sight of every handler.
    #[inline(always)]
    pub(crate) fn enter(&self, body: impl FnOnce() -> Status) -> Status {
        if stack_bounds::position() <= self.entry_stack_limit.get()
            && let Err(message) = self.set_up()
        {
            return self.fail(message);
        }
        // SAFETY: a thread that is set up holds a count of its flag.
        let busy = unsafe { &*self.busy.get() };
        let was_busy = busy.load(Ordering::Relaxed);
        busy.store(true, Ordering::Relaxed);
        let handler = self.handler.replace(Frame::NONE);
        let status = body();
        self.handler.set(handler);
        busy.store(was_busy, Ordering::Release);
        status
    }

    /// Runs a defer with both stacks' limits eased, since it may be there because they were reached.
    pub(crate) fn with_reserve<T>(&self, body: impl FnOnce() -> T) -> T {
        if self.stack_limit.get() != STACK_BYTES {
            return body();
        }
        let (end, entry_limit) = (self.stack_end.get(), self.entry_stack_limit.get());
        self.stack_limit.set(STACK_BYTES + DEFER_RESERVE_BYTES);
        if !stack_memory::IS_CLAIMED_IN_STEPS {
            self.stack_end.set(end.wrapping_byte_add(DEFER_RESERVE_BYTES));
        }
        self.entry_stack_limit.set(entry_limit - ENTRY_RESERVE_BYTES / 4);
        let result = body();
        self.stack_limit.set(STACK_BYTES);
        let limit = self.stack_start.get().wrapping_byte_add(STACK_BYTES);
        self.stack_end.set(self.stack_end.get().min(limit));
        self.entry_stack_limit.set(entry_limit);
        result
    }

    /// Whether a frame may start at a place.
    #[inline(always)]
    pub(crate) fn has_room_at(&self, frame: *mut Slot) -> bool {
        frame < self.stack_end.get() || stack_memory::IS_CLAIMED_IN_STEPS && self.claim_stack(frame)
    }

    /// Moves the end past a place, and says whether it could.
    #[cold]
    #[inline(never)]
    fn claim_stack(&self, frame: *mut Slot) -> bool {
        let (start, limit) = (self.stack_start.get(), self.stack_limit.get());
        let step = if stack_memory::IS_CLAIMED_IN_STEPS { STEP_BYTES } else { limit };
        let bytes = limit.min(frame.addr() - start.addr() + step);
        if stack_memory::claim(start, bytes + MARGIN_BYTES) {
            self.stack_end.set(start.wrapping_byte_add(bytes));
        }
        frame < self.stack_end.get()
    }

    #[cold]
    fn set_up(&self) -> Result<(), &'static str> {
        if self.stack_start.get().is_null() {
            const NO_MEMORY: &str = "out of memory for this thread's script stack";
            let stack = stack_memory::reserve(RESERVED_BYTES);
            if stack.is_null() {
                return Err(NO_MEMORY);
            }
            self.stack_start.set(stack);
            self.stack_end.set(stack);
            if !self.claim_stack(stack) {
                // SAFETY: it has just been reserved, and is now forgotten.
                unsafe {
                    stack_memory::release(self.stack_start.replace(null_mut()), RESERVED_BYTES)
                };
                return Err(NO_MEMORY);
            }
            // SAFETY: the stack is fresh.
            self.current.set(unsafe { Cursor::root(stack) });
            self.busy.set(Arc::into_raw(reclaim::busy_flag()));
            let (low, here) = (stack_bounds::lowest(), stack_bounds::position());
            let (room, reserve) = (here - low, ENTRY_RESERVE_BYTES.min((here - low) / 2));
            self.entry_stack_limit.set(low + reserve);
            self.native_stack_limit.set(here - NATIVE_STACK_BYTES.min(room / 2));
            clean_up_at_exit();
            return Ok(());
        }
        Err("stack overflow: calls through the engine or through tasks are nested too deeply")
    }

    fn tear_down(&self) {
        // A process that exits from inside a script still has frames here.
        // SAFETY: a flag that is not null is counted.
        if unsafe { self.busy.get().as_ref() }.is_some_and(|busy| busy.load(Ordering::Relaxed)) {
            return;
        }
        self.events.take();
        self.spilled.take();
        self.heap.retire();
        let stack = self.stack_start.replace(null_mut());
        if !stack.is_null() {
            self.entry_stack_limit.set(usize::MAX);
            self.current.set(Cursor::NONE);
            // SAFETY: `set_up` made both, and no script is running.
            unsafe {
                stack_memory::release(stack, RESERVED_BYTES);
                drop(Arc::from_raw(self.busy.replace(null())));
            }
        }
    }
}

/// The innermost script calls under way on this thread, at most `limit`. Calls that are running as
/// native code are not seen.
pub fn current_stack(limit: usize) -> Vec<StackFrame> {
    Thread::with(|thread| interpreter::stack_frames(thread).take(limit).collect())
}
