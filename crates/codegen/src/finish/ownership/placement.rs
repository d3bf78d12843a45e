//! Writes ownership into a graph: a count moves at its last use, is shared at any earlier use that
//! consumes one, and is otherwise released as soon as the value is no longer needed.

use smallvec::SmallVec;

use super::Ownership;
use crate::finish::liveness::reading;
use crate::ssa::{Block, BlockId, Graph, Inst, Op, Site, Value, Values};

/// Where owned values stop being needed, latest first.
struct Deaths {
    /// By the instruction that last uses the value, or that defines it for nothing.
    at: Vec<(usize, Value)>,
    /// By the block that a branch enters without the value.
    entering: Vec<(BlockId, Value)>,
    /// Those that go round a loop, by the block that jumps back. A loop with no way out never
    /// releases them, and only a `Keep` says that their registers are taken.
    looping: Vec<(BlockId, Value)>,
}

fn take_due(deaths: &mut Vec<(usize, Value)>, now: usize) -> Values {
    let mut values = Values::new();
    while let Some((_, value)) = deaths.pop_if(|(due, _)| *due == now) {
        values.push(value);
    }
    values
}

fn find_deaths(graph: &Graph, ownership: &Ownership) -> Deaths {
    let mut deaths = Deaths { at: vec![], entering: vec![], looping: vec![] };
    let is_turn = |&(id, block): &(BlockId, &Block)| {
        matches!(block.successors[..], [_, _, ..])
            || block.successors.iter().any(|&next| next <= id)
    };
    let turns: Vec<_> = graph.blocks.iter().enumerate().filter(is_turn).collect();
    for &(value, ref lifetime) in &ownership.lifetimes {
        for range in &lifetime.0 {
            let last = (range.end as usize - 1) / 2;
            let dies = match graph.insts[last].op {
                Op::Branch(_) | Op::Switch => false,
                Op::Jump => range.end == reading(last) + 1,
                _ => true,
            };
            deaths.at.extend(dies.then_some((last, value)));
            let first = turns.partition_point(|(_, block)| reading(block.last()) < range.start);
            for &(id, block) in
                turns[first..].iter().take_while(|(_, block)| reading(block.last()) < range.end)
            {
                if block.successors.len() == 1 {
                    deaths
                        .looping
                        .extend((reading(block.last()) + 1 < range.end).then_some((id, value)));
                    continue;
                }
                for &next in &block.successors {
                    let start = reading(graph.blocks[next].insts.start);
                    if !range.contains(&start) && !lifetime.contains(start) {
                        deaths.entering.push((next, value));
                    }
                }
            }
        }
    }
    for list in [&mut deaths.at, &mut deaths.entering, &mut deaths.looping] {
        list.sort_unstable_by(|a, b| b.cmp(a));
    }
    deaths
}

#[inline]
fn push_each(graph: &mut Graph, op: Op, values: Values, site: Site, out: &mut Vec<Inst>) {
    for &value in &values {
        out.push(graph.inst(op, &[value], &[], site));
    }
}

pub(super) fn place_counts(graph: &mut Graph, ownership: &Ownership) {
    let mut deaths = find_deaths(graph, ownership);
    // What follows a load waits for the loads beside it, so that they can be one instruction.
    let (mut retains, mut releases) = (Values::new(), Values::new());
    graph.rewrite(|graph, at, mut inst, out| {
        push_each(graph, Op::Release, take_due(&mut deaths.entering, at.block), inst.site, out);
        let joins_load = matches!((out.last(), inst.op), (Some(last), Op::Load { space, .. })
            if matches!(last.op, Op::Load { space: before, .. } if before == space)
                && graph[last.args] == graph[inst.args]);
        if !joins_load {
            push_each(graph, Op::Retain, std::mem::take(&mut retains), inst.site, out);
            push_each(graph, Op::Release, std::mem::take(&mut releases), inst.site, out);
        }
        let mut dying = take_due(&mut deaths.at, at.index);
        supply_counts(graph, ownership, at.block, &inst, &mut dying, out);
        match inst.op {
            // The runtime releases what a failing frame owns.
            Op::Panic { .. } => inst.args = graph.list(&[&graph[inst.args], &dying].concat()),
            Op::TailCallReleasing(target, kept) => {
                let args = [&graph[inst.args][..(inst.args.len - kept) as usize], &dying].concat();
                inst.op = Op::TailCallReleasing(target, dying.len() as u32);
                inst.args = graph.list(&args);
            }
            Op::Jump | Op::Return => {
                push_each(graph, Op::Release, dying, inst.site, out);
                push_each(graph, Op::Keep, take_due(&mut deaths.looping, at.block), inst.site, out);
            }
            _ => releases.extend(dying),
        }
        retains.extend(
            inst.results().filter(|value| inst.op.is_load() && ownership.owned[value.index()]),
        );
        out.push(inst);
    });
}

/// Gives each reference that an instruction consumes a count of its own. Those that move there
/// are taken out of `dying`, which is sorted.
fn supply_counts(
    graph: &mut Graph,
    ownership: &Ownership,
    block: BlockId,
    inst: &Inst,
    dying: &mut Values,
    out: &mut Vec<Inst>,
) {
    let jumps = inst.op == Op::Jump;
    let Some(first) = inst.op.consumes_from().or(jumps.then_some(0)) else { return };
    let original: SmallVec<[Value; 16]> = graph[inst.args].into();
    for (position, &value) in original.iter().enumerate().skip(first) {
        let param = || graph.blocks[graph.blocks[block].successors[0]].params[position];
        if !graph.is_ref(value) || jumps && !ownership.owned[param().index()] {
            continue;
        }
        if let Ok(index) = dying.binary_search(&value)
            && !original[..first].contains(&value)
        {
            dying.remove(index);
            continue;
        }
        let in_place = !jumps
            && !ownership.owned[value.index()]
            && graph.as_literal(value).is_none()
            && !original[..position].contains(&value);
        if in_place {
            out.push(graph.inst(Op::Retain, &[value], &[], inst.site));
        } else {
            let share = graph.inst(Op::Share, &[value], &[graph.kind(value)], inst.site);
            graph.operands[inst.args.start as usize + position] = share.result();
            out.push(share);
        }
    }
}
