//! Does each piece of work once: a repeated computation or load uses the earlier result, one that a
//! loop cannot change moves before the loop, and a store skips slots that hold their value already.
//!
//! Blocks are visited in order, so whatever can run between two instructions has been seen by the
//! time the second is, except for the rest of a loop. That is accounted for at the loop's header.
//!
//! Another thread may write a number at any time. So one is read anew in each block: a loop sees a
//! flag that is set, and code that has seen the flag sees what was written before it. A length or
//! a reference moves out of a loop only if the loop counts, and so is not waiting for it.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use turmeric_bytecode::{BinaryOp, Kind, UnaryOp};

use super::prune::{Aliases, prune};
use crate::ssa::{BlockId, Cursor, Dominators, Effects, Graph, Inst, Loop, Op, Space, Value};

/// An operation, the kind of its result if it has one, and its operands.
type Key = (Op, Option<Kind>, [Option<Value>; 2]);

#[derive(Clone, Copy)]
struct Available {
    value: Value,
    block: BlockId,
    /// The time at which memory was read.
    since: usize,
}

/// What may be reused.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only what nothing can change.
    Constants,
    Memory,
}

struct Reuse<'r> {
    reach: Reach,
    /// Loaded references that take a count, each of which needs a register of its own.
    retained: FxHashSet<Value>,
    routines: &'r [Effects],
    dominators: Dominators,
    loops: Vec<Option<Loop>>,
    /// For each header, what its loop may change.
    loop_effects: Vec<Effects>,
    /// For each part of memory, when it may last have changed. Time is an instruction's index.
    changed: [usize; Effects::PARTS],
    /// The same for all of them at once, which is what most calls may change.
    all_changed: usize,
    available: FxHashMap<Key, Available>,
    /// A block that fails if an object is null.
    checked: FxHashMap<Value, BlockId>,
    aliases: Aliases,
    /// The block that defines each value.
    homes: Vec<BlockId>,
    /// What moves to the end of the block before each loop.
    hoisted: FxHashMap<BlockId, Vec<Inst>>,
    /// The header that is being visited, while nothing that can be noticed has happened in it.
    quiet_header: Option<BlockId>,
    improved: bool,
}

pub fn reuse(graph: &mut Graph, routines: &[Effects], reach: Reach) {
    let loops = graph.loops();
    let retains = graph.insts.iter().filter(|inst| inst.op == Op::Retain);
    let mut pass = Reuse {
        reach,
        retained: retains.map(|inst| graph[inst.args][0]).collect(),
        routines,
        dominators: Dominators::new(graph),
        loop_effects: loop_effects(graph, &loops, routines),
        loops,
        changed: [0; Effects::PARTS],
        all_changed: 0,
        available: FxHashMap::with_capacity_and_hasher(graph.insts.len() / 2, FxBuildHasher),
        checked: FxHashMap::default(),
        aliases: Aliases::new(graph),
        homes: vec![0; graph.value_count()],
        hoisted: FxHashMap::default(),
        quiet_header: None,
        improved: false,
    };
    graph.rewrite(|graph, at, inst, out| out.extend(pass.visit(graph, at, inst)));
    if !pass.hoisted.is_empty() {
        graph.append_before_jumps(pass.hoisted);
    }
    if pass.improved {
        pass.aliases.apply(graph);
        prune(graph);
    }
}

fn loop_effects(graph: &Graph, loops: &[Option<Loop>], routines: &[Effects]) -> Vec<Effects> {
    let mut effects = vec![Effects::NONE; graph.blocks.len()];
    for (id, block) in graph.blocks.iter().enumerate().rev() {
        let Some(Loop { header, .. }) = loops[id] else { continue };
        for inst in &graph.insts[block.insts.clone()] {
            effects[header] = effects[header] | graph.effects(inst, routines);
        }
        if let Some(outer) = loops[header - 1].filter(|_| id == header) {
            effects[outer.header] = effects[outer.header] | effects[header];
        }
        if id == header {
            let waiting = if counts(graph, header) { Effects::THREADS } else { Effects::ALL };
            effects[header] = effects[header] | waiting;
        }
    }
    effects
}

