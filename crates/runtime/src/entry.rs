//! Calls from the host into scripts.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::{SmallVec, smallvec};

use crate::code::Code;
use crate::interpreter::{self, Exit};
use crate::{Closure, Error, Function, Future, Slot, Status, Thread, Values};

static RUNS_DEFERS: AtomicBool = AtomicBool::new(true);

/// For a host that is ending: frames that are dropped from now on only release what they own.
pub fn stop_defers() {
    RUNS_DEFERS.store(false, Ordering::SeqCst);
}

pub(crate) fn runs_defers() -> bool {
    RUNS_DEFERS.load(Ordering::Relaxed)
}

/// Why a call gave no results.
#[derive(Debug)]
pub enum Stop {
    Failed(Box<Error>),
    /// The call awaited, and has become a task. Its owner is the script instance, if any, that is
    /// its first argument or that its closure captures.
    Suspended(Future),
}

/// # Safety
/// `args` are live values of the code's parameter types, and `results` has room.
#[inline(always)]
pub(crate) unsafe fn call(code: &Code, args: &[Slot], results: *mut Slot) -> Result<(), Stop> {
    Thread::with(|thread| {
        // SAFETY: the caller's promise.
        unsafe {
            match thread.enter(|| interpreter::call(thread, code, args.as_ptr(), results)) {
                Status::Done => Ok(()),
                _ => Err(stop(thread, code, args)),
            }
        }
    })
}

/// # Safety
/// A call of `code` with `args` has just left early.
#[cold]
unsafe fn stop(thread: &Thread, code: &Code, args: &[Slot]) -> Stop {
    match interpreter::exit(thread) {
        Exit::Failed(mut error) => {
            // A call that the stack had no room for has no frame of its own.
            if error.stack.is_empty() {
                error.record(code.stack_frames(0).chain(interpreter::stack_frames(thread).take(1)));
            }
            // Code that the compiler wrote is reported at its caller, and the host is no place.
            if error.stack.is_empty() {
                error.record(code.definition().into_iter());
            }
            Stop::Failed(error)
        }
        Exit::Awaiting(frames, awaited) => {
            let signature = &code.bytecode().signature;
            // SAFETY: the arguments are still alive. The frames borrow them, so the task keeps them.
            let args = unsafe { Values::from_borrowed(args, &signature.params) };
            Stop::Suspended(Future::of_task(frames, &awaited, args, &signature.results))
        }
    }
}

#[inline]
fn check_counts(code: &Code, args: usize, results: usize) -> Result<(), Stop> {
    let function = code.bytecode();
    if args == function.signature.params.len() && results >= function.signature.results.len() {
        return Ok(());
    }
    let message = format!("`{}` was called with the wrong number of values", function.name);
    Err(Stop::Failed(Box::new(Error::new(message))))
}

/// # Safety
/// `args` are live values of the code's parameter types.
pub(crate) unsafe fn call_for_values(code: &Code, args: &[Slot]) -> Result<Values, Stop> {
    let kinds = &code.bytecode().signature.results;
    let mut results: SmallVec<[Slot; 4]> = smallvec![Slot::ZERO; kinds.len()];
    check_counts(code, args.len(), results.len())?;
    // SAFETY: the caller's promise, and a call that is done has written owned results.
    unsafe {
        call(code, args, results.as_mut_ptr())?;
        Ok(Values::from_owned(&results, kinds))
    }
}

impl Function {
    /// Calls the function on this thread. The first of `results` then own what they hold.
    ///
    /// # Safety
    /// The arguments are of the function's parameter types, and stay alive until this returns.
    #[inline]
    pub unsafe fn call(&self, args: &[Slot], results: &mut [Slot]) -> Result<(), Stop> {
        check_counts(self.code(), args.len(), results.len())?;
        // SAFETY: the caller's promise.
        unsafe { call(self.code(), args, results.as_mut_ptr()) }
    }

    /// Calls a function that has no parameters.
    pub fn run(&self) -> Result<Values, Stop> {
        // SAFETY: the count of arguments is checked, and there are none to be wrong.
        unsafe { call_for_values(self.code(), &[]) }
    }
}

impl Closure {
    /// As [`Function::call`]. `args` leaves out the closure itself.
    ///
    /// # Safety
    /// As [`Function::call`].
    pub unsafe fn call(&self, args: &[Slot], results: &mut [Slot]) -> Result<(), Stop> {
        let mut all: SmallVec<[Slot; 16]> = smallvec![self.as_ref().slot()];
        all.extend_from_slice(args);
        // SAFETY: the caller's promise.
        unsafe { self.call_with_itself(&all, results) }
    }

    /// The same with no copy, for `args` that start with the closure.
    ///
    /// # Safety
    /// As [`Function::call`].
    #[inline]
    pub unsafe fn call_with_itself(&self, args: &[Slot], results: &mut [Slot]) -> Result<(), Stop> {
        check_counts(self.code(), args.len(), results.len())?;
        // SAFETY: the caller's promise.
        unsafe { call(self.code(), args, results.as_mut_ptr()) }
    }

    /// Calls a closure that has no parameters.
    pub fn run(&self) -> Result<Values, Stop> {
        // SAFETY: the count of arguments is checked, and the only one is the closure.
        unsafe { call_for_values(self.code(), &[self.as_ref().slot()]) }
    }
}
