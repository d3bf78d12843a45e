//! Makes a value fit the stored form of a field.
//!
//! Reading plain data by its type is strict. What comes from a scene, the inspector or GDScript is
//! first converted as an assignment would, brought up to date with the type's names, and completed.

use godot::prelude::*;
use turmeric_engine_api::{
    Case, ENGINE_DEPTH, EngineType, Layout, Leaf, Limit, Member, Part, Property, VariantType,
};
use turmeric_godot_ffi::{containers, variant};

use super::{parts, walking};
use crate::plain::{self, array, elements, entry, field};
use crate::values::{Shape, describe};

/// Something wrong with a part of a value.
pub struct Flaw {
    /// The way to the part, such as `[2].price`.
    path: String,
    cause: String,
}

impl Flaw {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    pub fn too_deep() -> Self {
        Self::new(too_deep())
    }

    pub fn message(&self, field: &str) -> String {
        format!("`{field}{}` {}", self.path, self.cause)
    }

    /// Whether it is about the value that was looked at, and not a part of that.
    pub fn is_of_whole(&self) -> bool {
        self.path.is_empty()
    }

    /// Places flaws that were found in a part within the value that holds the part.
    pub fn locate(flaws: &mut [Self], step: impl Fn() -> String) {
        flaws.iter_mut().for_each(|flaw| flaw.path.insert_str(0, &step()));
    }
}

fn too_deep() -> String {
    format!("holds itself, or nests more than {ENGINE_DEPTH} deep, which the engine cannot store")
}

/// The step to the value of a map's key.
pub fn key_step(key: &Variant) -> String {
    match plain::text(key) {
        Some(text) => format!("[{text:?}]"),
        None => format!("[{key}]"),
    }
}

/// What was found in making a value fit.
#[derive(Default)]
pub struct Findings {
    /// The parts that could not be converted.
    pub misfits: Vec<Flaw>,
    /// The keys that name no field.
    pub strays: Vec<Flaw>,
    /// Whether a struct lacked a field.
    pub is_incomplete: bool,
}

impl Findings {
    /// Whether the export's own default has a say in what was missing. It has none inside an element.
    pub fn wants_default(&self, whole: &Part) -> bool {
        self.is_incomplete
            && !matches!(whole.layout(), Layout::List(_) | Layout::Set(_) | Layout::Map(..))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For the script. A collection with anything in it that does not fit is refused whole.
    /// So is a dictionary that both lacks a field and has a key that names none, which looks misspelt.
    Assign,
    /// For what a file has. A collection leaves out each element of which nothing fits. A key that
    /// names no field is found only where it looks renamed, and not just removed.
    Load,
    /// As `Assign`, but keys that name no field stay, for a script that is being edited may get
    /// such a field back.
    Keep,
    /// For a script that has been changed. A collection of structs or sums is kept, with defaults
    /// for what does not fit, and `fallback` comes before a declared default.
    Salvage,
}

/// A value converted to one of a property's forms, part by part. A field that is missing takes its
/// declared default. Otherwise a part that is missing or does not fit is that of `fallback`, or
/// zero where that has no such part, as for the fields of an element.
pub fn fit(
    value: &Variant,
    (property, form): (&Property, &Part),
    fallback: Option<&Variant>,
    purpose: Purpose,
) -> (Variant, Findings) {
    let mut fitter =
        Fitter { property, purpose, findings: Findings::default(), depth: 0, was_refused: false };
    let fitted = match walking::is_too_deep(value, form) {
        true => fitter.refuse(too_deep(), form, fallback),
        false => fitter.fit(value, form, fallback),
    };
    (fitted, fitter.findings)
}

/// As much of a value as fits a field whose type has changed, in the form that passes by its accessors.
pub fn salvage(value: &Variant, property: &Property, fallback: &Variant) -> (Variant, Findings) {
    fit(value, (property, &property.raw_form), Some(fallback), Purpose::Salvage)
}

struct Fitter<'a> {
    property: &'a Property,
    purpose: Purpose,
    findings: Findings,
    depth: usize,
    /// Whether nothing fitted of the part that was finished last.
    was_refused: bool,
}

