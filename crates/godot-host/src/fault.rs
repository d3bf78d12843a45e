//! Why an operation failed.

/// The message of a script error. It is one pointer, so that success is cheap to return.
#[derive(Debug)]
#[allow(clippy::box_collection)]
pub struct Fault(Box<String>);

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(message.into()))
    }

    pub fn into_message(self) -> String {
        *self.0
    }
}
