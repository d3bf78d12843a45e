//! Holding a script's fields to their refinements.
//!
//! What script code assigns is checked first and refused. That will not do for the engine: it loads
//! exports one at a time, and a value that was refused would be gone from the file after the next
//! save. So the engine's value is stored and reported, and script code is kept from reading it.
//! The same check at a read stops the zero of a field that has been given no value.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_bytecode::Kind;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::enforce::Site;
use turmeric_compiler::check::places::Place;
use turmeric_compiler::check::refinement::Refinement;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_ir::{Expr, ExprKind, Ty};
use turmeric_syntax::{Name, Span};

use super::Field;
use crate::host::{godot_name, godot_spelling, owning_instance};
use crate::prelude::*;
use crate::script::Class;
use crate::script::declaration::{FieldDeclaration, Section};
use crate::script::facts::REFINED_FIELDS;
use crate::script::instance::INSTANCE;

/// How a field is checked, if it or something inside it is refined.
#[derive(Hash)]
pub(crate) struct Guard {
    /// The slot of a `bool` that spares a read its check.
    trusted: u32,
    /// Whether a test uses other members of the object, so that no pass of it lasts.
    pub is_dependent: bool,
    /// Whether the field holds a container that the engine can change unseen.
    is_exposed: bool,
}

impl Field {
    pub(crate) fn is_dependent(&self) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.is_dependent)
    }

    fn set_trusted(&self, instance: &Expr, is_trusted: bool, span: Span) -> Option<Expr> {
        let flag = self.guard.as_ref()?.flag(instance, span);
        Some(Expr::assign(flag, Expr::bool(is_trusted, span), span))
    }
}

impl Guard {
    fn flag(&self, instance: &Expr, span: Span) -> Expr {
        let kind = ExprKind::State { instance: instance.clone().into(), slot: self.trusted };
        Expr::new(kind, Ty::BOOL, span)
    }
}

/// Whether a test has this member's name in it: bare, after `self` or after a dot.
fn names(refinement: &Refinement, member: Name) -> bool {
    refinement.uses(&|symbol| {
        let symbol = symbol.strip_prefix("self.").or(symbol.strip_prefix('.')).unwrap_or(symbol);
        symbol.split('.').next().is_some_and(|first| godot_spelling(first) == godot_name(&member))
    })
}

