//! `match` and its patterns.

use turmeric_ir::{Arm, Expr, ExprKind, Literal, Pattern, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span, nearest};

use super::body::after;
use super::exhaustive::takes_all;
use super::forms::Special;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::declare::globals::constant;
use crate::declare::header::{is_annotation, is_row, take_marks};
use crate::resolve::PatternName;
use crate::world::{DefId, DefKind, Namespace};

/// What a pattern needs beyond the tree's own patterns: tests that run as its guard, and the
/// variables, declared before the `match`, that those fill in.
#[derive(Default)]
struct Extras {
    declarations: Vec<Expr>,
    tests: Vec<Expr>,
    /// Tests of refinements, which run before the guard.
    refinements: Vec<Expr>,
    /// The enum of the last constant that a pattern named.
    named_enum: Option<DefId>,
}

impl Checker<'_> {
    pub(super) fn match_form(&mut self, form: Special) -> Res<Expr> {
        let Special { want, span, .. } = form;
        let (marks, args) = take_marks(form.args);
        let (partial, args) = match args {
            [row, rest @ ..] if is_row(row) => (true, rest),
            _ => (marks.has("non-exhaustive"), args),
        };
        let (subject, mut rest) = args
            .split_first()
            .ok_or_else(|| malformed(span, "(match value pattern result ...)"))?;
        let subject = self.infer(subject);
        let refinement = self.declared_refinement(&subject, &[]);
        let (mut arms, mut extras, mut sound) =
            (vec![], Extras::default(), subject.ty != Ty::ERROR);
        let (mut catch_all, mut unreachable) = (None, None);
        // The arms whose only guard is a refinement, which the subject's own type may promise.
        let mut only_refined = vec![];
        while !rest.is_empty() {
            let (pattern, guard, body);
            (pattern, guard, body, rest) = match rest {
                [pattern, word, guard, body, rest @ ..] if word.is_symbol("when") => {
                    (pattern, Some(guard), body, rest)
                }
                [pattern, body, rest @ ..] if !is_bracketed_arm(pattern) => {
                    (pattern, None, body, rest)
                }
                _ => {
                    let message = match is_bracketed_arm(&rest[0]) {
                        true => "this arm is in brackets",
                        false => "this pattern has no result",
                    };
                    return Err(Diagnostic::error(rest[0].span, message).with_help(
                        "`match` takes flat pairs, without brackets round each: `pattern result ...`",
                    ));
                }
            };
            let (reported, index) = (self.body.diagnostics.len(), arms.len());
            arms.push(self.scoped(pattern.span.to(body.span), |ck| {
                let pattern = ck.pattern(pattern, subject.ty, &mut extras);
                ck.note_pattern(&pattern, subject.ty, refinement.clone());
                sound &= ck.body.diagnostics.len() == reported;
                if let (ExprKind::Local(local), Pattern::Variant(variant, _)) =
                    (&subject.kind, &pattern)
                {
                    ck.body.matched.push((*local, *variant));
                }
                if extras.tests.is_empty() && guard.is_none() && !extras.refinements.is_empty() {
                    only_refined.push(index);
                }
                extras.tests.append(&mut extras.refinements);
                extras.tests.extend(guard.map(|guard| ck.check(guard, Ty::BOOL)));
                let depth = ck.check_depth(extras.tests.len(), body.span);
                if ck.reported(depth).is_none() {
                    extras.tests.clear();
                }
                let both = |first, second| {
                    Expr::branch(first, second, Expr::bool(false, span), Ty::BOOL, span)
                };
                let guard = extras.tests.drain(..).reduce(both);
                Arm { pattern, guard, body: ck.conform(body, want) }
            }));
            if catch_all.is_some() {
                unreachable = unreachable.or(Some(pattern.span));
            } else if arms.last().is_some_and(|arm| arm.guard.is_none() && takes_all(&arm.pattern))
            {
                catch_all = Some(pattern);
            }
        }
        // An arm that a macro adds has the span of the whole call, and is none of the caller's fault.
        if let (Some(catch_all), Some(arm)) = (catch_all, unreachable)
            && sound
            && arm != span
        {
            self.warn_unreachable(arm, catch_all, subject.ty);
        }
        if sound && !partial {
            let guards = Vec::from_iter(only_refined.iter().map(|&at| arms[at].guard.take()));
            let covered = self.check_exhaustive(&arms, subject.ty, extras.named_enum, subject.span);
            self.reported(covered);
            only_refined.iter().zip(guards).for_each(|(&at, guard)| arms[at].guard = guard);
        }
        let ty =
            self.join_arms(&mut Vec::from_iter(arms.iter_mut().map(|arm| &mut arm.body)), want)?;
        Ok(after(extras.declarations, Expr::new(ExprKind::Match(subject.into(), arms), ty, span)))
    }

    fn warn_unreachable(&mut self, arm: Span, catch_all: &Form, subject: Ty) {
        let help = match catch_all.as_symbol().filter(|name| name.starts_with(char::is_uppercase)) {
            Some(name) => {
                format!("`{name}` binds a new variable{}", self.meant_by_pattern(name, subject))
            }
            None => "arms are tried in order, so put the one that fits every value last".into(),
        };
        self.report(
            Diagnostic::warning("unreachable-code", arm, "this arm is never reached")
                .with_note(catch_all.span, "this pattern fits every value")
                .with_help(help),
        );
    }

    /// What a capitalised name that binds may have been meant as, to end a sentence.
    fn meant_by_pattern(&mut self, name: Name, subject: Ty) -> String {
        if self.body.scope.get(name).is_some() || self.lookup(Namespace::Value, name).is_some() {
            return format!("; to compare with `{name}`, write `value when (= value {name})`");
        }
        let subject = self.resolve(subject);
        let candidates: Vec<Name> = match self.data_of(subject) {
            Some((_, data)) => data.constructors.iter().map(|&def| self.world[def].name).collect(),
            None => {
                let mut names = self.suggestions(Namespace::Value);
                names.retain(|&(_, def)| {
                    matches!(self.world[def].kind, DefKind::Constructor(_) | DefKind::Constant(_))
                });
                names.into_iter().map(|(name, _)| name).collect()
            }
        };
        match nearest(&name, candidates.iter().map(Name::as_str)) {
            Some(near) => format!("; did you mean `{near}`?"),
            None => ", as no constructor in scope has that name".into(),
        }
    }

    fn pattern(&mut self, form: &Form, ty: Ty, extras: &mut Extras) -> Pattern {
        let ty = self.known(ty);
        self.try_pattern(form, ty, extras).unwrap_or_else(|fault| {
            self.report(fault);
            self.bind_all(form);
            Pattern::Wildcard
        })
    }

    /// Binds the names in a wrong pattern, so that its arm gives no further errors about them.
    fn bind_all(&mut self, form: &Form) {
        for child in form.children().iter().skip(usize::from(form.as_list().is_some())) {
            match child.as_symbol() {
                Some(name) => drop(self.bind(name, Ty::ERROR, false, child.span)),
                None => self.bind_all(child),
            }
        }
    }

    fn try_pattern(&mut self, form: &Form, ty: Ty, extras: &mut Extras) -> Res<Pattern> {
        let span = form.span;
        if form.is_symbol("_") || (form.is_keyword("else") && ty != Ty::SYM) {
            return Ok(Pattern::Wildcard);
        }
        if let Some(literal) = self.literal(form)? {
            return self.value_pattern(literal, ty, extras);
        }
        match (&form.kind, form.children()) {
            (FormKind::Symbol(name), _) => self.name_pattern(*name, form, ty, extras),
            (FormKind::List(_), [name, annotation]) if self.is_type_pattern(name, annotation) => {
                self.type_pattern(name, annotation, ty, extras)
            }
            (FormKind::List(_), [head, _]) if head.is_symbol("quote") => {
                let symbol = self.infer(form);
                self.value_pattern(symbol, ty, extras)
            }
            (FormKind::List(_), [head, fields @ ..]) if let Some(name) = head.as_symbol() => {
                let constructor = self.constructor(name, head.span)?;
                self.constructor_pattern(constructor, fields, ty, extras, span)
            }
            (FormKind::Vector(_), fields @ [_, _, ..]) => {
                let tuple =
                    self.library_def(Namespace::Value, &format!("Tuple{}", fields.len()), span)?;
                self.constructor_pattern(tuple, fields, ty, extras, span)
            }
            (FormKind::Error, _) => Err(already_reported(span)),
            _ => Err(Diagnostic::error(span, "this is not a pattern").with_help(
                "write a name, `_`, a literal, `(Constructor patterns...)` or `(name : Type)`",
            )),
        }
    }

    fn is_type_pattern(&mut self, name: &Form, annotation: &Form) -> bool {
        let is_variable =
            name.as_symbol().is_some_and(|name| !name.starts_with(char::is_uppercase));
        matches!(annotation.kind, FormKind::Annotation(_))
            || (is_variable && is_annotation(annotation))
    }

    fn name_pattern(
        &mut self,
        name: Name,
        form: &Form,
        ty: Ty,
        extras: &mut Extras,
    ) -> Res<Pattern> {
        match self.resolve_pattern(name) {
            PatternName::Constructor(def) => {
                self.note_def(form.span, def);
                return self.constructor_pattern(def, &[], ty, extras, form.span);
            }
            PatternName::Member(def) => extras.named_enum = self.world[def].parent,
            PatternName::Value => {}
            PatternName::Binding => {
                return Ok(Pattern::Bind(self.bind(name, ty, false, form.span)));
            }
        }
        let value = self.infer(form);
        self.value_pattern(value, ty, extras)
    }

    /// Matches what equals a value.
    fn value_pattern(&mut self, value: Expr, ty: Ty, extras: &mut Extras) -> Res<Pattern> {
        let span = value.span;
        let Some(literal) = constant(&value).filter(|_| !self.platform.owns(self, ty)) else {
            let subject = self.temporary(ty, false, span);
            let test = self.binary(
                super::operators::Operator::EQUAL,
                self.read(subject, span),
                value,
                span,
            )?;
            extras.tests.push(self.coerce(test, Ty::BOOL));
            return Ok(Pattern::Bind(subject));
        };
        if self.holds_member(ty, value.ty) {
            return Ok(Pattern::Holds(value.ty, Pattern::Literal(literal).into()));
        }
        let found = value.ty;
        match self
            .try_coerce(Expr::new(ExprKind::Literal(literal), found, span), ty)
            .map(|fitted| fitted.kind)
        {
            Ok(ExprKind::Literal(Literal::Nil)) => Ok(Pattern::Wildcard),
            Ok(ExprKind::Literal(literal)) => Ok(Pattern::Literal(literal)),
            _ => Err(self.wrong_pattern(found, ty, span)),
        }
    }

    /// Whether a value of type `tagged` is an `any`, or a union with this member.
    fn holds_member(&mut self, tagged: Ty, member: Ty) -> bool {
        match self.types.kind(tagged).clone() {
            TyKind::Any => true,
            TyKind::Union(members) => members.iter().any(|&known| self.unify(known, member)),
            _ => false,
        }
    }

    fn wrong_pattern(&mut self, pattern: Ty, subject: Ty, span: Span) -> Diagnostic {
        let (pattern, subject) = (self.show(pattern), self.show(subject));
        Diagnostic::error(
            span,
            format!("this pattern matches `{pattern}`, but the value is `{subject}`"),
        )
    }

    /// `(name : Type)`, which fits only a value that meets the type's refinement.
    fn type_pattern(
        &mut self,
        name: &Form,
        annotation: &Form,
        subject: Ty,
        extras: &mut Extras,
    ) -> Res<Pattern> {
        let Some(refinement) = self.refinement(annotation) else {
            return self.plain_type_pattern(name, annotation, subject, extras);
        };
        let name =
            &if name.is_symbol("_") { Form::symbol("#refined", name.span) } else { name.clone() };
        let pattern = self.plain_type_pattern(name, annotation, subject, extras)?;
        let value = self.infer(name);
        extras.refinements.push(self.satisfies(value, &refinement)?);
        Ok(pattern)
    }

    fn plain_type_pattern(
        &mut self,
        name: &Form,
        annotation: &Form,
        subject: Ty,
        extras: &mut Extras,
    ) -> Res<Pattern> {
        let (ty, span) = (self.tested_type(annotation), name.span);
        let name = name.as_symbol().ok_or_else(|| Diagnostic::error(span, "expected a name"))?;
        if self.is_unknown(subject) {
            self.unify(subject, Ty::ANY);
        }
        let subject = self.shallow(subject);
        let is_union = matches!(self.types.kind(ty), TyKind::Union(_));
        if self.unify(ty, subject) {
            return Ok(Pattern::Bind(self.bind(name, ty, false, span)));
        }
        if !is_union && self.holds_member(subject, ty) {
            return Ok(Pattern::Holds(ty, Pattern::Bind(self.bind(name, ty, false, span)).into()));
        }
        if !is_union && !self.platform.owns(self, subject) {
            self.bind(name, Ty::ERROR, false, span);
            return Err(self.wrong_pattern(ty, subject, annotation.span));
        }
        let (whole, narrowed) =
            (self.temporary(subject, false, span), self.temporary(ty, true, span));
        self.body.locals[narrowed.0 as usize].name = name;
        self.body.scope.bind(name, narrowed);
        extras.declarations.push(Expr::bind(
            narrowed,
            Expr::intrinsic(turmeric_ir::Intrinsic::Zero, vec![], ty, span),
        ));
        let test = self.is(self.read(whole, span), ty, span)?;
        let value = self.cast(self.read(whole, span), ty, span)?;
        let keep = Expr::assign(self.read(narrowed, span), value, span);
        extras.tests.extend([test, after(vec![keep], Expr::bool(true, span))]);
        Ok(Pattern::Bind(whole))
    }

    fn constructor_pattern(
        &mut self,
        def: DefId,
        fields: &[Form],
        ty: Ty,
        extras: &mut Extras,
        span: Span,
    ) -> Res<Pattern> {
        let DefKind::Constructor(variant) = self.world[def].kind else {
            return Err(already_reported(span));
        };
        let (signature, variables) = self.instantiate(def, span)?;
        let tagged = self.holds_member(ty, signature.result);
        if !tagged
            && !self.unify(signature.result, ty)
            && !self.assume_variant(signature.result, ty, &variables)
        {
            return Err(self.wrong_pattern(signature.result, ty, span));
        }
        let owner = self.shallow(if tagged { signature.result } else { ty });
        let names: Vec<Name> = signature.params.iter().map(|param| param.name).collect();
        let written = field_patterns(self.world[def].name, &names, fields, span)?;
        for key in fields.iter().step_by(2) {
            if let Some(field) =
                signature.params.iter().find(|param| key.as_keyword() == Some(param.name))
            {
                self.note_field(key.span, field);
            }
        }
        let stored = self.types.field_types(owner, variant);
        let mut patterns = vec![];
        for (index, (form, param)) in written.into_iter().zip(&signature.params).enumerate() {
            let stored = stored.get(index).copied().unwrap_or(Ty::ERROR);
            if stored == Ty::ANY {
                self.unify(param.ty, Ty::ANY);
            }
            let field = self.resolve(param.ty);
            let is_open = self.has_unknowns(field);
            let pattern = form.map_or(Pattern::Wildcard, |form| self.pattern(form, field, extras));
            let is_boxed =
                stored == Ty::ANY && field != Ty::ANY && !matches!(pattern, Pattern::Wildcard);
            let is_hidden = is_boxed
                && (self.type_holds(field, Ty::ANY) || is_open && !self.has_unknowns(owner));
            if let Some(form) = form.filter(|_| is_hidden) {
                let message = "this field holds a type that its constructor hides, inside another";
                return Err(Diagnostic::error(form.span, message).with_help(
                    "store the hidden type by itself, or give the data type a parameter for it",
                ));
            }
            patterns.push(if is_boxed { Pattern::Holds(field, pattern.into()) } else { pattern });
        }
        let pattern = Pattern::Variant(variant, patterns);
        Ok(if tagged { Pattern::Holds(owner, pattern.into()) } else { pattern })
    }

    /// Matching a GADT's constructor shows what the subject's type parameters are, in that arm.
    /// The constructor's own variables that this leaves open are `any` there.
    pub(super) fn assume_variant(&mut self, result: Ty, subject: Ty, variables: &[Ty]) -> bool {
        let (Some((id, made)), Some((other, given))) =
            (self.types.as_named(result), self.types.as_named(subject))
        else {
            return false;
        };
        let pairs: Vec<(Ty, Ty)> = given.iter().copied().zip(made.iter().copied()).collect();
        let fits = id == other
            && pairs.into_iter().all(|(given, made)| {
                let given = self.shallow(given);
                let is_rigid = matches!(self.types.kind(given), TyKind::Param(..) | TyKind::Any);
                self.unify(given, made) || {
                    self.body
                        .equalities
                        .extend((is_rigid && given != Ty::ANY).then_some((given, made)));
                    is_rigid
                }
            });
        for &variable in variables {
            if fits && self.is_unknown(variable) {
                self.unify(variable, Ty::ANY);
            }
        }
        fits
    }
}

