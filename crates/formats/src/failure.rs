//! Why a load or a save did not happen.

use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::global::{Error, PrintLevel, PrintRecord, PrintSource, print_custom};
use godot::prelude::*;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An error code for the caller, and a cause for the person who reads the log.
///
/// The cause leaves out the file's name, which the kit adds.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    code: Error,
    cause: String,
}

impl Failure {
    /// A failure with any code. `OK` is not a failure, and becomes `FAILED`.
    pub fn new(code: Error, cause: impl Into<String>) -> Self {
        let code = if code == Error::OK { Error::FAILED } else { code };
        Self { code, cause: cause.into() }
    }

    /// The file's content is not valid: `ERR_FILE_CORRUPT`.
    pub fn corrupt(cause: impl Into<String>) -> Self {
        Self::new(Error::ERR_FILE_CORRUPT, cause)
    }

    /// The resource holds something that the format cannot store: `ERR_INVALID_DATA`.
    pub fn invalid_data(cause: impl Into<String>) -> Self {
        Self::new(Error::ERR_INVALID_DATA, cause)
    }

    pub fn code(&self) -> Error {
        self.code
    }

    /// Says which line of the file is at fault, counting from 1.
    pub fn at_line(self, line: usize) -> Self {
        Self { cause: format!("line {line}: {}", self.cause), ..self }
    }

    /// The line at fault. A cause states one by starting with `line N`, as [`Self::at_line`] has it.
    pub fn line(&self) -> Option<u32> {
        let mut words = self.cause.strip_prefix("line ")?.split([' ', ':', ',']);
        words.next()?.parse().ok()
    }

    /// Prints "Cannot ACTION 'PATH': CAUSE (CODE)" as an engine error, and gives the code.
    ///
    /// The error's place, which the editor links to, is that file and the line at fault.
    pub fn report(&self, action: &str, path: &str) -> Error {
        self.report_in(path, action, path)
    }

    /// As [`Self::report`], where the fault lies in a file that stands for `path`, such as its backup.
    pub fn report_in(&self, file: &str, action: &str, path: &str) -> Error {
        // A cause often quotes the file, whose control characters could hide the rest of the line.
        let shown = |letter: char| match letter.is_control() && letter != '\n' {
            true => letter.escape_default().to_string(),
            false => letter.to_string(),
        };
        let cause: String = self.cause.chars().map(shown).collect();
        print_custom(PrintRecord {
            level: PrintLevel::Error,
            message: &format!("Cannot {action} '{path}': {cause} ({}).", self.code.as_str()),
            rationale: None,
            source: Some(PrintSource { function: action, file, line: self.line().unwrap_or(1) }),
            editor_notify: false,
        });
        self.code
    }
}

/// Turns a panic into a failure. Left to gdext, it would reach the engine as a zero, which is `OK`.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Failure::new(Error::ERR_BUG, "the format's code panicked")))
}

/// The code that the engine expects of an operation with no result, reporting a failure.
pub(crate) fn status(action: &str, path: &str, work: impl FnOnce() -> Result<()>) -> Error {
    guarded(work).map_or_else(|failure| failure.report(action, path), |()| Error::OK)
}
