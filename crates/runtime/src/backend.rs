//! What a native back end needs: entries, object layouts, and helpers for generated code to call.
//!
//! Native code never unwinds, words an error or captures a frame. It holds its registers where it
//! likes, and has an array of slots, indexed by register, through which it talks to the helpers:
//!
//! - [`step`] has the interpreter do any one instruction, calls included.
//! - When a helper, a native or a callee gives a status other than `Done`, native code passes its
//!   frame to [`spill`] and returns that status. Nothing else may run in between.
//! - [`leave`] hands the frame to the interpreter for good, as when a check has failed.
//!
//! While the machine's stack pointer is not above [`Thread::native_stack_limit`], native code must
//! make its calls through [`step`] or [`call`], which then only interpret.
#![allow(unsafe_code)]

use turmeric_bytecode::Pc;

pub use crate::code::{Code, Linked};
pub use crate::heap::{
    ClassData, ClosureObject, Header, InstanceObject, RecordObject, Shape, StringObject,
    VectorObject,
};
use crate::{Function, Slot, Status, Thread, heap, interpreter};

/// Native code that takes over a call at `pc`, the entry point that it was published for.
///
/// `registers` holds those that are live or owning there: at 0, only the parameters may be read.
/// If the call is done, its results are written to `results`, and else its frame has been spilled.
pub type Entry = unsafe extern "C" fn(
    thread: &Thread,
    registers: *const Slot,
    results: *mut Slot,
    pc: Pc,
) -> Status;

pub trait Backend: Send + Sync {
    /// The calls and loop passes that make a function hot. With 0, its first call does.
    fn threshold(&self) -> u32;

    /// Asks for a function to be compiled, now or on another thread, and published with
    /// [`Code::set_entry`]. `pc` is the entry point that has been reached. Racing threads may ask
    /// twice. It must not panic or run scripts.
    fn hot(&self, function: Function, pc: Pc);
}

/// Does the instruction at `pc`, which must be one that does not jump, return or yield. Its reads
/// are taken from `registers`, and its writes are put there if it is done.
///
/// A `TailCall` is done as a plain call that releases nothing, and its results are put in the
/// first slots of `registers`, which must have room.
///
/// # Safety
/// `registers` has a slot for each register of `code`, and holds what the instruction reads.
pub unsafe extern "C" fn step(
    thread: &Thread,
    code: &Code,
    pc: Pc,
    registers: *mut Slot,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { interpreter::step(thread, code, pc, registers) }
}

/// Calls any function, through its native entry if it has one and there is stack for it.
///
/// # Safety
/// `args` are live values of the parameter types, and `results` has room.
pub unsafe extern "C" fn call(
    thread: &Thread,
    code: &Code,
    args: *const Slot,
    results: *mut Slot,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { interpreter::call(thread, code, args, results) }
}

/// Records a frame whose instruction at `pc` gave a status other than `Done`.
///
/// # Safety
/// `registers` has a slot for each register of `code`. It holds those that own before the
/// instruction, and those that are live after it, other than its results. For a `TailCall` or an
/// `Await` it also holds what the instruction reads.
pub unsafe extern "C" fn spill(thread: &Thread, code: &Code, pc: Pc, registers: *const Slot) {
    // SAFETY: the caller's promise.
    unsafe { interpreter::spill(thread, code, pc, registers) }
}

/// Records a frame that the interpreter is to go on with, from the start of the instruction at
/// `pc`. Native code must return the status, and does not [`spill`] this frame.
///
/// # Safety
/// `registers` has a slot for each register of `code`, and holds those that are live or owning
/// before the instruction.
pub unsafe extern "C" fn leave(
    thread: &Thread,
    code: &Code,
    pc: Pc,
    registers: *const Slot,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { interpreter::leave(thread, code, pc, registers) }
}

/// A record with a count of 1, whose slots the caller must fill.
pub extern "C" fn allocate_record(thread: &Thread, shape: Shape) -> Slot {
    RecordObject::allocate(&thread.heap, shape)
}

/// A closure with a count of 1, whose captures the caller must fill.
pub extern "C" fn allocate_closure(thread: &Thread, code: &Code, shape: Shape) -> Slot {
    ClosureObject::allocate(&thread.heap, code, shape)
}

/// Gives up a count. This can run any code.
///
/// # Safety
/// The slot holds null or an object of which the caller owns a count.
pub unsafe extern "C" fn release(thread: &Thread, object: Slot) {
    // SAFETY: the caller's promise.
    unsafe {
        if heap::uncount(object) {
            heap::free(&thread.heap, object);
        }
    }
}

/// Frees an object. This can run any code.
///
/// # Safety
/// The caller owned the last count: it read a count of 1, or took the count down from 1.
pub unsafe extern "C" fn free(thread: &Thread, object: Slot) {
    // SAFETY: the caller's promise.
    unsafe { heap::free(&thread.heap, object) }
}

/// Whether two strings have the same contents: 1 or 0.
///
/// # Safety
/// Each slot holds null or a live string.
pub unsafe extern "C" fn same_text(left: Slot, right: Slot) -> Slot {
    // SAFETY: the caller's promise.
    unsafe { (left == right || left.str() == right.str()).into() }
}
