//! Conversions between engine types, and of Turmeric's values on their way to and from the engine.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::Namespace;
use turmeric_engine_api::{Action, EngineType, ObjectType, VariantType};
use turmeric_ir::{Callee, Expr, ExprKind, Intrinsic, Literal, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Span};

use super::crossing::{Source, Way};
use super::host::{relabel, zero_bits};
use super::types::EngineKind;
use crate::prelude::*;

fn is_text(builtin: VariantType) -> bool {
    matches!(builtin, VariantType::String | VariantType::StringName | VariantType::NodePath)
}

#[ext(ConvertExt)]
pub(crate) impl Checker<'_> {
    /// Leaves a conversion to be chosen when `ty` is specialised: see `pack_now` and `unpack_now`.
    fn deferred(&mut self, method: &str, value: Expr, ty: Ty, result: Ty) -> Expr {
        let span = value.span;
        match self.library_def(Namespace::Method, method, span) {
            Ok(def) => Expr::new(
                ExprKind::Call(Callee { id: def.into(), type_args: vec![ty] }, vec![value]),
                result,
                span,
            ),
            Err(fault) => self.fail(fault),
        }
    }

    fn checked(&mut self, value: Expr, to: Ty) -> Expr {
        let span = value.span;
        self.host(Action::Convert, vec![value], to, span)
    }

    /// Any value as the engine type that it crosses as.
    fn crossing(&mut self, mut value: Expr) -> Expr {
        value.ty = self.resolve(value.ty);
        if matches!(value.ty, Ty::NEVER | Ty::ERROR) || self.exact_type(value.ty).is_some() {
            return value;
        }
        let (from, span, crossing) = (value.ty, value.span, self.crossing_type(value.ty));
        let to = self.script_type(crossing);
        match (self.types.kind(from), &value.kind) {
            (TyKind::Num(_), _) => apply(Intrinsic::Convert, value, to),
            (_, ExprKind::Literal(Literal::Sym(name))) => {
                self.text_literal(VariantType::StringName, name, span)
            }
            (TyKind::Sym, _) => {
                let text = self.helper("sym->str", [value], span);
                self.checked(text, to)
            }
            (TyKind::Fn(..), _) => self.callable_of(value),
            _ if crossing != EngineType::Variant => {
                self.helper("unwrap-or", [value, zero_bits(to, span)], span)
            }
            _ => self.sent(value, Way::Variant),
        }
    }

    fn pack_variant(&mut self, value: Expr) -> Expr {
        let (value, variant) = (self.crossing(value), self.variant_type());
        match value.ty {
            Ty::NIL => null(value, variant),
            ty if self.is_dynamic(ty) => relabel(value, variant),
            ty if self.may_hold_references(ty) => self.sent(value, Way::Variant),
            _ => self.checked(value, variant),
        }
    }

    /// A value of an engine type as any type, checked when it runs.
    fn unpack(&mut self, value: Expr, to: Ty) -> Expr {
        self.unpack_from(Source::Outside, value, to)
    }

    fn unpack_from(&mut self, source: Source, value: Expr, to: Ty) -> Expr {
        let (to, variant) = (self.resolve(to), self.variant_type());
        if value.ty == to || matches!(value.ty, Ty::NEVER | Ty::ERROR) {
            return value;
        }
        if to == Ty::NIL {
            return turmeric_compiler::check::body::discard(value);
        }
        if self.is_exact(to) && (source == Source::Container || !self.holds_references(to)) {
            let same = self.exact_type(value.ty) == self.exact_type(to);
            return if same { relabel(value, to) } else { self.checked(value, to) };
        }
        if self.types.as_num(to).is_some() {
            let crossing = self.crossing_type(to);
            let wide = self.script_type(crossing);
            let (span, mut value) = (value.span, self.unpack(value, wide));
            if let Some((least, greatest)) = self.narrow_range(to) {
                let name = Expr::str(&self.show(to), span);
                let operands = [value, Expr::int(least, span), Expr::int(greatest, span), name];
                value = self.helper("within-range*", operands, span);
            }
            return apply(Intrinsic::Convert, value, to);
        }
        let value = if value.ty == variant { value } else { self.pack_variant(value) };
        self.deferred(source.method(), value, to, to)
    }

    /// Whether this is one of Turmeric's own types, or an option of one, which the engine lacks.
    fn is_opaque(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        match self.option_payload(ty) {
            Some(payload) => self.is_opaque(payload),
            None => {
                matches!(self.types.kind(ty), TyKind::Named(..) | TyKind::Forall(_))
                    && self.engine_kind(ty).is_none()
            }
        }
    }

    /// The last resort of an implicit conversion, tests included. Gives the value back if there is none.
    fn engine_convert(&mut self, value: Expr, to: Ty) -> Result<Expr, Expr> {
        use EngineKind::*;
        let (from, to, span) = (self.resolve(value.ty), self.resolve(to), value.span);
        Ok(match (self.engine_kind(from), self.engine_kind(to)) {
            (_, Some(Variant | Handle)) => relabel(self.pack_variant(value), to),
            (Some(Variant | Handle | Object { .. }), _) if to == Ty::BOOL => self.truth(value),
            (Some(Handle), _) if to == Ty::INT => self.helper("handle->int*", [value], span),
            (Some(Handle), Some(Object { .. })) => {
                let object = self.helper("handle->object*", [value], span);
                self.unpack(object, to)
            }
            (Some(Variant | Handle), _) => {
                self.note_loose(to, span);
                self.unpack(value, to)
            }
            (Some(Object { .. }), None)
                if self.option_payload(to).is_some_and(|held| self.as_object(held).is_some()) =>
            {
                self.unpack(value, to)
            }
            (None, Some(Object { .. })) if from == Ty::NIL => null(value, to),
            (Some(Object { class: have, .. }), Some(Object { class: want, .. })) => {
                match self.is_subclass(have, want) {
                    true => relabel(value, to),
                    false if self.may_overlap(have, want) => self.checked(value, to),
                    false => return Err(value),
                }
            }
            (None, Some(Object { .. }))
                if self.crossing_type(from).variant_type() == VariantType::Object =>
            {
                let object = self.crossing(value.clone());
                return self.try_coerce(object, to).map_err(|_| value);
            }
            (Some(Builtin(have)), Some(Builtin(want))) => {
                return self.convert_builtin(value, have, want, to);
            }
            (Some(_), Some(_))
                if self.as_builtin(from).is_some()
                    && self.as_builtin(from) == self.as_builtin(to) =>
            {
                relabel(value, to)
            }
            (None, Some(Builtin(VariantType::StringName))) if from == Ty::SYM => {
                self.crossing(value)
            }
            (None, Some(_))
                if self.is_function(from) && self.as_builtin(to) == Some(VariantType::Callable) =>
            {
                relabel(self.callable_of(value), to)
            }
            (Some(_), None)
                if self.is_function(to) && self.as_builtin(from) == Some(VariantType::Callable) =>
            {
                return self.attempt(|ck| ck.function_of(value.clone(), to)).map_err(|_| value);
            }
            _ => return Err(value),
        })
    }

    fn is_function(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        matches!(self.types.kind(ty), TyKind::Fn(..))
    }

    fn convert_builtin(
        &mut self,
        value: Expr,
        have: VariantType,
        want: VariantType,
        to: Ty,
    ) -> Result<Expr, Expr> {
        use VariantType::*;
        let span = value.span;
        Ok(match (have, want, &value.kind) {
            (String, StringName | NodePath, ExprKind::Literal(Literal::Str(text))) => {
                self.text_literal(want, &text.clone(), span)
            }
            (StringName, NodePath, _) | (NodePath, StringName, _) => {
                let text = self.checked(value, Ty::STR);
                self.checked(text, to)
            }
            _ if is_text(have) && is_text(want) => self.checked(value, to),
            (Vector2i, Vector2, _)
            | (Vector3i, Vector3, _)
            | (Vector4i, Vector4, _)
            | (Rect2i, Rect2, _) => self.convert_flat(value, want),
            (String, Color, _) => self.checked(value, to),
            _ => return self.convert_container(value, to),
        })
    }

    /// A container as one with other elements. It is shared if the wanted one is untyped.
    fn convert_container(&mut self, value: Expr, to: Ty) -> Result<Expr, Expr> {
        let (Some(have), Some(want)) = (self.container(value.ty), self.container(to)) else {
            return Err(value);
        };
        let span = value.span;
        let mut fits =
            |from, to| self.hypothetically(|ck| ck.try_coerce(zero_bits(from, span), to).is_ok());
        let related = have.builtin == want.builtin
            || [have, want].iter().any(|side| side.builtin == VariantType::Array);
        if !related
            || have.is_keyed() != want.is_keyed()
            || !fits(have.key, want.key)
            || !fits(have.element, want.element)
        {
            return Err(value);
        }
        let untyped = to == self.builtin_type(have.builtin);
        Ok(match (self.may_hold_references(value.ty), self.may_hold_references(to)) {
            (true, false) => {
                let data = self.pack_variant(value);
                self.checked(data, to)
            }
            (true, true) => {
                let same = self.container_variant(value);
                self.unpack_from(Source::Container, same, to)
            }
            _ if untyped => relabel(value, to),
            _ => self.unpack(value, to),
        })
    }

    fn engine_to_any(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if self.is_dynamic(value.ty) {
            return self.helper("variant->any*", [value], span);
        }
        apply(Intrinsic::ToAny, value, Ty::ANY)
    }

    /// `(cast value Type)` and `(as Type value)`.
    fn engine_cast(&mut self, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        let from = self.resolve(value.ty);
        if self.is_dynamic(from) && to == Ty::BOOL
            || self.engine_kind(from) == Some(EngineKind::Variant) && to == Ty::INT
        {
            return Ok(self.unpack(value, to));
        }
        if self.container(from).is_some() && self.is_opaque(to) {
            return Ok(self.unpack(value, to));
        }
        match (self.try_coerce(value, to), self.as_builtin(to)) {
            (Ok(value), _) => Ok(value),
            (Err(value), Some(flat)) if flat.is_flat() => {
                self.construct_builtin(flat, vec![Arg::Done(value)], Want::Infer, span)
            }
            _ => Err(Diagnostic::error(
                span,
                format!("a `{}` can never be a `{}`", self.show(from), self.show(to)),
            )),
        }
    }

    /// `(:: value Type)`, which upstream's scripts also use between handles and integers.
    fn engine_relabel(&mut self, value: Expr, to: Ty, span: Span) -> Res<Expr> {
        let from = self.resolve(value.ty);
        Ok(match self.godot_kind(from) {
            Some(EngineKind::Object { .. }) if to == Ty::INT => self.first_register(value),
            Some(kind) if to == Ty::INT && kind != EngineKind::Variant => self.as_handle(value),
            Some(_) if to == Ty::INT => self.unpack(value, to),
            None if from == Ty::INT && self.as_object(to).is_some() => {
                self.host(Action::ObjectFromId, vec![value], to, span)
            }
            // The block tells `route_crossings` that the script has asked for this.
            None if self.is_dynamic(to) => Expr::block(vec![self.coerce(value, to)], span),
            _ => self.coerce(value, to),
        })
    }

    fn engine_is(&mut self, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        let (from, ty) = (self.resolve(value.ty), self.resolve(ty));
        let answer = |value, answer| after(vec![value], Expr::bool(answer, span));
        if self.is_dynamic(ty) || ty == Ty::ANY {
            return Ok(answer(value, true));
        }
        if let Some((have, want)) = self.as_object(from).zip(self.as_object(ty)) {
            let test = Action::Is(EngineType::Object(want));
            return Ok(if self.may_overlap(have, want) {
                self.host(test, vec![value], Ty::BOOL, span)
            } else {
                answer(value, false)
            });
        }
        let value = self.pack_variant(value);
        if self.is_opaque(ty) || self.holds_references(ty) {
            return self.is_own(value, ty, span);
        }
        match self.crossing_type(ty) {
            EngineType::Variant => Err(Diagnostic::error(
                span,
                format!("a Variant cannot be tested for `{}`", self.show(ty)),
            )),
            plain @ (EngineType::Void | EngineType::Builtin(_)) => {
                let operands =
                    vec![self.first_register(value), Expr::int(plain.variant_type() as i64, span)];
                Ok(Expr::intrinsic(Intrinsic::Eq, operands, Ty::BOOL, span))
            }
            other => Ok(self.host(Action::Is(other), vec![value], Ty::BOOL, span)),
        }
    }

    /// The type that two branches or elements of different types share.
    fn engine_join(&mut self, first: Ty, second: Ty) -> Option<Ty> {
        for (one, other) in [(first, second), (second, first)] {
            match self.godot_kind(one) {
                Some(EngineKind::Variant | EngineKind::Handle) => return Some(one),
                Some(EngineKind::Object { .. }) if other == Ty::NIL => return Some(one),
                Some(EngineKind::Builtin(text)) if is_text(text) && other == Ty::STR => {
                    return Some(other);
                }
                _ => {}
            }
        }
        if let Some((one, other)) = self.as_object(first).zip(self.as_object(second)) {
            let scripts =
                one.script.and_then(|script| self.class_of_script(script, Span::default()).ok());
            let scripts: Vec<ObjectType> = scripts
                .iter()
                .flat_map(|class| class.lineage())
                .map(|class| class.object)
                .collect();
            let natives =
                self.native_class(one.class).lineage().map(|class| ObjectType::native(class.name));
            let shared = [one]
                .into_iter()
                .chain(scripts)
                .chain(natives)
                .find(|&ancestor| self.is_subclass(other, ancestor))?;
            let is_open = [first, second].iter().any(|&ty| {
                matches!(self.engine_kind(ty), Some(EngineKind::Object { open: true, .. }))
            });
            return Some(if is_open {
                self.open_object_type(shared)
            } else {
                self.object_type(shared)
            });
        }
        let builtin = self.as_builtin(first)?;
        (Some(builtin) == self.as_builtin(second)).then(|| self.builtin_type(builtin))
    }

    fn engine_explain_mismatch(
        &mut self,
        found: Ty,
        expected: Ty,
        fault: Diagnostic,
    ) -> Diagnostic {
        match (self.engine_kind(found), self.as_builtin(expected)) {
            (Some(EngineKind::TypedCallable), _) => {
                fault.with_help("this names a method; to call it, put it in brackets")
            }
            (Some(EngineKind::Builtin(have)), Some(want))
                if have.is_flat() && have.kinds().len() == want.kinds().len() =>
            {
                fault.with_help(format!("convert it: `({} ...)`", want.name()))
            }
            (None, Some(want)) if self.container(expected).is_some() && self.is_opaque(found) => {
                let is_keyed = self.is_map(found) || self.struct_fields(found).is_some();
                fault.with_help(match is_keyed == (want == VariantType::Dictionary) {
                    true if is_keyed || self.is_listed(found) => {
                        format!("copy it into the engine's container: `({} ...)`", want.name())
                    }
                    _ => "only a struct or a map is a `Dictionary`, and only a collection is an array; \
                          any value's plain data is a `Variant`"
                        .into(),
                })
            }
            _ if self.container(found).is_some()
                && self.library_args(expected, "Vec").is_some() =>
            {
                fault.with_help("copy it into a vector: `(to-vec ...)`")
            }
            _ if self.container(found).is_some() && self.is_opaque(expected) => {
                fault.with_help(format!("read it: `(cast ... {})`", self.show(expected)))
            }
            _ if self.as_object(found).is_some() && self.as_object(expected).is_some() => {
                fault.with_help("neither class extends the other")
            }
            _ => fault,
        }
    }
}

/// A null of type `ty`, in place of an expression that has no value.
fn null(effect: Expr, ty: Ty) -> Expr {
    let zero = zero_bits(ty, effect.span);
    if matches!(effect.kind, ExprKind::Literal(_)) { zero } else { after(vec![effect], zero) }
}
