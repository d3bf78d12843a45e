//! Branches, and the ways out of a function.

use turmeric_ir::{Arm, Expr, ExprKind, Literal, Pattern, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Span};

use super::body::{FrameKind, after};
use super::expr::Want;
use super::forms::Special;
use super::operators::Operator;
use crate::checker::{Checker, Res, already_reported, malformed};

/// A test and what it leads to.
type Branch = (Expr, Expr);

fn is_else(form: &Form) -> bool {
    form.is_symbol("else") || form.is_keyword("else")
}

impl Checker<'_> {
    /// The type of a form that has these arms, each checked with `conform` under `want`.
    pub(super) fn join_arms(&mut self, arms: &mut [&mut Expr], want: Want) -> Res<Ty> {
        if arms.iter().all(|arm| arm.ty == Ty::NEVER) {
            return Ok(Ty::NEVER);
        }
        match want {
            Want::Discard => Ok(Ty::NIL),
            Want::Type(ty) => Ok(ty),
            Want::Infer | Want::Result => match self.join_all(arms) {
                Ok(ty) => Ok(ty),
                Err(_) if want == Want::Result => Ok(Ty::NIL),
                Err((shared, odd)) => {
                    let (first, other) = (self.show(shared), self.show(arms[odd].ty));
                    let message =
                        format!("this branch gives `{other}`, but an earlier one gives `{first}`");
                    Err(Diagnostic::error(arms[odd].span, message)
                        .with_help("branches whose value is used must have one type"))
                }
            },
        }
    }

    /// Tries tests in order. With no `otherwise` the form has no value.
    fn chain(
        &mut self,
        mut branches: Vec<Branch>,
        otherwise: Option<Expr>,
        form: Special,
    ) -> Res<Expr> {
        let Special { want, span, .. } = form;
        let (ty, mut rest) = match (otherwise, want) {
            (Some(mut last), _) => {
                let mut arms: Vec<&mut Expr> =
                    branches.iter_mut().map(|(_, arm)| arm).chain([&mut last]).collect();
                (self.join_arms(&mut arms, want)?, last)
            }
            (None, Want::Type(ty)) if self.platform.takes_nil(self, ty) => {
                (ty, self.zero(ty, span))
            }
            (None, Want::Type(ty)) if ty != Ty::ANY => {
                let message = format!(
                    "this `{}` must give `{}`, but has no value when no test holds",
                    form.name,
                    self.show(ty)
                );
                let fix = if matches!(form.name, "cond" | "case") {
                    "end it with `else value`"
                } else {
                    "write `(if test then otherwise)`"
                };
                return Err(Diagnostic::error(span, message).with_help(fix));
            }
            (None, _) => (Ty::NIL, Expr::nil(span)),
        };
        while let Some((test, then)) = branches.pop() {
            rest = Expr::branch(test, then, rest, ty, span);
        }
        Ok(rest)
    }

    /// What is wanted of the arms of a form that may take none of them. They keep their values only
    /// where `nil` can stand for no value.
    fn without_default(&mut self, want: Want) -> Want {
        if matches!(want, Want::Type(ty) if self.platform.takes_nil(self, ty)) {
            want
        } else {
            Want::Discard
        }
    }

    pub(super) fn if_form(&mut self, form: Special) -> Res<Expr> {
        let ([test, then] | [test, then, _]) = form.args else {
            return Err(malformed(form.span, "(if test then otherwise)").with_help(
                "write `(if test then otherwise)`, with `(do ...)` round several forms",
            ));
        };
        let otherwise = form.args.get(2);
        let want = if otherwise.is_some() { form.want } else { self.without_default(form.want) };
        let branch = self.guarded(test, |ck| ck.conform(then, want));
        let otherwise = otherwise.map(|arm| self.conform(arm, want));
        self.chain(vec![branch], otherwise, form)
    }

    /// A test, and an arm in which the variable that the test examines has the type it found.
    fn guarded(&mut self, test: &Form, arm: impl FnOnce(&mut Self) -> Expr) -> Branch {
        let checked = self.check(test, Ty::BOOL);
        let arm = self.scoped(self.body.extent, |ck| {
            let proven = match ck.standard_call(test) {
                _ if checked.ty == Ty::ERROR => &[],
                Some(("and", operands)) => operands,
                _ => std::slice::from_ref(test),
            };
            let narrowed = proven.iter().filter_map(|test| ck.narrow(test)).collect();
            after(narrowed, arm(ck))
        });
        (checked, arm)
    }

    pub(super) fn when(&mut self, form: Special) -> Res<Expr> {
        let Special { name, args, span, .. } = form;
        let (test, body) =
            args.split_first().ok_or_else(|| malformed(span, &format!("({name} test body...)")))?;
        let want = self.without_default(form.want);
        let arm = |ck: &mut Self| match (ck.block(body, want, span), want) {
            (value, Want::Type(ty)) => ck.coerce(value, ty),
            (value, _) => value,
        };
        let branch = match name {
            "when" => self.guarded(test, arm),
            _ => (super::operators::not(self.check(test, Ty::BOOL)), arm(self)),
        };
        self.chain(vec![branch], None, form)
    }

    pub(super) fn cond(&mut self, form: Special) -> Res<Expr> {
        self.clauses(form.args, form, |ck, test, arm, want| {
            Ok(ck.guarded(test, |ck| ck.conform(arm, want)))
        })
    }

    pub(super) fn case(&mut self, form: Special) -> Res<Expr> {
        let shape = || malformed(form.span, "(case value key result ... else result)");
        let (subject, clauses) = form.args.split_first().ok_or_else(shape)?;
        let (subject, mut setup) = (self.infer(subject), vec![]);
        let subject = self.hoist(subject, &mut setup);
        let chain = self.clauses(clauses, form, |ck, key, arm, want| {
            let value = ck.infer(key);
            let test = ck.binary(Operator::EQUAL, subject.clone(), value, key.span)?;
            Ok((ck.coerce(test, Ty::BOOL), ck.conform(arm, want)))
        })?;
        Ok(after(setup, chain))
    }

    /// Flat pairs of a test and a result, the last test perhaps `else`.
    fn clauses(
        &mut self,
        clauses: &[Form],
        form: Special,
        mut branch: impl FnMut(&mut Self, &Form, &Form, Want) -> Res<Branch>,
    ) -> Res<Expr> {
        let (pairs, odd) = clauses.as_chunks::<2>();
        let bracketed = clauses.last().filter(|last| last.children().first().is_some_and(is_else));
        if let Some(odd) = odd.first().or(bracketed) {
            let message = if bracketed.is_some() {
                "this clause is in brackets"
            } else {
                "this test has no result"
            };
            return Err(Diagnostic::error(odd.span, message).with_help(format!(
                "`{}` takes flat pairs, without brackets round each: `test result ... else result`",
                form.name
            )));
        }
        self.deepen(pairs.len(), form.span)?;
        let is_last = |test: &Form| {
            is_else(test) || (form.name == "cond" && matches!(test.kind, FormKind::Bool(true)))
        };
        let default = pairs.iter().position(|[test, _]| is_last(test));
        if let Some([test, _]) = default.and_then(|at| pairs.get(at + 1)) {
            let message = "this clause follows the default, so it never runs";
            let fault = Diagnostic::warning("unreachable-code", test.span, message);
            self.report(fault.with_help("put the default last"));
        }
        let want = if default.is_some() { form.want } else { self.without_default(form.want) };
        let mut branches = vec![];
        for [test, arm] in &pairs[..default.unwrap_or(pairs.len())] {
            branches.push(branch(self, test, arm, want)?);
        }
        let otherwise = default.map(|at| self.conform(&pairs[at][1], want));
        self.chain(branches, otherwise, form)
    }

    pub(super) fn logic(&mut self, form: Special) -> Res<Expr> {
        let (is_and, span) = (form.name == "and", form.span);
        self.deepen(form.args.len(), span)?;
        // Each operand of `and` sees what those before it have shown of a variable's type.
        let mut operands: Vec<(Expr, Vec<Expr>)> = self.scoped(span, |ck| {
            let operand = |arg| {
                let test = ck.check(arg, Ty::BOOL);
                let proves = is_and && test.ty != Ty::ERROR;
                (test, Vec::from_iter(proves.then(|| ck.narrow(arg)).flatten()))
            };
            form.args.iter().map(operand).collect()
        });
        let mut rest = operands.pop().map_or(Expr::bool(is_and, span), |(last, _)| last);
        while let Some((test, narrowed)) = operands.pop() {
            rest = match is_and {
                true => Expr::branch(
                    test,
                    after(narrowed, rest),
                    Expr::bool(false, span),
                    Ty::BOOL,
                    span,
                ),
                false => Expr::branch(test, Expr::bool(true, span), rest, Ty::BOOL, span),
            };
        }
        Ok(rest)
    }

    /// `(-> x (f a) g)` as `(g (f x a))`.
    pub fn threaded(&self, form: Special) -> Res<Form> {
        let shape = || malformed(form.span, &format!("({} value steps...)", form.name));
        let (first, steps) = form.args.split_first().ok_or_else(shape)?;
        self.check_depth(steps.len(), form.span)?;
        Ok(steps.iter().fold(first.clone(), |value, step| {
            let is_call = !super::lambda::is_lambda(step);
            let items = step.as_list().filter(|items| is_call && !items.is_empty());
            let mut items = items.map_or_else(|| vec![step.clone()], <[Form]>::to_vec);
            items.insert(if form.name == "->" { 1 } else { items.len() }, value);
            Form::list(items, step.span)
        }))
    }

    /// Whether the form at `span` gives its function's result, as far as the text shows.
    pub(super) fn is_tail(&self, span: Span) -> bool {
        fn reaches(form: &Form, span: Span) -> bool {
            let tails = match form.as_call() {
                _ if form.span == span => return true,
                Some((head, [_, arms @ ..]))
                    if matches!(head.as_str(), "if" | "cond" | "case" | "match") =>
                {
                    arms
                }
                Some((head, [.., last]))
                    if matches!(
                        head.as_str(),
                        "do" | "let" | "let*" | "letrec" | "when" | "unless" | "and" | "or"
                    ) =>
                {
                    std::slice::from_ref(last)
                }
                _ => &[],
            };
            tails.iter().any(|tail| reaches(tail, span))
        }
        self.body
            .frames
            .last()
            .and_then(|frame| frame.last.as_ref())
            .is_some_and(|last| reaches(last, span))
    }

    /// `(^tailcall (f x))`. Every call in tail position is a tail call, so this only checks.
    pub(super) fn tail_call(&mut self, form: Special) -> Res<Expr> {
        if !self.is_tail(form.span) && self.body.macro_homes.is_empty() {
            return Err(Diagnostic::error(
                form.span,
                "this is marked `^tailcall`, but is not the last thing that its function does",
            ));
        }
        self.transparent(form)
    }

    /// A mark that only upstream's checks and C output need.
    pub(super) fn transparent(&mut self, form: Special) -> Res<Expr> {
        let [inner] = form.args else {
            return Err(malformed(form.span, &format!("({} value)", form.name)));
        };
        Ok(self.expr(inner, form.want))
    }

    pub(super) fn quote(&mut self, form: Special) -> Res<Expr> {
        match form.args {
            [Form { kind: FormKind::Symbol(name), .. }] => {
                Ok(Expr::new(ExprKind::Literal(Literal::Sym(*name)), Ty::SYM, form.span))
            }
            _ => self.transparent(form),
        }
    }

    /// The result type of the function that a `return` here would leave.
    fn returning(&self, what: &str, span: Span) -> Res<Ty> {
        let frame =
            self.body.frames.iter().rfind(|frame| !matches!(frame.kind, FrameKind::Loop { .. }));
        match frame.map(|frame| (frame.kind, frame.result)) {
            Some((FrameKind::Function, result)) => Ok(result),
            Some((FrameKind::Generator, _)) => Ok(Ty::NIL),
            Some((FrameKind::Apart(place), _)) => {
                Err(Diagnostic::error(span, format!("`{what}` cannot leave {place}")))
            }
            _ => Err(Diagnostic::error(span, format!("`{what}` is not inside a function"))),
        }
    }

    pub(super) fn return_form(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let result = self.returning("return", span)?;
        let value = match form.args {
            [value] => self.check(value, result),
            [] if self.unify(result, Ty::NIL) => Expr::nil(span),
            [] => {
                return Err(Diagnostic::error(
                    span,
                    format!("this `return` must give `{}`", self.show(result)),
                ));
            }
            _ => return Err(malformed(span, "(return value)")),
        };
        Ok(leave(value, span))
    }

    /// `(? e)`: the payload of an `Ok` or a `Some`, or else return the `Err` or `None`.
    pub(super) fn try_form(&mut self, form: Special) -> Res<Expr> {
        let ([inner], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(? expression)"));
        };
        let (result, value) = (self.returning("?", span)?, self.infer(inner));
        let ty = self.known(value.ty);
        let (name, args, success) =
            match (self.library_args(ty, "Option"), self.library_args(ty, "Result")) {
                (Some(args), _) => ("Option", args, 1),
                (_, Some(args)) => ("Result", args, 0),
                _ if ty == Ty::ERROR => return Err(already_reported(span)),
                _ => {
                    return Err(Diagnostic::error(
                        inner.span,
                        format!("`?` needs an `Option` or a `Result`, found `{}`", self.show(ty)),
                    ));
                }
            };
        let passed_on = [&[self.fresh()], &args[1..]].concat();
        let passed_on = self.library_type(name, &passed_on, span)?;
        if !self.unify(passed_on, result) {
            let message = format!(
                "`?` would return `{}` from a function that gives `{}`",
                self.show(passed_on),
                self.show(result)
            );
            return Err(Diagnostic::error(span, message)
                .with_help("change the result type, or use `match`"));
        }
        let payload = self.temporary(args[0], false, span);
        let errors: Vec<_> = args[1..].iter().map(|&ty| self.temporary(ty, false, span)).collect();
        let failure = ExprKind::Construct(
            1 - success,
            errors.iter().map(|&local| self.read(local, span)).collect(),
        );
        let arm = |variant, locals: &[_], body| Arm {
            pattern: Pattern::Variant(variant, locals.iter().copied().map(Pattern::Bind).collect()),
            guard: None,
            body,
        };
        let arms = vec![
            arm(success, &[payload], self.read(payload, span)),
            arm(1 - success, &errors, leave(Expr::new(failure, result, span), span)),
        ];
        Ok(Expr::new(ExprKind::Match(value.into(), arms), args[0], span))
    }
}

fn leave(value: Expr, span: Span) -> Expr {
    Expr::new(ExprKind::Return(value.into()), Ty::NEVER, span)
}
