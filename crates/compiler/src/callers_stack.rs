//! Stands for `stack` on the web, where a program cannot have a second stack.
//!
//! The browser keeps the frames, and allows about 1 MiB of them. [`crate::limits`] are lower there.

use std::any::Any;

use crate::Sources;

/// Asks the compiler's caller for things.
#[derive(Clone, Copy)]
pub struct Caller<'a>(&'a dyn Sources);

impl Caller<'_> {
    pub fn read(self, path: &str) -> Result<String, String> {
        self.0.read(path)
    }

    /// See [`Sources::answer`].
    pub fn ask(self, question: &mut (dyn Any + Send)) {
        self.0.answer(question)
    }
}

#[derive(Default)]
pub(crate) struct Stack {}

impl Stack {
    pub fn run<T>(
        &mut self,
        sources: &dyn Sources,
        work: impl FnOnce(Caller) -> T,
    ) -> std::io::Result<T> {
        Ok(work(Caller(sources)))
    }
}
