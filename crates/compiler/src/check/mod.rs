//! From the forms of one function to a typed tree.
//!
//! Inference is local. An expected type flows down as a [`expr::Want`], types flow up from the
//! leaves, and unification fills in what a generic call or a lambda leaves open. A wrong
//! expression is reported once and then has the error type, which fits everywhere.

mod arguments;
pub mod binding;
pub mod body;
mod borrows;
pub mod call;
pub mod coerce;
mod control;
pub mod data;
mod dynamic;
mod early_drops;
mod effects;
pub mod enforce;
pub(crate) mod erasure;
mod exhaustive;
pub mod expr;
pub mod forms;
pub(crate) mod infer;
mod inspect;
mod lambda;
pub mod loops;
pub mod members;
pub mod operators;
mod ownership;
mod patterns;
pub mod places;
pub mod refinement;
mod rows;
mod sharing;
mod solve;
mod unchecked;
