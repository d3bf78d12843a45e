//! The compiler's own stack. Its caller's may be as small as 1 MiB.
//!
//! The thread stays the same: starting one would take a sixth of the time of a short script.

use std::any::Any;
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use corosensei::{ScopedCoroutine, Yielder};

use crate::{Sources, limits};

/// Asks the compiler's caller for things, back on the caller's stack. Answering can run a script,
/// and scripts measure their depth against the stack of their thread.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    sources: &'a dyn Sources,
    yielder: &'a Yielder<(), ()>,
}

impl Caller<'_> {
    pub fn read(self, path: &str) -> Result<String, String> {
        self.yielder.on_parent_stack(|| self.sources.read(path))
    }

    /// See [`Sources::answer`].
    pub fn ask(self, question: &mut (dyn Any + Send)) {
        self.yielder.on_parent_stack(|| self.sources.answer(question))
    }
}

/// Work that ends sooner than this cannot have touched much of the stack, and would notice the cost
/// of a new one. After longer work, the stack's memory goes back to the system.
const BRIEF: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct Stack(Option<DefaultStack>);

impl Stack {
    pub fn run<T>(
        &mut self,
        sources: &dyn Sources,
        work: impl FnOnce(Caller) -> T,
    ) -> std::io::Result<T> {
        let mut stack = self.0.take().map_or_else(|| DefaultStack::new(limits::STACK_BYTES), Ok)?;
        let start = Instant::now();
        let result = ScopedCoroutine::with_stack(&mut stack, |yielder, ()| {
            work(Caller { sources, yielder })
        })
        .scope(|mut running| running.resume(()).as_return().expect("it never suspends"));
        self.0 = (start.elapsed() < BRIEF).then_some(stack);
        Ok(result)
    }
}
