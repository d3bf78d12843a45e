//! Handlers, continuations, dynamic variables, generators and tasks.

use rustc_hash::FxHashSet;
use turmeric_ir::{Clause, Expr, ExprKind, Intrinsic, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Span};

use super::body::{Frame, FrameKind, after, discard};
use super::call::Arg;
use super::coerce::apply;
use super::expr::Want;
use super::forms::Special;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::declare::header::{is_annotation, plain_parameters, refuse_extra, take_marks};
use crate::world::{ModuleId, Namespace};

const CLAUSE: &str = "(handle body (Effect [parameters] k) result ...)";

impl Checker<'_> {
    pub(super) fn perform(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let shape = || malformed(span, "(perform (Effect arguments...))");
        // The library may add what to evaluate when there is no handler.
        let (request, fallback) = match form.args {
            [request] => (request, None),
            [request, fallback] if self.body.module == ModuleId::LIBRARY => {
                (request, Some(fallback))
            }
            _ => return Err(shape()),
        };
        let (name, args) = request.as_call().ok_or_else(shape)?;
        let def = self.require(Namespace::Effect, name, request.children()[0].span)?;
        let effect = self.effect(def).ok_or_else(|| already_reported(span))?;
        let params: Vec<Ty> = effect.signature.params.iter().map(|param| param.ty).collect();
        if args.len() != params.len() {
            let message = format!(
                "`{name}` takes {}, but is given {}",
                counted(params.len(), "argument"),
                args.len()
            );
            return Err(Diagnostic::error(request.span, message));
        }
        let (args, mut setup) = (self.arguments(&params, Arg::all(args)), vec![]);
        let mut args = self.enforce_each(&effect.signature.params, args, None, &mut setup);
        let mut neighbours = vec![];
        if effect.signature.result_refinement.is_some() {
            for (param, arg) in effect.signature.params.iter().zip(&mut args) {
                let local = self.temporary(arg.ty, false, span);
                setup.push(Expr::bind(local, std::mem::replace(arg, self.read(local, span))));
                neighbours.push((param.name, local));
            }
        }
        let kind = ExprKind::Perform {
            effect: effect.id,
            name: self.world[def].name,
            args,
            otherwise: fallback.map(|form| self.check(form, effect.signature.result).into()),
        };
        let answer = Expr::new(kind, effect.signature.result, span);
        Ok(after(
            setup,
            self.enforce(answer, effect.signature.result_refinement.as_deref(), &neighbours),
        ))
    }

    pub(super) fn handle(&mut self, form: Special) -> Res<Expr> {
        let (body, clauses) =
            form.args.split_first().ok_or_else(|| malformed(form.span, CLAUSE))?;
        let want = if form.want == Want::Discard { Want::Result } else { form.want };
        let body = self.conform(body, want);
        let answer = match want {
            Want::Type(ty) => ty,
            _ if body.ty == Ty::NEVER => self.fresh(),
            _ => body.ty,
        };
        self.handling(body, clauses, answer, form.name == "handle-shallow", form.span)
    }

    fn handling(
        &mut self,
        body: Expr,
        clauses: &[Form],
        answer: Ty,
        shallow: bool,
        span: Span,
    ) -> Res<Expr> {
        let (pairs @ [_, ..], []) = clauses.as_chunks::<2>() else {
            return Err(malformed(span, CLAUSE));
        };
        let (mut clauses, mut answered) = (vec![], FxHashSet::default());
        for [head, result] in pairs {
            let clause =
                self.scoped(head.span.to(result.span), |ck| ck.clause(head, result, answer))?;
            if !answered.insert(clause.effect) {
                return Err(Diagnostic::error(head.span, "this effect already has a clause"));
            }
            clauses.push(clause);
        }
        Ok(Expr::new(ExprKind::Handle { body: body.into(), clauses, shallow }, answer, span))
    }

    fn clause(&mut self, head: &Form, result: &Form, answer: Ty) -> Res<Clause> {
        let shape = || malformed(head.span, CLAUSE);
        let (name, [written, rest @ ..]) = head.as_call().ok_or_else(shape)? else {
            return Err(shape());
        };
        let (marks, [continuation, rest @ ..]) = take_marks(rest) else { return Err(shape()) };
        let (annotation, extra) =
            rest.split_at(rest.iter().take(1).filter(|next| is_annotation(next)).count());
        refuse_extra(extra, "the continuation's name").map_err(|fault| {
            fault.with_help("the clause's result comes after its closing bracket")
        })?;
        let def = self.require(Namespace::Effect, name, head.children()[0].span)?;
        let effect = self.effect(def).ok_or_else(|| already_reported(head.span))?;
        let declared = &effect.signature.params;
        let written =
            plain_parameters(written.as_vector().ok_or_else(shape)?, "a clause's parameter")?;
        if written.len() != declared.len() {
            let message = format!(
                "`{name}` has {}, but this clause has {}",
                counted(declared.len(), "parameter"),
                written.len()
            );
            return Err(Diagnostic::error(head.span, message));
        }
        let (mut params, mut checks) = (vec![], vec![]);
        for (own, param) in written.iter().zip(declared) {
            self.restate(own.ty.as_ref(), param.ty);
            let local = self.bind(own.name, param.ty, own.mutable, own.span);
            params.push(local);
            checks.extend(self.refine_parameter(local, own.ty.as_ref(), false));
        }
        let ty = self.library_type("Cont", &[effect.signature.result, answer], head.span)?;
        self.restate(annotation.first(), ty);
        let continuation =
            self.bind(continuation.as_symbol().ok_or_else(shape)?, ty, false, continuation.span);
        let body = after(checks, self.check(result, answer));
        if let Some(fault) = self
            .body
            .diagnostics
            .last_mut()
            .filter(|fault| fault.span == result.span && fault.message.starts_with("expected"))
        {
            fault.help = Some("every clause gives the type of the whole `handle`".into());
        }
        let multishot = marks.has("multishot");
        if let Some(second) = resumptions(&body, continuation).get(1).filter(|_| !multishot) {
            let name = self.local(continuation).name;
            self.report(
                Diagnostic::error(*second, format!("`{name}` is resumed a second time here"))
                    .with_help(format!(
                        "write `^multishot {name}` in the clause to resume it more than once"
                    )),
            );
        }
        Ok(Clause { effect: effect.id, params, continuation, multishot, body })
    }

    /// `resume`, `discontinue` and `cont?`.
    pub(super) fn continuation_form(&mut self, form: Special) -> Res<Expr> {
        let Special { name, args, span, .. } = form;
        let shape = || {
            malformed(span, &format!("({name} k{})", if name == "cont?" { "" } else { " value" }))
        };
        let (continuation, rest) = args.split_first().ok_or_else(shape)?;
        let (hole, answer) = (self.fresh(), self.fresh());
        let ty = self.library_type("Cont", &[hole, answer], span)?;
        let continuation = self.infer(continuation);
        let found = self.shallow(continuation.ty);
        if name == "resume" && matches!(self.types.kind(found), TyKind::Fn(..) | TyKind::Error) {
            return self.call_value(continuation, Arg::all(rest), form.want, span);
        }
        let continuation = self.coerce(continuation, ty);
        match (name, rest) {
            ("resume", _) => self.resume(continuation, Arg::all(rest), span),
            ("cont?", []) => Ok(apply(Intrinsic::Resumable, continuation, Ty::BOOL)),
            ("discontinue", [reason]) => {
                let (reason, mut setup) = (self.infer(reason), vec![]);
                let reason = self.hoist(reason, &mut setup);
                let is_text = self.shallow(reason.ty) == Ty::STR;
                let message =
                    if is_text { reason.clone() } else { Expr::str("discontinued", span) };
                let operands = vec![continuation, message, self.coerce(reason, Ty::ANY)];
                Ok(after(setup, Expr::intrinsic(Intrinsic::Discontinue, operands, answer, span)))
            }
            _ => Err(shape()),
        }
    }

    pub(super) fn resume(
        &mut self,
        continuation: Expr,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        let types =
            self.library_args(continuation.ty, "Cont").ok_or_else(|| already_reported(span))?;
        let value = args.pop().unwrap_or(Arg::Done(Expr::nil(span)));
        if !args.is_empty() {
            return Err(malformed(span, "(resume k value)"));
        }
        let value = self.check_arg(value, types[0]);
        Ok(Expr::intrinsic(Intrinsic::Resume, vec![continuation, value], types[1], span))
    }

    /// A handler as a value is a function that runs a thunk under its clauses.
    pub(crate) fn handler_type(&mut self, answer: Ty) -> Ty {
        let thunk = self.types.function(&[], answer);
        self.types.function(&[thunk], answer)
    }

    pub(super) fn handler(&mut self, form: Special) -> Res<Expr> {
        let (answer, span) = (self.fresh(), form.span);
        let (ty, thunk) = (self.handler_type(answer), self.types.function(&[], answer));
        if let Want::Type(wanted) = form.want {
            self.unify(ty, wanted);
        }
        self.closure(&[thunk], span, |ck, mut args| {
            let body = Expr::new(ExprKind::CallValue(args.remove(0).into(), vec![]), answer, span);
            ck.in_frame(FrameKind::Apart("a `handler`"), Ty::NIL, |ck| {
                ck.handling(body, form.args, answer, false, span)
            })
        })
    }

    pub(super) fn with_handler(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let (handler, body) = form
            .args
            .split_first()
            .ok_or_else(|| malformed(span, "(with-handler handler body...)"))?;
        let want = if form.want == Want::Discard { Want::Result } else { form.want };
        let thunk = self.thunk("the body of a `with-handler`", body, want, span)?;
        let TyKind::Fn(_, answer) = *self.types.kind(thunk.ty) else {
            return Err(already_reported(span));
        };
        let ty = self.handler_type(answer);
        let handler = self.check(handler, ty);
        Ok(Expr::new(ExprKind::CallValue(handler.into(), vec![thunk]), answer, span))
    }

    pub(super) fn compose_handlers(&mut self, form: Special) -> Res<Expr> {
        let ([outer, inner], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(compose-handlers outer inner)"));
        };
        let (answer, mut setup) = (self.fresh(), vec![]);
        let (ty, thunk) = (self.handler_type(answer), self.types.function(&[], answer));
        if let Want::Type(wanted) = form.want {
            self.unify(ty, wanted);
        }
        let [first, second] = [outer, inner].map(handled_names);
        if let Some(shared) = second
            .iter()
            .find(|name| first.iter().any(|other| other.as_symbol() == name.as_symbol()))
        {
            return Err(Diagnostic::error(shared.span, format!("both handlers answer `{shared}`"))
                .with_help("nest two `with-handler` forms if the inner one should win"));
        }
        let [outer, inner] = [outer, inner].map(|handler| {
            let handler = self.check(handler, ty);
            self.hoist(handler, &mut setup)
        });
        let run = |handler: Expr, thunk| {
            Expr::new(ExprKind::CallValue(handler.into(), vec![thunk]), answer, span)
        };
        let composed = self.closure(&[thunk], span, |ck, mut args| {
            Ok(run(outer, ck.closure(&[], span, |_, _| Ok(run(inner, args.remove(0))))?))
        })?;
        Ok(after(setup, composed))
    }

    /// `(binding [*name* value ...] body...)`: a handler that answers with a new cell.
    pub(super) fn dynamic_binding(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let (bindings, body) = form
            .args
            .split_first()
            .ok_or_else(|| malformed(span, "(binding [*name* value ...] body...)"))?;
        let (mut setup, mut cells) = (vec![], vec![]);
        for binding in self.bindings(bindings)? {
            let (name, at) = (binding.name()?, binding.target.span);
            let def =
                self.lookup(Namespace::Value, name).ok_or_else(|| self.unknown_name(name, at))?;
            self.note_def(at, def);
            let is_dynamic = self.world[def].kind == crate::world::DefKind::Dynamic;
            let global = if is_dynamic { self.global(def) } else { None };
            let (effect, ty) =
                global.and_then(|global| Some((global.dynamic?, global.ty))).ok_or_else(|| {
                    Diagnostic::error(at, format!("`{name}` is not a dynamic variable"))
                        .with_help("declare it with `defdynamic`")
                })?;
            let (value, refinement) = (self.restated(&binding, ty), self.global_refinement(def));
            let value = self.enforce(value, refinement.as_ref(), &[]);
            let cell = Expr::intrinsic(
                Intrinsic::VecOf,
                vec![value],
                self.library_type("Vec", &[ty], at)?,
                at,
            );
            cells.retain(|(earlier, _)| *earlier != effect);
            cells.push((effect, self.hoist(cell, &mut setup)));
        }
        let mut body = self.block(body, form.want, span);
        if form.want == Want::Discard {
            body = discard(body);
        }
        let (answer, mut clauses) = (if body.ty == Ty::NEVER { Ty::NIL } else { body.ty }, vec![]);
        for (effect, cell) in cells {
            let ty = self.library_type("Cont", &[cell.ty, answer], span)?;
            let continuation = self.temporary(ty, false, span);
            let body = Expr::intrinsic(
                Intrinsic::Resume,
                vec![self.read(continuation, span), cell],
                answer,
                span,
            );
            clauses.push(Clause { effect, params: vec![], continuation, multishot: false, body });
        }
        Ok(after(
            setup,
            Expr::new(
                ExprKind::Handle { body: body.into(), clauses, shallow: false },
                answer,
                span,
            ),
        ))
    }

    pub(super) fn generator(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let body = match form.args {
            [params, body @ ..] if params.as_vector().is_some_and(<[Form]>::is_empty) => body,
            _ => return Err(malformed(span, "(gen [] body...)")),
        };
        let element = self.fresh();
        let ty = self.library_type("Generator", &[element], span)?;
        if let Want::Type(wanted) = form.want {
            self.unify(ty, wanted);
        }
        let function = self.closure(&[], span, |ck, _| {
            let body = ck
                .in_frame(FrameKind::Generator, element, |ck| ck.block(body, Want::Discard, span));
            Ok(Expr::new(ExprKind::Block(vec![body]), Ty::NIL, span))
        })?;
        Ok(apply(Intrinsic::GenNew, function, ty))
    }

    pub(super) fn yield_form(&mut self, form: Special) -> Res<Expr> {
        let [value] = form.args else { return Err(malformed(form.span, "(yield value)")) };
        let is_loop =
            |frame: &Frame| frame.is_named_let || matches!(frame.kind, FrameKind::Loop { .. });
        let frame = self.body.frames.iter().rfind(|frame| !is_loop(frame));
        let Some(element) =
            frame.filter(|frame| frame.kind == FrameKind::Generator).map(|frame| frame.result)
        else {
            return Err(Diagnostic::error(
                form.span,
                "`yield` must stand directly in the body of a `gen`",
            )
            .with_help("it cannot be inside a `fn`; loop with `while` or `for-each`"));
        };
        Ok(Expr::intrinsic(Intrinsic::Yield, vec![self.check(value, element)], Ty::NIL, form.span))
    }

    /// `(async thunk)` or `(async body...)`.
    pub(super) fn async_form(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let task = self.closure(&[], span, |ck, _| {
            let body = ck.in_frame(FrameKind::Apart("an `async`"), Ty::NIL, |ck| {
                ck.block(form.args, Want::Result, span)
            });
            let ty = ck.shallow(body.ty);
            match ck.types.kind(ty) {
                TyKind::Fn(params, _) if params.is_empty() && form.args.len() == 1 => {
                    ck.call_value(body, vec![], Want::Infer, span)
                }
                _ => Ok(body),
            }
        })?;
        let TyKind::Fn(_, result) = *self.types.kind(task.ty) else {
            return Err(already_reported(span));
        };
        Ok(apply(Intrinsic::Spawn, task, self.library_type("Future", &[result], span)?))
    }

    pub(super) fn await_form(&mut self, form: Special) -> Res<Expr> {
        let [awaited] = form.args else { return Err(malformed(form.span, "(await task)")) };
        self.platform.wait_for(self, awaited, form.span)
    }

    pub fn await_future(&mut self, future: Expr, span: Span) -> Res<Expr> {
        let result = self.fresh();
        let ty = self.library_type("Future", &[result], span)?;
        let future = self.try_coerce(future, ty).map_err(|found| {
            Diagnostic::error(
                found.span,
                format!("`await` needs a task or a signal, found `{}`", self.show(found.ty)),
            )
            .with_help("`(async ...)` starts a task")
        })?;
        if future.ty == Ty::ERROR {
            return Ok(future);
        }
        Ok(Expr::intrinsic(Intrinsic::Await, vec![future], self.shallow(result), span))
    }
}

