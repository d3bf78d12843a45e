//! Which calls are inlined, how, and how a body's tail calls of itself become a loop.

use turmeric_ir::ExprKind;

use super::closures::Known;
use super::control::Exit;
use super::{Binding, Frame, Lowering};
use crate::source::Body;
use crate::ssa::{Origin, Values};

/// The largest body inlined anywhere, in the units of [`Body::size`].
const SMALL: u32 = 16;
/// The largest inlined into a loop, and the largest of the library's inlined anywhere.
const MEDIUM: u32 = 64;
const MEDIUM_IN_LIBRARY: u32 = 32;
/// The largest inlined where that saves making a closure.
const LARGE: u32 = 240;
/// The deepest that bodies are inlined into each other, and the deepest for a script's functions.
const MAX_DEPTH: usize = 24;
const MAX_SCRIPT_DEPTH: usize = 4;

/// How much may be inlined into a body. Being in step with its size keeps compile time so.
pub fn budget(body: &Body) -> u32 {
    body.size.saturating_mul(12).saturating_add(600)
}

impl<'a> Lowering<'_, 'a> {
    fn frames(&self) -> impl Iterator<Item = &Frame<'a>> {
        [&self.frame].into_iter().chain(self.callers.iter().rev())
    }

    pub(super) fn should_inline(&mut self, callee: &Known<'a>, args: &[Values]) -> bool {
        let (source, body) = (&callee.instance.source, callee.facts());
        let library = source.function.library;
        let is_callee =
            |frame: &&Frame| frame.instance.id == callee.instance.id && frame.body == callee.body;
        let active = self.frames().filter(is_callee).count();
        if active == 0 && (source.is_named_let(callee.body) || library && is_wrapper(body)) {
            return true;
        }
        if self.program.options.debug && !library || body.generator || !self.program.optimises {
            return false;
        }
        let in_script = |frame: &&Frame| frame.body == 0 && !frame.instance.source.function.library;
        let too_deep = self.callers.len() >= MAX_DEPTH
            || callee.body == 0
                && !library
                && self.frames().filter(in_script).count() > MAX_SCRIPT_DEPTH;
        let limit = if too_deep {
            return false;
        } else if active > 0 || body.recurs {
            // One level of a small recursion halves the count of its calls.
            let unrolls = active == 1 && self.callers.is_empty() && body.recurs && !body.loops;
            if !unrolls {
                return false;
            }
            SMALL
        } else if self.saves_closure(callee, args) {
            LARGE
        } else if body.has_loop || body.loops {
            SMALL
        } else if self.loop_depth > 0 {
            MEDIUM
        } else if library {
            MEDIUM_IN_LIBRARY
        } else {
            SMALL
        };
        let fits = body.size <= limit.min(self.budget);
        if fits {
            self.budget -= body.size;
        }
        fits
    }

    fn saves_closure(&self, callee: &Known<'a>, args: &[Values]) -> bool {
        let source = &callee.instance.source;
        let few_uses = callee.facts().bound_to.is_none_or(|local| source.local(local).uses <= 4);
        callee.lambda.is_some() && few_uses
            || args.iter().flatten().any(|arg| self.closures.contains_key(arg))
    }

    pub(super) fn inline(&mut self, callee: &Known<'a>, args: Vec<Values>, exit: Exit) {
        let (source, site) = (&callee.instance.source, self.builder.site);
        let mut origin = site.origin;
        // A named `let` is a loop to its writer, and so is no frame in a stack trace.
        if !source.is_named_let(callee.body) || callee.instance.id != self.frame.instance.id {
            let origins = &mut self.builder.graph.origins;
            origin = origins.len() as u32;
            let (name, library) = (callee.facts().name, source.function.library);
            origins.push(Origin { name, library, inlined_at: Some(site) });
        }
        let frame = Frame {
            id: self.frame_count,
            instance: callee.instance.clone(),
            body: callee.body,
            closure: callee.lambda.as_ref().map(|lambda| lambda.closure),
            origin,
            exit,
            defers: self.defers.len(),
            header: None,
        };
        self.frame_count += 1;
        for (local, binding) in callee.lambda.iter().flat_map(|lambda| lambda.bindings.iter()) {
            self.locals.insert((frame.id, *local), binding.clone());
        }
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.run_body(args);
        if let Some(caller) = self.callers.pop() {
            self.frame = caller;
        }
        self.builder.site = site;
    }

    /// Binds the current frame's parameters and lowers its body.
    pub(super) fn run_body(&mut self, args: Vec<Values>) {
        let mut args: Vec<Values> = args.into_iter().map(|arg| self.make_visible(arg)).collect();
        let source = self.frame.instance.source.clone();
        let body = &source.bodies[self.frame.body];
        if body.loops {
            let mut passing = vec![];
            for (&param, arg) in body.params.iter().zip(&args) {
                let facts = source.local(param);
                passing.push(if facts.varies || facts.assigned {
                    self.variables(arg)
                } else {
                    Binding::Values(arg.clone())
                });
            }
            let header = self.open_loop();
            for (arg, binding) in args.iter_mut().zip(&passing) {
                if let Binding::Variables(variables) = binding {
                    *arg = variables.iter().map(|&variable| self.builder.read(variable)).collect();
                }
            }
            self.frame.header = Some((header, passing));
        }
        let watched = self.watched.depth();
        for (&param, arg) in body.params.iter().zip(args) {
            self.bind(param, arg);
        }
        self.statement(body.expr, self.frame.exit);
        self.watched.truncate(watched);
        if body.loops {
            self.close_loop();
        }
    }

    /// Jumps to the start of a frame that is running the callee for the same exit, if one is.
    pub(super) fn repeat_frame(&mut self, callee: &Known<'a>, args: &[Values], exit: Exit) -> bool {
        let closure = callee.lambda.as_ref().map(|lambda| lambda.closure);
        let repeats = |frame: &&Frame| {
            frame.exit == exit
                && (frame.instance.id, frame.body) == (callee.instance.id, callee.body)
                && frame.closure == closure
        };
        let frame = self.frames().find(repeats);
        let Some((header, passing)) = frame.and_then(|frame| frame.header.clone()) else {
            return false;
        };
        let changes_fixed = |(binding, arg): (&Binding, &Values)| matches!(binding, Binding::Values(fixed) if fixed != arg);
        if passing.iter().zip(args).any(changes_fixed) {
            return false;
        }
        for (binding, arg) in passing.iter().zip(args) {
            if let Binding::Variables(variables) = binding {
                for (&variable, &value) in variables.iter().zip(arg) {
                    self.builder.write(variable, value);
                }
            }
        }
        self.repeat(header);
        true
    }
}

/// Whether a body only passes its parameters to one operation.
pub(super) fn is_wrapper(body: &Body) -> bool {
    match &body.expr.kind {
        ExprKind::Intrinsic(_, args) | ExprKind::Native(_, args) | ExprKind::Host(_, args) => {
            args.iter().all(|arg| matches!(arg.kind, ExprKind::Local(_)))
        }
        _ => false,
    }
}
