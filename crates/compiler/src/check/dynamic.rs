//! Changing a value's type on purpose: `as`, `::`, and the forms that look into an `any`.

use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, Pattern, Repr, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, MAX_NAME_BYTES, Span};

use super::body::{Unknowns, after};
use super::coerce::apply;
use super::expr::Want;
use super::forms::Special;
use crate::checker::{Checker, Res, already_reported, malformed};
use crate::limits;

/// The library's containers that cannot be made from the zeros of their fields, and what makes each.
const EMPTY_CONTAINERS: [(&str, &str); 3] =
    [("MutableMap", "mutmap-new"), ("StringBuilder", "builder/new"), ("Seq", "empty-seq")];

fn zero_bits(ty: Ty, span: Span) -> Expr {
    Expr::intrinsic(Intrinsic::Zero, vec![], ty, span)
}

impl Checker<'_> {
    /// `(as Type number)`.
    pub(super) fn conversion(&mut self, form: Special) -> Res<Expr> {
        let [target, value] = form.args else {
            return Err(malformed(form.span, "(as Type value)"));
        };
        let converted = self.converted(target, value, form.span)?;
        Ok(self.refined(converted, target))
    }

    fn converted(&mut self, target: &Form, value: &Form, span: Span) -> Res<Expr> {
        let (to, value) = (self.type_of(target), self.infer(value));
        let from = self.known(value.ty);
        let from = if self.is_unknown(from) { self.settle(from) } else { from };
        let is_number =
            |ty| matches!(self.types.kind(ty), TyKind::Num(_) | TyKind::Bool | TyKind::Error);
        if is_number(from) && is_number(to) {
            return Ok(if from == to {
                value
            } else {
                Expr::intrinsic(Intrinsic::Convert, vec![value], to, span)
            });
        }
        if self.platform.owns(self, from) || self.platform.owns(self, to) {
            return self.platform.cast(self, value, to, span);
        }
        let message = format!("`as` cannot convert `{}` to `{}`", self.show(from), self.show(to));
        let help = match (from, to) {
            (_, Ty::STR) => "make text with `(str ...)`",
            (Ty::STR, _) => "read a number from text with `string/parse-int`",
            _ => "`as` converts between numbers",
        };
        Err(Diagnostic::error(span, message).with_help(help))
    }

    /// `(:: value Type)`: states a type, or crosses between an opaque type and its base.
    pub(super) fn ascription(&mut self, form: Special) -> Res<Expr> {
        let ([inner, target], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(:: value Type)"));
        };
        let to = self.type_of(target);
        let is_relabelled = self.opaque_base_of(to).is_some() || [Ty::INT, Ty::BOOL].contains(&to);
        let value = match self.types.kind(to).clone() {
            TyKind::Forall(_) => self.check(inner, to),
            _ if is_relabelled || (self.platform.owns(self, to) && !self.needs_context(inner)) => {
                self.infer(inner)
            }
            _ => self.expr(inner, Want::Type(to)),
        };
        let from = self.known(value.ty);
        let crosses =
            from != to && (self.platform.owns(self, from) || self.platform.owns(self, to));
        let value = if crosses && to != Ty::ANY {
            self.platform.relabel(self, value, to, span)?
        } else {
            self.try_coerce(value, to).or_else(|value| self.relabel(value, to, span))?
        };
        Ok(self.refined(value, target))
    }

    pub fn opaque_base_of(&mut self, ty: Ty) -> Option<Ty> {
        let (id, args) = self.types.as_named(ty)?;
        let (Repr::Opaque(base), args) = (self.types.def(id).repr.clone(), args.clone()) else {
            return None;
        };
        Some(self.types.substitute(base, &args))
    }

    fn relabel(&mut self, mut value: Expr, to: Ty, span: Span) -> Res<Expr> {
        let from = self.resolve(value.ty);
        let mut ends = [from, to];
        for end in &mut ends {
            while let Some(base) = self.opaque_base_of(*end) {
                if let Some((def, _)) = self.data_of(*end).filter(|(_, data)| data.sealed)
                    && self.world[def].module != self.body.module
                {
                    let message = format!(
                        "`{}` is sealed: only its own module may relabel it",
                        self.show(*end)
                    );
                    return Err(Diagnostic::error(span, message));
                }
                *end = base;
            }
        }
        if ends[0] != from {
            value = self.relabelled_out(value, ends[0]);
        }
        let is_integral =
            |ty| ty == Ty::BOOL || self.types.as_num(ty).is_some_and(|kind| !kind.is_float());
        let converted = match ends.map(is_integral) {
            [true, true] if ends[0] != ends[1] => Ok(apply(Intrinsic::Convert, value, ends[1])),
            _ => self.try_coerce(value, ends[1]),
        };
        match converted {
            Ok(value) => Ok(self.relabelled_into(Expr { span, ..value }, to)),
            Err(_) => {
                let message =
                    format!("`::` cannot relabel `{}` as `{}`", self.show(from), self.show(to));
                Err(Diagnostic { message, ..self.mismatch(from, to, span) })
            }
        }
    }

    /// An opaque value as its innermost base.
    fn relabelled_out(&mut self, mut value: Expr, innermost: Ty) -> Expr {
        let mut ty = self.resolve(value.ty);
        while let Some(base) = self.opaque_base_of(ty).filter(|_| ty != innermost) {
            (value, ty) = (apply(Intrinsic::Relabel, value, base), base);
        }
        value
    }

    /// A value of an opaque type's innermost base as that type, meeting each base's refinement.
    fn relabelled_into(&mut self, value: Expr, to: Ty) -> Expr {
        let Some(base) = self.opaque_base_of(to) else { return value };
        let (value, refinement) = (self.relabelled_into(value, base), self.base_refinement(to));
        let value = self.enforce(value, refinement.as_ref(), &[]);
        self.owned(apply(Intrinsic::Relabel, value, to))
    }

    pub(super) fn default_of(&mut self, form: Special) -> Res<Expr> {
        let [target] = form.args else { return Err(malformed(form.span, "(default-of Type)")) };
        let ty = self.type_of(target);
        let zero = self.zero(ty, form.span);
        let zero = self.enforce_fields(zero);
        Ok(self.refined(zero, target))
    }

    /// The value of a type that has been given none. A container is a new, empty one.
    pub fn zero(&mut self, ty: Ty, span: Span) -> Expr {
        match self.built_zero(ty, &mut vec![], span) {
            Ok(built) => built.unwrap_or_else(|| zero_bits(ty, span)),
            Err(fault) => self.fail(fault),
        }
    }

    /// A type's zero, unless zero bits will do. `outer` has the types that hold this one.
    fn built_zero(&mut self, ty: Ty, outer: &mut Vec<Ty>, span: Span) -> Res<Option<Expr>> {
        self.step(span)?;
        let ty = self.resolve(ty);
        if let Some(value) = self.platform.zero(self, ty, span) {
            return Ok(Some(value));
        }
        if self.library_args(ty, "Vec").is_some() {
            return Ok(Some(Expr::intrinsic(Intrinsic::VecOf, vec![], ty, span)));
        }
        for (container, maker) in EMPTY_CONTAINERS {
            if self.library_args(ty, container).is_some() {
                let empty = self.call_library(maker, vec![], span)?;
                return Ok(Some(self.coerce(empty, ty)));
            }
        }
        if outer.contains(&ty) || outer.len() >= limits::ZERO_DEPTH || self.platform.owns(self, ty)
        {
            return Ok(None);
        }
        let Some((_, data)) = self.data_of(ty) else { return Ok(None) };
        let base = self.opaque_base_of(ty);
        let parts = match &self.types.def(data.id).repr {
            Repr::Value(variants) if !variants.is_empty() => self.types.field_types(ty, 0),
            _ => Vec::from_iter(base),
        };
        outer.push(ty);
        let built: Vec<Option<Expr>> =
            parts.iter().map(|&part| self.built_zero(part, outer, span)).collect::<Res<_>>()?;
        outer.pop();
        if built.iter().all(Option::is_none) {
            return Ok(None);
        }
        let or_bits = |(built, part): (Option<Expr>, Ty)| built.unwrap_or(zero_bits(part, span));
        let values = built.into_iter().zip(parts).map(or_bits).collect();
        Ok(Some(match base {
            Some(_) => Expr::intrinsic(Intrinsic::Relabel, values, ty, span),
            None => Expr::new(ExprKind::Construct(0, values), ty, span),
        }))
    }

    /// A variable as it was before any test narrowed it.
    fn unnarrowed(&self, mut value: Expr) -> Expr {
        while let ExprKind::Local(local) = value.kind
            && let Some(&original) = self.body.narrowed.get(&local)
        {
            value = self.read(original, value.span);
        }
        value
    }

    /// The value, which must be an `any` or a union.
    fn tagged(&mut self, value: Expr, what: &str) -> Res<Expr> {
        let value = self.unnarrowed(value);
        let ty = self.known(value.ty);
        match self.types.kind(ty).clone() {
            TyKind::Any | TyKind::Union(_) => Ok(value),
            TyKind::Error => Err(already_reported(value.span)),
            TyKind::Infer(_) if self.unify(ty, Ty::ANY) => Ok(value),
            _ => Err(Diagnostic::error(
                value.span,
                format!("`{what}` needs an `any` or a union, found `{}`", self.show(ty)),
            )
            .with_help("this value's type is already known")),
        }
    }

    pub(super) fn type_of_form(&mut self, form: Special) -> Res<Expr> {
        let [value] = form.args else { return Err(malformed(form.span, "(type-of value)")) };
        let value = self.infer(value);
        Ok(apply(Intrinsic::TypeOf, self.tagged(value, form.name)?, Ty::STR))
    }

    /// A type that a value is tested for, which must be written in full.
    pub(super) fn tested_type(&mut self, form: &Form) -> Ty {
        let unknowns = std::mem::replace(&mut self.body.unknowns, Unknowns::Refused);
        let ty = self.type_of(form);
        self.body.unknowns = unknowns;
        ty
    }

    /// `(is? value Type)` and `(cast value Type)`.
    pub(super) fn type_test(&mut self, form: Special) -> Res<Expr> {
        let [value, target] = form.args else {
            return Err(malformed(form.span, &format!("({} value Type)", form.name)));
        };
        let (value, ty, span) = (self.infer(value), self.tested_type(target), form.span);
        if form.name == "cast" {
            let value = self.cast(value, ty, span)?;
            return Ok(self.refined(value, target));
        }
        let Some(refinement) = self.refinement(target) else { return self.is(value, ty, span) };
        let mut setup = vec![];
        let value = self.hoist(value, &mut setup);
        let (holds, held) = (self.is(value.clone(), ty, span)?, self.cast(value, ty, span)?);
        let meets = self.satisfies(held, &refinement)?;
        Ok(after(setup, Expr::branch(holds, meets, Expr::bool(false, span), Ty::BOOL, span)))
    }

    pub(crate) fn cast(&mut self, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        let value = self.unnarrowed(value);
        let from = self.known(value.ty);
        if self.platform.owns(self, from) {
            return self.platform.cast(self, value, to, span);
        }
        Ok(Expr::intrinsic(Intrinsic::Cast, vec![self.tagged(value, "cast")?], to, span))
    }

    pub fn is(&mut self, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        let value = self.unnarrowed(value);
        let from = self.known(value.ty);
        if self.platform.owns(self, from) {
            return self.platform.is(self, value, ty, span);
        }
        let holds = |ty| Pattern::Holds(ty, Pattern::Wildcard.into());
        let patterns: Vec<Pattern> = match self.types.kind(ty) {
            TyKind::Any => vec![Pattern::Wildcard],
            TyKind::Union(members) => members.iter().copied().map(holds).collect(),
            _ => vec![holds(ty)],
        };
        let arm = |pattern, answer| Arm { pattern, guard: None, body: Expr::bool(answer, span) };
        let arms = patterns
            .into_iter()
            .map(|pattern| arm(pattern, true))
            .chain([arm(Pattern::Wildcard, false)]);
        Ok(Expr::new(
            ExprKind::Match(self.tagged(value, "is?")?.into(), arms.collect()),
            Ty::BOOL,
            span,
        ))
    }

    /// If a test proves an immutable variable's type, binds the name again at that type.
    pub(super) fn narrow(&mut self, test: &Form) -> Option<Expr> {
        let (subject, target) = match self.standard_call(test)? {
            ("is?", [subject, target]) => (subject, target.clone()),
            ("=", [call, name]) => match self.standard_call(call)? {
                ("type-of", [subject]) => {
                    let text = name.as_str().filter(|text| text.len() <= MAX_NAME_BYTES)?;
                    (subject, Form::symbol(text, name.span))
                }
                _ => return None,
            },
            _ => return None,
        };
        let (name, span) = (subject.as_symbol()?, subject.span);
        let local = self.body.scope.get(name).filter(|&local| !self.local(local).mutable)?;
        let narrowed = self.attempt(|ck| {
            let ty = ck.tested_type(&target);
            ck.cast(ck.read(local, span), ty, span)
        });
        let value = narrowed.ok()?;
        let (original, local) = (local, self.temporary(value.ty, false, self.local(local).span));
        self.body.narrowed.insert(local, original);
        self.body.locals[local.0 as usize].name = name;
        self.body.scope.bind(name, local);
        Some(Expr::bind(local, value))
    }
}
