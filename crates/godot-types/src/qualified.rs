//! `Owner/name`: constructors, static methods, constants, and the members of singletons.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::places::Place;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_engine_api::{Action, Constant, ObjectType, Receiver, ScriptRef, VariantType, api};
use turmeric_ir::Expr;
use turmeric_syntax::{Diagnostic, Name, Span};

use super::calls::wrong_count;
use super::host::godot_name;
use super::members::{Access, Native, native_member, read_only};
use super::names::builtin_named;
use super::script::{Class, Member};
use super::symbols::{native_symbol, native_symbols};
use crate::prelude::*;

pub(crate) enum Owner {
    Builtin(VariantType),
    Class(ObjectType),
    Autoload,
    /// A global enum, or one of the class that the script extends.
    Enum(&'static api::Enum),
}

/// The parts before and after the first `/`, and where the second is written.
fn split(name: Name, span: Span) -> Option<(Name, Name, Span)> {
    let (owner, rest) =
        name.split_once('/').filter(|(owner, rest)| !owner.is_empty() && !rest.is_empty())?;
    let is_written = (span.end - span.start) as usize == name.len();
    Some((
        owner.into(),
        rest.into(),
        if is_written { Span { start: span.end - rest.len() as u32, ..span } } else { span },
    ))
}

#[ext(QualifiedExt)]
pub(crate) impl Checker<'_> {
    fn owner_named(&mut self, name: Name, span: Span) -> Res<Option<Owner>> {
        Ok(Some(match builtin_named(&name) {
            Some(builtin) => Owner::Builtin(builtin),
            None if name == "std" => return Ok(None),
            None if self.in_script() && self.project().autoload(&name).is_some() => Owner::Autoload,
            None if let Some(class) = self.class_named(name, span)? => Owner::Class(class),
            None => return Ok(self.engine_enum(name).map(Owner::Enum)),
        }))
    }

    fn is_qualified(&mut self, name: Name, span: Span) -> Res<bool> {
        let Some((owner, ..)) = split(name, span) else { return Ok(false) };
        Ok(self.owner_named(owner, span)?.is_some())
    }

    /// The Turmeric class that a qualified name starts with, and the rest of the name.
    fn script_prefix(&mut self, name: Name, span: Span) -> Res<Option<(Arc<Class>, Name)>> {
        let Some((owner, rest, _)) = split(name, span) else { return Ok(None) };
        let script = match self.owner_named(owner, span)? {
            Some(Owner::Class(class)) => class.script,
            Some(Owner::Autoload) => self
                .global_object(owner, span)?
                .and_then(|object| self.as_object(object.ty)?.script),
            _ => None,
        };
        let class = script
            .filter(|script| script.id.is_some())
            .map(|script| self.class_of_script(script, span));
        Ok(class.transpose()?.map(|class| (class, rest)))
    }

    fn qualified(&mut self, access: Access) -> Res<Expr> {
        let (whole, span) = (access.head, access.span);
        let (name, written, head) =
            split(access.written, whole).ok_or_else(|| already_reported(span))?;
        let (access, prefix) = (
            Access { written, head, ..access },
            Span { end: whole.end.min(whole.start + name.len() as u32), ..whole },
        );
        match self.owner_named(name, whole)?.ok_or_else(|| already_reported(span))? {
            Owner::Builtin(builtin) => {
                self.note_class(prefix, name, None);
                self.native_static(self.api().builtin(builtin), None, access)
            }
            Owner::Autoload => {
                let object =
                    self.global_object(name, prefix)?.ok_or_else(|| already_reported(span))?;
                self.access(object, access)
            }
            Owner::Enum(found) => {
                match found.members.iter().find(|(member, _)| *member == written.as_str()) {
                    Some(&(member, value)) => {
                        Ok(self.engine_constant(found.class, member, &Constant::Int(value), span))
                    }
                    None => {
                        let fault = Diagnostic::error(head, format!("`{name}` has no `{written}`"));
                        Err(match self.api().newer_member(found.class.name, &written) {
                            Some(newer) => fault.with_help(newer),
                            None => fault.suggesting(&written, found.members.iter().map(|it| it.0)),
                        })
                    }
                }
            }
            Owner::Class(class) => {
                self.note_class(prefix, name, Some(class));
                match (class.script, &access.args) {
                    (None, Some(args)) if written == "new" => self.new_native(class, args, span),
                    (Some(script), Some(_)) if written == "new" => {
                        self.new_scripted(class, script, access)
                    }
                    (Some(script), _) => self.script_static(class, script, access),
                    (None, _) => {
                        self.native_static(self.native_class(class.class), Some(class), access)
                    }
                }
            }
        }
    }

