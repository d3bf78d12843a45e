//! Exports of Turmeric's own types. The engine must be able to show and save them, so a struct is
//! stored as a dictionary by field name, and a vector as an array.

use turmeric_engine_api::{EngineType, Stored, VariantType};
use turmeric_ir::{Expr, ExprKind, Ty, TyKind};
use turmeric_syntax::{Name, Span};

use super::fields::Field;
use crate::check::body::{after, discard};
use crate::check::call::Arg;
use crate::check::members::FieldAt;
use crate::checker::{Checker, Res};
use crate::engine::host::godot_name;
use crate::world::DefId;

/// How deeply structs and vectors may nest in one export.
const DEEPEST: usize = 16;

impl Checker<'_> {
    /// The named fields of a script's struct.
    pub(crate) fn struct_fields(&mut self, ty: Ty) -> Option<Vec<(Name, Ty)>> {
        let ty = self.resolve(ty);
        let (id, _) = self.types.as_named(ty)?;
        self.world
            .data_def(id)
            .filter(|&def| self.world[def].module != crate::world::ModuleId::LIBRARY)?;
        let [only] = self.types.def(id).variants() else { return None };
        let names: Vec<Name> = only.fields.iter().map(|field| field.name).collect::<Option<_>>()?;
        Some(names.into_iter().zip(self.types.field_types(ty, 0)).collect())
    }

    /// The element of a vector, or of an engine array of Turmeric's values.
    fn stored_element(&mut self, ty: Ty) -> Option<Ty> {
        let array = self.container(ty).filter(|found| found.builtin == VariantType::Array);
        let opaque = array.map(|found| found.element).filter(|&element| self.is_opaque(element));
        opaque.or_else(|| Some(self.library_args(ty, "Vec")?[0]))
    }

    /// Whether the engine gets an export of this type as a container of its own.
    pub(super) fn is_copied(&mut self, ty: Ty) -> bool {
        self.stored_element(ty).is_some() || self.struct_fields(ty).is_some()
    }

    /// Whether a type that can be stored, or a part of it, has a `Drop`.
    pub(super) fn has_guarded_part(&mut self, ty: Ty) -> bool {
        let fields = self.struct_fields(ty).into_iter().flatten().map(|(_, field)| field);
        let mut parts = fields.chain(self.stored_element(ty));
        self.is_guarded(ty) || parts.any(|part| self.has_guarded_part(part))
    }

    /// The least and greatest values of an integer type that is narrower than the engine's.
    pub(crate) fn narrow_range(&self, ty: Ty) -> Option<(i64, i64)> {
        let kind = self.types.as_num(ty).filter(|kind| !kind.is_float() && kind.bits() < 64)?;
        let least = if kind.is_unsigned() { 0 } else { -1 << (kind.bits() - 1) };
        Some((least, least + (1 << kind.bits()) - 1))
    }

    /// The engine type that an export is stored as, or why there is none.
    pub(crate) fn saved_type(&mut self, ty: Ty) -> Result<EngineType, String> {
        Ok(self.stored_form(ty)?.engine_type())
    }

    pub(super) fn stored_form(&mut self, ty: Ty) -> Result<Stored, String> {
        self.stored_within(ty, &mut vec![])
    }

    /// The form of a value that crosses as it does to another script.
    pub(super) fn crossing_form(&mut self, ty: Ty) -> Stored {
        match self.narrow_range(ty) {
            Some((least, greatest)) => Stored::Narrow { least, greatest },
            None => Stored::Plain(self.crossing_type(ty)),
        }
    }

    fn stored_within(&mut self, ty: Ty, outer: &mut Vec<Ty>) -> Result<Stored, String> {
        if outer.contains(&ty) || outer.len() > DEEPEST {
            return Err(format!(
                "a `{}` holds itself or nests more than {DEEPEST} deep, so it cannot be saved",
                self.show(ty)
            ));
        }
        outer.push(ty);
        let holds_opaque = self
            .container(ty)
            .is_some_and(|found| self.is_opaque(found.key) || self.is_opaque(found.element));
        let stored = if let Some(element) = self.stored_element(ty) {
            Stored::List(self.stored_within(element, outer)?.into())
        } else if let Some(fields) = self.struct_fields(ty) {
            let field =
                |(name, ty): (Name, Ty)| Ok((godot_name(&name), self.stored_within(ty, outer)?));
            Stored::Struct(fields.into_iter().map(field).collect::<Result<_, String>>()?)
        } else if holds_opaque
            || self.is_opaque(ty)
            || matches!(self.types.kind(ty), TyKind::Fn(..) | TyKind::Nil)
        {
            return Err(format!("the engine cannot show or save a `{}`", self.show(ty)));
        } else {
            self.crossing_form(ty)
        };
        outer.pop();
        Ok(stored)
    }

    fn stored_script_type(&mut self, ty: Ty) -> Ty {
        let stored = self.saved_type(ty).unwrap_or(EngineType::Variant);
        self.script_type(stored)
    }

    /// A copy of a value as its stored type.
    pub(crate) fn stored_copy(&mut self, value: Expr) -> Res<Expr> {
        let (ty, span, mut setup) = (self.resolve(value.ty), value.span, vec![]);
        let stored = self.stored_script_type(ty);
        if let Some(element) = self.stored_element(ty) {
            let store = self.storer(element, span)?;
            let array = self.helper("store-items*", [value, store], span);
            return Ok(self.unpack(array, stored));
        }
        let Some(fields) = self.struct_fields(ty) else { return Ok(self.crossing(value)) };
        let (value, mut entries) = (self.hoist(value, &mut setup), vec![]);
        for (index, (name, ty)) in (0..).zip(fields) {
            entries.push(Expr::str(&godot_name(&name), span));
            entries
                .push(self.stored_copy(FieldAt { variant: 0, index, ty }.of(value.clone(), span))?);
        }
        Ok(after(setup, self.collect(entries, stored, span)))
    }

    /// A function from a `ty` to its stored form, as a Variant.
    fn storer(&mut self, ty: Ty, span: Span) -> Res<Expr> {
        self.closure(&[ty], span, |ck, mut args| {
            ck.stored_copy(args.remove(0)).map(|item| ck.pack_variant(item))
        })
    }

    /// The inverse of [`Self::storer`].
    fn restorer(&mut self, ty: Ty, span: Span) -> Res<Expr> {
        let variant = self.variant_type();
        self.closure(&[variant], span, |ck, mut args| ck.restored(args.remove(0), ty))
    }

    /// A stored value as a `ty`. The extension has made sure that no field is missing from it.
    pub(super) fn restored(&mut self, value: Expr, ty: Ty) -> Res<Expr> {
        let (span, mut setup) = (value.span, vec![]);
        if let Some(element) = self.stored_element(ty) {
            let restore = self.restorer(element, span)?;
            let items = self.helper("restore-items*", [value, restore], span);
            return if self.container(ty).is_some() {
                self.copy_into_engine(items, VariantType::Array, Some(ty))
            } else {
                Ok(items)
            };
        }
        let Some(fields) = self.struct_fields(ty) else { return Ok(self.unpack(value, ty)) };
        let (entries, mut values) = (self.hoist(value, &mut setup), vec![]);
        for (name, field) in fields {
            let stored = self.stored_field(&entries, name, span)?;
            values.push(self.restored(stored, field)?);
        }
        Ok(after(setup, self.construct(0, values, ty, span)))
    }

    fn stored_field(&mut self, entries: &Expr, name: Name, span: Span) -> Res<Expr> {
        let dictionary = self.builtin_type(VariantType::Dictionary);
        let entries = self.unpack(entries.clone(), dictionary);
        self.element_at(entries, Arg::Done(Expr::str(&godot_name(&name), span)), span)
    }

    /// The function that takes in a change to the engine's copy of an export, which is an `outer`.
    /// See [`turmeric_engine_api::Loan`].
    pub(super) fn refill_function(
        &mut self,
        field: &Field,
        outer: Ty,
        setter: Option<DefId>,
    ) -> DefId {
        let (variant, span) = (self.variant_type(), field.written().1);
        self.field_function(field, Some(variant), |ck, mut args| {
            let (change, instance) = (args.remove(1), args.remove(0));
            let [value, plan] = [0, 1].map(|index| ck.entry_at(&change, index));
            if let Some(setter) = setter {
                let value = ck.unpack(value, outer);
                return Ok(ck.call_plain(setter, vec![instance, value], span));
            }
            ck.refill(field.storage(instance, span), value, plan)
        })
    }

    fn entry_at(&mut self, array: &Expr, index: u32) -> Expr {
        self.helper("entry-at*", [array.clone(), Expr::int(index.into(), array.span)], array.span)
    }

    /// Gives a place a stored value. Its vectors and structs stay the same objects, so whatever
    /// else holds one of them sees the change. The plan may be cloned.
    fn refill(&mut self, place: Expr, value: Expr, plan: Expr) -> Res<Expr> {
        let (ty, span, mut steps) = (self.resolve(place.ty), value.span, vec![]);
        if let Some(element) = self.stored_element(ty) {
            let restore = self.restorer(element, span)?;
            let items = if self.is_copied(element) {
                let refill = self.refiller(element, span)?;
                let old = match self.container(ty) {
                    Some(_) => self.helper("to-vec", [place.clone()], span),
                    None => place.clone(),
                };
                self.helper("refilled-items*", [old, value, plan, restore, refill], span)
            } else {
                self.helper("restore-items*", [value, restore], span)
            };
            let helper =
                if self.container(ty).is_some() { "refill-array*" } else { "refill-items*" };
            return Ok(self.helper(helper, [place, items], span));
        }
        let Some(fields) = self.struct_fields(ty) else {
            return Ok(Expr::assign(place, self.unpack(value, ty), span));
        };
        let entries = self.hoist(value, &mut steps);
        if self.refined_fields(ty, 0).is_some() {
            // Building one tests all its fields before any has been changed.
            let tested = self.restored(entries.clone(), ty)?;
            if self.is_guarded(ty) {
                return Ok(after(steps, Expr::assign(place, tested, span)));
            }
            steps.push(discard(tested));
        }
        for (index, (name, ty)) in (0..).zip(fields) {
            let stored = self.stored_field(&entries, name, span)?;
            let part = FieldAt { variant: 0, index, ty }.of(place.clone(), span);
            let plan = self.entry_at(&plan, index);
            steps.push(self.refill(part, stored, plan)?);
        }
        steps.extend(self.revised(place.clone()).map(|whole| Expr::assign(place, whole, span)));
        Ok(after(steps, Expr::nil(span)))
    }

    /// A function from a `ty`, a stored value and a plan to that `ty`, refilled.
    fn refiller(&mut self, ty: Ty, span: Span) -> Res<Expr> {
        let variant = self.variant_type();
        self.closure(&[ty, variant, variant], span, |ck, mut args| {
            let (plan, value, item) =
                (args.remove(2), args.remove(1), ck.temporary(ty, true, span));
            let refill = ck.refill(ck.read(item, span), value, plan)?;
            Ok(after(vec![Expr::bind(item, args.remove(0)), refill], ck.read(item, span)))
        })
    }

    /// The zero of a type, with new, empty containers in the fields of a struct that can be stored.
    pub(super) fn deep_zero(&mut self, ty: Ty, span: Span) -> Expr {
        match self.struct_fields(ty).filter(|_| self.saved_type(ty).is_ok()) {
            Some(fields) => {
                let values =
                    fields.into_iter().map(|(_, field)| self.deep_zero(field, span)).collect();
                Expr::new(ExprKind::Construct(0, values), ty, span)
            }
            None => self.zero(ty, span),
        }
    }
}
