//! The way from an export's value to one of its parts, and new values made along that way.

use godot::prelude::*;
use turmeric_engine_api::{EngineType, Layout, Leaf, Member, Part, Property};
use turmeric_godot_ffi::containers::{self, ask};
use turmeric_godot_ffi::variant::{self, get_keyed, set_keyed};
use turmeric_godot_host::exports::{parts, walking};
use turmeric_godot_host::plain::{self, dictionary};
use turmeric_runtime::to_index;

use super::defaults;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A field of a struct, or a place in a tuple.
    Member(usize),
    /// The payload of this variant of a sum.
    Case(usize),
    /// What an `Option` holds.
    Held,
    Element(usize),
    /// An element of a set, or the key of a map's entry.
    Key(usize),
    /// The value of a map's entry.
    Value(usize),
}

/// A part of an export's value.
#[derive(Clone)]
pub struct Place {
    pub path: Vec<Step>,
    /// Names its cell. It is also what Copy Property Path gives, so it reads as `bag/2/count`.
    pub name: String,
    pub part: Part,
    pub value: Variant,
    /// What the revert arrow gives.
    pub revert: Option<Variant>,
}

/// A key that its map or set already has.
pub struct Duplicate {
    /// How many steps lead to it.
    pub depth: usize,
    pub key: Variant,
}

/// The engine's value that stands for a part, which one of Godot's editors can show.
pub fn leaf_of(part: &Part) -> Option<Leaf> {
    match part.layout() {
        Layout::Leaf(leaf) => Some(leaf.clone()),
        Layout::Option(held) => match part.at(*held).layout() {
            Layout::Leaf(leaf @ Leaf { ty: EngineType::Object(_), .. }) => Some(leaf.clone()),
            _ => None,
        },
        _ => None,
    }
}

impl Place {
    /// `None` if the value has no such part. A struct that lacks a field shows that field's default.
    pub fn enter(&self, property: &Property, step: Step) -> Option<Self> {
        self.enter_by(property, step, &self.keys())
    }

    /// All the parts directly within a value that has the form of its type.
    pub fn parts(&self, property: &Property) -> impl Iterator<Item = Self> {
        let keys = self.keys();
        self.steps().into_iter().filter_map(move |step| self.enter_by(property, step, &keys))
    }

    fn keys(&self) -> Variant {
        match self.part.layout() {
            Layout::Map(..) | Layout::Set(_) => keys(&self.value),
            _ => Variant::nil(),
        }
    }

    fn enter_by(&self, property: &Property, step: Step, keys: &Variant) -> Option<Self> {
        let (part, name) = self.part_at(step)?;
        let default = || match (self.part.layout(), step) {
            (Layout::Struct(members) | Layout::Tuple(members), Step::Member(index)) => {
                Some(defaults::default_of_member(property, &self.part, &members[index]))
            }
            (_, Step::Case(_) | Step::Held) => Some(parts::default_of(property, &part)),
            _ => None,
        };
        let within = |value: &Variant| within(value, &self.part, step, keys);
        let value = within(&self.value)
            .or_else(|| default().filter(|_| matches!(step, Step::Member(_))))?;
        let revert =
            self.revert.as_ref().filter(|_| !matches!(step, Step::Key(_))).and_then(within);
        Some(Self {
            path: [&self.path[..], &[step]].concat(),
            name: format!("{}/{name}", self.name),
            revert: revert.or_else(default),
            part,
            value,
        })
    }

    fn part_at(&self, step: Step) -> Option<(Part, String)> {
        let (id, name) = match (self.part.layout(), step) {
            (Layout::Struct(members), Step::Member(index)) => {
                members.get(index).map(|member| (member.part, member.name.to_string()))?
            }
            (Layout::Tuple(members), Step::Member(index)) => {
                (members.get(index)?.part, index.to_string())
            }
            (Layout::Sum(cases), Step::Case(index)) => {
                let case = cases.get(index)?;
                (case.payload?, case.name.to_string())
            }
            (Layout::Option(held), Step::Held) => (*held, "Some".into()),
            (Layout::List(id), Step::Element(index))
            | (Layout::Set(id), Step::Key(index))
            | (Layout::Map(_, id), Step::Value(index)) => (*id, index.to_string()),
            (Layout::Map(key, _), Step::Key(index)) => (*key, format!("{index}/key")),
            _ => return None,
        };
        Some((self.part.at(id), name))
    }

    /// This value with one part replaced. All else stays as it is, whether it fits or not.
    pub fn with(&self, step: Step, new: Variant) -> Result<Variant, Duplicate> {
        let put = |key: Variant| {
            // The element type that it was stored with may be out of date.
            let mut copy = plain::untyped(&self.value);
            set_keyed(&mut copy, &key, &new);
            copy
        };
        if let Step::Key(index) = step
            && position(&self.value, &new).is_some_and(|found| found != index)
        {
            return Err(Duplicate { depth: self.path.len() + 1, key: new });
        }
        Ok(match (self.part.layout(), step) {
            (Layout::Struct(members), Step::Member(index)) => {
                put(stored_name(&self.value, &members[index]))
            }
            (Layout::Sum(cases), Step::Case(index)) => parts::join_case(&cases[index], Some(new)),
            (Layout::Map(..), Step::Key(index)) => {
                let mut entries = entries(&self.value);
                entries[index].0 = new;
                dictionary(entries)
            }
            (_, Step::Value(index)) => put(element(&self.keys(), index).unwrap_or_default()),
            (_, Step::Member(index) | Step::Element(index) | Step::Key(index)) => {
                put((index as i64).to_variant())
            }
            (Layout::Option(held), Step::Held) => {
                parts::join_option(Some(new), &self.part.at(*held))
            }
            (_, Step::Held | Step::Case(_)) => new,
        })
    }

