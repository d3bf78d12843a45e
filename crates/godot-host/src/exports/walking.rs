//! The containers that stand for the parts of a field: finding them, and copying them.

use godot::prelude::*;
use turmeric_data::SOME;
use turmeric_engine_api::{ENGINE_DEPTH, Layout, Member, Part, PartId, VariantType};
use turmeric_godot_ffi::{containers, variant};

use super::parts;
use crate::plain::{self, elements};

/// What a container stands for.
pub enum Holder<'a> {
    Struct(&'a [Member]),
    Tuple(&'a [Member]),
    List(PartId),
    Set(PartId),
    /// With these values.
    Map(PartId),
    /// A variant's payload, or a wrapped option's, under this key.
    Tagged(&'a str, PartId),
}

impl<'a> Holder<'a> {
    /// `None` unless the value is a container that stands for the part.
    pub fn of(value: &Variant, part: &'a Part) -> Option<Self> {
        containers::address(value)?;
        let mut layout = part.layout();
        // An opaque type can be an option of itself.
        for _ in 0..ENGINE_DEPTH {
            let &Layout::Option(held) = layout else { break };
            if parts::wrapped(value, &part.at(held)).is_some() {
                return Some(Self::Tagged(SOME, held));
            }
            layout = part.layout_at(held);
        }
        Some(match (layout, variant::has_type(value, VariantType::Array)) {
            (Layout::Struct(members), false) => Self::Struct(members),
            (Layout::Map(_, values), false) => Self::Map(*values),
            (Layout::Sum(cases), false) => {
                let (name, _) = plain::tagged(value)?;
                let case = cases.iter().find(|case| case.name == name.as_str())?;
                Self::Tagged(&case.name, case.payload?)
            }
            (Layout::Tuple(members), true) => Self::Tuple(members),
            (Layout::List(element), true) => Self::List(*element),
            (Layout::Set(element), true) => Self::Set(*element),
            _ => return None,
        })
    }

    /// Whether what it holds can be moved from one key to another.
    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }
}

/// Visits the containers directly inside one that themselves stand for parts, each with its key.
pub fn for_each_container(
    value: &Variant,
    part: &Part,
    mut visit: impl FnMut(&Variant, &Variant, &Part),
) {
    let copied = |id| Some(part.at(id)).filter(Part::is_copied);
    let mut visit = |key: Variant, part: &Part| {
        let inner = variant::get_keyed(value, &key).filter(|it| Holder::of(it, part).is_some());
        inner.inspect(|inner| visit(&key, inner, part));
    };
    match Holder::of(value, part) {
        Some(Holder::Struct(members)) => members.iter().for_each(|member| {
            copied(member.part).inspect(|part| visit(variant::from_text(&member.name), part));
        }),
        Some(Holder::Tuple(members)) => (0i64..).zip(members).for_each(|(index, member)| {
            copied(member.part).inspect(|part| visit(index.to_variant(), part));
        }),
        Some(Holder::List(element) | Holder::Set(element)) => {
            if let Some(element) = copied(element) {
                (0..containers::length(value)).for_each(|at| visit(at.to_variant(), &element));
            }
        }
        Some(Holder::Map(values)) => {
            if let Some(values) = copied(values) {
                elements(value).into_iter().for_each(|key| visit(key, &values));
            }
        }
        Some(Holder::Tagged(tag, payload)) => {
            copied(payload).inspect(|part| visit(variant::from_text(tag), part));
        }
        None => {}
    }
}

/// A copy of the containers that stand for parts, sharing everything else.
pub fn copy(value: &Variant, part: &Part) -> Variant {
    if Holder::of(value, part).is_none() {
        return value.clone();
    }
    let mut copied = containers::duplicate(value);
    for_each_container(value, part, |key, inner, part| {
        variant::set_keyed(&mut copied, key, &copy(inner, part));
    });
    copied
}

/// Whether the containers that stand for parts lie too deep for the engine, or hold themselves.
/// No other walk of a value may come before this one.
pub fn is_too_deep(value: &Variant, part: &Part) -> bool {
    fn exceeds(value: &Variant, part: &Part, depth: usize) -> bool {
        let mut found = depth >= ENGINE_DEPTH;
        if !found {
            for_each_container(value, part, |_, inner, part| {
                found = found || exceeds(inner, part, depth + 1)
            });
        }
        found
    }
    part.may_be_deep() && exceeds(value, part, 0)
}

/// Whether two values of a part are equal. The engine's own comparison counts each level twice, and
/// so gives up at half the depth that its files can hold.
pub fn are_equal(first: &Variant, second: &Variant, part: &Part) -> bool {
    if part.may_be_deep() {
        containers::have_equal_parts(first, second, false, 0)
    } else {
        containers::are_equal(first, second)
    }
}
