//! Arithmetic and comparison.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Span};

use super::call::Arg;
use super::coerce::apply;
use crate::checker::{Checker, Res, already_reported, counted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    pub name: &'static str,
    pub intrinsic: Intrinsic,
    domain: Domain,
    /// The library's method that serves other types.
    method: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Domain {
    Numbers,
    Floats,
    Integers,
    Ordered,
    Equatable,
    Truth,
}

const fn operator(
    name: &'static str,
    intrinsic: Intrinsic,
    domain: Domain,
    method: Option<&'static str>,
) -> Operator {
    Operator { name, intrinsic, domain, method }
}

const OPERATORS: &[Operator] = {
    use Domain::{Equatable, Floats, Integers, Numbers, Ordered, Truth};
    use Intrinsic as I;
    &[
        Operator::EQUAL,
        operator("+", I::Add, Numbers, Some("add")),
        operator("-", I::Sub, Numbers, Some("sub")),
        operator("*", I::Mul, Numbers, Some("mul")),
        operator("/", I::Div, Numbers, Some("div")),
        operator("<", I::Lt, Ordered, Some("lt?")),
        operator(">", I::Gt, Ordered, Some("gt?")),
        operator("<=", I::Le, Ordered, Some("lte?")),
        operator(">=", I::Ge, Ordered, Some("gte?")),
        operator("not=", I::Ne, Equatable, Some("eq?")),
        operator("not", I::Not, Truth, None),
        operator("mod", I::Mod, Integers, None),
        operator("+.", I::Add, Floats, None),
        operator("-.", I::Sub, Floats, None),
        operator("*.", I::Mul, Floats, None),
        operator("/.", I::Div, Floats, None),
        operator("bit-and", I::BitAnd, Integers, None),
        operator("bit-or", I::BitOr, Integers, None),
        operator("bit-xor", I::BitXor, Integers, None),
        operator("bit-shl", I::Shl, Integers, None),
        operator("bit-shr", I::Shr, Integers, None),
    ]
};

impl Operator {
    pub const EQUAL: Self = operator("=", Intrinsic::Eq, Domain::Equatable, Some("eq?"));

    pub fn named(name: &str) -> Option<Self> {
        OPERATORS.iter().copied().find(|operator| operator.name == name)
    }

    pub fn compares(self) -> bool {
        matches!(self.domain, Domain::Ordered | Domain::Equatable)
    }
}

pub fn not(test: Expr) -> Expr {
    apply(Intrinsic::Not, test, Ty::BOOL)
}

impl Checker<'_> {
    pub(super) fn operator(&mut self, operator: Operator, args: &[Form], span: Span) -> Res<Expr> {
        use Intrinsic::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};
        let chains = matches!(operator.intrinsic, Add | Sub | Mul | Div | BitAnd | BitOr | BitXor);
        match (operator.intrinsic, args) {
            (Not, [test]) => Ok(Expr { span, ..not(self.check(test, Ty::BOOL)) }),
            (Sub, [operand]) => {
                let operand = self.infer(operand);
                self.negate(operand, span)
            }
            (intrinsic, [first, rest @ ..])
                if intrinsic != Not && (rest.len() == 1 || (chains && rest.len() > 1)) =>
            {
                self.deepen(rest.len(), span)?;
                let first = self.infer(first);
                rest.iter().try_fold(first, |left, form| {
                    let right = self.infer(form);
                    self.binary(operator, left, right, span)
                })
            }
            (intrinsic, _) => {
                let count = counted(if intrinsic == Not { 1 } else { 2 }, "operand");
                let takes = if chains { format!("at least {count}") } else { count };
                let fault = Diagnostic::error(
                    span,
                    format!("`{}` takes {takes}, but is given {}", operator.name, args.len()),
                );
                Err(if operator.compares() && args.len() > 2 {
                    fault.with_help("join two comparisons with `and`")
                } else {
                    fault
                })
            }
        }
    }

    fn negate(&mut self, operand: Expr, span: Span) -> Res<Expr> {
        let ty = self.known(operand.ty);
        let ty = if self.is_unknown(ty) { self.settle(ty) } else { ty };
        match self.types.kind(ty).clone() {
            TyKind::Num(_) | TyKind::Error => {
                Ok(Expr::intrinsic(Intrinsic::Neg, vec![operand], ty, span))
            }
            _ if self.platform.owns(self, ty) => self.platform.negate(self, operand, span),
            _ => self.call_library("neg", vec![Arg::Done(operand)], span),
        }
    }

    pub(crate) fn binary(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Res<Expr> {
        let (a, b) = (self.known(left.ty), self.known(right.ty));
        if a == Ty::ERROR || b == Ty::ERROR {
            return Err(already_reported(span));
        }
        if self.platform.owns(self, a) || self.platform.owns(self, b) {
            return self.platform.operator(self, operator, left, right, span);
        }
        let Some(mut ty) = self.operand_type(operator, &left, &right) else {
            return Err(self.mixed_operands(operator, a, b, span));
        };
        if self.is_unknown(ty) {
            ty = self.settle(ty);
        }
        let (left, right) = (self.coerce(left, ty), self.coerce(right, ty));
        let primitive = match (self.types.kind(ty), operator.domain) {
            (TyKind::Num(kind), Domain::Floats) => kind.is_float(),
            (TyKind::Num(kind), Domain::Integers) => !kind.is_float(),
            (TyKind::Num(_), _) => true,
            (TyKind::Bool | TyKind::Str | TyKind::Sym, Domain::Equatable) => true,
            _ => false,
        };
        if primitive {
            let result = if operator.compares() { Ty::BOOL } else { ty };
            return Ok(Expr::intrinsic(operator.intrinsic, vec![left, right], result, span));
        }
        let method = match (ty, operator.intrinsic) {
            (Ty::STR, Intrinsic::Add) => Some("str-concat"),
            _ => operator.method,
        };
        let Some(method) = method else {
            let needs = if operator.domain == Domain::Floats { "floats" } else { "integers" };
            let fault = Diagnostic::error(
                span,
                format!("`{}` needs {needs}, found `{}`", operator.name, self.show(ty)),
            );
            return Err(if operator.name == "mod" && ty == Ty::FLOAT {
                fault.with_help("use `fmod` for floats")
            } else {
                fault
            });
        };
        let call = self.call_library(method, vec![Arg::Done(left), Arg::Done(right)], span)?;
        Ok(if operator.intrinsic == Intrinsic::Ne { not(call) } else { call })
    }

    /// The type that both operands take: an unsuffixed literal follows a sized number.
    fn operand_type(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Option<Ty> {
        for (literal, other) in [(left, right), (right, left)] {
            let ty = self.shallow(other.ty);
            let follows = match (&literal.kind, literal.ty, self.types.as_num(ty)) {
                (ExprKind::Literal(Literal::Int(_)), Ty::INT, Some(_)) => true,
                (ExprKind::Literal(Literal::Float(_)), Ty::FLOAT, Some(kind)) => kind.is_float(),
                _ => false,
            };
            if follows && ty != Ty::INT {
                return Some(ty);
            }
        }
        let start = if operator.domain == Domain::Floats { Ty::FLOAT } else { Ty::NEVER };
        let shared =
            self.join(left.ty, right.ty).filter(|&ty| ty != Ty::ANY || left.ty == right.ty)?;
        let shared = self.join(start, shared).unwrap_or(shared);
        Some(if shared == Ty::NEVER { Ty::INT } else { shared })
    }

    pub(crate) fn mixed_operands(
        &mut self,
        operator: Operator,
        left: Ty,
        right: Ty,
        span: Span,
    ) -> Diagnostic {
        let (a, b) = (self.show(left), self.show(right));
        let fault =
            Diagnostic::error(span, format!("`{}` cannot take `{a}` and `{b}`", operator.name));
        let is_optional = [left, right].iter().any(|&ty| self.library_args(ty, "Option").is_some());
        match (self.types.kind(left), self.types.kind(right)) {
            _ if is_optional => {
                fault.with_help("take the value out with `match`, `unwrap-or` or `unwrap`")
            }
            (TyKind::Num(_), TyKind::Num(_)) => {
                fault.with_help(format!("convert one: `(as {a} ...)`"))
            }
            (TyKind::Str, _) | (_, TyKind::Str) if operator.name == "+" => {
                fault.with_help("join values into text with `(str ...)`")
            }
            (TyKind::Param(_, name), _) | (_, TyKind::Param(_, name)) => fault.with_help(format!(
                "`{name}` may be any type; with `[^Num {name}]` it can be combined with another \
                 `{name}`"
            )),
            (TyKind::Any, _) | (_, TyKind::Any) => {
                fault.with_help("take the value out of `any` first, with `cast`")
            }
            (TyKind::Fn(..), _) | (_, TyKind::Fn(..)) => {
                fault.with_help("one is a function; is an argument missing?")
            }
            _ => fault.with_help("both operands must have one type"),
        }
    }
}
