//! Removes block parameters that are always one value, and whatever computes an unused value.

use crate::ssa::{BlockId, Graph, Op, Value};

/// Values that stand for others.
pub struct Aliases(Vec<Value>);

impl Aliases {
    pub fn new(graph: &Graph) -> Self {
        Self(graph.values().collect())
    }

    pub fn set(&mut self, value: Value, meaning: Value) {
        self.0[value.index()] = meaning;
    }

    pub fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(&next) = self.0.get(value.index()).filter(|&&next| next != value) {
            self.0[value.index()] = self.0.get(next.index()).copied().unwrap_or(next);
            value = next;
        }
        value
    }

    pub fn apply(mut self, graph: &mut Graph) {
        for operand in &mut graph.operands {
            *operand = self.resolve(*operand);
        }
    }
}

/// Tells, for each value, whether it is still used.
pub fn prune(graph: &mut Graph) -> Vec<bool> {
    forward_parameters(graph);
    let live = mark(graph);
    sweep(graph, &live);
    live
}

fn forward_parameters(graph: &mut Graph) {
    if graph.blocks[1..].iter().all(|block| block.params.is_empty()) {
        return;
    }
    let mut aliases = Aliases::new(graph);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in &graph.blocks[1..] {
            for (index, &param) in block.params.iter().enumerate() {
                if aliases.resolve(param) != param {
                    continue;
                }
                let passed = |&from| aliases.resolve(graph.passed(from, index));
                let mut others =
                    block.predecessors.iter().map(passed).filter(|&value| value != param);
                if let Some(only) =
                    others.next().filter(|&first| others.all(|other| other == first))
                {
                    aliases.set(param, only);
                    changed = true;
                }
            }
        }
    }
    aliases.apply(graph);
}

#[derive(Clone, Copy)]
enum Definition {
    /// Needs nothing, or nothing that is not kept anyway.
    Kept,
    Inst(u32),
    Param(u32, u32),
}

fn mark(graph: &Graph) -> Vec<bool> {
    let mut definitions = vec![Definition::Kept; graph.value_count()];
    let mut pending: Vec<Value> = Vec::with_capacity(graph.operands.len());
    for (id, block) in graph.blocks.iter().enumerate() {
        for (index, param) in block.params.iter().enumerate() {
            definitions[param.index()] = Definition::Param(id as u32, index as u32);
        }
    }
    for (index, inst) in graph.insts.iter().enumerate() {
        if graph.is_removable(inst) {
            inst.results()
                .for_each(|value| definitions[value.index()] = Definition::Inst(index as u32));
        } else if inst.op != Op::Jump {
            pending.extend(&graph[inst.args]);
        }
    }
    let mut live = vec![false; graph.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value.index()], true) {
            continue;
        }
        match definitions[value.index()] {
            Definition::Kept => {}
            Definition::Inst(index) => pending.extend(&graph[graph.insts[index as usize].args]),
            Definition::Param(block, index) => {
                let predecessors = &graph.blocks[block as BlockId].predecessors;
                pending.extend(predecessors.iter().map(|&from| graph.passed(from, index as usize)));
            }
        }
    }
    live
}

fn sweep(graph: &mut Graph, live: &[bool]) {
    graph.rewrite(|graph, at, mut inst, out| {
        let used = inst.results().any(|value| live[value.index()]);
        match inst.op {
            Op::Jump => {
                let target = graph.blocks[at.block].successors[0];
                let mut end = inst.args.start as usize;
                for (param, from) in graph.blocks[target].params.iter().zip(inst.args.range()) {
                    if live[param.index()] {
                        graph.operands[end] = graph.operands[from];
                        end += 1;
                    }
                }
                inst.args.len = end as u32 - inst.args.start;
            }
            _ if used => {}
            _ if graph.is_removable(&inst) => return,
            Op::Load { .. } => inst.results.len = 0,
            _ => {}
        }
        out.push(inst);
    });
    for block in &mut graph.blocks[1..] {
        block.params.retain(|param| live[param.index()]);
    }
}
