//! The run-time checks that hold values to their refinements. One that fails panics at the line
//! that gave the value, which is not stored. Only a test of a shared value as a whole must wait until
//! that has been changed.

use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, LocalId, Pattern, Ty, TyKind, TypeId};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::binding::panic;
use super::body::{after, discard};
use super::call::Arg;
use super::members::FieldAt;
use super::places::{Place, Store};
use super::refinement::{Predicate, Refinement};
use crate::checker::{Checker, Res};
use crate::declare::signature::Param;
use crate::world::{DefId, ModuleId};

/// How deep a check follows structs and sums, so that one which grows its own type is refused.
const MAX_OPEN_TYPES: usize = 16;

/// Where a check runs.
#[derive(Clone, Default)]
pub struct Site {
    pub span: Span,
    /// What a predicate may name besides its variable: a struct's fields, or other parameters.
    pub neighbours: Vec<(Name, LocalId)>,
    /// A variable to clear in place of panicking.
    pub verdict: Option<LocalId>,
    /// A step to take before panicking. It is cloned, so it must bind no local.
    pub undo: Option<Expr>,
    /// The field whose value is checked, where the line does not show it.
    pub subject: Option<Name>,
    /// The types whose fields are being checked, each with the function that does so.
    pub open: Vec<(Ty, Refinement, LocalId)>,
}

impl Site {
    pub fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }
}

