//! Gives each value a register. Values that a jump passes share the parameter's register where
//! their lifetimes allow, and a register is used again as soon as it is free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;
use turmeric_bytecode::{Kind, MAX_REGISTERS, Reg};

use super::liveness::{Lifetime, Liveness, Uses, reading};
use crate::ssa::{Graph, Op, Value};

/// Registers held back for breaking cycles of moves: one of each kind.
const SCRATCH_REGISTERS: usize = 4;

pub struct Registers {
    pub kinds: Vec<Kind>,
    assigned: Vec<Reg>,
    groups: Groups,
    scratch: [Option<Reg>; SCRATCH_REGISTERS],
}

impl Registers {
    pub fn of(&self, value: Value) -> Reg {
        self.assigned[value.index()]
    }

    /// Whether a value's register may hold something that is needed at an instruction.
    pub fn may_be_needed(&self, value: Value, inst: usize) -> bool {
        let leader = self.groups.leaders[value.index()];
        self.groups.lifetimes[leader.index()].contains(reading(inst))
    }

    /// A register that no value has.
    pub fn scratch(&mut self, kind: Kind) -> Reg {
        *self.scratch[kind as usize].get_or_insert_with(|| {
            self.kinds.push(kind);
            Reg(self.kinds.len() as u16 - 1)
        })
    }
}

/// Sets of values that will share a register.
struct Groups {
    leaders: Vec<Value>,
    /// The lifetime of the group that each value leads.
    lifetimes: Vec<Lifetime>,
}

impl Groups {
    fn leader(&mut self, mut value: Value) -> Value {
        while self.leaders[value.index()] != value {
            self.leaders[value.index()] = self.leaders[self.leaders[value.index()].index()];
            value = self.leaders[value.index()];
        }
        value
    }

    fn try_merge(&mut self, first: Value, second: Value) {
        let mut pair = [self.leader(first).index(), self.leader(second).index()];
        pair.sort_by_key(|&leader| self.lifetimes[leader].0.len());
        let [small, large] = pair;
        if !self.lifetimes[small].0.is_empty()
            && !self.lifetimes[large].overlaps(&self.lifetimes[small])
        {
            let lifetime = std::mem::take(&mut self.lifetimes[small]);
            self.lifetimes[large].absorb(lifetime);
            self.leaders[small] = Value(large as u32);
        }
    }

    fn coalesce(&mut self, graph: &Graph) {
        // Moves that a loop repeats are the first to save.
        for backwards in [true, false] {
            for (id, block) in graph.blocks.iter().enumerate() {
                for &from in block.predecessors.iter().filter(|&&from| (from >= id) == backwards) {
                    for (index, &param) in block.params.iter().enumerate() {
                        self.try_merge(param, graph.passed(from, index));
                    }
                }
            }
        }
        for inst in graph.insts.iter().filter(|inst| inst.op == Op::Share) {
            self.try_merge(inst.result(), graph[inst.args][0]);
        }
    }
}

/// `None` if there are too few registers.
pub fn allocate(graph: &Graph) -> Option<Registers> {
    let mut uses = Uses::new(graph);
    for (index, inst) in graph.insts.iter().enumerate() {
        graph[inst.args].iter().for_each(|&arg| uses.add(arg, index));
    }
    let params = graph.blocks.iter().flat_map(|block| block.params.iter().copied());
    let mut values = Vec::with_capacity(graph.value_count());
    params.chain(graph.insts.iter().flat_map(|inst| inst.results())).for_each(|it| values.push(it));
    let (mut liveness, loops) = (Liveness::new(graph), graph.loops());
    let mut groups = Groups {
        leaders: graph.values().collect(),
        lifetimes: vec![Lifetime::default(); graph.value_count()],
    };
    for &value in &values {
        groups.lifetimes[value.index()] = liveness.rough_lifetime(value, &uses, &loops);
    }
    groups.coalesce(graph);

    // The function's parameters start first and are listed first, so they get the first registers.
    let mut order: Vec<(u32, Value)> = Vec::with_capacity(values.len());
    for &value in &values {
        let leader = groups.leader(value);
        order.push((groups.lifetimes[leader.index()].start(), value));
    }
    let param_count = graph.blocks[0].params.len();
    order[param_count..].sort_by_key(|&(start, _)| start);

    let mut kinds = vec![];
    let mut assigned = vec![Reg(u16::MAX); graph.value_count()];
    let mut busy = BinaryHeap::with_capacity(values.len());
    let mut free: [SmallVec<[Reg; 12]>; 4] = Default::default();
    for (start, value) in order {
        let leader = groups.leader(value).index();
        if assigned[leader] == Reg(u16::MAX) {
            while let Some(&Reverse((end, register))) = busy.peek()
                && end <= start
            {
                busy.pop();
                free[kinds[Reg::index(register)] as usize].push(register);
            }
            let kind = graph.kind(value);
            assigned[leader] = free[kind as usize].pop().unwrap_or_else(|| {
                kinds.push(kind);
                Reg(kinds.len() as u16 - 1)
            });
            if kinds.len() > MAX_REGISTERS - SCRATCH_REGISTERS {
                return None;
            }
            busy.push(Reverse((groups.lifetimes[leader].end(), assigned[leader])));
        }
        assigned[value.index()] = assigned[leader];
        groups.leaders[value.index()] = Value(leader as u32);
    }
    Some(Registers { kinds, assigned, groups, scratch: Default::default() })
}
