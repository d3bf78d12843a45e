//! Whether a debugger is attached, and whether it is to look at the lines that run.

use std::sync::atomic::Ordering;

use super::session::{SESSION, THREAD};

/// Why lines are watched.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Breakpoint = 1,
    Step = 2,
    Profile = 4,
}

impl Reason {
    pub(super) fn holds(self) -> bool {
        SESSION.reasons.load(Ordering::Relaxed) & self as u8 != 0
    }

    pub(super) fn set(self, holds: bool) {
        match holds {
            true => SESSION.reasons.fetch_or(self as u8, Ordering::SeqCst),
            false => SESSION.reasons.fetch_and(!(self as u8), Ordering::SeqCst),
        };
        turmeric_runtime::watch_lines(SESSION.reasons.load(Ordering::SeqCst) != 0);
    }
}

#[inline(always)]
pub fn is_attached() -> bool {
    SESSION.is_attached.load(Ordering::Relaxed)
}

/// Runs code on the debugger's own behalf.
pub fn muted<T>(work: impl FnOnce() -> T) -> T {
    let was_muted = THREAD.with(|thread| thread.is_muted.replace(true));
    let result = work();
    THREAD.with(|thread| thread.is_muted.set(was_muted));
    result
}

pub fn is_muted() -> bool {
    THREAD.with(|thread| thread.is_muted.get())
}
