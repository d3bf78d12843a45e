//! Making closures, and reading their captures on the other side.

use std::rc::Rc;

use smallvec::smallvec;
use turmeric_bytecode::Kind;
use turmeric_ir::{Callee, Expr, LocalId};
use turmeric_syntax::Span;

use super::{Binding, Guess, Lowering};
use crate::layout::slots;
use crate::program::Instance;
use crate::source::Body;
use crate::ssa::{Op, Space, Value, Values};

/// Code that a call is known to run.
#[derive(Clone)]
pub struct Known<'a> {
    pub instance: Rc<Instance<'a>>,
    pub body: usize,
    pub lambda: Option<Lambda>,
}

#[derive(Clone)]
pub struct Lambda {
    pub closure: Value,
    /// What a direct call passes as the closure: any that has the same captures will do.
    pub environment: Value,
    /// What it captures whose release may run code.
    pub(super) held: Rc<[Value]>,
    /// The locals that the body can name.
    pub(super) bindings: Rc<[(LocalId, Binding)]>,
}

impl<'a> Known<'a> {
    pub fn function(instance: Rc<Instance<'a>>) -> Self {
        Self { instance, body: 0, lambda: None }
    }

    pub fn facts(&self) -> &Body<'a> {
        &self.instance.source.bodies[self.body]
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn function_closure(&mut self, callee: &Callee, span: Span) -> Option<Values> {
        let instance = self.specialise(callee, span)?;
        let routine = self.program.routine(&instance, 0, true);
        let closure = self.builder.emit_one(Op::Closure(routine), &[], Kind::Ref);
        self.closures.insert(closure, Known::function(instance));
        Some(smallvec![closure])
    }

    pub(super) fn lambda_closure(&mut self, lambda: &Expr) -> Value {
        self.at(lambda.span);
        self.make_group(self.source().body_of(lambda), None)[0]
    }

    /// Makes and binds the closures of the `LetRec` that a body belongs to.
    pub(super) fn bind_group(&mut self, body: usize, running: Option<Value>) {
        let source = self.frame.instance.source.clone();
        let closures = self.make_group(body, running);
        for (member, closure) in
            source.groups[source.bodies[body].group].bodies.clone().zip(closures)
        {
            if let Some(local) = source.bodies[member].bound_to {
                self.locals.insert((self.frame.id, local), Binding::Values(smallvec![closure]));
            }
            if running.is_some() && member == body {
                self.frame.closure = Some(closure);
            }
        }
    }

    /// The closure of each lambda in a body's group. `running` is the closure through which one
    /// of them was called, if this is its routine.
    fn make_group(&mut self, body: usize, running: Option<Value>) -> Values {
        let instance = self.frame.instance.clone();
        let source = &instance.source;
        let group = &source.groups[source.bodies[body].group];
        let mut bindings: Vec<_> =
            group.captures.iter().map(|&local| (local, self.binding(local).clone())).collect();
        let mut captures = Values::new();
        let mut unshared = vec![];
        for (local, binding) in &bindings {
            match binding {
                Binding::Values(values) => captures.extend_from_slice(values),
                Binding::Cell(cell) => captures.push(*cell),
                Binding::Variables(_) => unshared.push(*local),
            }
        }
        let held = self.held_by_captures(&bindings);
        let captures = self.in_slot_order(captures);
        let closed = captures.is_empty() && unshared.is_empty();

        let mut closures = Values::new();
        for member in group.bodies.clone() {
            let closure =
                running.filter(|_| group.bodies.len() == 1 && !closed).unwrap_or_else(|| {
                    let routine = self.program.routine(&instance, member, true);
                    self.builder.emit_one(Op::Closure(routine), &captures, Kind::Ref)
                });
            let guess = |&variable| Guess { closure, source: source.clone(), variable };
            self.guesses.extend(unshared.iter().map(guess));
            if let Some(local) = source.bodies[member].bound_to.filter(|_| group.recursive) {
                bindings.push((local, Binding::Values(smallvec![closure])));
            }
            closures.push(closure);
        }
        let bindings: Rc<[_]> = bindings.into();
        for (body, &closure) in group.bodies.clone().zip(&closures) {
            let environment =
                if closed { self.zero(Kind::Ref) } else { running.unwrap_or(closure) };
            self.builder.graph.code_runners.extend((!held.is_empty()).then_some(closure));
            let (held, bindings) = (held.clone(), bindings.clone());
            let lambda = Some(Lambda { closure, environment, held, bindings });
            self.closures.insert(closure, Known { instance: instance.clone(), body, lambda });
        }
        closures
    }

    /// Binds what the routine's own closure holds.
    pub(super) fn open_closure(&mut self, closure: Value) {
        let source = self.frame.instance.source.clone();
        let group = &source.groups[source.bodies[self.frame.body].group];
        let mut kinds = vec![];
        let mut ends = vec![];
        for &local in &group.captures {
            if source.local(local).assigned {
                kinds.push(Kind::Ref);
            } else {
                kinds.extend(&self.local_layout(local).kinds);
            }
            ends.push(kinds.len());
        }
        let values = self.load(Space::Capture, &[closure], &slots(&kinds), &kinds);
        let mut start = 0;
        for (&local, end) in group.captures.iter().zip(ends) {
            let binding = if source.local(local).assigned {
                Binding::Cell(values[start])
            } else {
                Binding::Values(values[start..end].into())
            };
            self.declare(local, binding);
            start = end;
        }
        if group.recursive {
            self.bind_group(self.frame.body, Some(closure));
        }
    }
}