impl Checker<'_> {
    /// A value that is checked, when it is computed, against the refinement of a type as written.
    pub(crate) fn refined(&mut self, value: Expr, annotation: &Form) -> Expr {
        let refinement = self.refinement(annotation);
        self.enforce(value, refinement.as_ref(), &[])
    }

    /// As `refined`. The predicates may name `neighbours`.
    pub fn enforce(
        &mut self,
        value: Expr,
        refinement: Option<&Refinement>,
        neighbours: &[(Name, LocalId)],
    ) -> Expr {
        let Some(refinement) = refinement else { return value };
        let site = Site { neighbours: neighbours.into(), ..Site::at(value.span) };
        self.enforced(value, refinement, &site).unwrap_or_else(|fault| self.fail(fault))
    }

    /// Whether a value meets a refinement.
    pub fn satisfies(&mut self, value: Expr, refinement: &Refinement) -> Res<Expr> {
        let site = Site::at(value.span);
        self.satisfies_at(value, refinement, &site)
    }

    pub(super) fn satisfies_at(
        &mut self,
        value: Expr,
        refinement: &Refinement,
        site: &Site,
    ) -> Res<Expr> {
        let span = value.span;
        let verdict = self.temporary(Ty::BOOL, true, span);
        let site = Site { verdict: Some(verdict), ..site.clone() };
        let checked = self.enforced(value, refinement, &site)?;
        let steps = vec![Expr::bind(verdict, Expr::bool(true, span)), checked];
        Ok(after(steps, self.read(verdict, span)))
    }

    /// The steps that check a parameter which has just been bound, and hold it to its refinement
    /// from then on.
    pub(crate) fn refine_parameter(
        &mut self,
        local: LocalId,
        annotation: Option<&Form>,
        is_rest: bool,
    ) -> Option<Expr> {
        let mut refinement = self.refinement(annotation?)?;
        if is_rest {
            refinement = Refinement::of_parts(vec![Some(refinement)])?;
        }
        let turmeric_ir::Local { name, ty, mutable, span, .. } = self.local(local).clone();
        let checked = self.enforce(self.read(local, span), Some(&refinement), &[]);
        if !self.is_checked_later(ty) {
            self.body.refined.locals.insert(local, refinement);
            return Some(checked);
        }
        let wrapped = self.bind(name, ty, mutable, span);
        self.body.refined.locals.insert(wrapped, refinement);
        Some(Expr::bind(wrapped, checked))
    }

    /// Checks the values of some fields or parameters, in `setup`. With `changed`, those of the
    /// others are checked only if they depend on a changed one.
    pub(crate) fn enforce_each(
        &mut self,
        params: &[Param],
        values: Vec<Expr>,
        changed: Option<&[u32]>,
        setup: &mut Vec<Expr>,
    ) -> Vec<Expr> {
        if params.iter().all(|param| param.refinement.is_none()) {
            return values;
        }
        let (mut neighbours, mut held) = (vec![], vec![]);
        for (param, value) in params.iter().zip(values) {
            let local = self.temporary(value.ty, false, value.span);
            neighbours.push((param.name, local));
            held.push(self.read(local, value.span));
            setup.push(Expr::bind(local, value));
        }
        for (index, (param, value)) in params.iter().zip(&mut held).enumerate() {
            let Some(refinement) = param.refinement.as_deref() else { continue };
            let affects =
                |&at: &u32| at as usize == index || refinement.mentions(params[at as usize].name);
            if changed.is_none_or(|changed| changed.iter().any(affects)) {
                let checked = self.enforce(value.clone(), Some(refinement), &neighbours);
                *value = self.hoist(checked, setup);
            }
        }
        held
    }

    fn fields_of(&mut self, whole: &Expr, variant: u32, span: Span) -> Vec<Expr> {
        let ty = self.shallow(whole.ty);
        let types = (0..).zip(self.types.field_types(ty, variant));
        types.map(|(index, ty)| FieldAt { variant, index, ty }.of(whole.clone(), span)).collect()
    }

    /// The same place, whose store keeps what its declaration promises.
    pub(crate) fn kept_place(&mut self, place: Place) -> Place {
        let mut place = self.refined_place(place);
        if let Some((key, refinement)) = self.refined_key(&place) {
            place = self.filtered(place, |ck, new| {
                after(vec![discard(ck.enforce(key, Some(&refinement), &[]))], new)
            });
        }
        if let Some(check) = self.holder_check(&place) {
            place = self.followed_by(place, check);
        }
        self.owned_place(place)
    }

    /// The key that a store adds to a map or a dictionary, if that is refined.
    fn refined_key(&mut self, place: &Place) -> Option<(Expr, Refinement)> {
        let (whole, key) = match &place.read.kind {
            ExprKind::Call(callee, args) if self.is_library(callee.id.into(), "at") => {
                (self.declared_refinement(&args[0], &place.setup)?, args[1].clone())
            }
            _ => self.platform.refined_key(self, &place.read, &place.setup)?,
        };
        let [Some(refinement), _] = &whole.parts[..] else { return None };
        Some((Expr { span: place.read.span, ..key }, refinement.clone()))
    }

    /// Tests again the shared struct or the collection that a place is a part of.
    fn holder_check(&mut self, place: &Place) -> Option<Expr> {
        let holder = match &place.read.kind {
            ExprKind::Field { base, .. } => {
                let ty = self.shallow(base.ty);
                self.is_heap(ty).then_some(&**base)?
            }
            ExprKind::Intrinsic(Intrinsic::VecGet, operands) => &operands[0],
            ExprKind::Call(callee, args) if self.is_library(callee.id.into(), "at") => &args[0],
            _ => return None,
        };
        self.test_again(holder, &place.setup, place.read.span)
    }

    /// Runs the tests of a value that has been changed in place, if it has any.
    fn test_again(&mut self, value: &Expr, setup: &[Expr], span: Span) -> Option<Expr> {
        let predicates = self.declared_refinement(value, setup)?.predicates;
        let own = Refinement { predicates, ..Refinement::default() };
        (!own.predicates.is_empty())
            .then(|| discard(self.enforce(Expr { span, ..value.clone() }, Some(&own), &[])))
    }

    /// The same place, with a step after each store.
    pub fn followed_by(&mut self, place: Place, step: Expr) -> Place {
        let Place { setup, read, store } = place;
        let new = self.temporary(read.ty, false, read.span);
        let store = Store::through(
            new,
            store
                .write(read.clone(), self.read(new, read.span), read.span)
                .map(|write| after(vec![write], step)),
        );
        Place { setup, read, store }
    }

    /// A call, and then the tests of the collection that it changes, if it is the library's.
    pub(super) fn enforce_changed(&mut self, def: DefId, mut call: Expr) -> Expr {
        let (ExprKind::Call(_, args) | ExprKind::Intrinsic(_, args)) = &mut call.kind else {
            return call;
        };
        let Some(first) = args.first_mut().filter(|_| self.changes_its_argument(def)) else {
            return call;
        };
        let Some(refinement) =
            self.declared_refinement(first, &[]).filter(|found| !found.predicates.is_empty())
        else {
            return call;
        };
        let (changed, span) = (self.temporary(first.ty, false, call.span), call.span);
        self.body.refined.locals.insert(changed, refinement);
        let mut steps =
            vec![Expr::bind(changed, std::mem::replace(first, self.read(changed, span)))];
        let result = self.hoist(call, &mut steps);
        steps.extend(self.test_again(&self.read(changed, span), &[], span));
        after(steps, result)
    }

    fn changes_its_argument(&self, def: DefId) -> bool {
        self.world[def].module == ModuleId::LIBRARY && self.world[def].name.ends_with('!')
    }

    fn refined_place(&mut self, place: Place) -> Place {
        let (read, span) = (place.read.clone(), place.read.span);
        let ExprKind::Field { base, variant, index } = &read.kind else {
            let is_state = matches!(read.kind, ExprKind::State { .. });
            let declared = self.declared_refinement(&read, &place.setup).filter(|_| !is_state);
            return match declared
                .or_else(|| self.platform.element_refinement(self, &read, &place.setup))
            {
                Some(found) => self.filtered(place, |ck, new| ck.enforce(new, Some(&found), &[])),
                None => place,
            };
        };
        let inherited = self.inherited_refinement(&read, &place.setup);
        let params = self.refined_fields(base.ty, *variant);
        if inherited.is_none() && params.is_none() {
            return place;
        }
        self.filtered(place, |ck, new| {
            let new = ck.enforce(new, inherited.as_ref(), &[]);
            let Some(params) = params else { return new };
            let (mut fields, mut setup) = (ck.fields_of(base, *variant, span), vec![]);
            fields[*index as usize] = new;
            let mut fields = ck.enforce_each(&params, fields, Some(&[*index]), &mut setup);
            after(setup, fields.swap_remove(*index as usize))
        })
    }

    /// A field of a script, whose predicate may name the others through `instance`.
    pub fn refined_state(
        &mut self,
        place: Place,
        refinement: Refinement,
        (name, instance): (Name, Expr),
    ) -> Place {
        self.filtered(place, |ck, new| {
            let local = ck.temporary(instance.ty, false, new.span);
            let checked = ck.enforce(new, Some(&refinement), &[(name, local)]);
            after(vec![Expr::bind(local, instance)], checked)
        })
    }

    /// Notes that the body reads a refined field of a script, whose elements it may go on to change.
    pub fn note_refined_state(&mut self, read: &Expr, refinement: &Refinement) {
        if let ExprKind::State { slot, .. } = read.kind {
            self.body.refined.state.insert((slot, read.span), refinement.clone());
        }
    }

    /// A place that passes each new value through `filter`.
    pub fn filtered(
        &mut self,
        place: Place,
        filter: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Place {
        if matches!(place.store, Store::Refused(_)) {
            return place;
        }
        let Place { setup, read, store } = place;
        let new = self.temporary(read.ty, false, read.span);
        let value = filter(self, self.read(new, read.span));
        let store = Store::through(new, store.write(read.clone(), value, read.span));
        Place { setup, read, store }
    }

    /// Checks what a function of the library's, such as `vec-push!`, is about to put into a
    /// collection whose elements are refined.
    pub(super) fn enforce_stored(&mut self, def: DefId, mut args: Vec<Expr>) -> Vec<Expr> {
        let name = self.world[def].name;
        if !self.changes_its_argument(def) || name.ends_with("delete!") {
            return args;
        }
        let whole = args.first().and_then(|first| self.declared_refinement(first, &[]));
        let Some((whole, signature)) = whole.zip(self.signature(def)) else { return args };
        let mut parts = vec![None; signature.generics.len()];
        for (index, variable) in self.types.kind(signature.params[0].ty).children().enumerate() {
            if let TyKind::Param(at, _) = self.types.kind(variable) {
                parts[*at as usize] = whole.part(index).cloned();
            }
        }
        if let ("set-at!", [.., key, element]) = (name.as_str(), &mut parts[..]) {
            *key = whole.part(0).filter(|_| whole.parts.len() == 2).cloned();
            *element = whole.parts.last().cloned().flatten();
        }
        let variables = Refinement { parts, ..Refinement::default() };
        for (arg, param) in args.iter_mut().zip(&signature.params).skip(1) {
            if !matches!(self.types.kind(param.ty), TyKind::Fn(..)) {
                let refinement = self.field_refinement(param.ty, &variables);
                let value = std::mem::replace(arg, Expr::nil(arg.span));
                *arg = self.enforce(value, refinement.as_ref(), &[]);
            }
        }
        args
    }

    /// Whether a type's values are made only later, so that it must be wrapped to be checked.
    pub fn is_checked_later(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        matches!(self.types.kind(ty), TyKind::Fn(..))
            || CHECKED_LATER.iter().any(|(name, _)| self.library_args(ty, name).is_some())
    }

    fn enforced(&mut self, value: Expr, refinement: &Refinement, site: &Site) -> Res<Expr> {
        let (ty, span, mut steps) = (self.known(value.ty), site.span, vec![]);
        if ty == Ty::ERROR || ty == Ty::NEVER {
            return Ok(value);
        }
        let local = self.temporary(ty, false, span);
        steps.push(Expr::bind(local, value));
        let value = self.read(local, span);
        if refinement.parts.is_empty() || !self.is_checked_later(ty) {
            steps.extend(self.checks(local, refinement, site)?);
            return Ok(after(steps, value));
        }
        for predicate in &refinement.predicates {
            steps.push(self.predicate_check(local, predicate, site));
        }
        let checked = |ck: &mut Self, value, index| match refinement.part(index) {
            Some(part) => ck.enforced(value, part, site),
            None => Ok(value),
        };
        if let TyKind::Fn(params, result) = self.types.kind(ty).clone() {
            let wrapper = self.closure(&params, span, |ck, args| {
                let args = args.into_iter().enumerate().map(|(at, arg)| checked(ck, arg, at));
                let call = ExprKind::CallValue(value.into(), args.collect::<Res<_>>()?);
                checked(ck, Expr::new(call, result, span), params.len())
            })?;
            return Ok(after(steps, wrapper));
        }
        let helper = CHECKED_LATER.iter().find(|(name, _)| self.library_args(ty, name).is_some());
        let element = self.types.kind(ty).children().next().unwrap_or(Ty::ERROR);
        let check =
            self.closure(&[element], span, |ck, mut args| checked(ck, args.remove(0), 0))?;
        let helper = helper.map_or("", |(_, helper)| helper);
        Ok(after(steps, self.call_library(helper, vec![Arg::Done(value), Arg::Done(check)], span)?))
    }

    pub(super) fn checks(
        &mut self,
        local: LocalId,
        refinement: &Refinement,
        site: &Site,
    ) -> Res<Vec<Expr>> {
        let (value, span, mut steps) = (self.read(local, site.span), site.span, vec![]);
        self.step(span)?;
        if !refinement.members.is_empty() {
            steps.push(self.member_checks(local, refinement, site)?);
        }
        if !refinement.parts.is_empty() {
            steps.extend(self.part_checks(value, refinement, site)?);
        }
        for predicate in &refinement.predicates {
            steps.push(self.predicate_check(local, predicate, site));
        }
        Ok(steps)
    }

    fn predicate_check(&mut self, value: LocalId, predicate: &Predicate, site: &Site) -> Expr {
        let (span, mut steps) = (site.span, vec![]);
        let homes = std::mem::replace(&mut self.body.macro_homes, predicate.macro_homes.clone());
        let was_testing = std::mem::replace(&mut self.body.refined.is_testing, true);
        let (variable, test) = self.as_seen_from(predicate.module, |ck| {
            ck.scoped(predicate.test.span, |ck| {
                for &(name, local) in predicate.locals.iter().chain(&site.neighbours) {
                    ck.body.scope.bind(name, local);
                }
                for (name, read) in &predicate.fields {
                    let local = ck.temporary(read.ty, false, span);
                    ck.body.scope.bind(*name, local);
                    steps.push(Expr::bind(local, read.clone()));
                }
                let name = predicate.variable.as_symbol().unwrap_or_default();
                let variable = ck.bind(name, ck.local(value).ty, false, predicate.variable.span);
                (variable, ck.check(&predicate.test, Ty::BOOL))
            })
        });
        (self.body.macro_homes, self.body.refined.is_testing) = (homes, was_testing);
        let failure = self.failure(&format!("Refinement failed: {}", predicate.test), site);
        let check = Expr::branch(test, Expr::nil(span), failure, Ty::NIL, span);
        steps.push(Expr::bind(variable, self.read(value, span)));
        after(steps, check)
    }

    fn failure(&mut self, message: &str, site: &Site) -> Expr {
        let span = site.span;
        match site.verdict {
            Some(verdict) => Expr::assign(self.read(verdict, span), Expr::bool(false, span), span),
            None => {
                let subject = site.subject.map(|name| format!(", in the field `{name}`"));
                let message = format!("{message}{}", subject.unwrap_or_default());
                after(Vec::from_iter(site.undo.clone()), panic(&message, span))
            }
        }
    }

    /// A union may list one type twice, and a value then needs to meet only one of the two.
    fn member_checks(&mut self, local: LocalId, union: &Refinement, site: &Site) -> Res<Expr> {
        let (value, span, mut arms) = (self.read(local, site.span), site.span, vec![]);
        let is_tagged = matches!(self.types.kind(value.ty), TyKind::Union(_) | TyKind::Any);
        for (index, (ty, refinement)) in union.members.iter().enumerate() {
            let held = self.temporary(*ty, false, span);
            let has_another = union.members[index + 1..].iter().any(|(other, _)| other == ty);
            let (guard, steps) = match refinement {
                Some(found) if has_another => {
                    (Some(self.satisfies(self.read(held, span), found)?), vec![])
                }
                Some(found) => (None, self.checks(held, found, site)?),
                None => (None, vec![]),
            };
            let pattern = match is_tagged {
                true => Pattern::Holds(*ty, Pattern::Bind(held).into()),
                false => Pattern::Bind(held),
            };
            arms.push(Arm { pattern, guard, body: after(steps, Expr::nil(span)) });
        }
        arms.push(Arm { pattern: Pattern::Wildcard, guard: None, body: Expr::nil(span) });
        Ok(Expr::new(ExprKind::Match(value.into(), arms), Ty::NIL, span))
    }

    /// Checks what a collection, a struct or a sum holds of its type arguments.
    fn part_checks(&mut self, value: Expr, whole: &Refinement, site: &Site) -> Res<Vec<Expr>> {
        let (ty, span) = (self.resolve(value.ty), site.span);
        let tests = Vec::from_iter(whole.parts.iter().flatten().flat_map(Refinement::tests));
        let tests = Vec::from_iter(tests.iter().map(|test| format!("`{test}`"))).join(" and ");
        let fault = Diagnostic::error(span, format!("the refinement {tests} cannot be checked inside this `{}`", self.show(ty)))
            .with_help("refine the values where they go in or come out, or hold each in a struct with a refined field");
        let Some((id, args)) = self.types.as_named(ty).map(|(id, args)| (id, args.clone())) else {
            return if ty == Ty::ERROR { Ok(vec![]) } else { Err(fault) };
        };
        let call = |function: Expr, value| {
            Expr::new(ExprKind::CallValue(function.into(), vec![value]), Ty::NIL, span)
        };
        if let Some(&(.., function)) =
            site.open.iter().find(|(open, parts, _)| *open == ty && parts.is_same(whole))
        {
            return Ok(vec![call(self.read(function, span), value)]);
        }
        if self.is_checked_later(ty) || site.open.len() >= MAX_OPEN_TYPES {
            return Err(fault);
        }
        if self.is_borrow(ty) {
            let held = self.through_borrow(value);
            let checked = whole.part(0).map(|part| self.enforced(held, part, site));
            return checked.into_iter().collect();
        }
        let is_collection = self.variant_count(ty) == 0
            || self.library_args(ty, "Cons").is_some()
            || self.hides_fields(ty)
                && self.cell_field(ty).is_none()
                && self.library_args(ty, "PriorityQueue").is_none();
        if !is_collection {
            // A function, which a type that holds itself calls again.
            let (mut site, signature) = (site.clone(), self.types.function(&[ty], Ty::NIL));
            let function = self.temporary(signature, false, span);
            site.open.push((ty, whole.clone(), function));
            let lambda = self.closure(&[ty], span, |ck, mut args| {
                ck.variant_checks(args.remove(0), id, whole, &site)
            })?;
            let define = Expr::new(ExprKind::LetRec(vec![(function, lambda)]), Ty::NIL, span);
            return Ok(vec![after(vec![define], call(self.read(function, span), value))]);
        }
        let mut steps = vec![];
        for (index, helper) in ["check-elements", "check-values"].into_iter().enumerate() {
            let Some((part, &element)) = whole.part(index).zip(args.get(index)) else { continue };
            let local = self.temporary(element, false, span);
            let body = after(self.checks(local, part, site)?, Expr::nil(span));
            let function = self.types.function(&[element], Ty::NIL);
            let check = Expr::new(ExprKind::Lambda(vec![local], body.into()), function, span);
            let operands = vec![Arg::Done(value.clone()), Arg::Done(check)];
            let walk = self.attempt(|ck| ck.call_library(helper, operands, span));
            steps.push(walk.map_err(|_| fault.clone())?);
        }
        Ok(steps)
    }

    fn variant_checks(
        &mut self,
        value: Expr,
        id: TypeId,
        whole: &Refinement,
        site: &Site,
    ) -> Res<Expr> {
        let (ty, span, mut arms) = (self.resolve(value.ty), site.span, vec![]);
        for (index, variant) in (0..).zip(self.types.def(id).clone().variants()) {
            let (mut patterns, mut steps) = (vec![], vec![]);
            for (field, ty) in variant.fields.iter().zip(self.types.field_types(ty, index)) {
                let local = self.temporary(ty, false, span);
                patterns.push(Pattern::Bind(local));
                if let Some(refinement) = self.field_refinement(field.ty, whole) {
                    steps.extend(self.checks(local, &refinement, site)?);
                }
            }
            let body = after(steps, Expr::nil(span));
            arms.push(Arm { pattern: Pattern::Variant(index, patterns), guard: None, body });
        }
        Ok(Expr::new(ExprKind::Match(value.into(), arms), Ty::NIL, span))
    }
}

/// The library's types whose elements are made on demand, and the function that checks each's.
const CHECKED_LATER: [(&str, &str); 2] =
    [("Generator", "checked-generator"), ("Seq", "checked-seq")];
