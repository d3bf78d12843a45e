//! What a name means when the language does not know it: a type, a member of `self`, or a global.

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::forms::expand_path;
use turmeric_compiler::check::places::{Place, Store};
use turmeric_compiler::checker::{Checker, Res, already_reported, malformed};
use turmeric_compiler::world::Namespace;
use turmeric_engine_api::{Action, ObjectType, Receiver, VariantType, api};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::calls::{literal_text, wrong_count};
use super::extension;
use super::host::godot_name;
use super::members::{Access, Native, native_member};
use super::script::Member;
use super::symbols::native_symbol;
use super::types::Sort;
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

/// What the head of a call means to the engine.
pub(crate) enum Head {
    Constructor(VariantType),
    OwnMethod,
    Load,
    Preload,
    Utility(&'static api::Method),
    Qualified,
    Upstream(upstream::Call),
}

#[ext(NamesExt)]
pub(crate) impl Checker<'_> {
    fn engine_type(&mut self, name: Name, args: &[Form], span: Span) -> Res<Option<Ty>> {
        let shape = match (builtin_named(&name), args.len()) {
            (Some(container @ VariantType::Array), 1)
            | (Some(container @ VariantType::Dictionary), 2) => {
                let args: Vec<Ty> = args.iter().map(|arg| self.type_of(arg)).collect();
                return Ok(Some(self.sort_type(Sort::Builtin(container), &args)));
            }
            (Some(VariantType::Array), 1..) => "(Array Element)",
            (Some(VariantType::Dictionary), 1..) => "(Dictionary Key Value)",
            _ => "",
        };
        if !shape.is_empty() {
            return Err(malformed(span, shape));
        }
        if let Some((class, rest)) = self.script_prefix(name, span)? {
            let declaring = class
                .lineage()
                .find(|level| self.exported(level.module, Namespace::Type, rest).is_some());
            let Some(declaring) = declaring else { return Ok(None) };
            let general =
                self.as_seen_from(declaring.module, |ck| ck.type_of(&Form::symbol(rest, span)));
            return Ok(Some(general));
        }
        let ty = self.plain_engine_type(name, span)?;
        if ty.is_some() && !args.is_empty() {
            return Err(Diagnostic::error(span, format!("`{name}` takes no type arguments")));
        }
        Ok(ty)
    }

    /// Whether a bare name means the engine's class though the library has such a type, as `Range` does.
    fn engine_claims_type(&self, name: Name) -> bool {
        self.in_script() && api::class(&name).is_some()
    }

    fn plain_engine_type(&mut self, name: Name, span: Span) -> Res<Option<Ty>> {
        if let Some(builtin) = builtin_named(&name) {
            self.note_class(span, name, None);
            return Ok(Some(self.builtin_type(builtin)));
        }
        if name == "Variant" {
            return Ok(Some(self.variant_type()));
        }
        if let Some(class) = self.class_named(name, span)? {
            self.note_class(span, name, Some(class));
            return Ok(Some(self.object_type(class)));
        }
        if let Some(own) = self.own_class()
            && let Some(base) = own.lineage().find(|level| {
                level.module != own.module
                    && self.exported(level.module, Namespace::Type, name).is_some()
            })
        {
            return Ok(Some(
                self.as_seen_from(base.module, |ck| ck.type_of(&Form::symbol(name, span))),
            ));
        }
        Ok(if self.engine_enum(name).is_some() { Some(Ty::INT) } else { self.handle_type(&name) })
    }

