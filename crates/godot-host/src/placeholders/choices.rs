//! The values that a placeholder holds: what the designer chose, and what is shown for it.
//!
//! A choice is kept exactly as it was given, and converted each time that it is read. The script
//! passes through many forms while it is typed, and none of them can spoil or drop a value.

use godot::prelude::*;
use turmeric_engine_api::{Element, EngineType, Layout, Leaf, Part, Property, VariantType};
use turmeric_godot_ffi::Shared;
use turmeric_godot_ffi::{containers, variant};

use crate::exports::stored::{self, Flaw, Purpose};
use crate::exports::walking::are_equal;
use crate::exports::{defaults, parts};
use crate::values;

/// What a placeholder knows of one property.
#[derive(Clone, Default)]
pub struct Choice {
    chosen: Option<Shared<Variant>>,
    /// The container that was last given out and its twin, to tell whether a tool has changed it.
    shown: Option<(Shared<[Variant; 2]>, Part)>,
    /// The type that the choice has been reported not to fit.
    refused_by: Option<Part>,
}

impl Choice {
    pub fn of(value: &Variant) -> Self {
        Self { chosen: Some(Shared(value.clone())), ..Self::default() }
    }

    /// What assigning a value to an export leaves. The inspector reverts an export, and undoes its
    /// first change, by assigning the default, or null if that is unknown. It then follows the
    /// script again.
    pub fn assigned(&self, value: &Variant, property: &Property) -> Self {
        let is_null = |value: &Variant| {
            matches!(variant::type_of(value), VariantType::Nil | VariantType::Object)
                && variant::word(value) == 0
        };
        let holds_null = matches!(property.ty, EngineType::Variant | EngineType::Object(_))
            && !matches!(property.whole.layout(), Layout::Sum(all) if parts::split_case(value, all).is_none());
        let reverts = match default(property) {
            _ if is_null(value) && !holds_null => true,
            Some(default) => {
                are_equal(value, &default, &property.whole) || is_null(value) && is_null(&default)
            }
            None => is_null(value) && self.chosen().is_some_and(|chosen| !is_null(chosen)),
        };
        if reverts { Self::default() } else { Self::of(value) }
    }

    pub fn chosen(&self) -> Option<&Variant> {
        match &self.shown {
            Some((Shared([given, twin]), form)) if !are_equal(given, twin, form) => Some(given),
            _ => self.chosen.as_deref(),
        }
    }

    /// The export's value, which is null if it has neither a choice nor a known default. A choice
    /// that does not fit is given as it is, so that it is still saved, and its flaws come once.
    pub fn read(&mut self, property: &Property) -> (Variant, Vec<Flaw>) {
        self.chosen = self.chosen().cloned().map(Shared);
        let (value, mut flaws) = self.value(property);
        if flaws.is_empty()
            || self.refused_by.replace(property.whole.clone()).as_ref() == Some(&property.whole)
        {
            flaws.clear();
        }
        let ty = variant::type_of(&value);
        if ty < VariantType::Dictionary {
            self.shown = None;
            return (value, flaws);
        }
        let is_current = |[given, twin]: &[Variant; 2]| {
            are_equal(given, twin, &property.whole)
                && are_equal(twin, &value, &property.whole)
                && (ty > VariantType::Array || containers::same_typed(twin, &value))
        };
        let shown = self.shown.take().map(|(shown, _)| shown.0).filter(is_current);
        let shown = shown.unwrap_or_else(|| [value, self.value(property).0]);
        (self.shown.insert((Shared(shown), property.whole.clone())).0[0].clone(), flaws)
    }

    fn value(&self, property: &Property) -> (Variant, Vec<Flaw>) {
        let Some(Shared(chosen)) = &self.chosen else {
            return (default(property).unwrap_or_default(), Vec::new());
        };
        let form = (property, &property.whole);
        let (mut fitted, findings) = stored::fit(chosen, form, None, Purpose::Keep);
        if !findings.misfits.is_empty() {
            // An object's script may be broken or still loading, so its class cannot be judged.
            let is_sure = !property.whole.leaves().any(names_a_script);
            return (chosen.clone(), if is_sure { findings.misfits } else { Vec::new() });
        }
        if findings.wants_default(&property.whole) {
            fitted = match default(property) {
                Some(default) => stored::fit(chosen, form, Some(&default), Purpose::Keep).0,
                None => chosen.clone(),
            };
        }
        (fitted, Vec::new())
    }
}

fn default(property: &Property) -> Option<Variant> {
    defaults::of(property).as_ref().map(values::constant)
}

fn names_a_script(leaf: &Leaf) -> bool {
    leaf.elements().iter().any(|it| matches!(it, Element::Object(of) if of.script.is_some()))
}
