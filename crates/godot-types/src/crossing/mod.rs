//! Turmeric's own values on their way to the engine, and back.
//!
//! A struct, a sum or a collection becomes plain data, so that nothing is lost wherever the engine
//! then puts it. The extension remembers the value that each container of data was made from, and
//! so a vector that comes back is the same vector.
//!
//! The conversions are the methods of the library's class `Crossing*`, whose bodies are written
//! here once a type is known. The checker asks only for `to-variant*`, which is right everywhere.
//! `routes` then looks at where each value is going, and chooses a better way or refuses it.

pub(crate) mod arguments;
pub(crate) mod incoming;
pub(crate) mod outgoing;
pub(crate) mod routes;

pub(crate) use arguments::{FROM_ARGUMENT, Reception};
use easy_ext::ext;
pub(crate) use incoming::Source;
pub(crate) use outgoing::Way;
use turmeric_compiler::check::data::Obstacle;
use turmeric_compiler::checker::Checker;
use turmeric_engine_api::{Action, EngineType, HostOp};
use turmeric_ir::{Expr, Ty, TyKind};

use super::host::{operation, relabel};
use crate::prelude::*;

#[ext(CrossingExt)]
pub(crate) impl Checker<'_> {
    /// Whether this is one of Turmeric's own types, of which a copy in plain data would not do as
    /// well as the value: it has a part that its holders share, or one that is not data.
    fn needs_reference(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        self.holds_references(ty)
            || self.has_own_data(ty) && (self.has_shared_part(ty) || self.check_data(ty).is_err())
    }

    /// Whether a type's values can be made data and read back, so far as the type is known.
    fn check_data(&mut self, ty: Ty) -> Result<(), Obstacle> {
        self.data_schema(ty)?;
        // Reading would make a second value to drop, which is just what keeps it out of files.
        if self.has_part(ty, Self::is_guarded) { self.check_storable(ty) } else { Ok(()) }
    }

    /// Whether a type's values go to another process in the form that they have in a file.
    fn is_sent_as_stored(&mut self, ty: Ty) -> bool {
        (self.has_own_data(ty) || self.hides_objects(ty)) && self.check_storable(ty).is_ok()
    }

    /// Whether this is an engine container of Turmeric's values, such as an `(Array Item)`, with
    /// objects in their data.
    fn hides_objects(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        self.container(ty).is_some()
            && !self.types.is_open(ty)
            && self.has_part(ty, Self::is_opaque)
            && self.has_part(ty, |ck, part| ck.as_object(part).is_some())
    }

    /// Whether the engine has no type that says all that this one does.
    fn has_own_data(&mut self, ty: Ty) -> bool {
        self.is_opaque(ty) || self.holds_references(ty) || self.is_own_union(ty)
    }

    /// Whether this is a union, or an option of one, whose members the engine's types may not tell
    /// apart. Where its data may be saved, that names the member.
    fn is_own_union(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        let ty = self.option_payload(ty).unwrap_or(ty);
        let TyKind::Union(members) = self.types.kind(ty).clone() else { return false };
        members.iter().any(|&member| !self.passes_as_it_is(member))
    }

    /// Whether this is an engine container, such as an `(Array Door)`, that holds its elements in
    /// parcels. Only Turmeric code that knows its type may see it.
    fn holds_references(&mut self, ty: Ty) -> bool {
        self.container(ty).is_some_and(|found| {
            self.needs_reference(found.key) || self.needs_reference(found.element)
        })
    }

    /// The same, or the type's variables may make it so.
    fn may_hold_references(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        self.container(ty).is_some() && self.types.is_open(ty) || self.holds_references(ty)
    }

    /// Whether values of a type go from one Turmeric function to another in parcels.
    fn takes_parcels(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        let held = self.option_payload(ty);
        matches!(self.types.kind(ty), TyKind::Any | TyKind::Union(_))
            || self.is_opaque(ty)
            || self.holds_references(ty)
            || held.is_some_and(|held| self.takes_parcels(held))
    }

    /// The engine type of a function's parameter or result.
    fn passing_type(&mut self, ty: Ty) -> EngineType {
        if self.takes_parcels(ty) { EngineType::Parcel } else { self.crossing_type(ty) }
    }

    /// A function's result as its [`Self::passing_type`].
    fn passed(&mut self, value: Expr) -> Expr {
        if self.takes_parcels(value.ty) { self.parcel_of(value) } else { self.crossing(value) }
    }

    /// One of Turmeric's own values as an [`EngineType::Parcel`], which [`Self::unpack`] takes back.
    fn parcel_of(&mut self, value: Expr) -> Expr {
        self.sent(value, Way::Parcel)
    }

    /// Whether the engine can call a function with this type as it stands.
    fn passes_as_it_is(&mut self, ty: Ty) -> bool {
        self.is_exact(ty) && !self.holds_references(ty)
    }

    /// An engine container as a Variant that shares it, with any parcels that it holds.
    fn container_variant(&mut self, container: Expr) -> Expr {
        let variant = self.variant_type();
        if self.is_dynamic(container.ty) {
            relabel(container, variant)
        } else {
            self.checked(container, variant)
        }
    }

    /// Whether a closed type's values are made data whole. An option is otherwise its value or null,
    /// which cannot tell `(Some (None))` from `(None)`.
    fn crosses_whole(&mut self, ty: Ty) -> bool {
        match self.option_payload(ty) {
            Some(held) => self.option_payload(held).is_some(),
            None => self.is_opaque(ty) || self.holds_references(ty),
        }
    }

    /// A parcel as its data. Any other Variant stays as it is.
    fn opened(&mut self, value: Expr) -> Expr {
        let (params, span) = (vec![EngineType::Parcel], value.span);
        let op = HostOp { action: Action::Convert, params, result: EngineType::Variant };
        operation(op, vec![value], self.variant_type(), span)
    }
}
