//! What a name means to the engine: a member of `self`, or a global.
//!
//! The compiler's `resolve` asks at two ranks, one before the library and one after it. This file
//! has the order within each, and answers with a value, from which `uses` makes code.

pub(crate) mod types;
pub(crate) mod uses;

use easy_ext::ext;
use turmeric_compiler::check::places::{Place, Store};
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::resolve::expand_path;
use turmeric_compiler::world::Namespace;
use turmeric_engine_api::{Action, Constant, VariantType, api};
use turmeric_ir::Expr;
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::host::godot_name;
use super::members::{Native, native_member, original_member};
use super::script::Member;
use super::script::facts::MEMBER_NAMES;
use super::script::format::FormatDeclaration;
use super::upstream;
use crate::prelude::*;

/// The builtin type that a script writes with this name. Turmeric has its own for the rest.
pub(crate) fn builtin_named(name: &str) -> Option<VariantType> {
    VariantType::from_name(name)
        .filter(|&builtin| builtin >= VariantType::String && builtin != VariantType::Object)
}

/// The path of `$Body/Sprite` or `%Lives`, unless the name goes on to a member with a dot.
fn node_path(name: &str) -> Option<&str> {
    let path = name.strip_prefix('$').or(name.starts_with('%').then_some(name))?;
    let is_step = |step: &str| matches!(step, "." | "..") || !step.contains('.');
    (name.len() > 1 && !path.contains('$') && path.split('/').all(is_step)).then_some(path)
}

