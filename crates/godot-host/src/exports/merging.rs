//! Carries the changes made to a copy of a field over to the field, which may have changed too.

use godot::prelude::*;
use turmeric_engine_api::{Member, Part, VariantType};
use turmeric_godot_ffi::{containers, variant};

use super::stored::{Flaw, key_step};
use super::walking::{Holder, are_equal};
use crate::plain::{self, elements, entry};

/// Four values of one stored form.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    /// What the copy held when its changes were last taken.
    pub before: &'a Variant,
    pub copy: &'a Variant,
    /// What the field holds unless something other than the copy has changed it.
    pub expected: &'a Variant,
    pub field: &'a Variant,
}

/// The field's value with the copy's changes. Where both have changed the copy is the later, since
/// each use of the field first takes what has been done to the copy.
pub fn merge(versions: Versions, part: &Part, flaws: &mut Vec<Flaw>) -> Variant {
    let Versions { before, copy, field, .. } = versions;
    if are_equal(copy, before, part) {
        return field.clone();
    }
    let [Some(old), Some(new), Some(present)] =
        [before, copy, field].map(|value| Holder::of(value, part))
    else {
        return copy.clone();
    };
    let merged = match (old, new, present) {
        (Holder::Struct(_), Holder::Struct(members), Holder::Struct(_)) => {
            Some(merge_structs(versions, part, members, flaws))
        }
        (Holder::List(_) | Holder::Set(_), Holder::List(_) | Holder::Set(_), _) => {
            merge_lists(versions, part)
        }
        (Holder::Map(_), Holder::Map(values), Holder::Map(_)) => {
            Some(merge_maps(versions, &part.at(values), flaws))
        }
        (Holder::Tuple(_), Holder::Tuple(members), Holder::Tuple(_)) => {
            let mut merged = containers::duplicate(copy);
            for (index, member) in (0i64..).zip(members) {
                let (key, step) = (index.to_variant(), || format!("[{index}]"));
                let value = merge_at(versions, &key, &part.at(member.part), flaws, step);
                value.map(|value| variant::set_keyed(&mut merged, &key, &value));
            }
            Some(merged)
        }
        (Holder::Tagged(old, _), Holder::Tagged(tag, payload), _) if old == tag => {
            let key = variant::from_text(tag);
            let value = merge_at(versions, &key, &part.at(payload), flaws, || format!(".{tag}"));
            value.map(|value| plain::dictionary([(key, value)]))
        }
        _ => Some(copy.clone()),
    };
    merged.unwrap_or_else(|| {
        let kind =
            if variant::has_type(copy, VariantType::Array) { "an array" } else { "a dictionary" };
        flaws.push(Flaw::new(format!(
            "was changed through {kind} that is out of date, since something else has changed it \
             too; read the property again"
        )));
        field.clone()
    })
}

/// Merges what the copy, its snapshot and the field hold under a key, if all of them have it.
fn merge_at(
    versions: Versions,
    key: &Variant,
    part: &Part,
    flaws: &mut Vec<Flaw>,
    step: impl Fn() -> String,
) -> Option<Variant> {
    let versions = Versions {
        before: &entry(versions.before, key)?,
        copy: &entry(versions.copy, key)?,
        expected: &entry(versions.expected, key).unwrap_or_default(),
        field: &entry(versions.field, key)?,
    };
    let known = flaws.len();
    let merged = merge(versions, part, flaws);
    Flaw::locate(&mut flaws[known..], step);
    Some(merged)
}

fn merge_structs(
    versions: Versions,
    part: &Part,
    members: &[Member],
    flaws: &mut Vec<Flaw>,
) -> Variant {
    let mut merged = containers::duplicate(versions.copy);
    for member in members {
        let (key, step) = (variant::from_text(&member.name), || format!(".{}", member.name));
        let mut value = merge_at(versions, &key, &part.at(member.part), flaws, step);
        if entry(versions.copy, &key).is_none() {
            let known = flaws.len();
            let removed = entry(versions.before, &key);
            flaws.extend(removed.map(|_| Flaw::new("is a field, which cannot be removed")));
            Flaw::locate(&mut flaws[known..], step);
            value = entry(versions.field, &key);
        }
        value.map(|value| variant::set_keyed(&mut merged, &key, &value));
    }
    merged
}

/// Each key is added, removed or changed by itself. The copy's come first, in its order.
fn merge_maps(versions: Versions, values: &Part, flaws: &mut Vec<Flaw>) -> Variant {
    let Versions { before, copy, field, .. } = versions;
    let kept = elements(copy).into_iter().filter_map(|key| {
        let changed = || {
            let old = entry(before, &key);
            entry(copy, &key).filter(|new| old.is_none_or(|old| !are_equal(&old, new, values)))
        };
        let value = merge_at(versions, &key, values, flaws, || key_step(&key)).or_else(changed)?;
        Some((key, value))
    });
    let is_new = |key: &Variant| entry(before, key).is_none() && entry(copy, key).is_none();
    let added = elements(field).into_iter().filter(is_new);
    plain::dictionary(kept.chain(added.filter_map(|key| Some((key.clone(), entry(field, &key)?)))))
}

/// Once something else has changed a vector, an index into the copy may mean another element. So
/// only appending carries over, and replacing elements that are still where they were.
fn merge_lists(
    Versions { before, copy, expected, field }: Versions,
    part: &Part,
) -> Option<Variant> {
    if are_equal(field, expected, part) {
        return Some(copy.clone());
    }
    let [before, copy, expected, mut items] = [before, copy, expected, field].map(elements);
    for (index, old) in before.iter().enumerate() {
        let new = copy.get(index)?;
        if !are_equal(old, new, part) {
            let expected = expected.get(index).filter(|_| expected.len() == before.len())?;
            let item = items.get_mut(index).filter(|_| copy.len() == before.len());
            *item.filter(|item| are_equal(item, expected, part))? = new.clone();
        }
    }
    items.extend_from_slice(&copy[before.len()..]);
    Some(plain::array(items))
}
