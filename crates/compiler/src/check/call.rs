//! Calls: applying what a head means with too few, enough or too many arguments.

use turmeric_ir::{Callee, Expr, ExprKind, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::after;
use super::expr::Want;
use super::forms::Special;
use super::operators::Operator;
use crate::checker::{Checker, Res, already_reported, counted};
use crate::declare::header::check_count;
use crate::declare::signature::Signature;
use crate::platform::Inferred;
use crate::resolve::{GlobalCall, Head, plain};
use crate::world::{DefId, DefKind, Namespace};

/// An argument, which may have been checked already to decide what is being called.
#[derive(Clone)]
pub enum Arg {
    Form(Form),
    Done(Expr),
}

impl Arg {
    pub fn all(forms: &[Form]) -> Vec<Arg> {
        forms.iter().cloned().map(Arg::Form).collect()
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Form(form) => form.span,
            Self::Done(expr) => expr.span,
        }
    }
}

impl Checker<'_> {
    pub fn call(&mut self, form: &Form, head: &Form, args: &[Form], want: Want) -> Res<Expr> {
        let span = form.span;
        let Some(name) = head.as_symbol() else {
            let callee = self.infer(head);
            return self.call_value(callee, Arg::all(args), want, span);
        };
        match self.resolve_head(name, args.len(), head.span)? {
            Head::Special(entry) => {
                let checked = (entry.check)(self, Special { name: plain(name), args, want, span });
                checked.map_err(|fault| {
                    if entry.reserved { self.explain_reserved(name, fault) } else { fault }
                })
            }
            Head::Macro(def) => {
                self.expanding(def, form, |ck, expansion| ck.conform(expansion, want))
            }
            Head::Own { method, function } => {
                self.call_own([method, function], head.span, Arg::all(args), want, span)
            }
            Head::Member(call) => call(self, args, want, span),
            Head::Operator(operator) => self.operator(operator, args, span),
            Head::Dot(member) => self.member(member, head.span, args, want, span),
            Head::Library(def, None) => {
                self.note_def(head.span, def);
                self.call_def(def, Arg::all(args), want, span)
            }
            Head::Library(def, Some(other)) => {
                self.call_either((def, other), head, args, want, span)
            }
            Head::Global(call) => call(self, Arg::all(args), want, span),
            Head::Path(path) => {
                let items = path.children().iter().chain(args).cloned();
                Ok(self.expr(&Form::list(items, span), want))
            }
            Head::Definition => Ok(self.block(std::slice::from_ref(form), want, span)),
            Head::Local | Head::Value => {
                let callee = self.infer(head);
                if callee.ty == Ty::ERROR && Self::is_foreign_syntax(name) {
                    return Ok(callee);
                }
                self.call_value(callee, Arg::all(args), want, span)
            }
        }
    }

    /// Adds to a special form's fault that the script's own function of its name was not called.
    fn explain_reserved(&mut self, name: Name, fault: Diagnostic) -> Diagnostic {
        let local =
            self.body.scope.get(name).filter(|&local| self.is_callable(self.local(local).ty));
        let defs = &self.world[self.body.module].defs;
        self.spend(defs.len() / 8);
        let def = [Namespace::Value, Namespace::Method, Namespace::Macro]
            .iter()
            .find_map(|&namespace| self.lookup_own(namespace, name))
            .or_else(|| {
                defs.iter()
                    .copied()
                    .find(|&def| self.world[def].name == name && self.is_method(def))
            });
        let (at, remedy) = match (local, def) {
            (Some(local), _) => (self.local(local).span, "rename yours".into()),
            (_, Some(def)) if self.is_method(def) => {
                (self.world[def].span, format!("call the method as `(self.{name} ...)`"))
            }
            (_, Some(def)) => (self.world[def].span, "rename yours".into()),
            (None, None) => return fault,
        };
        fault
            .with_note(at, format!("this `{name}` is not the one that is called"))
            .with_help(format!("`({name} ...)` is always the special form; {remedy}"))
    }

    pub(crate) fn is_callable(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        matches!(self.types.kind(ty), TyKind::Fn(..) | TyKind::Forall(_) | TyKind::Infer(_))
            || self.library_args(ty, "Cont").is_some()
            || self.platform.is_callable(self, ty)
    }

    /// Where a script has a method and a function of one name, the method wins if its class has
    /// an instance for the first argument.
    pub(super) fn call_own(
        &mut self,
        own: [Option<DefId>; 2],
        head: Span,
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let def = match (own, args.first_mut()) {
            ([Some(method), Some(function)], Some(first)) => {
                let value = self.infer_arg(first.clone());
                let class = self.world[method].parent;
                let fits = class.is_some_and(|class| self.has_instance(class, value.ty, span));
                *first = Arg::Done(value);
                if fits { method } else { function }
            }
            ([method, function], _) => function.or(method).ok_or_else(|| already_reported(span))?,
        };
        self.note_def(head, def);
        self.call_def(def, args, want, span)
    }

    /// Calls the library's function, or the platform's of the same name if the library's refuses.
    fn call_either(
        &mut self,
        (def, other): (DefId, GlobalCall),
        head: &Form,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let check_early = |form: &Form| match self.needs_context(form) {
            true => Arg::Form(form.clone()),
            false => Arg::Done(self.infer_arg(Arg::Form(form.clone()))),
        };
        let args: Vec<Arg> = args.iter().map(check_early).collect();
        let fits = self.signature(def).is_none_or(|signature| {
            args.len() >= signature.required()
                && (signature.rest.is_some() || args.len() <= signature.params.len())
        });
        if !fits {
            return other(self, args, want, span);
        }
        match self.attempt(|ck| ck.call_def(def, args.clone(), want, span)) {
            Ok(call) => {
                self.note_def(head.span, def);
                Ok(call)
            }
            Err(fault) => self.attempt(|ck| other(ck, args, want, span)).map_err(|_| fault),
        }
    }

    /// Calls a function or method of the library's, whatever the script has named so.
    pub fn call_library(&mut self, name: &str, args: Vec<Arg>, span: Span) -> Res<Expr> {
        let def = self
            .library_def(Namespace::Value, name, span)
            .or_else(|_| self.library_def(Namespace::Method, name, span))?;
        self.call_def(def, args, Want::Infer, span)
    }

    /// A call of one of the library's helpers, which cannot fail to fit.
    pub fn helper(&mut self, name: &str, args: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let call = self.call_library(name, args.into_iter().map(Arg::Done).collect(), span);
        call.unwrap_or_else(|fault| self.fail(fault))
    }

    /// A function's signature with new unknowns for its type parameters, and those unknowns.
    pub fn instantiate(&mut self, def: DefId, span: Span) -> Res<(Signature, Vec<Ty>)> {
        let general = self.signature(def).ok_or_else(|| already_reported(span))?;
        self.spend(general.generics.len() + general.params.len() + general.constraints.len());
        let type_args: Vec<Ty> = general.generics.iter().map(|_| self.fresh()).collect();
        let mut signature = general.map_types(|ty| self.types.substitute(ty, &type_args));
        for constraint in std::mem::take(&mut signature.constraints) {
            // Instance heads say which slot of a type a higher-kinded variable leaves free.
            if self.class(constraint.class).is_some_and(|class| class.params[0].arity > 0) {
                self.instances_for(constraint.class, Ty::HOLE);
            }
            self.oblige(constraint, span);
        }
        Ok((signature, type_args))
    }

    pub fn call_def(
        &mut self,
        def: DefId,
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        if matches!(self.world[def].kind, DefKind::Global | DefKind::Dynamic | DefKind::Constant(_))
        {
            let callee = self.def_value(def, Want::Infer, span)?;
            return self.call_value(callee, args, want, span);
        }
        let def = self.platform.version_for(self, def, &mut args);
        let (signature, type_args) = self.instantiate(def, span)?;
        let mut setup = vec![];
        if let DefKind::Constructor(_) = self.world[def].kind {
            args = self.by_keyword(def, &signature, args, &mut setup, span)?;
        }
        let params: Vec<Ty> = signature.params.iter().map(|param| param.ty).collect();
        let required = signature.required();
        if args.len() < required {
            if signature.rest.is_some() || !self.may_curry(args.len(), want) {
                return Err(self.wrong_count(def, args.len(), span));
            }
            let params = self.platform.named_parameters(self, def, params, span);
            let given = self.arguments(&params, args);
            return self.curry(given, &params[..required], span, |ck, args| {
                let args = ck.with_defaults(def, &signature, args);
                Ok(ck.emit_call(def, type_args, args, signature.result, span))
            });
        }
        let mut extra = args.split_off(args.len().min(signature.fixed().len()));
        if let (Want::Type(wanted), true) = (want, extra.is_empty() || signature.rest.is_some()) {
            self.expect_result(signature.result, wanted);
        }
        let values = match signature.rest {
            Some(element) => self.arguments_with_rest(
                def,
                &signature,
                element,
                args,
                std::mem::take(&mut extra),
                span,
            )?,
            None => {
                let values = self.arguments(&params, args);
                self.with_defaults(def, &signature, values)
            }
        };
        self.solve_pending();
        let spoiled = !type_args.is_empty() && values.iter().any(|value| value.ty == Ty::ERROR);
        let result = if spoiled { Ty::ERROR } else { signature.result };
        let mut call = after(setup, self.emit_call(def, type_args, values, result, span));
        call.ty = self.platform.inferred_type(self, Inferred::Result(def), call.ty);
        if !extra.is_empty() && !self.is_callable(call.ty) && call.ty != Ty::ERROR {
            return Err(self.wrong_count(def, params.len() + extra.len(), span));
        }
        if extra.is_empty() { Ok(call) } else { self.call_value(call, extra, want, span) }
    }

    /// Too few arguments give a function, which is of no use unless one may be wanted.
    fn may_curry(&mut self, given: usize, want: Want) -> bool {
        given > 0
            && match want {
                Want::Discard => false,
                Want::Type(ty) => ty == Ty::ANY || self.is_callable(ty),
                Want::Infer | Want::Result => true,
            }
    }

    fn wrong_count(&mut self, def: DefId, given: usize, span: Span) -> Diagnostic {
        let Some(signature) = self.signature(def) else { return already_reported(span) };
        let (name, least, most) =
            (self.world[def].name, signature.required(), signature.params.len());
        let takes = match signature.rest {
            Some(_) => format!("at least {}", counted(least, "argument")),
            None if least == most => counted(least, "argument"),
            None => format!("{least} to {most} arguments"),
        };
        let shown = signature.map_types(|ty| self.resolve(ty)).parameter_texts(self.types);
        let help = match self.lookup_library(Namespace::Value, "println".into()) == Some(def) {
            true => "`print` takes any number of values".into(),
            false => format!("its parameters are `[{}]`", shown.join(" ")),
        };
        Diagnostic::error(span, format!("`{name}` takes {takes}, but is given {given}"))
            .with_help(help)
    }

    /// A function of the parameters after those `given`, which are evaluated now.
    fn curry(
        &mut self,
        given: Vec<Expr>,
        params: &[Ty],
        span: Span,
        call: impl FnOnce(&mut Self, Vec<Expr>) -> Res<Expr>,
    ) -> Res<Expr> {
        let mut setup = vec![];
        let mut args: Vec<Expr> =
            given.into_iter().map(|arg| self.hoist(arg, &mut setup)).collect();
        let lambda = self.closure(&params[args.len()..], span, |ck, rest| {
            args.extend(rest);
            call(ck, args)
        })?;
        Ok(after(setup, lambda))
    }

    /// A call with every argument, already converted.
    pub fn emit_call(
        &mut self,
        def: DefId,
        type_args: Vec<Ty>,
        args: Vec<Expr>,
        result: Ty,
        span: Span,
    ) -> Expr {
        let (result, args) = (self.resolve(result), self.enforce_stored(def, args));
        let kind = match self.world[def].kind {
            DefKind::Intrinsic(intrinsic) => ExprKind::Intrinsic(intrinsic, args),
            DefKind::Native(name) => ExprKind::Native(name, args),
            DefKind::Constructor(variant) => return self.construct(variant, args, result, span),
            _ => ExprKind::Call(Callee { id: def.into(), type_args }, args),
        };
        self.enforce_changed(def, Expr::new(kind, result, span))
    }

    /// A function, constructor or method that is named and not called.
    pub(super) fn function_value(&mut self, def: DefId, want: Want, span: Span) -> Res<Expr> {
        let def = self.platform.version_wanted(self, def, want, span);
        let (signature, type_args) = self.instantiate(def, span)?;
        let wanted = if let Want::Type(ty) = want { self.shallow(ty) } else { Ty::NIL };
        let arity = if let TyKind::Fn(params, _) = self.types.kind(wanted) {
            Some(params.len())
        } else {
            None
        };
        let (kind, params) =
            (self.world[def].kind, Vec::from_iter(signature.params.iter().map(|param| param.ty)));
        if matches!(kind, DefKind::Constructor(_)) && params.is_empty() && arity.is_none() {
            return Ok(self.emit_call(def, type_args, vec![], signature.result, span));
        }
        if let (Some(element), Some(arity)) = (signature.rest, arity) {
            let mut types: Vec<Ty> = signature.fixed().iter().map(|param| param.ty).collect();
            types.resize(arity.max(signature.required()), element);
            return self.closure(&types, span, |ck, args| {
                ck.call_def(def, args.into_iter().map(Arg::Done).collect(), Want::Infer, span)
            });
        }
        let taken =
            arity.map_or(params.len(), |arity| arity.clamp(signature.required(), params.len()));
        if taken == params.len()
            && matches!(kind, DefKind::Function | DefKind::Method | DefKind::Made)
        {
            let params = self.platform.named_parameters(self, def, params, span);
            let ty = self.types.function(&params, signature.result);
            return Ok(Expr::new(
                ExprKind::Function(Callee { id: def.into(), type_args }),
                ty,
                span,
            ));
        }
        self.closure(&params[..taken], span, |ck, args| {
            let args = ck.with_defaults(def, &signature, args);
            Ok(ck.emit_call(def, type_args, args, signature.result, span))
        })
    }

    /// Calls a closure or a continuation.
    pub fn call_value(
        &mut self,
        callee: Expr,
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let mut ty = self.known(callee.ty);
        if self.is_unknown(ty) {
            check_count(args.len(), "arguments", span)?;
            let params: Vec<Ty> = args.iter().map(|_| self.fresh()).collect();
            let result = self.fresh();
            let function = self.types.function(&params, result);
            self.unify(ty, function);
            ty = function;
        }
        let (params, result) = match self.types.kind(ty).clone() {
            TyKind::Fn(params, result) => (params, result),
            TyKind::Forall(_) => return self.call_polymorphic(callee, args, span),
            TyKind::Error | TyKind::Never => {
                args.into_iter().for_each(|arg| drop(self.check_arg(arg, Ty::ERROR)));
                return Ok(callee);
            }
            _ if self.library_args(ty, "Cont").is_some() => return self.resume(callee, args, span),
            _ if self.platform.is_callable(self, ty) => {
                return self.platform.call_value(self, callee, args, want, span);
            }
            _ => {
                let is_operator = |arg: &Arg| matches!(arg, Arg::Form(form) if form.as_symbol().is_some_and(|name| Operator::named(&name).is_some()));
                let help = if args.first().is_some_and(is_operator) {
                    "the operator comes first, as in `(+ a b)`, or in braces between: `{a + b}`"
                } else if args.len() == 1 && self.library_args(ty, "Vec").is_some() {
                    "read an element with `(at collection index)`"
                } else {
                    "the first thing in round brackets is called; `[a b]` makes a vector"
                };
                let message = format!("a value of type `{}` cannot be called", self.show(ty));
                return Err(Diagnostic::error(callee.span, message).with_help(help));
            }
        };
        let given = args.len();
        let wrong_count = |ck: &mut Self| {
            let takes = counted(params.len(), "argument");
            Diagnostic::error(span, format!("this function takes {takes}, but is given {given}"))
                .with_help(format!("its type is `{}`", ck.show(ty)))
        };
        let invoke =
            |callee: Expr, args| Expr::new(ExprKind::CallValue(callee.into(), args), result, span);
        if given < params.len() {
            if !self.may_curry(given, want) {
                return Err(wrong_count(self));
            }
            let mut setup = vec![];
            let (callee, values) = (self.hoist(callee, &mut setup), self.arguments(&params, args));
            return Ok(after(
                setup,
                self.curry(values, &params, span, |_, args| Ok(invoke(callee, args)))?,
            ));
        }
        let extra = args.split_off(params.len());
        let call = invoke(callee, self.arguments(&params, args));
        match extra.is_empty() {
            true => Ok(call),
            false if self.is_callable(result) => self.call_value(call, extra, want, span),
            false => Err(wrong_count(self)),
        }
    }
}
