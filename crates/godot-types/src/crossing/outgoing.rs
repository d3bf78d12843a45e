//! The ways in which a value becomes a Variant.

use easy_ext::ext;
use turmeric_compiler::check::binding::panic;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::{Compiler, Outcome, Program, Sources};
use turmeric_data::Mode;
use turmeric_engine_api::{Action, EngineType, HostOp, Wrapping};
use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, Pattern, Ty, TyKind};

use crate::host::{operation, zero_bits};
use crate::prelude::*;

/// What one of Turmeric's own values becomes. An engine value is itself in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    /// Data that leads back to the value, and is read-only if the value has a shared part.
    Variant,
    /// A parcel, for a receiver that may be a Turmeric function.
    Parcel,
    /// What a container of its type holds: data, or a parcel if it needs a reference.
    Element,
    /// Data that may be changed, and does not lead back to the value.
    Copy,
    /// Data for another process.
    Message,
    /// An object that is never opened.
    Reference,
}

impl Way {
    const ALL: [Self; 6] =
        [Self::Variant, Self::Parcel, Self::Element, Self::Copy, Self::Message, Self::Reference];

    pub fn method(self) -> &'static str {
        match self {
            Self::Variant => "to-variant*",
            Self::Parcel => "to-parcel*",
            Self::Element => "to-element*",
            Self::Copy => "to-copy*",
            Self::Message => "to-message*",
            Self::Reference => "to-reference*",
        }
    }

    pub fn of_method(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|way| way.method() == name)
    }
}

#[ext(CrossingOutgoingExt)]
pub(crate) impl Checker<'_> {
    /// A value of any type as a Variant.
    fn sent(&mut self, value: Expr, way: Way) -> Expr {
        let (ty, variant) = (self.resolve(value.ty), self.variant_type());
        self.deferred(way.method(), value, ty, variant)
    }

    /// The body of a way's method, at a concrete type.
    fn pack_now(&mut self, value: Expr, way: Way) -> Res<Expr> {
        let (ty, span, variant) = (value.ty, value.span, self.variant_type());
        Ok(match self.types.kind(ty).clone() {
            TyKind::Any => {
                let wrap = self.closure(&[Ty::ANY], span, |ck, mut args| {
                    let wrapping =
                        if way == Way::Reference { Wrapping::Reference } else { Wrapping::Copy };
                    let unknown = zero_bits(ck.instance_type(), span);
                    Ok(ck.wrapped(args.remove(0), unknown, wrapping, way == Way::Parcel))
                })?;
                self.helper("any->variant*", [value, wrap], span)
            }
            _ if way == Way::Message && self.is_sent_as_stored(ty) => {
                self.value_as_data(value, Mode::Plain)
            }
            TyKind::Union(_)
                if matches!(way, Way::Copy | Way::Element)
                    && self.is_own_union(ty)
                    && !self.needs_reference(ty) =>
            {
                self.value_as_data(value, Mode::Live)
            }
            TyKind::Union(members) => {
                let arm = |&member: &Ty| {
                    let local = self.temporary(member, false, span);
                    let way = if way == Way::Element { Way::Parcel } else { way };
                    let body = self.sent(self.read(local, span), way);
                    let pattern = Pattern::Holds(member, Pattern::Bind(local).into());
                    Arm { pattern, guard: None, body }
                };
                let arms = members.iter().map(arm).collect();
                Expr::new(ExprKind::Match(value.into(), arms), variant, span)
            }
            _ if self.crosses_whole(ty) => self.pack_whole(value, way)?,
            _ if self.option_payload(ty).is_some() => {
                let is_some = self.helper("some?", [value.clone()], span);
                let held = self.helper("unwrap", [value], span);
                Expr::branch(is_some, self.sent(held, way), zero_bits(variant, span), variant, span)
            }
            _ => self.pack_variant(value),
        })
    }

    fn pack_whole(&mut self, value: Expr, way: Way) -> Res<Expr> {
        let (ty, span) = (value.ty, value.span);
        let (is_shared, is_container) = (self.needs_reference(ty), self.holds_references(ty));
        let wrapping = match way {
            // A container inside another is reached through that one's type.
            Way::Element if is_container => return Ok(self.container_variant(value)),
            Way::Element if !is_shared => return self.data_of_value(value, Way::Copy),
            Way::Copy | Way::Message => return self.data_of_value(value, way),
            Way::Reference => Wrapping::Reference,
            _ if is_shared => Wrapping::Shared,
            _ => Wrapping::Copy,
        };
        let maker = match wrapping {
            Wrapping::Reference => zero_bits(self.instance_type(), span),
            _ => self.closure(&[Ty::ANY], span, |ck, mut args| {
                ck.data_of_value(apply(Intrinsic::Cast, args.remove(0), ty), Way::Variant)
            })?,
        };
        let is_parcel = matches!(way, Way::Parcel | Way::Element);
        Ok(self.wrapped(apply(Intrinsic::ToAny, value, Ty::ANY), maker, wrapping, is_parcel))
    }

    /// New data for a value. It fails as it runs if the type has none. The elements of an engine
    /// container go one by one, so that one which comes back alone is known too.
    fn data_of_value(&mut self, value: Expr, way: Way) -> Res<Expr> {
        let (span, variant) = (value.span, self.variant_type());
        if let Some(found) = self.container(value.ty) {
            let way = if way == Way::Message { way } else { Way::Variant };
            let mut converter =
                |ty| self.closure(&[ty], span, |ck, mut args| Ok(ck.sent(args.remove(0), way)));
            let (key, element) = (converter(found.key)?, converter(found.element)?);
            return Ok(match found.is_keyed() {
                true => self.helper("converted-entries*", [value, key, element], span),
                false => self.helper("converted-items*", [value, element], span),
            });
        }
        let has_data = match way {
            Way::Message => self.check_storable(value.ty),
            Way::Copy => self.data_schema(value.ty).map(drop),
            _ => self.check_data(value.ty),
        };
        Ok(match has_data {
            Ok(()) => self.value_as_data(value, Mode::Live),
            Err(obstacle) => after(vec![panic(&obstacle.cause, span)], zero_bits(variant, span)),
        })
    }

    fn wrapped(&mut self, any: Expr, maker: Expr, wrapping: Wrapping, is_parcel: bool) -> Expr {
        let op = HostOp {
            action: Action::Wrap(wrapping),
            params: vec![EngineType::Any, EngineType::Closure],
            result: if is_parcel { EngineType::Parcel } else { EngineType::Variant },
        };
        let span = any.span;
        operation(op, vec![any, maker], self.variant_type(), span)
    }
}

/// Compiles the code that gives Turmeric's values to the engine. The compiler must have been made for [`crate::Godot`].
#[ext(Converters)]
pub impl Compiler {
    /// A function from an `any` that holds the type with this number to a `Variant`.
    fn compile_converter(&mut self, sources: &dyn Sources, number: u32) -> Outcome<Program> {
        let Some(ty) = self.types().by_number(number) else {
            return Outcome { value: None, diagnostics: vec![] };
        };
        self.run(sources, |ck| {
            ck.viewer_program(|ck, span| {
                let any = ck.temporary(Ty::ANY, false, span);
                let value = apply(Intrinsic::Cast, ck.read(any, span), ty);
                Ok((vec![any], ck.sent(value, Way::Variant)))
            })
        })
    }
}
