//! Variables whose values must outlive their last use, and line marks for the debugger.
//!
//! The debugger shows every named variable. In any build, a variable whose release may run code is
//! kept through all that such code could affect or be told apart by: every call, every use of
//! memory that can change, and whatever can fail. So it seems to last until its scope ends,
//! whatever is inlined.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, ExprKind, Local, LocalId, Ty};

use super::inlining::is_wrapper;
use super::{Binding, Lowering};
use crate::ssa::{Op, Space, Target, Value, Values, Watch};

/// The most variables watched at one place: the innermost. Each costs time at every call.
const MAX_WATCHED: usize = 64;

/// The variables in scope, and the line that was last marked.
#[derive(Default)]
pub struct Watched {
    /// Each with its index in [`crate::ssa::Graph::watches`].
    variables: Vec<(u32, Binding)>,
    /// How many of them were in scope at each `defer`, by its closure.
    pub at_defers: FxHashMap<Value, usize>,
    pub line: Option<u32>,
    /// Values before this one are the routine's parameters, which its caller keeps.
    pub first_own_value: usize,
}

impl Watched {
    pub fn depth(&self) -> usize {
        self.variables.len()
    }

    /// Takes out of scope the variables that were bound after a `defer`, and gives them.
    pub fn leave_for(&mut self, defer: Value) -> Vec<(u32, Binding)> {
        let depth = self.at_defers.get(&defer).copied().unwrap_or(usize::MAX);
        self.variables.split_off(depth.min(self.depth()))
    }

    pub fn restore(&mut self, variables: Vec<(u32, Binding)>) {
        self.variables.extend(variables);
    }

    pub fn truncate(&mut self, depth: usize) {
        self.variables.truncate(depth);
    }
}

impl Lowering<'_, '_> {
    fn debugging(&self) -> bool {
        self.program.options.debug && !self.source().function.library
    }

    pub(super) fn mark_line(&mut self, expr: &Expr) {
        if !self.debugging() || matches!(expr.kind, ExprKind::Block(_) | ExprKind::Loop { .. }) {
            return;
        }
        let line = self.program.defs.files().get(expr.span.file).line(expr.span.start);
        if self.watched.line.replace(line) != Some(line) {
            self.at(expr.span);
            self.emit(Op::Line, &[], &[]);
        }
    }

    /// Gives literals registers, so that the debugger has somewhere to look.
    pub(super) fn make_visible(&mut self, mut values: Values) -> Values {
        if self.debugging() {
            for value in &mut values {
                if self.builder.graph.as_literal(*value).is_some() {
                    *value =
                        self.builder.emit_one(Op::Copy, &[*value], self.builder.graph.kind(*value));
                }
            }
        }
        values
    }

    pub(super) fn release_runs_code(&mut self, ty: Ty) -> bool {
        let ty = self.concrete(ty);
        self.program.layouts.release_runs_code(self.program.defs.types(), ty)
    }

    /// Notes that the routine has come by the registers of a type.
    pub(super) fn note_held(&mut self, ty: Ty, values: &[Value]) {
        let graph = &self.builder.graph;
        if !values.iter().any(|&value| graph.is_ref(value)) {
            return;
        }
        let is_opaque = |value: &Value| {
            graph.is_ref(*value)
                && !graph.code_runners.contains(value)
                && graph.as_literal(*value).is_none()
                && !self.closures.contains_key(value)
        };
        let opaque: Values = values.iter().copied().filter(is_opaque).collect();
        if !opaque.is_empty() && self.release_runs_code(ty) {
            self.builder.graph.code_runners.extend(opaque);
        }
    }

    /// The references that must be kept for these values to be. A known closure stands for its
    /// captures, since keeping it would force it to be made.
    fn held_by(&self, values: &[Value]) -> Values {
        let graph = &self.builder.graph;
        let mut held = Values::new();
        for &value in values.iter().filter(|&&value| graph.is_ref(value)) {
            match self.closures.get(&value) {
                Some(known) => {
                    held.extend(known.lambda.iter().flat_map(|lambda| &*lambda.held).copied())
                }
                None => held.push(value),
            }
        }
        held.retain(|&mut value| {
            value.index() >= self.watched.first_own_value && graph.as_literal(value).is_none()
        });
        held.sort_unstable();
        held.dedup();
        held.truncate(MAX_WATCHED);
        held
    }