type Fitted = Result<Variant, String>;

impl Fitter<'_> {
    fn fit(&mut self, value: &Variant, part: &Part, fallback: Option<&Variant>) -> Variant {
        // A value in an earlier form can lead on where the first look at it did not.
        if self.depth > 2 * ENGINE_DEPTH {
            self.depth = usize::MAX / 2;
            return self.refuse(too_deep(), part, fallback);
        }
        self.depth += 1;
        let fitted = self.try_fit(value, part, fallback);
        self.depth -= 1;
        self.was_refused = false;
        fitted.unwrap_or_else(|cause| self.refuse(cause, part, fallback))
    }

    fn refuse(&mut self, cause: String, part: &Part, fallback: Option<&Variant>) -> Variant {
        self.findings.misfits.push(Flaw::new(cause));
        self.was_refused = true;
        fallback.cloned().unwrap_or_else(|| parts::default_of(self.property, part))
    }

    /// Whether the element that was finished last has no place in its collection.
    fn leaves_out(&self) -> bool {
        self.was_refused && self.purpose == Purpose::Load
    }

    fn fit_part(
        &mut self,
        step: impl Fn() -> String,
        value: &Variant,
        part: &Part,
        fallback: Option<&Variant>,
    ) -> Variant {
        let (misfits, strays) = (self.findings.misfits.len(), self.findings.strays.len());
        let fitted = self.fit(value, part, fallback);
        Flaw::locate(&mut self.findings.misfits[misfits..], &step);
        Flaw::locate(&mut self.findings.strays[strays..], &step);
        fitted
    }

    fn try_fit(&mut self, value: &Variant, part: &Part, fallback: Option<&Variant>) -> Fitted {
        let known = self.findings.misfits.len();
        let (fitted, element) = match part.layout() {
            Layout::Leaf(leaf) => return fit_leaf(value, leaf),
            // The engine's inspector fills a new element of an array with null.
            Layout::Struct(_) if value.is_nil() => {
                return Ok(parts::default_of(self.property, part));
            }
            Layout::Struct(members) => return self.fit_struct(value, part, members, fallback),
            Layout::Sum(cases) => return self.fit_sum(value, part, cases, fallback),
            Layout::Tuple(members) => return self.fit_tuple(value, part, members, fallback),
            Layout::Option(held) => return Ok(self.fit_option(value, &part.at(*held), fallback)),
            Layout::List(element) | Layout::Set(element) => {
                (self.fit_list(value, part, &part.at(*element))?, *element)
            }
            Layout::Map(keys, values) => {
                (self.fit_map(value, part, &part.at(*keys), &part.at(*values))?, *values)
            }
        };
        let is_salvaged = self.purpose == Purpose::Load
            || self.purpose == Purpose::Salvage
                && !matches!(part.layout_at(element), Layout::Leaf(_));
        let is_refused = self.findings.misfits.len() > known && !is_salvaged;
        Ok(fallback.filter(|_| is_refused).cloned().unwrap_or(fitted))
    }

    fn fit_list(&mut self, value: &Variant, part: &Part, element: &Part) -> Fitted {
        let list = Shape::of(part.engine_type()).zero();
        let is_set = matches!(part.layout(), Layout::Set(_));
        let mut seen = is_set.then(|| variant::empty(VariantType::Dictionary));
        for (index, item) in elements(&container(value, VariantType::Array)?).iter().enumerate() {
            let item = self.fit_part(|| format!("[{index}]"), item, element, None);
            if self.leaves_out() {
                continue;
            }
            // Adding to a set what it has already changes nothing.
            if let Some(seen) = &mut seen {
                if entry(seen, &item).is_some_and(|known| containers::are_equal(&known, &item)) {
                    continue;
                }
                variant::set_keyed(seen, &item, &item);
            }
            containers::push(&list, &item);
        }
        Ok(list)
    }

    fn fit_map(&mut self, value: &Variant, part: &Part, keys: &Part, values: &Part) -> Fitted {
        let entries = container(value, VariantType::Dictionary)?;
        let mut map = Shape::of(part.engine_type()).zero();
        for key in elements(&entries) {
            let (known, step) = (self.findings.misfits.len(), || key_step(&key));
            let fitted = self.fit_part(step, &key, keys, None);
            let misfits = &mut self.findings.misfits;
            misfits[known..].iter_mut().for_each(|flaw| flaw.cause.insert_str(0, "as a key "));
            if misfits.len() == known && entry(&map, &fitted).is_some() {
                let cause = format!("is converted to the key {fitted}, which comes twice");
                misfits.push(Flaw { path: step(), cause });
            }
            if misfits.len() == known {
                let item = entry(&entries, &key).unwrap_or_default();
                let item = self.fit_part(step, &item, values, None);
                if !self.leaves_out() {
                    variant::set_keyed(&mut map, &fitted, &item);
                }
            }
        }
        Ok(map)
    }

    fn fit_option(&mut self, value: &Variant, held: &Part, fallback: Option<&Variant>) -> Variant {
        let Some(payload) = parts::split_option(value, held) else { return value.clone() };
        let (known, inner) = (self.findings.misfits.len(), fallback);
        let inner = inner.and_then(|fallback| parts::split_option(fallback, held));
        let fitted = self.fit(&payload, held, inner.as_ref());
        // Nothing is made up for an option where the whole of what it holds has been refused.
        if self.findings.misfits[known..].iter().any(Flaw::is_of_whole) {
            return fallback.cloned().unwrap_or_default();
        }
        parts::join_option(Some(fitted), held)
    }

    fn fit_tuple(
        &mut self,
        value: &Variant,
        part: &Part,
        members: &[Member],
        fallback: Option<&Variant>,
    ) -> Fitted {
        let items = elements(&container(value, VariantType::Array)?);
        if items.len() != members.len() {
            let (wanted, found) = (members.len(), items.len());
            return Err(format!("expected {wanted} elements, but the array has {found}"));
        }
        Ok(array((0i64..).zip(members).zip(items).map(|((index, member), item)| {
            let fallback = fallback.and_then(|whole| entry(whole, &index.to_variant()));
            self.fit_part(|| format!("[{index}]"), &item, &part.at(member.part), fallback.as_ref())
        })))
    }

    fn fit_sum(
        &mut self,
        value: &Variant,
        part: &Part,
        cases: &[Case],
        fallback: Option<&Variant>,
    ) -> Fitted {
        let members = |case: &Case| match part.layout_at(case.payload?) {
            Layout::Struct(members) => Some(members),
            _ => None,
        };
        // A sum of one variant is stored as a struct, and may have gained others since.
        let as_first = || {
            let first =
                cases.first().filter(|_| variant::has_type(value, VariantType::Dictionary))?;
            let is_field =
                |key| members(first).is_some_and(|all| member_named(all, &key).is_some());
            let is_first = first.payload.is_none() && is_nothing(value)
                || elements(value).into_iter().any(is_field);
            is_first.then(|| (0, Some(value.clone())))
        };
        let Some((index, payload)) = parts::split_case(value, cases).or_else(as_first) else {
            return Err(match plain::tagged(value) {
                Some((name, _)) => format!("is a {}, which has no variant `{name}`", part.title()),
                None => mismatch(part.title(), value),
            });
        };
        let case = &cases[index];
        let payload =
            payload.or_else(|| members(case).map(|_| variant::empty(VariantType::Dictionary)));
        let payload = match (case.payload, payload) {
            (Some(held), Some(payload)) => {
                let fallback = fallback.and_then(|whole| field(whole, &case.name));
                let step = || format!(".{}", case.name);
                Some(self.fit_part(step, &payload, &part.at(held), fallback.as_ref()))
            }
            (Some(_), None) => return Err(format!("lacks what a `{}` holds", case.name)),
            (None, Some(payload)) if !is_nothing(&payload) => {
                return Err(format!("has a value for `{}`, which holds none", case.name));
            }
            (None, _) => None,
        };
        Ok(parts::join_case(case, payload))
    }

    fn fit_struct(
        &mut self,
        value: &Variant,
        part: &Part,
        members: &[Member],
        fallback: Option<&Variant>,
    ) -> Fitted {
        let entries = container(value, VariantType::Dictionary)?;
        let mut given = Vec::from_iter(members.iter().map(|it| field(&entries, &it.name)));
        let mut strays = Vec::new();
        if given.iter().flatten().count() as i64 != containers::length(&entries) {
            for key in elements(&entries) {
                match member_named(members, &key) {
                    Some(at)
                        if plain::text(&key).is_some_and(|it| members[at].name == it.as_str()) => {}
                    Some(at) if given[at].is_none() => given[at] = entry(&entries, &key),
                    _ => strays.push(key),
                }
            }
        }
        let is_whole = given.iter().all(Option::is_some);
        match self.purpose {
            Purpose::Assign if !is_whole && !strays.is_empty() => {
                let keys = Vec::from_iter(strays.iter().map(|key| format!("`{key}`")));
                return Err(format!("has no field {}", keys.join(" or ")));
            }
            Purpose::Load if is_whole => strays.clear(),
            _ => {}
        }
        let mut fitted = variant::empty(VariantType::Dictionary);
        for (member, value) in members.iter().zip(given) {
            let (name, inner) = (member.name, part.at(member.part));
            let fallback = fallback.and_then(|fallback| field(fallback, &name));
            let value = match value {
                Some(value) => {
                    let declared = || {
                        (self.purpose == Purpose::Load)
                            .then(|| parts::declared_default(self.property, member))?
                    };
                    let fallback = fallback.or_else(declared);
                    Some(self.fit_part(|| format!(".{name}"), &value, &inner, fallback.as_ref()))
                }
                None => self.missing(member, &inner, fallback),
            };
            value.map(|value| variant::set_keyed(&mut fitted, &variant::from_text(&name), &value));
        }
        for key in strays {
            self.findings.strays.push(Flaw::new(format!("has no field `{key}`")));
            if self.purpose == Purpose::Keep {
                variant::set_keyed(&mut fitted, &key, &entry(&entries, &key).unwrap_or_default());
            }
        }
        Ok(fitted)
    }

    /// `None` leaves the field to a declared default that only the running script can work out.
    fn missing(&mut self, member: &Member, part: &Part, known: Option<Variant>) -> Option<Variant> {
        self.findings.is_incomplete = true;
        match member.default {
            Some(_) if self.purpose == Purpose::Salvage && known.is_some() => known,
            Some(_) => parts::declared_default(self.property, member),
            None => known.or_else(|| Some(parts::default_of(self.property, part))),
        }
    }
}