#[ext(ScriptFieldsGuardsExt)]
pub(crate) impl Checker<'_> {
    /// Whether the first value or the stored form of a script's field has a refinement inside it.
    fn holds_refinement(&mut self, ty: Ty, is_exported: bool) -> bool {
        let is_stored = self.is_checked_as_stored(ty, is_exported);
        self.reaches_refinement(ty, is_stored)
    }

    /// A field that is no export may hold a cycle, which no check would come to the end of.
    fn is_checked_as_stored(&mut self, ty: Ty, is_exported: bool) -> bool {
        self.reaches_refinement(ty, true)
            && self.saved_type(ty).is_ok()
            && (is_exported || !self.inner_types(ty).into_iter().any(|it| self.holds_itself(it)))
    }

    fn guard(
        &mut self,
        class: &Arc<Class>,
        declared: &FieldDeclaration,
        (ty, slot): (Ty, u32),
        refinement: Option<&Refinement>,
    ) -> Option<Guard> {
        let may_skip_constructor =
            declared.section != Section::Fields || declared.default.is_none();
        let is_exported = declared.section == Section::Exports;
        if refinement.is_none() && !(may_skip_constructor && self.holds_refinement(ty, is_exported))
        {
            return None;
        }
        let is_dependent = refinement.is_some_and(|refinement| {
            refinement.uses(&|symbol| symbol.split('.').next() == Some("self"))
                || class.lineage().any(|level| {
                    let methods = level.definitions.values().filter(|&&def| self.is_method(def));
                    let fields = level.declaration.fields.iter().map(|field| field.name);
                    let mut members = fields.chain(methods.map(|&def| self.world[def].name));
                    members.any(|member| names(refinement, member))
                })
        });
        // A reload that changes the tests starts from a new flag.
        let tests = refinement.map(Refinement::tests).unwrap_or_default();
        let tests = Vec::from_iter(tests.iter().map(|test| test.to_string())).join(" ");
        let name = Name::from(&format!("#trusted {slot} {tests}"));
        let trusted = self.world.engine_mut().slots.field(class.id, name, Ty::BOOL, &[Kind::Int]);
        let is_exposed = refinement.is_some() && self.container(ty).is_some();
        Some(Guard { trusted, is_dependent, is_exposed })
    }

    /// The fields that a class itself declares with refinements.
    fn fields_with_refinements(&mut self, class: &Arc<Class>) -> Vec<Arc<Field>> {
        self.world.note(class.module, *REFINED_FIELDS);
        if let Some(known) = &self.script(class.module).refined_fields {
            return known.clone();
        }
        let declared = class.declaration.fields.iter().enumerate();
        let annotated = declared.filter(|(_, declared)| declared.ty.is_some());
        let fields = self.reading_as(class.module, |ck| {
            Vec::from_iter(annotated.map(|(at, it)| ck.script_field(class, at, it.span).ok()))
        });
        // One is missing while it is being worked out itself.
        let is_whole = fields.iter().all(Option::is_some);
        let refined =
            Vec::from_iter(fields.into_iter().flatten().filter(|it| it.refinement.is_some()));
        self.script(class.module).refined_fields = is_whole.then(|| refined.clone());
        refined
    }

    /// The other fields whose tests name this one, in its class or the subclass being checked.
    fn dependents(&mut self, field: &Field, instance_is_own: bool) -> Vec<Arc<Field>> {
        let inherits = |own: &Arc<Class>| own.lineage().any(|level| level.id == field.class.id);
        let own = self.own_class().filter(|own| instance_is_own && inherits(own));
        let levels = own.as_ref().unwrap_or(&field.class).lineage();
        let mut fields =
            Vec::from_iter(levels.flat_map(|level| self.fields_with_refinements(level)));
        fields.retain(|other| {
            let refinement = other.refinement.as_ref();
            other.slot != field.slot && refinement.is_some_and(|it| names(it, field.written().0))
        });
        fields
    }

    /// The slots of a field and of those that its tests name.
    fn slots_tested(&mut self, field: &Field) -> Vec<u32> {
        let mut slots = vec![field.slot];
        for level in field.class.lineage() {
            for (index, declared) in level.declaration.fields.iter().enumerate() {
                if field.refinement.as_ref().is_some_and(|it| names(it, declared.name)) {
                    slots.extend(self.script_field(level, index, declared.span).map(|it| it.slot));
                }
            }
        }
        slots
    }

    /// Whether the code being checked is an export's `:set` method, which may find its object half
    /// loaded, and must get as far as storing its value.
    fn is_loading(&mut self, object: &Expr) -> bool {
        let Some(def) = self.body.def.filter(|&def| self.is_method(def)) else { return false };
        let name = godot_name(&self.world[def].name);
        let is_setter = |field: &FieldDeclaration| {
            field.section == Section::Exports
                && field.setter.is_some_and(|(setter, _)| godot_name(&setter) == name)
        };
        owning_instance(object).is_some()
            && self.own_class().is_some_and(|own| {
                own.lineage().any(|level| level.declaration.fields.iter().any(is_setter))
            })
    }

    fn is_own_instance(&self, instance: &Expr) -> bool {
        let own = self.body.scope.get(*INSTANCE);
        matches!(instance.kind, ExprKind::Local(local) if Some(local) == own)
    }

    /// Lets what is done to a field's elements be checked. That happens away from the object, so
    /// the tests that use another object's members are left to the field's next read.
    fn note_field_use(&mut self, read: &Expr, field: &Field) {
        if let (Some(refinement), ExprKind::State { instance, .. }) =
            (&field.refinement, &read.kind)
            && (!field.is_dependent() || self.is_own_instance(instance))
        {
            self.note_refined_state(read, refinement);
        }
    }

    /// Checks a value as that of a field.
    fn field_check(&mut self, value: Expr, instance: &Expr, field: &Field, site: Site) -> Expr {
        let local = self.temporary(instance.ty, false, site.span);
        let site =
            Site { neighbours: vec![(*INSTANCE, local)], subject: Some(field.written().0), ..site };
        let is_exported = field.declared().section == Section::Exports;
        let is_stored = self.is_checked_as_stored(value.ty, is_exported);
        let check = self.check_throughout(value, field.refinement.as_ref(), is_stored, &site);
        after(vec![Expr::bind(local, instance.clone())], check)
    }

    fn stored_check(&mut self, instance: &Expr, field: &Field, site: Site) -> Expr {
        self.field_check(field.storage(instance.clone(), site.span), instance, field, site)
    }

    /// A field's value, read by script code, which sees only one that passes.
    fn guarded_read(
        &mut self,
        value: Expr,
        instance: &Expr,
        field: &Field,
        setup: &mut Vec<Expr>,
    ) -> Expr {
        let (span, state) = (value.span, &self.body.refined);
        let Some(guard) = field.guard.as_ref().filter(|_| !state.is_testing) else { return value };
        if guard.is_dependent && state.is_initialising {
            return value;
        }
        let is_stored = matches!(value.kind, ExprKind::State { .. });
        let value = if is_stored { value } else { self.hoist(value, setup) };
        // The flag is set meanwhile, since a test may call a method that reads the field.
        let doubt = field.set_trusted(instance, false, span);
        let mut steps = Vec::from_iter(field.set_trusted(instance, true, span));
        let site = Site { undo: doubt.clone(), ..Site::at(span) };
        steps.push(self.field_check(value.clone(), instance, field, site));
        steps.extend(doubt.filter(|_| guard.is_dependent || guard.is_exposed || !is_stored));
        let (flag, check) = (guard.flag(instance, span), after(steps, Expr::nil(span)));
        let check = Expr::branch(flag, Expr::nil(span), check, Ty::NIL, span);
        setup.push(if guard.is_exposed { self.scan(check) } else { check });
        value
    }

    /// What follows a store that nothing has checked. Tests that use other members have to wait
    /// until those are loaded too.
    fn after_loading(&mut self, instance: &Expr, field: &Field, span: Span) -> Expr {
        let mut steps = Vec::from_iter(field.set_trusted(instance, false, span));
        if field.guard.as_ref().is_some_and(|guard| !guard.is_dependent) {
            steps.push(self.stored_check(instance, field, Site::at(span)));
        }
        after(steps, Expr::nil(span))
    }

    /// A field as the engine assigns it, which keeps whatever it is given.
    fn loaded_place(
        &mut self,
        setup: Vec<Expr>,
        instance: Expr,
        field: &Field,
        raw: bool,
        span: Span,
    ) -> Res<Place> {
        let place = self.unchecked_place(setup, instance.clone(), field, raw, span)?;
        self.note_field_use(&place.read, field);
        if field.guard.is_none() || !raw && field.declared().setter.is_some() {
            return Ok(place);
        }
        let check = self.after_loading(&instance, field, span);
        Ok(self.followed_by(place, check))
    }

    /// Stores a value that the parameter of the field's `:set` method is about to refuse.
    fn keep_refused(&mut self, instance: &Expr, field: &Field, value: &Expr) -> Res<Option<Expr>> {
        let Some(setter) = field.declared().setter else { return Ok(None) };
        let (def, span) = (self.accessor_method(field, setter)?.1, value.span);
        let param = self.signature(def).and_then(|found| found.params.first().cloned());
        let refinement = param.filter(|it| it.ty == field.ty).and_then(|it| it.refinement);
        let Some(refinement) = refinement else { return Ok(None) };
        let passes = self.satisfies(value.clone(), &refinement)?;
        let doubt = Vec::from_iter(field.set_trusted(instance, false, span));
        let keep = Expr::assign(field.storage(instance.clone(), span), value.clone(), span);
        Ok(Some(Expr::branch(passes, Expr::nil(span), after(doubt, keep), Ty::NIL, span)))
    }

    /// A place whose store is refused if it breaks the test of another field. One that failed
    /// already is left to its next read, so that fields can be given their values in any order.
    fn keeping_dependents(
        &mut self,
        mut place: Place,
        instance: &Expr,
        field: &Field,
        raw: bool,
    ) -> Place {
        let (span, is_own) = (place.read.span, self.is_own_instance(instance));
        let dependents = self.dependents(field, is_own);
        let has_setter = !raw && field.declared().setter.is_some();
        let mut checks = vec![];
        if has_setter && field.is_dependent() {
            checks.push(self.stored_check(instance, field, Site::at(span)));
        }
        let (storage, mut before) = (field.storage(instance.clone(), span), vec![]);
        let undo = (!has_setter && !dependents.is_empty())
            .then(|| Expr::assign(storage.clone(), self.hoist(storage, &mut before), span));
        for other in dependents {
            let held = self.temporary(Ty::BOOL, true, span);
            before.push(Expr::bind(held, Expr::bool(true, span)));
            let trial = Site { verdict: Some(held), ..Site::at(span) };
            before.push(self.stored_check(instance, &other, trial));
            let site = Site { undo: undo.clone(), ..Site::at(span) };
            let check = self.stored_check(instance, &other, site);
            checks.push(Expr::branch(self.read(held, span), check, Expr::nil(span), Ty::NIL, span));
        }
        if !checks.is_empty() {
            place = self.followed_by(place, after(checks, Expr::nil(span)));
            place = self.filtered(place, |_, new| after(before, new));
        }
        place
    }
}
