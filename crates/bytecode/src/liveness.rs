//! Basic blocks, and which registers are still needed at each instruction.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Function, Instruction, Pc, Reg};

/// A set of registers.
#[derive(Clone, Debug, Default)]
pub struct RegSet(SmallVec<[u64; 2]>);

impl RegSet {
    pub fn contains(&self, register: Reg) -> bool {
        self.0.get(register.index() / 64).is_some_and(|word| word >> (register.0 % 64) & 1 == 1)
    }

    pub fn insert(&mut self, register: Reg) {
        if self.0.len() <= register.index() / 64 {
            self.0.resize(register.index() / 64 + 1, 0);
        }
        self.0[register.index() / 64] |= 1 << (register.0 % 64);
    }

    pub fn remove(&mut self, register: Reg) {
        if let Some(word) = self.0.get_mut(register.index() / 64) {
            *word &= !(1 << (register.0 % 64));
        }
    }

    /// Adds another set's members, and tells whether any was new.
    pub fn add_all(&mut self, other: &Self) -> bool {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        let mut grew = false;
        for (word, added) in self.0.iter_mut().zip(&other.0) {
            grew |= added & !*word != 0;
            *word |= added;
        }
        grew
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg(index as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }

    /// Turns the registers live after an instruction into those live before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        instruction.for_each_register(|register, access| {
            if access.is_write() {
                self.remove(register);
            }
        });
        instruction.for_each_register(|register, access| {
            if !access.is_write() {
                self.insert(register);
            }
        });
    }
}

/// A function's basic blocks, in the order of its code.
pub(crate) struct Blocks<'a> {
    code: &'a [Instruction],
    starts: Vec<Pc>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(function: &'a Function) -> Self {
        let mut starts = vec![0];
        for (next, instruction) in (1..).zip(&function.code) {
            let count = starts.len();
            starts.extend(instruction.targets());
            if starts.len() > count || !instruction.falls_through() {
                starts.push(next);
            }
        }
        starts.sort_unstable();
        starts.dedup();
        starts.retain(|&start| (start as usize) < function.code.len());
        Self { code: &function.code, starts }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    pub(crate) fn containing(&self, pc: Pc) -> usize {
        self.starts.partition_point(|&start| start <= pc) - 1
    }

    pub(crate) fn range(&self, block: usize) -> Range<usize> {
        let end = self.starts.get(block + 1).map_or(self.code.len(), |&next| next as usize);
        self.starts[block] as usize..end
    }

    pub(crate) fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        let last = &self.code[self.range(block).end - 1];
        let next = (last.falls_through() && block + 1 < self.len()).then_some(block + 1);
        last.targets().map(|target| self.containing(target)).chain(next)
    }
}

/// The registers whose values some path goes on to read. A register that owns may be needed even
/// if it is not live, since a failure releases it.
pub struct Liveness<'a> {
    pub(crate) blocks: Blocks<'a>,
    at_start: Vec<RegSet>,
}

impl<'a> Liveness<'a> {
    pub fn new(function: &'a Function) -> Self {
        let blocks = Blocks::new(function);
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); blocks.len()];
        for block in 0..blocks.len() {
            blocks.successors(block).for_each(|next| predecessors[next].push(block));
        }
        let mut stale = vec![true; blocks.len()];
        let mut liveness = Self { at_start: vec![RegSet::default(); blocks.len()], blocks };
        while stale.contains(&true) {
            for block in (0..stale.len()).rev() {
                if std::mem::take(&mut stale[block]) {
                    let live = liveness.before(liveness.blocks.starts[block]);
                    if liveness.at_start[block].add_all(&live) {
                        predecessors[block].iter().for_each(|&earlier| stale[earlier] = true);
                    }
                }
            }
        }
        liveness
    }

    /// Takes time in proportion to the rest of the instruction's basic block.
    pub fn before(&self, pc: Pc) -> RegSet {
        let mut live = self.after(pc);
        live.step_back(&self.blocks.code[pc as usize]);
        live
    }

    /// Takes time in proportion to the rest of the instruction's basic block.
    pub fn after(&self, pc: Pc) -> RegSet {
        let block = self.blocks.containing(pc);
        let mut live = RegSet::default();
        for next in self.blocks.successors(block) {
            live.add_all(&self.at_start[next]);
        }
        let rest = &self.blocks.code[pc as usize + 1..self.blocks.range(block).end];
        rest.iter().rev().for_each(|instruction| live.step_back(instruction));
        live
    }

    /// Visits every instruction, from the last to the first, with the registers live after it.
    pub fn for_each_after(&self, mut visit: impl FnMut(Pc, &RegSet)) {
        for block in (0..self.blocks.len()).rev() {
            let range = self.blocks.range(block);
            let mut live = self.after(range.end as Pc - 1);
            for pc in range.rev() {
                visit(pc as Pc, &live);
                live.step_back(&self.blocks.code[pc]);
            }
        }
    }
}
