//! Fitting a call's arguments to its parameters.

use turmeric_ir::{Expr, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::call::Arg;
use super::lambda::is_lambda;
use crate::checker::{Checker, Res};
use crate::declare::signature::Signature;
use crate::limits;
use crate::resolve::Value;
use crate::world::{DefId, DefKind};

impl Checker<'_> {
    pub fn infer_arg(&mut self, arg: Arg) -> Expr {
        match arg {
            Arg::Form(form) => {
                let value = self.infer(&form);
                self.platform.argument_value(self, value, &form)
            }
            Arg::Done(value) => value,
        }
    }

    pub fn check_arg(&mut self, arg: Arg, ty: Ty) -> Expr {
        match arg {
            Arg::Form(form) => self.check(&form, ty),
            Arg::Done(value) => self.coerce(value, ty),
        }
    }

    /// Whether a form is a function whose types are best learnt from the other arguments.
    fn is_function_literal(&self, form: &Form) -> bool {
        match form.as_symbol().map(|name| self.peek_value(name, form.span)) {
            Some(Value::Defined(def)) => !matches!(
                self.world[def].kind,
                DefKind::Global | DefKind::Dynamic | DefKind::Constant(_)
            ),
            Some(Value::Operator(_) | Value::Form) => true,
            _ => is_lambda(form),
        }
    }

    /// Whether a form's type depends on what is wanted of it.
    pub fn needs_context(&self, form: &Form) -> bool {
        matches!(form.kind, FormKind::Vector(_) | FormKind::Tagged(..))
            || self.is_function_literal(form)
    }

    /// Lets the wanted type decide a generic result's arguments, so that `(some 1)` can be an
    /// `(Option float)`. A result that is a bare variable is converted afterwards instead.
    pub(super) fn expect_result(&mut self, result: Ty, wanted: Ty) {
        let result = self.shallow(result);
        if matches!(self.types.kind(result), TyKind::Named(..) | TyKind::Apply(..)) {
            self.unify(result, wanted);
        }
    }

    /// Checks arguments against their parameters. An integer literal that would fix a type variable
    /// is a `float` if only that fits a function beside it, as in `(fold [1.5] 0 +)`.
    pub fn arguments(&mut self, params: &[Ty], args: Vec<Arg>) -> Vec<Expr> {
        let is_function =
            |arg: &Arg| matches!(arg, Arg::Form(form) if self.is_function_literal(form));
        let is_literal =
            |arg: &Arg| matches!(arg, Arg::Form(Form { kind: FormKind::Int(_, None), .. }));
        let mut literals = vec![];
        if args.iter().any(is_literal) && args.iter().any(is_function) {
            literals.extend(args.iter().zip(params).filter(|(arg, _)| is_literal(arg)));
            literals.retain(|(_, param)| self.is_unknown(**param));
        }
        for &(literal, &param) in &literals {
            self.platform.note_guess(self, param, Name::default(), literal.span());
        }
        let undecided: Vec<Ty> = literals.into_iter().map(|(_, param)| *param).collect();
        if !undecided.is_empty() {
            for guesses in [&[], &undecided[..]] {
                let trial = self.attempt(|ck| {
                    ck.unify_all(guesses.iter().map(|&param| (param, Ty::FLOAT)));
                    Ok(ck.arguments_by_rank(params, args.clone()))
                });
                if let Ok(values) = trial {
                    return values;
                }
            }
        }
        self.arguments_by_rank(params, args)
    }

    /// Checks arguments in the order that teaches most: those whose parameter has a shape, then
    /// those of a bare variable, which takes the type they share, and functions last. They are
    /// still evaluated as written.
    fn arguments_by_rank(&mut self, params: &[Ty], args: Vec<Arg>) -> Vec<Expr> {
        let (mut values, mut bare, mut functions) = (vec![], vec![], vec![]);
        for (index, (arg, &param)) in args.into_iter().zip(params).enumerate() {
            values.push(Expr::nil(arg.span()));
            let shape = self.known(param);
            match (arg, self.types.kind(shape)) {
                (arg, TyKind::Infer(_)) => bare.push((index, arg)),
                (Arg::Form(form), TyKind::Fn(..)) if self.is_function_literal(&form) => {
                    functions.push((index, form))
                }
                (arg, _) => values[index] = self.check_arg(arg, param),
            }
        }
        let mut shared: Vec<(Ty, Ty)> = vec![];
        let inferred: Vec<usize> = bare.iter().map(|(index, _)| *index).collect();
        self.spend(inferred.len().min(limits::PARAMETERS).pow(2) / 64);
        let is_alone = |index: usize| {
            inferred.iter().all(|&other| other == index || params[other] != params[index])
        };
        for (index, arg) in bare {
            let variable = self.known(params[index]);
            if !self.is_unknown(variable) {
                values[index] = self.check_arg(arg, variable);
                continue;
            }
            values[index] = self.infer_arg(arg);
            // A variable that no other argument shares is settled now, as it may determine later
            // ones: a map's type does its key's.
            if is_alone(index) && values[index].ty != Ty::NEVER {
                self.unify(variable, values[index].ty);
            }
            match shared.iter_mut().find(|(known, _)| *known == variable) {
                Some((_, ty)) => *ty = self.join(*ty, values[index].ty).unwrap_or(*ty),
                None => shared.push((variable, values[index].ty)),
            }
        }
        for (variable, ty) in shared.into_iter().filter(|(_, ty)| *ty != Ty::NEVER) {
            self.unify(variable, ty);
        }
        for index in inferred {
            let value = std::mem::replace(&mut values[index], Expr::nil(Span::default()));
            values[index] = self.coerce(value, params[index]);
        }
        for (index, form) in functions {
            values[index] = self.check(&form, params[index]);
        }
        values
    }

    /// Adds the defaults of the parameters that have no argument. Each is evaluated at each call.
    pub fn with_defaults(
        &mut self,
        def: DefId,
        signature: &Signature,
        mut args: Vec<Expr>,
    ) -> Vec<Expr> {
        for param in &signature.fixed()[args.len()..] {
            let Some(default) = &param.default else { break };
            args.push(self.as_seen_from(self.world[def].module, |ck| ck.check(default, param.ty)));
        }
        args
    }

    /// The fixed arguments, then a list of the others.
    pub(super) fn arguments_with_rest(
        &mut self,
        def: DefId,
        signature: &Signature,
        element: Ty,
        mut args: Vec<Arg>,
        rest: Vec<Arg>,
        span: Span,
    ) -> Res<Vec<Expr>> {
        self.deepen(rest.len(), span)?;
        let given = args.len();
        let fixed = signature.params[..given].iter().map(|param| param.ty);
        let params: Vec<Ty> = fixed.chain(rest.iter().map(|_| element)).collect();
        args.extend(rest);
        let mut values = self.arguments(&params, args);
        let mut list = self.call_library("tnil", vec![], span)?;
        list = self.coerce(list, signature.params[signature.params.len() - 1].ty);
        for value in values.split_off(given).into_iter().rev() {
            list = self.call_library("tcons", vec![Arg::Done(value), Arg::Done(list)], span)?;
        }
        let mut values = self.with_defaults(def, signature, values);
        values.push(list);
        Ok(values)
    }

    /// Puts `:field value` pairs in the order of the fields, evaluating them in `setup` if they
    /// are written in another. Positional arguments are left alone.
    pub(super) fn by_keyword(
        &mut self,
        constructor: DefId,
        signature: &Signature,
        args: Vec<Arg>,
        setup: &mut Vec<Expr>,
        span: Span,
    ) -> Res<Vec<Arg>> {
        let (name, home) = (self.world[constructor].name, self.world[constructor].module);
        let keyword = |arg: &Arg| if let Arg::Form(form) = arg { form.as_keyword() } else { None };
        let position = |key: Name| signature.params.iter().position(|param| param.name == key);
        let is_value = |key| position(key).is_none() && signature.params.len() == args.len();
        let named = signature.params.first().is_some_and(|param| !param.name.is_empty());
        if !named || args.len() < 2 || keyword(&args[0]).is_none_or(is_value) {
            return Ok(args);
        }
        let mut slots: Vec<Option<Arg>> = vec![None; signature.params.len()];
        let in_order = args
            .iter()
            .step_by(2)
            .enumerate()
            .all(|(at, key)| keyword(key).and_then(position) == Some(at));
        let mut args = args.into_iter();
        while let Some(key) = args.next() {
            let (Some(field), Some(mut value)) = (keyword(&key), args.next()) else {
                return Err(Diagnostic::error(key.span(), "expected `:field value`")
                    .with_help("give every field by name, or every field by position"));
            };
            let at = position(field).ok_or_else(|| {
                Diagnostic::error(key.span(), format!("`{name}` has no field `{field}`"))
                    .suggesting(&field, signature.params.iter().map(|param| param.name.as_str()))
            })?;
            self.note_field(key.span(), &signature.params[at]);
            if !in_order {
                let checked = self.check_arg(value, signature.params[at].ty);
                value = Arg::Done(self.hoist(checked, setup));
            }
            if slots[at].replace(value).is_some() {
                return Err(Diagnostic::error(
                    key.span(),
                    format!("the field `{field}` is given twice"),
                ));
            }
        }
        let filled = slots.into_iter().zip(&signature.params).map(|(slot, param)| {
            let default = param.default.as_ref().filter(|_| slot.is_none());
            let default = default.map(|it| self.as_seen_from(home, |ck| ck.check(it, param.ty)));
            slot.or(default.map(Arg::Done)).ok_or_else(|| {
                Diagnostic::error(span, format!("this `{name}` lacks the field `{}`", param.name))
            })
        });
        filled.collect()
    }
}
