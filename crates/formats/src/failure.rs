//! Why a load or a save did not happen.

use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::global::Error;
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

    /// Prints "Cannot ACTION 'PATH': CAUSE (CODE)" as an engine error, and gives the code.
    pub fn report(&self, action: &str, path: &str) -> Error {
        // A cause often quotes the file, whose control characters could hide the rest of the line.
        let shown = |letter: char| match letter.is_control() && letter != '\n' {
            true => letter.escape_default().to_string(),
            false => letter.to_string(),
        };
        let cause: String = self.cause.chars().map(shown).collect();
        godot_error!("Cannot {action} '{path}': {cause} ({}).", self.code.as_str());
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
