//! Keeping panics from the engine, where one would end the process.
//!
//! gdext guards the callbacks that it declares. Each of our own `extern "C"` functions runs whatever
//! could panic inside [`guarded`], and has an answer for the engine if that gives none.

use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(panic = "abort")]
compile_error!("the addon must unwind, or a panic would take the engine with it");

/// Runs work that the engine asked for, giving `None` if it panics. gdext's hook reports the panic.
#[inline(always)]
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    caught(
        #[inline(always)]
        || {
            drill_point();
            work()
        },
    )
}

/// As [`guarded`], for work that a drill must not skip, as no real panic could before it starts.
#[inline(always)]
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(debug_assertions)]
thread_local! {
    static POINTS_UNTIL_PANIC: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// Has this thread panic at its `count`th drill point from now, or at none for 0. Gives what was left
/// of the previous count. Only the tests call it, and a release build lacks it.
#[cfg(debug_assertions)]
pub fn start_drill(count: u32) -> u32 {
    POINTS_UNTIL_PANIC.replace(count)
}

/// A place where a test can have a debug build panic.
#[inline(always)]
pub fn drill_point() {
    #[cfg(debug_assertions)]
    if POINTS_UNTIL_PANIC.replace(POINTS_UNTIL_PANIC.get().saturating_sub(1)) == 1 {
        panic!("this panic is a drill");
    }
}
