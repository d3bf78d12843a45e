//! Signals, Callables and `await`, with their signatures checked where they are known.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::forms::Special;
use turmeric_compiler::checker::{Checker, Res, already_reported, counted};
use turmeric_compiler::declare::header::header;
use turmeric_engine_api::{Action, EngineType, HostOp, Receiver, VariantType, api};
use turmeric_ir::{Expr, ExprKind, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::calls::literal_text;
use super::crossing::Reception;
use super::host::{
    as_host, godot_spelling, operation, owning_instance, relabel, script_name, zero_bits,
};
use super::members::Access;
use super::script::Member;
use super::types::EngineKind;
use crate::prelude::*;

/// The index of the constructors `Signal(object, name)` and `Callable(object, name)`.
const FROM_OBJECT_AND_NAME: Action = Action::Construct { index: 2 };

#[ext(SignalsExt)]
pub(crate) impl Checker<'_> {
    fn named_on_object(&mut self, object: Expr, name: Name, ty: Ty, span: Span) -> Expr {
        let object = relabel(object, self.builtin_type(VariantType::Object));
        let name = self.text_literal(VariantType::StringName, &name, span);
        self.host(FROM_OBJECT_AND_NAME, vec![object, name], ty, span)
    }

    fn signal_of(&mut self, object: Expr, name: Name, params: &[Ty], span: Span) -> Expr {
        let ty = self.type_of_kind(EngineKind::TypedSignal, params);
        self.named_on_object(object, name, ty, span)
    }

    fn wants_callable(&mut self, want: Want) -> bool {
        matches!(want, Want::Type(ty) if self.as_builtin(ty) == Some(VariantType::Callable))
    }

    /// A method as a Callable, which equals every other of that object and name. Its parameters
    /// from `required` on may be left out, and are if the wanted signature has fewer.
    fn method_callable(
        &mut self,
        object: Expr,
        name: Name,
        (params, required, result): (&[Ty], usize, Ty),
        want: Want,
        span: Span,
    ) -> Expr {
        let wanted = if let Want::Type(ty) = want { self.known_signature(ty) } else { None };
        let count =
            wanted.map_or(params.len(), |(given, _)| given.len().clamp(required, params.len()));
        let signature = self.types.function(&params[..count], result);
        let ty = self.type_of_kind(EngineKind::TypedCallable, &[signature]);
        self.named_on_object(object, name, ty, span)
    }

    fn engine_method_reference(
        &mut self,
        object: Expr,
        method: &api::Method,
        access: Access,
    ) -> Res<Expr> {
        if method.is_vararg {
            let ty = self.builtin_type(VariantType::Callable);
            return Ok(self.named_on_object(object, access.name(), ty, access.span));
        }
        let params: Vec<Ty> =
            method.params.iter().map(|param| self.script_type(param.ty)).collect();
        let signature = (&params[..], method.required(), self.script_type(method.result));
        Ok(self.method_callable(object, access.name(), signature, access.want, access.span))
    }

    /// The parameters and result of a function, a typed Callable or a typed signal.
    fn known_signature(&mut self, ty: Ty) -> Option<(Vec<Ty>, Ty)> {
        let function = match self.kind_and_args(ty) {
            Some((EngineKind::TypedSignal, params)) => return Some((params.to_vec(), Ty::NIL)),
            Some((EngineKind::TypedCallable, args)) => args[0],
            _ => self.resolve(ty),
        };
        if let TyKind::Fn(params, result) = self.types.kind(function) {
            Some((params.to_vec(), *result))
        } else {
            None
        }
    }

    /// For a `(fn ...)` form, the type to want so that its unannotated parameters are `passed`.
    fn lambda_want(&mut self, form: &Form, passed: Ty) -> Option<Want> {
        let (_, rest) = form.as_call().filter(|(head, _)| *head == "fn" || *head == "λ")?;
        let (params, result) =
            (vec![passed; header(rest, form.span, true).ok()?.parameters.len()], self.fresh());
        Some(Want::Type(self.types.function(&params, result)))
    }

    /// A closure as a Callable.
    fn callable_of(&mut self, mut function: Expr) -> Expr {
        let (span, ty) = (function.span, self.builtin_type(VariantType::Callable));
        let settled = self.settle(function.ty);
        let Some((params, result)) = self.known_signature(settled) else {
            return self.fail(already_reported(span));
        };
        let crossing: Vec<EngineType> =
            params.iter().map(|&param| self.passing_type(param)).collect();
        let (returned, mut setup) = (self.passing_type(result), vec![]);
        match function.kind {
            ExprKind::Local(local) => self.body.notes().callables.push(local),
            _ => self.detach_from_instance(&mut function),
        }
        let closure = if params.iter().chain([&result]).all(|&part| self.passes_as_it_is(part)) {
            function
        } else {
            let outer: Vec<Ty> = crossing.iter().map(|&param| self.script_type(param)).collect();
            let called = self.called_temporary(function.ty, "", span);
            setup.push(Expr::bind(called, function));
            let function = self.read(called, span);
            let adapted = self.closure(&outer, span, |ck, args| {
                let mut reception = Reception::default();
                let receive = |(position, (arg, param))| {
                    let title = format!("argument {position} of this function");
                    ck.receive(&mut reception, arg, param, &title)
                };
                let args =
                    (1..).zip(args.into_iter().zip(params)).map(receive).collect::<Res<_>>()?;
                let call = Expr::new(ExprKind::CallValue(function.into(), args), result, span);
                let call = ck.passed(reception.around(call));
                Ok(if call.ty == Ty::NEVER {
                    Expr::new(ExprKind::Block(vec![call]), Ty::NIL, span)
                } else {
                    call
                })
            });
            adapted.unwrap_or_else(|fault| self.fail(fault))
        };
        let action = Action::Callable { params: crossing, result: returned };
        let op = HostOp {
            action,
            params: vec![EngineType::Closure, EngineType::Instance],
            result: EngineType::Builtin(VariantType::Callable),
        };
        let instance = self.current_instance(span);
        after(setup, operation(op, vec![closure, instance], ty, span))
    }

    /// Does the same for each lambda in a function that reached `callable_of` through variables.
    fn detach_named_callables(&mut self, expr: &mut Expr) {
        if self.body.notes().callables.is_empty() {
            return;
        }
        // From the end, since a variable is used after it is bound.
        let bound: Vec<(LocalId, &mut Expr)> = match &mut expr.kind {
            ExprKind::Block(items) => {
                return items.iter_mut().rev().for_each(|item| self.detach_named_callables(item));
            }
            ExprKind::Let(local, value) => vec![(*local, value)],
            ExprKind::LetRec(group) => group.iter_mut().map(|(it, value)| (*it, value)).collect(),
            ExprKind::Assign(target, value) if let ExprKind::Local(local) = target.kind => {
                vec![(local, value)]
            }
            _ => vec![],
        };
        for (local, value) in bound {
            match value.kind {
                _ if !self.body.notes().callables.contains(&local) => {}
                ExprKind::Local(earlier) => self.body.notes().callables.push(earlier),
                _ => self.detach_from_instance(value),
            }
        }
        expr.for_each_child_mut(|child| self.detach_named_callables(child));
    }

    /// Awaiting and making a Callable name the instance, but are no use of `self`. In a lambda that
    /// has no other they ask the host for it, so that the lambda does not capture it.
    fn detach_from_instance(&mut self, lambda: &mut Expr) {
        fn names_in_passing(expr: &Expr) -> bool {
            let is_host = matches!(expr.kind, ExprKind::Host(..));
            as_host(expr).is_some_and(|(op, _)| {
                is_host && matches!(op.action, Action::Await | Action::Callable { .. })
            })
        }
        fn uses(expr: &Expr, instance: LocalId) -> bool {
            match &expr.kind {
                ExprKind::Local(local) => *local == instance,
                ExprKind::Host(_, operands) if names_in_passing(expr) => {
                    uses(&operands[0], instance)
                }
                _ => {
                    let mut found = false;
                    expr.for_each_child(|child| found = found || uses(child, instance));
                    found
                }
            }
        }
        fn replace(expr: &mut Expr, instance: LocalId, current: &Expr) {
            match expr.kind {
                ExprKind::Local(local) if local == instance => {
                    *expr = Expr { span: expr.span, ..current.clone() }
                }
                _ => expr.for_each_child_mut(|child| replace(child, instance, current)),
            }
        }
        if matches!(lambda.kind, ExprKind::Lambda(..))
            && let Expr { kind: ExprKind::Local(instance), ty, span } =
                self.current_instance(lambda.span)
            && !uses(lambda, instance)
        {
            replace(lambda, instance, &self.host(Action::CurrentInstance, vec![], ty, span));
        }
    }

    /// A Callable as a function of type `to`.
    fn function_of(&mut self, callable: Expr, to: Ty) -> Res<Expr> {
        let (span, mut setup) = (callable.span, vec![]);
        let (params, result) = self.known_signature(to).ok_or_else(|| already_reported(span))?;
        let called = self.called_temporary(callable.ty, "", span);
        setup.push(Expr::bind(called, callable));
        let callable = self.read(called, span);
        let function = self.closure(&params, span, |ck, args| {
            let call = ck.engine_call_value(
                callable,
                args.into_iter().map(Arg::Done).collect(),
                Want::Type(result),
                span,
            )?;
            Ok(ck.coerce(call, result))
        })?;
        Ok(after(setup, function))
    }

    fn engine_is_callable(&mut self, ty: Ty) -> bool {
        self.as_builtin(ty) == Some(VariantType::Callable)
    }

    fn engine_call_value(
        &mut self,
        callee: Expr,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let (args, result) = match self.known_signature(callee.ty) {
            Some((params, result)) => {
                (self.passed_arguments("this method", &params, args, span)?, result)
            }
            None => (args, self.dynamic_result(want, span)),
        };
        Ok(self.call_dynamic(callee, "call", args, result, span))
    }

    /// Arguments for a script's signal or method, checked against its parameters.
    fn passed_arguments(
        &mut self,
        what: &str,
        params: &[Ty],
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        if args.len() != params.len() {
            let types: Vec<String> = params.iter().map(|&param| self.show(param)).collect();
            let message = format!(
                "{what} takes {}, but is given {}",
                counted(params.len(), "argument"),
                args.len()
            );
            return Err(Diagnostic::error(span, message)
                .with_help(format!("its parameters are `[{}]`", types.join(" "))));
        }
        Ok(args
            .into_iter()
            .zip(params)
            .map(|(arg, &param)| Arg::Done(self.check_arg(arg, param)))
            .collect())
    }

    /// The handler that a signal's `connect`, `disconnect` or `is_connected` is given.
    fn handler_for(&mut self, method: &api::Method, handler: Arg, params: &[Ty]) -> Res<Expr> {
        if method.name == "connect" {
            return self.signal_handler(handler, params);
        }
        if let Ok(checked) = self.attempt(|ck| ck.signal_handler(handler.clone(), params)) {
            return Ok(checked);
        }
        // The engine finds a connection by its method alone, whatever arguments were bound to that.
        let callable = self.builtin_type(VariantType::Callable);
        Ok(self.check_arg(handler, callable))
    }

    /// What is connected to a signal with these parameters, as a Callable.
    fn signal_handler(&mut self, handler: Arg, params: &[Ty]) -> Res<Expr> {
        let (span, expected) = (handler.span(), self.types.function(params, Ty::NIL));
        let value = match handler {
            Arg::Form(form) if self.lambda_want(&form, Ty::NIL).is_some() => {
                self.expr(&form, Want::Type(expected))
            }
            Arg::Form(form) => {
                let want = Want::Type(self.type_of_kind(EngineKind::TypedCallable, &[expected]));
                self.expr(&form, want)
            }
            Arg::Done(value) => value,
        };
        if let Some((takes, _)) = self.known_signature(value.ty) {
            let fits = takes.len() == params.len()
                && params
                    .iter()
                    .zip(&takes)
                    .all(|(&given, &taken)| self.try_coerce(zero_bits(given, span), taken).is_ok());
            if !fits {
                let [takes, gives] = [&takes[..], params].map(|types| {
                    types.iter().map(|&ty| self.show(ty)).collect::<Vec<_>>().join(" ")
                });
                return Err(Diagnostic::error(
                    span,
                    format!("this handler takes `[{takes}]`, but the signal gives `[{gives}]`"),
                )
                .with_help("a handler has one parameter for each of the signal's arguments"));
            }
        }
        let callable = self.builtin_type(VariantType::Callable);
        Ok(self.coerce(value, callable))
    }

    /// Checks the arguments of a method of a typed signal or Callable against its signature.
    fn with_known_signature(
        &mut self,
        ty: Ty,
        method: &api::Method,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        let (params, _) = self.known_signature(ty).ok_or_else(|| already_reported(span))?;
        let passed = match method.name {
            "connect" | "disconnect" | "is_connected" if !args.is_empty() => {
                let handler = self.handler_for(method, args.remove(0), &params)?;
                args.insert(0, Arg::Done(handler));
                return Ok(args);
            }
            "call" | "call_deferred" | "rpc" => 0,
            "rpc_id" => 1.min(args.len()),
            _ => return Ok(args),
        };
        // The method may have defaults, so only too many arguments are sure to be wrong.
        let given = args.split_off(passed);
        let count = given.len().min(params.len());
        args.extend(self.passed_arguments("this method", &params[..count], given, span)?);
        Ok(args)
    }

    fn emit_signal(&mut self, signal: Expr, args: Vec<Arg>, span: Span) -> Res<Expr> {
        let (params, _) = self.known_signature(signal.ty).ok_or_else(|| already_reported(span))?;
        let named = as_host(&signal).filter(|(op, _)| op.action == FROM_OBJECT_AND_NAME);
        let args = match named {
            Some((_, operands)) => self.refined_emission_of(operands, args, span)?,
            None => args,
        };
        let mut args = self.passed_arguments("this signal", &params, args, span)?;
        let emit = self
            .api()
            .builtin(VariantType::Object)
            .method("emit_signal")
            .ok_or_else(|| already_reported(span))?;
        match as_host(&signal).filter(|(op, _)| op.action == FROM_OBJECT_AND_NAME) {
            Some((_, [object, name])) => {
                args.insert(0, Arg::Done(name.clone()));
                self.call_engine_method(
                    emit,
                    Some(object.clone()),
                    Receiver::First,
                    args,
                    Want::Discard,
                    span,
                )
            }
            _ => Ok(self.call_dynamic(signal, "emit", args, Ty::NIL, span)),
        }
    }

    /// The parameters of the signal that objects of a type are known to have.
    fn signal_parameters(&mut self, ty: Ty, name: Name, span: Span) -> Res<Option<Vec<Ty>>> {
        let Some(class) = self.as_object(ty) else { return Ok(None) };
        if let Some(Member::Signal(signal)) = self.script_signal(class, name, span)? {
            return Ok(Some(signal.params.iter().map(|(_, ty)| *ty).collect()));
        }
        let params = self.native_class(class.class).signal(&name);
        Ok(params.map(|params| params.iter().map(|param| self.script_type(param.ty)).collect()))
    }

    /// Checks `emit-signal`, `connect` and their kin where they name a signal by a literal.
    fn with_checked_signal(
        &mut self,
        object: &Expr,
        method: &api::Method,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        let emits = method.name == "emit_signal";
        let connects =
            matches!(method.name, "connect" | "disconnect" | "is_connected") && args.len() > 1;
        let Some(written) = args
            .first()
            .and_then(literal_text)
            .filter(|_| method.class.name == "Object" && (emits || connects))
        else {
            return Ok(args);
        };
        let (written, at) = (written.to_string(), args[0].span());
        let Some(params) = self.signal_parameters(object.ty, godot_spelling(&written), span)?
        else {
            // Another object may be of a class that has more signals, but a script knows its own.
            let own = self.as_object(object.ty).filter(|class| {
                emits && class.script.is_some() && owning_instance(object).is_some()
            });
            let Some(class) = own else { return Ok(args) };
            let signals = self
                .object_symbols(class)
                .into_iter()
                .filter(|symbol| symbol.kind == turmeric_compiler::SymbolKind::Signal);
            return Err(Diagnostic::error(at, format!("this script has no signal `{written}`"))
                .with_help("declare it in `:signals`")
                .suggesting(&written, signals.map(|symbol| script_name(&symbol.name))));
        };
        if emits {
            let given = self.refined_emission(object.ty, &written, args.split_off(1), span)?;
            args.extend(self.passed_arguments(
                &format!("the signal `{written}`"),
                &params,
                given,
                span,
            )?);
        } else {
            args[1] = Arg::Done(self.handler_for(method, args[1].clone(), &params)?);
        }
        Ok(args)
    }

    fn engine_await(&mut self, awaited: &Form, span: Span) -> Res<Expr> {
        let form = match self.standard_call(awaited) {
            Some(("->", args)) => {
                self.threaded(Special { name: "->", args, want: Want::Infer, span: awaited.span })?
            }
            _ => awaited.clone(),
        };
        let outer = self.world.engine_mut().awaited.replace((form.span, false));
        let value = self.infer(&form);
        let is_method = std::mem::replace(&mut self.world.engine_mut().awaited, outer)
            .is_some_and(|(_, taken)| taken);
        let result = match self.kind_and_args(value.ty) {
            Some((EngineKind::TypedSignal, params)) => match params[..] {
                [] => Ty::NIL,
                [only] => only,
                _ => self.builtin_type(VariantType::Array),
            },
            Some((
                EngineKind::Variant | EngineKind::Handle | EngineKind::Builtin(VariantType::Signal),
                _,
            )) => self.variant_type(),
            _ if is_method && self.library_args(value.ty, "Future").is_none() => {
                return Ok(value);
            }
            Some((kind, _)) => {
                let help = if kind == EngineKind::TypedCallable {
                    "call the method: `(await (method))`"
                } else {
                    "wait for one of an object's signals, as in `(await timer.timeout)`"
                };
                return Err(Diagnostic::error(
                    awaited.span,
                    format!("`await` takes a signal or a task, not a `{}`", self.show(value.ty)),
                )
                .with_help(help));
            }
            None if value.ty == Ty::NIL && matches!(value.kind, ExprKind::Local(_)) => {
                return Err(Diagnostic::error(
                    awaited.span,
                    "this variable holds nothing to wait for",
                )
                .with_help("a task is awaited where it is called: `(await (method))`"));
            }
            // A function that awaits has already suspended its caller, and gives nothing more.
            None if value.ty == Ty::NIL => return Ok(value),
            None => return self.await_future(value, span),
        };
        let (variant, operands) =
            (self.variant_type(), vec![self.pack_variant(value), self.current_instance(span)]);
        let op = HostOp {
            action: Action::Await,
            params: vec![EngineType::Variant, EngineType::Instance],
            result: EngineType::Future,
        };
        let future = operation(op, operands, self.library_type("Future", &[variant], span)?, span);
        let value = self.await_future(future, span)?;
        let value = Expr { ty: self.resolve(value.ty), ..value };
        Ok(self.unpack(value, result))
    }
}
