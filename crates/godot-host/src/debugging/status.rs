//! Whether a debugger is attached, and whether it is to look at the lines that run.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

pub(super) static ATTACHED: AtomicBool = AtomicBool::new(false);

/// The [`Reason`]s that hold.
pub(super) static REASONS: AtomicU8 = AtomicU8::new(0);

/// Why lines are watched.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Breakpoint = 1,
    Step = 2,
    Profile = 4,
}

impl Reason {
    pub(super) fn holds(self) -> bool {
        REASONS.load(Ordering::Relaxed) & self as u8 != 0
    }

    pub(super) fn set(self, holds: bool) {
        match holds {
            true => REASONS.fetch_or(self as u8, Ordering::SeqCst),
            false => REASONS.fetch_and(!(self as u8), Ordering::SeqCst),
        };
        turmeric_runtime::watch_lines(REASONS.load(Ordering::SeqCst) != 0);
    }
}

#[inline(always)]
pub fn is_attached() -> bool {
    ATTACHED.load(Ordering::Relaxed)
}

thread_local! {
    /// Code that the debugger runs for itself never stops.
    static IS_MUTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs code on the debugger's own behalf.
pub fn muted<T>(work: impl FnOnce() -> T) -> T {
    let was_muted = IS_MUTED.replace(true);
    let result = work();
    IS_MUTED.set(was_muted);
    result
}

pub fn is_muted() -> bool {
    IS_MUTED.get()
}
