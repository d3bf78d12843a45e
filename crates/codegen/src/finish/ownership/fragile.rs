//! Decides which fragile references can borrow.
//!
//! One can if nothing is freed while it is needed: no store drops a reference, no unknown code
//! runs, and no older value is released, since freeing a host's object or a generator can run any
//! code. A younger value can hold the last count only of what was made since.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Ownership;
use super::anchors::{Anchors, Root};
use crate::finish::liveness::{Lifetime, Liveness, Point, Uses, reading};
use crate::ssa::{BlockId, Dominators, Effects, Graph, Op, Value};

/// Past these, a fragile reference just owns, so that a huge function takes linear time.
const MAX_USES: usize = 256;
const MAX_NEIGHBOURS: usize = 128;
const MAX_ROUNDS: usize = 8;

/// Each reference that is held is in the frame map of each instruction, and may be released on
/// each way out. These bound the sum of that over a function, which would be quadratic.
const HOLDING_ROOM: usize = 16_000_000;
const HOLDING_ROOM_PER_INSTRUCTION: usize = 64;
const HOLDING_PER_BLOCK: usize = 24;

struct Analysis<'g> {
    graph: &'g Graph,
    anchors: &'g Anchors<'g>,
    roots: FxHashMap<Value, Root>,
    dominators: Dominators,
    liveness: Liveness<'g>,
    /// The uses of each root, and of what borrows from it.
    uses: Uses,
    /// Where an object may be freed, in order.
    frees: Vec<Point>,
    /// Each object that the function makes and never lets other code reach, and the points among
    /// `frees` that change it.
    private: FxHashMap<Value, SmallVec<[Point; 2]>>,
}

/// Gives nothing if too many references are needed across too much of the graph.
pub(super) fn decide(graph: &Graph, routines: &[Effects], borrows: bool) -> Option<Ownership> {
    let mut frees = Vec::with_capacity(graph.insts.len());
    for (index, inst) in graph.insts.iter().enumerate() {
        if graph.effects(inst, routines).meets(Effects::FREES) {
            // A store is done with its operands before it releases what it replaced.
            frees.push(reading(index) + Point::from(matches!(inst.op, Op::Store { .. })));
        }
    }
    let anchors = Anchors::new(graph, !frees.is_empty() || !borrows);
    let mut ownership = Ownership { owned: vec![false; graph.value_count()], lifetimes: vec![] };
    if anchors.roots.is_empty() {
        return Some(ownership);
    }
    let mut uses = Uses::new(graph);
    for (index, inst) in graph.insts.iter().enumerate() {
        graph[inst.args]
            .iter()
            .filter_map(|&arg| anchors.of(arg))
            .for_each(|root| uses.add(root, index));
    }
    let mut analysis = Analysis {
        graph,
        anchors: &anchors,
        roots: anchors.roots.iter().copied().collect(),
        dominators: Dominators::new(graph),
        liveness: Liveness::new(graph),
        uses,
        private: private_objects(graph, &frees),
        frees,
    };

    // Later roots come first, for one that borrows adds its uses to those of earlier ones.
    let mut checks = vec![];
    let mut room = HOLDING_ROOM + HOLDING_ROOM_PER_INSTRUCTION * graph.insts.len();
    for &(value, root) in anchors.roots.iter().rev() {
        let lifetime = analysis.liveness.lifetime(value, &analysis.uses);
        for range in &lifetime.0 {
            let [first, last] =
                [range.start, range.end - 1].map(|at| analysis.liveness.block_at(at));
            room = room.checked_sub(range.len() / 2 + HOLDING_PER_BLOCK * (last - first + 1))?;
        }
        match borrows.then(|| analysis.try_borrowing(value, root, &lifetime)).flatten() {
            Some(points) => {
                checks.extend(points.into_iter().map(|point| (point, ownership.lifetimes.len())))
            }
            None => ownership.owned[value.index()] = true,
        }
        ownership.lifetimes.push((value, lifetime));
    }
    checks.sort_unstable();
    // A value that comes to own is then released, which may be the end of another's borrowing.
    if (0..MAX_ROUNDS).all(|_| own_across_releases(&mut ownership, &checks)) {
        checks
            .iter()
            .for_each(|&(_, root)| ownership.owned[ownership.lifetimes[root].0.index()] = true);
    }
    ownership.lifetimes.retain(|(value, _)| ownership.owned[value.index()]);
    Some(ownership)
}

fn private_objects(graph: &Graph, frees: &[Point]) -> FxHashMap<Value, SmallVec<[Point; 2]>> {
    let mut private: FxHashMap<Value, SmallVec<[Point; 2]>> = FxHashMap::default();
    for (index, inst) in graph.insts.iter().enumerate().filter(|(_, inst)| inst.op != Op::Keep) {
        let holds_first = matches!(inst.op, Op::Load { .. } | Op::Unary(_) | Op::VecCopy)
            || matches!(inst.op, Op::VecPush | Op::VecPop { .. } | Op::VecTruncate { .. })
            || matches!(inst.op, Op::Store { space, .. } if space.address_len() > 0);
        for (position, arg) in
            graph[inst.args].iter().enumerate().filter(|(_, arg)| graph.is_ref(**arg))
        {
            if position > 0 || !holds_first {
                private.remove(arg);
            } else if let Some(changes) = private.get_mut(arg) {
                let points = [reading(index), reading(index) + 1];
                changes
                    .extend(points.into_iter().filter(|point| frees.binary_search(point).is_ok()));
            }
        }
        if matches!(inst.op, Op::Record { .. } | Op::VecOf { .. } | Op::VecFilled | Op::VecCopy) {
            private.insert(inst.result(), SmallVec::new());
        }
    }
    private
}

