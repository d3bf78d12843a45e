//! `definstance`, and finding the function behind a method once its types are known.

use std::sync::Arc;

use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::classes::{Class, Constraint, associated_name, method_name};
use super::header::{Header, refuse_optional};
use super::signature::Signature;
use super::top_level::named_parts;
use crate::check::body::Unknowns;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::platform::Coverage;
use crate::world::{DefId, DefKind, Info, Namespace};

pub struct Instance {
    pub generics: Vec<Name>,
    /// What it provides.
    pub head: Constraint,
    /// What it needs in turn.
    pub constraints: Vec<Constraint>,
    /// Each method that it defines, with its function.
    pub methods: Vec<(DefId, DefId)>,
}

const SHAPE: &str = "(definstance Class [Type] (method [x] body) ...)";

impl Checker<'_> {
    pub(super) fn declare_instance(&mut self, form: &Form) -> Res<()> {
        let class = named_parts(form)?.1;
        let name = class.as_symbol().unwrap_or_default();
        let def = self.new_def(name, class.span, form, DefKind::Instance, None);
        self.list_instance(def);
        Ok(())
    }

    pub(crate) fn instance(&mut self, def: DefId) -> Option<Arc<Instance>> {
        if matches!(self.world[def].info, Info::Pending) {
            self.world[def].info = Info::Failed;
            let instance = self.within_def(def, |ck| {
                let instance = ck.define_instance(def);
                ck.reported(instance)
            });
            self.world[def].info =
                instance.map_or(Info::Failed, |found| Info::Instance(found.into()));
        }
        if let Info::Instance(instance) = &self.world[def].info {
            Some(instance.clone())
        } else {
            None
        }
    }

    fn define_instance(&mut self, def: DefId) -> Res<Instance> {
        let (form, name) = (self.world[def].form.clone(), self.world[def].name);
        let wrong = || malformed(form.span, SHAPE);
        let (head, mut members) = named_parts(&form)?.2.split_first().ok_or_else(wrong)?;
        let owner = self.require(Namespace::Class, name, self.world[def].span)?;
        let class = self.require_class(owner, form.span)?;
        let written = head.as_vector().ok_or_else(wrong)?;
        if written.len() != class.written {
            let takes = counted(class.written, "type");
            return Err(Diagnostic::error(head.span, format!("`{name}` is a class of {takes}")));
        }
        self.body.unknowns = Unknowns::InstanceHead;
        let mut args: Vec<Ty> = written.iter().map(|form| self.type_of(form)).collect();
        let in_head = self.body.generics.len();
        let mut constraints = vec![];
        if let [first, rest @ ..] = members
            && let Some(forms) = first.as_vector()
        {
            constraints =
                forms.iter().map(|form| self.read_constraint(form)).collect::<Res<_>>()?;
            members = rest;
        }
        let mut spare = in_head;
        for (arg, param) in args.iter_mut().zip(&class.params) {
            *arg = self.fill_spare_holes(*arg, param.arity, &mut spare, head.span)?;
        }
        self.body.givens = constraints.clone();
        self.body.unknowns = Unknowns::Refused;
        for param in &class.params[class.written..] {
            let defines =
                |member: &&Form| associated_name(member).is_some_and(|n| n.is_symbol(&param.name));
            let value = members.iter().find(defines).and_then(|member| member.children().last());
            let value = value.ok_or_else(|| {
                Diagnostic::error(
                    form.span,
                    format!("this instance lacks the type `{}`", param.name),
                )
                .with_help(format!("add `(type {} = Type)`", param.name))
            })?;
            args.push(self.type_of(value));
        }
        let is_declared = |name: &Form| {
            class.params[class.written..].iter().any(|param| name.is_symbol(&param.name))
        };
        if let Some(stray) = members.iter().filter_map(associated_name).find(|n| !is_declared(n)) {
            return Err(Diagnostic::error(stray.span, format!("`{name}` has no type `{stray}`")));
        }
        let methods = self.instance_methods(def, &class, members)?;
        let head = Constraint { class: owner, args };
        Ok(Instance { generics: self.body.generics.clone(), head, constraints, methods })
    }

    /// Leaves a head with as many holes as its class parameter takes arguments. The others, as in
    /// the bare `[Option] [(Eq A)]`, are the variables of the constraints in order, or new ones.
    fn fill_spare_holes(&mut self, ty: Ty, arity: usize, spare: &mut usize, span: Span) -> Res<Ty> {
        let (id, mut args) = match self.types.as_named(ty) {
            Some((id, args)) => (Some(id), args.to_vec()),
            None => (None, vec![]),
        };
        let holes = args.iter().filter(|&&arg| arg == Ty::HOLE).count();
        let Some(extra) = holes.checked_sub(arity).or((ty == Ty::ERROR).then_some(0)) else {
            let (shown, takes) = (self.types.display(ty), counted(arity, "type argument"));
            return Err(Diagnostic::error(span, format!("`{shown}` does not take {takes}"))
                .with_help(
                    "name a generic type, with `_` for each free argument: `[(Result _ E)]`",
                ));
        };
        for slot in args.iter_mut().filter(|arg| **arg == Ty::HOLE).take(extra) {
            *slot = match self.body.generics.get(*spare) {
                Some(&name) => self.types.intern(TyKind::Param(*spare as u32, name)),
                None => self.new_generic(Name::from(&format!("T{spare}"))),
            };
            *spare += 1;
        }
        let Some(id) = id else { return Ok(ty) };
        if arity > 0 && arity < args.len() {
            self.world.holes.insert(id, args.iter().map(|&arg| arg == Ty::HOLE).collect());
        }
        Ok(self.types.named(id, &args))
    }

    fn instance_methods(
        &mut self,
        def: DefId,
        class: &Class,
        members: &[Form],
    ) -> Res<Vec<(DefId, DefId)>> {
        let mut methods = vec![];
        for member in members.iter().filter(|member| associated_name(member).is_none()) {
            let written = method_name(member)?;
            self.spend(class.methods.len() / 16);
            let name = written.as_symbol().unwrap_or_default();
            let name = name.strip_prefix("std/").map_or(name, Name::from);
            let known = class.methods.iter().find(|&&method| self.world[method].name == name);
            let Some(&method) = known else {
                let message = format!("`{}` has no method `{name}`", self.world[def].name);
                let names = class.methods.iter().map(|&method| self.world[method].name.as_str());
                return Err(Diagnostic::error(written.span, message).suggesting(&name, names));
            };
            if methods.iter().any(|&(known, _)| known == method) {
                return Err(Diagnostic::error(written.span, format!("`{name}` is defined twice")));
            }
            self.note_def(written.span, method);
            let kind = DefKind::InstanceMethod(method);
            let function = self.new_def(name, written.span, member, kind, Some(def));
            methods.push((method, function));
        }
        Ok(methods)
    }

    /// Checks that an instance is complete, is the only one, and has its superclasses' instances.
    pub(super) fn check_instance(&mut self, def: DefId) {
        let Some(instance) = self.instance(def) else { return };
        let Some(class) = self.class(instance.head.class) else { return };
        self.within_def(def, |ck| {
            let span = ck.world[def].span;
            let shown = ck.show_constraint(&instance.head);
            ck.warn_of_unowned_drop(&instance.head, span);
            for &method in &class.methods {
                let defined = instance.methods.iter().any(|(known, _)| *known == method);
                if !defined && ck.function_body(method).is_none() && ck.signature(method).is_some()
                {
                    let name = ck.world[method].name;
                    ck.report(
                        Diagnostic::error(span, format!("`{shown}` lacks the method `{name}`"))
                            .with_help(format!("add `({name} [...] ...)`")),
                    );
                }
            }
            let mut earlier = ck.instances_for(instance.head.class, instance.head.args[0]);
            earlier.drain(..=earlier.iter().position(|(known, _)| *known == def).unwrap_or(0));
            let erase = |ck: &mut Self, found: &Instance| -> Vec<Ty> {
                let holes = vec![Ty::HOLE; found.generics.len()];
                class.inputs(&found.head.args).map(|arg| ck.types.substitute(arg, &holes)).collect()
            };
            let own = erase(ck, &instance);
            for (other, found) in earlier {
                if ck.world[other].module == ck.body.module && erase(ck, &found) == own {
                    ck.report(
                        Diagnostic::error(span, format!("`{shown}` has two instances"))
                            .with_note(ck.world[other].span, "the first is here"),
                    );
                    break;
                }
            }
            ck.body.givens = instance.constraints.clone();
            for needed in &class.supers {
                let needed = ck.substitute_constraint(needed, &instance.head.args);
                ck.oblige(needed, span);
            }
            ck.finish_obligations();
        });
    }

    /// An instance's function has its method's signature, at the instance's types. Annotations
    /// written on it add nothing.
    pub(super) fn instance_signature(
        &mut self,
        def: DefId,
        method: DefId,
        header: &Header,
    ) -> Res<Signature> {
        let span = self.world[def].span;
        let instance = self.world[def].parent.and_then(|parent| self.instance(parent));
        let (instance, general) =
            instance.zip(self.signature(method)).ok_or_else(|| already_reported(span))?;
        if header.parameters.len() != general.params.len() {
            let (name, takes) = (self.world[def].name, counted(general.params.len(), "parameter"));
            return Err(Diagnostic::error(span, format!("in its class, `{name}` has {takes}"))
                .with_note(self.world[method].span, "declared here"));
        }
        refuse_optional(
            &Vec::from_iter(header.parameters.iter().filter(|found| !found.rest).cloned()),
            "the parameter of an instance's method",
        )?;
        self.body.generics = instance.generics.clone();
        let mut args = instance.head.args.clone();
        for &name in &general.generics[args.len()..] {
            args.push(self.new_generic(name));
        }
        let mut signature = general.map_types(|ty| self.types.substitute(ty, &args));
        signature.generics = self.body.generics.clone();
        signature.constraints.splice(..1, instance.constraints.iter().cloned());
        signature.params.iter_mut().for_each(|param| param.default = None);
        Ok(signature)
    }

    /// Lets the body of an instance's function write its class's parameters and associated types.
    pub(super) fn name_associated_types(&mut self, def: DefId) {
        let DefKind::InstanceMethod(_) = self.world[def].kind else { return };
        let Some(instance) = self.world[def].parent.and_then(|parent| self.instance(parent)) else {
            return;
        };
        let Some(class) = self.class(instance.head.class) else { return };
        let named =
            class.params.iter().map(|param| param.name).zip(instance.head.args.iter().copied());
        self.body.type_names.extend(named.filter(|(name, _)| !instance.generics.contains(name)));
    }

    /// The function that a method is at these concrete types, and its own type arguments.
    pub(crate) fn resolve_method(
        &mut self,
        method: DefId,
        type_args: &[Ty],
        span: Span,
    ) -> Res<(DefId, Vec<Ty>)> {
        match self.resolve_owning_method(method, type_args, span)? {
            Some(resolved) => Ok(resolved),
            None => self.resolve_in_instance(method, type_args, span),
        }
    }

    /// As `resolve_method`, without what ownership adds to `drop` and `clone`.
    pub(crate) fn resolve_in_instance(
        &mut self,
        method: DefId,
        type_args: &[Ty],
        span: Span,
    ) -> Res<(DefId, Vec<Ty>)> {
        let owner = self.world[method].parent.ok_or_else(|| already_reported(span))?;
        let class = self.require_class(owner, span)?;
        let (args, own) = type_args.split_at(class.params.len());
        let wanted = Constraint { class: owner, args: args.to_vec() };
        if let Some((instance, variables)) = self.choose_instance(&wanted, &class) {
            // This fixes the instance's variables that only its constraints mention.
            for needed in &instance.constraints {
                let needed = self.substitute_constraint(needed, &variables);
                if needed.args.iter().any(|&arg| self.has_unknowns(arg)) {
                    self.oblige(needed, span);
                }
            }
            self.finish_obligations();
            let mut variables: Vec<Ty> = variables.iter().map(|&ty| self.settle(ty)).collect();
            variables.extend_from_slice(own);
            return Ok(match instance.methods.iter().find(|(known, _)| *known == method) {
                Some(&(_, function)) => (function, variables),
                None => (method, type_args.to_vec()),
            });
        }
        if self.is_inspect(owner) {
            return Ok((self.inspector(args[0], span), vec![]));
        }
        if self.is_data_class(owner) {
            return Ok((self.data_method(method, args[0], span), vec![]));
        }
        if self.platform.coverage(self, owner) == Coverage::OwnTypes
            && let Some(function) = self.dispatcher(method, type_args, span)?
        {
            return Ok((function, vec![]));
        }
        match self.platform.method(self, method, args, span) {
            Some(function) => Ok((function, own.to_vec())),
            None if self.function_body(method).is_some() => Ok((method, type_args.to_vec())),
            None => Err(self.no_instance(&wanted, span)),
        }
    }
}
