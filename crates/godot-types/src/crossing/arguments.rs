//! The arguments that reach a function as Variants.
//!
//! One that is read from data is a new value, and the caller would never see a change to it. So a
//! shared one is watched, and its changes are written into the data as the function is left.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::members::FieldAt;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::world::{DefId, ModuleId};
use turmeric_engine_api::{Recognition, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty, TyKind};
use turmeric_syntax::Span;

use super::Source;
use crate::prelude::*;

/// The method whose body is [`Checker::argument_now`].
pub(crate) const FROM_ARGUMENT: &str = "from-argument*";

/// What one call does about its arguments. The library calls each an `Argument*`.
#[derive(Default)]
pub(crate) struct Reception {
    pub is_remote: bool,
    pub setup: Vec<Expr>,
    /// For each argument that may be watched, whether it is, and the call that writes it back.
    pub watched: Vec<[Expr; 2]>,
}

impl Reception {
    /// A call with its arguments made ready, and written back however it ends.
    pub(crate) fn around(self, call: Expr) -> Expr {
        let (ty, span, mut defers) = (call.ty, call.span, vec![]);
        let mut is_due = None;
        for [due, finish] in self.watched {
            is_due = Some(match is_due {
                Some(earlier) => Expr::branch(earlier, Expr::bool(true, span), due, Ty::BOOL, span),
                None => due,
            });
            defers.push(Expr::new(ExprKind::Defer(finish.into()), Ty::NIL, span));
        }
        let call = match is_due {
            Some(is_due) => Expr::branch(is_due, after(defers, call.clone()), call, ty, span),
            None => call,
        };
        after(self.setup, call)
    }
}

