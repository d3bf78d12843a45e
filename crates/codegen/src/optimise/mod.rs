//! Passes that improve a graph.

mod prune;
mod reuse;

pub use prune::prune;
pub use reuse::reuse;
