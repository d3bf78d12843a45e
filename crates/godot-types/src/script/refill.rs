//! The code that takes in a change to the engine's copy of an export.
//!
//! Whatever the export shares stays the same object, so that its other holders see the change.
//! [`turmeric_engine_api::Loan`] has the form of the plan that says which part is which.

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_compiler::check::body::{after, discard};
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::data::Structure;
use turmeric_compiler::check::members::FieldAt;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::DefId;
use turmeric_data::Mode;
use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, LocalId, Pattern, Ty};

use super::fields::Field;
use crate::host::godot_name;
use crate::prelude::*;

/// The library's collections, each with its function that refills one.
const COLLECTIONS: [(&str, &str); 4] = [
    ("Vec", "refill-vec*"),
    ("Cons", "refill-list*"),
    ("Map", "refill-map*"),
    ("MutableMap", "refill-mutmap*"),
];

/// For each type that has parts, a local function from a [`Change`] to the new value.
type Refillers = FxHashMap<Ty, LocalId>;

/// A value, the stored form that it is to have, and the plan. Each may be cloned.
#[derive(Clone)]
pub(crate) struct Change {
    old: Expr,
    data: Expr,
    plan: Expr,
}

#[ext(ScriptRefillExt)]
pub(crate) impl Checker<'_> {
    /// The engine's copy is an `outer`.
    fn refill_function(&mut self, field: &Field, outer: Ty, setter: Option<DefId>) -> DefId {
        let (variant, span) = (self.variant_type(), field.written().1);
        self.field_function(field, Some(variant), |ck, mut args| {
            let (change, instance, mut steps) = (args.remove(1), args.remove(0), vec![]);
            let [data, plan] = [0, 1].map(|index| ck.entry_at(&change, index));
            if let Some(setter) = setter {
                let value = ck.unpack(data, outer);
                return Ok(ck.call_plain(setter, vec![instance, value], span));
            }
            let storage = field.storage(instance, span);
            let [data, plan] = [data, plan].map(|it| ck.hoist(it, &mut steps));
            let refillers = ck.define_refillers(field.ty, &mut steps, &data)?;
            let new = ck.refilled(Change { old: storage.clone(), data, plan }, &refillers);
            Ok(after(steps, Expr::assign(storage, new, span)))
        })
    }

    fn define_refillers(&mut self, ty: Ty, steps: &mut Vec<Expr>, data: &Expr) -> Res<Refillers> {
        let (mut types, span) = (self.types_within(ty), data.span);
        types.retain(|&ty| self.structure_of(ty).is_ok_and(|it| !it.parts().is_empty()));
        let mut refillers = Refillers::default();
        for &ty in &types {
            let signature = self.types.function(&[ty, data.ty, data.ty], ty);
            refillers.insert(ty, self.temporary(signature, false, span));
        }
        let mut lambdas = vec![];
        for ty in types {
            let lambda =
                self.refiller(ty, data, |ck, change| ck.refill_layer(change, &refillers))?;
            lambdas.push((refillers[&ty], lambda));
        }
        steps.push(Expr::new(ExprKind::LetRec(lambdas), Ty::NIL, span));
        Ok(refillers)
    }

    fn refiller(
        &mut self,
        ty: Ty,
        data: &Expr,
        body: impl FnOnce(&mut Self, Change) -> Res<Expr>,
    ) -> Res<Expr> {
        self.closure(&[ty, data.ty, data.ty], data.span, |ck, mut args| {
            body(ck, Change { old: args.remove(0), data: args.remove(0), plan: args.remove(0) })
        })
    }

    fn entry_at(&mut self, array: &Expr, index: u32) -> Expr {
        self.helper("entry-at*", [array.clone(), Expr::int(index.into(), array.span)], array.span)
    }

    /// The new value of a part of any type.
    fn refilled(&mut self, Change { old, data, plan }: Change, refillers: &Refillers) -> Expr {
        let (ty, span) = (self.resolve(old.ty), data.span);
        let new = match refillers.get(&ty) {
            Some(&refiller) => {
                let args = vec![old.clone(), data, plan.clone()];
                Expr::new(ExprKind::CallValue(self.read(refiller, span).into(), args), ty, span)
            }
            None => self.restored(data, ty, Mode::Live),
        };
        Expr::branch(self.helper("unchanged?*", [plan], span), old, new, ty, span)
    }

    fn afresh(&mut self, change: &Change) -> Expr {
        self.value_from_data(change.data.clone(), change.old.ty, Mode::Live)
    }

    /// The body of a type's refiller.
    fn refill_layer(&mut self, change: Change, refillers: &Refillers) -> Res<Expr> {
        let (ty, span) = (change.old.ty, change.data.span);
        let planned = match self.structure_of(ty) {
            Ok(Structure::List(element)) => return self.refill_all(change, &[element], refillers),
            Ok(Structure::Map { key, value, .. }) => {
                return self.refill_all(change, &[key, value], refillers);
            }
            Ok(Structure::Set { element, keeps_order: true }) => {
                return self.call_at(
                    "refill-set*",
                    &[element],
                    vec![change.old, change.data],
                    span,
                );
            }
            Ok(Structure::Opaque(base))
                if !self.is_guarded(ty) && self.base_refinement(ty).is_none() =>
            {
                let old = apply(Intrinsic::Relabel, change.old, base);
                let new = self.refilled(Change { old, ..change }, refillers);
                return Ok(apply(Intrinsic::Relabel, new, ty));
            }
            Ok(Structure::Record(_)) => self.refill_struct(&change, true, refillers),
            Ok(Structure::Tuple(_)) => self.refill_struct(&change, false, refillers),
            Ok(Structure::Option(_)) => self.refill_sum(&change, &[false; 2], refillers),
            Ok(Structure::Sum(all)) if !self.is_guarded(ty) => {
                let named = Vec::from_iter(all.iter().map(|it| it.has_names()));
                self.refill_sum(&change, &named, refillers)
            }
            _ => return Ok(self.afresh(&change)),
        };
        let is_planned = self.helper("planned?*", [change.plan.clone()], span);
        Ok(Expr::branch(is_planned, planned, self.afresh(&change), ty, span))
    }

    /// A list or a map with these type arguments.
    fn refill_all(&mut self, change: Change, args: &[Ty], refillers: &Refillers) -> Res<Expr> {
        let Change { old, data, plan } = change;
        let own = COLLECTIONS.iter().find(|(name, _)| self.library_args(old.ty, name).is_some());
        let engines = if args.len() == 1 { "refill-array*" } else { "refill-dictionary*" };
        let (span, last) = (data.span, args[args.len() - 1]);
        let each = self.refiller(last, &data, |ck, change| Ok(ck.refilled(change, refillers)))?;
        self.call_at(own.map_or(engines, |it| it.1), args, vec![old, data, plan, each], span)
    }

    /// The new value of one field of a variant, given the change to the whole with that field for `old`.
    fn refilled_field(
        &mut self,
        Change { old, data, plan }: Change,
        (ty, variant, index): (Ty, u32, u32),
        is_named: bool,
        refillers: &Refillers,
    ) -> Expr {
        let (span, mut setup) = (data.span, vec![]);
        let variants = self.types.as_named(ty).map(|(id, _)| self.types.def(id).variants());
        let name = variants.and_then(|all| all[variant as usize].fields[index as usize].name);
        let data = match name.filter(|_| is_named) {
            Some(name) => {
                self.helper("field-at*", [data, Expr::str(&godot_name(&name), span)], span)
            }
            None => self.entry_at(&data, index),
        };
        let plan = self.entry_at(&plan, index);
        let [data, plan] = [data, plan].map(|it| self.hoist(it, &mut setup));
        let new = self.refilled(Change { old, data, plan }, refillers);
        after(setup, new)
    }

    fn refill_struct(&mut self, change: &Change, is_named: bool, refillers: &Refillers) -> Expr {
        let (ty, span, mut steps) = (change.old.ty, change.data.span, vec![]);
        if self.refined_fields(ty, 0).is_some() {
            // Building one tests all its fields before any has been changed.
            let tested = self.afresh(change);
            if self.is_guarded(ty) {
                return tested;
            }
            steps.push(discard(tested));
        }
        let local = self.temporary(ty, true, span);
        steps.push(Expr::bind(local, change.old.clone()));
        let whole = self.read(local, span);
        for (index, part) in (0..).zip(self.types.field_types(ty, 0)) {
            let place = FieldAt { variant: 0, index, ty: part }.of(whole.clone(), span);
            let change = Change { old: place.clone(), ..change.clone() };
            let new = self.refilled_field(change, (ty, 0, index), is_named, refillers);
            steps.push(Expr::assign(place, new, span));
        }
        after(steps, self.revised(whole.clone()).unwrap_or(whole))
    }

    /// `named` says of each variant whether its fields have names.
    fn refill_sum(&mut self, change: &Change, named: &[bool], refillers: &Refillers) -> Expr {
        let (ty, span, mut setup, mut arms) = (change.old.ty, change.data.span, vec![], vec![]);
        let [data, plan] = [0, 1].map(|index| {
            let entry = self.entry_at(&change.plan, index);
            self.hoist(entry, &mut setup)
        });
        for (variant, &is_named) in (0..).zip(named) {
            let tested = self.refined_fields(ty, variant).map(|_| discard(self.afresh(change)));
            let (types, mut patterns, mut fields) =
                (self.types.field_types(ty, variant), vec![], vec![]);
            for (index, &part) in (0..).zip(&types) {
                let local = self.temporary(part, false, span);
                let change =
                    Change { old: self.read(local, span), data: data.clone(), plan: plan.clone() };
                patterns.push(Pattern::Bind(local));
                fields.push(match types.len() == 1 && !is_named {
                    true => self.refilled(change, refillers),
                    false => self.refilled_field(change, (ty, variant, index), is_named, refillers),
                });
            }
            let new = Expr::new(ExprKind::Construct(variant, fields), ty, span);
            let body = after(Vec::from_iter(tested), new);
            arms.push(Arm { pattern: Pattern::Variant(variant, patterns), guard: None, body });
        }
        after(setup, Expr::new(ExprKind::Match(change.old.clone().into(), arms), ty, span))
    }
}
