//! `(.name value ...)` and `value.name` on objects, builtin values and Variants: read, called or assigned.

use easy_ext::ext;
use turmeric_compiler::check::binding::panic;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::places::{Place, Store};
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::world::{Info, Namespace};
use turmeric_engine_api::{Action, EngineType, ObjectType, Receiver, VariantType, api};
use turmeric_ir::{Expr, Intrinsic, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::host::{as_receiver, godot_name};
use super::script::Member;
use super::symbols;
use super::types::{EngineKind, flat_fields};
use crate::prelude::*;

/// One use of a member.
pub(crate) struct Access {
    pub written: Name,
    /// Where the name is written.
    pub head: Span,
    /// Absent in a dotted path, where a method is named and not called.
    pub args: Option<Vec<Arg>>,
    pub want: Want,
    pub span: Span,
}

impl Access {
    pub fn path(written: Name, want: Want, span: Span) -> Self {
        Self { written, head: span, args: None, want, span }
    }

    pub fn call(written: Name, head: Span, args: Vec<Arg>, want: Want, span: Span) -> Self {
        Self { written, head, args: Some(args), want, span }
    }

    pub fn name(&self) -> Name {
        godot_name(&self.written)
    }
}

/// A member of an engine class.
#[derive(Clone, Copy)]
pub(crate) enum Native {
    Method(&'static api::Method),
    Property(&'static api::Property),
    Signal(&'static [api::Param]),
    Constant(&'static turmeric_engine_api::Constant),
}

type Finder = fn(&'static api::Class, &str) -> Option<(Native, &'static api::Class)>;

/// The member of a class or its ancestors, and the class that declares it.
pub(crate) fn native_member(
    class: &'static api::Class,
    name: &str,
) -> Option<(Native, &'static api::Class)> {
    class.lineage().find_map(|class| {
        let members = class.members();
        let member = (members.properties.get(name).map(Native::Property))
            .or_else(|| members.methods.get(name).map(Native::Method))
            .or_else(|| members.signals.get(name).map(|params| Native::Signal(params)))
            .or_else(|| members.constants.get(name).map(Native::Constant))?;
        Some((member, class))
    })
}

/// The same, if every supported engine has it.
pub(crate) fn original_member(
    class: &'static api::Class,
    name: &str,
) -> Option<(Native, &'static api::Class)> {
    native_member(class, name).filter(|(_, owner)| !owner.has_gained(name))
}

/// A place that can only be read.
pub(crate) fn read_only(setup: Vec<Expr>, read: Expr, name: &str, span: Span) -> Place {
    Place {
        setup,
        read,
        store: Store::Refused(Diagnostic::error(span, format!("`{name}` cannot be assigned"))),
    }
}

#[ext(MembersExt)]
pub(crate) impl Checker<'_> {
    /// The type of a value whose member is wanted. In a class or a hook, an unannotated parameter
    /// that no struct or typeclass accounts for is a Variant, as it would be in GDScript.
    fn engine_receiver_type(&mut self, ty: Ty, member: Name, span: Span) -> Ty {
        let ty = self.known(ty);
        if !self.is_unknown(ty)
            || !self.in_script()
            || self.lookup(Namespace::Method, member).is_some()
        {
            return ty;
        }
        self.guess_struct(ty, member, span);
        let is_hook = self.body.def.is_some_and(|def| self.world[def].name.starts_with('_'));
        if !is_hook && self.own_class().is_none() {
            return self.shallow(ty);
        }
        if let Some(Info::Function(signature)) =
            self.body.def.map(|def| self.world[def].info.clone())
            && self.is_unknown(ty)
            && signature.params.iter().any(|param| self.shallow(param.ty) == ty)
        {
            let variant = self.variant_type();
            self.unify(ty, variant);
        }
        self.shallow(ty)
    }

    fn engine_has_members(&mut self, ty: Ty) -> bool {
        ty == Ty::STR || self.godot_kind(ty).is_some() || self.is_function(ty)
    }

    fn engine_member(
        &mut self,
        receiver: Expr,
        name: Name,
        head: Span,
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        // A script's own typeclass comes before the engine, and the library's after it.
        let class_method = |ck: &mut Self, method: Option<_>| {
            let class =
                method.and_then(|method: turmeric_compiler::world::DefId| ck.world[method].parent);
            class.is_some_and(|class| ck.has_instance(class, receiver.ty, span))
        };
        let (own, library) = (
            self.lookup_own(Namespace::Method, name),
            self.lookup_library(Namespace::Method, name),
        );
        let is_closed = matches!(
            self.engine_kind(receiver.ty),
            None | Some(EngineKind::Builtin(_) | EngineKind::Object { open: false, .. })
        );
        let mut lacks = |find: Finder| {
            (own.is_some() || library.is_some())
                && is_closed
                && !self.has_member(receiver.ty, godot_name(&name), find, span)
        };
        let (is_absent, was_absent) = (lacks(native_member), lacks(original_member));
        if class_method(self, own)
            || is_absent && own.is_some()
            || was_absent && class_method(self, library)
        {
            return self.plain_member(receiver, name, head, args, want, span);
        }
        self.access(receiver, Access::call(name, head, Arg::all(args), want, span))
    }

    fn has_member(&mut self, ty: Ty, name: Name, find: Finder, span: Span) -> bool {
        let class = match self.as_object(ty) {
            Some(object)
                if matches!(self.script_member(object, name, false, span), Ok(Some(_))) =>
            {
                return true;
            }
            Some(object) => self.native_class(object.class),
            None => self.api().builtin(self.crossing_type(ty).variant_type()),
        };
        find(class, &name).is_some()
    }

    fn access(&mut self, receiver: Expr, access: Access) -> Res<Expr> {
        let receiver = self.crossing(receiver);
        match self.engine_kind(receiver.ty) {
            None => Err(already_reported(access.span)),
            Some(EngineKind::Object { class, open }) => {
                self.object_member(receiver, class, open, access)
            }
            Some(EngineKind::Variant | EngineKind::Handle) => {
                Ok(self.dynamic_member(receiver, access))
            }
            Some(_) => self.builtin_member(receiver, access),
        }
    }

    fn dynamic_member(&mut self, target: Expr, access: Access) -> Expr {
        let (name, result) = (access.name(), self.dynamic_result(access.want, access.span));
        let Access { written, args, span, .. } = access;
        let target = self.through_handle(target);
        let action = match args {
            Some(args) if !args.is_empty() => {
                return self.call_dynamic(target, &written, args, result, span);
            }
            Some(_) => Action::GetOrCall { name, written, is_path: false },
            None => Action::Get { name, written },
        };
        self.dynamic(action, vec![as_receiver(target)], result, span)
    }

    /// A member's value, called if it is given arguments.
    fn applied(&mut self, value: Expr, access: Access) -> Res<Expr> {
        match access.args {
            Some(args) if !args.is_empty() => {
                self.call_value(value, args, access.want, access.span)
            }
            _ => Ok(value),
        }
    }

    fn object_member(
        &mut self,
        object: Expr,
        class: ObjectType,
        open: bool,
        access: Access,
    ) -> Res<Expr> {
        let (name, span) = (access.name(), access.span);
        if let Some(member) = self.script_member(class, name, access.args.is_some(), span)? {
            return self.use_script_member(Some(object), member, access);
        }
        let native = self.native_class(class.class);
        // The object's own script may have had a name before the engine did.
        let find = if open { original_member } else { native_member };
        let Some((member, owner)) = find(native, &name) else {
            if open || name == "free" {
                self.note_members(access.written, access.head, |ck| ck.object_symbols(class));
                return Ok(self.dynamic_member(object, access));
            }
            return Err(self.no_member(object.ty, &access));
        };
        self.note_symbol(access.head, |_| symbols::native_symbol(&name, member, owner));
        match member {
            Native::Method(method) if access.args.is_none() => {
                self.engine_method_reference(object, method, access)
            }
            Native::Method(method) if method.is_virtual => Ok(self.dynamic_member(object, access)),
            Native::Method(method) => {
                let args = self.with_checked_signal(
                    &object,
                    method,
                    access.args.unwrap_or_default(),
                    span,
                )?;
                self.call_engine_method(
                    method,
                    Some(object),
                    Receiver::First,
                    args,
                    access.want,
                    span,
                )
            }
            Native::Property(property) => {
                let value = self.read_property(native, property, Some(object), span)?;
                self.applied(value, access)
            }
            Native::Signal(params) => {
                let params: Vec<Ty> =
                    params.iter().map(|param| self.script_type(param.ty)).collect();
                let signal = self.signal_of(object, name, &params, span);
                self.applied(signal, access)
            }
            Native::Constant(value) => {
                Ok(after(vec![object], self.engine_constant(owner, &name, value, span)))
            }
        }
    }

    /// An accessor that the API description has, with the arguments that come before any value.
    fn accessor(
        class: &'static api::Class,
        property: &api::Property,
        name: Option<&str>,
        span: Span,
    ) -> Option<(&'static api::Method, Vec<Arg>)> {
        let method = class.method(name?).filter(|method| !method.is_virtual)?;
        Some((
            method,
            property.index.iter().map(|&index| Arg::Done(Expr::int(index, span))).collect(),
        ))
    }

    /// Reads a property of an object, or with none of the class's singleton.
    fn read_property(
        &mut self,
        class: &'static api::Class,
        property: &api::Property,
        object: Option<Expr>,
        span: Span,
    ) -> Res<Expr> {
        let receiver =
            if object.is_some() { Receiver::First } else { Receiver::Singleton(class.name.into()) };
        if let Some((getter, args)) = Self::accessor(class, property, property.getter, span) {
            return self.call_engine_method(getter, object, receiver, args, Want::Infer, span);
        }
        let (name, ty) = (property.name.into(), self.script_type(property.ty));
        let object = object.unwrap_or_else(|| self.singleton(class, span));
        Ok(self.dynamic(Action::Get { name, written: name }, vec![as_receiver(object)], ty, span))
    }

    fn property_place(
        &mut self,
        setup: Vec<Expr>,
        class: &'static api::Class,
        property: &api::Property,
        object: Option<Expr>,
        span: Span,
    ) -> Res<Place> {
        let read = self.read_property(class, property, object.clone(), span)?;
        if property.setter.is_none() {
            return Ok(read_only(setup, read, &super::host::script_name(property.name), span));
        }
        let new = self.temporary(read.ty, false, span);
        let write = match Self::accessor(class, property, property.setter, span) {
            Some((setter, mut args)) => {
                args.push(Arg::Done(self.read(new, span)));
                let receiver = if object.is_some() {
                    Receiver::First
                } else {
                    Receiver::Singleton(class.name.into())
                };
                self.call_engine_method(setter, object, receiver, args, Want::Discard, span)?
            }
            None => {
                let (name, object) =
                    (property.name.into(), object.unwrap_or_else(|| self.singleton(class, span)));
                self.dynamic(
                    Action::Set { name, written: name },
                    vec![as_receiver(object), self.read(new, span)],
                    Ty::NIL,
                    span,
                )
            }
        };
        Ok(Place { setup, read, store: Store::Through(new, write) })
    }

    fn singleton(&mut self, class: &api::Class, span: Span) -> Expr {
        let ty = self.script_type(EngineType::object(class.name));
        self.host(Action::Singleton(class.name.into()), vec![], ty, span)
    }

    /// The field of a flat type that a member is, as it stands or widened.
    fn flat_index(&mut self, builtin: VariantType, name: &str) -> Option<usize> {
        let in_library = self.body.module == turmeric_compiler::world::ModuleId::LIBRARY;
        let is_public = self.api().builtin(builtin).property(name).is_some();
        flat_fields(builtin).0.iter().position(|field| {
            is_public && field.trim_end_matches('*') == name || in_library && *field == name
        })
    }

    fn builtin_member(&mut self, value: Expr, access: Access) -> Res<Expr> {
        let (name, span) = (access.name(), access.span);
        let builtin = self.as_builtin(value.ty).ok_or_else(|| already_reported(span))?;
        let is_key = access.args.is_none() && self.is_plain_dictionary(value.ty);
        let find = if is_key { original_member } else { native_member };
        let found = find(self.api().builtin(builtin), &name);
        if let Some((member, owner)) = found {
            self.note_symbol(access.head, |_| symbols::native_symbol(&name, member, owner));
        }
        let field = self.flat_index(builtin, &name).map(|index| self.flat_field(builtin, index));
        match (found.map(|(member, _)| member), field) {
            (None, Some(field)) => Ok(field.of(value, span)),
            (Some(Native::Property(member)), field) => {
                let ty = self.script_type(member.ty);
                let read = match (field, self.stand_in(builtin.name(), &name)) {
                    (Some(field), _) => self.as_number(field.of(value, span), ty),
                    (None, Some(def)) => self.call_stand_in(def, vec![value], ty, span)?,
                    (None, None) => {
                        self.dynamic(Action::Get { name, written: name }, vec![value], ty, span)
                    }
                };
                self.applied(read, access)
            }
            (Some(Native::Constant(constant)), _) => {
                Ok(after(vec![value], self.constant_expr(constant, span)))
            }
            (Some(Native::Method(method)), _)
                if access.args.is_none()
                    && (method.is_vararg || self.wants_callable(access.want)) =>
            {
                let callable = self.builtin_type(VariantType::Callable);
                Ok(self.dynamic(Action::Get { name, written: name }, vec![value], callable, span))
            }
            (Some(Native::Method(_)), _) if is_key => {
                let action = Action::GetOrCall { name, written: access.written, is_path: true };
                let result = self.dynamic_result(access.want, span);
                Ok(self.dynamic(action, vec![value], result, span))
            }
            (Some(Native::Method(method)), _)
                if access.args.is_none()
                    && builtin == VariantType::Dictionary
                    && !method.is_const =>
            {
                let (written, message) =
                    (access.written, "a path does not reach the keys of a typed Dictionary");
                Err(Diagnostic::error(span, message).with_help(format!(
                    "write `(at ... \"{written}\")` for the key, or `(.{written} ...)` for the method"
                )))
            }
            (Some(Native::Method(method)), _) => {
                self.builtin_method(value, builtin, method, access)
            }
            _ if is_key => Ok(self.dynamic_member(value, access)),
            _ => Err(self.no_member(value.ty, &access)),
        }
    }

    /// As in GDScript, a path reaches the keys of such a dictionary.
    fn is_plain_dictionary(&mut self, ty: Ty) -> bool {
        self.resolve(ty) == self.builtin_type(VariantType::Dictionary)
    }

    fn builtin_method(
        &mut self,
        value: Expr,
        builtin: VariantType,
        method: &'static api::Method,
        access: Access,
    ) -> Res<Expr> {
        let (args, span) = (access.args.unwrap_or_default(), access.span);
        if let Some(container) = self.container(value.ty) {
            return self.container_method(value, container, method, args, span);
        }
        let args = match self.engine_kind(value.ty) {
            Some(EngineKind::TypedSignal) if method.name == "emit" => {
                return self.emit_signal(value, args, span);
            }
            Some(EngineKind::TypedSignal | EngineKind::TypedCallable) => {
                self.with_known_signature(value.ty, method, args, span)?
            }
            _ => args,
        };
        let (mut values, mut setup) = (self.method_arguments(method, args, span)?, vec![]);
        if method.is_static {
            setup.push(value)
        } else {
            values.insert(0, value)
        }
        Ok(after(setup, self.emit_builtin_method(builtin, method, values, span)?))
    }

    fn engine_member_place(
        &mut self,
        base: Place,
        written: Name,
        head: Span,
        span: Span,
    ) -> Res<Place> {
        let (name, ty) = (godot_name(&written), self.resolve(base.read.ty));
        let access = Access::call(written, head, vec![], Want::Infer, span);
        match self.engine_kind(ty) {
            Some(EngineKind::Object { class, open }) => {
                let Place { mut setup, read, .. } = base;
                let object = self.hoist_object(read, &mut setup);
                let native = self.native_class(class.class);
                let find = if open { original_member } else { native_member };
                match (self.script_member(class, name, false, span)?, find(native, &name)) {
                    (Some(Member::Field(field)), _) => {
                        self.script_field_place(setup, object, &field, head, span)
                    }
                    (Some(Member::Static(class, def)), _) if self.is_variable(def) => {
                        self.static_place(&class, def, span)
                    }
                    (None, Some((member @ Native::Property(property), owner))) => {
                        self.note_symbol(head, |_| symbols::native_symbol(&name, member, owner));
                        self.property_place(setup, native, property, Some(object), span)
                    }
                    (None, None) if open => Ok(self.dynamic_place(
                        read_only(setup, object, &written, span),
                        written,
                        None,
                        span,
                    )),
                    _ => self.value_place(setup, object, access),
                }
            }
            Some(EngineKind::Variant | EngineKind::Handle) => {
                Ok(self.dynamic_place(base, written, None, span))
            }
            Some(EngineKind::Builtin(_)) if self.is_plain_dictionary(ty) => {
                let Place { mut setup, read, .. } = base;
                let dictionary = self.hoist(read, &mut setup);
                Ok(self.dynamic_place(
                    read_only(setup, dictionary, &written, span),
                    written,
                    None,
                    span,
                ))
            }
            Some(EngineKind::Builtin(flat))
                if let Some(member) = self.api().builtin(flat).property(&name) =>
            {
                self.flat_place(base, flat, member, access)
            }
            _ => self.value_place(base.setup, base.read, access),
        }
    }

    /// A member that cannot be assigned, though a path may go on through it.
    fn value_place(&mut self, mut setup: Vec<Expr>, receiver: Expr, access: Access) -> Res<Place> {
        let (written, head) = (access.written, access.head);
        let value = self.access(receiver, access)?;
        let read = self.hoist(value, &mut setup);
        Ok(read_only(setup, read, &written, head))
    }

    fn flat_place(
        &mut self,
        base: Place,
        flat: VariantType,
        member: &api::Property,
        access: Access,
    ) -> Res<Place> {
        let (ty, span, written) = (self.script_type(member.ty), access.span, access.written);
        let read = self.access(base.read.clone(), access)?;
        let new = self.temporary(ty, false, span);
        let (whole, changed) = match (
            self.flat_index(flat, member.name),
            self.stand_in(flat.name(), &format!("with_{}", member.name)),
        ) {
            (Some(index), _) => {
                let field = self.flat_field(flat, index);
                let place = self.field_place(base, field, span);
                if field.ty == ty {
                    return Ok(place);
                }
                (place, self.as_number(self.read(new, span), field.ty))
            }
            (None, Some(def)) => {
                let changed = self.call_stand_in(
                    def,
                    vec![base.read.clone(), self.read(new, span)],
                    base.read.ty,
                    span,
                )?;
                (base, changed)
            }
            (None, None) => return Ok(self.dynamic_place(base, written, Some(ty), span)),
        };
        Ok(Place {
            setup: whole.setup,
            read,
            store: self.write_back(whole.store, whole.read, new, changed),
        })
    }

    /// A member that is found when the script runs.
    fn dynamic_place(&mut self, base: Place, written: Name, ty: Option<Ty>, span: Span) -> Place {
        let (name, ty) = (godot_name(&written), ty.unwrap_or_else(|| self.variant_type()));
        let Place { setup, read: target, store } = base;
        let is_shared = self.as_object(target.ty).is_some() || self.is_plain_dictionary(target.ty);
        let new = self.temporary(ty, false, span);
        let read = self.dynamic(
            Action::GetOrCall { name, written, is_path: true },
            vec![as_receiver(target.clone())],
            ty,
            span,
        );
        let operands = vec![as_receiver(target.clone()), self.read(new, span)];
        let changed = self.dynamic(
            Action::Set { name, written },
            operands,
            if is_shared { Ty::NIL } else { target.ty },
            span,
        );
        let store = if is_shared {
            Store::Through(new, changed)
        } else {
            self.write_back(store, target, new, changed)
        };
        Place { setup, read, store }
    }

    /// The store of a part of a value: once `new` is bound, `changed` goes where the value came from.
    fn write_back(&mut self, store: Store, whole: Expr, new: LocalId, changed: Expr) -> Store {
        let span = changed.span;
        if !self.is_dynamic(whole.ty) {
            return store
                .write(whole, changed, span)
                .map_or_else(Store::Refused, |write| Store::Through(new, write));
        }
        // Objects, arrays and dictionaries have changed in place, and their holder may have no setter.
        let mut setup = vec![];
        let changed = self.hoist(changed, &mut setup);
        let number = self.first_register(changed.clone());
        let compare = |intrinsic, limit: VariantType| {
            Expr::intrinsic(
                intrinsic,
                vec![number.clone(), Expr::int(limit as i64, span)],
                Ty::BOOL,
                span,
            )
        };
        let (is_flat, is_packed) = (
            compare(Intrinsic::Lt, VariantType::Object),
            compare(Intrinsic::Gt, VariantType::Array),
        );
        let (test, write) = match store.write(whole, changed, span) {
            Ok(write) => {
                (Expr::branch(is_flat, Expr::bool(true, span), is_packed, Ty::BOOL, span), write)
            }
            Err(_) => (
                is_flat,
                panic("this changes only a copy of the value; bind the variable as `^mut`", span),
            ),
        };
        Store::Through(new, after(setup, Expr::branch(test, write, Expr::nil(span), Ty::NIL, span)))
    }
}
