//! The compiler's own stack. Its caller's may be as small as 1 MiB.
//!
//! The thread stays the same: starting one would take a sixth of the time of a short script.

use corosensei::stack::DefaultStack;
use corosensei::{ScopedCoroutine, Yielder};
use turmeric_engine_api::Project;

use crate::{Sources, limits};

/// Asks the compiler's caller for things, back on the caller's stack. Answering can run a script,
/// and scripts measure their depth against the stack of their thread.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    sources: &'a dyn Sources,
    yielder: &'a Yielder<(), ()>,
}

impl Caller<'_> {
    pub fn read(self, path: &str) -> Result<String, String> {
        self.yielder.on_parent_stack(|| self.sources.read(path))
    }

    pub fn ask<T>(self, question: impl FnOnce(&dyn Project) -> T + Send) -> T {
        self.yielder.on_parent_stack(|| question(self.sources.project()))
    }
}

pub(crate) fn on_own_stack<T>(
    sources: &dyn Sources,
    work: impl FnOnce(Caller) -> T,
) -> std::io::Result<T> {
    let stack = DefaultStack::new(limits::STACK_BYTES)?;
    let coroutine =
        ScopedCoroutine::with_stack(stack, |yielder, ()| work(Caller { sources, yielder }));
    Ok(coroutine.scope(|mut running| running.resume(()).as_return().expect("it never suspends")))
}
