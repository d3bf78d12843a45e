//! Builds a graph from structured code, folding what it can on the way.
//!
//! A block is made only when something reaches it.

use smallvec::SmallVec;
use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};

use super::fold::{self, Folded};
use super::variables::Variables;
use super::{
    Block, BlockId, Graph, Inst, Op, Site, Space, USUAL_BLOCKS, USUAL_SIZE, Value, Values,
};

/// A place further on, which any number of jumps and branches may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

struct Arrival {
    from: BlockId,
    /// Which of that block's successors the label is.
    edge: usize,
    values: Values,
}

pub struct Builder {
    pub graph: Graph,
    /// The source of the next instruction.
    pub site: Site,
    /// Whether arithmetic is simplified.
    pub folds: bool,
    /// What each block's `Jump` passes.
    pub(super) passed: Vec<Values>,
    pub(super) variables: Variables,
    labels: Vec<SmallVec<[Arrival; 2]>>,
    /// For each value that an instruction gives, that instruction's index.
    definitions: Vec<Option<u32>>,
}

impl Builder {
    pub fn new(results: &[Kind]) -> Self {
        let mut builder = Self {
            graph: Graph::new(results),
            site: Site::default(),
            folds: true,
            passed: Vec::with_capacity(USUAL_BLOCKS),
            variables: Variables::default(),
            labels: Vec::with_capacity(USUAL_BLOCKS),
            definitions: Vec::with_capacity(USUAL_SIZE),
        };
        builder.start_block(&[]);
        builder
    }

    pub fn finish(mut self) -> Graph {
        for (block, passed) in self.passed.iter().enumerate() {
            if !passed.is_empty() {
                let last = self.graph.blocks[block].last();
                self.graph.insts[last].args = self.graph.list(passed);
            }
        }
        self.graph
    }

    /// Adds a parameter to the function.
    pub fn parameter(&mut self, kind: Kind) -> Value {
        self.block_parameter(0, kind)
    }

    pub(super) fn block_parameter(&mut self, block: BlockId, kind: Kind) -> Value {
        let value = self.graph.new_value(kind);
        self.graph.blocks[block].params.push(value);
        value
    }

    pub(super) fn current(&self) -> BlockId {
        self.graph.blocks.len() - 1
    }

    /// Starts the block that these edges lead to.
    fn start_block(&mut self, edges: &[(BlockId, usize)]) -> BlockId {
        let blocks = &mut self.graph.blocks;
        let common = |mut a: BlockId, mut b: BlockId| {
            while a != b {
                (a, b) = (a.min(b), blocks[a.max(b)].dominator);
            }
            a
        };
        // Latest first, so that a long chain of tests is climbed once.
        let dominator = edges.iter().rev().map(|&(from, _)| from).reduce(common).unwrap_or(0);
        let (block, start) = (blocks.len(), self.graph.insts.len());
        blocks.push(Block { insts: start..start, dominator, ..Block::default() });
        self.passed.push(Values::new());
        edges.iter().for_each(|&(from, edge)| self.connect(from, edge, block));
        self.trace_ancestry();
        block
    }

    fn connect(&mut self, from: BlockId, edge: usize, to: BlockId) {
        let successors = &mut self.graph.blocks[from].successors;
        successors.resize(successors.len().max(edge + 1), 0);
        successors[edge] = to;
        self.graph.blocks[to].predecessors.push(from);
    }

    pub fn emit(&mut self, op: Op, args: &[Value], results: &[Kind]) -> Values {
        let inst = self.graph.inst(op, args, results, self.site);
        self.definitions.resize(inst.results.start as usize, None);
        self.definitions.resize(self.graph.value_count(), Some(self.graph.insts.len() as u32));
        self.graph.insts.push(inst);
        let current = self.current();
        self.graph.blocks[current].insts.end += 1;
        inst.results().collect()
    }

