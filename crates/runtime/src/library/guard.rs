//! Guards: objects that call a closure when they are freed, which is how `Drop` runs.
//!
//! A value and its changed copies have a guard each, and one duty between them. The guard that is
//! freed last does the duty, with the value as it was in that copy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Boxed, Closure, Natives, Ref, Stop, Thread};

/// Whether `drop` is still to run by itself.
type Duty = Arc<AtomicBool>;

/// It is empty in a value that stands in for one that is being dropped or cloned.
struct Guard(Option<(Duty, Closure)>);

impl Drop for Guard {
    fn drop(&mut self) {
        let Some((duty, action)) = self.0.take() else { return };
        // There is no call to fail, so a failure can only be shown.
        if Arc::into_inner(duty).is_some_and(AtomicBool::into_inner)
            && crate::entry::runs_defers()
            && let Err(Stop::Failed(error)) =
                Thread::with(|thread| thread.with_reserve(|| action.run()))
        {
            crate::report(&error);
        }
    }
}

fn duty(guard: &Ref) -> Option<&Duty> {
    guard.downcast::<Boxed<Guard>>()?.0.as_ref().map(|(duty, _)| duty)
}

fn new_duty() -> Duty {
    Arc::new(true.into())
}

pub(super) fn register(natives: &mut Natives) {
    natives.add("guard-new", |action: Closure| Boxed::new(Guard(Some((new_duty(), action)))));
    natives.add("guard-idle", || Boxed::new(Guard(None)));
    // A `default-of` value has no guard, and gains a duty with its first change.
    natives.add("guard-revise", |guard: &Ref, action: Closure| {
        let duty = if guard.is_null() { Some(new_duty()) } else { duty(guard).cloned() };
        Boxed::new(Guard(duty.map(|duty| (duty, action))))
    });
    natives.add("guard-cancel", |guard: &Ref| {
        duty(guard).is_some_and(|duty| duty.swap(false, Ordering::AcqRel))
    });
    natives.add("guard-armed?", |guard: &Ref| {
        duty(guard).is_some_and(|duty| duty.load(Ordering::Acquire))
    });
    natives.add("guard-kin?", |a: &Ref, b: &Ref| {
        duty(a).zip(duty(b)).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    });
    // A call keeps its arguments alive, which is all that these are for.
    natives.add("guard-hold", |_: &Ref| ());
    natives.add("hold-any", |_tag: i64, _bits: i64, _: &Ref| ());
}
