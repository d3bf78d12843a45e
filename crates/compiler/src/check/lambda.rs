//! The bodies of functions: `defn`, `fn` and `letrec`, with their contracts.

use turmeric_ir::{Expr, ExprKind, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::{FrameKind, after, discard};
use super::expr::Want;
use super::forms::Special;
use crate::checker::{Checker, Res, counted, malformed};
use crate::declare::functions::header_of;
use crate::declare::header::{Header, header};
use crate::declare::top_level::named_parts;
use crate::resolve::plain;
use crate::world::DefKind;

/// The header of a `(fn ...)` form.
fn lambda_header(form: &Form) -> Option<Res<Header<'_>>> {
    let (head, args) = form.as_call()?;
    matches!(plain(head), "fn" | "λ").then(|| header(args, form.span, true))
}

pub(super) fn is_lambda(form: &Form) -> bool {
    form.as_call().is_some_and(|(head, _)| matches!(plain(head), "fn" | "λ"))
}

impl Checker<'_> {
    /// Binds a header's parameters at these types and checks its body and contracts.
    pub fn function_like(
        &mut self,
        header: &Header,
        params: &[Ty],
        result: Ty,
        span: Span,
    ) -> (Vec<LocalId>, Expr) {
        self.scoped(span, |ck| {
            let (mut locals, mut checks) = (vec![], vec![]);
            for (written, &ty) in header.parameters.iter().zip(params) {
                let twice = locals.iter().any(|&local| ck.local(local).name == written.name);
                if twice {
                    ck.report(Diagnostic::error(
                        written.span,
                        format!("the parameter `{}` is declared twice", written.name),
                    ));
                }
                let local = ck.bind(written.name, ty, written.mutable, written.span);
                ck.body.locals[local.0 as usize].inferred = written.ty.is_none();
                locals.push(local);
                checks.extend(ck.refine_parameter(local, written.ty.as_ref(), written.rest));
            }
            for test in &header.preconditions {
                checks.push(ck.contract(test, "Precondition failed", test.span));
            }
            let body = ck.function_body_forms(checks, header.body, result, false, span);
            (locals, ck.with_postconditions(header, body, result))
        })
    }

    /// Checks the body of a function whose parameters are in scope.
    pub(super) fn function_body_forms(
        &mut self,
        first: Vec<Expr>,
        forms: &[Form],
        result: Ty,
        is_named_let: bool,
        span: Span,
    ) -> Expr {
        // A `main` that ends in a statement gives the status 0.
        let is_main = self.body.frames.is_empty()
            && self.body.def.is_some_and(|def| self.world[def].name == "main");
        let want = match self.shallow(result) {
            Ty::NIL => Want::Discard,
            ty if self.is_unknown(ty) || (is_main && ty == Ty::INT) => Want::Result,
            ty => Want::Type(ty),
        };
        let body = self.in_frame(FrameKind::Function, result, |ck| {
            if let Some(frame) = ck.body.frames.last_mut() {
                (frame.last, frame.is_named_let) = (forms.last().cloned(), is_named_let);
            }
            ck.block_after(first, forms, want, span)
        });
        if is_main && self.shallow(result) == Ty::INT && self.shallow(body.ty) == Ty::NIL {
            return after(vec![body], Expr::int(0, span));
        }
        if want == Want::Discard { discard(body) } else { self.coerce(body, result) }
    }

    /// Runs the body as a function of its own, so that the checks follow a `return` too.
    fn with_postconditions(&mut self, header: &Header, body: Expr, result: Ty) -> Expr {
        let refined = header.result.filter(|form| self.refinement(form).is_some());
        if header.postconditions.is_empty() && refined.is_none() {
            return body;
        }
        let (span, ty) = (body.span, self.types.function(&[], result));
        let inner = Expr::new(ExprKind::Lambda(vec![], body.into()), ty, span);
        let mut value = Expr::new(ExprKind::CallValue(inner.into(), vec![]), result, span);
        if let Some(annotation) = refined {
            value = self.refined(value, annotation);
        }
        let local = self.bind("result".into(), result, false, span);
        let mut steps = vec![Expr::bind(local, value)];
        for test in &header.postconditions {
            steps.push(self.contract(test, "Postcondition failed", test.span));
        }
        after(steps, self.read(local, span))
    }

    /// A lambda's type: what it writes, else what is expected of it, else unknowns.
    fn lambda_type(&mut self, header: &Header, want: Want, span: Span) -> Res<(Vec<Ty>, Ty)> {
        let wanted = if let Want::Type(ty) = want { self.shallow(ty) } else { Ty::NIL };
        let expected = match self.types.kind(wanted) {
            TyKind::Fn(params, result) => Some((params.clone(), *result)),
            _ => None,
        };
        if let Some((params, _)) =
            expected.as_ref().filter(|(params, _)| params.len() != header.parameters.len())
        {
            let (has, shown) = (counted(header.parameters.len(), "parameter"), self.show(wanted));
            return Err(Diagnostic::error(
                span,
                format!("this function has {has}, but will be given {}", params.len()),
            )
            .with_help(format!("a `{shown}` is wanted here")));
        }
        let mut params = vec![];
        for (index, written) in header.parameters.iter().enumerate() {
            if written.rest || written.default.is_some() {
                return Err(Diagnostic::error(
                    written.span,
                    "only a top-level `defn` has default or `&` parameters",
                ));
            }
            params.push(match (&written.ty, &expected) {
                (Some(form), _) => self.type_of(form),
                (None, Some((params, _))) => params[index],
                (None, None) => self.platform.guess(self, written.name, written.span),
            });
        }
        let result = match (header.result, expected) {
            (Some(form), _) => self.type_of(form),
            (None, Some((_, result))) => result,
            (None, None) => self.platform.guess(self, Name::default(), span),
        };
        Ok((params, result))
    }

    fn lambda_at(&mut self, header: &Header, (params, result): &(Vec<Ty>, Ty), span: Span) -> Expr {
        let (locals, body) = self.function_like(header, params, *result, span);
        Expr::new(ExprKind::Lambda(locals, body.into()), self.types.function(params, *result), span)
    }

    pub(super) fn lambda(&mut self, form: Special) -> Res<Expr> {
        let header = header(form.args, form.span, true)?;
        let ty = self.lambda_type(&header, form.want, form.span)?;
        let lambda = self.lambda_at(&header, &ty, form.span);
        Ok(self.for_the_platform(&header, ty, form.want, form.span).unwrap_or(lambda))
    }

    /// A lambda that goes to the platform may be given floats, so it is checked again with the
    /// platform's type for each parameter that is an `int` only by inference.
    fn for_the_platform(
        &mut self,
        header: &Header,
        (mut params, mut result): (Vec<Ty>, Ty),
        want: Want,
        span: Span,
    ) -> Option<Expr> {
        let passed = self.platform.passed_type(self, want)?;
        let mut is_changed = false;
        for (param, written) in params.iter_mut().zip(&header.parameters) {
            if written.ty.is_none() && (self.is_unknown(*param) || self.shallow(*param) == Ty::INT)
            {
                (*param, is_changed) = (passed, true);
            }
        }
        if header.result.is_none() {
            result = self.platform.guess(self, Name::default(), span);
        }
        is_changed
            .then(|| self.attempt(|ck| Ok(ck.lambda_at(header, &(params, result), span))).ok())?
    }

    /// A `defn` in a body. A generic one is lifted to the module; any other is a closure.
    pub(super) fn local_function(&mut self, form: &Form) -> Res<Expr> {
        let (header, name) = (header_of(form, DefKind::Function)?, named_parts(form)?.1);
        let is_plain = header.parameters.iter().all(|param| !param.rest && param.default.is_none());
        if !(is_plain && header.type_variables.is_empty() && header.constraints.is_empty()) {
            self.declare(form);
            return Ok(Expr::nil(form.span));
        }
        let ty = self.lambda_type(&header, Want::Infer, form.span)?;
        let whole = self.types.function(&ty.0, ty.1);
        let local = self.bind(name.as_symbol().unwrap_or_default(), whole, false, name.span);
        self.body.refined.open_functions.push(local);
        let lambda = self.lambda_at(&header, &ty, form.span);
        self.body.refined.open_functions.retain(|&open| open != local);
        Ok(Expr::new(ExprKind::LetRec(vec![(local, lambda)]), Ty::NIL, form.span))
    }

    /// Values that are not functions are bound first; the functions see them and each other.
    pub(super) fn letrec(&mut self, form: Special) -> Res<Expr> {
        let Special { args, want, span, .. } = form;
        let (bindings, body) = args
            .split_first()
            .ok_or_else(|| malformed(span, "(letrec [name (fn ...) ...] body...)"))?;
        let bindings = self.bindings(bindings)?;
        // A value after the last function may call the functions.
        let group =
            bindings.iter().rposition(|binding| is_lambda(binding.value)).map_or(0, |at| at + 1);
        self.scoped(span, |ck| {
            let (mut items, mut functions) = (vec![], vec![]);
            for binding in bindings[..group].iter().filter(|binding| !is_lambda(binding.value)) {
                ck.bind_value(binding, &mut items)?;
            }
            for binding in &bindings[..group] {
                let Some(header) = lambda_header(binding.value).transpose()? else { continue };
                let want = binding.ty.map_or(Want::Infer, |form| Want::Type(ck.type_of(form)));
                let ty = ck.lambda_type(&header, want, binding.value.span)?;
                let whole = ck.types.function(&ty.0, ty.1);
                let local = ck.bind(binding.name()?, whole, false, binding.target.span);
                functions.push((local, header, ty, binding.value.span));
            }
            let outer = ck.body.refined.open_functions.len();
            ck.body.refined.open_functions.extend(functions.iter().map(|(local, ..)| local));
            let lambdas = functions
                .iter()
                .map(|(local, header, ty, span)| (*local, ck.lambda_at(header, ty, *span)));
            items.push(Expr::new(ExprKind::LetRec(lambdas.collect()), Ty::NIL, span));
            ck.body.refined.open_functions.truncate(outer);
            for binding in &bindings[group..] {
                ck.bind_value(binding, &mut items)?;
            }
            Ok(ck.block_after(items, body, want, span))
        })
    }

    /// A function of no arguments whose body is these forms, which nothing may jump out of.
    pub(super) fn thunk(
        &mut self,
        what: &'static str,
        forms: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        self.closure(&[], span, |ck, _| {
            let mut body =
                ck.in_frame(FrameKind::Apart(what), Ty::NIL, |ck| ck.block(forms, want, span));
            if let (Ty::NEVER, Want::Type(ty)) = (body.ty, want) {
                body = Expr::new(ExprKind::Block(vec![body]), ty, span);
            }
            Ok(body)
        })
    }
}
