//! Turns the checker's generic typed tree into a unit of bytecode.
//!
//! 1. `source` studies each function that is reached, once.
//! 2. `lower` makes an `ssa` graph of each routine: a function or a lambda at concrete types. It
//!    inlines and folds as it goes, and the routines that the graph still names are lowered next.
//! 3. `summary` works out what each routine may change, and which tail calls must be real.
//! 4. `optimise` removes repeated and needless work from each graph.
//! 5. `finish` counts references, assigns registers and writes the instructions.

mod finish;
mod layout;
mod lower;
mod optimise;
mod program;
mod source;
mod ssa;
mod summary;
mod tables;

pub use layout::{MAX_FLAT_REGISTERS, layout};
pub use program::{MAX_SPECIALISATION_DEPTH, MAX_SPECIALISED_EXPRESSIONS, MAX_TYPE_SIZE};
use turmeric_bytecode::{FunctionId, Unit};
use turmeric_ir::{Callee, Conduct, Definitions};
use turmeric_syntax::{Diagnostic, Span};
use typed_arena::Arena;

use crate::program::{Program, RoutineId};
use crate::ssa::Graph;
use crate::summary::Summaries;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Marks lines, names variables and inlines none of the script's functions, for the debugger.
    pub debug: bool,
    /// Other units call its functions, perhaps under handlers that resume many times.
    pub is_shared: bool,
}

#[derive(Debug)]
pub struct Generated {
    pub unit: Unit,
    /// The function for each root, in order.
    pub roots: Vec<FunctionId>,
    /// What a caller can rely on about each.
    pub conduct: Vec<Conduct>,
}

/// Compiles functions at concrete type arguments, and everything that they reach.
///
/// The list of errors is empty if the only fault is that [`Definitions::resolve`] gave nothing.
pub fn generate(
    defs: &mut dyn Definitions,
    roots: &[Callee],
    options: Options,
) -> Result<Generated, Vec<Diagnostic>> {
    generate_with(defs, roots, options, true)
}

/// As [`generate`], but inlines, folds, reuses and borrows as little as it can. The code is slow,
/// and is what optimised code is compared with.
pub fn generate_unoptimised(
    defs: &mut dyn Definitions,
    roots: &[Callee],
    options: Options,
) -> Result<Generated, Vec<Diagnostic>> {
    generate_with(defs, roots, options, false)
}

/// The errors that [`generate`] would give, at about half its cost.
pub fn faults(defs: &mut dyn Definitions, roots: &[Callee], options: Options) -> Vec<Diagnostic> {
    let arena = Arena::new();
    let mut program = Program::new(defs, &arena, options, true);
    let Some(Lowered { graphs, ids, .. }) = lower_all(&mut program, roots) else {
        return program.diagnostics;
    };
    let summaries = Summaries::new(&graphs, program.routines.len());
    let context = finish::Context { summaries: &summaries, functions: &ids };
    let mut doubtful = graphs.into_iter().filter(|(_, graph)| finish::may_fail(graph));
    let fault = |(routine, graph)| finish::finish(&mut program, &context, routine, graph).err();
    Vec::from_iter(doubtful.find_map(fault))
}

fn generate_with(
    defs: &mut dyn Definitions,
    roots: &[Callee],
    options: Options,
    optimises: bool,
) -> Result<Generated, Vec<Diagnostic>> {
    let arena = Arena::new();
    let mut program = Program::new(defs, &arena, options, optimises);
    let Some(Lowered { roots, graphs, ids }) = lower_all(&mut program, roots) else {
        return Err(program.diagnostics);
    };
    let summaries = Summaries::new(&graphs, program.routines.len());
    let context = finish::Context { summaries: &summaries, functions: &ids };
    let mut functions = Vec::with_capacity(graphs.len());
    for (routine, graph) in graphs {
        let function = finish::finish(&mut program, &context, routine, graph);
        functions.push(function.map_err(|error| vec![error])?);
    }
    let conduct = roots.iter().map(|&root| summaries.conduct(root)).collect();
    let roots = roots.iter().filter_map(|root| ids[root.index()]).collect();
    Ok(Generated { unit: program.tables.into_unit(functions), roots, conduct })
}

struct Lowered {
    roots: Vec<RoutineId>,
    graphs: Vec<(RoutineId, Graph)>,
    /// Each routine's place among the graphs.
    ids: Vec<Option<FunctionId>>,
}

/// `None` if the program has errors.
fn lower_all(program: &mut Program, roots: &[Callee]) -> Option<Lowered> {
    let routine = |root| {
        let instance = program.specialise(root, None, Span::default())?;
        Some(program.routine(&instance, 0, false))
    };
    let roots: Vec<RoutineId> = roots.iter().filter_map(routine).collect();
    let (mut graphs, mut ids) = lower_reachable(program, &roots);
    // Each resumption copies registers, but a variable that a closure uses is shared by all.
    while program.may_resume_twice && !program.exposed.is_empty() {
        for (source, variable) in program.exposed.drain(..) {
            source.local(variable).in_cell.set(true);
        }
        (graphs, ids) = lower_reachable(program, &roots);
    }
    let is_sound = !program.incomplete && program.diagnostics.is_empty();
    is_sound.then_some(Lowered { roots, graphs, ids })
}

/// The graph of each routine that the roots reach, and each routine's place among the graphs.
fn lower_reachable(
    program: &mut Program,
    roots: &[RoutineId],
) -> (Vec<(RoutineId, Graph)>, Vec<Option<FunctionId>>) {
    let (mut graphs, mut ids) = (vec![], vec![]);
    // Depth first, so that a generic that grows its own type meets the limit before it can branch.
    let mut pending: Vec<RoutineId> = roots.iter().rev().copied().collect();
    while let Some(routine) = pending.pop().filter(|_| program.diagnostics.is_empty()) {
        ids.resize(program.routines.len(), None);
        if ids[routine.index()].is_none() {
            ids[routine.index()] = Some(FunctionId(graphs.len() as u32));
            let graph = lower::lower(program, routine);
            pending.extend(graph.insts.iter().rev().filter_map(|inst| inst.op.routine()));
            graphs.push((routine, graph));
        }
    }
    (graphs, ids)
}
