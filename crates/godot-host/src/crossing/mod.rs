//! Turmeric's own values, such as structs, sums and vectors, on their way through the engine.
//!
//! The engine and GDScript get plain data, which they can read, save and send. Two things keep
//! that from costing Turmeric scripts anything among themselves:
//!
//! - A value that goes straight to another Turmeric function travels as a [`parcel`], whose data is
//!   made only if something else comes to look at it.
//! - [`remembered`] leads from the data back to its value, so a vector that has been through
//!   GDScript is still the same vector, and a struct still has its type.
//!
//! An argument that is read from any other data has a `data::watch`, which carries its changes back.

mod converters;
mod origin;
pub mod parcel;
pub mod remembered;
mod tables;

pub use origin::Origin;
pub use tables::CENSUS;

/// Lets go of every value and all code that is kept for data. No script may run afterwards.
pub fn stop() {
    remembered::forget_all();
    converters::forget();
}
