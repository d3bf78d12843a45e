//! Carries the changes that a function makes to a shared argument into the data that it was read from.
//!
//! The value is made data before the call and after it. Each shared part is known by its address,
//! and linked to the caller's container for it. So a part that the function has moved is still the
//! same dictionary, and only the containers whose own entries have changed are written to.

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_data::{Flaw, Tape};
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::Shared;
use turmeric_godot_ffi::containers::{self, address, are_equal};
use turmeric_godot_ffi::variant;

use super::build;
use crate::crossing::{Origin, parcel, remembered};
use crate::plain::{elements, entry};
use crate::values::describe;

/// The shared values on a tape, by position.
type Notes = FxHashMap<usize, Origin>;

/// Says which shared value is put on a tape next.
pub fn note(tape: &mut Tape, value: Origin) {
    let position = tape.end();
    let memo = tape.memo.get_or_insert_with(|| Box::new(Notes::default()));
    memo.downcast_mut::<Notes>().map(|notes| notes.insert(position, value));
}

/// A value's data at one moment.
struct Image {
    whole: Shared<Variant>,
    /// For the address of each container that stands for a shared part, that of the part.
    shared: FxHashMap<usize, usize>,
    /// The other way, with the part unless it is the container itself.
    parts: FxHashMap<usize, (Shared<Variant>, Option<Origin>)>,
    /// The addresses of the engine's containers that the value holds. They are not looked into.
    leaves: FxHashSet<usize>,
}

impl Image {
    fn of(tape: &mut Tape) -> Result<Self, Flaw> {
        let notes = tape.memo.take().and_then(|memo| memo.downcast::<Notes>().ok());
        let (mut notes, (whole, all)) =
            (notes.unwrap_or_default(), build::encode_with_containers(tape)?);
        let (shared, parts, leaves) = Default::default();
        let mut image = Self { whole: Shared(whole), shared, parts, leaves };
        for container in all {
            let (place, origin) = (address(&container.data), notes.remove(&container.position));
            let leaf = place.filter(|_| container.is_leaf);
            image.leaves.extend(leaf);
            if let Some((place, part)) = place.zip(origin.as_ref().map(Origin::address).or(leaf)) {
                image.shared.insert(place, part);
                image.parts.insert(part, (Shared(container.data), origin));
            }
        }
        Ok(image)
    }

    fn part(&self, data: &Variant) -> Option<usize> {
        self.shared.get(&address(data)?).copied()
    }

    /// Whether this is a container that was made for the image.
    fn made(&self, data: &Variant) -> bool {
        address(data).is_some_and(|place| !self.leaves.contains(&place))
    }
}

/// What the caller passed for a part.
struct Link {
    source: Shared<Variant>,
    /// The part's data and the source's own entries, before the call. `None` if the source leads to
    /// the part itself.
    start: Option<Shared<[Variant; 2]>>,
}

impl Link {
    fn new(data: Variant, source: &Variant) -> Self {
        let seen = address(source).map(|_| containers::duplicate(source)).unwrap_or_default();
        Self { source: Shared(source.clone()), start: Some(Shared([data, seen])) }
    }
}

pub struct Watch {
    before: Image,
    /// The argument itself, which need not be a shared part.
    root: Link,
    links: FxHashMap<usize, Link>,
}

impl Watch {
    /// The tape has a value that has just been read from `source`.
    pub fn new(tape: &mut Tape, source: &Variant) -> Result<Self, Flaw> {
        let before = Image::of(tape)?;
        let whole = before.whole.0.clone();
        let mut watch =
            Self { root: Link::new(whole.clone(), source), before, links: FxHashMap::default() };
        watch.link(&whole, source);
        Ok(watch)
    }

