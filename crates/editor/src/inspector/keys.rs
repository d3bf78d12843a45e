//! Finds a key that a map or a set does not have yet.

use godot::prelude::*;
use godot::register::info::PropertyHint;
use turmeric_engine_api::{Layout, Leaf, Limit, Part, Property};
use turmeric_godot_ffi::variant::{self, get_keyed, set_keyed};
use turmeric_godot_host::exports::parts;
use turmeric_godot_host::plain;

use super::{defaults, place};

/// `None` if every key that could be made up is taken.
pub fn fresh(property: &Property, key: &Part, collection: &Variant) -> Option<Variant> {
    let taken = place::entries(collection);
    // One more than could all be taken, and another in case the default comes twice.
    let candidates = (0..taken.len() + 2).map_while(|n| nth(property, key, n));
    let taken = plain::dictionary(taken);
    candidates.into_iter().find(|key| get_keyed(&taken, key).is_none())
}

/// Counts through some values of a type.
fn nth(property: &Property, part: &Part, n: usize) -> Option<Variant> {
    let mut value = parts::default_of(property, part);
    let varies = |id| nth(property, &part.at(id), 1).is_some();
    match part.layout() {
        Layout::Leaf(leaf) => return nth_leaf(leaf, value, n),
        Layout::Sum(cases) if n < cases.len() => {
            value = defaults::default_of_case(property, part, &cases[n]);
        }
        _ if n == 0 => {}
        Layout::Sum(cases) => {
            let mut holders = cases.iter().filter_map(|case| Some((case, case.payload?)));
            // Counting down ends the search in a sum that holds itself.
            let rest = (n + 1).saturating_sub(cases.len().max(2));
            let (case, payload) =
                holders.find_map(|(case, id)| Some((case, nth(property, &part.at(id), rest)?)))?;
            value = parts::join_case(case, Some(payload));
        }
        Layout::Option(held) => {
            let held = part.at(*held);
            value = parts::join_option(Some(nth(property, &held, n - 1)?), &held);
        }
        Layout::Struct(members) | Layout::Tuple(members) => {
            let index = members.iter().position(|member| varies(member.part))?;
            let key = match part.layout() {
                Layout::Struct(_) => variant::from_text(&members[index].name),
                _ => (index as i64).to_variant(),
            };
            set_keyed(&mut value, &key, &nth(property, &part.at(members[index].part), n)?);
        }
        Layout::List(element) | Layout::Set(element) => {
            value = varray![&nth(property, &part.at(*element), n - 1)?].to_variant();
        }
        Layout::Map(..) => return None,
    }
    Some(value)
}

fn nth_leaf(leaf: &Leaf, mut value: Variant, n: usize) -> Option<Variant> {
    let (kind, number) = (leaf.ty.variant_type(), n as i64);
    let is_text = matches!(
        value.get_type(),
        VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH
    );
    let made = match (leaf.limit, value.get_type()) {
        _ if leaf.hint == PropertyHint::ENUM.ord() as u32 => {
            let choice = leaf.hint_string.split(',').nth(n)?;
            let given = choice.rsplit_once(':').and_then(|(_, given)| given.parse::<i64>().ok());
            if is_text { choice.to_variant() } else { given.unwrap_or(number).to_variant() }
        }
        (Some(Limit::Letter), _) => ('a'..).nth(n)?.to_string().to_variant(),
        (Some(Limit::Narrow { greatest, .. }), _) if number > greatest => return None,
        _ if is_text => format!("key{}", n + 1).to_variant(),
        (_, VariantType::BOOL) => (n < 2).then(|| (n == 1).to_variant())?,
        (_, VariantType::INT | VariantType::FLOAT) => number.to_variant(),
        _ if n == 0 => return Some(value),
        (_, VariantType::COLOR) => {
            Color::from_u32_rgba((n as u32) << 8 | 255, ColorChannelOrder::RGBA).to_variant()
        }
        _ => {
            let is_vector = variant::set_named(&mut value, &"x".into(), &number.to_variant());
            return is_vector.then_some(value);
        }
    };
    variant::convert(&made, kind)
}
