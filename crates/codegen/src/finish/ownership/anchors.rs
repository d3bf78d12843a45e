//! Finds what each reference borrows from.

use crate::ssa::{BlockId, Graph, Inst, Op, Space, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Unknown,
    /// The reference outlives the call.
    None,
    Value(Value),
}

/// A value that is its own anchor.
#[derive(Clone, Copy)]
pub enum Root {
    /// Comes with a count.
    Counted,
    /// Loaded from a place that can change, in this object if in any.
    Loaded(Option<Value>),
    /// The parameter of a block at an index.
    Merged(BlockId, usize),
}

pub struct Anchors<'g> {
    graph: &'g Graph,
    /// Whether the function can overwrite a reference. If not, then a release can free only what
    /// the function itself made, and no load is fragile.
    overwrites: bool,
    anchors: Vec<Anchor>,
    /// In the order of their definitions.
    pub roots: Vec<(Value, Root)>,
}

impl<'g> Anchors<'g> {
    pub fn new(graph: &'g Graph, overwrites: bool) -> Self {
        let anchors = vec![Anchor::Unknown; graph.value_count()];
        let mut anchors = Self { graph, overwrites, anchors, roots: vec![] };
        while anchors.refine() {}
        anchors
    }

    /// The root that must be alive for a value to be used.
    pub fn of(&self, value: Value) -> Option<Value> {
        if let Anchor::Value(root) = self.anchors[value.index()] { Some(root) } else { None }
    }

    fn anchor(&self, value: Option<Value>) -> Anchor {
        match value {
            Some(value) if self.graph.as_literal(value).is_none() => self.anchors[value.index()],
            _ => Anchor::None,
        }
    }

    /// One pass, hopeful about what loops bring back. Tells whether another is needed.
    fn refine(&mut self) -> bool {
        let graph = self.graph;
        let (mut changed, mut loops) = (false, false);
        self.roots.clear();
        for (id, block) in graph.blocks.iter().enumerate() {
            for (index, &param) in
                block.params.iter().enumerate().filter(|&(_, &param)| graph.is_ref(param))
            {
                let (before, own) = (self.anchors[param.index()], Anchor::Value(param));
                let passed = block
                    .predecessors
                    .iter()
                    .map(|&from| self.anchor(Some(graph.passed(from, index))));
                let known = passed.filter(|&anchor| anchor != Anchor::Unknown);
                let common =
                    known.reduce(|a, b| if a == b { a } else { own }).unwrap_or(Anchor::None);
                if before == own || common == own {
                    self.set_root(param, Root::Merged(id, index));
                } else {
                    self.anchors[param.index()] = common;
                }
                changed |= self.anchors[param.index()] != before;
                loops |= graph.latch(id).is_some();
            }
            graph.insts[block.insts.clone()].iter().for_each(|inst| self.visit(inst));
        }
        changed && loops
    }

    fn visit(&mut self, inst: &Inst) {
        let graph = self.graph;
        for value in inst.results().filter(|&value| graph.is_ref(value)) {
            let object = graph[inst.args].first().copied().filter(|_| !inst.op.is_lookup());
            let frozen = matches!(inst.op, Op::Load { space: Space::Frozen | Space::Capture, .. });
            // A field must not keep alive a record whose release can be noticed.
            let frozen = frozen
                && object.is_none_or(|object| {
                    self.of(object).is_none() || !graph.code_runners.contains(&object)
                });
            match inst.op {
                Op::Copy | Op::Unary(_) => self.anchors[value.index()] = Anchor::None,
                op if !op.is_load() => self.set_root(value, Root::Counted),
                _ if self.overwrites && !frozen => self.set_root(value, Root::Loaded(object)),
                _ => self.anchors[value.index()] = self.anchor(object),
            }
        }
    }

    fn set_root(&mut self, value: Value, root: Root) {
        self.anchors[value.index()] = Anchor::Value(value);
        self.roots.push((value, root));
    }
}
