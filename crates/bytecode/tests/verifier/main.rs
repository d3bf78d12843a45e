//! The verifier and its analyses, on units that are built by hand.

mod analyses;
mod build;
mod operands;
mod rules;
