//! From a lowered graph to a bytecode function.

mod emit;
mod flow;
mod instructions;
mod legalise;
mod liveness;
mod locals;
mod ownership;
mod registers;

use turmeric_bytecode::{Function, FunctionId, MAX_REGISTERS};
use turmeric_syntax::Diagnostic;

use crate::optimise::{optimise, optimise_counted};
use crate::program::{Program, RoutineId};
use crate::ssa::Graph;
use crate::summary::Summaries;

/// What is known of the whole unit by the time its functions are finished.
pub struct Context<'u> {
    pub summaries: &'u Summaries,
    /// The function made of each routine that is kept.
    pub functions: &'u [Option<FunctionId>],
}

/// A graph with no more instructions, operands and values than this is far within every limit on
/// registers and references.
const SURELY_SMALL: usize = 600;

/// False if [`finish`] is sure to succeed.
pub fn may_fail(graph: &Graph) -> bool {
    graph.insts.len() + graph.operands.len() + graph.value_count() > SURELY_SMALL
        || legalise::check_limits(graph).is_err()
}

pub fn finish(
    program: &mut Program,
    context: &Context,
    routine: RoutineId,
    mut graph: Graph,
) -> Result<Function, Diagnostic> {
    let routines = &context.summaries.effects;
    let awaits_counts = program.optimises && optimise(&mut graph, routines);
    legalise::check_limits(&graph)?;
    legalise::legalise(&mut graph, context.summaries);
    let (span, name) = (program.routines[routine.index()].span(), graph.origins[0].name);
    let refuse = |fault: &str| {
        Diagnostic::error(span, format!("`{name}` {fault}"))
            .with_help("split it into smaller functions")
    };
    let owned = ownership::count_references(&mut graph, routines, program.optimises)
        .ok_or_else(|| refuse("holds too many references across too much code"))?;
    if awaits_counts {
        optimise_counted(&mut graph, routines);
    }
    let registers = registers::allocate(&graph)
        .ok_or_else(|| refuse(&format!("needs more than {MAX_REGISTERS} values at once")))?;
    let function = emit::emit(program, context, &graph, &owned, registers);
    Ok(emit::describe(&program.routines[routine.index()], function))
}
