//! `&mut`: a place as a value. It is the library's `Borrow`, a closure to read and one to write.

use turmeric_ir::{Expr, Ty};
use turmeric_syntax::Span;

use super::body::after;
use super::call::Arg;
use super::forms::Special;
use super::places::{Place, Store};
use crate::checker::{Checker, Res, malformed};

impl Checker<'_> {
    /// `&mut place`. Of a cell or another borrow, it is the place inside.
    pub(super) fn mutable_borrow(&mut self, form: Special) -> Res<Expr> {
        let ([target], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(&mut place)"));
        };
        let mut place = self.place(target)?;
        if self.is_borrow(place.read.ty) || self.cell_field(place.read.ty).is_some() {
            place = self.place_inside(place, span)?;
        }
        let Place { setup, read, store } = place;
        let reader = self.closure(&[], span, |_, _| Ok(read.clone()))?;
        let writer =
            self.closure(&[read.ty], span, |_, mut new| store.write(read, new.remove(0), span))?;
        let borrow =
            self.call_library("Borrow", vec![Arg::Done(reader), Arg::Done(writer)], span)?;
        Ok(after(setup, borrow))
    }

    pub(super) fn is_borrow(&mut self, ty: Ty) -> bool {
        self.library_args(ty, "Borrow").is_some()
    }

    /// What a borrow refers to. Any other value stays as it is.
    pub fn through_borrow(&mut self, value: Expr) -> Expr {
        if !self.is_borrow(value.ty) {
            return value;
        }
        let span = value.span;
        let read = self.call_library("borrow-read", vec![Arg::Done(value)], span);
        read.unwrap_or_else(|fault| self.fail(fault))
    }

    /// The place that a borrow refers to.
    pub(super) fn borrowed_place(&mut self, borrow: Place, span: Span) -> Res<Place> {
        let Place { mut setup, read, .. } = borrow;
        let borrow = self.hoist(read, &mut setup);
        let read = self.through_borrow(borrow.clone());
        let new = self.temporary(read.ty, false, span);
        let operands = vec![Arg::Done(borrow), Arg::Done(self.read(new, span))];
        let write = self.call_library("borrow-write!", operands, span)?;
        Ok(Place { setup, read, store: Store::Through(new, write) })
    }
}
