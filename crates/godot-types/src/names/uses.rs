//! The code for each meaning that a name can have to the engine.

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_engine_api::{Action, ObjectType, Receiver, api};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::{EngineValue, GlobalHead, MemberHead};
use crate::calls::{literal_text, wrong_count};
use crate::extension;
use crate::members::{Access, Native};
use crate::prelude::*;
use crate::script::Member;
use crate::symbols::native_symbol;

#[ext(NamesUsesExt)]
pub(crate) impl Checker<'_> {
    fn use_value(&mut self, found: EngineValue, name: Name, want: Want, span: Span) -> Res<Expr> {
        let access = Access::path(name, want, span);
        match found {
            EngineValue::Owner => self.self_object(&name, span),
            EngineValue::Script(member) => self.use_script_member(None, member, access),
            EngineValue::Native => self.use_own_native(access),
            EngineValue::Foreign => {
                let object = self.self_object(&name, span)?;
                Ok(self.dynamic_member(object, access))
            }
            EngineValue::Node(path) => self.node_at(name, path, span),
            EngineValue::Path(path) => self.dotted(&path, want),
            EngineValue::Qualified => self.qualified(access),
            EngineValue::Constant(value) => {
                self.note_symbol(span, |ck| {
                    native_symbol(&name, Native::Constant(value), ck.api().globals())
                });
                Ok(self.engine_constant(self.api().globals(), &access.name(), value, span))
            }
            EngineValue::Utility(function) => {
                let params: Vec<Ty> =
                    function.params.iter().map(|param| self.script_type(param.ty)).collect();
                self.closure(&params, span, |ck, args| {
                    ck.call_utility(function, args.into_iter().map(Arg::Done).collect(), span)
                })
            }
            EngineValue::Known(value) => Ok(value),
        }
    }

    fn call_member(
        &mut self,
        found: MemberHead,
        (name, head): (Name, Span),
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let access = || Access::call(name, head, Arg::all(args), want, span);
        match found {
            MemberHead::Script(field @ Member::Field(_)) => {
                let callee =
                    self.use_script_member(None, field, Access::path(name, Want::Infer, head))?;
                self.call_value(callee, Arg::all(args), want, span)
            }
            MemberHead::Script(member) => self.use_script_member(None, member, access()),
            MemberHead::Native => self.use_own_native(access()),
            MemberHead::Super(method) => self.call_super(method, head, Arg::all(args), want, span),
            MemberHead::Keyed => {
                let (container, key) = (self.infer(&args[0]), Arg::Form(args[1].clone()));
                let ty = self.known(container.ty);
                match self.engine_owns(ty) || ty == Ty::STR && name == "at" {
                    false => self.call_library(&name, vec![Arg::Done(container), key], span),
                    true if name == "at" => self.refined_element_at(container, key, span),
                    true => Ok(self.holds_element(container, key, span)),
                }
            }
            MemberHead::LibraryPrimitive => {
                self.library_primitive(&name, &args[0], &args[1..], span)
            }
            MemberHead::TapePrimitive => self.tape_primitive(&name, args, span),
            MemberHead::FilePrimitive => self.file_primitive(&name, &args[0], &args[1], span),
            MemberHead::Format(format) => self.format_form(&format, args, span),
        }
    }

    fn call_global(
        &mut self,
        found: GlobalHead,
        (name, head): (Name, Span),
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let access = |args| Access::call(name, head, args, want, span);
        match found {
            GlobalHead::Constructor(builtin) => {
                self.note_class(head, name, None);
                self.construct_builtin(builtin, args, want, span)
            }
            GlobalHead::OwnMethod => self.use_own_native(access(args)),
            GlobalHead::Utility(function) => {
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
                self.note_symbol(head, |_| {
                    native_symbol(function.name, Native::Method(function), function.class)
                });
                self.call_utility(function, args, span)
            }
            GlobalHead::Qualified => self.qualified(access(args)),
            GlobalHead::Upstream(call) => self.call_upstream(call, name, args, want, span),
            GlobalHead::Load | GlobalHead::Preload if args.len() != 1 => {
                Err(wrong_count(&name, 1, Some(1), args.len(), span))
            }
            GlobalHead::Load | GlobalHead::Preload => {
                match literal_text(&args[0]).map(|path| self.full_path(path, span)) {
                    Some(path) if matches!(found, GlobalHead::Preload) => {
                        self.preload(&path, args[0].span(), span)
                    }
                    literal => {
                        let path = literal.map(|path| {
                            Arg::Form(Form::new(FormKind::Str(path.into()), args[0].span()))
                        });
                        let load = self
                            .api()
                            .class("ResourceLoader")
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
                }
            }
            GlobalHead::ForeignMethod => {
                let (object, result) =
                    (self.self_object(&name, head)?, self.dynamic_result(want, span));
                Ok(self.call_dynamic(object, &name, args, result, span))
            }
        }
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

    /// `$Path` or `%Unique`.
    fn node_at(&mut self, written: Name, path: &str, span: Span) -> Res<Expr> {
        let node = self.api().class("Node").ok_or_else(|| already_reported(span))?;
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

    fn script_resource(&mut self, script: turmeric_engine_api::ScriptRef, span: Span) -> Expr {
        let ty = self.open_object_type(ObjectType::native("Script"));
        self.host(Action::Script(script), vec![], ty, span)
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
}