    /// One of the engine's enums: `Key`, `Node/ProcessMode`, or within a Node just `ProcessMode`.
    fn engine_enum(&mut self, name: Name) -> Option<&'static api::Enum> {
        match name.split_once('/') {
            Some(("Variant", name)) => api::globals().enumeration(&format!("Variant.{name}")),
            Some((owner, name)) => api::class(owner)
                .or_else(|| builtin_named(owner).map(api::builtin))?
                .enumeration(name),
            None => {
                api::globals().enumeration(&name).or_else(|| self.own_native()?.enumeration(&name))
            }
        }
    }

    /// The native class that the current script's owner is known to be of.
    fn own_native(&mut self) -> Option<&'static api::Class> {
        let own = self.own_class().map_or("Object".into(), |own| own.object.class);
        self.in_script().then(|| self.native_class(own))
    }

    /// A native member of `self`, and whether it is sure to have it. With no `:extends`, a script may
    /// use what the common sorts of node have.
    fn own_native_member(&mut self, name: Name) -> Option<(Native, &'static api::Class, bool)> {
        if let Some((member, owner)) = native_member(self.own_native()?, &name) {
            return (self.has_self() || matches!(member, Native::Constant(_)))
                .then_some((member, owner, true));
        }
        let is_program = self.lookup_own(Namespace::Value, "main".into()).is_some();
        let is_open = self.has_self() && self.own_class().map_or(!is_program, |own| own.open);
        let likely = ["CharacterBody2D", "CharacterBody3D", "Control"]
            .into_iter()
            .filter(|_| is_open)
            .filter_map(api::class);
        likely
            .into_iter()
            .find_map(|class| native_member(class, &name))
            .map(|(member, owner)| (member, owner, false))
    }

    /// `self`, as an object that has a member of `owner`.
    fn self_with(&mut self, owner: &api::Class, written: &str, span: Span) -> Res<Expr> {
        let object = self.self_object(written, span)?;
        let has_it = self
            .as_object(object.ty)
            .is_some_and(|own| self.native_class(own.class).inherits(owner.name));
        if has_it || owner.name != "Node" {
            return Ok(object);
        }
        let node = self.object_type(ObjectType::native("Node"));
        Ok(self.checked(object, node))
    }

    fn use_own_native(&mut self, access: Access) -> Res<Expr> {
        let (member, owner, _) =
            self.own_native_member(access.name()).ok_or_else(|| already_reported(access.span))?;
        if let Native::Constant(value) = member {
            self.note_symbol(access.head, |_| native_symbol(&access.name(), member, owner));
            return Ok(self.engine_constant(owner, &access.name(), value, access.span));
        }
        let object = self.self_with(owner, &access.written, access.head)?;
        self.access(object, access)
    }

    fn own_script_member(&mut self, name: Name, called: bool, span: Span) -> Res<Option<Member>> {
        match self.own_class() {
            Some(class) => self.class_member(&class, godot_name(&name), called, span),
            None => Ok(None),
        }
    }

    /// A value: asked after locals and the module's own names, before the library's.
    fn engine_member_name(&mut self, name: Name, want: Want, span: Span) -> Res<Option<Expr>> {
        if !self.in_script() {
            return Ok(None);
        }
        if name == "self" {
            return self.self_object(&name, span).map(Some);
        }
        let access = Access::path(name, want, span);
        if let Some(member) = self.own_script_member(name, false, span)? {
            return self.use_script_member(None, member, access).map(Some);
        }
        match native_member(
            self.own_native().ok_or_else(|| already_reported(span))?,
            &access.name(),
        ) {
            Some((Native::Property(_) | Native::Signal(_), _)) if self.has_self() => {
                self.use_own_native(access).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A call, asked at the same point, and so before operators and shadowable forms too.
    fn engine_member_call(
        &mut self,
        head: &Form,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Option<Expr>> {
        let Some(name) = head.as_symbol() else {
            return Ok(None);
        };
        let access = || Access::call(name, head.span, Arg::all(args), want, span);
        match self.own_script_member(name, true, head.span)? {
            Some(Member::Field(field))
                if !self.is_function(field.ty) && !self.engine_is_callable(field.ty) => {}
            Some(Member::Field(field)) => {
                let callee = self.use_script_member(
                    None,
                    Member::Field(field),
                    Access::path(name, Want::Infer, head.span),
                )?;
                return self.call_value(callee, Arg::all(args), want, span).map(Some);
            }
            Some(Member::Signal(_)) | None => {}
            Some(member) => return self.use_script_member(None, member, access()).map(Some),
        }
        match (name.as_str(), args) {
            ("super", _) => self.call_super(None, head.span, Arg::all(args), want, span),
            (path, _) if let Some(method) = path.strip_prefix("super.") => {
                self.call_super(Some(method.into()), head.span, Arg::all(args), want, span)
            }
            // The key of an engine container takes its type from the container.
            (method @ ("at" | "contains?"), [container, key]) => {
                let (container, key) = (self.infer(container), Arg::Form(key.clone()));
                let ty = self.known(container.ty);
                match self.engine_owns(ty) || ty == Ty::STR && method == "at" {
                    false => self.call_library(method, vec![Arg::Done(container), key], span),
                    true if method == "at" => self.refined_element_at(container, key, span),
                    true => Ok(self.holds_element(container, key, span)),
                }
            }
            (primitive @ ("engine-function*" | "origin*" | "reference*"), [first, rest @ ..])
                if !self.in_script() =>
            {
                self.library_primitive(primitive, first, rest, span)
            }
            ("tape->data*" | "data->tape*" | "watch-data*" | "write-back*", _)
                if !self.in_script() =>
            {
                self.tape_primitive(&name, args, span)
            }
            ("file->tape*" | "tape->file*", [file, other]) if !self.in_script() => {
                self.file_primitive(&name, file, other, span)
            }
            ("%format", _) if let Some(format) = self.own_format() => {
                self.format_form(&format, args, span)
            }
            // A form such as `reset` or `resume` needs arguments, so with none it is a method.
            ("reset" | "resume" | "open", []) if self.own_native_member(name).is_some() => {
                self.use_own_native(access())
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// A value: asked after the library's names.
    fn engine_name(&mut self, name: Name, want: Want, span: Span) -> Res<Option<Expr>> {
        if let Some(path) = node_path(&name) {
            return self.node_at(name, path, span).map(Some);
        }
        if let Some(path) = expand_path(name, span) {
            return self.dotted(&path, want).map(Some);
        }
        let access = Access::path(name, want, span);
        if self.own_native_member(access.name()).is_some() {
            return self.use_own_native(access).map(Some);
        }
        if self.is_qualified(name, span)? {
            return self.qualified(access).map(Some);
        }
        if let Some(value) = api::globals().constant(&access.name()) {
            self.note_symbol(span, |_| {
                native_symbol(&name, Native::Constant(value), api::globals())
            });
            return Ok(Some(self.engine_constant(api::globals(), &access.name(), value, span)));
        }
        if let Some(function) = api::globals().method(&access.name()) {
            let params: Vec<Ty> =
                function.params.iter().map(|param| self.script_type(param.ty)).collect();
            return self
                .closure(&params, span, |ck, args| {
                    ck.call_utility(function, args.into_iter().map(Arg::Done).collect(), span)
                })
                .map(Some);
        }
        if let Some(value) = self
            .math_constant(&name, span)
            .map(Ok)
            .or_else(|| self.global_object(name, span).transpose())
        {
            return value.map(Some);
        }
        self.note_members(name, span, Self::names_in_scope);
        if self.own_class().is_some_and(|own| own.broken) {
            return Err(already_reported(span));
        }
        if let Some(class) = self.foreign_owner(name) {
            if let Some(value) = self.project().constant(&class, &name) {
                return Ok(Some(Expr::int(value, span)));
            }
            let object = self.self_object(&name, span)?;
            return Ok(Some(self.dynamic_member(object, access)));
        }
        match self.own_native().and_then(|native| native_member(native, &access.name())) {
            Some(_) => self.self_object(&name, span).map(Some),
            None => Ok(None),
        }
    }

    /// `$Path` or `%Unique`.
    fn node_at(&mut self, written: Name, path: &str, span: Span) -> Res<Expr> {
        let node = api::class("Node").ok_or_else(|| already_reported(span))?;
        if let Some(own) = self
            .own_class()
            .filter(|own| !own.open && !self.native_class(own.object.class).inherits("Node"))
        {
            return Err(Diagnostic::error(
                span,
                format!("`{written}` needs a node, and this script extends `{}`", own.object.class),
            ));
        }
        let object = self.self_with(node, &written, span)?;
        self.call_known(
            "Node",
            "get_node",
            Some(object),
            vec![Arg::Done(Expr::str(path, span))],
            span,
        )
    }

    /// `value.member`, given as `(.member value)`.
    fn dotted(&mut self, path: &Form, want: Want) -> Res<Expr> {
        let [head, base] = path.children() else { return Err(already_reported(path.span)) };
        let member = Name::from(&head.as_symbol().unwrap_or_default()[1..]);
        let receiver = self.infer(base);
        let receiver = self.through_borrow(receiver);
        match self.engine_receiver_type(receiver.ty, member, head.span) {
            Ty::ERROR => Err(already_reported(path.span)),
            ty if self.engine_has_members(ty) => self.access(
                receiver,
                Access { head: head.span, ..Access::path(member, want, path.span) },
            ),
            _ => self.plain_member(receiver, member, head.span, &[], want, path.span),
        }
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
        match (class.script, api::class(&name).filter(|class| class.is_singleton())) {
            (Some(script), _) => Ok(Some(self.script_resource(script, span))),
            (None, Some(singleton)) => Ok(Some(self.singleton(singleton, span))),
            (None, None) => {
                Err(Diagnostic::error(span, format!("`{name}` is a class, not a value"))
                    .with_help(format!("to make one, write `({name}/new)`")))
            }
        }
    }

    fn script_resource(&mut self, script: turmeric_engine_api::ScriptRef, span: Span) -> Expr {
        let ty = self.open_object_type(ObjectType::native("Script"));
        self.host(Action::Script(script), vec![], ty, span)
    }

    fn engine_head(&mut self, name: Name) -> Option<Head> {
        let godot = godot_name(&name);
        let own = self
            .own_native_member(godot)
            .filter(|(member, ..)| matches!(member, Native::Method(_)));
        Some(match name.as_str() {
            _ if let Some(builtin) = builtin_named(&name) => Head::Constructor(builtin),
            "int" => Head::Constructor(VariantType::Int),
            "float" => Head::Constructor(VariantType::Float),
            _ if own.is_some_and(|(.., sure)| sure) => Head::OwnMethod,
            "load" => Head::Load,
            "preload" | "godot-preload" => Head::Preload,
            _ if let Some(function) = api::globals().method(&godot) => Head::Utility(function),
            _ if name.contains('.') => return None,
            _ if self.is_qualified(name, Span::default()).unwrap_or(true) => Head::Qualified,
            _ if let Some(call) = self.upstream_call(name) => Head::Upstream(call),
            _ if own.is_some() => Head::OwnMethod,
            _ => return None,
        })
    }

    /// Whether `engine_call` takes this head. If the library has it too, that is tried first.
    fn engine_knows_call(&mut self, name: Name) -> bool {
        self.engine_head(name).is_some() || self.is_foreign_method(name)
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
            && self.body.scope.get(name).is_none()
            && !turmeric_compiler::declare::top_level::is_lifted(&name)
            && [Namespace::Value, Namespace::Method]
                .iter()
                .all(|&namespace| self.lookup_library(namespace, name).is_none())
    }

    fn engine_call(
        &mut self,
        head: &Form,
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let name = head.as_symbol().unwrap_or_default();
        let access = |args| Access::call(name, head.span, args, want, span);
        match self.engine_head(name) {
            Some(Head::Constructor(builtin)) => {
                self.note_class(head.span, name, None);
                self.construct_builtin(builtin, args, want, span)
            }
            Some(Head::OwnMethod) => self.use_own_native(access(args)),
            Some(Head::Utility(function)) => {
                // A call that the library refused for want of a constraint is not one for Variants.
                if args
                    .iter()
                    .any(|arg| matches!(arg, Arg::Done(value) if self.is_type_variable(value.ty)))
                {
                    return Err(Diagnostic::error(
                        span,
                        format!("`{name}` cannot take a value of any type"),
                    ));
                }
                self.note_symbol(head.span, |_| {
                    native_symbol(function.name, Native::Method(function), api::globals())
                });
                self.call_utility(function, args, span)
            }
            Some(Head::Qualified) => self.qualified(access(args)),
            Some(Head::Upstream(call)) => self.call_upstream(call, name, args, want, span),
            Some(Head::Load | Head::Preload) if args.len() != 1 => {
                Err(wrong_count(&name, 1, Some(1), args.len(), span))
            }
            Some(head) => match literal_text(&args[0]).map(|path| self.full_path(path, span)) {
                Some(path) if matches!(head, Head::Preload) => {
                    self.preload(&path, args[0].span(), span)
                }
                literal => {
                    let path = literal.map(|path| {
                        Arg::Form(Form::new(FormKind::Str(path.into()), args[0].span()))
                    });
                    let load = api::class("ResourceLoader")
                        .and_then(|class| class.method("load"))
                        .ok_or_else(|| already_reported(span))?;
                    self.call_engine_method(
                        load,
                        None,
                        Receiver::Singleton("ResourceLoader".into()),
                        vec![path.unwrap_or_else(|| args.remove(0))],
                        want,
                        span,
                    )
                }
            },
            None => {
                let (object, result) =
                    (self.self_object(&name, head.span)?, self.dynamic_result(want, span));
                Ok(self.call_dynamic(object, &name, args, result, span))
            }
        }
    }

    /// A resource that is loaded once, typed by its file.
    fn preload(&mut self, path: &str, written: Span, span: Span) -> Res<Expr> {
        let resource = self.project().resource(path).ok_or_else(|| {
            Diagnostic::error(written, format!("there is no resource at `{path}`"))
        })?;
        let class = match self.project_class(resource, None, written)? {
            class if self.native_class(class.class).inherits("Resource") => class,
            _ => ObjectType::native("Resource"),
        };
        // A script has members of its own, and so may a plain resource.
        let is_open = class.class == "Resource" && class.script.is_none()
            || matches!(&*extension(path), "tur" | "gd" | "cs");
        let ty = if is_open { self.open_object_type(class) } else { self.object_type(class) };
        let preloads = &mut self.script(self.body.module).preloads;
        if !preloads.iter().any(|known| *known == path) {
            preloads.push(path.into());
        }
        Ok(self.host(Action::Preload(path.into()), vec![], ty, span))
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
            (None, Some((Native::Property(_), owner, _))) => self.self_with(owner, &name, span)?,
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