    /// The steps to all the parts directly within a value that has the form of its type.
    pub fn steps(&self) -> Vec<Step> {
        let indices = 0..self.len();
        match self.part.layout() {
            Layout::Leaf(_) => vec![],
            Layout::Struct(members) | Layout::Tuple(members) => {
                (0..members.len()).map(Step::Member).collect()
            }
            Layout::Sum(cases) => {
                Vec::from_iter(parts::split_case(&self.value, cases).map(|(at, _)| Step::Case(at)))
            }
            Layout::Option(_) => vec![Step::Held],
            Layout::List(_) => indices.map(Step::Element).collect(),
            Layout::Set(_) => indices.map(Step::Key).collect(),
            Layout::Map(..) => indices.flat_map(|at| [Step::Key(at), Step::Value(at)]).collect(),
        }
    }

    pub fn len(&self) -> usize {
        to_index(containers::length(&self.value))
    }

    /// Whether two values differ at most in the order of their maps and sets.
    pub fn is_rearranged(&self, property: &Property, other: &Variant) -> bool {
        let same_at = |part: Self| {
            let step = part.path.last().copied();
            let theirs = step.and_then(|step| within(other, &self.part, step, &Variant::nil()));
            theirs.is_some_and(|theirs| part.is_rearranged(property, &theirs))
        };
        match self.part.layout() {
            _ if walking::are_equal(&self.value, other, &self.part) => true,
            _ if self.value.get_type() != other.get_type() => false,
            _ if self.len() as i64 != containers::length(other) => false,
            Layout::Leaf(_) => false,
            Layout::Set(_) => {
                let [ours, theirs] = [&self.value, other].map(|set| dictionary(entries(set)));
                containers::are_equal(&ours, &theirs)
            }
            Layout::Map(..) => {
                let parts = Vec::from_iter(self.parts(property));
                parts.as_chunks().0.iter().all(|[key, value]| {
                    let theirs = entry(other, &key.value);
                    theirs.is_some_and(|theirs| value.is_rearranged(property, &theirs))
                })
            }
            _ => {
                let mut parts = self.parts(property).peekable();
                parts.peek().is_some() && parts.all(same_at)
            }
        }
    }

    /// The entries of a struct's dictionary that name no field.
    pub fn strays(&self) -> Vec<(Variant, Variant)> {
        let Layout::Struct(members) = self.part.layout() else { return vec![] };
        let known: Vec<_> =
            members.iter().map(|member| stored_name(&self.value, member).stringify()).collect();
        let mut entries = entries(&self.value);
        entries.retain(|(key, _)| !known.contains(&key.stringify()));
        entries
    }
}

/// The index of a step into a map or a set is one among `keys`.
fn within(value: &Variant, part: &Part, step: Step, keys: &Variant) -> Option<Variant> {
    match (part.layout(), step) {
        (Layout::Struct(members), Step::Member(index)) => {
            entry(value, &stored_name(value, &members[index]))
        }
        (Layout::Sum(cases), Step::Case(index)) => {
            parts::split_case(value, cases).filter(|(found, _)| *found == index)?.1
        }
        (Layout::Option(held), Step::Held) => parts::split_option(value, &part.at(*held)),
        (_, Step::Case(_) | Step::Held) => None,
        (_, Step::Key(index)) => element(keys, index),
        (_, Step::Value(index)) => entry(value, &element(keys, index)?),
        (_, Step::Member(index) | Step::Element(index)) => element(value, index),
    }
}

/// The name that a dictionary has a field under, which may be a former one.
fn stored_name(value: &Variant, member: &Member) -> Variant {
    let names = [&member.name].into_iter().chain(&member.former_names);
    let found = names.map(|name| variant::from_text(name)).find(|key| entry(value, key).is_some());
    found.unwrap_or_else(|| variant::from_text(&member.name))
}

pub fn has_member(value: &Variant, member: &Member) -> bool {
    entry(value, &stored_name(value, member)).is_some()
}

fn is_dictionary(value: &Variant) -> bool {
    value.get_type() == VariantType::DICTIONARY
}

fn entry(value: &Variant, key: &Variant) -> Option<Variant> {
    is_dictionary(value).then(|| get_keyed(value, key))?
}

fn element(value: &Variant, index: usize) -> Option<Variant> {
    (value.get_type() == VariantType::ARRAY)
        .then(|| get_keyed(value, &(index as i64).to_variant()))?
}

/// The array of a map's keys, or a set itself.
fn keys(value: &Variant) -> Variant {
    if is_dictionary(value) { ask(value, "keys", &[]) } else { value.clone() }
}

pub fn position(collection: &Variant, key: &Variant) -> Option<usize> {
    ask(&keys(collection), "find", &[key]).try_to::<i64>().ok()?.try_into().ok()
}

/// A dictionary's entries, or an array's elements, each beside null.
pub fn entries(value: &Variant) -> Vec<(Variant, Variant)> {
    let with_held = |key: Variant| (key.clone(), entry(value, &key).unwrap_or_default());
    plain::elements(value).into_iter().map(with_held).collect()
}
