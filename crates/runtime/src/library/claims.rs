//! Lets one thread at a time compute a top-level definition or run a module's statements.

use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::{Natives, Ref};

/// How long a thread waits for another. The other may itself be waiting for this one inside the
/// host, where that cannot be seen.
const PATIENCE: Duration = Duration::from_secs(10);

struct Claim {
    key: i64,
    thread: ThreadId,
}

static CLAIMS: Mutex<Vec<Claim>> = Mutex::new(Vec::new());
static RELEASED: Condvar = Condvar::new();

pub(super) fn register(natives: &mut Natives) {
    natives.add("top-level-claim", |key: i64, shared: bool, _: Ref| claim(key, shared));
    natives.add("top-level-is-idle", |key: i64| {
        let thread = std::thread::current().id();
        !CLAIMS.lock().iter().any(|claim| claim.key == key && claim.thread == thread)
    });
    natives.add("top-level-release", release);
    natives.add(
        "top-level-require",
        |holds: bool, fault: &str| {
            if holds { Ok(()) } else { Err(fault.to_owned()) }
        },
    );
}

/// False if this thread has the claim already, or another keeps it for too long. Without a host
/// each thread runs a program of its own, whose keys are not `shared` with the others.
fn claim(key: i64, shared: bool) -> bool {
    let thread = std::thread::current().id();
    let holder = |claims: &[Claim]| {
        let rivals = |claim: &&Claim| claim.key == key && (shared || claim.thread == thread);
        claims.iter().find(rivals).map(|claim| claim.thread)
    };
    let mut claims = CLAIMS.lock();
    let is_elsewhere = |claims: &mut Vec<Claim>| holder(claims).is_some_and(|held| held != thread);
    RELEASED.wait_while_for(&mut claims, is_elsewhere, PATIENCE);
    let is_free = holder(&claims).is_none();
    claims.extend(is_free.then_some(Claim { key, thread }));
    is_free
}

/// A task that waits while it has a shared claim may go on, and release it, on another thread.
fn release(key: i64, shared: bool) {
    let thread = std::thread::current().id();
    CLAIMS.lock().retain(|claim| claim.key != key || !shared && claim.thread != thread);
    RELEASED.notify_all();
}
