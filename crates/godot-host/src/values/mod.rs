//! Engine values in script registers, and the conversions each way.
//!
//! Registers carry no types, so whoever makes a [`Value`] vouches that they hold its [`Shape`].
//! The compiler and the verifier see to that, and everything after it is safe.
//!
//! - A Variant is its type, a word and a reference. The word holds a value of at most eight plain
//!   bytes, or an object's id. The reference is to a [`crate::heap::Boxed`] for anything else.
//! - An object is its id and, if it is counted, a [`crate::heap::Boxed`] that keeps it alive.

mod constants;
mod flat;
mod output;
mod registers;
mod shape;

pub use constants::{constant, names_a_resource};
pub(crate) use flat::{Components, MAX_WIDTH};
pub(crate) use output::{Output, Owned};
pub(crate) use registers::{Absence, Value};
pub use shape::{Form, Mismatch, Shape, describe};
