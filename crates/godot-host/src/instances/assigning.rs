//! The engine's assignment of a field, for code or for a file.
//!
//! A wrong value from code is refused whole. Of one from a file the export takes what fits, and
//! [`super::unfit`] keeps it to be saved again.

use std::cell::LazyCell;

use godot::prelude::*;
use turmeric_engine_api::{EngineType, Layout, Leaf, VariantType};
use turmeric_godot_ffi::variant;

use super::active::Active;
use super::fields::write_field;
use crate::crossing::parcel;
use crate::exports::defaults;
use crate::exports::stored::{self, Flaw, Purpose};
use crate::values::{self, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Code or a loader: the engine does not say.
    Unknown,
    Stored,
    /// Stored, and not for a `:set` method to see: it lacks some nodes yet, or a reload carries it.
    Raw,
}

/// Why a field has not taken a value.
enum Refusal {
    /// It is of another type altogether, which the engine reports to code.
    Type,
    Parts(Vec<Flaw>),
}

impl Active {
    /// False if the value is not of the field's type.
    pub(super) fn write(&self, index: usize, value: &Variant, source: Source) -> bool {
        let property = &self.version.class.properties[index];
        // A scene may have stored a button, and then it is empty.
        if property.is_button && *value == variant::empty(VariantType::Callable) {
            return true;
        }
        self.follow_retired();
        let turn = self.note_write(index, value);
        // Null is what a scene has for an export whose value the editor did not know.
        let is_stored = LazyCell::new(|| {
            property.exported
                && !value.is_nil()
                && (source != Source::Unknown || self.is_stored(index, value, turn))
        });
        let outcome = self.write_whole(index, value, source, || *is_stored);
        match &outcome {
            Ok(()) => self.forget_stored(property),
            Err(_) if *is_stored => self.write_what_fits(index, value, source),
            Err(Refusal::Parts(flaws)) => self.report(property, flaws),
            Err(Refusal::Type) => {}
        }
        self.follow_retired();
        !matches!(outcome, Err(Refusal::Type))
    }

    fn write_whole(
        &self,
        index: usize,
        value: &Variant,
        source: Source,
        is_stored: impl Fn() -> bool,
    ) -> Result<(), Refusal> {
        let property = &self.version.class.properties[index];
        let fits = match (property.setter, property.whole.layout()) {
            _ if let Some([_, setter]) = property.parcel_accessors
                && parcel::stands_for_value(value) =>
            {
                self.end_loans(index, None);
                self.pass_to(
                    self.version.code.function(setter),
                    Shape::of(EngineType::Parcel),
                    value,
                )
            }
            (None, _) | (_, Layout::Leaf(Leaf { limit: None, .. })) => {
                self.write_fitted(index, value, source)
            }
            _ => {
                let (given, ty) = (variant::type_of(value), property.ty);
                (ty == EngineType::Variant || variant::can_convert(given, ty.variant_type()))
                    && self.write_fitted(index, &self.admit(index, value, is_stored)?, source)
            }
        };
        fits.then_some(()).ok_or(Refusal::Type)
    }

    /// Makes ready to assign a value that has parts or limits, and gives it as the field needs it. A
    /// field that a dictionary lacks takes its own default, or else its value in the export's.
    fn admit(
        &self,
        index: usize,
        value: &Variant,
        is_stored: impl Fn() -> bool,
    ) -> Result<Variant, Refusal> {
        let property = &self.version.class.properties[index];
        let form = (property, &property.whole);
        let (fitted, findings) = stored::fit(value, form, None, Purpose::Assign);
        if !findings.misfits.is_empty() {
            return Err(Refusal::Parts(findings.misfits));
        }
        // In a file, such a key is that of a field which has been removed since.
        if property.exported && !findings.strays.is_empty() && !is_stored() {
            return Err(Refusal::Parts(findings.strays));
        }
        if property.loan.is_some() {
            self.end_loans(index, Some(value));
        }
        Ok(match findings.wants_default(&property.whole) {
            true => stored::fit(value, form, self.default_of(index).as_ref(), Purpose::Assign).0,
            false => fitted,
        })
    }

    fn write_what_fits(&self, index: usize, value: &Variant, source: Source) {
        let property = &self.version.class.properties[index];
        let (form, default) = ((property, &property.whole), self.default_of(index));
        let (fitted, mut findings) = stored::fit(value, form, default.as_ref(), Purpose::Load);
        if !findings.misfits.iter().any(Flaw::is_of_whole) {
            self.end_loans(index, None);
            self.write_fitted(index, &fitted, source);
        }
        findings.misfits.append(&mut findings.strays);
        self.keep_stored(index, value, &findings.misfits);
    }

    /// While an object is loaded, it still has the default that only its initialiser knew.
    fn default_of(&self, index: usize) -> Option<Variant> {
        let known = defaults::of(&self.version.class.properties[index]);
        known.as_ref().map(values::constant).or_else(|| self.read_raw(&self.version, index))
    }

    /// False if the value does not fit after all.
    fn write_fitted(&self, index: usize, value: &Variant, source: Source) -> bool {
        match self.version.class.properties[index].setter {
            None => write_field(&self.version, index, &self.state, value),
            Some(_) if source == Source::Raw => self.write_raw(&self.version, index, value),
            Some(setter) => {
                self.ask_for_reviews(index);
                self.pass_to(self.version.code.function(setter), self.version.shapes[index], value)
            }
        }
    }
}