/// The effects that a handler written in place answers.
fn handled_names(handler: &Form) -> Vec<&Form> {
    match handler.as_call() {
        Some((head, clauses)) if head == "handler" => {
            clauses.iter().step_by(2).filter_map(|clause| clause.children().first()).collect()
        }
        Some((head, parts)) if head == "compose-handlers" => {
            parts.iter().flat_map(handled_names).collect()
        }
        _ => vec![],
    }
}

/// Where a continuation is resumed along the path through `expr` that does so most often.
fn resumptions(expr: &Expr, continuation: LocalId) -> Vec<Span> {
    let along = |expr: &Expr| resumptions(expr, continuation);
    let longest = |arms: &mut dyn Iterator<Item = &Expr>| {
        arms.map(along).max_by_key(Vec::len).unwrap_or_default()
    };
    match &expr.kind {
        ExprKind::If(test, then, otherwise) => {
            [along(test), longest(&mut [&**then, &**otherwise].into_iter())].concat()
        }
        ExprKind::Match(subject, arms) => {
            [along(subject), longest(&mut arms.iter().map(|arm| &arm.body))].concat()
        }
        ExprKind::Lambda(..) => vec![],
        kind => {
            let mut found = vec![];
            expr.for_each_child(|child| found.extend(along(child)));
            if let ExprKind::Intrinsic(Intrinsic::Resume | Intrinsic::Discontinue, operands) = kind
                && matches!(operands[0].kind, ExprKind::Local(local) if local == continuation)
            {
                found.push(expr.span);
            }
            found
        }
    }
}
