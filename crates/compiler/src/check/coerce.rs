//! Making a value fit the type that is wanted of it.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Local, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Name, NumKind, Span};

use super::body::{after, discard};
use crate::checker::{Checker, error_expr};

/// Whether an integer lies in the range of a type.
fn holds(kind: NumKind, value: i64) -> bool {
    let unused = 64 - kind.bits();
    match kind.is_unsigned() {
        true => value >= 0 && (value as u64) << unused >> unused == value as u64,
        false => value << unused >> unused == value,
    }
}

pub fn apply(intrinsic: Intrinsic, operand: Expr, ty: Ty) -> Expr {
    let span = operand.span;
    Expr::intrinsic(intrinsic, vec![operand], ty, span)
}

impl Checker<'_> {
    /// The value as a `to`, or an error expression after reporting that it is none.
    pub fn coerce(&mut self, value: Expr, to: Ty) -> Expr {
        let is_inferred = self.platform.is_inferred_int(self, to);
        let mut value = self.try_coerce(value, to).unwrap_or_else(|value| {
            let fault = self.mismatch(value.ty, to, value.span);
            self.fail(fault)
        });
        if is_inferred {
            self.platform.refuse_cut(self, &mut value, to);
        }
        value
    }

    /// The value as a `to`, or else the value as it was.
    pub fn try_coerce(&mut self, mut value: Expr, to: Ty) -> Result<Expr, Expr> {
        value.ty = self.shallow(value.ty);
        let to = self.known(to);
        if value.ty == to || value.ty == Ty::NEVER {
            return Ok(value);
        }
        let from = self.known(value.ty);
        if to == Ty::NIL && !self.is_unknown(from) {
            return Ok(discard(value));
        }
        // A result still being inferred must not become `any` only because it is passed as one.
        if to == Ty::ANY && from != Ty::ANY {
            return Ok(self.platform.to_any(self, value));
        }
        if self.unify(from, to) {
            return Ok(value);
        }
        if self.library_args(from, "Borrow").is_some_and(|args| self.unify(args[0], to)) {
            return Ok(self.through_borrow(value));
        }
        match (self.types.kind(from).clone(), self.types.kind(to).clone()) {
            (TyKind::Num(have), TyKind::Num(want)) => {
                value = match widen(value, have, want, to) {
                    Ok(widened) => return Ok(widened),
                    Err(value) => value,
                }
            }
            (TyKind::Union(some), TyKind::Union(all)) if some.iter().all(|ty| all.contains(ty)) => {
                return Ok(apply(Intrinsic::ToAny, value, to));
            }
            (_, TyKind::Union(members)) => {
                let exact = members.iter().copied().find(|&member| self.unify(from, member));
                let widened =
                    (from == Ty::INT && members.contains(&Ty::FLOAT)).then_some(Ty::FLOAT);
                if let Some(member) = exact.or(widened) {
                    return Ok(apply(Intrinsic::ToAny, self.coerce(value, member), to));
                }
            }
            (TyKind::Fn(have, _), TyKind::Fn(want, result)) if have.len() == want.len() => {
                return self.adapt_function(value, &want, result);
            }
            _ => {}
        }
        let refined = self.refine(to);
        if refined != self.resolve(to) {
            return self.try_coerce(value, refined).map(|value| self.reinterpret(value, to));
        }
        self.platform.convert(self, value, to)
    }

    /// A temporary for a lambda to pass its calls on to, or to its `method` if that is not empty.
    pub fn called_temporary(&mut self, ty: Ty, method: &str, span: Span) -> LocalId {
        let local = self.temporary(ty, false, span);
        self.body.locals[local.0 as usize].name = Name::from(&format!("{}{method}", Local::CALLED));
        local
    }

    /// Wraps a function so that its arguments and its result are converted.
    fn adapt_function(&mut self, function: Expr, params: &[Ty], result: Ty) -> Result<Expr, Expr> {
        let (span, mut setup) = (function.span, vec![]);
        let held = self.called_temporary(function.ty, "", span);
        let wrapper = self.attempt(|ck| {
            ck.closure(params, span, |ck, args| {
                let args = args.into_iter().map(super::call::Arg::Done).collect();
                let call =
                    ck.call_value(ck.read(held, span), args, super::expr::Want::Infer, span)?;
                Ok(ck.coerce(call, result))
            })
        });
        let Ok(mut wrapper) = wrapper else { return Err(function) };
        wrapper.ty = self.types.function(params, result);
        setup.push(Expr::bind(held, function));
        Ok(after(setup, wrapper))
    }

    /// A type with what the enclosing GADT arms know of its parameters filled in.
    pub(crate) fn refine(&mut self, ty: Ty) -> Ty {
        let mut ty = self.resolve(ty);
        for (param, actual) in self.body.equalities.clone() {
            let actual = self.resolve(actual);
            ty = self
                .types
                .map_variables(ty, &mut |_, found| if found == param { actual } else { found });
        }
        ty
    }

    /// Converts between two types that a GADT arm has shown equal. Unless they are laid out alike
    /// it goes through `any`, so that a specialisation in which they differ fails and is not unsafe.
    pub(crate) fn reinterpret(&mut self, value: Expr, to: Ty) -> Expr {
        let (from, to) = (self.resolve(value.ty), self.resolve(to));
        if from == to || from == Ty::NEVER {
            value
        } else if self.differ_in_phantoms(from, to) {
            apply(Intrinsic::Relabel, value, to)
        } else {
            apply(Intrinsic::Cast, apply(Intrinsic::ToAny, value, Ty::ANY), to)
        }
    }

    /// Whether a resolved type is `part`, or is built from it.
    pub fn type_holds(&self, ty: Ty, part: Ty) -> bool {
        ty == part || self.types.kind(ty).children().any(|child| self.type_holds(child, part))
    }

    /// The one type that values of both types convert to.
    pub fn join(&mut self, first: Ty, second: Ty) -> Option<Ty> {
        let (first, second) = (self.shallow(first), self.shallow(second));
        if first == Ty::NEVER || second == Ty::ERROR {
            return Some(second);
        }
        if second == Ty::NEVER || self.unify(first, second) {
            return Some(first);
        }
        let takes = |wide: Ty, narrow: Ty| match self.types.kind(wide) {
            TyKind::Any => true,
            TyKind::Union(members) => members.contains(&narrow),
            _ => wide == Ty::FLOAT && [Ty::INT, Ty::FLOAT32].contains(&narrow),
        };
        let wider = [(first, second), (second, first)].into_iter().find(|&(a, b)| takes(a, b));
        wider.map(|(wide, _)| wide).or_else(|| self.platform.join(self, first, second))
    }

    /// Converts values to the type that they share. If they share none, gives the type of those
    /// before the odd one, and its index.
    pub(crate) fn join_all(&mut self, values: &mut [&mut Expr]) -> Result<Ty, (Ty, usize)> {
        let mut shared = Ty::NEVER;
        for (index, value) in values.iter().enumerate() {
            shared = self.join(shared, value.ty).ok_or((shared, index))?;
        }
        for value in values {
            let taken = std::mem::replace(*value, error_expr(Span::default()));
            **value = self.coerce(taken, shared);
        }
        Ok(shared)
    }

    pub(crate) fn mismatch(&mut self, found: Ty, expected: Ty, span: Span) -> Diagnostic {
        let (found, expected) = (self.resolve(found), self.resolve(expected));
        let (have, want) = (self.types.display(found), self.types.display(expected));
        if self.is_unknown(expected) || self.is_unknown(found) {
            return Diagnostic::error(span, "the type of this value would have to hold itself")
                .with_help("use `defdata` for a type that holds itself");
        }
        let fault = Diagnostic::error(span, format!("expected `{want}`, found `{have}`"));
        if self.opaque_base_of(expected) == Some(found)
            || self.opaque_base_of(found) == Some(expected)
        {
            return fault.with_help(format!("relabel it: `(:: ... {want})`"));
        }
        let fault = match self.body.guessed_global.filter(|_| expected == Ty::INT) {
            Some(def) => fault.with_note(
                self.world[def].span,
                "nothing says what this holds, so that is taken to be `int`; write its type",
            ),
            None => fault,
        };
        let [has_vector, wants_vector] =
            [found, expected].map(|ty| self.library_args(ty, "Vec").is_some());
        let wants_list = self.library_args(expected, "Cons").is_some();
        let mut wraps = |outer: Ty, inner: Ty| {
            self.library_args(outer, "Option").is_some_and(|args| args[0] == inner)
        };
        let (unwrap, wrap) = (wraps(found, expected), wraps(expected, found));
        let help = match (self.types.kind(found), self.types.kind(expected)) {
            _ if have == want => "these are two different types with one name".into(),
            _ if unwrap => "take the value out with `match`, `unwrap-or` or `unwrap`".into(),
            _ if wrap => "wrap it: `(some ...)`".into(),
            _ if has_vector && wants_list => {
                "this is for lists; a vector has `len` and `at`".into()
            }
            (TyKind::Fn(..), _) if wants_vector => {
                "the vector comes first, and the function after it".into()
            }
            (TyKind::Num(_), TyKind::Num(_)) => format!("convert it: `(as {want} ...)`"),
            (TyKind::Any | TyKind::Union(_), _) => format!("take it out: `(cast ... {want})`"),
            (TyKind::Nil, _) => "this expression has no value".into(),
            (TyKind::Num(_), TyKind::Bool) => "compare it: `(not= ... 0)`".into(),
            (TyKind::Num(_) | TyKind::Bool, TyKind::Str) => "make text of it: `(str ...)`".into(),
            (TyKind::Fn(..), TyKind::Fn(..)) => return fault,
            (TyKind::Fn(..), _) => "this is a function; is an argument missing?".into(),
            (TyKind::Param(_, name), _) | (_, TyKind::Param(_, name)) => {
                format!("`{name}` is a type variable: the caller chooses which type it is")
            }
            _ => return self.platform.explain_mismatch(self, found, expected, fault),
        };
        fault.with_help(help)
    }
}

/// An `int` or a `float32` becomes a `float`; a literal takes any numeric type that holds it.
fn widen(value: Expr, have: NumKind, want: NumKind, to: Ty) -> Result<Expr, Expr> {
    let literal = match value.kind {
        ExprKind::Literal(Literal::Int(n)) if have == NumKind::I64 && want.is_float() => {
            Literal::Float(n as f64)
        }
        ExprKind::Literal(Literal::Int(n)) if have == NumKind::I64 && holds(want, n) => {
            Literal::Int(n)
        }
        ExprKind::Literal(Literal::Float(x)) if have == NumKind::F64 && want.is_float() => {
            Literal::Float(x)
        }
        _ if want == NumKind::F64 && matches!(have, NumKind::I64 | NumKind::F32) => {
            return Ok(apply(Intrinsic::Convert, value, to));
        }
        _ => return Err(value),
    };
    Ok(Expr::new(ExprKind::Literal(literal), to, value.span))
}
