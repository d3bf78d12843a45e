//! Values known at compile time: as expressions, and read back from them.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::declare::globals::constant;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::{Action, Constant, EngineType, VariantType, api};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};
use turmeric_syntax::Span;

use super::host::{as_host, godot_name, zero_bits};
use crate::prelude::*;

#[ext(ConstantsExt)]
pub(crate) impl Checker<'_> {
    /// A constant of the API description. A later engine may give it another value, as it does
    /// with the last member of an enum that has grown.
    fn engine_constant(
        &mut self,
        owner: &'static api::Class,
        name: &str,
        described: &Constant,
        span: Span,
    ) -> Expr {
        let current = self.project().constant(owner.name, name);
        self.constant_expr(current.map(Constant::Int).as_ref().unwrap_or(described), span)
    }

    fn constant_expr(&mut self, value: &Constant, span: Span) -> Expr {
        let float =
            |number: f64| Expr::new(ExprKind::Literal(Literal::Float(number)), Ty::FLOAT, span);
        match value {
            Constant::Nil => Expr::nil(span),
            Constant::Bool(value) => Expr::bool(*value, span),
            Constant::Int(value) => Expr::int(*value, span),
            Constant::Float(value) => float(*value),
            Constant::Text(VariantType::String, text) => Expr::str(text, span),
            Constant::Text(kind, text) => self.text_literal(*kind, text, span),
            Constant::Flat(flat, numbers) => {
                self.flat_of(*flat, &mut numbers.iter().copied().map(float), span)
            }
            Constant::Collection(ty, items) => {
                let items = items.iter().map(|item| self.constant_expr(item, span)).collect();
                let ty = self.script_type(*ty);
                self.dynamic(Action::Collect, items, ty, span)
            }
            Constant::Resource(path) => {
                let ty = self.script_type(EngineType::object("Resource"));
                self.host(Action::Preload(*path), vec![], ty, span)
            }
            Constant::Empty(builtin) => zero_bits(self.builtin_type(*builtin), span),
        }
    }

    /// The value of an expression, if that is known without running it. A struct is read as the
    /// dictionary, and a vector as the array, that an export stores it as.
    fn constant_value(&mut self, expr: &Expr) -> Option<Constant> {
        if let Some(literal) = constant(expr) {
            return Some(match literal {
                Literal::Nil => Constant::Nil,
                Literal::Bool(value) => Constant::Bool(value),
                Literal::Int(value) => Constant::Int(value),
                Literal::Float(value) => Constant::Float(value),
                Literal::Str(text) => Constant::Text(VariantType::String, text.to_string()),
                Literal::Sym(name) => Constant::Text(VariantType::StringName, name.to_string()),
            });
        }
        match &expr.kind {
            ExprKind::Block(items) if matches!(items[..], [_]) => self.constant_value(&items[0]),
            ExprKind::Intrinsic(Intrinsic::Zero, _) => {
                let is_plain = self.types.field_types(expr.ty, 0).is_empty()
                    && (!self.is_opaque(expr.ty) || self.option_payload(expr.ty).is_some());
                is_plain.then(|| self.saved_type(expr.ty).ok().map(Constant::zero))?
            }
            ExprKind::Intrinsic(Intrinsic::Relabel, args) => self.constant_value(&args[0]),
            ExprKind::Intrinsic(Intrinsic::Convert, args) => {
                let (value, to) = (self.constant_value(&args[0])?, self.crossing_type(expr.ty));
                converted(value, to)
            }
            ExprKind::Intrinsic(Intrinsic::VecOf, items) => Some(Constant::Collection(
                self.saved_type(expr.ty).ok()?,
                self.constant_values(items)?,
            )),
            ExprKind::Construct(variant, fields) => self.constructed(expr.ty, *variant, fields),
            ExprKind::Call(callee, args)
                if args.is_empty() && self.is_recomputed(callee.id.into()) =>
            {
                let function = self.function_body(callee.id.into())?;
                self.constant_value(&function.body)
            }
            _ => {
                let (op, args) = as_host(expr)?;
                match op.action {
                    Action::Literal(text) => {
                        Some(Constant::Text(op.result.variant_type(), text.to_string()))
                    }
                    Action::Preload(path) => Some(Constant::Resource(path)),
                    Action::Collect => {
                        Some(Constant::Collection(op.result, self.constant_values(args)?))
                    }
                    Action::Convert => converted(self.constant_value(&args[0])?, op.result),
                    _ => None,
                }
            }
        }
    }

    fn constant_values(&mut self, exprs: &[Expr]) -> Option<Vec<Constant>> {
        exprs.iter().map(|expr| self.constant_value(expr)).collect()
    }

    fn constructed(&mut self, ty: Ty, variant: u32, fields: &[Expr]) -> Option<Constant> {
        let mut values = self.constant_values(fields)?;
        if let Some(flat) = self.as_builtin(ty) {
            let numbers = values.into_iter().flat_map(|value| match value {
                Constant::Flat(_, numbers) => numbers,
                Constant::Int(number) => vec![number as f64],
                Constant::Float(number) => vec![f64::from(number as f32)],
                _ => vec![],
            });
            return Some(Constant::Flat(flat, numbers.collect()));
        }
        if self.option_payload(ty).is_some() {
            return Some(values.pop().filter(|_| variant == 1).unwrap_or(Constant::Nil));
        }
        let keys = self
            .struct_fields(ty)?
            .into_iter()
            .map(|(name, _)| Constant::Text(VariantType::String, godot_name(&name).to_string()));
        let entries = keys.zip(values).flat_map(<[Constant; 2]>::from).collect();
        Some(Constant::Collection(EngineType::Builtin(VariantType::Dictionary), entries))
    }

    /// Whether a function is the initialiser of a constant that is computed wherever it is used.
    fn is_recomputed(&mut self, def: DefId) -> bool {
        let made = &self.world[def];
        let body =
            made.body.clone().filter(|_| made.kind == turmeric_compiler::world::DefKind::Made);
        body.is_some_and(|function| self.engine_recomputes(&function.body))
    }

    /// Whether an unchanging global is better computed at each use than stored. A preloaded scene
    /// must be: it may be the very scene that the script is being loaded for.
    fn engine_recomputes(&mut self, value: &Expr) -> bool {
        self.godot_kind(value.ty).is_some()
            && matches!(
                self.constant_value(value),
                Some(Constant::Flat(..) | Constant::Resource(_))
            )
    }

    /// The default of a type, where that is not all zero bits.
    fn engine_zero(&mut self, ty: Ty, span: Span) -> Option<Expr> {
        self.godot_kind(ty)?;
        match Constant::zero(self.exact_type(ty)?) {
            Constant::Collection(..) => Some(self.collect(vec![], ty, span)),
            flat @ Constant::Flat(..) => Some(self.constant_expr(&flat, span)),
            _ => None,
        }
    }
}

fn converted(value: Constant, to: EngineType) -> Option<Constant> {
    use VariantType::*;
    Some(match (value, to.variant_type()) {
        (value, Nil | Object) => value,
        (Constant::Int(number), Float) => Constant::Float(number as f64),
        (Constant::Float(number), Int) => Constant::Int(number as i64),
        (same @ Constant::Int(_), Int) | (same @ Constant::Float(_), Float) => same,
        (Constant::Text(_, text), kind @ (String | StringName | NodePath)) => {
            Constant::Text(kind, text)
        }
        _ => return None,
    })
}
