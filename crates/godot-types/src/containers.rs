//! Arrays, packed arrays and dictionaries: their literals, elements and typed methods.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::loops::Iteration;
use turmeric_compiler::check::places::{Place, Store};
use turmeric_compiler::checker::{Checker, Res, error_expr};
use turmeric_engine_api::{Action, EngineType, Operator, VariantType, api};
use turmeric_ir::{Expr, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Span};

use super::crossing::{Source, Way};
use super::host::{as_host, relabel, zero_bits};
use super::keys::has_dashed_keys;
use super::types::{EngineKind, flat_fields};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Container {
    pub builtin: VariantType,
    /// `int` for an array.
    pub key: Ty,
    pub element: Ty,
}

impl Container {
    pub fn is_keyed(&self) -> bool {
        self.builtin == VariantType::Dictionary
    }

    /// What a loop over it visits.
    pub fn visited(&self) -> Ty {
        if self.is_keyed() { self.key } else { self.element }
    }
}

#[ext(ContainersExt)]
pub(crate) impl Checker<'_> {
    fn container(&mut self, ty: Ty) -> Option<Container> {
        let (EngineKind::Builtin(builtin), args) = self.kind_and_args(ty)? else { return None };
        let (key, element) = match args[..] {
            [element] => (Ty::INT, element),
            [key, element] => (key, element),
            _ => (Ty::INT, self.builtin_type(builtin.packed_element()?)),
        };
        Some(Container { builtin, key, element })
    }

    fn array_of(&mut self, element: Ty) -> Ty {
        self.type_of_kind(EngineKind::Builtin(VariantType::Array), &[element])
    }

    fn is_map(&mut self, ty: Ty) -> bool {
        ["Map", "MutableMap"].iter().any(|name| self.library_args(ty, name).is_some())
    }

    /// A new container with these elements, or keys and values in turn.
    fn collect(&mut self, items: Vec<Expr>, ty: Ty, span: Span) -> Expr {
        let Some(found) = self.container(ty).filter(|_| !self.is_exact(ty)) else {
            return self.dynamic(Action::Collect, items, ty, span);
        };
        // In generic code the engine makes an untyped one, which is typed once specialised.
        let stored = |(index, item): (usize, Expr)| {
            let slot = if found.is_keyed() && index % 2 == 0 { found.key } else { found.element };
            if self.is_dynamic(slot) { item } else { self.sent(item, Way::Element) }
        };
        let items = items.into_iter().enumerate().map(stored).collect();
        let untyped = self.builtin_type(found.builtin);
        let container = self.dynamic(Action::Collect, items, untyped, span);
        self.unpack_from(Source::Container, container, ty)
    }

    /// `[..]` or `#map{..}` where one of the engine's containers, or a Variant, is wanted.
    fn engine_literal(&mut self, form: &Form, wanted: Ty) -> Res<Option<Expr>> {
        let keyed = match &form.kind {
            FormKind::Tagged(tag, items) if *tag == "map" && items.len() % 2 == 1 => {
                let is_ours = self.godot_kind(wanted).is_some();
                return if is_ours {
                    Err(Diagnostic::error(form.span, "the last key of this map has no value"))
                } else {
                    Ok(None)
                };
            }
            FormKind::Tagged(tag, _) if *tag == "map" => true,
            FormKind::Vector(_) => false,
            _ => return Ok(None),
        };
        let plain = if keyed { VariantType::Dictionary } else { VariantType::Array };
        let ty = if self.is_dynamic(wanted) { self.builtin_type(plain) } else { wanted };
        let Some(container) = self.container(ty).filter(|found| found.is_keyed() == keyed) else {
            return Ok(None);
        };
        let item = |(index, item): (usize, &Form)| {
            let ty = if keyed && index % 2 == 0 { container.key } else { container.element };
            self.element_value(Arg::Form(item.clone()), ty)
        };
        let items = form.children().iter().enumerate().map(item).collect();
        Ok(Some(self.collect(items, ty, form.span)))
    }

    /// A key or an element. One that may be anything keeps its own type, which saves a Variant.
    fn element_value(&mut self, arg: Arg, ty: Ty) -> Expr {
        if self.is_dynamic(ty) {
            return self.loose_argument(arg);
        }
        let variant = self.variant_type();
        match self.godot_kind(ty).is_some() || [Ty::INT, Ty::FLOAT].contains(&ty) {
            true => self.engine_argument(arg, ty, variant),
            false => self.check_arg(arg, ty),
        }
    }

    /// A copy of a Turmeric collection or struct in one of the engine's containers.
    fn copy_into_engine(
        &mut self,
        value: Expr,
        builtin: VariantType,
        wanted: Option<Ty>,
    ) -> Res<Expr> {
        let span = value.span;
        let copy = match builtin {
            VariantType::Dictionary if self.struct_fields(value.ty).is_some() => {
                self.refuse_unless_data(&value);
                let (data, ty) = (self.sent(value, Way::Copy), self.builtin_type(builtin));
                self.checked(data, ty)
            }
            VariantType::Dictionary => {
                self.call_library("map->dictionary*", vec![Arg::Done(value)], span)?
            }
            _ => self.call_library("items->array*", vec![Arg::Done(value)], span)?,
        };
        let to = wanted.or_else(|| builtin.packed_element().map(|_| self.builtin_type(builtin)));
        Ok(match to {
            Some(to) => self.coerce(copy, to),
            None => copy,
        })
    }

    /// The types of the key and of the result where a value of this type is indexed.
    fn indexed(&mut self, ty: Ty, span: Span) -> Res<(Ty, Ty)> {
        if let Some(container) = self.container(ty) {
            return Ok((container.key, container.element));
        }
        if self.is_dynamic(ty) || self.as_object(ty).is_some() {
            return Ok((self.variant_type(), self.variant_type()));
        }
        match self.as_builtin(ty).and_then(|builtin| self.api().builtin(builtin).members().element)
        {
            Some(element) => Ok((Ty::INT, self.script_type(element))),
            None => Err(Diagnostic::error(span, format!("a `{}` has no elements", self.show(ty)))),
        }
    }

    fn element_at(&mut self, mut container: Expr, key: Arg, span: Span) -> Res<Expr> {
        let (key_type, element) = self.indexed(container.ty, span)?;
        let mut setup = vec![];
        let key = self.key_of(&mut container, key, key_type, &mut setup);
        Ok(after(setup, self.dynamic(Action::GetIndex, vec![container, key], element, span)))
    }

    fn holds_element(&mut self, container: Expr, element: Arg, span: Span) -> Expr {
        let (ty, mut setup) = (self.container(container.ty).map(|found| found.visited()), vec![]);
        let (ty, mut container) =
            (ty.unwrap_or_else(|| self.variant_type()), self.hoist(container, &mut setup));
        let element = self.key_of(&mut container, element, ty, &mut setup);
        after(
            setup,
            self.dynamic(Action::Operator(Operator::In), vec![element, container], Ty::BOOL, span),
        )
    }

    fn engine_element_place(&mut self, base: Place, key: &Form, span: Span) -> Res<Place> {
        let ty = self.resolve(base.read.ty);
        let (key_type, element) = self.indexed(ty, span)?;
        let Place { mut setup, mut read, store } = base;
        let builtin = self.as_builtin(ty);
        let is_value =
            self.is_dynamic(ty) || builtin.is_some_and(|flat| !flat_fields(flat).0.is_empty());
        if !is_value {
            read = self.hoist(read.clone(), &mut setup);
        }
        let key = self.key_of(&mut read.clone(), Arg::Form(key.clone()), key_type, &mut setup);
        let (key, new) = (self.hoist(key, &mut setup), self.temporary(element, false, span));
        let current =
            self.dynamic(Action::GetIndex, vec![read.clone(), key.clone()], element, span);
        let operands = vec![read.clone(), key, self.read(new, span)];
        let changed =
            self.dynamic(Action::SetIndex, operands, if is_value { ty } else { Ty::NIL }, span);
        let store = match store {
            _ if is_value => self.write_back(store, read, new, changed),
            // A property gives a copy of a packed array, so that goes back through its setter.
            through @ Store::Through(..)
                if builtin.is_some_and(|packed| packed.packed_element().is_some()) =>
            {
                Store::Through(
                    new,
                    after(vec![changed], through.write(error_expr(span), read, span)?),
                )
            }
            _ => Store::Through(new, changed),
        };
        Ok(Place { setup, read: current, store })
    }

    fn engine_iteration(&mut self, collection: Expr) -> Res<Iteration> {
        let (span, mut setup) = (collection.span, vec![]);
        let container = self.container(collection.ty);
        let iterable = matches!(
            self.engine_kind(collection.ty),
            Some(EngineKind::Variant | EngineKind::Handle | EngineKind::Object { .. })
        );
        if container.is_none() && !iterable {
            return Err(Diagnostic::error(
                span,
                format!("a `{}` has no elements to loop over", self.show(collection.ty)),
            ));
        }
        let element = container.map_or_else(|| self.variant_type(), |found| found.visited());
        let array = match container {
            Some(found) if !found.is_keyed() => collection,
            _ => {
                let array = self.builtin_type(VariantType::Array);
                self.host(Action::Elements, vec![collection], array, span)
            }
        };
        let array = self.hoist(array, &mut setup);
        let length = self.host(Action::Length, vec![array.clone()], Ty::INT, span);
        self.indexing(setup, length, |ck, index| {
            Ok(ck.dynamic(Action::GetIndex, vec![array, index], element, span))
        })
    }

    /// A container's method, with the types of its elements in place of `Variant`.
    fn container_method(
        &mut self,
        mut receiver: Expr,
        container: Container,
        method: &api::Method,
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        self.check_count(method, args.len(), span)?;
        let (own, given, variant) = (self.resolve(receiver.ty), args.len(), self.variant_type());
        let (mut values, mut setup) = (vec![], vec![]);
        for (arg, param) in args.into_iter().zip(&method.params) {
            values.push(match (param.ty, param.name) {
                (EngineType::Variant, "key") => {
                    self.key_of(&mut receiver, arg, container.key, &mut setup)
                }
                (_, "dictionary") if has_dashed_keys(&arg) => {
                    self.entries_for(&mut receiver, arg, &mut setup)
                }
                // A packed array's elements are never Variants, but `encode_var` takes one.
                (EngineType::Variant, "value" | "what")
                    if container.builtin.packed_element().is_none() =>
                {
                    self.element_value(arg, container.element)
                }
                (EngineType::Variant, _) => self.loose_argument(arg),
                // The elements of another like it are taken as they are.
                (EngineType::Builtin(alike), _)
                    if alike == container.builtin && self.holds_references(own) =>
                {
                    relabel(self.check_arg(arg, own), self.builtin_type(alike))
                }
                (other, _) => {
                    let ty = self.script_type(other);
                    self.engine_argument(
                        arg,
                        ty,
                        if method.name == "reduce" { variant } else { container.element },
                    )
                }
            });
        }
        match method.name {
            "size" => return Ok(self.host(Action::Length, vec![receiver], Ty::INT, span)),
            "is_empty" => {
                let length = self.host(Action::Length, vec![receiver], Ty::INT, span);
                let operands = vec![length, Expr::int(0, span)];
                return Ok(Expr::intrinsic(Intrinsic::Eq, operands, Ty::BOOL, span));
            }
            "append" | "push_back" => {
                return Ok(self.dynamic(
                    Action::Append,
                    vec![receiver, values.remove(0)],
                    Ty::NIL,
                    span,
                ));
            }
            // The engine's own `get` and `set` do not all check their index.
            "get" if !container.is_keyed() => {
                return Ok(self.dynamic(
                    Action::GetIndex,
                    vec![receiver, values.remove(0)],
                    container.element,
                    span,
                ));
            }
            "set" if !container.is_keyed() => {
                values.insert(0, receiver);
                return Ok(self.dynamic(Action::SetIndex, values, Ty::NIL, span));
            }
            _ => {}
        }
        let has_default = given == 2
            && !self.is_dynamic(values[1].ty)
            && self.join(container.element, values[1].ty) == Some(container.element);
        if container.is_keyed() && self.can_look_up(own, &values) {
            match method.name {
                "has" => {
                    let operands = vec![values.remove(0), self.hoist(receiver, &mut setup)];
                    let has =
                        self.dynamic(Action::Operator(Operator::In), operands, Ty::BOOL, span);
                    return Ok(after(setup, has));
                }
                "get" => {
                    let result = if has_default { container.element } else { variant };
                    values.extend((given == 1).then(|| zero_bits(variant, span)));
                    values.insert(0, receiver);
                    return Ok(after(setup, self.dynamic(Action::GetOr, values, result, span)));
                }
                _ => {}
            }
        }
        let mut exact = vec![relabel(receiver, self.builtin_type(container.builtin))];
        let mut values = values.into_iter();
        for param in &method.params {
            let value =
                values.next().or_else(|| Some(self.constant_expr(param.default.as_ref()?, span)));
            let ty = self.script_type(param.ty);
            exact.extend(value.map(|value| self.coerce(value, ty)));
        }
        let call = self.emit_builtin_method(container.builtin, method, exact, span)?;
        let typed = match method.name {
            "front" | "back" | "pop_front" | "pop_back" | "pop_at" | "pick_random" | "min"
            | "max" => container.element,
            "get" | "get_or_add" if has_default => container.element,
            "duplicate" | "duplicate_deep" | "slice" | "filter" | "merged" => own,
            "keys" => self.array_of(container.key),
            "values" => self.array_of(container.element),
            _ => call.ty,
        };
        // The operation converts a Variant itself, which spares making one.
        if let Some((op, operands)) = as_host(&call)
            && matches!(method.name, "front" | "back" | "pop_front" | "pop_back" | "pop_at")
            && self.is_exact(typed)
            && !self.may_hold_references(own)
        {
            let mut operands = operands.to_vec();
            operands[0] = relabel(operands[0].clone(), own);
            return Ok(after(setup, self.host(op.action.clone(), operands, typed, span)));
        }
        Ok(after(setup, self.unpack_from(Source::Container, call, typed)))
    }

    /// Whether a dictionary's key, and any default, can be passed with the types that they have. A
    /// default that is a container might be a converted copy, which only the engine's method watches.
    fn can_look_up(&mut self, dictionary: Ty, arguments: &[Expr]) -> bool {
        let is_plain = |ck: &mut Self, ty| !ck.is_dynamic(ty) && ck.container(ty).is_none();
        self.is_exact(dictionary)
            && !self.may_hold_references(dictionary)
            && arguments.iter().all(|it| self.is_exact(it.ty) && !self.may_hold_references(it.ty))
            && arguments.get(1).is_none_or(|default| is_plain(self, default.ty))
    }
}
