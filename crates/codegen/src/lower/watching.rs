//! Variables whose values must outlive their last use, and line marks for the debugger.
//!
//! The debugger shows every named variable. In any build, a variable that may hold a host's object
//! keeps it through every call, and every use of an instance's field, in its scope, since a script
//! can tell when such an object is freed.

use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, ExprKind, LocalId};

use super::{Binding, Lowering};
use crate::ssa::{Op, Space, Target, Value, Values, Watch};

/// The most variables watched at one place: the innermost. Each costs time at every call.
const MAX_WATCHED: usize = 64;

/// The variables in scope, and the line that was last marked.
#[derive(Default)]
pub struct Watched {
    /// Each with its index in [`crate::ssa::Graph::watches`].
    variables: Vec<(u32, Binding)>,
    pub line: Option<u32>,
}

impl Watched {
    pub fn depth(&self) -> usize {
        self.variables.len()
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

    pub(super) fn watch(&mut self, local: LocalId, binding: &Binding) {
        let function = self.source().function;
        let local = &function.locals[local.0 as usize];
        if function.library || local.name.is_empty() {
            return;
        }
        let (name, ty) = (local.name, self.concrete(local.ty));
        if !self.debugging()
            && !self.program.layouts.may_hold_host_object(self.program.defs.types(), ty)
        {
            return;
        }
        let (width, in_cell) = match binding {
            Binding::Values(values) => (values.len(), false),
            Binding::Variables(variables) => (variables.len(), false),
            Binding::Cell(_) => (1, true),
        };
        let outer = self.watched.variables.last().map(|&(watch, _)| watch);
        let watches = &mut self.builder.graph.watches;
        self.watched.variables.push((watches.len() as u32, binding.clone()));
        watches.push(Watch { name, ty, width, in_cell, outer });
    }

    fn watched_values(&mut self) -> Values {
        let mut values = Values::new();
        for (_, binding) in self.watched.variables.iter().rev().take(MAX_WATCHED) {
            match binding {
                Binding::Values(held) => values.extend_from_slice(held),
                Binding::Variables(variables) => {
                    values.extend(variables.iter().map(|&variable| self.builder.read(variable)));
                }
                Binding::Cell(cell) => values.push(*cell),
            }
        }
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

    /// Follows an access to memory. An instance's fields last only as long as its owner.
    pub(super) fn keep_owner_of(&mut self, space: Space) {
        if space == Space::State {
            let watched = self.watched_values();
            self.keep(&watched);
        }
    }

    /// Emits an instruction that can fail or run other code.
    pub(super) fn emit(&mut self, op: Op, args: &[Value], results: &[Kind]) -> Values {
        let calls = matches!(op, Op::Call(_) | Op::Await | Op::Yield | Op::GenAdvance | Op::Spawn)
            || matches!(op, Op::Catch | Op::Handle(_) | Op::Perform { .. });
        let is_observed = calls || self.program.options.debug;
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

    /// Ends the block with a tail call. If that becomes a plain call, the `Keep` moves after it.
    pub(super) fn tail_call(&mut self, target: Target, args: &[Value]) {
        let watched = self.observe();
        self.keep(&watched);
        self.builder.emit(Op::TailCall(target), args, &[]);
    }
}
