//! Run-time errors.

use std::fmt;
use std::sync::Arc;

use crate::Values;

/// The most frames that an error records. The rest are counted.
const MAX_RECORDED_FRAMES: usize = 64;

/// A call under way in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    pub function: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// Innermost first, without the standard library's frames.
    pub stack: Vec<StackFrame>,
    /// How many outer frames `stack` leaves out.
    pub omitted_frames: usize,
    /// The `any` that a script panicked with, or nothing.
    pub payload: Values,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        let payload = Values::default();
        Self { message: message.into(), stack: Vec::new(), omitted_frames: 0, payload }
    }

    /// The script's line that failed, unless no script was running.
    pub fn location(&self) -> Option<&StackFrame> {
        self.stack.first()
    }

    /// Adds the next outer frames.
    pub(crate) fn record(&mut self, frames: impl Iterator<Item = StackFrame>) {
        if self.stack.len() < MAX_RECORDED_FRAMES {
            self.stack.extend(frames);
        } else {
            self.omitted_frames += frames.count();
        }
    }
}

/// `panic at FILE:LINE: message`. The alternate form, `{:#}`, adds the stack.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.location() {
            Some(at) => write!(out, "panic at {}:{}: {}", at.file, at.line, self.message)?,
            None => write!(out, "panic: {}", self.message)?,
        }
        if !out.alternate() {
            return Ok(());
        }
        for run in self.stack.chunk_by(|inner, outer| inner == outer) {
            write!(out, "\n  in {} ({}:{})", run[0].function, run[0].file, run[0].line)?;
            if run.len() > 1 {
                write!(out, ", {} times", run.len())?;
            }
        }
        if self.omitted_frames > 0 {
            write!(out, "\n  and {} more calls", self.omitted_frames)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

#[cold]
pub(crate) fn out_of_bounds(index: i64, len: usize) -> String {
    format!("vec index out of bounds: the index is {index} but the length is {len}")
}

#[cold]
pub(crate) fn null(sort: &str) -> String {
    format!("null {sort}: it was used before being given a value")
}