/// No pattern is a list that starts with anything but a name.
fn is_bracketed_arm(form: &Form) -> bool {
    matches!(form.as_list(), Some([pattern, _, ..]) if pattern.as_symbol().is_none())
}

/// The pattern for each field, given by position or as `:field pattern`. One left out is `_`.
fn field_patterns<'f>(
    name: Name,
    fields: &[Name],
    forms: &'f [Form],
    span: Span,
) -> Res<Vec<Option<&'f Form>>> {
    let position = |form: &Form| fields.iter().position(|&field| Some(field) == form.as_keyword());
    let by_name =
        forms.len() >= 2 && forms[0].as_keyword().is_some() && !fields.contains(&Name::default());
    if !by_name || (position(&forms[0]).is_none() && forms.len() == fields.len()) {
        if forms.len() != fields.len() {
            let message = format!(
                "`{name}` has {}, but this pattern has {}",
                counted(fields.len(), "field"),
                forms.len()
            );
            return Err(Diagnostic::error(span, message)
                .with_help("write `_` for a field that you do not need"));
        }
        return Ok(forms.iter().map(Some).collect());
    }
    let mut patterns = vec![None; fields.len()];
    for pair in forms.chunks(2) {
        let (Some(at), [_, pattern]) = (position(&pair[0]), pair) else {
            let field = pair[0].as_keyword().unwrap_or_default();
            return Err(Diagnostic::error(
                pair[0].span,
                format!("expected a field of `{name}` and its pattern"),
            )
            .suggesting(&field, fields.iter().map(Name::as_str)));
        };
        patterns[at] = Some(pattern);
    }
    Ok(patterns)
}