fn includes_any(lifetime: &Lifetime, points: &[Point]) -> bool {
    lifetime.0.iter().any(|range| {
        let first = points.partition_point(|&point| point < range.start);
        points.get(first).is_some_and(|point| range.contains(point))
    })
}

impl Analysis<'_> {
    /// If a root can borrow, the points at which it starts: whatever owns there must outlive it.
    fn try_borrowing(
        &mut self,
        value: Value,
        root: Root,
        lifetime: &Lifetime,
    ) -> Option<SmallVec<[Point; 2]>> {
        let graph = self.graph;
        let (lenders, frees, starts): (SmallVec<[Value; 2]>, &[Point], _) = match root {
            Root::Counted => return None,
            Root::Loaded(object) => {
                let lenders =
                    object.and_then(|object| self.anchors.of(object)).into_iter().collect();
                match object.and_then(|object| self.private.get(&object)) {
                    Some(changes) => (lenders, changes, smallvec![]),
                    None => (lenders, &self.frees, smallvec![lifetime.start() - 1]),
                }
            }
            Root::Merged(block, index) => {
                let predecessors = &graph.blocks[block].predecessors;
                let mut lenders = SmallVec::new();
                for &from in predecessors {
                    lenders.extend(self.lender(graph.passed(from, index), block)?);
                }
                let jumps = predecessors.iter().map(|&from| reading(graph.blocks[from].last()));
                (lenders, &self.frees, jumps.collect())
            }
        };
        let users: SmallVec<[usize; 8]> = self.uses.of(value).take(MAX_USES + 1).collect();
        if users.len() * lenders.len().max(1) > MAX_USES || includes_any(lifetime, frees) {
            return None;
        }
        if lenders.iter().any(|&lender| self.would_delay_code(lender, lifetime)) {
            return None;
        }
        for lender in lenders {
            users.iter().for_each(|&user| self.uses.add(lender, user));
        }
        Some(starts)
    }

    /// Whether lending for a lifetime would put off a release that may run code.
    fn would_delay_code(&mut self, lender: Value, needed: &Lifetime) -> bool {
        if self.frees.is_empty() || !self.graph.code_runners.contains(&lender) {
            return false;
        }
        let own = self.liveness.lifetime(lender, &self.uses);
        // What was loaded is still in its place, unless something has been freed since.
        let may_be_last =
            !matches!(self.roots[&lender], Root::Loaded(_)) || includes_any(&own, &self.frees);
        may_be_last && !own.covers(needed)
    }

    /// The root, if any, that can be kept alive for a value passed to a block. `None` if the value
    /// depends on a count that must end at the jump.
    fn lender(&self, mut value: Value, block: BlockId) -> Option<Option<Value>> {
        for _ in 0..MAX_ROUNDS {
            let Some(root) = self.anchors.of(value) else { return Some(None) };
            let home = self.liveness.block_at(self.liveness.definition(root));
            if home != block && self.dominators.dominates(home, block) {
                return Some(Some(root));
            }
            match self.roots[&root] {
                Root::Counted => break,
                Root::Loaded(Some(object)) => value = object,
                Root::Loaded(None) | Root::Merged(..) => return Some(None),
            }
        }
        None
    }
}

/// Makes each borrower own that outlives something that owns where it starts. Tells whether any
/// did. A check is a point and an index into the lifetimes, which are in falling order of start.
fn own_across_releases(ownership: &mut Ownership, checks: &[(Point, usize)]) -> bool {
    let Ownership { owned, lifetimes } = ownership;
    let mut unborn = (0..lifetimes.len()).rev().peekable();
    let mut alive = BinaryHeap::new();
    let mut changed = false;
    for &(point, borrower) in checks {
        while let Some(root) = unborn.next_if(|&root| lifetimes[root].1.start() <= point) {
            alive.push(Reverse((lifetimes[root].1.end(), root)));
        }
        while alive.peek().is_some_and(|&Reverse((end, _))| end <= point) {
            alive.pop();
        }
        let (value, needed) = &lifetimes[borrower];
        let dies_meanwhile = |&Reverse((_, root)): &Reverse<(Point, usize)>| {
            let (owner, lifetime) = &lifetimes[root];
            // A loop's parameter gives up one count as it takes the next, though it seems to live on.
            let is_replaced = needed.contains(lifetime.start());
            owned[owner.index()]
                && lifetime.contains(point)
                && (is_replaced || !lifetime.covers(needed))
        };
        if !owned[value.index()]
            && (alive.len() > MAX_NEIGHBOURS || alive.iter().any(dies_meanwhile))
        {
            owned[value.index()] = true;
            changed = true;
        }
    }
    changed
}