    fn native_static(
        &mut self,
        class: &'static api::Class,
        object: Option<ObjectType>,
        access: Access,
    ) -> Res<Expr> {
        let (whole, span) = (access.name(), access.span);
        let name = whole
            .split_once('/')
            .filter(|(group, _)| class.enumeration(group).is_some())
            .map_or(whole.as_str(), |(_, member)| member);
        let found = native_member(class, name);
        if let Some((member, owner)) = found {
            self.note_symbol(access.head, |_| native_symbol(name, member, owner));
        }
        let foreign = object.filter(|object| object.class != class.name);
        match (found.map(|(member, _)| member), access.args) {
            (Some(Native::Constant(value)), None) => {
                Ok(self.engine_constant(class, name, value, span))
            }
            (Some(Native::Method(method)), Some(args)) if method.is_static && object.is_none() => {
                let values = self.method_arguments(method, args, span)?;
                self.emit_builtin_method(
                    VariantType::from_name(class.name).unwrap_or(VariantType::Nil),
                    method,
                    values,
                    span,
                )
            }
            (Some(Native::Method(method)), Some(args))
                if method.is_static || class.is_singleton() && !method.is_virtual =>
            {
                self.call_engine_method(
                    method,
                    None,
                    Receiver::Singleton(class.name.into()),
                    args,
                    access.want,
                    span,
                )
            }
            (Some(Native::Property(property)), None) if class.is_singleton() => {
                self.read_property(class, property, None, span)
            }
            (Some(_), args) if class.is_singleton() => {
                let singleton = self.singleton(class, span);
                self.access(singleton, Access { args, ..access })
            }
            (None, args) if let Some(foreign) = foreign => {
                self.foreign_static(foreign.class, Access { args, ..access })
            }
            (Some(Native::Constant(_)), Some(_)) => {
                Err(Diagnostic::error(span, format!("`{}/{name}` is a constant", class.name))
                    .with_help("write it without brackets"))
            }
            (Some(Native::Method(method)), None) if method.is_static => {
                Err(Diagnostic::error(span, "a static method of the engine's must be called")
                    .with_help("put it in brackets"))
            }
            (Some(_), _) => Err(Diagnostic::error(
                access.head,
                format!("`{}` belongs to each `{}`, not to the class", access.written, class.name),
            )
            .with_help(format!("write `(.{} value ...)`", access.written))),
            (None, _) => {
                let statics = native_symbols(class, |member| {
                    class.is_singleton()
                        || matches!(member, Native::Constant(_))
                        || matches!(member, Native::Method(method) if method.is_static)
                });
                Err(self.none_of((class.name, class.name), access.written, access.head, statics))
            }
        }
    }

    /// The one object of a native class that the API description lacks, if it has one.
    fn foreign_singleton(&mut self, class: Name, span: Span) -> Option<Expr> {
        let is_one = self.api().class(&class).is_none() && self.project().has_singleton(&class);
        let ty = is_one.then(|| self.object_type(ObjectType::native(&class)))?;
        Some(self.host(Action::Singleton(class), vec![], ty, span))
    }

    /// A constant, a static method or a singleton's member, of a native class that the API description lacks.
    fn foreign_static(&mut self, class: Name, access: Access) -> Res<Expr> {
        let (name, span) = (access.name(), access.span);
        if !self.foreign_members(class).iter().any(|member| name == *member) {
            let members = self.foreign_symbols(class);
            return Err(self.none_of((&class, &class), access.written, access.head, members));
        }
        let value = self.project().constant(&class, &name);
        if let Some(singleton) = self.foreign_singleton(class, span).filter(|_| value.is_none()) {
            return Ok(self.dynamic_member(singleton, access));
        }
        if let Some(args) = access.args {
            let names = [class, name].map(|text| Arg::Done(Expr::str(&text, span)));
            let args = names.into_iter().chain(args).collect();
            return self.call_known("ClassDB", "class_call_static", None, args, span);
        }
        value.map(|value| Expr::int(value, span)).ok_or_else(|| {
            Diagnostic::error(span, format!("`{class}/{}` is not a constant", access.written))
                .with_help("to call a static method, put it in brackets")
        })
    }

