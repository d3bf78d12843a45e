//! Where each value is needed.
//!
//! Instruction `i` reads at point `2i` and writes at point `2i + 1`. A block's parameters are
//! written at its first point.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::ssa::{BlockId, Graph, Loop, Value};

/// Bounds the time that a rough lifetime takes, however many values cross however many blocks.
const MAX_BLOCKS_WALKED: usize = 200;

pub type Point = u32;

pub fn reading(inst: usize) -> Point {
    2 * inst as Point
}

/// Points, as ranges that rise and do not touch.
#[derive(Clone, Debug, Default)]
pub struct Lifetime(pub SmallVec<[Range<Point>; 2]>);

impl Lifetime {
    pub fn start(&self) -> Point {
        self.0.first().map_or(0, |range| range.start)
    }

    pub fn end(&self) -> Point {
        self.0.last().map_or(0, |range| range.end)
    }

    /// The first range that ends after a point.
    fn reaching(&self, point: Point) -> Option<&Range<Point>> {
        self.0.get(self.0.partition_point(|range| range.end <= point))
    }

    pub fn contains(&self, point: Point) -> bool {
        self.reaching(point).is_some_and(|range| range.start <= point)
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.0.iter().all(|inner| {
            self.reaching(inner.start)
                .is_some_and(|outer| outer.start <= inner.start && inner.end <= outer.end)
        })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other
            .0
            .iter()
            .any(|theirs| self.reaching(theirs.start).is_some_and(|ours| ours.start < theirs.end))
    }

    /// Adds points that it does not overlap.
    pub fn absorb(&mut self, other: Self) {
        for mut range in other.0 {
            let mut at = self.0.partition_point(|before| before.end <= range.start);
            if self.0.get(at).is_some_and(|after| after.start == range.end) {
                range.end = self.0.remove(at).end;
            }
            if at > 0 && self.0[at - 1].end == range.start {
                at -= 1;
                range.start = self.0.remove(at).start;
            }
            self.0.insert(at, range);
        }
    }
}

/// The instructions that use each value, as linked lists in one array.
pub struct Uses {
    heads: Vec<u32>,
    /// An instruction, and the next link. The first entry stands for the end of a list.
    links: Vec<(u32, u32)>,
}

impl Uses {
    pub fn new(graph: &Graph) -> Self {
        let mut links = Vec::with_capacity(graph.insts.len() * 2);
        links.push((0, 0));
        Self { heads: vec![0; graph.value_count()], links }
    }

    pub fn add(&mut self, value: Value, inst: usize) {
        let head = &mut self.heads[value.index()];
        self.links.push((inst as u32, *head));
        *head = self.links.len() as u32 - 1;
    }

    pub fn of(&self, value: Value) -> impl Iterator<Item = usize> {
        let mut link = self.heads[value.index()];
        std::iter::from_fn(move || {
            let (inst, next) = self.links[link as usize];
            (std::mem::replace(&mut link, next) != 0).then_some(inst as usize)
        })
    }
}

/// Finds lifetimes one value at a time, by walking back from its uses to its definition.
pub struct Liveness<'g> {
    graph: &'g Graph,
    /// The block of each instruction.
    blocks: Vec<u32>,
    definitions: Vec<Point>,
    /// For each block, the point up to which the current value is needed, or 0.
    needed_until: Vec<Point>,
    touched: Vec<BlockId>,
}

impl<'g> Liveness<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let mut blocks = Vec::with_capacity(graph.insts.len());
        let mut definitions = vec![0; graph.value_count()];
        for (id, block) in graph.blocks.iter().enumerate() {
            blocks.resize(block.insts.end, id as u32);
            block
                .params
                .iter()
                .for_each(|param| definitions[param.index()] = reading(block.insts.start));
        }
        for (index, inst) in graph.insts.iter().enumerate() {
            inst.results().for_each(|value| definitions[value.index()] = reading(index) + 1);
        }
        Self {
            graph,
            blocks,
            definitions,
            needed_until: vec![0; graph.blocks.len()],
            touched: vec![],
        }
    }

    pub fn block_at(&self, point: Point) -> BlockId {
        self.blocks[point as usize / 2] as BlockId
    }

    pub fn definition(&self, value: Value) -> Point {
        self.definitions[value.index()]
    }

    fn need(&mut self, block: BlockId, until: Point) {
        if self.needed_until[block] == 0 {
            self.touched.push(block);
        }
        self.needed_until[block] = self.needed_until[block].max(until);
    }

    pub fn lifetime(&mut self, value: Value, uses: &Uses) -> Lifetime {
        self.lifetime_within(value, uses, usize::MAX).unwrap_or_default()
    }

    /// A lifetime that may include points where the value is not needed, if it is a long one.
    pub fn rough_lifetime(
        &mut self,
        value: Value,
        uses: &Uses,
        loops: &[Option<Loop>],
    ) -> Lifetime {
        self.lifetime_within(value, uses, MAX_BLOCKS_WALKED).unwrap_or_else(|| {
            let defined = self.definition(value);
            let mut last = uses.of(value).max().unwrap_or(0);
            let mut around = loops[self.blocks[last] as BlockId];
            while let Some(inner) = around.filter(|inner| inner.header > self.block_at(defined)) {
                last = self.graph.blocks[inner.end].last() + 1;
                around = loops[inner.header - 1];
            }
            Lifetime(std::iter::once(defined..reading(last) + 1).collect())
        })
    }

    fn lifetime_within(
        &mut self,
        value: Value,
        uses: &Uses,
        max_blocks: usize,
    ) -> Option<Lifetime> {
        let (blocks, defined) = (&self.graph.blocks, self.definition(value));
        // Most values are used only in the block that defines them.
        let home = self.blocks[defined as usize / 2];
        let within = |end: Point, inst: usize| {
            (self.blocks[inst] == home).then_some(end.max(reading(inst) + 1))
        };
        if let Some(end) = uses.of(value).try_fold(defined + 1, within) {
            return Some(Lifetime(smallvec![defined..end]));
        }
        self.need(self.block_at(defined), defined + 1);
        for inst in uses.of(value) {
            self.need(self.blocks[inst] as BlockId, reading(inst) + 1);
        }
        // The defining block came first, and nothing before it needs the value.
        let mut next = 1;
        while let Some(&block) = self.touched.get(next) {
            for &from in &blocks[block].predecessors {
                self.need(from, reading(blocks[from].insts.end));
            }
            next += 1;
            if next > max_blocks {
                self.touched.drain(..).for_each(|block| self.needed_until[block] = 0);
                return None;
            }
        }
        self.touched.sort_unstable();
        let mut ranges: SmallVec<[Range<Point>; 2]> = SmallVec::new();
        for block in self.touched.drain(..) {
            let start = reading(blocks[block].insts.start).max(defined);
            let end = std::mem::take(&mut self.needed_until[block]);
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        Some(Lifetime(ranges))
    }
}
