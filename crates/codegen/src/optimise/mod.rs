//! Passes that improve a graph.

mod prune;
mod reuse;
mod steps;

pub use prune::prune;

use crate::ssa::{Effects, Graph};

/// Improves a pruned graph, given what each routine may change.
pub fn optimise(graph: &mut Graph, routines: &[Effects]) {
    reuse::reuse(graph, routines);
    steps::delay_steps(graph);
}
