//! Runs bytecode: the heap, the interpreter, continuations, tasks and native functions.
//!
//! A [`Runtime`] links a unit into a [`Program`], whose [`Function`]s can be called from any
//! thread, also from inside one another. Values cross as [`Slot`]s, one for each register:
//! arguments are borrowed, and results are owned by the caller.

pub mod backend;
mod code;
mod console;
mod entry;
mod error;
mod heap;
mod interpreter;
mod library;
mod link;
mod native;
mod reclaim;
mod shared_functions;
pub mod shortcut;
mod stack_bounds;
mod stack_memory;
mod task;
mod thread;
mod value;

pub use code::{Function, Program};
pub use console::{Console, capture_output, print, print_error, report, set_console, with_console};
pub use entry::{Stop, stop_defers};
pub use error::{Error, StackFrame};
pub use heap::{
    Boxed, Class, Closure, Handle, Instance, MAX_ALLOCATION, MAX_ALLOCATION_BYTES, Record, Ref,
    Str, Symbol, Vector, check_allocation, companions, live_objects, type_number, type_tag,
};
pub use interpreter::observe::{
    Activation, Line, Observer, Variable, activations, call_depth, set_observer, watch_lines,
};
pub use library::{SharedTape, report_lost_writes, set_program_arguments, stop_watching_writes};
pub use link::{Host, LinkError, Runtime};
pub use native::{Argument, Binding, Native, NativeFn, NativeResult, Natives, TypedNative};
pub use reclaim::{free_unused_code, release_replaced_values};
pub use task::{Future, Outcome, Promise};
pub use thread::{STACK_BYTES, Status, Thread, current_stack};
pub use turmeric_bytecode::{Kind, Signature};
pub use value::{Slot, Value, Values, to_index};