    fn link(&mut self, data: &Variant, source: &Variant) {
        let is_made = self.before.made(data);
        if let Some(part) = self.before.part(data) {
            let origin = parcel::content(source).or_else(|| remembered::origin(source));
            if origin.map(|it| it.address()).or_else(|| address(source)) == Some(part) {
                self.links.insert(part, Link { source: Shared(source.clone()), start: None });
                return;
            }
            let start = if is_made { data.clone() } else { containers::duplicate(data) };
            self.links.insert(part, Link::new(start, source));
        } else if let Some(member) = is_made.then(|| untagged(data, source)).flatten() {
            return self.link(&member, source);
        }
        if is_made {
            for (key, inner) in entries(data).filter(|(_, inner)| address(inner).is_some()) {
                entry(source, &key).inspect(|source| self.link(&inner, source));
            }
        }
    }

    /// The tape has the value as it is now. Nothing is written unless all can be.
    pub fn write_back(&self, tape: &mut Tape) -> Result<(), Flaw> {
        let change = Change { watch: self, after: Image::of(tape)? };
        let mut writes = Vec::new();
        if self.linked(&self.before, &self.before.whole).is_none() {
            writes.extend(change.write(&self.root, &change.after.whole)?);
        }
        for (part, link) in &self.links {
            writes.extend(match change.after.parts.get(part) {
                Some((data, _)) => change.write(link, data)?,
                None => self.write_removed(*part, link)?,
            });
        }
        for (source, contents) in writes {
            containers::ask(&source, "assign", &[&contents]);
        }
        Ok(())
    }

    /// The write for a part that has been taken out of the value, which the caller may still hold.
    fn write_removed(&self, part: usize, link: &Link) -> Result<Option<Write>, Flaw> {
        let (Some(Shared([before, seen])), (data, origin)) =
            (&link.start, &self.before.parts[&part])
        else {
            return Ok(None);
        };
        let now = origin.as_ref().map_or(Some(data.0.clone()), Origin::present_data);
        let Some(now) = now.filter(|now| !are_equal(before, now)) else { return Ok(None) };
        let kept = |(key, item): (Variant, Variant)| {
            let is_same = entry(before, &key).is_some_and(|old| are_equal(&old, &item));
            let old = entry(seen, &key).filter(|_| is_same);
            (key, old.unwrap_or_else(|| containers::duplicate_deeply(&item)))
        };
        planned(&link.source, seen, &now, entries(&now).map(kept)).map(Some)
    }

    fn linked(&self, image: &Image, data: &Variant) -> Option<(usize, &Link)> {
        let part = image.part(data)?;
        Some((part, self.links.get(&part)?))
    }
}

/// A container of the caller's, and what it is to hold.
type Write = (Variant, Variant);

struct Change<'a> {
    watch: &'a Watch,
    after: Image,
}

impl Change<'_> {
    fn write(&self, link: &Link, now: &Variant) -> Result<Option<Write>, Flaw> {
        let Some(Shared([before, seen])) = &link.start else { return Ok(None) };
        if self.have_same_entries(before, now) {
            return Ok(None);
        }
        let contents = match self.after.made(now) {
            true => self.contents(now, Some([before, seen])),
            false => entries(now).collect(),
        };
        planned(&link.source, seen, now, contents).map(Some)
    }

    /// Whether a place holds what it did. What is inside a linked part is that part's own affair.
    fn is_same(&self, before: &Variant, now: &Variant) -> bool {
        let part = |image, data| self.watch.linked(image, data).map(|(part, _)| part);
        match [part(&self.watch.before, before), part(&self.after, now)] {
            [None, None] => self.have_same_entries(before, now),
            [old, new] => old == new,
        }
    }

    fn have_same_entries(&self, before: &Variant, now: &Variant) -> bool {
        if !self.watch.before.made(before) || !self.after.made(now) {
            return are_equal(before, now);
        }
        variant::type_of(before) == variant::type_of(now)
            && containers::length(before) == containers::length(now)
            && entries(before)
                .zip(entries(now))
                .all(|(old, new)| are_equal(&old.0, &new.0) && self.is_same(&old.1, &new.1))
    }

    /// A container's entries, with the caller's own wherever they still stand for the same. `start`
    /// has the data and the source that were at this place.
    fn contents(&self, now: &Variant, start: Option<[&Variant; 2]>) -> Vec<(Variant, Variant)> {
        let resolved = |(key, item): (Variant, Variant)| {
            let old = start.and_then(|[data, source]| entry(data, &key).zip(entry(source, &key)));
            let item = match (self.watch.linked(&self.after, &item), old) {
                (Some((_, link)), _) => link.source.0.clone(),
                (_, Some((data, source))) if self.is_same(&data, &item) => source,
                _ if self.after.made(&item) => {
                    let mut rebuilt = containers::duplicate(&item);
                    for (key, inner) in self.contents(&item, None) {
                        variant::set_keyed(&mut rebuilt, &key, &inner);
                    }
                    rebuilt
                }
                _ => item,
            };
            (key, item)
        };
        entries(now).map(resolved).collect()
    }
}

