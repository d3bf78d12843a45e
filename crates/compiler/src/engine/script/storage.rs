//! Exports of Turmeric's own types. The engine must be able to show and save them, so a struct is
//! stored as a dictionary by field name, and a vector as an array.

use turmeric_engine_api::{EngineType, VariantType};
use turmeric_ir::{Expr, ExprKind, Ty, TyKind};
use turmeric_syntax::{Name, Span};

use crate::check::body::after;
use crate::check::call::Arg;
use crate::check::members::FieldAt;
use crate::checker::{Checker, Res};
use crate::engine::host::godot_name;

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

    /// The engine type that an export is stored as, or why there is none.
    pub(crate) fn saved_type(&mut self, ty: Ty) -> Result<EngineType, String> {
        self.stored_within(ty, &mut vec![])
    }

    fn stored_within(&mut self, ty: Ty, outer: &mut Vec<Ty>) -> Result<EngineType, String> {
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
            match self.stored_within(element, outer)? {
                EngineType::Variant => EngineType::Builtin(VariantType::Array),
                element => EngineType::TypedArray(element.as_element()),
            }
        } else if let Some(fields) = self.struct_fields(ty) {
            fields
                .into_iter()
                .try_for_each(|(_, field)| self.stored_within(field, outer).map(drop))?;
            EngineType::Builtin(VariantType::Dictionary)
        } else if holds_opaque
            || self.is_opaque(ty)
            || matches!(self.types.kind(ty), TyKind::Fn(..) | TyKind::Nil)
        {
            return Err(format!("the engine cannot show or save a `{}`", self.show(ty)));
        } else {
            self.crossing_type(ty)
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
            let store = self.closure(&[element], span, |ck, mut args| {
                ck.stored_copy(args.remove(0)).map(|item| ck.pack_variant(item))
            })?;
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

    /// A stored value as a `ty`. A field that was added since it was saved is zero.
    pub(super) fn restored(&mut self, value: Expr, ty: Ty) -> Res<Expr> {
        let (span, variant, mut setup) = (value.span, self.variant_type(), vec![]);
        if let Some(element) = self.stored_element(ty) {
            let restore = self
                .closure(&[variant], span, |ck, mut args| ck.restored(args.remove(0), element))?;
            let items = self.helper("restore-items*", [value, restore], span);
            return if self.container(ty).is_some() {
                self.copy_into_engine(items, VariantType::Array, Some(ty))
            } else {
                Ok(items)
            };
        }
        let Some(fields) = self.struct_fields(ty) else { return Ok(self.unpack(value, ty)) };
        let entries = self.helper("stored-entries*", [value], span);
        let (entries, mut values) = (self.hoist(entries, &mut setup), vec![]);
        for (name, field) in fields {
            let key = || Arg::Done(Expr::str(&godot_name(&name), span));
            let (present, stored) = (
                self.holds_element(entries.clone(), key(), span),
                self.element_at(entries.clone(), key(), span)?,
            );
            values.push(Expr::branch(
                present,
                self.restored(stored, field)?,
                self.deep_zero(field, span),
                field,
                span,
            ));
        }
        Ok(after(setup, Expr::new(ExprKind::Construct(0, values), ty, span)))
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
