//! Which blocks are written out, in what order, and where each edge really leads.

use smallvec::SmallVec;

use super::registers::Registers;
use crate::ssa::{BlockId, Graph, Loop, Op, Value, fold};

/// What a `Jump` comes to.
#[derive(Default)]
pub struct Edge {
    /// Each parameter that is not in place already, and its value.
    pub moves: SmallVec<[(Value, Value); 2]>,
    pub to: BlockId,
}

pub struct Flow {
    pub order: Vec<BlockId>,
    /// For each block that ends in a `Jump`.
    pub edges: Vec<Edge>,
    /// For each block, the first that has anything to do: itself, or one that it only jumps to.
    pub landings: Vec<BlockId>,
}

impl Flow {
    pub fn new(graph: &Graph, registers: &Registers) -> Self {
        let count = graph.blocks.len();
        let edges: Vec<Edge> = (0..count).map(|block| edge(graph, registers, block)).collect();
        let mut landings: Vec<BlockId> = (0..count).collect();
        for id in (1..count).rev() {
            let only_jumps = graph.insts[graph.blocks[id].insts.clone()]
                .iter()
                .all(|inst| matches!(inst.op, Op::Keep | Op::Jump));
            if only_jumps && edges[id].moves.is_empty() && graph.latch(id).is_none() {
                landings[id] = landings[edges[id].to];
            }
        }

        let mut reached = vec![false; count];
        reached[0] = true;
        for (id, block) in graph.blocks.iter().enumerate() {
            let successors =
                if ends_in_jump(graph, id) { &[edges[id].to] } else { &block.successors[..] };
            if reached[id] {
                successors.iter().for_each(|&next| reached[landings[next]] = true);
            }
        }
        let places = places(graph);
        let mut order: Vec<BlockId> = (0..count).filter(|&block| reached[block]).collect();
        order.sort_by_key(|&block| (places[block], places[block] != block));
        Self { order, edges, landings }
    }
}

fn ends_in_jump(graph: &Graph, block: BlockId) -> bool {
    graph.insts[graph.blocks[block].last()].op == Op::Jump
}

fn edge(graph: &Graph, registers: &Registers, from: BlockId) -> Edge {
    if !ends_in_jump(graph, from) {
        return Edge::default();
    }
    let mut to = graph.blocks[from].successors[0];
    let target = &graph.blocks[to];
    let passed = &graph[graph.insts[graph.blocks[from].last()].args];
    let mut moves: SmallVec<[_; 2]> = std::iter::zip(&target.params, passed)
        .map(|(&param, &value)| (param, value))
        .filter(|&(param, value)| {
            graph.as_literal(value).is_some() || registers.of(value) != registers.of(param)
        })
        .collect();

    // Where the target only tests what is passed to it, such as an `Option`'s tag, skip the test.
    let first = &graph.insts[target.insts.start];
    if let (Op::Branch(test), &[tested, against]) = (first.op, &graph[first.args])
        && let Some(index) = moves.iter().position(|&(param, _)| param == tested)
        && let Some(holds) = fold::outcome(graph, test, moves[index].1, against)
        && graph.latch(to).is_none()
    {
        to = target.successors[usize::from(!holds)];
        moves.retain(|(param, _)| registers.may_be_needed(*param, graph.blocks[to].insts.start));
    }
    Edge { moves, to }
}

/// For each block, itself or the block that it should follow. Failures go last, and a loop's ways
/// out go after it, so that the loop itself runs straight through.
fn places(graph: &Graph) -> Vec<BlockId> {
    let mut places: Vec<BlockId> = (0..graph.blocks.len()).collect();
    for (id, around) in graph.loops().into_iter().enumerate().skip(1).rev() {
        let block = &graph.blocks[id];
        if matches!(graph.insts[block.last()].op, Op::Panic { .. }) {
            places[id] = BlockId::MAX;
        } else if let Some(Loop { header, end, .. }) = around {
            let leaves =
                |&next: &BlockId| next < header || next > end || places[next] > next.max(end - 1);
            if block.successors.iter().all(leaves) {
                places[id] = end;
            }
        }
    }
    places
}
