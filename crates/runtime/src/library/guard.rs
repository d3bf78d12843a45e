//! Guards: objects that call a closure when they are freed, which is how `Drop` runs.

use parking_lot::Mutex;

use crate::{Boxed, Closure, Natives, Ref, Stop, Thread};

enum State {
    Armed(Closure),
    /// The value has been given up in another way, though `drop` may still be called.
    Disarmed,
    Spent,
}

struct Guard(Mutex<State>);

impl Drop for Guard {
    fn drop(&mut self) {
        let State::Armed(action) = self.0.get_mut() else { return };
        // There is no call to fail, so a failure can only be shown.
        if crate::entry::runs_defers()
            && let Err(Stop::Failed(error)) =
                Thread::with(|thread| thread.with_reserve(|| action.run()))
        {
            crate::report(&error);
        }
    }
}

/// Puts an armed guard in a new state. What it held is released outside the lock, as that may run
/// code.
fn change(guard: &Ref, new: State) {
    let Some(guard) = guard.downcast::<Boxed<Guard>>() else { return };
    let mut state = guard.0.lock();
    let old =
        if matches!(*state, State::Armed(_)) { std::mem::replace(&mut *state, new) } else { new };
    drop(state);
    drop(old);
}

/// Whether `drop` is still to run. It always is for a value without a guard.
fn spend(guard: &Ref) -> bool {
    guard.downcast::<Boxed<Guard>>().is_none_or(|guard| {
        let old = std::mem::replace(&mut *guard.0.lock(), State::Spent);
        !matches!(old, State::Spent)
    })
}

pub(super) fn register(natives: &mut Natives) {
    natives.add("guard-new", |action: Closure| Boxed::new(Guard(Mutex::new(State::Armed(action)))));
    natives
        .add("guard-replace", |guard: &Ref, action: Closure| change(guard, State::Armed(action)));
    natives.add("guard-disarm", |guard: &Ref| change(guard, State::Disarmed));
    natives.add("guard-spend", spend);
    // A call keeps its arguments alive, which is all that these are for.
    natives.add("guard-hold", |_: &Ref| ());
    natives.add("hold-any", |_tag: i64, _bits: i64, _: &Ref| ());
}