    pub(super) fn held_by_captures(&mut self, captures: &[(LocalId, Binding)]) -> Rc<[Value]> {
        let mut values = Values::new();
        for (local, binding) in captures {
            if self.release_runs_code(self.source().function.locals[local.0 as usize].ty) {
                match binding {
                    Binding::Values(held) => values.extend_from_slice(held),
                    Binding::Cell(cell) => values.push(*cell),
                    Binding::Variables(_) => {}
                }
            }
        }
        self.held_by(&values)[..].into()
    }

    pub(super) fn watch(&mut self, local: LocalId, binding: &Binding) {
        let function = self.source().function;
        let local = &function.locals[local.0 as usize];
        if local.name.is_empty()
            || function.library && is_wrapper(&self.source().bodies[self.frame.body])
        {
            return;
        }
        let (mut name, ty, mut binding) = (local.name, self.concrete(local.ty), binding.clone());
        if !self.debugging() {
            if !self.release_runs_code(ty) {
                return;
            }
            name = Local::HELD.into();
            if let Binding::Values(values) = &mut binding {
                *values = self.held_by(values);
                if values.is_empty() {
                    return;
                }
            }
        }
        // An argument lasts until the call, even if its parameter is never used.
        if let Binding::Values(values) = &binding {
            let held = self.held_by(values);
            self.keep(&held);
        }
        let (width, in_cell) = match &binding {
            Binding::Values(values) => (values.len(), false),
            Binding::Variables(variables) => (variables.len(), false),
            Binding::Cell(_) => (1, true),
        };
        let outer = self.watched.variables.last().map(|&(watch, _)| watch);
        let watches = &mut self.builder.graph.watches;
        self.watched.variables.push((watches.len() as u32, binding));
        watches.push(Watch { name, ty, width, in_cell, outer });
    }

    fn watched_values(&mut self) -> Values {
        let (mut values, mut merged) = (Values::new(), vec![]);
        for (watch, binding) in self.watched.variables.iter().rev().take(MAX_WATCHED) {
            match binding {
                Binding::Values(held) => values.extend_from_slice(held),
                Binding::Variables(variables) => {
                    let first = values.len();
                    values.extend(variables.iter().map(|&variable| self.builder.read(variable)));
                    merged.push((
                        self.builder.graph.watches[*watch as usize].ty,
                        first..values.len(),
                    ));
                }
                Binding::Cell(cell) => values.push(*cell),
            }
        }
        merged.into_iter().for_each(|(ty, range)| self.note_held(ty, &values[range]));
        if !self.program.options.debug {
            values.retain(|value| self.builder.graph.is_ref(*value));
        }
        values
    }

    /// The values that must be alive during the next instruction, which the debugger is shown.
    pub(super) fn observe(&mut self) -> Values {
        let values = self.watched_values();
        if let Some(&(innermost, _)) = self.watched.variables.last()
            && self.program.options.debug
        {
            self.builder.emit(Op::Observe(innermost), &values, &[]);
        }
        values
    }

    /// Follows the loads of one value, which must stay side by side.
    pub(super) fn keep_through(&mut self, space: Space) {
        if !matches!(space, Space::Frozen | Space::Capture) {
            let watched = self.watched_values();
            self.keep(&watched);
        }
    }

    /// Emits an instruction that can fail, run other code or use memory that can change.
    pub(super) fn emit(&mut self, op: Op, args: &[Value], results: &[Kind]) -> Values {
        let is_observed = !matches!(op, Op::Load { .. }) || self.program.options.debug;
        self.observing(is_observed, |this| this.builder.emit(op, args, results))
    }

    /// Keeps the variables in scope alive and visible during some instructions of one block.
    pub(super) fn observing<T>(&mut self, wanted: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let watched = if wanted { self.observe() } else { Values::new() };
        let results = emit(self);
        self.keep(&watched);
        results
    }

    pub(super) fn keep(&mut self, values: &[Value]) {
        if !values.is_empty() {
            self.builder.emit(Op::Keep, values, &[]);
        }
    }

    /// Ends the block with a tail call. What the `Keep` before it names outlives the call.
    pub(super) fn tail_call(&mut self, target: Target, args: &[Value]) {
        let watched = self.observe();
        // Even an empty one, lest that of a scope which has ended be taken for it.
        self.builder.emit(Op::Keep, &watched, &[]);
        self.builder.emit(Op::TailCall(target), args, &[]);
    }
}
