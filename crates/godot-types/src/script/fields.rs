//! Exports and fields: their types and slots, and reading and assigning them.

pub(crate) mod guards;

use std::sync::Arc;

use easy_ext::ext;
use turmeric_bytecode::Kind;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::places::{Place, Store};
use turmeric_compiler::check::refinement::Refinement;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::database::Fact;
use turmeric_compiler::world::{DefId, DefKind};
use turmeric_engine_api::{Action, HostOp, VariantType};
use turmeric_ir::{Expr, ExprKind, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use self::guards::Guard;
use super::declaration::{FieldDeclaration, Section};
use super::instance::INSTANCE;
use super::{Class, Lazy, Member};
use crate::host::{godot_name, owning_instance};
use crate::members::{Access, read_only};
use crate::prelude::*;

pub(crate) struct Field {
    pub(super) class: Arc<Class>,
    index: usize,
    pub ty: Ty,
    pub(super) slot: u32,
    pub(super) refinement: Option<Refinement>,
    pub(super) guard: Option<Guard>,
    /// For an export that the engine gets a copy of, the slot that says whether one is out.
    pub(super) loan_flag: Option<u32>,
}

impl Field {
    pub(super) fn declared(&self) -> &FieldDeclaration {
        &self.class.declaration.fields[self.index]
    }

    /// Its name as it was written, and where.
    pub fn written(&self) -> (Name, Span) {
        (self.declared().name, self.declared().span)
    }

    pub(super) fn storage(&self, instance: Expr, span: Span) -> Expr {
        Expr::new(ExprKind::State { instance: instance.into(), slot: self.slot }, self.ty, span)
    }
}

#[ext(ScriptFieldsExt)]
pub(crate) impl Checker<'_> {
    fn script_field(&mut self, class: &Arc<Class>, index: usize, span: Span) -> Res<Arc<Field>> {
        let declared = &class.declaration.fields[index];
        if self.world.reader() != class.module {
            self.world.note(class.module, Fact::Platform(godot_name(&declared.name)));
            return self.reading_as(class.module, |ck| ck.script_field(class, index, span));
        }
        match self.script(class.module).fields.entry(index).or_insert(Lazy::Pending) {
            Lazy::Done(field) => return Ok(field.clone()),
            Lazy::Busy => {
                return Err(Diagnostic::error(
                    span,
                    format!("the type of `{}` depends on itself", declared.name),
                )
                .with_note(declared.span, "write its type here"));
            }
            pending => *pending = Lazy::Busy,
        }
        let ty = match (&declared.ty, &declared.default) {
            (Some(ty), _) => self.within(class.module, |ck| ck.type_of(ty)),
            _ if declared.has_option("tool-button") => self.builtin_type(VariantType::Callable),
            (None, default) => {
                let value = self.make_function(class.module, declared.name, declared.span, |ck| {
                    ck.step(span)?;
                    let instance = ck.bind_instance(declared.span);
                    Ok((
                        vec![instance],
                        ck.infer(default.as_ref().ok_or_else(|| already_reported(span))?),
                    ))
                });
                self.signature(value).map_or(Ty::ERROR, |signature| signature.result)
            }
        };
        let kinds = if self.type_holds(ty, Ty::ERROR) {
            vec![]
        } else {
            turmeric_codegen::layout(self.types, ty)
        };
        let slot =
            self.world.engine_mut().slots.field(class.id, godot_name(&declared.name), ty, &kinds);
        let loan_flag = (declared.section == Section::Exports && self.needs_data(ty)).then(|| {
            let name = Name::from(&format!("#lent {slot}"));
            self.world.engine_mut().slots.field(class.id, name, Ty::BOOL, &[Kind::Int])
        });
        let refinement = self.within(class.module, |ck| ck.refinement(declared.ty.as_ref()?));
        let guard = self
            .within(class.module, |ck| ck.guard(class, declared, (ty, slot), refinement.as_ref()));
        let field =
            Arc::new(Field { class: class.clone(), index, ty, refinement, guard, slot, loan_flag });
        self.script(class.module).fields.insert(index, Lazy::Done(field.clone()));
        Ok(field)
    }

    /// A field's first value. An `:onready` field has that only once `ready`.
    fn first_value(&mut self, field: &Field, ready: bool) -> Expr {
        let declared = field.declared();
        match declared.default.as_ref().filter(|_| ready || declared.section != Section::Onready) {
            // Upstream's scripts give numbers for booleans.
            Some(&Form { kind: FormKind::Int(number, _), span }) if field.ty == Ty::BOOL => {
                Expr::bool(number != 0, span)
            }
            Some(&Form { kind: FormKind::Int(0, _), span })
                if self.as_object(field.ty).is_some() =>
            {
                self.zero(field.ty, span)
            }
            Some(default) => {
                self.body.refined.is_initialising = true;
                let value = self.check(default, field.ty);
                self.refuse_early_reads(field, &value);
                // The fields that its test names may come later.
                if field.is_dependent() && !self.is_checked_later(field.ty) {
                    return value;
                }
                let instance = self.body.scope.get(*INSTANCE).map(|local| (*INSTANCE, local));
                self.enforce(value, field.refinement.as_ref(), instance.as_slice())
            }
            None => self.deep_zero(field.ty, declared.section == Section::Exports, declared.span),
        }
    }

    /// Reports each field that an initialiser uses before that field's own has run.
    fn refuse_early_reads(&mut self, field: &Field, value: &Expr) {
        let turn = |field: &Field| {
            let depth = field.class.lineage().count();
            (field.declared().section == Section::Onready, depth, field.index)
        };
        let (own, mut pending) = (self.body.scope.get(*INSTANCE), vec![value]);
        while let Some(expr) = pending.pop() {
            if let ExprKind::State { instance, slot } = &expr.kind
                && matches!(instance.kind, ExprKind::Local(local) if Some(local) == own)
                && let Some(used) = self.field_in_slot(&field.class, *slot)
                && used.declared().default.is_some()
                && used.ty != Ty::ERROR
                && turn(&used) >= turn(field)
            {
                let (name, at) = used.written();
                let fault = Diagnostic::error(expr.span, format!("`{name}` has no value yet"));
                self.report(fault.with_note(at, "it gets one here").with_help(
                    "fields get their values in the order written, and `:onready` ones last",
                ));
            }
            // A closure may be called at any later time.
            if !matches!(expr.kind, ExprKind::Lambda(..)) {
                expr.for_each_child(|child| pending.push(child));
            }
        }
    }

    fn field_in_slot(&mut self, class: &Arc<Class>, slot: u32) -> Option<Arc<Field>> {
        class.lineage().find_map(|level| {
            self.script(level.module).fields.values().find_map(|field| match field {
                Lazy::Done(field) if field.slot == slot => Some(field.clone()),
                _ => None,
            })
        })
    }

    /// The method that `:get` or `:set` names.
    fn accessor_method(
        &mut self,
        field: &Field,
        (name, span): (Name, Span),
    ) -> Res<(Arc<Class>, DefId)> {
        let found = self.class_member(&field.class, godot_name(&name), true, span)?;
        match found {
            Some(Member::Method(class, def)) if self.is_method(def) => Ok((class, def)),
            _ => Err(Diagnostic::error(span, format!("`{name}` is not a method of this script"))
                .with_help("define it inside `defgodot-script`")
                .suggesting(
                    &name,
                    field.class.definitions.values().map(|&def| self.world[def].name.as_str()),
                )),
        }
    }

    /// Whether the code being checked is one of a field's accessors, to which its name is its storage.
    fn is_accessor_of(&self, field: &Field) -> bool {
        let Some(def) = self.body.def.filter(|&def| self.is_method(def)) else { return false };
        let declared = field.declared();
        [declared.getter, declared.setter]
            .iter()
            .flatten()
            .any(|(name, _)| godot_name(name) == godot_name(&self.world[def].name))
    }

    /// Takes in what has been done to the engine's copies of a field, if any are out.
    fn recall(&mut self, instance: &Expr, field: &Field, span: Span) -> Option<Expr> {
        let flag = ExprKind::State { instance: instance.clone().into(), slot: field.loan_flag? };
        let operands = vec![instance.clone(), Expr::int(field.slot.into(), span)];
        let recall = self.host(Action::Recall, operands, Ty::NIL, span);
        Some(Expr::branch(Expr::new(flag, Ty::BOOL, span), recall, Expr::nil(span), Ty::NIL, span))
    }

    /// A value that is about to be assigned to a place. If that is the whole of an export, the
    /// engine's copies of it are first let go, as an array is by the variable that held it.
    fn replacing(&mut self, setup: &[Expr], place: &Expr, value: Expr) -> Expr {
        let ExprKind::State { slot, .. } = place.kind else { return value };
        let recall = setup.last().and_then(|step| match &step.kind {
            ExprKind::If(is_lent, recall, _) => match &recall.kind {
                ExprKind::Host(number, operands) => HostOp::by_number(*number)
                    .filter(|op| matches!(op.action, Action::Recall))
                    .map(|_| (is_lent, operands)),
                _ => None,
            },
            _ => None,
        });
        let Some((is_lent, operands)) = recall else { return value };
        // A setter assigns the whole for a change to a part, too.
        let own = self.own_class().and_then(|class| self.field_in_slot(&class, slot));
        if value.ty == Ty::NEVER || own.is_some_and(|field| self.is_accessor_of(&field)) {
            return value;
        }
        let (span, mut steps) = (value.span, vec![]);
        let held = self.temporary(value.ty, false, span);
        steps.push(Expr::bind(held, value));
        let end = self.host(Action::EndLoans, operands.clone(), Ty::NIL, span);
        steps.push(Expr::branch((**is_lent).clone(), end, Expr::nil(span), Ty::NIL, span));
        after(steps, self.read(held, span))
    }

    /// A field of an instance that is safe to clone, through its accessors unless `raw`.
    fn instance_place(
        &mut self,
        setup: Vec<Expr>,
        instance: Expr,
        field: &Field,
        raw: bool,
        span: Span,
    ) -> Res<Place> {
        let place = self.unchecked_place(setup, instance.clone(), field, raw, span)?;
        let place = self.refined_field(place, &instance, field, raw);
        Ok(self.keeping_dependents(place, &instance, field, raw))
    }

    fn refined_field(&mut self, place: Place, instance: &Expr, field: &Field, raw: bool) -> Place {
        self.note_field_use(&place.read, field);
        // A setter may bring a value into range, so only what it stores is checked.
        match field.refinement.clone().filter(|_| raw || field.declared().setter.is_none()) {
            Some(found) => self.refined_state(place, found, (*INSTANCE, instance.clone())),
            None => place,
        }
    }

    fn unchecked_place(
        &mut self,
        mut setup: Vec<Expr>,
        instance: Expr,
        field: &Field,
        raw: bool,
        span: Span,
    ) -> Res<Place> {
        setup.extend(self.recall(&instance, field, span));
        let (getter, setter) =
            if raw { (None, None) } else { (field.declared().getter, field.declared().setter) };
        let storage = field.storage(instance.clone(), span);
        let read = match getter {
            Some(getter) => {
                let (class, def) = self.accessor_method(field, getter)?;
                let value =
                    self.call_method(instance.clone(), (&class, def), vec![], Want::Infer, span)?;
                self.coerce(value, field.ty)
            }
            None if setter.is_none() => return Ok(Place::direct(setup, storage)),
            None => storage.clone(),
        };
        let new = self.temporary(field.ty, false, span);
        let write = match setter {
            Some(setter) => {
                let (class, def) = self.accessor_method(field, setter)?;
                self.call_method(
                    instance,
                    (&class, def),
                    vec![Arg::Done(self.read(new, span))],
                    Want::Discard,
                    span,
                )?
            }
            None => Expr::assign(storage, self.read(new, span), span),
        };
        Ok(Place { setup, read, store: Store::Through(new, write) })
    }

    /// Whether the object may be a placeholder, which is what a tool script finds in the editor for a
    /// script that is no tool. That has no state, but gives and takes its exports by name.
    fn may_be_placeholder(&mut self, object: &Expr, field: &Field) -> bool {
        self.own_class().is_some_and(|own| own.declaration.tool)
            && !field.class.declaration.tool
            && field.declared().section == Section::Exports
            && owning_instance(object).is_none()
            && self.is_exact(field.ty)
    }

    fn place_by_name(
        &mut self,
        setup: Vec<Expr>,
        object: Expr,
        field: &Field,
        span: Span,
    ) -> Place {
        let name = field.declared().name;
        self.dynamic_place(read_only(setup, object, &name, span), name, Some(field.ty), span)
    }

    fn script_field_place(
        &mut self,
        mut setup: Vec<Expr>,
        object: Expr,
        field: &Arc<Field>,
        head: Span,
        span: Span,
    ) -> Res<Place> {
        self.note_script_member(head, &Member::Field(field.clone()));
        if self.may_be_placeholder(&object, field) {
            return Ok(self.place_by_name(setup, object, field, span));
        }
        let raw = owning_instance(&object).is_some() && self.is_accessor_of(field);
        let is_loading = self.is_loading(&object);
        let instance = self.instance_of(object, &field.class, &mut setup);
        let instance = self.hoist(instance, &mut setup);
        if !is_loading {
            let mut place = self.instance_place(setup, instance, field, raw, span)?;
            if field.declared().ty.is_none() {
                place.read.ty = self.engine_inferred(place.read.ty);
            }
            return Ok(place);
        }
        if raw || field.is_dependent() {
            return self.loaded_place(setup, instance, field, raw, span);
        }
        let place = self.unchecked_place(setup, instance.clone(), field, raw, span)?;
        Ok(self.refined_field(place, &instance, field, raw))
    }

    fn read_script_field(&mut self, object: Expr, field: &Field, span: Span) -> Res<Expr> {
        if self.may_be_placeholder(&object, field) {
            return Ok(self.place_by_name(vec![], object, field, span).read);
        }
        let raw = owning_instance(&object).is_some() && self.is_accessor_of(field);
        let is_guarded = field.guard.is_some() && !raw && !self.is_loading(&object);
        let mut setup = vec![];
        let mut instance = self.instance_of(object, &field.class, &mut setup);
        if field.loan_flag.is_some() || is_guarded {
            instance = self.hoist(instance, &mut setup);
            setup.extend(self.recall(&instance, field, span));
        }
        let mut value = match field.declared().getter.filter(|_| !raw) {
            None => field.storage(instance.clone(), span),
            Some(getter) => {
                let (class, def) = self.accessor_method(field, getter)?;
                let value =
                    self.call_method(instance.clone(), (&class, def), vec![], Want::Infer, span)?;
                self.coerce(value, field.ty)
            }
        };
        if is_guarded {
            value = self.guarded_read(value, &instance, field, &mut setup);
        }
        self.note_field_use(&value, field);
        Ok(after(setup, value))
    }

    /// Reads or calls a member of `object`, or with none of `self`.
    fn use_script_member(
        &mut self,
        object: Option<Expr>,
        member: Member,
        access: Access,
    ) -> Res<Expr> {
        let span = access.span;
        self.note_script_member(access.head, &member);
        let object = match (object, &member) {
            (Some(object), _) => object,
            (None, Member::Static(..)) => Expr::nil(span),
            (None, Member::Method(_, def)) if self.at_top_level() && access.args.is_some() => {
                return self.call_without_instance(*def, access);
            }
            (None, _) => self.self_object(&access.written, access.head)?,
        };
        match member {
            Member::Field(field) => {
                let value = self.read_script_field(object, &field, span)?;
                self.applied(value, access)
            }
            Member::Signal(signal) => {
                let params: Vec<Ty> = signal.params.iter().map(|(_, ty)| *ty).collect();
                let signal = self.signal_of(object, access.name(), &params, span);
                self.applied(signal, access)
            }
            Member::Method(class, def) => self.use_method(object, (&class, def), access),
            Member::Static(class, def) => {
                let is_call = access.args.as_ref().is_some_and(|args| !args.is_empty())
                    || !self.is_variable(def)
                        && !matches!(self.world[def].kind, DefKind::Constant(_));
                let value = match access.args.filter(|_| is_call) {
                    Some(args) => self.call_def(def, args, access.want, span)?,
                    None => self.def_value(def, access.want, span)?,
                };
                let mut setup = Vec::from_iter((object.ty != Ty::NIL).then_some(object));
                if self.constant_value(&value).is_none()
                    && !matches!(self.world[def].kind, DefKind::Constructor(_))
                {
                    setup.extend(self.ensure_loaded(&class, span));
                }
                Ok(after(setup, value))
            }
        }
    }

    fn is_variable(&self, def: DefId) -> bool {
        matches!(self.world[def].kind, DefKind::Global | DefKind::Dynamic)
    }

    /// Makes sure that another script has run its top-level forms. A script's bases always have.
    fn ensure_loaded(&mut self, class: &Class, span: Span) -> Option<Expr> {
        let is_own =
            self.own_class().is_some_and(|own| own.lineage().any(|level| level.id == class.id));
        (!is_own).then(|| self.host(Action::Script(class.script), vec![], Ty::NIL, span))
    }

    /// A global of a script.
    fn static_place(&mut self, class: &Class, def: DefId, span: Span) -> Res<Place> {
        let mut place = self.global_place(def, span)?;
        place.setup.splice(..0, self.ensure_loaded(class, span));
        Ok(place)
    }
}