/// The field that a key names, by its name or a former one, with dashes or without.
fn member_named(members: &[Member], key: &Variant) -> Option<usize> {
    let name = plain::text(key)?.replace('-', "_");
    let was_named =
        |member: &Member| member.former_names.iter().any(|former| *former == name.as_str());
    let present = members.iter().position(|member| member.name == name.as_str());
    present.or_else(|| members.iter().position(was_named))
}

fn is_nothing(payload: &Variant) -> bool {
    payload.is_nil() || containers::address(payload).is_some() && containers::length(payload) == 0
}

fn mismatch(wanted: impl std::fmt::Display, value: &Variant) -> String {
    format!("expected {wanted}, but the value is {}", describe(value))
}

fn converted(value: &Variant, ty: EngineType) -> Fitted {
    match Shape::of(ty).fit(value) {
        Ok(fitted) => Ok(fitted.unwrap_or_else(|| value.clone())),
        Err(_) => Err(mismatch(ty, value)),
    }
}

fn container(value: &Variant, ty: VariantType) -> Fitted {
    converted(value, EngineType::Builtin(ty))
}

fn fit_leaf(value: &Variant, leaf: &Leaf) -> Fitted {
    let fitted = converted(value, leaf.ty)?;
    match leaf.limit {
        Some(Limit::Narrow { least, greatest })
            if !(least..=greatest).contains(&(variant::word(&fitted) as i64)) =>
        {
            Err(format!("holds {least} to {greatest}, so {value} does not fit"))
        }
        Some(Limit::Letter) if plain::text(&fitted).is_none_or(|it| it.chars().count() != 1) => {
            Err(format!("holds one character, so \"{value}\" does not fit"))
        }
        _ => Ok(fitted),
    }
}
