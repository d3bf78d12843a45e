//! Moves the step of a loop's counter to the end of its block.
//!
//! In `(go (+ i 1) (+ sum (at v i)))` the old and the new `i` are both needed for a while. With the
//! step last, they share a register, and the interpreter can fuse the step with the loop's test.

use crate::ssa::{Graph, Op};

pub fn delay_steps(graph: &mut Graph) {
    for id in 0..graph.blocks.len() {
        let block = &graph.blocks[id];
        let [header] = block.successors[..] else { continue };
        if header > id {
            continue;
        }
        let (start, last) = (block.insts.start, block.last());
        let mut end = last;
        for index in 0..graph.blocks[header].params.len() {
            let (param, passed) = (graph.blocks[header].params[index], graph.passed(id, index));
            // The latest instruction to mention the value must be the one that makes it.
            let mentions = |&at: &usize| {
                let inst = &graph.insts[at];
                inst.results().any(|value| value == passed) || graph[inst.args].contains(&passed)
            };
            let Some(at) = (start..last).rev().take(MAX_DISTANCE).find(mentions) else { continue };
            let inst = &graph.insts[at];
            let steps = matches!(inst.op, Op::Binary(_))
                && inst.result() == passed
                && graph[inst.args][0] == param
                && graph.as_literal(graph[inst.args][1]).is_some();
            if steps && at < end && graph.is_removable(inst) {
                graph.insts[at..end].rotate_left(1);
                end -= 1;
            }
        }
    }
}

/// The furthest that a step is moved, so that a huge block takes linear time.
const MAX_DISTANCE: usize = 256;
