//! Turns assigned variables into values while a graph is built.
//!
//! The method is that of Braun and others, "Simple and Efficient Construction of Static Single
//! Assignment Form", except that a search leaps over the blocks that do not assign the variable.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use turmeric_bytecode::Kind;

use super::{BlockId, Builder, Value, Values};

/// One register's worth of a variable that is assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(u32);

#[derive(Default)]
pub(super) struct Variables {
    /// Each one's kind, and the blocks that assign it, in order.
    declared: Vec<(Kind, SmallVec<[u32; 4]>)>,
    /// The value of a variable at the end of a block, as far as the block is built.
    values: FxHashMap<(u32, Variable), Value>,
    /// The header of each loop that is still open, and the variable behind each of its parameters.
    open_loops: Vec<(BlockId, Vec<Variable>)>,
    ancestry: Vec<Ancestry>,
}

#[derive(Clone, Copy, Default)]
struct Ancestry {
    /// In the dominator tree.
    depth: usize,
    /// A dominator, so placed that a search up the tree takes logarithmic time.
    leap: BlockId,
    /// The header of the innermost loop that was open when the block began, or 0.
    header: BlockId,
}

impl Builder {
    /// Notes the block that has just begun.
    pub(super) fn trace_ancestry(&mut self) {
        let parent = self.graph.blocks[self.current()].dominator;
        let Variables { ancestry, open_loops, .. } = &mut self.variables;
        let Some(&Ancestry { depth, leap, .. }) = ancestry.get(parent) else {
            return ancestry.push(Ancestry::default());
        };
        let further = ancestry[leap].leap;
        let even = depth - ancestry[leap].depth == ancestry[leap].depth - ancestry[further].depth;
        let header = open_loops.last().map_or(0, |&(header, _)| header);
        ancestry.push(Ancestry {
            depth: depth + 1,
            leap: if even { further } else { parent },
            header,
        });
    }

    /// Starts a loop, and gives its header.
    pub fn open_loop(&mut self) -> BlockId {
        let header = self.current() + 1;
        self.variables.open_loops.push((header, vec![]));
        self.fall_through();
        header
    }

    /// Says that nothing more goes back to the header of the innermost open loop.
    pub fn close_loop(&mut self) {
        if let Some((header, waiting)) = self.variables.open_loops.pop() {
            waiting.into_iter().for_each(|variable| self.pass_variable(header, variable));
        }
    }

    /// Has each predecessor of a header pass a variable to the first parameter that lacks one.
    fn pass_variable(&mut self, header: BlockId, variable: Variable) {
        for from in self.graph.blocks[header].predecessors.clone() {
            let value = self.read_in(from, variable);
            self.passed[from].push(value);
        }
    }

    pub fn variable(&mut self, initial: Value) -> Variable {
        let variable = Variable(self.variables.declared.len() as u32);
        self.variables.declared.push((self.graph.kind(initial), SmallVec::new()));
        self.write(variable, initial);
        variable
    }

    pub fn write(&mut self, variable: Variable, value: Value) {
        let block = self.current() as u32;
        self.variables.declared[variable.0 as usize].1.push(block);
        self.variables.values.insert((block, variable), value);
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        self.read_in(self.current(), variable)
    }

    fn known(&self, block: BlockId, variable: Variable) -> Option<Value> {
        self.variables.values.get(&(block as u32, variable)).copied()
    }

    fn read_in(&mut self, mut block: BlockId, variable: Variable) -> Value {
        loop {
            if let Some(value) = self.known(block, variable) {
                return value;
            }
            block = self.unchanged_since(block, variable);
            match self.graph.blocks[block].predecessors[..] {
                [only] if self.variables.ancestry[block].header != block => block = only,
                _ => {
                    return self
                        .known(block, variable)
                        .unwrap_or_else(|| self.read_at_join(block, variable));
                }
            }
        }
    }

    /// The earliest dominator, within a block's loop, after the last assignment before the block.
    fn unchanged_since(&self, mut block: BlockId, variable: Variable) -> BlockId {
        let writes = &self.variables.declared[variable.0 as usize].1;
        let written = writes[writes.partition_point(|&write| (write as BlockId) < block) - 1];
        let earliest = self.variables.ancestry[block].header.max(written as BlockId + 1);
        loop {
            let ancestors =
                [self.variables.ancestry[block].leap, self.graph.blocks[block].dominator];
            match ancestors.into_iter().find(|&ancestor| ancestor >= earliest) {
                Some(ancestor) => block = ancestor,
                None => return block,
            }
        }
    }

    fn read_at_join(&mut self, block: BlockId, variable: Variable) -> Value {
        let key = (block as u32, variable);
        if self.variables.ancestry[block].header == block {
            let param = self.block_parameter(block, self.variables.declared[variable.0 as usize].0);
            self.variables.values.insert(key, param);
            match self.variables.open_loops.iter_mut().rfind(|(header, _)| *header == block) {
                Some((_, waiting)) => waiting.push(variable),
                None => self.pass_variable(block, variable),
            }
            return param;
        }
        let predecessors = self.graph.blocks[block].predecessors.clone();
        let incoming: Values =
            predecessors.into_iter().map(|from| self.read_in(from, variable)).collect();
        // The search may have come round a loop and settled this block already.
        let value = self.known(block, variable).unwrap_or_else(|| self.merge(block, &incoming));
        self.variables.values.insert(key, value);
        value
    }
}