    /// `Kind/MEMBER` of a script in another language: its enums and inner classes are values.
    fn dynamic_path(&mut self, mut owner: Expr, mut access: Access) -> Expr {
        while let Some((name, written, head)) = split(access.written, access.head) {
            let part = Access { written: name, args: None, want: Want::Infer, ..access };
            owner = self.dynamic_member(owner, part);
            access = Access { written, head, ..access };
        }
        self.dynamic_member(owner, access)
    }

    fn script_static(
        &mut self,
        object: ObjectType,
        script: ScriptRef,
        access: Access,
    ) -> Res<Expr> {
        let span = access.span;
        if script.id.is_none() {
            let resource = self.script_resource(script, span);
            return Ok(self.dynamic_path(resource, access));
        }
        let (shown, native) = (object.name(), self.native_class(object.class));
        match self.script_member(object, access.name(), true, span)? {
            Some(member @ Member::Static(..)) => self.use_script_member(None, member, access),
            Some(Member::Method(class, def)) if self.world[def].owner.is_none() => {
                self.use_script_member(None, Member::Static(class, def), access)
            }
            Some(_) => Err(Diagnostic::error(
                access.head,
                format!("`{}` belongs to each `{shown}`, not to the class", access.written),
            )
            .with_help("use it on an object, or mark a method `^static`")),
            None if native_member(native, &access.name()).is_some() => {
                self.native_static(native, Some(ObjectType::native(native.name)), access)
            }
            None => {
                let class = self.class_of_script(script, span)?;
                let members = self
                    .class_members(&class)
                    .into_iter()
                    .filter(|member| matches!(member, Member::Static(..)));
                let statics = members
                    .collect::<Vec<_>>()
                    .iter()
                    .map(|member| self.member_symbol(member))
                    .collect();
                Err(self.none_of((&shown, native.name), access.written, access.head, statics))
            }
        }
    }

    /// `(Player/new args...)`, whose arguments are checked against `_init`.
    fn new_scripted(
        &mut self,
        mut object: ObjectType,
        script: ScriptRef,
        access: Access,
    ) -> Res<Expr> {
        let (mut args, span, ty) =
            (access.args.unwrap_or_default(), access.span, self.object_type(object));
        if script.id.is_none() {
            let resource = self.script_resource(script, span);
            return Ok(self.call_dynamic(resource, "new", args, ty, span));
        }
        let signature = match self.script_member(object, "_init".into(), true, span)? {
            Some(Member::Method(_, def)) => {
                let def = self.engine_version_for(def, &mut args);
                Some(self.instantiate(def, span)?.0)
            }
            _ => None,
        };
        let params: Vec<_> =
            signature.iter().flat_map(|found| found.fixed()).map(|param| param.ty).collect();
        let least = signature.as_ref().map_or(0, |found| found.required());
        if !(least..=params.len()).contains(&args.len()) {
            return Err(wrong_count(
                &format!("{}/new", object.name()),
                least,
                Some(params.len()),
                args.len(),
                span,
            )
            .with_help("its arguments go to `_init`"));
        }
        let values = self.arguments(&params, args);
        // A script that says nothing of its owner gets one that frees itself.
        if self.class_of_script(script, span)?.open {
            object.class = "RefCounted".into();
        }
        let made = self.object_type(object);
        Ok(super::host::relabel(self.dynamic(Action::New, values, made, span), ty))
    }

    fn qualified_place(&mut self, name: Name, span: Span) -> Res<Option<Place>> {
        let (owner, written, head) = split(name, span).ok_or_else(|| already_reported(span))?;
        let member = godot_name(&written);
        match self.owner_named(owner, span)? {
            Some(Owner::Class(class)) if class.script.is_some_and(|script| script.id.is_some()) => {
                match self.script_member(class, member, false, span)? {
                    Some(Member::Static(class, def)) if self.is_variable(def) => {
                        self.static_place(&class, def, span).map(Some)
                    }
                    _ => Ok(None),
                }
            }
            Some(Owner::Class(ObjectType { class, script: None }))
                if self.foreign_singleton(class, span).is_none() =>
            {
                let singleton = self.api().class(&class).filter(|class| class.is_singleton());
                let property = singleton.and_then(|class| Some((class, class.property(&member)?)));
                property
                    .map(|(class, property)| {
                        self.property_place(vec![], class, property, None, span)
                    })
                    .transpose()
            }
            Some(Owner::Class(_) | Owner::Autoload) => {
                let object =
                    self.global_object(owner, span)?.ok_or_else(|| already_reported(span))?;
                self.engine_member_place(
                    read_only(vec![], object, &owner, span),
                    written,
                    head,
                    span,
                )
                .map(Some)
            }
            _ => Ok(None),
        }
    }
}
