//! Keeps nested loops nested when native code is entered in the middle of them.
//!
//! Seen from an inner loop's header, the loops around it have no header of their own, and the
//! optimiser would treat the nest as one loop: nothing hoisted, and registers given to the wrong
//! values. So the rest of each enclosing loop's current pass gets a copy of the code, which leads
//! into the next copy outwards. Copy 0 is the whole function. Every copy means the same, so the
//! choice of copy affects only speed.

use std::collections::BTreeMap;

use turmeric_bytecode::{Function, Pc};

/// How many enclosing loops are kept apart, counted from the entry outwards.
const MAX_COPIES: usize = 3;

/// An instruction in one copy of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Inner copies run first, and sort first.
    copy: std::cmp::Reverse<usize>,
    pub pc: Pc,
}

/// The loops around an entry, as their header and their last jump back, outermost first.
pub struct Nest {
    entry: Pc,
    loops: Vec<(Pc, Pc)>,
}

impl Nest {
    pub fn around(function: &Function, entry: Pc) -> Self {
        let mut ends = BTreeMap::new();
        for (pc, instruction) in (0..).zip(&function.code).skip(entry as usize) {
            ends.extend(instruction.targets().filter(|&to| to < entry).map(|header| (header, pc)));
        }
        let outermost = ends.len().saturating_sub(MAX_COPIES);
        Self { entry, loops: ends.into_iter().skip(outermost).collect() }
    }

    pub fn entry(&self) -> Place {
        Place { copy: std::cmp::Reverse(self.loops.len()), pc: self.entry }
    }

    /// Where control goes when it passes from a place to the instruction `pc`.
    pub fn follow(&self, from: Place, pc: Pc) -> Place {
        let unfinished = |&&(header, end): &&(Pc, Pc)| header < pc && pc <= end;
        let copy = self.loops[..from.copy.0].iter().take_while(unfinished).count();
        Place { copy: std::cmp::Reverse(copy), pc }
    }
}
