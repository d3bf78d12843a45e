//! What a caller can rely on about each routine.

use turmeric_ir::Conduct;

use crate::program::RoutineId;
use crate::ssa::{Effects, Graph, Op, Target};

pub struct Summaries {
    /// What each routine may change, through all that it calls.
    pub effects: Vec<Effects>,
    /// How many of each routine's tail calls may lead to tail calls without end.
    open_tail_calls: Vec<u32>,
}

impl Summaries {
    pub fn new(graphs: &[(RoutineId, Graph)], routine_count: usize) -> Self {
        let mut effects = vec![Effects::NONE; routine_count];
        let mut open_tail_calls = vec![0; routine_count];
        // For each call: the routine called, its caller, and whether it is a tail call.
        let mut calls = vec![];
        for (routine, graph) in graphs {
            let caller = routine.index();
            for inst in &graph.insts {
                effects[caller] = effects[caller] | graph.effects(inst, &effects);
                let tail = match inst.op {
                    Op::TailCall(Target::Extern(_, conduct)) => conduct.calls_on,
                    op => matches!(op, Op::TailCall(_)),
                };
                open_tail_calls[caller] += u32::from(tail);
                if let Op::Call(Target::Routine(callee)) | Op::TailCall(Target::Routine(callee)) =
                    inst.op
                {
                    calls.push((callee.index(), caller, tail));
                }
            }
        }
        calls.sort_unstable();
        let callers = |routine: usize| {
            let first = calls.partition_point(|&(callee, ..)| callee < routine);
            calls[first..].iter().take_while(move |&&(callee, ..)| callee == routine)
        };

        let mut pending: Vec<usize> = (0..routine_count).collect();
        while let Some(callee) = pending.pop() {
            for &(_, caller, _) in callers(callee) {
                let widened = effects[caller] | effects[callee];
                if std::mem::replace(&mut effects[caller], widened) != widened {
                    pending.push(caller);
                }
            }
        }

        pending.extend((0..routine_count).filter(|&routine| open_tail_calls[routine] == 0));
        while let Some(callee) = pending.pop() {
            for &(_, caller, _) in callers(callee).filter(|&&(.., tail)| tail) {
                open_tail_calls[caller] -= 1;
                if open_tail_calls[caller] == 0 {
                    pending.push(caller);
                }
            }
        }
        Self { effects, open_tail_calls }
    }

    pub fn conduct(&self, routine: RoutineId) -> Conduct {
        let changes = self.effects[routine.index()].for_other_units();
        Conduct { changes, calls_on: self.needs_real_tail_call(Target::Routine(routine)) }
    }

    /// Whether a tail call must give up its frame for the stack to stay bounded. Any other is
    /// better made a plain call, which keeps its caller in stack traces.
    pub fn needs_real_tail_call(&self, target: Target) -> bool {
        match target {
            Target::Routine(routine) => self.open_tail_calls[routine.index()] > 0,
            Target::Extern(_, conduct) => conduct.calls_on,
            _ => true,
        }
    }
}
