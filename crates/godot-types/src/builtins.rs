//! Constructors of builtin types, and the engine's global functions.

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_engine_api::{Action, Constant, EngineType, VariantType, api};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Span};

use super::calls::member_name_argument;
use super::host::zero_bits;
use super::symbols::parameter_texts;
use crate::prelude::*;

/// Functions on Variants that have a version for each type: `lerpf`, `Vector2.lerp` and so on.
const TYPED_BY_ARGUMENTS: [&str; 11] =
    ["abs", "ceil", "clamp", "floor", "lerp", "max", "min", "round", "sign", "snapped", "wrap"];

#[ext(BuiltinsExt)]
pub(crate) impl Checker<'_> {
    /// `(Vector2 1.0 2.0)`, `(Array xs)` and the like.
    fn construct_builtin(
        &mut self,
        builtin: VariantType,
        args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let wanted = if let Want::Type(ty) = want { Some(ty) } else { None };
        let wanted = wanted.filter(|&ty| self.as_builtin(ty) == Some(builtin));
        let ty = wanted.unwrap_or_else(|| self.builtin_type(builtin));
        if args.is_empty() {
            return Ok(self.zero(ty, span));
        }
        let is_container = self.container(ty).is_some();
        let mut values = vec![];
        let names_member = matches!(builtin, VariantType::Callable | VariantType::Signal);
        for arg in args {
            let mut value = match if names_member { member_name_argument(arg) } else { arg } {
                Arg::Form(form) if is_container && self.needs_context(&form) => {
                    return Ok(self.check(&form, ty));
                }
                other => self.infer_arg(other),
            };
            value.ty = self.known(value.ty);
            if value.ty == Ty::ERROR {
                return Err(already_reported(span));
            }
            values.push(value);
        }
        if is_container && matches!(&values[..], [only] if self.is_opaque(only.ty)) {
            return self.copy_into_engine(values.remove(0), builtin, wanted);
        }
        if let (VariantType::StringName | VariantType::NodePath, [_]) = (builtin, &values[..]) {
            return Ok(self.coerce(values.remove(0), ty));
        }
        if let ([only], Some(_)) = (&values[..], self.types.as_num(ty))
            && self.types.as_num(only.ty).is_some()
        {
            return Ok(self.as_number(values.remove(0), ty));
        }
        // The engine's own constructors read a number from text, which a conversion does not.
        if let ([only], Ty::INT | Ty::FLOAT) = (&values[..], ty)
            && self.is_dynamic(only.ty)
        {
            let number = self.helper("variant->number*", values, span);
            return Ok(self.checked(number, ty));
        }
        let constructors = &self.api().builtin(builtin).members().constructors;
        let costs = constructors
            .iter()
            .enumerate()
            .filter_map(|(index, params)| Some((self.overload_cost(params, &values)?, index)));
        let mut costs: Vec<(u32, usize)> = costs.collect();
        costs.sort();
        let Some(&(_, index)) = costs.first() else {
            return Err(self.no_constructor(builtin, &values, span));
        };
        if matches!(&values[..], [only] if self.is_dynamic(only.ty)) {
            let value = values.remove(0);
            return Ok(self.checked(value, ty));
        }
        let mut fitted = vec![];
        for (value, param) in values.into_iter().zip(&constructors[index]) {
            let to = self.script_type(param.ty);
            fitted.push(match self.types.as_num(value.ty).filter(|_| builtin.is_flat()) {
                // A number of the parameter's kind is not widened only to be narrowed again.
                Some(kind) if kind.is_float() == (to == Ty::FLOAT) => value,
                Some(_) => self.as_number(value, to),
                None => self.engine_argument(Arg::Done(value), to, to),
            });
        }
        if builtin.is_flat() {
            match self.arrange_flat(builtin, fitted, span) {
                Ok(built) => return Ok(built),
                Err(unused) => fitted = unused,
            }
        }
        let exact = fitted.into_iter().zip(&constructors[index]).map(|(value, param)| {
            let to = self.script_type(param.ty);
            self.as_number(value, to)
        });
        let (values, plain) = (exact.collect(), self.builtin_type(builtin));
        Ok(self.host(Action::Construct { index: index as u32 }, values, plain, span))
    }

    /// How poorly arguments fit a constructor's parameters, if they do at all.
    fn overload_cost(&mut self, params: &[api::Param], values: &[Expr]) -> Option<u32> {
        if params.len() != values.len() {
            return None;
        }
        let cost = |(param, value): (&api::Param, &Expr)| {
            let (have, to) = (self.crossing_type(value.ty), self.script_type(param.ty));
            match (have, param.ty) {
                _ if have == param.ty => Some(0),
                (EngineType::INT | EngineType::FLOAT, EngineType::INT | EngineType::FLOAT) => {
                    Some(1)
                }
                _ => self
                    .hypothetically(|ck| ck.try_coerce(zero_bits(value.ty, value.span), to).is_ok())
                    .then_some(2),
            }
        };
        params.iter().zip(values).map(cost).sum()
    }

    fn no_constructor(&mut self, builtin: VariantType, values: &[Expr], span: Span) -> Diagnostic {
        let given: Vec<String> = values.iter().map(|value| self.show(value.ty)).collect();
        let constructors = self.api().builtin(builtin).members().constructors.iter();
        let known: Vec<String> = constructors
            .map(|params| format!("`[{}]`", parameter_texts(params).join(" ")))
            .collect();
        Diagnostic::error(
            span,
            format!("a `{}` cannot be made from `{}`", builtin.name(), given.join(" ")),
        )
        .with_help(format!("it takes one of {}", known.join(", ")))
    }

    fn call_utility(
        &mut self,
        function: &'static api::Method,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        if TYPED_BY_ARGUMENTS.contains(&function.name) {
            self.check_count(function, args.len(), span)?;
            let values: Vec<Expr> = args.into_iter().map(|arg| self.infer_arg(arg)).collect();
            match self.typed_utility(function.name, values, span)? {
                Ok(typed) => return Ok(typed),
                Err(values) => args = values.into_iter().map(Arg::Done).collect(),
            }
        }
        if let ("is_instance_valid", [_]) = (function.name, &args[..]) {
            let value = self.infer_arg(args.remove(0));
            if self.as_object(value.ty).is_some() {
                return Ok(self.truth(value));
            }
            args.push(Arg::Done(value));
        }
        // The description gives these one fixed parameter, though they take none as well.
        if args.is_empty() && function.is_vararg && function.params.len() == 1 {
            args.push(Arg::Done(
                self.constant_expr(&Constant::Text(VariantType::String, String::new()), span),
            ));
        }
        let (values, result) =
            (self.method_arguments(function, args, span)?, self.script_type(function.result));
        if let Some(def) = self.stand_in("global", function.name) {
            return self.call_stand_in(def, values, result, span);
        }
        let action = Action::Utility {
            name: function.name.into(),
            hash: function.hash,
            vararg: function.is_vararg,
        };
        Ok(self.host(action, values, result, span))
    }

    /// The version of a function that suits its arguments, unless one of them is a Variant.
    fn typed_utility(
        &mut self,
        name: &str,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Res<Result<Expr, Vec<Expr>>> {
        let mut types = vec![];
        for value in &mut values {
            if self.is_unknown(value.ty) {
                self.unify(value.ty, Ty::FLOAT);
            }
            value.ty = self.resolve(value.ty);
            types.push(self.crossing_type(value.ty).variant_type());
        }
        // The weight of a `lerp` has no say in its type.
        let deciding = &types[..if name == "lerp" { 2 } else { types.len() }];
        if deciding.contains(&VariantType::Nil) {
            return Ok(Err(values));
        }
        let whole = deciding.iter().all(|&ty| ty == VariantType::Int) && name != "lerp";
        let has_no_fraction = matches!(
            types[0],
            VariantType::Int
                | VariantType::Vector2i
                | VariantType::Vector3i
                | VariantType::Vector4i
        );
        if has_no_fraction && matches!(name, "floor" | "ceil" | "round") {
            return Ok(Ok(values.remove(0)));
        }
        let (owner, method) = match (types[0], name) {
            (VariantType::Quaternion | VariantType::Basis, "lerp") => (types[0], "slerp".into()),
            (VariantType::Transform2D | VariantType::Transform3D, "lerp") => {
                (types[0], "interpolate_with".into())
            }
            (flat, _) if flat.is_flat() => (flat, name.to_string()),
            _ => (VariantType::Nil, format!("{name}{}", if whole { 'i' } else { 'f' })),
        };
        let class = if owner.is_flat() { self.api().builtin(owner) } else { self.api().globals() };
        let method = class.method(&method).ok_or_else(|| {
            Diagnostic::error(span, format!("`{name}` cannot take a `{}`", owner.name()))
        })?;
        // `min` and `max` take any number of values, two at a time.
        let step = if matches!(name, "min" | "max") { 1 } else { values.len() };
        self.deepen(values.len(), span)?;
        let mut result = values.remove(0);
        loop {
            let mut args: Vec<Arg> =
                values.drain(..step.min(values.len())).map(Arg::Done).collect();
            result = if owner.is_flat() {
                let all = std::iter::once(result)
                    .chain(self.method_arguments(method, args, span)?)
                    .collect();
                self.emit_builtin_method(owner, method, all, span)?
            } else {
                args.insert(0, Arg::Done(result));
                self.call_utility(method, args, span)?
            };
            if values.is_empty() {
                return Ok(Ok(result));
            }
        }
    }

    /// The constants that GDScript has and the API description lacks.
    fn math_constant(&mut self, name: &str, span: Span) -> Option<Expr> {
        let value = match name {
            "PI" => std::f64::consts::PI,
            "TAU" => std::f64::consts::TAU,
            "INF" => f64::INFINITY,
            "NAN" => f64::NAN,
            _ => return None,
        };
        Some(self.constant_expr(&Constant::Float(value), span))
    }
}
