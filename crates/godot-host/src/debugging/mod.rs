//! Godot's debugger and profiler.
//!
//! Under a debugger every script is compiled with lines and variables. They are looked at only
//! while there is a reason to: a breakpoint, a step or the profiler.

mod breakpoints;
pub mod profiler;
mod session;
mod status;
pub mod stopping;

use std::sync::atomic::Ordering;

use godot::classes::EngineDebugger;
use godot::prelude::*;
use turmeric_godot_ffi::guarded;
use turmeric_runtime::{Error, Line, Observer};

use session::SESSION;
use status::Reason;

pub use breakpoints::note_unit;
pub use status::{is_attached, muted};

struct Watcher;

impl Observer for Watcher {
    fn line(&self, line: &Line) {
        guarded(|| {
            if Reason::Profile.holds() {
                profiler::line(line);
            }
            if Reason::Breakpoint.holds() || Reason::Step.holds() {
                stopping::line(line);
            }
        });
    }

    fn failed(&self, error: &Error) {
        guarded(|| stopping::failed(error));
    }
}

pub fn start() {
    if EngineDebugger::singleton().is_active() {
        SESSION.is_attached.store(true, Ordering::Relaxed);
        turmeric_runtime::set_observer(&Watcher);
    }
}

pub fn stop() {
    if SESSION.is_attached.swap(false, Ordering::Relaxed) {
        SESSION.reasons.store(0, Ordering::SeqCst);
        turmeric_runtime::watch_lines(false);
        SESSION.clear();
    }
}

/// The work between frames.
pub fn frame() {
    if is_attached() {
        breakpoints::sweep();
        Reason::Step.set(stopping::is_stepping());
    }
}

/// Runs a call from the engine into a script, under the debugger.
#[cold]
pub fn watching<T>(call: impl FnOnce() -> T) -> T {
    let (stepping, timing) = (stopping::entering(), profiler::entering());
    let result = call();
    profiler::leaving(timing);
    stopping::leaving(stepping);
    result
}