/// What a name means where a value is needed.
pub(crate) enum EngineValue {
    /// `self`.
    Owner,
    /// A member that the script or one of its bases declares.
    Script(Member),
    /// A member of the engine's class that the script extends.
    Native,
    /// A member of a class that the API description lacks.
    Foreign,
    /// `$Path` or `%Unique`.
    Node(&'static str),
    /// `a.b`, as `(.b a)`.
    Path(Form),
    /// `Class/member`.
    Qualified,
    Constant(&'static Constant),
    Utility(&'static api::Method),
    /// A number or a global object.
    Known(Expr),
}

/// What the head of a call means, where that hides the library.
pub(crate) enum MemberHead {
    Script(Member),
    Native,
    /// `super`, or `super.method`.
    Super(Option<Name>),
    /// `at` or `contains?`, with two arguments. An engine container gives its key a type.
    Keyed,
    /// What only `std/godot` can call, with at least one argument, any number, or two.
    LibraryPrimitive,
    TapePrimitive,
    FilePrimitive,
    /// `%format`, in the class that a `defformat` writes.
    Format(FormatDeclaration),
}

/// What the head of a call means otherwise.
pub(crate) enum GlobalHead {
    Constructor(VariantType),
    OwnMethod,
    Load,
    Preload,
    Utility(&'static api::Method),
    Qualified,
    Upstream(upstream::Call),
    /// A method of a class that the API description lacks.
    ForeignMethod,
}

#[ext(NamesExt)]
pub(crate) impl Checker<'_> {
    /// The native class that the current script's owner is known to be of.
    fn own_native(&mut self) -> Option<&'static api::Class> {
        let own = self.own_class().map_or_else(|| "Object".into(), |own| own.object.class);
        self.in_script().then(|| self.native_class(own))
    }

    /// A native member of `self`, and whether it is sure to have it. With no `:extends`, a script may
    /// use what the common kinds of node have.
    fn own_native_member(&mut self, name: Name) -> Option<(Native, &'static api::Class, bool)> {
        if let Some((member, owner)) = native_member(self.own_native()?, &name) {
            return (self.has_self() || matches!(member, Native::Constant(_)))
                .then_some((member, owner, true));
        }
        let is_open = self.has_self()
            && match self.own_class() {
                Some(own) => own.open,
                None => self.lookup_own(Namespace::Value, "main".into()).is_none(),
            };
        let likely = ["CharacterBody2D", "CharacterBody3D", "Control"]
            .into_iter()
            .filter(|_| is_open)
            .filter_map(|class| self.api().class(class));
        likely
            .into_iter()
            .find_map(|class| original_member(class, &name))
            .map(|(member, owner)| (member, owner, false))
    }

    /// The same, unless a later engine has added it. Those come after every other meaning of a
    /// name, so that a script means the same in each engine.
    fn own_original_member(&mut self, name: Name) -> Option<(Native, &'static api::Class, bool)> {
        self.own_native_member(name).filter(|(_, owner, _)| !owner.has_gained(&name))
    }

    /// Says which engine first has a name that the project's lacks.
    fn newer_name(&mut self, written: Name) -> Option<String> {
        let (api, name) = (self.api(), godot_name(&written));
        let first = written.split(['/', '.']).next().unwrap_or_default();
        let own = self.own_native().filter(|_| self.own_class().is_some());
        (api.newer_with(|newer| newer.class(first).is_some() && api.class(first).is_none()))
            .or_else(|| api.newer_member(api.globals().name, &name))
            .or_else(|| api.newer_member(own?.name, &name))
            .or_else(|| api.newer_member(first, name.split_once('/')?.1))
    }

    fn own_script_member(&mut self, name: Name, called: bool, span: Span) -> Res<Option<Member>> {
        let (Some(class), name) = (self.own_class(), godot_name(&name)) else { return Ok(None) };
        // Every word of a script is looked for here. One fact for each base covers all the misses.
        if !class.lineage().any(|level| level.declares(name)) {
            class.lineage().for_each(|level| self.world.note(level.module, *MEMBER_NAMES));
            return Ok(None);
        }
        self.class_member(&class, name, called, span)
    }

    fn member_value(&mut self, name: Name, span: Span) -> Res<Option<EngineValue>> {
        if !self.in_script() {
            return Ok(None);
        }
        if name == "self" {
            return Ok(Some(EngineValue::Owner));
        }
        if let Some(member) = self.own_script_member(name, false, span)? {
            return Ok(Some(EngineValue::Script(member)));
        }
        let native = self.own_native().and_then(|own| original_member(own, &godot_name(&name)));
        let is_state = matches!(native, Some((Native::Property(_) | Native::Signal(_), _)));
        Ok((is_state && self.has_self()).then_some(EngineValue::Native))
    }

    fn member_head(&mut self, name: Name, count: usize, span: Span) -> Res<Option<MemberHead>> {
        match self.own_script_member(name, true, span)? {
            Some(Member::Field(field))
                if !self.is_function(field.ty) && !self.engine_is_callable(field.ty) => {}
            Some(Member::Signal(_)) | None => {}
            Some(member) => return Ok(Some(MemberHead::Script(member))),
        }
        let in_library = !self.in_script();
        Ok(Some(match (name.as_str(), count) {
            ("super", _) => MemberHead::Super(None),
            (path, _) if let Some(method) = path.strip_prefix("super.") => {
                MemberHead::Super(Some(method.into()))
            }
            ("at" | "contains?", 2) => MemberHead::Keyed,
            ("engine-function*" | "origin*" | "reference*", 1..) if in_library => {
                MemberHead::LibraryPrimitive
            }
            ("tape->data*" | "data->tape*" | "watch-data*" | "write-back*", _) if in_library => {
                MemberHead::TapePrimitive
            }
            ("file->tape*" | "tape->file*", 2) if in_library => MemberHead::FilePrimitive,
            ("%format", _) if let Some(format) = self.own_format() => MemberHead::Format(format),
            // A form such as `reset` or `resume` needs arguments, so with none it is a method.
            ("reset" | "resume" | "open", 0) if self.own_native_member(name).is_some() => {
                MemberHead::Native
            }
            _ => return Ok(None),
        }))
    }

    fn global_value(&mut self, name: Name, span: Span) -> Res<Option<EngineValue>> {
        let (godot, globals) = (godot_name(&name), self.api().globals());
        let constant = globals.constant(&godot);
        Ok(Some(match name.as_str() {
            written if let Some(path) = node_path(written) => EngineValue::Node(path),
            _ if let Some(path) = expand_path(name, span) => EngineValue::Path(path),
            _ if self.own_original_member(godot).is_some() => EngineValue::Native,
            _ if self.is_qualified(name, span)? => EngineValue::Qualified,
            _ if let Some(value) = constant.filter(|_| !globals.has_gained(&godot)) => {
                EngineValue::Constant(value)
            }
            _ if let Some(function) = self.api().globals().method(&godot) => {
                EngineValue::Utility(function)
            }
            _ if let Some(number) = self.math_constant(&name, span) => EngineValue::Known(number),
            _ if let Some(object) = self.global_object(name, span)? => EngineValue::Known(object),
            _ if let Some(value) = constant => EngineValue::Constant(value),
            _ if self.own_native_member(godot).is_some() && self.macro_named(name).is_none() => {
                EngineValue::Native
            }
            _ => return self.undescribed_value(name, span),
        }))
    }

    /// The last resort for a value: what the script's base may have that no description gives it.
    fn undescribed_value(&mut self, name: Name, span: Span) -> Res<Option<EngineValue>> {
        self.note_members(name, span, Self::names_in_scope);
        if self.own_class().is_some_and(|own| own.broken) {
            return Err(already_reported(span));
        }
        if let Some(class) = self.foreign_owner(name) {
            let number = self.project().constant(&class, &name).map(|value| Expr::int(value, span));
            return Ok(Some(number.map_or(EngineValue::Foreign, EngineValue::Known)));
        }
        // Such a member is out of reach only where there is no `self`, and naming that says so.
        let member = self.own_native().and_then(|native| native_member(native, &godot_name(&name)));
        Ok(member.map(|_| EngineValue::Owner))
    }

    /// An autoload, a singleton, or the script of a class.
    fn global_object(&mut self, name: Name, span: Span) -> Res<Option<Expr>> {
        if let Some(autoload) = self.in_script().then(|| self.project().autoload(&name)).flatten() {
            let mut class = self.project_class(autoload, None, span)?;
            let is_foreign = class.script.is_none_or(|script| script.id.is_none());
            class.script = class.script.filter(|_| !is_foreign);
            self.note_class(span, name, Some(class));
            let ty =
                if is_foreign { self.open_object_type(class) } else { self.object_type(class) };
            return Ok(Some(self.host(Action::Autoload(name), vec![], ty, span)));
        }
        let Some(class) = self.class_named(name, span)? else { return Ok(None) };
        self.note_class(span, name, Some(class));
        match (class.script, self.api().class(&name).filter(|class| class.is_singleton())) {
            (Some(script), _) => Ok(Some(self.script_resource(script, span))),
            (None, Some(singleton)) => Ok(Some(self.singleton(singleton, span))),
            (None, None) if let Some(one) = self.foreign_singleton(name, span) => Ok(Some(one)),
            (None, None) => {
                Err(Diagnostic::error(span, format!("`{name}` is a class, not a value"))
                    .with_help(format!("to make one, write `({name}/new)`")))
            }
        }
    }

    fn global_head(&mut self, name: Name) -> Option<GlobalHead> {
        let described = self.described_head(name);
        described.or_else(|| self.is_foreign_method(name).then_some(GlobalHead::ForeignMethod))
    }

    fn described_head(&mut self, name: Name) -> Option<GlobalHead> {
        let godot = godot_name(&name);
        let own = self
            .own_native_member(godot)
            .filter(|(member, ..)| matches!(member, Native::Method(_)));
        Some(match name.as_str() {
            _ if let Some(builtin) = builtin_named(&name) => GlobalHead::Constructor(builtin),
            "int" => GlobalHead::Constructor(VariantType::Int),
            "float" => GlobalHead::Constructor(VariantType::Float),
            _ if own.is_some_and(|(_, owner, sure)| sure && !owner.has_gained(&godot)) => {
                GlobalHead::OwnMethod
            }
            "load" => GlobalHead::Load,
            "preload" | "godot-preload" => GlobalHead::Preload,
            _ if let Some(function) = self.api().globals().method(&godot) => {
                GlobalHead::Utility(function)
            }
            _ if name.contains('.') => return None,
            _ if self.is_qualified(name, Span::default()).unwrap_or(true) => GlobalHead::Qualified,
            _ if let Some(call) = self.upstream_call(name) => GlobalHead::Upstream(call),
            _ if own.is_some() => GlobalHead::OwnMethod,
            _ => return None,
        })
    }

    /// The class that this script extends, if the API description lacks it and it has this member.
    /// Only the member's name is known, so it is reached at run time.
    fn foreign_owner(&mut self, name: Name) -> Option<Name> {
        let class = self.own_class()?.object.class;
        let members = self.foreign_members(class);
        members.iter().any(|member| godot_name(&name) == *member).then_some(class)
    }

    /// Whether a head can only be a method of another extension's class that this script extends.
    fn is_foreign_method(&mut self, name: Name) -> bool {
        self.foreign_owner(name).is_some()
            && self.has_self()
            && !name.contains(['.', '/'])
            && self.is_unclaimed(name)
    }

    /// A name that is assigned, or is the start of an assigned path.
    fn engine_name_place(&mut self, name: Name, span: Span) -> Res<Option<Place>> {
        if !self.in_script() || name.contains('.') && node_path(&name).is_none() {
            return Ok(None);
        }
        if name == "self" || node_path(&name).is_some() {
            let (value, mut setup) = (self.infer(&Form::symbol(name, span)), vec![]);
            let read = self.hoist_object(value, &mut setup);
            return Ok(Some(super::members::read_only(setup, read, &name, span)));
        }
        let object = match (
            self.own_script_member(name, false, span)?,
            self.own_native_member(godot_name(&name)),
        ) {
            (Some(Member::Static(class, def)), _) if self.is_variable(def) => {
                return self.static_place(&class, def, span).map(Some);
            }
            (Some(Member::Field(_)), _) => self.self_object(&name, span)?,
            (None, Some((Native::Property(_), owner, _)))
                if !owner.has_gained(&godot_name(&name))
                    || self.lookup_library(Namespace::Value, name).is_none() =>
            {
                self.self_with(owner, &name, span)?
            }
            (None, None) if self.is_qualified(name, span)? => {
                return self.qualified_place(name, span);
            }
            (None, None)
                if self.is_foreign_method(name) && self.global_object(name, span)?.is_none() =>
            {
                self.self_object(&name, span)?
            }
            _ => return Ok(None),
        };
        let base =
            Place { setup: vec![], read: object, store: Store::Refused(already_reported(span)) };
        self.engine_member_place(base, name, span, span).map(Some)
    }
}
