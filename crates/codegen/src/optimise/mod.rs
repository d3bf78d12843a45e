//! Passes that improve a graph.

mod prune;
mod reuse;
mod steps;

pub use prune::prune;

use self::reuse::Reach;
use crate::ssa::{Effects, Graph};

/// Improves a pruned graph, given what each routine may change.
///
/// Where a release may run code, nothing is known of memory until the releases have their places.
/// Then this tells that [`optimise_counted`] has work to do.
pub fn optimise(graph: &mut Graph, routines: &[Effects]) -> bool {
    let must_wait = graph.releases_may_run_code(routines);
    reuse::reuse(graph, routines, if must_wait { Reach::Constants } else { Reach::Memory });
    steps::delay_steps(graph);
    must_wait
}

/// Improves a graph whose references have been counted.
pub fn optimise_counted(graph: &mut Graph, routines: &[Effects]) {
    reuse::reuse(graph, routines, Reach::Memory);
}
