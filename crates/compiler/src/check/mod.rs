//! From the forms of one function to a typed tree.
//!
//! Inference is local. An expected type flows down as a [`expr::Want`], types flow up from the
//! leaves, and unification fills in what a generic call or a lambda leaves open. A wrong
//! expression is reported once and then has the error type, which fits everywhere.

mod arguments;
pub(crate) mod binding;
pub(crate) mod body;
mod borrows;
pub(crate) mod call;
pub(crate) mod coerce;
mod control;
pub(crate) mod data;
mod dynamic;
mod early_drops;
mod effects;
pub(crate) mod enforce;
pub(crate) mod erasure;
mod exhaustive;
pub(crate) mod expr;
pub(crate) mod forms;
pub(crate) mod infer;
mod inspect;
mod lambda;
pub(crate) mod loops;
pub(crate) mod members;
pub(crate) mod operators;
mod ownership;
mod patterns;
pub(crate) mod places;
pub(crate) mod refinement;
mod rows;
mod sharing;
mod solve;
mod unchecked;