    pub fn emit_one(&mut self, op: Op, args: &[Value], result: Kind) -> Value {
        self.emit(op, args, &[result])[0]
    }

    fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        let index = (*self.definitions.get(value.index())?)?;
        let Inst { op, args, .. } = self.graph.insts[index as usize];
        Some((op, &self.graph[args]))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Value, to: Kind) -> Value {
        if !self.folds {
            return self.emit_one(Op::Unary(op), &[operand], to);
        }
        if let Some(value) = fold::unary(&mut self.graph, op, operand, to) {
            return value;
        }
        match (op, self.definition(operand)) {
            (UnaryOp::Tag, Some((Op::Record { tag }, _))) => self.graph.int(tag.into()),
            (UnaryOp::Bits, Some((Op::Unary(UnaryOp::Bits), &[source])))
                if self.graph.kind(source) == to =>
            {
                source
            }
            (UnaryOp::Convert, Some((Op::Unary(UnaryOp::Convert), &[source])))
                if (self.graph.kind(source), self.graph.kind(operand), to)
                    == (Kind::F32, Kind::F64, Kind::F32) =>
            {
                source
            }
            _ => self.emit_one(Op::Unary(op), &[operand], to),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        if !self.folds {
            return self.emit_one(Op::Binary(op), &[left, right], self.graph.kind(left));
        }
        match fold::binary(&mut self.graph, op, left, right) {
            Folded::Value(value) => value,
            Folded::Operation(op, left, right) => {
                self.emit_one(Op::Binary(op), &[left, right], self.graph.kind(left))
            }
        }
    }

    pub fn compare(&mut self, test: Comparison, left: Value, right: Value) -> Value {
        if !self.folds {
            return self.emit_one(Op::Compare(test), &[left, right], Kind::Int);
        }
        match self.simplify_comparison(test, left, right) {
            Folded::Value(value) => value,
            Folded::Operation(test, left, right) => {
                self.emit_one(Op::Compare(test), &[left, right], Kind::Int)
            }
        }
    }

    fn simplify_comparison(&mut self, test: Comparison, a: Value, b: Value) -> Folded<Comparison> {
        let folded = fold::compare(&mut self.graph, test, a, b);
        let Folded::Operation(test @ (Comparison::Eq | Comparison::Ne), left, right) = folded
        else {
            return folded;
        };
        match (self.definition(left), self.graph.as_bits(right)) {
            (Some((Op::Record { .. }, _)), Some(0)) => {
                Folded::Value(self.graph.int((test == Comparison::Ne).into()))
            }
            // Whether a remainder is zero does not depend on its sign.
            (Some((Op::Binary(BinaryOp::Mod), &[dividend, divisor])), Some(0)) => {
                let Some(power) = self.graph.as_bits(divisor).filter(|bits| bits.is_power_of_two())
                else {
                    return folded;
                };
                let mask = self.graph.bits(Kind::Int, power - 1);
                let low_bits = self.binary(BinaryOp::And, dividend, mask);
                fold::compare(&mut self.graph, test, low_bits, right)
            }
            _ => folded,
        }
    }

    pub fn load(&mut self, space: Space, address: &[Value], slot: u32, kind: Kind) -> Value {
        if space == Space::Frozen
            && let Some((Op::Record { .. }, slots)) = self.definition(address[0])
            && let Some(&value) = slots.get(slot as usize)
            && self.graph.kind(value) == kind
        {
            return value;
        }
        self.emit_one(Op::Load { space, slot, checked: false }, address, kind)
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(SmallVec::new());
        Label(self.labels.len() as u32 - 1)
    }

    fn arrive(&mut self, label: Label, edge: usize, values: Values) {
        let from = self.current();
        self.labels[label.0 as usize].push(Arrival { from, edge, values });
    }

    /// Ends the block. Every jump to one label brings values of the same kinds.
    pub fn jump(&mut self, label: Label, values: Values) {
        self.emit(Op::Jump, &[], &[]);
        self.arrive(label, 0, values);
    }

    /// Ends the block by testing a boolean.
    pub fn branch(&mut self, condition: Value, yes: Label, no: Label) {
        if let Some(bits) = self.graph.as_bits(condition) {
            return self.jump(if bits != 0 { yes } else { no }, Values::new());
        }
        let (test, args) = match self.definition(condition) {
            Some((Op::Unary(UnaryOp::Not), &[opposite])) => return self.branch(opposite, no, yes),
            Some((Op::Compare(test), &[left, right])) => (test, [left, right]),
            _ => (Comparison::Ne, [condition, self.graph.int(0)]),
        };
        self.emit(Op::Branch(test), &args, &[]);
        self.arrive(yes, 0, Values::new());
        self.arrive(no, 1, Values::new());
    }

    /// Goes on if a boolean is true, and otherwise to a label. `None` if it never is true.
    pub fn require(&mut self, condition: Value, otherwise: Label) -> Option<()> {
        let next = self.label();
        self.branch(condition, next, otherwise);
        self.place(next).map(drop)
    }

    /// Ends the block by going to the label at an index.
    pub fn switch(&mut self, index: Value, cases: &[Label], default: Label) {
        if let Some(bits) = self.graph.as_bits(index) {
            let case = usize::try_from(bits).ok().and_then(|index| cases.get(index));
            return self.jump(case.copied().unwrap_or(default), Values::new());
        }
        self.emit(Op::Switch, &[index], &[]);
        for (edge, &label) in cases.iter().chain([&default]).enumerate() {
            self.arrive(label, edge, Values::new());
        }
    }

    /// Goes on at a label, after a block has ended. Gives the values brought there, or `None` if
    /// nothing reaches it.
    pub fn place(&mut self, label: Label) -> Option<Values> {
        let mut arrivals = std::mem::take(&mut self.labels[label.0 as usize]);
        if arrivals.len() <= 1 {
            let Arrival { from, edge, values } = arrivals.pop()?;
            if from == self.current() && self.ends_in_jump(from) {
                self.graph.insts.pop();
                self.graph.blocks[from].insts.end -= 1;
            } else {
                self.start_block(&[(from, edge)]);
            }
            return Some(values);
        }
        for arrival in &mut arrivals {
            if !self.ends_in_jump(arrival.from) {
                arrival.from = self.start_block(&[(arrival.from, arrival.edge)]);
                self.emit(Op::Jump, &[], &[]);
            }
        }
        let edges: SmallVec<[_; 4]> = arrivals.iter().map(|arrival| (arrival.from, 0)).collect();
        let block = self.start_block(&edges);
        let merge = |at| {
            let incoming: Values = arrivals.iter().map(|arrival| arrival.values[at]).collect();
            self.merge(block, &incoming)
        };
        Some((0..arrivals[0].values.len()).map(merge).collect())
    }

    fn ends_in_jump(&self, block: BlockId) -> bool {
        self.graph.insts[self.graph.blocks[block].last()].op == Op::Jump
    }

    /// The value in a block that is each of these, by the predecessor taken.
    pub(super) fn merge(&mut self, block: BlockId, incoming: &[Value]) -> Value {
        if incoming.iter().all(|&value| value == incoming[0]) {
            return incoming[0];
        }
        for (&from, &value) in self.graph.blocks[block].predecessors.iter().zip(incoming) {
            self.passed[from].push(value);
        }
        self.block_parameter(block, self.graph.kind(incoming[0]))
    }

    /// Ends the block, and goes on in a new one.
    pub(super) fn fall_through(&mut self) {
        self.emit(Op::Jump, &[], &[]);
        self.start_block(&[(self.current(), 0)]);
    }

    /// Ends the block by going back to the header of an open loop.
    pub fn repeat(&mut self, header: BlockId) {
        self.emit(Op::Jump, &[], &[]);
        self.connect(self.current(), 0, header);
    }
}
