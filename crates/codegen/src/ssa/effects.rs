//! The parts of memory that an instruction reads or may change.

use std::ops::BitOr;

use turmeric_bytecode::{Kind, UnaryOp};
use turmeric_ir::Manner;

use super::{Graph, Inst, Op, Space, Target};

/// A set of parts of memory. Slots are spread over the parts so that one slot is always in one
/// part, and slots that are used together seldom share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u64);

impl Effects {
    pub const PARTS: usize = u64::BITS as usize;

    pub const NONE: Self = Self(0);
    /// Takes a reference out of memory, which may free what a register has borrowed.
    pub const FREES: Self = Self(1);
    /// Makes an index or an instance invalid.
    pub const INVALIDATES: Self = Self(2);
    pub const LENGTH: Self = Self(4);
    /// What other threads do. Every number that can change depends on this.
    pub const THREADS: Self = Self(8);
    const ELEMENTS: Self = Self(u64::MAX << 40);
    const GLOBALS: Self = Self(0xfff << 16);
    pub const ALL: Self = Self(u64::MAX);

    /// The part that holds a slot of this kind.
    pub fn of_slot(space: Space, slot: u32, kind: Kind) -> Self {
        let part = match space {
            Space::Frozen | Space::Capture => return Self::NONE,
            Space::Shared => 4 + slot % 12,
            Space::Global(global) => 16 + global.0 % 12,
            Space::State => 28 + slot % 12,
            Space::Element { stride: 1 } => 40 + kind as u32,
            Space::Element { stride } => 44 + (slot + 3 * u32::from(stride)) % 20,
        };
        Self(1 << part)
    }

    /// The same for another unit, which numbers its globals in another way.
    pub fn for_other_units(self) -> u64 {
        if self.meets(Self::GLOBALS) { (self | Self::GLOBALS).0 } else { self.0 }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn parts(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let part = self.0.trailing_zeros() as usize;
            self.0 &= self.0.checked_sub(1)?;
            Some(part)
        })
    }

    /// What must stay the same for a slot to hold what it did.
    pub fn keeping_slot(space: Space, slot: u32, kind: Kind) -> Self {
        let part = Self::of_slot(space, slot, kind).counting(kind);
        if kind != Kind::Ref && part != Self::NONE { part | Self::THREADS } else { part }
    }

    /// Adds [`Self::FREES`] for a reference.
    pub fn counting(self, kind: Kind) -> Self {
        if kind == Kind::Ref && self != Self::NONE { self | Self::FREES } else { self }
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Graph {
    /// What an instruction may change, given the same for each routine.
    pub fn effects(&self, inst: &Inst, routines: &[Effects]) -> Effects {
        let shrinks = Effects::LENGTH | Effects::ELEMENTS | Effects::INVALIDATES;
        match inst.op {
            // A popped value may be the first that this code holds the last count of.
            Op::Store { runs_code: true, .. }
            | Op::VecPop { runs_code: true }
            | Op::VecTruncate { runs_code: true }
            | Op::Release => Effects::ALL,
            Op::Store { space, slot, .. } => {
                let kinds =
                    self[inst.args][space.address_len()..].iter().map(|&value| self.kind(value));
                let parts = (slot..)
                    .zip(kinds)
                    .map(|(slot, kind)| Effects::of_slot(space, slot, kind).counting(kind));
                parts.fold(Effects::NONE, Effects::bitor)
            }
            Op::VecPush => Effects::LENGTH,
            Op::VecPop { .. } => {
                inst.results().fold(shrinks, |all, value| all.counting(self.kind(value)))
            }
            Op::VecTruncate { .. } => shrinks | Effects::FREES,
            Op::Call(target) | Op::TailCall(target) | Op::TailCallReleasing(target, _) => {
                match target {
                    Target::Routine(routine) => routines[routine.index()],
                    Target::Extern(_, conduct) => Effects(conduct.changes),
                    Target::Native { quiet: true, .. }
                    | Target::Host(_, Manner::Quiet | Manner::Lending) => Effects::NONE,
                    _ => Effects::ALL,
                }
            }
            Op::Catch | Op::Handle(_) | Op::Perform { .. } | Op::Discontinue => Effects::ALL,
            Op::GenAdvance | Op::Yield | Op::Spawn | Op::Await | Op::Line => Effects::ALL,
            _ => Effects::NONE,
        }
    }

    /// Whether one of the releases that counting adds may run code. Only unknown code can leave a
    /// function with the last count of such a value, so [`Effects::ALL`] covers its callers too.
    pub fn releases_may_run_code(&self, routines: &[Effects]) -> bool {
        !self.code_runners.is_empty()
            && self.insts.iter().any(|inst| self.effects(inst, routines) == Effects::ALL)
    }

    /// What must stay the same for an instruction to do as it did before, if that is ever enough.
    ///
    /// A reference is loaded anew after anything is freed: that is cheaper than counting it.
    pub fn depends_on(&self, inst: &Inst) -> Option<Effects> {
        Some(match inst.op {
            Op::Unary(UnaryOp::VecLen) => Effects::LENGTH,
            Op::Unary(UnaryOp::Resumable | UnaryOp::GenDone | UnaryOp::FutureDone) => return None,
            Op::Unary(UnaryOp::IsShared) => return None,
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) => Effects::NONE,
            Op::Load { .. } if inst.results.len == 0 => Effects::INVALIDATES,
            Op::Load { space, slot, .. } => {
                Effects::keeping_slot(space, slot, self.kind(inst.result()))
            }
            _ => return None,
        })
    }
}
