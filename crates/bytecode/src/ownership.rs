//! Follows ownership through a function: what its frame holds before each instruction.

use crate::liveness::Blocks;
use crate::rule::Violation;
use crate::{Access, Function, Instruction, Kind, Pc, Reg, Rule};

/// What must be undone if a frame is left at some instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameMap {
    /// The registers that own, in rising order. Those of `defers` are among them.
    pub owned: Vec<Reg>,
    /// The closures of the pending defers, the first registered first.
    pub defers: Vec<Reg>,
}

impl FrameMap {
    fn apply(&mut self, instruction: &Instruction, kinds: &[Kind]) -> Result<(), Violation> {
        let mut outcome = Ok(());
        instruction.for_each_register(|register, access| {
            if access != Access::Read && kinds[register.index()] == Kind::Ref && outcome.is_ok() {
                outcome = self.access(register, access).map_err(|rule| rule.broken_by(register));
            }
        });
        outcome?;
        match instruction {
            Instruction::Defer { closure } if !self.owned.contains(closure) => {
                Err(Rule::DeferOwner.into())
            }
            Instruction::Defer { closure } => {
                self.defers.push(*closure);
                Ok(())
            }
            Instruction::Undefer { closure } if self.defers.pop() != Some(*closure) => {
                Err(Rule::UndeferLatest.into())
            }
            Instruction::Return { .. } | Instruction::TailCall { .. } => match self.owned.first() {
                Some(register) => Err(Rule::EndOwningNothing.broken_by(register)),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn access(&mut self, register: Reg, access: Access) -> Result<(), Rule> {
        match (access, self.owned.binary_search(&register)) {
            (Access::Consume, Ok(_)) if self.defers.contains(&register) => {
                return Err(Rule::DeferKept);
            }
            (Access::Consume, Ok(index)) => drop(self.owned.remove(index)),
            (Access::Consume, Err(_)) => return Err(Rule::ConsumeOwner),
            (Access::Acquire, Ok(_)) => return Err(Rule::RetainBorrower),
            (Access::Write | Access::Produce, Ok(_)) => return Err(Rule::OverwriteBorrower),
            (Access::Acquire | Access::Produce, Err(index)) => self.owned.insert(index, register),
            (Access::Read, _) | (Access::Write, Err(_)) => {}
        }
        Ok(())
    }
}

/// Visits each instruction that can be reached, with the map before it, until a rule is broken.
pub(crate) fn follow(
    function: &Function,
    blocks: &Blocks,
    mut visit: impl FnMut(usize, &FrameMap),
) -> Result<(), (Pc, Violation)> {
    let mut at_start: Vec<Option<FrameMap>> = vec![None; blocks.len()];
    let mut pending = vec![(0, FrameMap::default())];
    at_start[0] = Some(FrameMap::default());
    while let Some((block, mut map)) = pending.pop() {
        for pc in blocks.range(block) {
            visit(pc, &map);
            map.apply(&function.code[pc], &function.registers).map_err(|why| (pc as Pc, why))?;
        }
        for next in blocks.successors(block) {
            match &at_start[next] {
                None => pending.push((next, at_start[next].insert(map.clone()).clone())),
                Some(known) if *known == map => {}
                Some(known) => {
                    let (from, to) = (blocks.range(block).end - 1, blocks.range(next).start);
                    let why = format!("this reaches {to} with {map}, but another path has {known}");
                    return Err((from as Pc, Rule::PathsAgree.broken_by(why)));
                }
            }
        }
    }
    Ok(())
}

/// The [`FrameMap`] before each instruction of a verified function.
#[derive(Debug)]
pub struct FrameMaps {
    maps: Vec<FrameMap>,
    indices: Vec<u32>,
}

impl FrameMaps {
    pub fn new(function: &Function) -> Self {
        let (mut maps, mut indices) = (vec![FrameMap::default()], vec![0; function.code.len()]);
        // Only the verifier has use for a broken rule.
        let _ = follow(function, &Blocks::new(function), |pc, map| {
            if maps.last() != Some(map) {
                maps.push(map.clone());
            }
            indices[pc] = maps.len() as u32 - 1;
        });
        Self { maps, indices }
    }

    pub fn at(&self, pc: Pc) -> &FrameMap {
        &self.maps[self.indices[pc as usize] as usize]
    }
}
