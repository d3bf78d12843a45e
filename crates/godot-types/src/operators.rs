//! Operators on the engine's types, as GDScript has them.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::operators::{self, not};
use turmeric_compiler::checker::{Checker, Res};
use turmeric_engine_api::{Action, EngineType, Operator, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};
use turmeric_syntax::{Diagnostic, Span};

use super::types::EngineKind;
use crate::prelude::*;

fn engine_spelling(operator: operators::Operator) -> Operator {
    match operator.intrinsic {
        Intrinsic::Add => Operator::Add,
        Intrinsic::Sub => Operator::Subtract,
        Intrinsic::Mul => Operator::Multiply,
        Intrinsic::Div => Operator::Divide,
        Intrinsic::Mod => Operator::Modulo,
        Intrinsic::Lt => Operator::Less,
        Intrinsic::Le => Operator::LessEqual,
        Intrinsic::Gt => Operator::Greater,
        Intrinsic::Ge => Operator::GreaterEqual,
        Intrinsic::Ne => Operator::NotEqual,
        Intrinsic::BitAnd => Operator::BitAnd,
        Intrinsic::BitOr => Operator::BitOr,
        Intrinsic::BitXor => Operator::BitXor,
        Intrinsic::Shl => Operator::ShiftLeft,
        Intrinsic::Shr => Operator::ShiftRight,
        _ => Operator::Equal,
    }
}

