//! A Variant as one of Turmeric's own values: the one that it came from, or one read from its data.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_data::Mode;
use turmeric_engine_api::{Action, Recognition, VariantType};
use turmeric_ir::{Expr, Intrinsic, Ty, TyKind};
use turmeric_syntax::Span;

use crate::prelude::*;

/// Where a Variant has come from, which says what an engine container in it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Any script, so it holds data.
    Outside,
    /// A container of known type, so it holds parcels if its own type says so.
    Container,
}

impl Source {
    pub fn method(self) -> &'static str {
        match self {
            Self::Outside => "from-variant*",
            Self::Container => "from-element*",
        }
    }

    pub fn of_method(name: &str) -> Option<Self> {
        [Self::Outside, Self::Container].into_iter().find(|source| source.method() == name)
    }
}

#[ext(CrossingIncomingExt)]
pub(crate) impl Checker<'_> {
    /// The body of a source's method at a concrete type. The value is a variable, and may be a parcel.
    fn unpack_now(&mut self, source: Source, value: Expr, to: Ty) -> Res<Expr> {
        let span = value.span;
        Ok(match self.types.kind(to).clone() {
            TyKind::Any => self.helper("variant->any*", [value], span),
            TyKind::Union(members) => self.unpack_union(value, to, &members)?,
            TyKind::Sym => self.helper("str->sym", [value], span),
            TyKind::Fn(..) => {
                let callable = self.builtin_type(VariantType::Callable);
                let callable = self.checked(value, callable);
                self.function_of(callable, to)?
            }
            _ if source == Source::Container && self.container(to).is_some() => {
                self.checked(value, to)
            }
            _ if self.crosses_whole(to) => {
                let mut setup = vec![];
                let origin = self.origin_of(value.clone(), Recognition::Shared);
                let origin = self.hoist(origin, &mut setup);
                let is_known = self.is(origin.clone(), to, span)?;
                let known = apply(Intrinsic::Cast, origin, to);
                let mut read = self.read_data(value.clone(), to);
                if source == Source::Outside {
                    read = self.read_stored_or(value, read)?;
                }
                after(setup, Expr::branch(is_known, known, read, to, span))
            }
            _ if let Some(held) = self.option_payload(to) => {
                let is_none = self.engine_is(value.clone(), Ty::NIL, span)?;
                let (none, held) =
                    (self.helper("none", [], span), self.unpack_from(source, value, held));
                let some = self.helper("some", [held], span);
                Expr::branch(is_none, self.coerce(none, to), some, to, span)
            }
            _ => self.unpack(value, to),
        })
    }

    /// The value that a Variant came from as an `any`, which is `nil` if there is none.
    fn origin_of(&mut self, value: Expr, recognition: Recognition) -> Expr {
        let span = value.span;
        self.host(Action::Unwrap(recognition), vec![value], Ty::ANY, span)
    }

    /// Whether a Variant is neither a parcel nor the data of a shared value.
    fn is_mere_data(&mut self, value: Expr) -> Res<Expr> {
        let span = value.span;
        let origin = self.origin_of(value, Recognition::Shared);
        self.is(origin, Ty::NIL, span)
    }

    /// As [`Self::unpack`], for a variable that holds an argument of a remote call.
    fn unpack_message(&mut self, value: Expr, to: Ty) -> Res<Expr> {
        let (span, local) = (value.span, self.unpack(value.clone(), to));
        if !self.is_sent_as_stored(to) {
            return Ok(local);
        }
        let remote = self.read_or(value.clone(), Mode::Plain, local.clone());
        Ok(Expr::branch(self.is_mere_data(value)?, remote, local, to, span))
    }

    /// Reads data as a file holds it, if it shows that it is in that form. That differs from the
    /// live form only inside the engine's own containers and Variants.
    fn read_stored_or(&mut self, data: Expr, live: Expr) -> Res<Expr> {
        let (ty, span) = (live.ty, data.span);
        let is_open = |ck: &mut Self, part| ck.is_dynamic(part) || ck.container(part).is_some();
        if !self.is_sent_as_stored(ty) || !self.has_part(ty, is_open) {
            return Ok(live);
        }
        let origin = self.origin_of(data.clone(), Recognition::Any);
        let has_tags = self.host(Action::HasTags, vec![data.clone()], Ty::BOOL, span);
        let (is_foreign, no) = (self.is(origin, Ty::NIL, span)?, Expr::bool(false, span));
        let is_stored = Expr::branch(is_foreign, has_tags, no, Ty::BOOL, span);
        let stored = self.value_from_data(data, ty, Mode::Plain);
        Ok(Expr::branch(is_stored, stored, live, ty, span))
    }

    /// A value that is read from data, or `otherwise` if the data is not one of its type.
    fn read_or(&mut self, data: Expr, mode: Mode, otherwise: Expr) -> Expr {
        let (ty, span, mut setup) = (otherwise.ty, data.span, vec![]);
        let read = self.result_from_data(data, ty, mode);
        let read = self.hoist(read, &mut setup);
        let (is_read, value) =
            (self.helper("ok?", [read.clone()], span), self.helper("ok-val", [read], span));
        after(setup, Expr::branch(is_read, value, otherwise, ty, span))
    }

    /// A new value from data. A parcel of another type, such as another script's, counts as its data.
    fn read_data(&mut self, value: Expr, to: Ty) -> Expr {
        let span = value.span;
        let data = self.opened(value);
        let read = match (self.container(to), self.check_data(to)) {
            (Some(found), _) if found.is_keyed() => self.helper("read-entries*", [data], span),
            (Some(_), _) => self.helper("read-items*", [data], span),
            (None, Ok(_)) => return self.value_from_data(data, to, Mode::Live),
            (None, Err(_)) => {
                let name = Expr::str(&self.show(to), span);
                self.helper("refuse-data*", [data, name], span)
            }
        };
        self.coerce(read, to)
    }

    /// A value of a member's own type is that member. Data that names no member is the first
    /// that it reads as.
    fn unpack_union(&mut self, value: Expr, to: Ty, members: &[Ty]) -> Res<Expr> {
        let (span, mut setup) = (value.span, vec![]);
        let held = self.helper("variant->any*", [value.clone()], span);
        let held = self.hoist(held, &mut setup);
        let exact = apply(Intrinsic::Cast, held.clone(), to);
        let mut result = exact.clone();
        for &member in members.iter().rev() {
            if let Ok(fits) = self.attempt(|ck| ck.engine_is(value.clone(), member, span)) {
                let read = apply(Intrinsic::ToAny, self.unpack(value.clone(), member), to);
                result = Expr::branch(fits, read, result, to, span);
            }
        }
        if self.is_own_union(to) && self.check_data(to).is_ok() {
            let data = self.opened(value);
            result = self.read_or(data.clone(), Mode::Live, result);
            result = self.read_stored_or(data, result)?;
        }
        let is_exact = self.is(held, to, span)?;
        Ok(after(setup, Expr::branch(is_exact, exact, result, to, span)))
    }

    /// Whether a Variant came from a value of one of Turmeric's own types. Data that came from no
    /// value is tested by whether it reads as one.
    fn is_own(&mut self, value: Expr, ty: Ty, span: Span) -> Res<Expr> {
        // An option crosses as its value, and null is no more an option than it is an object.
        if let Some(held) = self.option_payload(ty).filter(|_| !self.crosses_whole(ty)) {
            return self.engine_is(value, held, span);
        }
        let mut setup = vec![];
        let value = self.hoist(value, &mut setup);
        let origin = self.origin_of(value.clone(), Recognition::Any);
        let origin = self.hoist(origin, &mut setup);
        let mut is_own = self.is(origin.clone(), ty, span)?;
        if self.holds_references(ty) || self.check_data(ty).is_ok() {
            let read = self.closure(&[], span, |ck, _| Ok(ck.read_data(value, ty)))?;
            let fits = self.helper("succeeds?*", [read], span);
            is_own = Expr::branch(self.is(origin, Ty::NIL, span)?, fits, is_own, Ty::BOOL, span);
        }
        Ok(after(setup, is_own))
    }
}
