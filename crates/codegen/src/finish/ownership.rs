//! Decides which references own a count. Counting is atomic, so as few as possible do.
//!
//! Allocations and calls give owned values. Every other reference borrows from an *anchor*, which
//! is kept alive for as long as the borrower is needed:
//!
//! - Parameters and literals need no anchor.
//! - A field of a record that never changes has the record's anchor.
//! - A block parameter borrows if all that is passed to it has one anchor, and otherwise owns.
//! - A load from a place that can change is *fragile*. It borrows if nothing can free an object
//!   while it is needed, and otherwise takes a count at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::liveness::{Lifetime, Liveness, Uses, reading};
use super::placement::place_counts;
use crate::ssa::{Effects, Graph, Inst, Op, Space, Value};

/// Past these, a fragile load just takes a count, so that a huge function takes linear time.
const MAX_FRAGILE_USES: usize = 256;
const MAX_OWNERS_CHECKED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Unknown,
    /// Outlives the call.
    None,
    /// An owned value or a fragile load. Each of those is its own anchor.
    Value(Value),
}

/// How an instruction comes by the references that it gives.
enum Provenance {
    Owned,
    /// From this object, if from any.
    Stable(Option<Value>),
    Fragile(Option<Value>),
}

/// The outcome, indexed by value.
pub struct Ownership {
    pub owned: Vec<bool>,
    /// A fragile load that must be followed by a `Retain`.
    pub retained: Vec<bool>,
    /// Each owned value, and where it or a borrower is needed.
    pub lifetimes: Vec<(Value, Lifetime)>,
}

/// Inserts retains and releases, and tells which values own.
pub fn count_references(graph: &mut Graph, routines: &[Effects]) -> Vec<bool> {
    if !(0..graph.value_count() as u32).any(|value| graph.is_ref(Value(value))) {
        return vec![false; graph.value_count()];
    }
    let mut frees_before = vec![0];
    for (index, inst) in graph.insts.iter().enumerate() {
        let frees = graph.effects(inst, routines).meets(Effects::FREES);
        frees_before.push(frees_before[index] + u32::from(frees));
    }
    let anchors = vec![Anchor::Unknown; graph.value_count()];
    let mut analysis = Analysis { graph, frees_before, anchors };
    while analysis.find_anchors() {}
    let ownership = analysis.decide();
    place_counts(graph, &ownership);
    ownership.owned
}

struct Analysis<'g> {
    graph: &'g Graph,
    /// For each instruction, how many before it may free an object.
    frees_before: Vec<u32>,
    anchors: Vec<Anchor>,
}

