//! A graph's loops and dominators.

use std::ops::Range;

use super::{BlockId, Graph};

/// A run of blocks that holds every block of a loop. The first dominates the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: BlockId,
    pub end: BlockId,
    /// The header of the outermost loop around this one, or its own.
    pub outermost: BlockId,
}

impl Graph {
    /// The last block that jumps back to this one, if it heads a loop. The block before a loop's
    /// header always ends by jumping to it, and is the only way in.
    pub fn latch(&self, header: BlockId) -> Option<BlockId> {
        self.blocks[header].predecessors.last().copied().filter(|&from| from >= header)
    }

    /// For each block, the innermost loop that it lies in.
    pub fn loops(&self) -> Vec<Option<Loop>> {
        // An inner loop may go on past the place where it jumps back to an outer one.
        let mut extents: Vec<(BlockId, BlockId)> = vec![];
        let mut later: Vec<(BlockId, BlockId)> = vec![];
        for header in (0..self.blocks.len()).rev() {
            let Some(mut end) = self.latch(header) else { continue };
            while let Some((_, inner_end)) = later.pop_if(|(inner, _)| *inner <= end) {
                end = end.max(inner_end);
            }
            later.push((header, end));
            extents.push((header, end));
        }
        let mut open: Vec<Loop> = vec![];
        let innermost = |block| {
            while open.pop_if(|inner| inner.end < block).is_some() {}
            if let Some((header, end)) = extents.pop_if(|(header, _)| *header == block) {
                let outermost = open.first().map_or(header, |outer| outer.header);
                open.push(Loop { header, end, outermost });
            }
            open.last().copied()
        };
        (0..self.blocks.len()).map(innermost).collect()
    }
}

/// For each block, the numbers that a walk of the dominator tree gives to it and its descendants.
pub struct Dominators(Vec<Range<usize>>);

impl Dominators {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.blocks.len();
        let parents: Vec<BlockId> = graph.blocks.iter().map(|block| block.dominator).collect();
        let mut sizes = vec![1; count];
        for id in (1..count).rev() {
            sizes[parents[id]] += sizes[id];
        }
        let mut numbers = vec![0..count; count];
        let mut next = vec![1; count];
        for id in 1..count {
            let first = next[parents[id]];
            next[parents[id]] += sizes[id];
            numbers[id] = first..first + sizes[id];
            next[id] = first + 1;
        }
        Self(numbers)
    }

    /// Whether every way to `block` passes through `dominator`, which may be the same block.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.0[dominator].contains(&self.0[block].start)
    }
}
