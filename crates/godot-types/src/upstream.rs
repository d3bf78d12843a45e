//! What scripts for upstream's Godot binding need beyond `std/godot/upstream.tur`: its handle
//! types, the natives whose types depend on their arguments, and its `class/method` facade.

use std::sync::LazyLock;

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_compiler::check::body::{after, discard};
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::places::Place;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_engine_api::{Action, Api, EngineType, ObjectType, Receiver, VariantType, api};
use turmeric_ir::{Expr, ExprKind, Literal, Ty};
use turmeric_syntax::{Diagnostic, Name, Span};

use super::calls::{literal_text, wrong_count};
use super::host::{godot_name, godot_spelling, relabel};
use super::members::{Access, read_only};
use super::script::Member;
use super::types::EngineKind;
use crate::prelude::*;

/// Upstream's short names for builtin types, in type names and, in lower case, in functions.
const SHORT_NAMES: [(&str, VariantType); 18] = {
    use VariantType::*;
    [
        ("Vec2", Vector2),
        ("Vec3", Vector3),
        ("Color", Color),
        ("Rect2", Rect2),
        ("Transform2D", Transform2D),
        ("Transform3D", Transform3D),
        ("Array", Array),
        ("Dict", Dictionary),
        ("Rid", Rid),
        ("PackedByte", PackedByteArray),
        ("PackedInt32", PackedInt32Array),
        ("PackedInt64", PackedInt64Array),
        ("PackedFloat32", PackedFloat32Array),
        ("PackedFloat64", PackedFloat64Array),
        ("PackedString", PackedStringArray),
        ("PackedVec2", PackedVector2Array),
        ("PackedVec3", PackedVector3Array),
        ("PackedColor", PackedColorArray),
    ]
};

/// The suffix of a native that gives one type: `v`, `i`, `f`, `b` or `c`.
type Suffix = Option<char>;