impl Analysis<'_> {
    fn provenance(&self, inst: &Inst) -> Provenance {
        let object = self.graph[inst.args].first().copied();
        // Where nothing is overwritten, a release can free only what the function itself made.
        let overwrites = self.frees_before.last() != Some(&0);
        match inst.op {
            Op::Copy | Op::Unary(_) => Provenance::Stable(None),
            Op::Load { space: Space::Frozen | Space::Capture, .. } => Provenance::Stable(object),
            Op::Load { .. } | Op::GenCurrent if overwrites => Provenance::Fragile(object),
            Op::Load { .. } | Op::GenCurrent => Provenance::Stable(object),
            _ => Provenance::Owned,
        }
    }

    fn anchor(&self, value: Option<Value>) -> Anchor {
        match value {
            Some(value) if self.graph.as_literal(value).is_none() => self.anchors[value.index()],
            _ => Anchor::None,
        }
    }

    /// One pass, hopeful about what loops bring back. Tells whether another is needed.
    fn find_anchors(&mut self) -> bool {
        let graph = self.graph;
        let (mut changed, mut loops) = (false, false);
        for (id, block) in graph.blocks.iter().enumerate() {
            for (index, &param) in block.params.iter().enumerate() {
                let own = Anchor::Value(param);
                if !graph.is_ref(param) || self.anchors[param.index()] == own {
                    continue;
                }
                loops |= graph.latch(id).is_some();
                let passed = |&from| self.anchor(Some(graph.passed(from, index)));
                let known = block
                    .predecessors
                    .iter()
                    .map(passed)
                    .filter(|&anchor| anchor != Anchor::Unknown);
                let anchor =
                    known.reduce(|a, b| if a == b { a } else { own }).unwrap_or(Anchor::None);
                changed |= std::mem::replace(&mut self.anchors[param.index()], anchor) != anchor;
            }
            for inst in &graph.insts[block.insts.clone()] {
                for value in inst.results().filter(|&value| graph.is_ref(value)) {
                    self.anchors[value.index()] = match self.provenance(inst) {
                        Provenance::Stable(object) => self.anchor(object),
                        Provenance::Owned | Provenance::Fragile(_) => Anchor::Value(value),
                    };
                }
            }
        }
        changed && loops
    }

    fn decide(&self) -> Ownership {
        let graph = self.graph;
        let mut uses = Uses::new(graph);
        for (index, inst) in graph.insts.iter().enumerate() {
            for &arg in &graph[inst.args] {
                if let Anchor::Value(anchor) = self.anchor(Some(arg)) {
                    uses.add(anchor, index);
                }
            }
        }
        let is_own_anchor = |(value, &anchor)| anchor == Anchor::Value(Value(value));
        let owned: Vec<bool> = (0..).zip(&self.anchors).map(is_own_anchor).collect();
        let mut ownership =
            Ownership { retained: vec![false; owned.len()], owned, lifetimes: vec![] };
        let mut liveness = Liveness::new(graph);

        // Later loads come first, for one that borrows adds its uses to its object's.
        let mut borrowers = vec![];
        for inst in graph.insts.iter().rev() {
            let Provenance::Fragile(object) = self.provenance(inst) else { continue };
            for value in inst.results().filter(|&value| graph.is_ref(value)) {
                let lifetime = liveness.lifetime(value, &uses);
                let users: Vec<usize> = uses.of(value).collect();
                if users.len() > MAX_FRAGILE_USES || self.frees_during(&lifetime) {
                    ownership.retained[value.index()] = true;
                    continue;
                }
                if let Anchor::Value(anchor) = self.anchor(object) {
                    users.into_iter().for_each(|user| uses.add(anchor, user));
                }
                ownership.owned[value.index()] = false;
                borrowers.push((value, lifetime));
            }
        }
        for value in (0..graph.value_count() as u32).map(Value) {
            if ownership.owned[value.index()] {
                ownership.lifetimes.push((value, liveness.lifetime(value, &uses)));
            }
        }
        retain_across_releases(&mut ownership, borrowers);
        ownership
    }

    fn frees_during(&self, lifetime: &Lifetime) -> bool {
        let frees_before = |point: u32| self.frees_before[point.div_ceil(reading(1)) as usize];
        lifetime.0.iter().any(|range| frees_before(range.start) != frees_before(range.end))
    }
}

/// Makes a fragile load own if an older value is released while it is needed: freeing a host's
/// object or a generator can run any code. A younger value holds nothing that could.
fn retain_across_releases(ownership: &mut Ownership, borrowers_last_first: Vec<(Value, Lifetime)>) {
    let lifetimes = &mut ownership.lifetimes;
    lifetimes.sort_by_key(|(_, lifetime)| lifetime.start());
    let mut unborn = 0..lifetimes.len();
    let mut alive = BinaryHeap::new();
    for (value, lifetime) in borrowers_last_first.into_iter().rev() {
        let loaded = lifetime.start();
        while !unborn.is_empty() && lifetimes[unborn.start].1.start() < loaded {
            alive.push(Reverse((lifetimes[unborn.start].1.end(), unborn.start)));
            unborn.start += 1;
        }
        while alive.peek().is_some_and(|&Reverse((end, _))| end < loaded) {
            alive.pop();
        }
        let dies_meanwhile = |&Reverse((_, owner)): &Reverse<(u32, usize)>| {
            let owner = &lifetimes[owner].1;
            owner.contains(loaded - 1) && !owner.covers(&lifetime)
        };
        if alive.len() > MAX_OWNERS_CHECKED || alive.iter().any(dies_meanwhile) {
            ownership.owned[value.index()] = true;
            ownership.retained[value.index()] = true;
            alive.push(Reverse((lifetime.end(), lifetimes.len())));
            lifetimes.push((value, lifetime));
        }
    }
}