/// The write that gives a source these entries, which are those of `now`, if it can take them.
fn planned(
    source: &Variant,
    seen: &Variant,
    now: &Variant,
    contents: impl IntoIterator<Item = (Variant, Variant)>,
) -> Result<Write, Flaw> {
    let refuse = |cause: &str| Flaw::new(format!("the function changed it, but {cause}"));
    if parcel::content(source).is_some() {
        return Err(refuse("it is a copy of a value of another type"));
    }
    if address(source).is_none() || variant::type_of(source) != variant::type_of(now) {
        let (given, wanted) = (describe(source), describe(now));
        return Err(refuse(&format!("it is a copy of a {given}; pass a plain {wanted}")));
    }
    if containers::is_read_only(source) {
        return Err(refuse(
            "it is read-only data; pass the whole field, the export as it is now, or a `duplicate`",
        ));
    }
    let is_kept = |(old, new): (Write, Write)| {
        address(&old.1) == address(&new.1) && are_equal(&old.0, &new.0) && are_equal(&old.1, &new.1)
    };
    if containers::length(seen) != containers::length(source)
        || !entries(seen).zip(entries(source)).all(is_kept)
    {
        return Err(refuse("something else has changed what was passed too"));
    }
    let mut filled = containers::duplicate(source);
    containers::ask(&filled, "clear", &[]);
    for (key, item) in contents {
        match variant::has_type(source, VariantType::Array) {
            true => containers::push(&filled, &item),
            false => variant::set_keyed(&mut filled, &key, &item),
        };
        // A typed container may refuse a value, or cut it.
        let is_whole =
            |held: Variant| variant::type_of(&held) == variant::type_of(&item) || held == item;
        if !entry(&filled, &key).is_some_and(is_whole) {
            return Err(refuse(&format!("the container that was passed cannot hold {item}")));
        }
    }
    Ok((source.clone(), filled))
}

/// An array's indices or a dictionary's keys, each with its value.
fn entries(container: &Variant) -> impl Iterator<Item = (Variant, Variant)> {
    let is_array = variant::has_type(container, VariantType::Array);
    (0i64..).zip(elements(container)).map(move |(index, item)| match is_array {
        true => (index.to_variant(), item),
        false => (item.clone(), entry(container, &item).unwrap_or_default()),
    })
}

/// What is under the tag of a union's data, if the source has been read without one.
fn untagged(data: &Variant, source: &Variant) -> Option<Variant> {
    let is_tagged =
        variant::has_type(data, VariantType::Dictionary) && containers::length(data) == 1;
    let (tag, member) = is_tagged.then(|| entries(data).next())??;
    let is_member = match variant::type_of(source) {
        VariantType::Dictionary => {
            let first = elements(source).into_iter().next()?;
            entry(source, &tag).is_none() && entry(&member, &first).is_some()
        }
        other => other == VariantType::Array,
    };
    is_member.then_some(member)
}
