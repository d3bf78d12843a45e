//! State that few instances ever need, and that the others should not make room for.

use std::ops::Deref;
use std::sync::OnceLock;

/// A default value that is made when it is first used.
#[derive(Default)]
pub struct Seldom<T>(OnceLock<Box<T>>);

impl<T: Default> Deref for Seldom<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_or_init(Box::default)
    }
}
