//! Godot's debugger and profiler, and the REPL that speaks over the debugger's channel.
//!
//! Under a debugger every script is compiled with lines and variables. They are looked at only
//! while there is a reason to: a breakpoint, a step or the profiler.

mod breakpoints;
mod messages;
#[cfg(feature = "editor")]
mod panel;
pub mod profiler;
mod repl;
pub mod stack;
mod stopping;
#[cfg(feature = "editor")]
mod transcript;
#[cfg(feature = "editor")]
pub mod tree;
mod viewing;

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use godot::classes::EngineDebugger;
use godot::prelude::*;
use turmeric_godot_ffi::guarded;
use turmeric_runtime::{Error, Line, Observer};

pub use breakpoints::note_unit;

static ATTACHED: AtomicBool = AtomicBool::new(false);

/// The [`Reason`]s that hold.
static REASONS: AtomicU8 = AtomicU8::new(0);

/// Why lines are watched.
#[derive(Clone, Copy)]
enum Reason {
    Breakpoint = 1,
    Step = 2,
    Profile = 4,
}

impl Reason {
    fn holds(self) -> bool {
        REASONS.load(Ordering::Relaxed) & self as u8 != 0
    }

    fn set(self, holds: bool) {
        match holds {
            true => REASONS.fetch_or(self as u8, Ordering::SeqCst),
            false => REASONS.fetch_and(!(self as u8), Ordering::SeqCst),
        };
        turmeric_runtime::watch_lines(REASONS.load(Ordering::SeqCst) != 0);
    }
}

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
        ATTACHED.store(true, Ordering::Relaxed);
        turmeric_runtime::set_observer(&Watcher);
        repl::start();
    }
}

pub fn stop() {
    if ATTACHED.swap(false, Ordering::Relaxed) {
        REASONS.store(0, Ordering::SeqCst);
        turmeric_runtime::watch_lines(false);
        repl::stop();
        breakpoints::forget();
        viewing::forget();
    }
}

#[inline(always)]
pub fn is_attached() -> bool {
    ATTACHED.load(Ordering::Relaxed)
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
