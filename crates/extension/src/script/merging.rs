//! Carries the changes made to a copy of a field over to the field, which may have changed too.

use godot::prelude::*;
use turmeric_engine_api::Stored;

use super::stored::{self, Flaw};
use crate::engine::containers::are_equal;
use crate::engine::variant;

/// Four values of one stored form.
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
pub fn merge(versions: Versions, stored: &Stored, flaws: &mut Vec<Flaw>) -> Variant {
    let Versions { before, copy, expected, field } = versions;
    if are_equal(copy, before) {
        return field.clone();
    }
    if ![before, copy, field].iter().all(|value| stored::is_container_of(value, stored)) {
        return copy.clone();
    }
    let Stored::Struct(fields) = stored else {
        return merge_lists(versions).unwrap_or_else(|| {
            flaws.push(Flaw::new(
                "was changed through an array that is out of date, since something else has \
                 changed it too; read the property again",
            ));
            field.clone()
        });
    };
    let mut merged = stored::copy(copy, stored);
    for (name, stored) in fields {
        let known = flaws.len();
        let value = match [before, copy, field].map(|entries| stored::field(entries, name)) {
            [Some(before), Some(copy), Some(field)] => {
                let expected = &stored::field(expected, name).unwrap_or_default();
                let versions = Versions { before: &before, copy: &copy, expected, field: &field };
                merge(versions, stored, flaws)
            }
            [before, None, field] => {
                flaws.extend(before.map(|_| Flaw::new("is a field, which cannot be removed")));
                field.unwrap_or_default()
            }
            [_, Some(copy), _] => copy,
        };
        Flaw::locate(&mut flaws[known..], || format!(".{name}"));
        variant::set_keyed(&mut merged, &variant::from_text(name), &value);
    }
    merged
}

/// Once something else has changed a vector, an index into the copy may mean another element. So
/// only appending carries over, and replacing elements that are still where they were.
fn merge_lists(Versions { before, copy, expected, field }: Versions) -> Option<Variant> {
    if are_equal(field, expected) {
        return Some(copy.clone());
    }
    let [before, copy, expected, mut items] = [before, copy, expected, field].map(stored::elements);
    for (index, old) in before.iter().enumerate() {
        let new = copy.get(index)?;
        if !are_equal(old, new) {
            let expected = expected.get(index).filter(|_| expected.len() == before.len())?;
            let item = items.get_mut(index).filter(|_| copy.len() == before.len());
            *item.filter(|item| are_equal(item, expected))? = new.clone();
        }
    }
    items.extend_from_slice(&copy[before.len()..]);
    Some(VarArray::from(items.as_slice()).to_variant())
}
