//! Makes and takes apart the plain data that stands for the [`Part`]s of a field.

use godot::prelude::*;
use turmeric_data::SOME;
use turmeric_engine_api::{
    Case, Declared, EngineType, Layout, Leaf, Limit, Member, Part, PartId, Property, VariantType,
};
use turmeric_godot_ffi::{containers, variant};

use super::defaults;
use crate::plain::{self, is_null, some_payload, tagged};
use crate::values::{self, Shape};

/// The value that a part of a property starts with: the declared defaults of its fields, the first
/// variant of a sum that does not hold itself, and otherwise zero.
pub fn default_of(property: &Property, part: &Part) -> Variant {
    Defaults { property, outer: Vec::new() }.of(part).unwrap_or_default()
}

/// The default that a field declares, unless only the running game can tell it.
pub fn declared_default(property: &Property, member: &Member) -> Option<Variant> {
    match member.default.as_ref()? {
        Declared::Constant(constant) => Some(values::constant(constant)),
        Declared::Computed(key) => defaults::computed(property, Some(*key)).map(values::constant),
    }
}

struct Defaults<'a> {
    property: &'a Property,
    outer: Vec<PartId>,
}

impl Defaults<'_> {
    /// `None` if the part would have to hold one that holds it.
    fn of(&mut self, part: &Part) -> Option<Variant> {
        if self.outer.contains(&part.id()) {
            return None;
        }
        self.outer.push(part.id());
        let value = self.made(part);
        self.outer.pop();
        value
    }

    fn made(&mut self, part: &Part) -> Option<Variant> {
        let mut value = Shape::of(part.engine_type()).zero();
        match part.layout() {
            Layout::Leaf(Leaf { limit: Some(Limit::Letter), .. }) => value = " ".to_variant(),
            Layout::Struct(members) => {
                for member in members {
                    let key = variant::from_text(&member.name);
                    variant::set_keyed(&mut value, &key, &self.member(part, member)?);
                }
            }
            Layout::Tuple(members) => {
                for member in members {
                    containers::push(&value, &self.member(part, member)?);
                }
            }
            Layout::Sum(cases) => {
                return cases.iter().find_map(|case| match case.payload {
                    Some(payload) => Some(join_case(case, Some(self.of(&part.at(payload))?))),
                    None => Some(join_case(case, None)),
                });
            }
            _ => {}
        }
        Some(value)
    }

    fn member(&mut self, holder: &Part, member: &Member) -> Option<Variant> {
        declared_default(self.property, member).or_else(|| self.of(&holder.at(member.part)))
    }
}

/// The index of a sum's variant and its payload, if the value has the form of one.
pub fn split_case(value: &Variant, cases: &[Case]) -> Option<(usize, Option<Variant>)> {
    let by_type = |test: &dyn Fn(EngineType) -> bool| {
        Some((cases.iter().position(|case| case.known_by.is_some_and(test))?, Some(value.clone())))
    };
    let by_name = || {
        let (name, payload) = tagged(value)?;
        Some((cases.iter().position(|case| case.name == name.as_str())?, payload))
    };
    let bare = || match is_null(value) {
        true => by_type(&|ty| ty == EngineType::Void)
            .or_else(|| by_type(&|ty| matches!(ty, EngineType::Object(_)))),
        false => by_type(&|ty| Shape::of(ty).is_type_of(value)),
    };
    // In a union, text is no name.
    match variant::has_type(value, VariantType::Dictionary) {
        true => by_name().or_else(bare),
        false => bare().or_else(by_name),
    }
}

pub fn join_case(case: &Case, payload: Option<Variant>) -> Variant {
    match payload {
        Some(payload) if case.is_bare => payload,
        Some(payload) => single_entry(&case.name, &payload),
        None => variant::from_text(&case.name),
    }
}

/// What an `Option` of `held` holds.
pub fn split_option(value: &Variant, held: &Part) -> Option<Variant> {
    (!is_null(value)).then(|| wrapped(value, held).unwrap_or_else(|| value.clone()))
}

pub fn join_option(payload: Option<Variant>, held: &Part) -> Variant {
    let is_mistakable =
        |value| is_null(value) && may_be_null(held) || wrapped(value, held).is_some();
    match &payload {
        Some(value) if is_mistakable(value) => single_entry(SOME, value),
        _ => payload.unwrap_or_default(),
    }
}

/// Whether a part can be null without meaning `None`, as a null object does.
fn may_be_null(part: &Part) -> bool {
    match part.layout() {
        Layout::Leaf(leaf) => matches!(leaf.ty, EngineType::Variant | EngineType::Void),
        Layout::Sum(cases) => cases.iter().any(|case| case.known_by == Some(EngineType::Void)),
        layout => matches!(layout, Layout::Option(_)),
    }
}

/// What an `Option` of `held` has under [`SOME`].
pub fn wrapped(value: &Variant, held: &Part) -> Option<Variant> {
    may_be_null(held).then(|| some_payload(value))?
}

fn single_entry(name: &str, value: &Variant) -> Variant {
    plain::dictionary([(variant::from_text(name), value.clone())])
}
