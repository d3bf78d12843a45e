//! A suspended call as something that GDScript can await.

use godot::prelude::*;
use turmeric_godot_ffi::Shared;
use turmeric_runtime::{Future, Outcome, Values};

use crate::console;
use crate::values::Shape;

/// Stands for a Turmeric method that is waiting. It lives as long as the wait does.
#[derive(GodotClass)]
#[class(tool, no_init, internal, base = RefCounted)]
struct TurmericTask {
    base: Base<RefCounted>,
}

#[godot_api]
impl TurmericTask {
    #[signal]
    fn completed(result: Variant);
}

/// A signal that gives the task's result, or the zero of its type if it fails. If the task is
/// cancelled the signal's object is freed, and with it whatever awaits the signal.
pub fn completion_signal(
    future: &Future,
    result: &'static Shape,
    convert: impl Fn(&Values) -> Variant + Send + Sync + 'static,
) -> Variant {
    let finish = move |outcome: &Outcome| match outcome {
        Outcome::Done(values) => Some(convert(values)),
        Outcome::Failed(error) => {
            console::report(error);
            Some(result.zero())
        }
        Outcome::Cancelled => None,
    };
    if let Some(outcome) = future.outcome() {
        return finish(outcome).unwrap_or_else(|| result.zero());
    }
    let task = Shared(Gd::from_init_fn(|base| TurmericTask { base }).upcast::<RefCounted>());
    let signal = Signal::from_object_signal(&task.0, "completed").to_variant();
    future.on_complete(move |outcome| {
        if let Some(value) = finish(outcome) {
            Gd::clone(&task).emit_signal("completed", &[value]);
        }
    });
    signal
}
