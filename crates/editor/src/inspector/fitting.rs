//! Whether a value, stored or pasted, is one of a part's type.

use godot::prelude::*;
use turmeric_engine_api::{ENGINE_DEPTH, Layout, Leaf, Limit, Property};
use turmeric_godot_host::exports::parts;
use turmeric_godot_host::plain;
use turmeric_godot_host::values::{Shape, describe};

use super::place::{self, Place};
use super::remote;

/// Why a value does not have the form of its type, whatever its parts are like.
pub fn misfit(place: &Place) -> Option<String> {
    let value = &place.value;
    let is = |kind| value.get_type() == kind;
    let fits = match place.part.layout() {
        Layout::Leaf(leaf) => return leaf_misfit(place, leaf),
        Layout::Option(_) => match place::leaf_of(&place.part) {
            Some(leaf) => return leaf_misfit(place, &leaf),
            None => true,
        },
        Layout::Struct(_) | Layout::Map(..) => is(VariantType::DICTIONARY),
        Layout::List(_) | Layout::Set(_) => is(VariantType::ARRAY),
        Layout::Tuple(members) => is(VariantType::ARRAY) && place.len() == members.len(),
        Layout::Sum(cases) => match (parts::split_case(value, cases), plain::tagged(value)) {
            (Some((index, payload)), _) if cases[index].payload.is_some() != payload.is_some() => {
                return Some(format!("these are not the fields of `{}`", cases[index].name));
            }
            (None, Some((name, _))) => {
                return Some(format!("{} has no variant `{name}`", place.part.title()));
            }
            (found, _) => found.is_some(),
        },
    };
    (!fits).then(|| expected(place))
}

fn expected(place: &Place) -> String {
    format!("expected {}, but the value is {}", place.part.title(), describe(&place.value))
}

fn leaf_misfit(place: &Place, leaf: &Leaf) -> Option<String> {
    let Some(value) = converted(&place.value, leaf) else {
        return remote::object_id(&place.value).is_none().then(|| expected(place));
    };
    match leaf.limit? {
        Limit::Narrow { least, greatest } => (!(least..=greatest).contains(&value.try_to().ok()?))
            .then(|| format!("{} holds {least} to {greatest}, not {value}", place.part.title())),
        Limit::Letter => (value.stringify().len() != 1).then(|| "expected one character".into()),
    }
}

/// A value as an export of a leaf's type would take it: an `int` for a `float`, for instance.
pub fn converted(value: &Variant, leaf: &Leaf) -> Option<Variant> {
    Some(Shape::of(leaf.ty).fit(value).ok()?.unwrap_or_else(|| value.clone()))
}

/// The first thing wrong with a value at any depth, and where it is.
pub fn flaw(property: &Property, place: &Place) -> Option<String> {
    if let Some(cause) = misfit(place).or_else(|| own_flaw(place)) {
        return Some(format!("{}: {cause}", place.name));
    }
    place.parts(property).find_map(|part| flaw(property, &part))
}

fn own_flaw(place: &Place) -> Option<String> {
    match place.part.layout() {
        _ if place.path.len() > ENGINE_DEPTH => Some("the value is nested too deeply".into()),
        Layout::Struct(members) => {
            let title = place.part.title();
            let stray =
                place.strays().first().map(|(key, _)| format!("{title} has no field `{key}`"));
            let mut required = members.iter().filter(|member| {
                member.default.is_none()
                    && !matches!(place.part.at(member.part).layout(), Layout::Option(_))
            });
            let missing = required.find(|member| !place::has_member(&place.value, member));
            stray.or_else(|| Some(format!("the field `{}` is missing", missing?.name)))
        }
        Layout::Set(_) => {
            let distinct = plain::dictionary(place::entries(&place.value));
            (place::entries(&distinct).len() < place.len()).then(|| "an element comes twice".into())
        }
        _ => None,
    }
}