#[derive(Clone, Copy)]
pub(crate) enum Call {
    OwnObject,
    Tree,
    /// `godot-call`, and whether its last argument is an array of more.
    Dynamic(Suffix, bool),
    GetProperty(Suffix),
    SetProperty,
    /// `godot-connect`, to a method's name, or `godot-connect-typed`, to a closure.
    Connect {
        by_name: bool,
    },
    /// A library function under another name, with its result as the suffix says.
    Alias(Name, Suffix),
    NewPacked(VariantType),
    PackedMethod(&'static str),
    Method(&'static api::Class, &'static api::Method),
    OnSignal(&'static api::Class, Name),
    EmitSignal(&'static api::Class, Name),
    Upcast(&'static api::Class),
    TryAs(&'static api::Class),
}

fn facade_class(api: &Api, lower_case: &str) -> Option<&'static api::Class> {
    static NAMES: LazyLock<FxHashMap<String, &str>> = LazyLock::new(|| {
        Api::of(api::NEWEST).classes().map(|it| (it.name.to_lowercase(), it.name)).collect()
    });
    api.class(NAMES.get(lower_case)?)
}

fn facade(class: &'static api::Class, member: &str) -> Option<Call> {
    let member = godot_spelling(member);
    let signal = |prefix| {
        member.strip_prefix(prefix).filter(|name| class.signal(name).is_some()).map(Name::from)
    };
    (class
        .method(&member)
        .filter(|method| !method.is_virtual)
        .map(|method| Call::Method(class, method)))
    .or_else(|| Some(Call::OnSignal(class, signal("on_")?)))
    .or_else(|| Some(Call::EmitSignal(class, signal("emit_")?)))
}

fn packed(name: &str) -> Option<Call> {
    let (kind, verb) = name.rsplit_once('-').unwrap_or(("", name));
    let found = SHORT_NAMES.iter().find(|(short, _)| {
        short.strip_prefix("Packed").is_some_and(|rest| rest.eq_ignore_ascii_case(kind))
    });
    match verb {
        "size" if kind.is_empty() => Some(Call::PackedMethod("size")),
        "new" => Some(Call::NewPacked(found?.1)),
        _ => found
            .and(["size", "push", "get"].into_iter().find(|known| *known == verb))
            .map(Call::PackedMethod),
    }
}

#[ext(UpstreamExt)]
pub(crate) impl Checker<'_> {
    /// `Vec2Handle`, `TimerHandle` and their kin are the real types.
    fn handle_type(&mut self, name: &str) -> Option<Ty> {
        if name == "Handle*" && !self.in_script() {
            return Some(self.type_of_kind(EngineKind::Handle, &[]));
        }
        let stem = name.strip_suffix("Handle")?;
        match SHORT_NAMES.iter().find(|(short, _)| *short == stem) {
            Some(&(_, builtin)) => Some(self.builtin_type(builtin)),
            None => self.api().class(stem).map(|_| self.object_type(ObjectType::native(stem))),
        }
    }

    fn as_handle(&mut self, value: Expr) -> Expr {
        relabel(self.pack_variant(value), self.type_of_kind(EngineKind::Handle, &[]))
    }

    /// A handle as what it stands for when a member is wanted of it: an integer is an object's id.
    fn through_handle(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if self.engine_kind(value.ty) == Some(EngineKind::Handle) {
            self.helper("handle->target*", [value], span)
        } else {
            value
        }
    }

    fn upstream_call(&mut self, name: Name) -> Option<Call> {
        let (stem, suffix) = match name.rsplit_once('-') {
            Some((stem, letter @ ("v" | "i" | "f" | "b" | "c"))) => (stem, letter.chars().next()),
            _ => (name.as_str(), None),
        };
        Some(match stem {
            "godot-self" | "node/self" => Call::OwnObject,
            "get-tree" => Call::Tree,
            "godot-call" | "cross-call" => Call::Dynamic(suffix, false),
            "godot-call-pack" | "cross-call-pack" => Call::Dynamic(suffix, true),
            "godot-prop-get" => Call::GetProperty(suffix),
            "godot-prop-set" => Call::SetProperty,
            "godot-connect" | "godot-connect-typed" => {
                Call::Connect { by_name: stem == "godot-connect" }
            }
            "godot-array-get" | "godot-dict-get" if suffix.is_some() => {
                Call::Alias(stem.into(), suffix)
            }
            "array-get" | "dict-get" => {
                Call::Alias(format!("godot-{stem}").as_str().into(), suffix)
            }
            "array-new" | "array-push" | "dict-new" | "dict-set" | "rid-id" | "rid-valid?" => {
                Call::Alias(format!("godot-{stem}").as_str().into(), None)
            }
            "array-size" => Call::Alias("godot-array-len".into(), None),
            "dict-has?" => Call::Alias("godot-dict-has".into(), None),
            _ if let Some(rest) =
                name.strip_prefix("godot-packed-").or(name.strip_prefix("packed-")) =>
            {
                packed(rest)?
            }
            _ if let Some(class) = name.strip_prefix("try-as-") => {
                Call::TryAs(facade_class(self.api(), class)?)
            }
            _ if let Some((_, to)) = name.split_once("-handle->") => {
                Call::Upcast(facade_class(self.api(), to.strip_suffix("-handle")?)?)
            }
            _ => {
                let (class, member) = name.split_once('/').filter(|(class, _)| *class != "std")?;
                let native = Name::from(&format!("godot-{member}"));
                let builds = ["vec2", "vec3", "color", "rect2"]
                    .iter()
                    .any(|short| member.starts_with(short));
                match class == "node"
                    && builds
                    && self
                        .lookup_library(turmeric_compiler::world::Namespace::Value, native)
                        .is_some()
                {
                    true => Call::Alias(native, None),
                    false => facade(facade_class(self.api(), class)?, member)?,
                }
            }
        })
    }

    /// An argument that upstream takes as an object, which a script may hold in an `int`.
    fn handle_object(&mut self, arg: Arg, class: &str) -> Expr {
        let (mut value, ty) = (self.infer_arg(arg), self.script_type(EngineType::object(class)));
        if self.is_unknown(value.ty) {
            self.unify(value.ty, ty);
        }
        if self.shallow(value.ty) == Ty::INT {
            value = self.as_handle(value);
        }
        if self.as_object(value.ty).is_some() && class == "Object" {
            value
        } else {
            self.coerce(value, ty)
        }
    }

    fn with_suffix(&mut self, value: Expr, suffix: Suffix) -> Expr {
        let span = value.span;
        match suffix {
            None => value,
            Some('v') => discard(value),
            Some(letter) => self.helper(&format!("handle->{letter}*"), [value], span),
        }
    }

    fn call_upstream(
        &mut self,
        call: Call,
        name: Name,
        mut args: Vec<Arg>,
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let (least, most) = match call {
            Call::OwnObject | Call::Tree | Call::NewPacked(_) => (0, Some(0)),
            Call::GetProperty(_)
            | Call::Upcast(_)
            | Call::TryAs(_)
            | Call::PackedMethod("size") => (1, Some(1)),
            Call::SetProperty | Call::OnSignal(..) | Call::PackedMethod(_) => (2, Some(2)),
            Call::Connect { .. } => (3, Some(3)),
            Call::Dynamic(_, spreads) => (2 + usize::from(spreads), None),
            Call::Method(class, method) => {
                (usize::from(!class.is_singleton() && !method.is_static), None)
            }
            Call::EmitSignal(..) => (1, None),
            Call::Alias(..) => (0, None),
        };
        if args.len() < least || most.is_some_and(|most| args.len() > most) {
            return Err(wrong_count(&name, least, most, args.len(), span));
        }
        match call {
            Call::OwnObject => {
                let (instance, ty) =
                    (self.current_instance(span), self.builtin_type(VariantType::Object));
                let object = self.host(Action::Owner, vec![instance], ty, span);
                Ok(self.as_handle(object))
            }
            Call::Tree => self.call_library("scene-tree*", vec![], span),
            Call::Dynamic(suffix, spreads) => {
                let result = self.dynamic_by_name(args, spreads, span)?;
                Ok(self.with_suffix(result, suffix))
            }
            Call::GetProperty(suffix) => {
                let value = self.export_place(args.remove(0), span)?.into_value();
                Ok(self.with_suffix(value, suffix))
            }
            Call::SetProperty => {
                let Place { setup, read, store } = self.export_place(args.remove(0), span)?;
                let value = self.infer_arg(args.remove(0));
                let value =
                    if self.resolve(value.ty) == read.ty { value } else { self.as_handle(value) };
                let value = self.coerce(value, read.ty);
                Ok(after(setup, store.write(read, value, span)?))
            }
            Call::Connect { by_name } => {
                let source = self.handle_object(args.remove(0), "Object");
                if by_name {
                    let parts = vec![Arg::Done(self.self_object(&name, span)?), args.remove(1)];
                    args.push(Arg::Done(self.construct_builtin(
                        VariantType::Callable,
                        parts,
                        Want::Infer,
                        span,
                    )?));
                }
                self.access(source, Access::call("connect".into(), span, args, Want::Discard, span))
                    .map(discard)
            }
            Call::Alias(native, suffix) => {
                let result = self.call_library(&native, args, span)?;
                Ok(self.with_suffix(result, suffix))
            }
            Call::NewPacked(packed) => self.construct_builtin(packed, vec![], Want::Infer, span),
            Call::PackedMethod(verb) => {
                let (array, method) =
                    (self.infer_arg(args.remove(0)), if verb == "push" { "append" } else { verb });
                self.access(array, Access::call(method.into(), span, args, want, span))
            }
            Call::Method(class, method) => self.facade_method(class, method, args, span),
            Call::OnSignal(class, signal) | Call::EmitSignal(class, signal) => {
                let object = if class.is_singleton() && args.len() < 2 {
                    self.singleton(class, span)
                } else {
                    self.handle_object(args.remove(0), class.name)
                };
                let verb =
                    if matches!(call, Call::OnSignal(..)) { "connect" } else { "emit_signal" };
                args.insert(0, Arg::Done(Expr::str(&signal, span)));
                self.access(object, Access::call(verb.into(), span, args, Want::Discard, span))
                    .map(discard)
            }
            Call::Upcast(class) => Ok(self.handle_object(args.remove(0), class.name)),
            Call::TryAs(class) => {
                let (object, mut setup) = (self.handle_object(args.remove(0), "Object"), vec![]);
                let (object, ty) = (
                    self.hoist(object, &mut setup),
                    self.script_type(EngineType::object(class.name)),
                );
                let fits = self.engine_is(object.clone(), ty, span)?;
                Ok(after(
                    setup,
                    Expr::branch(fits, relabel(object, ty), self.zero(ty, span), ty, span),
                ))
            }
        }
    }

    /// `(godot-call object method arguments...)`.
    fn dynamic_by_name(&mut self, mut args: Vec<Arg>, spreads: bool, span: Span) -> Res<Expr> {
        let (target, method, handle) = (
            self.handle_object(args.remove(0), "Object"),
            args.remove(0),
            self.type_of_kind(EngineKind::Handle, &[]),
        );
        if let Some(written) = literal_text(&method).filter(|_| !spreads) {
            return Ok(self.call_dynamic(target, written, args, handle, span));
        }
        let array = self.builtin_type(VariantType::Array);
        let extras = args.pop_if(|_| spreads);
        let fixed = self.loose_arguments(args);
        let fixed = Arg::Done(self.collect(fixed, array, span));
        let extras = extras.unwrap_or_else(|| Arg::Done(self.collect(vec![], array, span)));
        self.call_library("call-packed*", vec![Arg::Done(target), method, fixed, extras], span)
    }

    /// The export that a native names. A literal name gives it its declared type.
    fn export_place(&mut self, name: Arg, span: Span) -> Res<Place> {
        let object = self.self_object("godot-prop-get", span)?;
        let Some(written) = literal_text(&name).map(Name::from) else {
            let (key, mut setup) = (self.check_arg(name, Ty::STR), vec![]);
            let (key, handle) =
                (self.hoist(key, &mut setup), self.type_of_kind(EngineKind::Handle, &[]));
            let (read, new) = (
                self.dynamic(Action::GetIndex, vec![object.clone(), key.clone()], handle, span),
                self.temporary(handle, false, span),
            );
            let write = self.dynamic(
                Action::SetIndex,
                vec![object, key, self.read(new, span)],
                Ty::NIL,
                span,
            );
            return Ok(Place {
                setup,
                read,
                store: turmeric_compiler::check::places::Store::Through(new, write),
            });
        };
        let Some(class) = self.own_class() else {
            let handle = self.type_of_kind(EngineKind::Handle, &[]);
            return Ok(self.dynamic_place(
                read_only(vec![], object, "self", span),
                written,
                Some(handle),
                span,
            ));
        };
        match self.class_member(&class, godot_name(&written), false, span)? {
            Some(Member::Field(field)) => {
                self.script_field_place(vec![], object, &field, name.span(), span)
            }
            _ if class.broken => Err(already_reported(span)),
            _ => {
                let fields = self.class_members(&class).into_iter().filter_map(|member| {
                    if let Member::Field(field) = member {
                        Some(field.written().0.as_str())
                    } else {
                        None
                    }
                });
                Err(Diagnostic::error(name.span(), format!("this script exports no `{written}`"))
                    .suggesting(&written, fields))
            }
        }
    }

    fn facade_method(
        &mut self,
        class: &'static api::Class,
        method: &'static api::Method,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        let object = (!class.is_singleton() && !method.is_static)
            .then(|| self.handle_object(args.remove(0), class.name));
        if method.is_vararg && args.len() == method.params.len() + 1 {
            let target = object.unwrap_or_else(|| self.singleton(class, span));
            args.splice(..0, [Arg::Done(target), Arg::Done(Expr::str(method.name, span))]);
            return self.dynamic_by_name(args, true, span);
        }
        for (arg, param) in args.iter_mut().zip(&method.params) {
            *arg = match param.ty {
                EngineType::Object(class) => {
                    Arg::Done(self.handle_object(arg.clone(), &class.class))
                }
                EngineType::BOOL => match self.infer_arg(arg.clone()) {
                    Expr {
                        kind: ExprKind::Literal(Literal::Int(number @ (0 | 1))), span, ..
                    } => Arg::Done(Expr::bool(number == 1, span)),
                    value => Arg::Done(value),
                },
                _ => continue,
            };
        }
        let receiver =
            if object.is_some() { Receiver::First } else { Receiver::Singleton(class.name.into()) };
        let result = self.call_engine_method(method, object, receiver, args, Want::Infer, span)?;
        Ok(match method.result {
            EngineType::Variant => self.as_handle(result),
            EngineType::Builtin(VariantType::StringName | VariantType::NodePath) => {
                self.checked(result, Ty::STR)
            }
            _ => result,
        })
    }
}