/// Whether a loop begins by testing a number that each pass moves by a fixed step.
fn counts(graph: &Graph, header: BlockId) -> bool {
    let block = &graph.blocks[header];
    let test = graph.insts[block.last()];
    let is_stepped = |index: usize, from: BlockId| {
        let passed = graph.passed(from, index);
        graph.insts[graph.blocks[from].insts.clone()].iter().any(|inst| {
            matches!(inst.op, Op::Binary(BinaryOp::Add | BinaryOp::Sub))
                && inst.result() == passed
                && graph[inst.args][0] == block.params[index]
                && graph.as_bits(graph[inst.args][1]).is_some()
        })
    };
    let is_counter = |operand: &Value| {
        let index = block.params.iter().position(|param| param == operand);
        index.is_some_and(|index| {
            block.predecessors[1..].iter().all(|&from| is_stepped(index, from))
        })
    };
    matches!(test.op, Op::Branch(_)) && graph[test.args].iter().any(is_counter)
}

fn key(op: Op, kind: Option<Kind>, args: &[Value]) -> Key {
    let op = match op {
        Op::Load { space, slot, .. } => {
            Op::Load { space, slot: if kind.is_some() { slot } else { 0 }, checked: false }
        }
        _ => op,
    };
    (op, kind, [args.first().copied(), args.get(1).copied()])
}

fn slot_key(space: Space, slot: u32, kind: Option<Kind>, address: &[Value]) -> Key {
    key(Op::Load { space, slot, checked: false }, kind, address)
}

/// The object that an instruction reaches into, if it can fail only by that object being null.
fn checked_object(graph: &Graph, inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::Load { space: Space::Shared, .. }
        | Op::Store { space: Space::Shared, .. }
        | Op::Unary(UnaryOp::VecLen) => Some(graph[inst.args][0]),
        _ => None,
    }
}

