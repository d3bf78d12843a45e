//! Keeps the native code of a script that the engine has freed, for when it loads the script again.
//!
//! The compiler hands out the same unit for as long as nothing has changed, and lets go of it then.

use std::ptr;

use turmeric_bytecode::Unit;
use turmeric_runtime::Program;

use crate::context;
use crate::process::PROCESS;

pub(super) fn keep(program: &Program) {
    if program.native_code.get().is_some() && !context::has_shut_down() {
        let mut warm = PROCESS.warm_programs.lock();
        warm.retain(|other| !ptr::eq(other.unit(), program.unit()));
        warm.push(program.clone());
    }
}

/// The program that was kept for a unit. Those whose units will not come again are dropped.
pub fn take(unit: &Unit) -> Option<Program> {
    let mut warm = PROCESS.warm_programs.lock();
    warm.retain(|program| program.shares_unit());
    warm.extract_if(.., |program| ptr::eq(program.unit(), unit)).next()
}

pub fn forget_all() {
    PROCESS.warm_programs.lock().clear();
}
