//! Checks the refinements inside a value that no constructor has made: a zero, or what a
//! platform has stored in a field.

use rustc_hash::FxHashSet;
use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, LocalId, Pattern, Ty};
use turmeric_syntax::Name;

use super::body::after;
use super::call::Arg;
use super::coerce::apply;
use super::data::Structure;
use super::enforce::Site;
use super::refinement::Refinement;
use crate::checker::{Checker, Res};
use crate::limits;
use crate::world::ModuleId;

/// One check of a whole value.
struct Walk<'a> {
    site: &'a Site,
    /// Otherwise the value is a zero, whose shared parts are empty or null.
    is_stored: bool,
    /// The types that hold themselves and are being checked, each with the function that does so.
    open: Vec<(Ty, LocalId)>,
}

impl Checker<'_> {
    /// A struct's zero, which its fields' refinements may not allow.
    pub(super) fn enforce_fields(&mut self, value: Expr) -> Expr {
        if !self.reaches_refinement(value.ty, false) {
            return value;
        }
        let (site, mut steps) = (Site::at(value.span), vec![]);
        let value = self.hoist(value, &mut steps);
        let mut walk = Walk { site: &site, is_stored: false, open: vec![] };
        let checks = self.inner_checks(value.clone(), &mut walk);
        steps.push(checks.unwrap_or_else(|fault| self.fail(fault)));
        after(steps, value)
    }

    /// The named fields of a script's struct.
    pub fn struct_fields(&mut self, ty: Ty) -> Option<Vec<(Name, Ty)>> {
        let ty = self.resolve(ty);
        let (id, _) = self.types.as_named(ty)?;
        self.world.data_def(id).filter(|&def| self.world[def].module != ModuleId::LIBRARY)?;
        let [only] = self.types.def(id).variants() else { return None };
        let names: Vec<Name> = only.fields.iter().map(|field| field.name).collect::<Option<_>>()?;
        Some(names.into_iter().zip(self.types.field_types(ty, 0)).collect())
    }

    pub fn holds_itself(&mut self, ty: Ty) -> bool {
        self.inner_types(ty).contains(&ty)
    }

    /// Whether a type has a refinement inside it: in its stored form, or else in its zero.
    pub fn reaches_refinement(&mut self, ty: Ty, is_stored: bool) -> bool {
        if is_stored {
            return self.types_within(ty).into_iter().any(|ty| match self.structure_of(ty) {
                Ok(Structure::Opaque(_)) => self.base_refinement(ty).is_some(),
                _ => (0..self.variant_count(ty))
                    .any(|variant| self.refined_fields(ty, variant as u32).is_some()),
            });
        }
        let (mut pending, mut seen) = (vec![self.resolve(ty)], FxHashSet::default());
        while let Some(ty) = pending.pop().filter(|_| seen.len() < limits::STORED_TYPES) {
            if seen.insert(ty)
                && !self.is_heap(ty)
                && let Some(fields) = self.struct_fields(ty)
            {
                if self.refined_fields(ty, 0).is_some() {
                    return true;
                }
                pending.extend(fields.into_iter().map(|(_, ty)| ty));
            }
        }
        false
    }

    /// Checks the value of a script's field: what is inside it, and then the whole.
    pub fn check_throughout(
        &mut self,
        value: Expr,
        refinement: Option<&Refinement>,
        is_stored: bool,
        site: &Site,
    ) -> Expr {
        let (ty, span, mut refinement) = (value.ty, site.span, refinement.cloned());
        if self.type_holds(ty, Ty::ERROR) {
            return Expr::nil(span);
        }
        if let Some(refinement) = refinement.as_mut().filter(|_| self.is_checked_later(ty)) {
            refinement.parts.clear();
        }
        let local = self.temporary(ty, false, span);
        let mut walk = Walk { site, is_stored, open: vec![] };
        let steps = self.inner_checks(self.read(local, span), &mut walk).and_then(|inner| {
            let mut steps = vec![Expr::bind(local, value), inner];
            steps.extend(self.checks(local, &refinement.unwrap_or_default(), site)?);
            Ok(after(steps, Expr::nil(span)))
        });
        steps.unwrap_or_else(|fault| self.fail(fault))
    }

    fn inner_checks(&mut self, value: Expr, walk: &mut Walk) -> Res<Expr> {
        let (ty, span, mut setup) = (self.resolve(value.ty), walk.site.span, vec![]);
        if !self.reaches_refinement(ty, walk.is_stored) {
            return Ok(Expr::nil(span));
        }
        self.step(span)?;
        let function = match walk.open.iter().find(|(open, _)| *open == ty) {
            Some(&(_, function)) => function,
            None if walk.is_stored && self.holds_itself(ty) => {
                let signature = self.types.function(&[ty], Ty::NIL);
                let function = self.temporary(signature, false, span);
                walk.open.push((ty, function));
                let lambda =
                    self.closure(&[ty], span, |ck, mut args| ck.layer_checks(args.remove(0), walk));
                walk.open.pop();
                setup.push(Expr::new(ExprKind::LetRec(vec![(function, lambda?)]), Ty::NIL, span));
                function
            }
            None => return self.nested(span, |ck| ck.layer_checks(value, walk)),
        };
        let call = ExprKind::CallValue(self.read(function, span).into(), vec![value]);
        Ok(after(setup, Expr::new(call, Ty::NIL, span)))
    }

    fn layer_checks(&mut self, value: Expr, walk: &mut Walk) -> Res<Expr> {
        let (ty, span, mut steps) = (self.resolve(value.ty), walk.site.span, vec![]);
        match self.structure_of(ty) {
            Ok(all @ (Structure::List(_) | Structure::Set { .. } | Structure::Map { .. })) => {
                for (part, helper) in
                    all.parts().into_iter().zip(["check-elements", "check-values"])
                {
                    if self.reaches_refinement(part, walk.is_stored) {
                        let check = self.closure(&[part], span, |ck, mut args| {
                            ck.inner_checks(args.remove(0), walk)
                        })?;
                        let operands = vec![Arg::Done(value.clone()), Arg::Done(check)];
                        steps.push(self.call_library(helper, operands, span)?);
                    }
                }
            }
            Ok(Structure::Opaque(base)) => {
                let local = self.temporary(base, false, span);
                steps.push(Expr::bind(local, apply(Intrinsic::Relabel, value, base)));
                steps.push(self.inner_checks(self.read(local, span), walk)?);
                let refinement = self.base_refinement(ty).unwrap_or_default();
                steps.extend(self.checks(local, &refinement, walk.site)?);
            }
            structure => {
                let mut arms = vec![];
                if let Ok(Structure::Union(members)) = structure {
                    for member in members {
                        let local = self.temporary(member, false, span);
                        let body = self.inner_checks(self.read(local, span), walk)?;
                        let pattern = Pattern::Holds(member, Pattern::Bind(local).into());
                        arms.push(Arm { pattern, guard: None, body });
                    }
                }
                for variant in 0..self.variant_count(ty) {
                    arms.push(self.variant_arm(ty, variant as u32, walk)?);
                }
                arms.push(Arm { pattern: Pattern::Wildcard, guard: None, body: Expr::nil(span) });
                steps.push(Expr::new(ExprKind::Match(value.into(), arms), Ty::NIL, span));
            }
        }
        Ok(after(steps, Expr::nil(span)))
    }

    fn variant_arm(&mut self, ty: Ty, variant: u32, walk: &mut Walk) -> Res<Arm> {
        let (span, mut steps, mut locals) = (walk.site.span, vec![], vec![]);
        for field in self.types.field_types(ty, variant) {
            let local = self.temporary(field, false, span);
            steps.push(self.inner_checks(self.read(local, span), walk)?);
            locals.push(local);
        }
        let params = self.refined_fields(ty, variant).unwrap_or_default();
        let names = params.iter().map(|param| param.name);
        let site = Site { neighbours: names.zip(locals.clone()).collect(), ..walk.site.clone() };
        for (param, &local) in params.iter().zip(&locals) {
            let Some(mut refinement) = param.refinement.as_deref().cloned() else { continue };
            if self.is_checked_later(param.ty) {
                refinement.parts.clear();
            }
            steps.extend(self.checks(local, &refinement, &site)?);
        }
        let pattern = Pattern::Variant(variant, locals.into_iter().map(Pattern::Bind).collect());
        Ok(Arm { pattern, guard: None, body: after(steps, Expr::nil(span)) })
    }
}
