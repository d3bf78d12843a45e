//! The call into a format's script that is in progress on this thread.
//!
//! One format object serves several threads, and loads nest, so this cannot be kept in the object.

use std::cell::RefCell;

use formats::{Failure, Result};
use godot::classes::resource_loader::CacheMode;
use godot::global::Error;
use godot::prelude::*;

use super::scripted::Scripted;

#[derive(Clone)]
pub(super) struct Step {
    pub format: Scripted,
    pub path: String,
    pub cache_mode: CacheMode,
    /// The code of a failure for which the script gives none.
    pub usual_code: Error,
}

thread_local! {
    /// Each step, innermost last, with its first failure.
    static STEPS: RefCell<Vec<(Step, Option<Failure>)>> = const { RefCell::new(Vec::new()) };
}

impl Step {
    /// Calls the script. Once it has called `fail`, its result counts for nothing.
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

/// Records why the step fails, and gives null. Later failures mostly follow from the first.
pub(super) fn fail(failure: Failure) -> Variant {
    let message = failure.to_string();
    let is_recorded = STEPS.with_borrow_mut(|steps| {
        steps.last_mut().map(|(_, first)| first.get_or_insert(failure)).is_some()
    });
    if !is_recorded {
        godot_error!("A ResourceFormat failed outside any load or save: {message}.");
    }
    Variant::nil()
}
