//! The native functions of the standard library. `std/` declares and documents each with `defnative`,
//! except those of `claims` and `ledger`, which only code written by the compiler calls.

mod claims;
mod directive;
mod guard;
mod hashing;
mod ledger;
mod numbers;
mod output;
mod strings;
mod tapes;

pub use ledger::{report_lost_writes, stop_watching_writes};
use parking_lot::RwLock;
pub use tapes::SharedTape;

use crate::{Natives, Slot, Str, Vector, check_allocation};

static PROGRAM_ARGUMENTS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// Sets what scripts find in `*args*`.
pub fn set_program_arguments(arguments: Vec<String>) {
    *PROGRAM_ARGUMENTS.write() = arguments;
}

pub(crate) fn register(natives: &mut Natives) {
    claims::register(natives);
    ledger::register(natives);
    guard::register(natives);
    numbers::register(natives);
    output::register(natives);
    strings::register(natives);
    tapes::register(natives);
    natives.add("check-vector-length", |length: i64| {
        check_allocation(length, size_of::<Slot>()).map(drop)
    });
    natives.add("argument-vector", || {
        Vector::new(PROGRAM_ARGUMENTS.read().iter().map(|argument| Str::new(argument)))
    });
}
