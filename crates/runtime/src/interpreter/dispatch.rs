//! Going from one operation to the next.

use super::Cursor;
use crate::Thread;

/// The cursor that an operation gives.
#[cfg(not(target_family = "wasm"))]
pub(super) struct Next(Cursor);

/// WebAssembly would return a pair of addresses through memory, but one number in a register.
#[cfg(target_family = "wasm")]
pub(super) struct Next(u64);

impl From<Cursor> for Next {
    #[inline(always)]
    fn from(at: Cursor) -> Self {
        cfg_select! {
            target_family = "wasm" => {
                Self(at.op.expose_provenance() as u64 | (at.frame.0.expose_provenance() as u64) << 32)
            }
            _ => Self(at),
        }
    }
}

impl From<Next> for Cursor {
    #[inline(always)]
    fn from(Next(next): Next) -> Self {
        cfg_select! {
            target_family = "wasm" => {
                use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
                let (op, frame) = (next as u32 as usize, (next >> 32) as u32 as usize);
                Self {
                    op: with_exposed_provenance(op),
                    frame: super::Frame(with_exposed_provenance_mut(frame)),
                }
            }
            _ => next,
        }
    }
}

/// Goes on at a cursor. In optimised builds this is a jump from one operation's code to the next,
/// so the caller must have nothing on the machine stack whose address has been passed on.
///
/// Not so on the web: Safari before 18.2 refuses a library that holds such a jump.
#[inline(always)]
pub(super) unsafe fn proceed(at: Cursor, thread: &Thread) -> Next {
    if cfg!(threaded) { ((*at.op).run)(at, thread) } else { at.into() }
}

/// Does operations until one ends the level, and gives the cursor that says how.
#[inline(always)]
pub(super) unsafe fn run(mut at: Cursor, thread: &Thread) -> Cursor {
    while !at.op.is_null() {
        let run = if cfg!(target_family = "wasm") { run_some } else { (*at.op).run };
        at = run(at, thread).into();
    }
    at
}

/// A browser optimises a busy function only for its later calls, so the loop returns now and then.
#[inline(never)]
unsafe fn run_some(mut at: Cursor, thread: &Thread) -> Next {
    for _ in 0..256 {
        // Unrolled, each call has a prediction of its own.
        for _ in 0..4 {
            at = ((*at.op).run)(at, thread).into();
            if at.op.is_null() {
                return at.into();
            }
        }
    }
    at.into()
}
