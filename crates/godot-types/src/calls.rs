//! Calls of the engine's methods, with their arguments checked and their defaults filled in.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, counted};
use turmeric_engine_api::{Action, EngineType, ObjectType, Receiver, VariantType, api};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, Span};

use super::host::{as_receiver, godot_spelling, script_name};
use super::symbols::parameter_texts;
use crate::prelude::*;

/// Methods whose result only the scene knows the class of. Its members are found at run time.
const SCENE_TYPED: [&str; 5] =
    ["get_node", "get_node_or_null", "find_child", "instantiate", "load"];

/// The fault of a call with too few or too many arguments. `most` is absent if there is no limit.
pub(crate) fn wrong_count(
    name: &str,
    least: usize,
    most: Option<usize>,
    given: usize,
    span: Span,
) -> Diagnostic {
    let takes = match most {
        None => format!("at least {}", counted(least, "argument")),
        Some(most) if most == least => counted(least, "argument"),
        Some(most) => format!("{least} to {most} arguments"),
    };
    Diagnostic::error(span, format!("`{name}` takes {takes}, but is given {given}"))
}

/// The text of an argument that is a literal string or keyword.
pub(crate) fn literal_text(arg: &Arg) -> Option<&str> {
    match arg {
        Arg::Form(form) => form.as_str().or_else(|| Some(form.as_keyword()?.as_str())),
        Arg::Done(Expr {
            kind: turmeric_ir::ExprKind::Literal(turmeric_ir::Literal::Str(text)),
            ..
        }) => Some(text),
        Arg::Done(_) => None,
    }
}

