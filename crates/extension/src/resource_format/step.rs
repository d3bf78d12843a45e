//! The call into a format's script that is in progress on this thread.
//!
//! One format object serves several threads, and loads nest, so this cannot be kept in the object.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use formats::{Dependency, Failure, Result};
use godot::classes::resource_loader::CacheMode;
use godot::global::Error;
use godot::prelude::*;
use turmeric_godot_host::console;

/// Loads what a file names, by its format's rules.
type Loader = dyn Fn(&Step, &Dependency) -> Result<Gd<Resource>>;

#[derive(Clone)]
pub(super) struct Step {
    pub loader: Rc<Loader>,
    pub path: String,
    pub cache_mode: CacheMode,
    /// The file's value of each import option, while it is decoded.
    pub options: Vec<(String, Variant)>,
    /// The code of a failure for which the script gives none.
    pub usual_code: Error,
}

thread_local! {
    /// Each step, innermost last, with its first failure.
    static STEPS: RefCell<Vec<(Step, Option<Failure>)>> = const { RefCell::new(Vec::new()) };
}

impl Step {
    pub fn load(&self, dependency: &Dependency) -> Result<Gd<Resource>> {
        (self.loader)(self, dependency)
    }

    /// Calls the script. Once it has called `fail` or met an error, its result counts for nothing.
    pub fn run<T>(self, call: impl FnOnce() -> T) -> Result<T> {
        STEPS.with_borrow_mut(|steps| steps.push((self, None)));
        let result = formats::guarded(|| Ok(call()));
        let failure = STEPS.with_borrow_mut(Vec::pop).and_then(|(_, failure)| failure);
        failure.map_or(result, Err)
    }
}

pub(super) fn current() -> Option<Step> {
    STEPS.with_borrow(|steps| steps.last().map(|(step, _)| step.clone()))
}

pub(super) fn has_failed() -> bool {
    STEPS.with_borrow(|steps| steps.last().is_some_and(|(_, failure)| failure.is_some()))
}

/// Fails this thread's step, if it has one. The callers of the code at fault go on with a value
/// that nobody computed.
pub fn note_script_error(message: &str, file: &str, line: impl Display) {
    // Errors are also reported while a thread ends.
    let _ = STEPS.try_with(|steps| {
        if let Ok(mut steps) = steps.try_borrow_mut()
            && let Some((step, first @ None)) = steps.last_mut()
        {
            let cause =
                format!("a script failed at {file}:{line}: {}", message.trim_end_matches('.'));
            *first = Some(Failure::new(step.usual_code, cause));
        }
    });
}

/// Records why the step fails, and gives null. Later failures mostly follow from the first.
pub(super) fn fail(failure: Failure) -> Variant {
    let message = failure.to_string();
    let is_recorded = STEPS.with_borrow_mut(|steps| {
        steps.last_mut().map(|(_, first)| first.get_or_insert(failure)).is_some()
    });
    if !is_recorded {
        report_misuse(&format!("A ResourceFormat failed outside any load or save: {message}."));
    }
    Variant::nil()
}

/// Reports a fault of the script that is calling us, at its line if that can be known.
pub(super) fn report_misuse(message: &str) {
    match console::stack().first() {
        Some(frame) => console::report_at(message, &frame.function, &frame.file, frame.line),
        // The engine adds GDScript's own stack.
        None => godot::global::push_error(&[message.to_variant()]),
    }
}
