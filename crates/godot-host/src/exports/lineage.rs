//! Which element of a collection each dictionary or array in the engine's copy of it stands for.
//!
//! The script may hold an element elsewhere too. So a change to its dictionary must go to that very
//! element, wherever the dictionary has been moved to, and a new dictionary must leave it alone.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{Layout, Member, Part};
use turmeric_godot_ffi::containers::{self, address};
use turmeric_godot_ffi::{Shared, variant};
use turmeric_runtime::to_index;

use super::merging::Versions;
use super::parts;
use super::walking::{self, Holder, are_equal};
use crate::plain::{self, array, elements, entry};

/// Where the containers inside a copy were, in the order of [`walking::for_each_container`].
#[derive(Default)]
pub struct Marks(Vec<Mark>);

struct Mark {
    key: Shared<Variant>,
    /// An element is held, so that no new container can take its address.
    element: Option<Shared<Variant>>,
    inside: Marks,
}

impl Marks {
    pub fn of(copy: &Variant, part: &Part) -> Self {
        let is_collection = Holder::of(copy, part).is_some_and(|holder| holder.is_collection());
        let mut marks = Vec::new();
        walking::for_each_container(copy, part, |key, inner, part| {
            let element = is_collection.then(|| Shared(inner.clone()));
            marks.push(Mark { key: Shared(key.clone()), element, inside: Self::of(inner, part) });
        });
        Self(marks)
    }

    /// Whether no element has been moved, or replaced by an equal one.
    pub fn are_in_place(&self, copy: &Variant, part: &Part) -> bool {
        let (mut marks, mut are_in_place) = (self.0.iter(), true);
        walking::for_each_container(copy, part, |_, inner, part| {
            are_in_place &= marks.next().is_some_and(|mark| {
                mark.element.as_ref().is_none_or(|it| address(it) == address(inner))
                    && mark.inside.are_in_place(inner, part)
            });
        });
        are_in_place
    }

    /// How the field is to be made into `value`, in the form that `Loan::refill` of the engine API takes.
    pub fn plan(&self, versions: Versions, value: &Variant, part: &Part) -> Variant {
        if !part.is_copied() {
            return variant::nil();
        }
        if are_equal(versions.field, value, part) && self.are_in_place(versions.copy, part) {
            return true.to_variant();
        }
        let under = |key: Variant, part: &Part| {
            let mark = self.0.iter().find(|mark| containers::are_equal(&mark.key, &key));
            Self::plan_part(mark, versions, value, [&key; 2], part)
        };
        match part.layout() {
            Layout::Struct(members) => {
                array(members.iter().map(|Member { name, part: id, .. }| {
                    under(variant::from_text(name), &part.at(*id))
                }))
            }
            Layout::Tuple(members) => array(
                (0i64..).zip(members).map(|(at, it)| under(at.to_variant(), &part.at(it.part))),
            ),
            Layout::Sum(cases) => {
                match [versions.field, value].map(|whole| parts::split_case(whole, cases)) {
                    [Some((old, _)), Some((new, Some(payload)))] if old == new => {
                        let (key, held) =
                            (variant::from_text(&cases[new].name), cases[new].payload);
                        let plan = held.map(|held| under(key, &part.at(held)));
                        array([payload, plan.unwrap_or_default()])
                    }
                    _ => variant::nil(),
                }
            }
            Layout::Option(held) => {
                let held = part.at(*held);
                let is_bare = |it| !plain::is_null(it) && parts::wrapped(it, &held).is_none();
                match is_bare(versions.field) && is_bare(value) {
                    true => array([value.clone(), self.plan(versions, value, &held)]),
                    false => variant::nil(),
                }
            }
            Layout::List(element) if part.at(*element).is_copied() => {
                self.plan_elements(versions, value, &part.at(*element))
            }
            Layout::Map(_, values) if part.at(*values).is_copied() => {
                self.plan_entries(versions, value, &part.at(*values))
            }
            _ => variant::nil(),
        }
    }

    /// The keys are those of the part in the field, and in the copy and `value`.
    fn plan_part(
        mark: Option<&Mark>,
        versions: Versions,
        value: &Variant,
        [in_field, in_copy]: [&Variant; 2],
        part: &Part,
    ) -> Variant {
        // A field is missing only if its default could not be told, and then it keeps its value.
        let Some(value) = entry(value, in_copy) else { return true.to_variant() };
        let inner = |whole, key| entry(whole, key).unwrap_or_default();
        let versions = Versions {
            before: &inner(versions.before, in_field),
            copy: &inner(versions.copy, in_copy),
            expected: &inner(versions.expected, in_field),
            field: &inner(versions.field, in_field),
        };
        let none = Self::default();
        mark.map_or(&none, |mark| &mark.inside).plan(versions, &value, part)
    }

    fn by_address(&self) -> FxHashMap<usize, &Mark> {
        self.0.iter().filter_map(|mark| Some((address(mark.element.as_ref()?)?, mark))).collect()
    }

    fn plan_elements(&self, versions: Versions, value: &Variant, element: &Part) -> Variant {
        let [copy, field, items] = [versions.copy, versions.field, value].map(elements);
        let marks = self.by_address();
        // Otherwise the vector has been merged or refused, and its elements are where they were.
        let follows_copy = are_equal(versions.expected, versions.field, element)
            && containers::length(versions.before) == field.len() as i64
            && copy.len() == items.len();
        let step = |(index, item): (usize, &Variant)| {
            let mark = copy.get(index).and_then(|inner| marks.get(&address(inner)?)).copied();
            let marked = mark.map(|mark| to_index(variant::word(&mark.key) as i64));
            let stays = || {
                marked == Some(index)
                    || field.get(index).is_some_and(|old| are_equal(old, item, element))
            };
            let origin = if follows_copy { marked } else { stays().then_some(index) };
            let Some(origin) = origin.filter(|&origin| origin < field.len()) else {
                return variant::nil();
            };
            let [from, to] = [origin, index].map(|index| (index as i64).to_variant());
            if are_equal(&field[origin], item, element) {
                return from;
            }
            let inside = Self::plan_part(mark, versions, value, [&from, &to], element);
            array([from, inside])
        };
        array(items.iter().enumerate().map(step))
    }

    fn plan_entries(&self, versions: Versions, value: &Variant, values: &Part) -> Variant {
        let marks = self.by_address();
        let positions =
            elements(versions.field).into_iter().zip((0i64..).map(|at| at.to_variant()));
        let positions = plain::dictionary(positions);
        let step = |key: Variant| {
            let lent = entry(versions.copy, &key);
            let mark = lent.as_ref().and_then(|inner| marks.get(&address(inner)?)).copied();
            // An entry that the copy lacks has been added by the script.
            let origin = mark.map(|mark| &*mark.key).or(lent.is_none().then_some(&key))?;
            let position = entry(&positions, origin)?;
            Some(array([position, Self::plan_part(mark, versions, value, [origin, &key], values)]))
        };
        array(elements(value).into_iter().map(|key| step(key).unwrap_or_default()))
    }
}
