//! One function as a graph of blocks in static single assignment form.
//!
//! Every value fits one register. Blocks are numbered so that only a loop's edges lead backwards,
//! and their instructions lie in one array in that order. Only a `Jump` passes arguments, and each
//! successor of a `Branch` or `Switch` has no other predecessor, so code for an edge always has a
//! block to go in.

mod builder;
mod effects;
pub mod fold;
mod op;
mod structure;
mod variables;

use std::ops::{Index, Range};

pub use builder::{Builder, Label};
pub use effects::Effects;
pub use op::{Op, Space, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
pub use structure::{Dominators, Loop};
use turmeric_bytecode::{ConstantId, Kind};
use turmeric_ir::Ty;
use turmeric_syntax::{Name, Span};
pub use variables::Variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type BlockId = usize;

/// A value that belongs to no block until an instruction needs it in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Bits(u64),
    Linked(ConstantId),
}

/// A run of [`Graph::operands`], or of consecutive values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Run,
    pub results: Run,
    pub site: Site,
}

impl Inst {
    pub fn results(&self) -> impl Iterator<Item = Value> + use<> {
        (self.results.start..self.results.start + self.results.len).map(Value)
    }

    /// The first result.
    pub fn result(&self) -> Value {
        Value(self.results.start)
    }
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub span: Span,
    /// An index into [`Graph::origins`].
    pub origin: u32,
}

/// A source function whose code is in a graph.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub name: Name,
    pub library: bool,
    pub inlined_at: Option<Site>,
}

/// A variable that the debugger can show. Its registers are the next operands of an `Observe`.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub name: Name,
    pub ty: Ty,
    pub width: usize,
    pub in_cell: bool,
    /// The variable whose registers follow this one's.
    pub outer: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The last is the one that leaves the block.
    pub insts: Range<usize>,
    pub params: Values,
    /// The last block that every way here passes through. The first block has itself.
    pub dominator: BlockId,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
}

impl Block {
    pub fn last(&self) -> usize {
        self.insts.end - 1
    }
}

#[derive(Debug, Default)]
pub struct Graph {
    /// The parameters of the first are the function's.
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Value>,
    pub results: Vec<Kind>,
    pub origins: Vec<Origin>,
    pub watches: Vec<Watch>,
    /// The references whose release may run code, going by their types.
    pub code_runners: FxHashSet<Value>,
    values: Vec<(Kind, Option<Literal>)>,
    literals: FxHashMap<(Kind, Literal), Value>,
}

impl Index<Run> for Graph {
    type Output = [Value];

    fn index(&self, run: Run) -> &[Value] {
        &self.operands[run.range()]
    }
}

/// The instructions, operands or values of a function of a few lines.
const USUAL_SIZE: usize = 64;
const USUAL_BLOCKS: usize = 8;

impl Graph {
    fn new(results: &[Kind]) -> Self {
        Self {
            results: results.to_vec(),
            blocks: Vec::with_capacity(USUAL_BLOCKS),
            insts: Vec::with_capacity(USUAL_SIZE),
            operands: Vec::with_capacity(USUAL_SIZE),
            values: Vec::with_capacity(USUAL_SIZE),
            ..Self::default()
        }
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.values.len() as u32).map(Value)
    }

    pub fn kind(&self, value: Value) -> Kind {
        self.values[value.index()].0
    }

    pub fn is_ref(&self, value: Value) -> bool {
        self.kind(value) == Kind::Ref
    }

    pub fn kinds(&self, values: &[Value]) -> SmallVec<[Kind; 16]> {
        values.iter().map(|&value| self.kind(value)).collect()
    }

    pub fn as_literal(&self, value: Value) -> Option<Literal> {
        self.values[value.index()].1
    }

    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if let Some(Literal::Bits(bits)) = self.as_literal(value) { Some(bits) } else { None }
    }

    pub fn new_value(&mut self, kind: Kind) -> Value {
        self.values.push((kind, None));
        Value(self.values.len() as u32 - 1)
    }

    pub fn literal(&mut self, kind: Kind, literal: Literal) -> Value {
        *self.literals.entry((kind, literal)).or_insert_with(|| {
            self.values.push((kind, Some(literal)));
            Value(self.values.len() as u32 - 1)
        })
    }

    pub fn bits(&mut self, kind: Kind, bits: u64) -> Value {
        self.literal(kind, Literal::Bits(bits))
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.bits(Kind::Int, value as u64)
    }

    pub fn list(&mut self, values: &[Value]) -> Run {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(values);
        Run { start, len: values.len() as u32 }
    }

    /// An instruction with new values for results, not yet in any block.
    pub fn inst(&mut self, op: Op, args: &[Value], results: &[Kind], site: Site) -> Inst {
        let start = self.values.len() as u32;
        self.values.extend(results.iter().map(|&kind| (kind, None)));
        Inst { op, args: self.list(args), results: Run { start, len: results.len() as u32 }, site }
    }

    /// What a predecessor passes to one of a block's parameters.
    pub fn passed(&self, predecessor: BlockId, param: usize) -> Value {
        self[self.insts[self.blocks[predecessor].last()].args][param]
    }

    /// Adds instructions to the ends of blocks that end in a `Jump`.
    pub fn append_before_jumps(&mut self, mut added: FxHashMap<BlockId, Vec<Inst>>) {
        self.rewrite(|_, at, inst, out| {
            if inst.op == Op::Jump {
                out.extend(added.remove(&at.block).unwrap_or_default());
            }
            out.push(inst);
        });
    }

    /// Replaces each instruction, given its block and its index, by those that `rewrite` pushes.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, Cursor, Inst, &mut Vec<Inst>)) {
        let mut insts = Vec::with_capacity(self.insts.len() + self.insts.len() / 4);
        let mut ends = Vec::with_capacity(self.blocks.len());
        for block in 0..self.blocks.len() {
            for index in self.blocks[block].insts.clone() {
                rewrite(self, Cursor { block, index }, self.insts[index], &mut insts);
            }
            ends.push(insts.len());
        }
        let mut start = 0;
        for (block, end) in self.blocks.iter_mut().zip(ends) {
            block.insts = start..end;
            start = end;
        }
        self.insts = insts;
    }
}

#[derive(Clone, Copy)]
pub struct Cursor {
    pub block: BlockId,
    pub index: usize,
}