impl Reuse<'_> {
    fn change(&mut self, effects: Effects, time: usize) {
        match effects {
            Effects::ALL => self.all_changed = time,
            _ => effects.parts().for_each(|part| self.changed[part] = time),
        }
    }

    fn find(&self, key: &Key, depends_on: Effects, block: BlockId) -> Option<Value> {
        let found = self.available.get(key)?;
        let changed = |part: usize| self.changed[part].max(self.all_changed);
        let current = depends_on.parts().all(|part| changed(part) <= found.since);
        (current && self.dominators.dominates(found.block, block)).then_some(found.value)
    }

    fn enter(&mut self, graph: &Graph, at: Cursor) {
        graph.blocks[at.block].params.iter().for_each(|param| self.homes[param.index()] = at.block);
        self.quiet_header = graph.latch(at.block).map(|_| at.block);
        self.change(self.loop_effects[at.block] | Effects::THREADS, at.index);
    }

    /// What must stay the same for an instruction's result to be used again, if it may be.
    fn reusable(&self, graph: &Graph, inst: &Inst) -> Option<Effects> {
        graph
            .depends_on(inst)
            .filter(|&parts| self.reach == Reach::Memory || parts == Effects::NONE)
            .filter(|_| !inst.results().any(|value| self.retained.contains(&value)))
    }

    /// What stays in an instruction's place.
    fn visit(&mut self, graph: &mut Graph, at: Cursor, mut inst: Inst) -> Option<Inst> {
        if at.index == graph.blocks[at.block].insts.start {
            self.enter(graph, at);
        }
        for operand in &mut graph.operands[inst.args.range()] {
            *operand = self.aliases.resolve(*operand);
        }
        let mut home = at.block;
        if let Some(depends_on) = self.reusable(graph, &inst) {
            let result = inst.results().next();
            let key = key(inst.op, result.map(|value| graph.kind(value)), &graph[inst.args]);
            if let Some(earlier) = self.find(&key, depends_on, at.block) {
                result.into_iter().for_each(|value| self.aliases.set(value, earlier));
                self.improved = true;
                return None;
            }
            home = self.earliest_home(graph, &inst, depends_on, at.block);
            self.available
                .insert(key, Available { value: inst.result(), block: home, since: at.index });
        } else if let Op::Store { space, slot, runs_code: false } = inst.op
            && self.reach == Reach::Memory
        {
            inst = self.store(graph, at, inst, space, slot)?;
        } else {
            self.change(graph.effects(&inst, self.routines), at.index);
        }
        inst.results().for_each(|value| self.homes[value.index()] = home);
        if let Some(object) = checked_object(graph, &inst).filter(|_| !graph.is_removable(&inst)) {
            let proof = self.checked.entry(object).or_insert(home);
            if !self.dominators.dominates(*proof, home) {
                *proof = home;
            }
        }
        if home != at.block {
            self.hoisted.entry(home).or_default().push(inst);
            return None;
        }
        self.quiet_header.take_if(|_| inst.op != Op::Keep && !graph.is_removable(&inst));
        Some(inst)
    }

    /// The block before the outermost loop that an instruction can leave, or else its own.
    fn earliest_home(
        &self,
        graph: &Graph,
        inst: &Inst,
        depends_on: Effects,
        block: BlockId,
    ) -> BlockId {
        let can_fail = match inst.op {
            Op::Load { space, .. } => !matches!(space, Space::Global(_) | Space::Capture),
            _ => !graph.is_removable(inst),
        };
        let is_proved = |before| {
            let proof = checked_object(graph, inst).and_then(|object| self.checked.get(&object));
            proof.is_some_and(|&proof| self.dominators.dominates(proof, before))
        };
        let mut home = block;
        while let Some(Loop { header, .. }) = self.loops[home]
            && (!can_fail || self.quiet_header == Some(home) || is_proved(header - 1))
            && !self.loop_effects[header].meets(depends_on)
            && graph[inst.args].iter().all(|arg| self.homes[arg.index()] < header)
            && graph.latch(header).is_some_and(|latch| self.dominators.dominates(home, latch))
        {
            home = header - 1;
        }
        home
    }

    /// Trims a store, and remembers what it leaves in memory.
    fn store(
        &mut self,
        graph: &mut Graph,
        at: Cursor,
        mut inst: Inst,
        space: Space,
        first: u32,
    ) -> Option<Inst> {
        let (address, values) = graph[inst.args].split_at(space.address_len());
        let changes = |&index: &usize| {
            let (slot, kind) = (first + index as u32, graph.kind(values[index]));
            let depends_on = Effects::keeping_slot(space, slot, kind);
            self.find(&slot_key(space, slot, Some(kind), address), depends_on, at.block)
                != Some(values[index])
        };
        let kept = (0..values.len()).find(changes).zip((0..values.len()).rfind(changes));
        self.improved |= kept != Some((0, values.len() - 1));
        let (low, high) = kept?;
        if high - low + 1 < values.len() {
            inst.op = Op::Store { space, slot: first + low as u32, runs_code: false };
            inst.args = graph.list(&[address, &values[low..=high]].concat());
        }
        self.change(graph.effects(&inst, self.routines), at.index);

        // A reference is not remembered: using it after the store would take a second count.
        let (address, values) = graph[inst.args].split_at(space.address_len());
        for (slot, &value) in
            (first + low as u32..).zip(values).filter(|&(_, &value)| !graph.is_ref(value))
        {
            let key = slot_key(space, slot, Some(graph.kind(value)), address);
            self.available.insert(key, Available { value, block: at.block, since: at.index });
        }
        Some(inst)
    }
}
