//! Fits a graph to what bytecode can say: literals go into registers, and tail calls are settled.

use rustc_hash::FxHashMap;
use turmeric_bytecode::{MAX_ARGUMENTS, MAX_SLOTS, MAX_VARIANTS};
use turmeric_syntax::Diagnostic;

use crate::ssa::{BlockId, Graph, Inst, Literal, Op, Space, Target, Value, Values};
use crate::summary::Summaries;

/// The most literals kept in registers for the whole of one loop.
const MAX_HOISTED: usize = 48;

pub fn check_limits(graph: &Graph) -> Result<(), Diagnostic> {
    let params = graph.blocks[0].params.len();
    for inst in &graph.insts {
        let count = inst.args.len as usize;
        let (what, count, limit) = match inst.op {
            _ if params > MAX_ARGUMENTS => ("this function takes", params, MAX_ARGUMENTS),
            Op::Call(_) | Op::TailCall(_) => ("this call passes", count, MAX_ARGUMENTS),
            // The clause also takes its own closure and a continuation.
            Op::Perform { .. } => ("this effect passes", count, MAX_ARGUMENTS - 2),
            Op::Record { tag } if tag as usize >= MAX_VARIANTS => {
                let message = format!("a recursive type can have at most {MAX_VARIANTS} variants");
                return Err(Diagnostic::error(inst.site.span, message));
            }
            Op::Record { .. } => ("this value holds", count, MAX_SLOTS),
            Op::Closure(_) => ("this closure captures", count, MAX_SLOTS),
            Op::Handle(_) if count > MAX_SLOTS => {
                let message = format!("a handler must have fewer than {MAX_SLOTS} clauses");
                return Err(Diagnostic::error(inst.site.span, message));
            }
            Op::Load { space, slot, .. } | Op::Store { space, slot, .. }
                if space != Space::State =>
            {
                ("the value used here holds", slot as usize + 1, MAX_SLOTS)
            }
            _ => continue,
        };
        if count > limit {
            let message = format!("{what} more than {limit} numbers and references");
            return Err(Diagnostic::error(inst.site.span, message)
                .with_help("put some of them in a vector"));
        }
    }
    Ok(())
}

pub fn legalise(graph: &mut Graph, summaries: &Summaries) {
    let mut hoisted = hoist_literals(graph);
    graph.rewrite(|graph, at, inst, out| {
        if inst.op == Op::Jump {
            out.extend(hoisted.remove(&at.block).unwrap_or_default());
        }
        let becomes_call = |target| !summaries.needs_real_tail_call(target);
        let is_tail_call = matches!(inst.op, Op::TailCall(_));
        let keep = out.last().copied().filter(|last| last.op == Op::Keep && is_tail_call);
        let kept = out.pop_if(|_| {
            keep.is_some() && matches!(inst.op, Op::TailCall(target) if becomes_call(target))
        });
        let first_copy = out.len();
        for (position, operand) in inst.args.range().enumerate() {
            let value = graph.operands[operand];
            if needs_register(graph, &inst, position) {
                graph.operands[operand] = copy_of(graph, value, &inst, out, first_copy);
            }
        }
        match inst.op {
            Op::TailCall(target) if becomes_call(target) => {
                let call = graph.inst(Op::Call(target), &[], &graph.results.clone(), inst.site);
                out.push(Inst { args: inst.args, ..call });
                out.extend(kept);
                out.push(graph.inst(
                    Op::Return,
                    &call.results().collect::<Values>(),
                    &[],
                    inst.site,
                ));
            }
            // The runtime keeps these for the callee. A continuation has no use for them.
            Op::TailCall(target) => {
                let keep = keep.filter(|_| target != Target::Continuation);
                let held = keep.iter().flat_map(|keep| &graph[keep.args]).copied();
                let held: Values = held.filter(|&value| graph.is_ref(value)).collect();
                let args = graph.list(&[&graph[inst.args], &held].concat());
                out.push(Inst {
                    op: Op::TailCallReleasing(target, held.len() as u32),
                    args,
                    ..inst
                });
            }
            _ => out.push(inst),
        }
    });
}

/// Whether an operand is a literal that the instruction cannot take as it is.
fn needs_register(graph: &Graph, inst: &Inst, position: usize) -> bool {
    let value = graph[inst.args][position];
    let Some(literal) = graph.as_literal(value) else { return false };
    match inst.op {
        Op::Copy | Op::Jump | Op::Keep => false,
        Op::Binary(_) | Op::Compare(_) | Op::Branch(_) => {
            position == 0 || matches!(literal, Literal::Linked(_))
        }
        // A reference that is consumed gets its register together with its count.
        op => !(graph.is_ref(value) && op.consumes_from().is_some_and(|first| position >= first)),
    }
}

/// A copy of a literal from among `copies[first..]`, to which it is added if need be.
fn copy_of(
    graph: &mut Graph,
    literal: Value,
    user: &Inst,
    copies: &mut Vec<Inst>,
    first: usize,
) -> Value {
    let mut recent = copies[first..].iter().rev().take(MAX_HOISTED);
    if let Some(copy) = recent.find(|copy| graph[copy.args] == [literal]) {
        return copy.result();
    }
    let copy = graph.inst(Op::Copy, &[literal], &[graph.kind(literal)], user.site);
    copies.push(copy);
    copy.result()
}

/// Gives registers to the literals used in loops, and returns the copies to be made at the end of
/// the block before each outermost loop.
fn hoist_literals(graph: &mut Graph) -> FxHashMap<BlockId, Vec<Inst>> {
    let mut hoisted: FxHashMap<BlockId, Vec<Inst>> = FxHashMap::default();
    for (block, around) in graph.loops().into_iter().enumerate() {
        let Some(around) = around.filter(|_| !graph.blocks[block].successors.is_empty()) else {
            continue;
        };
        let copies = hoisted.entry(around.outermost - 1).or_default();
        for index in graph.blocks[block].insts.clone() {
            let inst = graph.insts[index];
            for (position, operand) in inst.args.range().enumerate() {
                if copies.len() < MAX_HOISTED && needs_register(graph, &inst, position) {
                    graph.operands[operand] =
                        copy_of(graph, graph.operands[operand], &inst, copies, 0);
                }
            }
        }
    }
    hoisted
}
