//! Fields of Turmeric's own types. The engine must be able to show and save them, so it is given
//! their plain data.

use easy_ext::ext;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::data::{Constructor, Obstacle, Structure};
use turmeric_compiler::checker::Checker;
use turmeric_compiler::declare::signature::Param;
use turmeric_compiler::limits;
use turmeric_data::{Mode, Node, Schema};
use turmeric_engine_api::data::data_type;
use turmeric_engine_api::{Constant, EngineType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty, TyKind};
use turmeric_syntax::Span;

use crate::prelude::*;

/// The making of a field's first value.
pub(crate) struct Start {
    is_exported: bool,
    /// The types that hold the one being made.
    outer: Vec<Ty>,
    span: Span,
}

#[ext(ScriptStorageExt)]
pub(crate) impl Checker<'_> {
    /// The least and greatest values of an integer type that is narrower than the engine's.
    fn narrow_range(&self, ty: Ty) -> Option<(i64, i64)> {
        let kind = self.types.as_num(ty).filter(|kind| !kind.is_float() && kind.bits() < 64)?;
        let least = if kind.is_unsigned() { 0 } else { -1 << (kind.bits() - 1) };
        Some((least, least + (1 << kind.bits()) - 1))
    }

    /// Whether a type is stored as plain data. Any other crosses as it does to another script.
    fn needs_data(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        match self.structure_of(ty) {
            Err(_) => self.is_opaque(ty),
            Ok(Structure::Leaf(node)) => node == Node::Letter,
            Ok(Structure::Option(held)) => self.may_be_null(held) || self.needs_data(held),
            // An engine container holds a member of a union as it does any value of that type.
            Ok(structure) if self.engine_owns(ty) => structure.parts().into_iter().any(|part| {
                let members = match self.types.kind(part) {
                    TyKind::Union(members) => members.to_vec(),
                    _ => vec![part],
                };
                members.into_iter().any(|member| self.needs_data(member))
            }),
            Ok(structure) => !matches!(structure, Structure::Host),
        }
    }

    /// Whether an option of this type could hold what looks like `None`. A null object does mean that.
    fn may_be_null(&mut self, ty: Ty) -> bool {
        matches!(ty, Ty::NIL | Ty::ANY) || self.is_dynamic(ty) || self.option_payload(ty).is_some()
    }

    /// The engine type that an export is stored as, or why there is none.
    fn saved_type(&mut self, ty: Ty) -> Result<EngineType, Obstacle> {
        if self.needs_data(ty) {
            return Ok(data_type(self.data_schema(ty)?, Schema::WHOLE, Mode::Stored));
        }
        match self.types.kind(ty) {
            TyKind::Fn(..) | TyKind::Nil => {
                Err(format!("the engine cannot show or save a `{}`", self.show(ty)).into())
            }
            _ => Ok(self.crossing_type(ty)),
        }
    }

    /// A value in its stored form, as a `to`.
    fn stored_form(&mut self, value: Expr, to: Ty) -> Expr {
        let stored = match self.needs_data(value.ty) {
            true => self.value_as_data(value, Mode::Stored),
            false => self.crossing(value),
        };
        if self.is_dynamic(to) { self.pack_variant(stored) } else { self.unpack(stored, to) }
    }

    /// The inverse of [`Self::stored_form`]. The extension has made the value fit.
    fn restored(&mut self, value: Expr, ty: Ty, mode: Mode) -> Expr {
        if !self.needs_data(ty) {
            return self.unpack(value, ty);
        }
        let data = self.pack_variant(value);
        self.value_from_data(data, ty, mode)
    }

    /// The stored form of an expression, if that is known without running it. A constant knows
    /// nothing of the names of variants, nor of how a narrow integer wraps.
    fn stored_constant(&mut self, value: &Expr) -> Option<Constant> {
        let types = match self.needs_data(value.ty) {
            true => self.types_within(value.ty),
            false => [value.ty].into_iter().collect(),
        };
        let is_plain = types.into_iter().all(|ty| match self.structure_of(ty) {
            Ok(Structure::Leaf(Node::Letter) | Structure::Sum(_)) => false,
            Ok(Structure::Opaque(_) | Structure::Union(_)) => false,
            Ok(Structure::Option(held)) => !self.may_be_null(held),
            _ => self.narrow_range(ty).is_none(),
        });
        is_plain.then(|| self.constant_value(value))?
    }

    /// The default that a field of a struct or a variant declares.
    fn declared_default(&mut self, of: &Constructor, field: &Param) -> Option<Expr> {
        let (default, home) = (field.default.as_ref()?, self.world[of.def].module);
        Some(self.as_seen_from(home, |ck| ck.check(default, field.ty)))
    }

    /// The value of a field that is given none: its type's zero, but whole, and with the defaults
    /// that the fields inside it declare.
    fn deep_zero(&mut self, ty: Ty, is_exported: bool, span: Span) -> Expr {
        let is_built = self.needs_data(ty) && self.data_schema(ty).is_ok();
        let built =
            is_built.then(|| self.built(ty, &mut Start { is_exported, outer: vec![], span }));
        built.flatten().unwrap_or_else(|| self.zero(ty, span))
    }

    /// `None` if the value would have to hold another of its type.
    fn built(&mut self, ty: Ty, start: &mut Start) -> Option<Expr> {
        let (ty, span) = (self.resolve(ty), start.span);
        if start.outer.contains(&ty) || start.outer.len() >= limits::ZERO_DEPTH {
            return None;
        }
        self.step(span).ok()?;
        let structure = self.structure_of(ty).ok()?;
        start.outer.push(ty);
        let value = match structure {
            Structure::Record(only) => self.built_variant(ty, 0, &only, start),
            // A sum that holds itself has an empty variant for its zero.
            Structure::Sum(all)
                if start.is_exported || all.iter().all(|it| !it.fields.is_empty()) =>
            {
                (0..).zip(&all).find_map(|(index, it)| self.built_variant(ty, index, it, start))
            }
            Structure::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.built(part, start));
                let parts = parts.collect::<Option<_>>();
                parts.map(|parts| Expr::new(ExprKind::Construct(0, parts), ty, span))
            }
            Structure::Opaque(base) => {
                self.built(base, start).map(|base| apply(Intrinsic::Relabel, base, ty))
            }
            Structure::Union(members) if !members.contains(&Ty::NIL) => {
                let first = members.into_iter().find_map(|member| self.built(member, start));
                first.map(|first| apply(Intrinsic::ToAny, first, ty))
            }
            // The engine's strings cannot hold the character whose code is zero.
            Structure::Leaf(Node::Letter) if start.is_exported => {
                Some(apply(Intrinsic::Relabel, Expr::int(' ' as i64, span), ty))
            }
            _ => Some(self.zero(ty, span)),
        };
        start.outer.pop();
        value
    }

    fn built_variant(
        &mut self,
        ty: Ty,
        index: u32,
        constructor: &Constructor,
        start: &mut Start,
    ) -> Option<Expr> {
        let field = |field: &Param| {
            self.declared_default(constructor, field).or_else(|| self.built(field.ty, start))
        };
        let fields = constructor.fields.iter().map(field).collect::<Option<_>>()?;
        Some(Expr::new(ExprKind::Construct(index, fields), ty, start.span))
    }
}
