//! `while`, `for-range`, `for-each`, `break` and `continue`.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Span};

use super::binding::Binding;
use super::binding::panic;
use super::body::{Frame, FrameKind, after, discard};
use super::call::Arg;
use super::coerce::apply;
use super::expr::Want;
use super::forms::Special;
use crate::checker::{Checker, Res, already_reported, malformed};
use crate::declare::globals::constant;

/// How a loop gets its elements: after `setup`, while `test` holds, take `element`, then `step`.
pub struct Iteration {
    pub setup: Vec<Expr>,
    pub(crate) test: Expr,
    pub element: Expr,
    pub step: Expr,
}

fn compare(intrinsic: Intrinsic, left: &Expr, right: &Expr) -> Expr {
    Expr::intrinsic(intrinsic, vec![left.clone(), right.clone()], Ty::BOOL, left.span)
}

/// Whether a count that is short of its end could step past the limit of `int`.
fn may_wrap(step: Option<&Literal>, end: Option<&Literal>) -> bool {
    match (step, end) {
        (Some(Literal::Int(-1..=1)), _) => false,
        (Some(Literal::Int(step)), Some(Literal::Int(end))) => end.checked_add(*step).is_none(),
        _ => true,
    }
}

impl Checker<'_> {
    /// A loop whose passes are `pass`. It does not finish if it has no test and no `break`.
    fn repeat(
        &mut self,
        step: Expr,
        span: Span,
        pass: impl FnOnce(&mut Self) -> Res<(Option<Expr>, Expr)>,
    ) -> Res<Expr> {
        self.body.frames.push(Frame {
            is_named_let: false,
            kind: FrameKind::Loop { has_break: false },
            result: Ty::NIL,
            last: None,
        });
        let passed = self.scoped(span, pass);
        let frame = self.body.frames.pop();
        let (test, body) = passed?;
        let ends = test.is_some()
            || frame.is_some_and(|frame| frame.kind == FrameKind::Loop { has_break: true });
        let stop = Expr::new(ExprKind::Break, Ty::NEVER, span);
        let exit = test.map(|test| {
            let at = test.span;
            Expr::branch(test, Expr::nil(at), stop, Ty::NIL, at)
        });
        let body = after(Vec::from_iter(exit), discard(body));
        let kind = ExprKind::Loop { body: body.into(), step: step.into() };
        Ok(Expr::new(kind, if ends { Ty::NIL } else { Ty::NEVER }, span))
    }

    pub(super) fn while_form(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let (test, invariant, body) = match form.args {
            [test, key, invariant, body @ ..] if key.is_keyword("invariant") => {
                (test, Some(invariant), body)
            }
            [test, body @ ..] => (test, None, body),
            [] => return Err(malformed(span, "(while test body...)")),
        };
        self.repeat(Expr::nil(span), span, |ck| {
            let endless = matches!(test.kind, FormKind::Bool(true));
            let test = (!endless).then(|| ck.check(test, Ty::BOOL));
            let check = invariant.map(|form| ck.contract(form, "Invariant failed", form.span));
            Ok((test, ck.block_after(Vec::from_iter(check), body, Want::Discard, span)))
        })
    }

    fn iterate(
        &mut self,
        iteration: Iteration,
        binding: &Binding,
        body: &[Form],
        span: Span,
    ) -> Res<Expr> {
        let Iteration { setup, test, element, step } = iteration;
        let repeated = self.repeat(step, span, |ck| {
            let mut items = vec![];
            let refinement = binding.ty.and_then(|annotation| ck.refinement(annotation));
            ck.bind_refined(binding, refinement, element, &mut items)?;
            Ok((Some(test), ck.block_after(items, body, Want::Discard, span)))
        })?;
        Ok(after(setup, repeated))
    }

    pub(super) fn for_range(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let shape = || malformed(span, "(for-range [i start end step] body...)");
        let (range, body) = form.args.split_first().ok_or_else(shape)?;
        let (name, bounds) = range.as_vector().and_then(<[Form]>::split_first).ok_or_else(shape)?;
        let mut bounds: Vec<Expr> = bounds.iter().map(|bound| self.check(bound, Ty::INT)).collect();
        if bounds.len() == 1 {
            bounds.insert(0, Expr::int(0, span));
        }
        if bounds.len() == 2 {
            bounds.push(Expr::int(1, span));
        }
        let [start, end, step] = <[Expr; 3]>::try_from(bounds).map_err(|_| shape())?;
        let iteration = self.counting(start, end, step, range.span);
        let binding = Binding { target: name, mutable: false, ty: None, value: range };
        self.iterate(iteration, &binding, body, span)
    }

    /// The integers from `start` up, or down, to just before `end`.
    pub(crate) fn counting(&mut self, start: Expr, end: Expr, step: Expr, span: Span) -> Iteration {
        let counter = self.temporary(Ty::INT, true, span);
        let (mut setup, index) = (vec![Expr::bind(counter, start)], self.read(counter, span));
        let end = self.hoist(end, &mut setup);
        let direction = constant(&step);
        let step = self.hoist(step, &mut setup);
        let (below, above) =
            (compare(Intrinsic::Lt, &index, &end), compare(Intrinsic::Gt, &index, &end));
        let test = match direction {
            Some(Literal::Int(by)) if by > 0 => below,
            Some(Literal::Int(by)) if by < 0 => above,
            _ => {
                let zero = Expr::int(0, span);
                let stuck = panic("the step of a `for-range` is zero", span);
                setup.push(Expr::branch(
                    compare(Intrinsic::Eq, &step, &zero),
                    stuck,
                    Expr::nil(span),
                    Ty::NIL,
                    span,
                ));
                Expr::branch(compare(Intrinsic::Gt, &step, &zero), below, above, Ty::BOOL, span)
            }
        };
        let mut next =
            Expr::intrinsic(Intrinsic::Add, vec![index.clone(), step.clone()], Ty::INT, span);
        if may_wrap(direction.as_ref(), constant(&end).as_ref()) {
            let mut sum = vec![];
            next = self.hoist(next, &mut sum);
            let (fell, rose) =
                (compare(Intrinsic::Lt, &next, &index), compare(Intrinsic::Gt, &next, &index));
            let wrapped = match direction {
                Some(Literal::Int(1..)) => fell,
                Some(_) => rose,
                None => {
                    let upward = compare(Intrinsic::Gt, &step, &Expr::int(0, span));
                    Expr::branch(upward, fell, rose, Ty::BOOL, span)
                }
            };
            next = after(sum, Expr::branch(wrapped, end, next, Ty::INT, span));
        }
        Iteration { setup, test, step: Expr::assign(index.clone(), next, span), element: index }
    }

    /// The elements at 0, 1, ... below `length`, which is computed again before each pass.
    pub fn indexing(
        &mut self,
        mut setup: Vec<Expr>,
        length: Expr,
        element: impl FnOnce(&mut Self, Expr) -> Res<Expr>,
    ) -> Res<Iteration> {
        let span = length.span;
        let mut counted =
            self.counting(Expr::int(0, span), Expr::int(0, span), Expr::int(1, span), span);
        setup.append(&mut counted.setup);
        let test =
            Expr::intrinsic(Intrinsic::Lt, vec![counted.element.clone(), length], Ty::BOOL, span);
        Ok(Iteration { setup, test, element: element(self, counted.element)?, step: counted.step })
    }

    pub(super) fn for_each(&mut self, form: Special) -> Res<Expr> {
        let shape = || malformed(form.span, "(for-each [x collection] body...)");
        let (header, body) = form.args.split_first().ok_or_else(shape)?;
        let [binding] = &self.bindings(header)?[..] else { return Err(shape()) };
        let collection = self.infer(binding.value);
        let visited = self.visited_refinement(&collection);
        let mut iteration = self.iteration(collection).unwrap_or_else(|fault| {
            let wrong = self.fail(fault);
            Iteration { setup: vec![], test: wrong.clone(), element: wrong.clone(), step: wrong }
        });
        if let Some((_, part)) = visited.filter(|(ty, _)| *ty == self.resolve(iteration.element.ty))
        {
            iteration.element = self.taken_out(iteration.element, Some(&part));
        }
        if let Some(annotation) = binding.ty {
            let ty = self.type_of(annotation);
            let element = self.coerce(iteration.element, ty);
            iteration.element =
                self.refined(Expr { span: binding.target.span, ..element }, annotation);
        }
        self.iterate(iteration, binding, body, form.span)
    }

    fn iteration(&mut self, mut collection: Expr) -> Res<Iteration> {
        let (span, mut ty) = (collection.span, self.known(collection.ty));
        if ty == Ty::ERROR {
            return Err(already_reported(span));
        }
        if ty == Ty::INT {
            return Ok(self.counting(Expr::int(0, span), collection, Expr::int(1, span), span));
        }
        if self.platform.owns(self, ty) {
            return self.platform.iteration(self, collection);
        }
        if self.is_unknown(ty) {
            let element = self.fresh();
            let vector = self.library_type("Vec", &[element], span)?;
            self.unify(ty, vector);
        }
        let mut setup = vec![];
        if let Some(args) = self.library_args(ty, "Vec") {
            let vector = self.hoist(collection, &mut setup);
            let length = apply(Intrinsic::VecLen, vector.clone(), Ty::INT);
            return self.indexing(setup, length, |_, index| {
                Ok(Expr::intrinsic(Intrinsic::VecGet, vec![vector, index], args[0], span))
            });
        }
        if self.library_args(ty, "Generator").is_none() {
            collection = self.call_library("elements", vec![Arg::Done(collection)], span)?;
            ty = collection.ty;
        }
        let args = self.library_args(ty, "Generator").ok_or_else(|| already_reported(span))?;
        let generator = self.hoist(collection, &mut setup);
        let test = apply(Intrinsic::GenAdvance, generator.clone(), Ty::BOOL);
        let element = apply(Intrinsic::GenCurrent, generator, args[0]);
        Ok(Iteration { setup, test, element, step: Expr::nil(span) })
    }

    pub(super) fn jump(&mut self, form: Special) -> Res<Expr> {
        let Special { name, args, span, .. } = form;
        if !args.is_empty() {
            return Err(malformed(span, &format!("({name})")));
        }
        let in_loop =
            self.body.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. }));
        let message = match self.body.frames.last_mut().map(|frame| &mut frame.kind) {
            Some(FrameKind::Loop { has_break }) => {
                *has_break |= name == "break";
                let kind = if name == "break" { ExprKind::Break } else { ExprKind::Continue };
                return Ok(Expr::new(kind, Ty::NEVER, span));
            }
            Some(FrameKind::Apart(place)) if in_loop => format!("`{name}` cannot leave {place}"),
            _ if in_loop => format!("`{name}` cannot leave a function"),
            _ => format!("`{name}` is not inside a loop"),
        };
        Err(Diagnostic::error(span, message)
            .with_help("it works directly in `while`, `for-range` and `for-each`"))
    }
}
