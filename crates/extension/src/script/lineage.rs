//! Which element of a vector each dictionary or array in the engine's copy of it stands for.
//!
//! The script may hold an element elsewhere too. So a change to its dictionary must go to that very
//! element, wherever the dictionary has been moved to, and a new dictionary must leave it alone.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{Name, Stored, VariantType};

use super::merging::Versions;
use super::stored;
use crate::engine::containers::{self, address, are_equal};
use crate::engine::{Shared, variant};

/// Where the containers inside a copy were, in the order of [`stored::for_each_container`].
#[derive(Default)]
pub struct Marks(Vec<Mark>);

struct Mark {
    key: Shared<Variant>,
    /// An element is held, so that no new container can take its address.
    element: Option<Shared<Variant>>,
    inside: Marks,
}

impl Marks {
    pub fn of(copy: &Variant, stored: &Stored) -> Self {
        let (mut marks, is_list) = (Vec::new(), matches!(stored, Stored::List(_)));
        stored::for_each_container(copy, stored, |key, part, stored| {
            let element = is_list.then(|| Shared(part.clone()));
            marks.push(Mark { key: Shared(key.clone()), element, inside: Self::of(part, stored) });
        });
        Self(marks)
    }

    /// Whether no element has been moved, or replaced by an equal one.
    pub fn are_in_place(&self, copy: &Variant, stored: &Stored) -> bool {
        let (mut marks, mut are_in_place) = (self.0.iter(), true);
        stored::for_each_container(copy, stored, |_, part, stored| {
            are_in_place &= marks.next().is_some_and(|mark| {
                mark.element.as_ref().is_none_or(|it| address(it) == address(part))
                    && mark.inside.are_in_place(part, stored)
            });
        });
        are_in_place
    }

    /// How the field is to be made into `value`, in the form that `Loan::refill` of the engine API takes.
    pub fn plan(&self, versions: Versions, value: &Variant, stored: &Stored) -> Variant {
        match stored {
            Stored::Struct(fields) => {
                let plan = |(name, stored): &(Name, Stored)| {
                    let key = variant::from_text(name);
                    let mark = self.0.iter().find(|mark| are_equal(&mark.key, &key));
                    Self::plan_part(mark, &versions, value, [&key; 2], stored)
                };
                array(fields.iter().map(plan))
            }
            Stored::List(element) if element.is_copied() => {
                self.plan_elements(&versions, value, element)
            }
            _ => variant::nil(),
        }
    }

    /// The keys are those of the part in the field, and in the copy and `value`.
    fn plan_part(
        mark: Option<&Mark>,
        versions: &Versions,
        value: &Variant,
        [in_field, in_copy]: [&Variant; 2],
        stored: &Stored,
    ) -> Variant {
        if !stored.is_copied() {
            return variant::nil();
        }
        let part = |whole, key| stored::part(whole, key).unwrap_or_default();
        let versions = Versions {
            before: &part(versions.before, in_field),
            copy: &part(versions.copy, in_copy),
            expected: &part(versions.expected, in_field),
            field: &part(versions.field, in_field),
        };
        let none = Self::default();
        mark.map_or(&none, |mark| &mark.inside).plan(versions, &part(value, in_copy), stored)
    }

    fn plan_elements(&self, versions: &Versions, value: &Variant, element: &Stored) -> Variant {
        let [copy, field, items] = [versions.copy, versions.field, value].map(stored::elements);
        let marks: FxHashMap<usize, &Mark> = self
            .0
            .iter()
            .filter_map(|mark| Some((address(mark.element.as_ref()?)?, mark)))
            .collect();
        // Otherwise the vector has been merged or refused, and its elements are where they were.
        let follows_copy = are_equal(versions.expected, versions.field)
            && containers::length(versions.before) as usize == field.len()
            && copy.len() == items.len();
        let step = |(index, item): (usize, &Variant)| {
            let mark = copy.get(index).and_then(|part| marks.get(&address(part)?)).copied();
            let marked = mark.map(|mark| variant::word(&mark.key) as usize);
            let stays = || {
                marked == Some(index) || field.get(index).is_some_and(|old| are_equal(old, item))
            };
            let origin = if follows_copy { marked } else { stays().then_some(index) };
            let Some(origin) = origin.filter(|&origin| origin < field.len()) else {
                return variant::nil();
            };
            let [from, to] = [origin, index].map(|index| (index as i64).to_variant());
            if are_equal(&field[origin], item) {
                return from;
            }
            let inside = Self::plan_part(mark, versions, value, [&from, &to], element);
            array([from, inside].into_iter())
        };
        array(items.iter().enumerate().map(step))
    }
}

fn array(items: impl Iterator<Item = Variant>) -> Variant {
    let array = variant::empty(VariantType::Array);
    for item in items {
        containers::push(&array, &item);
    }
    array
}