#[ext(CrossingArgumentsExt)]
pub(crate) impl Checker<'_> {
    /// An engine value as a parameter's type. Errors begin with `title`.
    fn receive(
        &mut self,
        reception: &mut Reception,
        value: Expr,
        ty: Ty,
        title: &str,
    ) -> Res<Expr> {
        let (ty, span) = (self.resolve(ty), value.span);
        if !self.may_need_reading(ty) {
            let value = self.unpack(value, ty);
            return Ok(self.hoist(value, &mut reception.setup));
        }
        let (value, title) = (self.pack_variant(value), self.argument_title(title, ty, span));
        let argument = match reception.is_remote {
            true => self.argument_now(value, title, ty, true)?,
            false => self.call_at(FROM_ARGUMENT, &[ty], vec![value, title], span)?,
        };
        self.admitted(reception, argument, ty)
    }

    /// The same for the `Array` that stands for a `& rest` parameter.
    fn receive_rest(
        &mut self,
        reception: &mut Reception,
        array: Expr,
        (list, element): (Ty, Ty),
        title: &str,
    ) -> Res<Expr> {
        let span = array.span;
        if !self.may_need_reading(element) {
            return Ok(self.helper("array->list*", [array], span));
        }
        let (variant, title) = (self.variant_type(), self.argument_title(title, element, span));
        let each = self.closure(&[variant], span, |ck, mut args| {
            ck.call_at(FROM_ARGUMENT, &[element], vec![args.remove(0), title], span)
        })?;
        let argument = self.call_at("rest-arguments*", &[element], vec![array, each], span)?;
        self.admitted(reception, argument, list)
    }

    /// Has a finished call treat each Variant that it converts for a shared parameter as the engine's
    /// argument would be treated.
    fn watch_arguments(&mut self, call: &mut Expr) -> Res<()> {
        use Intrinsic::{VecPop, VecPush, VecSet, VecTruncate};
        let (function, is_library, is_method, operands) = match &call.kind {
            _ if !self.in_script() => return Ok(()),
            ExprKind::Call(callee, operands) => {
                let def = DefId::from(callee.id);
                let (name, module) = (self.world[def].name, self.world[def].module);
                (Some(name), module == ModuleId::LIBRARY, self.is_method(def), operands)
            }
            ExprKind::CallSlot(_, operands) => (None, false, true, operands),
            ExprKind::CallValue(_, operands) => (None, false, false, operands),
            ExprKind::Intrinsic(VecSet | VecPush | VecPop | VecTruncate, operands) => {
                (None, true, false, operands)
            }
            _ => return Ok(()),
        };
        // A function of the library's changes at most its first argument, and then its name says so.
        let count = match is_library {
            true => usize::from(function.is_none_or(|name| name.ends_with('!'))),
            false => operands.len(),
        };
        let watched =
            Vec::from_iter(operands.iter().take(count).map(|it| self.is_read_as_shared(it)));
        if !watched.contains(&true) {
            return Ok(());
        }
        let (mut reception, span) = (Reception::default(), call.span);
        let mut rest = std::mem::replace(call, Expr::nil(span));
        if let ExprKind::CallValue(callee, _) = &mut rest.kind {
            **callee = self.hoist(std::mem::replace(callee, Expr::nil(span)), &mut reception.setup);
        }
        let (ExprKind::Call(_, operands)
        | ExprKind::CallSlot(_, operands)
        | ExprKind::CallValue(_, operands)
        | ExprKind::Intrinsic(_, operands)) = &mut rest.kind
        else {
            unreachable!("only these have got this far")
        };
        let function = function.map_or("this call".into(), |name| format!("`{name}`"));
        for (index, operand) in operands.iter_mut().enumerate() {
            *operand = match std::mem::replace(operand, Expr::nil(span)) {
                Expr { kind: ExprKind::Call(_, mut data), ty, .. }
                    if watched.get(index) == Some(&true) =>
                {
                    let title =
                        format!("argument {} of {function}", index + usize::from(!is_method));
                    self.receive(&mut reception, data.remove(0), ty, &title)?
                }
                other => self.hoist(other, &mut reception.setup),
            };
        }
        *call = reception.around(rest);
        Ok(())
    }

    fn is_read_as_shared(&mut self, operand: &Expr) -> bool {
        matches!(&operand.kind, ExprKind::Call(callee, _)
            if self.is_library(callee.id.into(), Source::Outside.method()))
            && self.has_own_data(operand.ty)
            && self.has_shared_part(operand.ty)
    }

    fn may_need_reading(&mut self, ty: Ty) -> bool {
        let held = self.option_payload(ty).unwrap_or(ty);
        self.types.is_open(ty) || self.has_own_data(ty) || self.has_own_data(held)
    }

    fn argument_title(&mut self, title: &str, ty: Ty, span: Span) -> Expr {
        Expr::str(&format!("{title}, of type {}", self.show(ty)), span)
    }

    fn admitted(&mut self, reception: &mut Reception, argument: Expr, ty: Ty) -> Res<Expr> {
        let span = argument.span;
        let argument = self.hoist(argument, &mut reception.setup);
        if self.types.is_open(ty) || self.needs_reference(ty) {
            let mut call = |name| self.call_at(name, &[ty], vec![argument.clone()], span);
            reception.watched.push([call("needs-write-back?*")?, call("finish-argument*")?]);
        }
        Ok(FieldAt { variant: 0, index: 0, ty }.of(argument, span))
    }

    /// An `Argument*` of a concrete type, from a variable. A parcel costs only its unwrapping.
    fn argument_now(&mut self, value: Expr, title: Expr, ty: Ty, is_remote: bool) -> Res<Expr> {
        let span = value.span;
        let unwatched = |ck: &mut Self, value| ck.call_at("unwatched*", &[ty], vec![value], span);
        let plain = self.unpack(value.clone(), ty);
        let plain = unwatched(self, plain)?;
        if !self.may_need_reading(ty) {
            return Ok(plain);
        }
        let read = self.argument_from_data(value.clone(), title, ty, is_remote)?;
        let payload = self.option_payload(ty).filter(|_| !self.crosses_whole(ty));
        let (held, mut setup) = (payload.unwrap_or(ty), vec![]);
        let is_union = matches!(self.types.kind(held), TyKind::Union(_));
        let origin = self.origin_of(value.clone(), Recognition::Shared);
        let origin = self.hoist(origin, &mut setup);
        let mut is_known = self.is(origin.clone(), held, span)?;
        if is_union {
            let (is_data, no) = (self.is(origin.clone(), Ty::NIL, span)?, Expr::bool(false, span));
            is_known = Expr::branch(is_data, no, is_known, Ty::BOOL, span);
        }
        let mut known = apply(Intrinsic::Cast, origin, held);
        if payload.is_some() {
            known = Expr::new(ExprKind::Construct(1, vec![known]), ty, span);
        }
        let (known, result) = (unwatched(self, known)?, read.ty);
        let own = after(setup, Expr::branch(is_known, known, read, result, span));
        // The engine's types below this one need no reading: null, or a union's numbers and text.
        let first_read = match payload {
            _ if is_union => VariantType::Object,
            Some(_) => VariantType::Bool,
            None => return Ok(own),
        };
        let operands = vec![self.first_register(value), Expr::int(first_read as i64, span)];
        let is_plain = Expr::intrinsic(Intrinsic::Lt, operands, Ty::BOOL, span);
        Ok(Expr::branch(is_plain, plain, own, result, span))
    }

    fn argument_from_data(
        &mut self,
        data: Expr,
        title: Expr,
        ty: Ty,
        is_remote: bool,
    ) -> Res<Expr> {
        let (span, mut setup) = (data.span, vec![]);
        let read = self.closure(&[], span, |ck, _| match is_remote {
            true => ck.unpack_message(data.clone(), ty),
            false => Ok(ck.unpack(data.clone(), ty)),
        })?;
        let value = self.call_at("titled*", &[ty], vec![read, title.clone()], span)?;
        let value = self.hoist(value, &mut setup);
        let (helper, args) = match self.check_data(ty) {
            Ok(()) if self.has_shared_part(ty) => ("watched*", vec![value, data, title]),
            Err(_) if self.holds_references(ty) => {
                let container = self.container_variant(value.clone());
                ("watched-for-change*", vec![value, container, title])
            }
            _ => ("unwatched*", vec![value]),
        };
        Ok(after(setup, self.call_at(helper, &[ty], args, span)?))
    }
}
