//! Decides which references own a count. Counting is atomic, so as few as possible do.
//!
//! Allocations and calls give owned values. Every other reference borrows from an *anchor*, which
//! is kept alive for as long as the borrower is needed:
//!
//! - Parameters and literals need no anchor.
//! - A field of a record that never changes has the record's anchor.
//! - A block parameter has the anchor of all that is passed to it, if that is the same for all.
//! - Any other block parameter, and a load from a place that can change, is *fragile*. It borrows
//!   if nothing can free an object while it is needed, and otherwise owns.

mod anchors;
mod fragile;
mod placement;

use super::liveness::Lifetime;
use crate::ssa::{Effects, Graph, Value};

struct Ownership {
    /// Whether each value owns a count. A load that does is followed by a `Retain`.
    owned: Vec<bool>,
    /// Each owned value, and where it or a borrower is needed.
    lifetimes: Vec<(Value, Lifetime)>,
}

/// Inserts retains and releases, and tells which of the values that were there before own.
/// Gives nothing for a graph that holds too many references for too long.
///
/// Without `borrows`, every fragile reference owns.
pub fn count_references(
    graph: &mut Graph,
    routines: &[Effects],
    borrows: bool,
) -> Option<Vec<bool>> {
    if !graph.values().any(|value| graph.is_ref(value)) {
        return Some(vec![false; graph.value_count()]);
    }
    let ownership = fragile::decide(graph, routines, borrows)?;
    placement::place_counts(graph, &ownership);
    Some(ownership.owned)
}