#[ext(CallsExt)]
pub(crate) impl Checker<'_> {
    /// An argument whose parameter, if any, takes every type. Literals become the engine's.
    fn loose_argument(&mut self, arg: Arg) -> Expr {
        match arg {
            Arg::Form(form) if self.needs_context(&form) => {
                let variant = self.variant_type();
                let want = self.lambda_want(&form, variant).unwrap_or(Want::Type(variant));
                self.expr(&form, want)
            }
            other => self.infer_arg(other),
        }
    }

    fn loose_arguments(&mut self, args: impl IntoIterator<Item = Arg>) -> Vec<Expr> {
        args.into_iter().map(|arg| self.loose_argument(arg)).collect()
    }

    /// An argument as exactly the type of its parameter. `passed` is what the engine will give to
    /// a function, for its parameters that have no written type.
    fn engine_argument(&mut self, arg: Arg, ty: Ty, passed: Ty) -> Expr {
        let mut value = match arg {
            Arg::Form(form) => {
                let want = self.lambda_want(&form, passed).unwrap_or(Want::Type(ty));
                self.expr(&form, want)
            }
            Arg::Done(value) => value,
        };
        value.ty = self.known(value.ty);
        if self.types.as_num(value.ty).is_some() {
            value = self.crossing(value);
        }
        self.coerce(value, ty)
    }

    fn check_count(&mut self, method: &api::Method, given: usize, span: Span) -> Res<()> {
        let name = script_name(method.name);
        if method.uses_pointers {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` works on raw pointers, which scripts do not have"),
            ));
        }
        if method.takes(given) {
            return Ok(());
        }
        let (least, most) = (method.required(), (!method.is_vararg).then_some(method.params.len()));
        let newer = self.api().newer_with(|api| {
            let later = api.class(method.class.name).and_then(|class| class.method(method.name));
            later.is_some_and(|later| later.taking(given).takes(given))
        });
        let help = format!("its parameters are `[{}]`", parameter_texts(&method.params).join(" "));
        Err(wrong_count(&name, least, most, given, span).with_help(newer.unwrap_or(help)))
    }

    /// Every argument of a call: the fixed ones at their exact types, then any others.
    fn method_arguments(
        &mut self,
        method: &api::Method,
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Expr>> {
        self.check_count(method, args.len(), span)?;
        let (mut args, mut values, variant) = (args.into_iter(), vec![], self.variant_type());
        for param in &method.params {
            let ty = self.script_type(param.ty);
            let arg = match (args.next(), &param.default) {
                (Some(arg), _) if param.ty == EngineType::Variant => {
                    Arg::Done(self.loose_argument(arg))
                }
                (Some(arg), _) if names_member(param) => member_name_argument(arg),
                (Some(arg), _) => self.action_argument(method, param, arg),
                (None, Some(default)) => Arg::Done(self.constant_expr(default, span)),
                (None, None) => break,
            };
            values.push(self.engine_argument(arg, ty, variant));
        }
        for arg in args {
            let value = self.loose_argument(arg);
            values.push(self.crossing(value));
        }
        Ok(values)
    }

    /// Calls a method of an engine class. `object` is absent for a singleton or a static method.
    fn call_engine_method(
        &mut self,
        method: &'static api::Method,
        object: Option<Expr>,
        receiver: Receiver,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let method = method.taking(args.len());
        let values = self.method_arguments(method, args, span)?;
        Ok(self.emit_engine_method(method, object, receiver, values, want, span))
    }

    fn emit_engine_method(
        &mut self,
        method: &'static api::Method,
        object: Option<Expr>,
        receiver: Receiver,
        mut values: Vec<Expr>,
        want: Want,
        span: Span,
    ) -> Expr {
        let (class, name, hash) = (method.class.name.into(), method.name.into(), method.hash);
        let (mut setup, receiver) =
            (vec![], if method.is_static { Receiver::Static } else { receiver });
        match object {
            Some(object) if method.is_static => setup.push(object),
            Some(object) => values.insert(0, as_receiver(object)),
            None => {}
        }
        let result = match method.result {
            EngineType::Object(class) if SCENE_TYPED.contains(&method.name) => {
                self.open_object_type(class)
            }
            _ if method.is_vararg && want == Want::Discard => Ty::NIL,
            other => self.script_type(other),
        };
        let action = match method.result {
            _ if method.is_vararg => Action::VarargMethod { class, name, hash, receiver },
            EngineType::Object(object) => Action::Method {
                class,
                name,
                hash,
                receiver,
                counted: self.native_class(object.class).is_counted(),
            },
            _ => Action::Method { class, name, hash, receiver, counted: false },
        };
        turmeric_compiler::check::body::after(setup, self.host(action, values, result, span))
    }

    /// Calls a method that the API description is known to have.
    fn call_known(
        &mut self,
        class: &str,
        name: &str,
        object: Option<Expr>,
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        let method = self.api().class(class).and_then(|class| class.method(name));
        let method = method.ok_or_else(|| {
            Diagnostic::error(span, format!("the engine has no `{class}/{name}`"))
        })?;
        let receiver =
            if object.is_some() { Receiver::First } else { Receiver::Singleton(class.into()) };
        self.call_engine_method(method, object, receiver, args, Want::Infer, span)
    }

    /// Calls a method of a builtin type. Unless it is static, the value is the first of `values`.
    fn emit_builtin_method(
        &mut self,
        owner: VariantType,
        method: &api::Method,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Res<Expr> {
        let result = self.script_type(method.result);
        if owner.is_flat() && !method.is_static {
            match self.flat_method(owner, method.name, values, result, span)? {
                Ok(inline) => return Ok(inline),
                Err(unused) => values = unused,
            }
        }
        let (name, hash, is_static, vararg) =
            (method.name.into(), method.hash, method.is_static, method.is_vararg);
        Ok(self.host(
            Action::BuiltinMethod { owner, name, hash, is_static, vararg },
            values,
            result,
            span,
        ))
    }

    /// Calls whatever has this name when the script runs.
    fn call_dynamic(
        &mut self,
        mut target: Expr,
        written: &str,
        args: Vec<Arg>,
        result: Ty,
        span: Span,
    ) -> Expr {
        let (name, mut args, mut setup) = (godot_spelling(written), args.into_iter(), vec![]);
        let first = args.next().map(|arg| match self.is_dynamic(target.ty) {
            true => self.first_dynamic_argument(&mut target, &name, arg, &mut setup),
            false => self.loose_argument(arg),
        });
        let values =
            [as_receiver(target)].into_iter().chain(first).chain(self.loose_arguments(args));
        let action = Action::Call { name, written: written.into() };
        after(setup, self.dynamic(action, values.collect(), result, span))
    }

    /// `(Class/new)` of a native class.
    fn new_native(&mut self, class: ObjectType, args: &[Arg], span: Span) -> Res<Expr> {
        if !args.is_empty() {
            return Err(wrong_count(&format!("{}/new", class.class), 0, Some(0), args.len(), span));
        }
        if self.api().class(&class.class).is_some_and(|known| !known.is_instantiable()) {
            return Err(Diagnostic::error(
                span,
                format!("`{}` is abstract, so it has no `new`", class.class),
            ));
        }
        let ty = self.object_type(class);
        Ok(self.host(Action::New, vec![], ty, span))
    }
}

pub(super) fn names_member(param: &api::Param) -> bool {
    matches!(param.name, "method" | "signal" | "property") && param.ty != EngineType::STRING
}

/// A literal that names a method, signal or property, in Godot's spelling. Paths such as an
/// animation tree's `parameters/...` hold names that people chose, and stay as they are.
pub(crate) fn member_name_argument(arg: Arg) -> Arg {
    match literal_text(&arg).filter(|text| !text.contains('/')) {
        Some(text) => Arg::Form(Form::new(
            turmeric_syntax::FormKind::Str(godot_spelling(text).as_str().into()),
            arg.span(),
        )),
        None => arg,
    }
}