#[ext(OperatorsExt)]
pub(crate) impl Checker<'_> {
    fn engine_operator(
        &mut self,
        written: operators::Operator,
        mut left: Expr,
        mut right: Expr,
        span: Span,
    ) -> Res<Expr> {
        // An operand that nothing has pinned down is a factor, or else of the other one's type.
        let scales = matches!(written.intrinsic, Intrinsic::Mul | Intrinsic::Div);
        for (unknown, other) in [(left.ty, right.ty), (right.ty, left.ty)] {
            if self.is_unknown(unknown) {
                let ty = if scales && !self.is_dynamic(other) { Ty::FLOAT } else { other };
                self.unify(unknown, ty);
            }
        }
        (left.ty, right.ty) = (self.resolve(left.ty), self.resolve(right.ty));
        let (operator, types) = (engine_spelling(written), [left.ty, right.ty]);
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            match self.same_object(left, right, span) {
                Ok(equal) => {
                    return Ok(if operator == Operator::Equal { equal } else { not(equal) });
                }
                Err(operands) => [left, right] = *operands,
            }
        }
        if let Some(dynamic) = types.into_iter().find(|&ty| self.is_dynamic(ty)) {
            if matches!(operator, Operator::Equal | Operator::NotEqual) {
                let equal = self.dynamic_equal([left, right], span);
                return Ok(if operator == Operator::Equal { equal } else { not(equal) });
            }
            let result = if written.compares() { Ty::BOOL } else { dynamic };
            return Ok(self.dynamic(Action::Operator(operator), vec![left, right], result, span));
        }
        let found = self.builtin_operator(operator, vec![left, right], span)?;
        found.ok_or_else(|| {
            let (left, right) = (self.show(types[0]), self.show(types[1]));
            let fault = Diagnostic::error(
                span,
                format!("`{}` cannot take `{left}` and `{right}`", written.name),
            );
            match types.map(|ty| self.as_builtin(ty).filter(|builtin| builtin.is_flat())) {
                [Some(one), Some(other)]
                    if one != other && one.kinds().len() == other.kinds().len() =>
                {
                    fault.with_help(format!("convert one: `({left} ...)`"))
                }
                _ if types.contains(&Ty::STR) && operator == Operator::Add => {
                    fault.with_help("join values into text with `(str ...)`")
                }
                _ => fault,
            }
        })
    }

    fn engine_negate(&mut self, operand: Expr, span: Span) -> Res<Expr> {
        let ty = self.resolve(operand.ty);
        if self.is_dynamic(ty) {
            return Ok(self.dynamic(Action::Operator(Operator::Negate), vec![operand], ty, span));
        }
        let negated = self.builtin_operator(Operator::Negate, vec![operand], span)?;
        negated.ok_or_else(|| {
            Diagnostic::error(span, format!("a `{}` cannot be negated", self.show(ty)))
        })
    }

    /// Equality where an operand is an object or one of upstream's handles. A freed object equals
    /// `nil`, and upstream's scripts write 0 for that.
    fn same_object(&mut self, left: Expr, right: Expr, span: Span) -> Result<Expr, Box<[Expr; 2]>> {
        let is_null = |value: &Expr| {
            value.ty == Ty::NIL || matches!(value.kind, ExprKind::Literal(Literal::Int(0)))
        };
        Ok(match (self.engine_kind(left.ty), self.engine_kind(right.ty)) {
            (Some(EngineKind::Object { .. }), Some(EngineKind::Object { .. })) => {
                let ids = vec![self.first_register(left), self.first_register(right)];
                Expr::intrinsic(Intrinsic::Eq, ids, Ty::BOOL, span)
            }
            (Some(EngineKind::Object { .. }), _) if is_null(&right) => {
                after(vec![right], not(self.truth(left)))
            }
            (_, Some(EngineKind::Object { .. })) if is_null(&left) => {
                after(vec![left], not(self.truth(right)))
            }
            (Some(EngineKind::Handle), _) | (_, Some(EngineKind::Handle)) => {
                self.helper("handles-equal?*", [left, right], span)
            }
            _ => return Err([left, right].into()),
        })
    }

    /// Equality with a Variant. The engine refuses to compare unrelated types, but one that holds
    /// another type than the value it is compared with is just unequal, so that `match` can try each.
    fn dynamic_equal(&mut self, operands: [Expr; 2], span: Span) -> Expr {
        use VariantType::{Float, Int, Nil, Object, String, StringName};
        // The data of one sum may be text or a dictionary.
        if operands.iter().any(|operand| self.is_opaque(operand.ty)) {
            let operands = operands.map(|operand| self.pack_variant(operand));
            return self.helper("same-data?*", operands, span);
        }
        let mut setup = vec![];
        let operands = operands.map(|operand| self.hoist(operand, &mut setup));
        let equal =
            self.dynamic(Action::Operator(Operator::Equal), operands.to_vec(), Ty::BOOL, span);
        let [variant, other] =
            if self.is_dynamic(operands[0].ty) { [0, 1] } else { [1, 0] }.map(|at| &operands[at]);
        let related = match self.crossing_type(other.ty).variant_type() {
            Nil => return after(setup, equal),
            Int | Float => [Int, Float],
            String | StringName => [String, StringName],
            Object => [Object, Nil],
            only => [only; 2],
        };
        let [first, second] = related.map(|ty| {
            let numbers = vec![self.first_register(variant.clone()), Expr::int(ty as i64, span)];
            Expr::intrinsic(Intrinsic::Eq, numbers, Ty::BOOL, span)
        });
        let comparable = Expr::branch(first, Expr::bool(true, span), second, Ty::BOOL, span);
        after(setup, Expr::branch(comparable, equal, Expr::bool(false, span), Ty::BOOL, span))
    }

    /// The operator on these operands, if the engine has it.
    fn builtin_operator(
        &mut self,
        operator: Operator,
        operands: Vec<Expr>,
        span: Span,
    ) -> Res<Option<Expr>> {
        let types: Vec<VariantType> =
            operands.iter().map(|operand| self.crossing_type(operand.ty).variant_type()).collect();
        if operands.iter().any(|operand| self.is_opaque(operand.ty)) {
            return Ok(None);
        }
        let fits = |wanted: Option<EngineType>| match (wanted, types.get(1)) {
            // Comparing with any Variant is there for null, which no builtin value is.
            (Some(EngineType::Variant), Some(_)) => operator == Operator::Modulo,
            (wanted, right) => wanted.map(|ty| ty.variant_type()).as_ref() == right,
        };
        let operations = &self.api().builtin(types[0]).members().operators;
        let Some(found) =
            operations.iter().find(|found| found.operator == operator && fits(found.right))
        else {
            return Ok(None);
        };
        let joins_alike = found.result.variant_type() == VariantType::Array
            && operands.iter().all(|other| other.ty == operands[0].ty);
        let result = if joins_alike { operands[0].ty } else { self.script_type(found.result) };
        let inline = self.flat_operator(operator, operands, result, span)?;
        Ok(Some(inline.unwrap_or_else(|operands| {
            self.dynamic(Action::Operator(operator), operands, result, span)
        })))
    }
}
