//! Deciding where the game stops, by the protocol that GDScript follows.
//!
//! The engine holds how many lines are left to step, and a depth: how many calls must return
//! before lines count. Each language adds its own calls to that depth, so steps cross languages.

use godot::classes::EngineDebugger;
use godot::prelude::*;
use turmeric_godot_ffi::language;
use turmeric_runtime::{Error, Line, call_depth};

use super::profiler;
use super::session::THREAD;
use super::status::{self, Reason, is_muted, muted};

pub fn is_stepping() -> bool {
    EngineDebugger::singleton().get_lines_left() > 0
}

pub fn reason() -> Option<String> {
    THREAD.try_with(|thread| thread.stopped_for.borrow().clone()).ok().flatten()
}

/// A call from the engine begins. Says whether it is to be followed.
pub fn entering() -> bool {
    if !is_muted() && is_stepping() {
        Reason::Step.set(true);
        THREAD.with(|thread| thread.counted_depth.set(call_depth()));
    }
    !is_muted()
}

pub fn leaving(is_followed: bool) {
    if is_followed && Reason::Step.holds() && is_stepping() {
        count_calls();
    }
}

/// Tells the engine of the calls and returns since it was last told.
fn count_calls() {
    let (mut debugger, now) = (EngineDebugger::singleton(), call_depth());
    let change = now as i32 - THREAD.with(|thread| thread.counted_depth.replace(now)) as i32;
    let depth = debugger.get_depth();
    if depth >= 0 {
        debugger.set_depth((depth + change).max(-1));
    }
}

pub fn line(line: &Line) {
    if is_muted() {
        return;
    }
    let mut debugger = EngineDebugger::singleton();
    let mut has_stepped = false;
    if is_stepping() {
        count_calls();
        if debugger.get_depth() <= 0 {
            let left = debugger.get_lines_left() - 1;
            debugger.set_lines_left(left);
            has_stepped = left == 0;
        }
    }
    if has_stepped
        || debugger.is_breakpoint(line.position.current_line() as i32, &*line.position.file)
    {
        stop("Breakpoint", false);
    }
    debugger.line_poll();
}

pub fn failed(error: &Error) {
    if status::is_attached() && !is_muted() {
        stop(&error.message, true);
    }
}

/// Returns when the user lets the game go on.
fn stop(reason: &str, is_error: bool) {
    let Some(language) = language::get() else { return };
    THREAD.with(|thread| thread.stopped_for.replace(Some(reason.to_owned())));
    profiler::uncounted(|| {
        muted(|| {
            EngineDebugger::singleton()
                .script_debug_ex(&language)
                .is_error_breakpoint(is_error)
                .done()
        });
    });
    THREAD.with(|thread| thread.stopped_for.replace(None));
    THREAD.with(|thread| thread.counted_depth.set(call_depth()));
    if is_stepping() {
        Reason::Step.set(true);
    }
}
