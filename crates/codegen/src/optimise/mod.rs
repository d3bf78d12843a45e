//! Passes that improve a graph.

mod prune;

pub use prune::prune;
