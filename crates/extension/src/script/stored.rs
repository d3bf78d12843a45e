//! Values in the [`Stored`] form of a field: making one fit that form, and copying one.

use godot::prelude::*;
use turmeric_engine_api::{EngineType, Name, Stored, VariantType};

use crate::engine::{containers, variant};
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

    pub fn message(&self, field: &str) -> String {
        format!("`{field}{}` {}", self.path, self.cause)
    }

    /// Places flaws that were found in a part within the value that holds the part.
    pub fn locate(flaws: &mut [Self], step: impl Fn() -> String) {
        flaws.iter_mut().for_each(|flaw| flaw.path.insert_str(0, &step()));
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
    salvages: bool,
}

/// A value converted to a stored form, part by part. A field that is missing or does not fit is
/// that of `fallback`, and so is an array with anything in it that does not fit. Where `fallback`
/// has no such part, as for the fields of an element, zero is used.
pub fn fit(value: &Variant, stored: &Stored, fallback: Option<&Variant>) -> (Variant, Findings) {
    let mut findings = Findings::default();
    (findings.fit(value, stored, fallback), findings)
}

/// As [`fit`], except that an array of structs is kept, with zero for the fields that do not fit.
pub fn salvage(value: &Variant, stored: &Stored, fallback: &Variant) -> (Variant, Findings) {
    let mut findings = Findings { salvages: true, ..Findings::default() };
    (findings.fit(value, stored, Some(fallback)), findings)
}

impl Findings {
    fn fit(&mut self, value: &Variant, stored: &Stored, fallback: Option<&Variant>) -> Variant {
        self.try_fit(value, stored, fallback).unwrap_or_else(|cause| {
            self.misfits.push(Flaw::new(cause));
            fallback.cloned().unwrap_or_else(|| zero(stored))
        })
    }

    fn fit_part(
        &mut self,
        step: impl Fn() -> String,
        value: &Variant,
        stored: &Stored,
        fallback: Option<&Variant>,
    ) -> Variant {
        let (misfits, strays) = (self.misfits.len(), self.strays.len());
        let fitted = self.fit(value, stored, fallback);
        Flaw::locate(&mut self.misfits[misfits..], &step);
        Flaw::locate(&mut self.strays[strays..], &step);
        fitted
    }

    fn try_fit(
        &mut self,
        value: &Variant,
        stored: &Stored,
        fallback: Option<&Variant>,
    ) -> Result<Variant, String> {
        let mismatch =
            |wanted: EngineType| format!("expected {wanted}, but the value is {}", describe(value));
        let converted = |ty: EngineType| match Shape::of(ty).fit(value) {
            Ok(fitted) => Ok(fitted.unwrap_or_else(|| value.clone())),
            Err(_) => Err(mismatch(ty)),
        };
        match stored {
            Stored::Plain(ty) => converted(*ty),
            Stored::Narrow { least, greatest } => {
                let number = converted(EngineType::INT)?;
                match (*least..=*greatest).contains(&(variant::word(&number) as i64)) {
                    true => Ok(number),
                    false => Err(format!("holds {least} to {greatest}, so {value} does not fit")),
                }
            }
            // The inspector fills a new element of an array with null.
            Stored::Struct(_) if value.is_nil() => Ok(zero(stored)),
            Stored::Struct(fields) => {
                Ok(self.fit_struct(&converted(stored.engine_type())?, fields, fallback))
            }
            Stored::List(element) => {
                let items = elements(&converted(EngineType::Builtin(VariantType::Array))?);
                let known = self.misfits.len();
                let fitted = items.iter().enumerate().map(|(index, item)| {
                    self.fit_part(|| format!("[{index}]"), item, element, None)
                });
                let fitted = list(stored, fitted);
                let is_salvaged = self.salvages && matches!(**element, Stored::Struct(_));
                let is_refused = self.misfits.len() > known && !is_salvaged;
                Ok(fallback.filter(|_| is_refused).cloned().unwrap_or(fitted))
            }
        }
    }

    fn fit_struct(
        &mut self,
        entries: &Variant,
        fields: &[(Name, Stored)],
        fallback: Option<&Variant>,
    ) -> Variant {
        let mut fitted = dictionary(fields.iter().map(|(name, stored)| {
            let fallback = fallback.and_then(|fallback| field(fallback, name));
            let value = match field(entries, name) {
                Some(value) => {
                    self.fit_part(|| format!(".{name}"), &value, stored, fallback.as_ref())
                }
                None => {
                    self.is_incomplete = true;
                    fallback.unwrap_or_else(|| zero(stored))
                }
            };
            (name, value)
        }));
        // They stay, for a script that is being edited may get such a field back.
        for key in elements(entries) {
            if variant::get_keyed(&fitted, &key).is_none() {
                self.strays.push(Flaw::new(format!("has no field `{key}`")));
                let value = variant::get_keyed(entries, &key).unwrap_or_default();
                variant::set_keyed(&mut fitted, &key, &value);
            }
        }
        fitted
    }
}

fn zero(stored: &Stored) -> Variant {
    match stored {
        Stored::Struct(fields) => {
            dictionary(fields.iter().map(|(name, field)| (name, zero(field))))
        }
        _ => Shape::of(stored.engine_type()).zero(),
    }
}

/// A copy of the containers that stand for structs and vectors, sharing everything else.
pub fn copy(value: &Variant, stored: &Stored) -> Variant {
    if !is_container_of(value, stored) {
        return value.clone();
    }
    let mut copied = containers::duplicate(value);
    for_each_container(value, stored, |key, part, stored| {
        variant::set_keyed(&mut copied, key, &copy(part, stored));
    });
    copied
}

/// A fitted value without the keys that name no field.
pub fn without_strays(value: &Variant, stored: &Stored) -> Variant {
    match stored {
        Stored::Struct(fields) => dictionary(fields.iter().map(|(name, stored)| {
            (name, without_strays(&field(value, name).unwrap_or_default(), stored))
        })),
        Stored::List(element) if element.is_copied() => {
            list(stored, elements(value).iter().map(|item| without_strays(item, element)))
        }
        _ => value.clone(),
    }
}

/// Whether a value is the container that stands for a struct or a vector of this form.
pub fn is_container_of(value: &Variant, stored: &Stored) -> bool {
    stored.is_copied() && variant::has_type(value, stored.engine_type().variant_type())
}

/// Visits the containers directly inside one that themselves stand for structs and vectors, each
/// with its key and its form.
pub fn for_each_container(
    value: &Variant,
    stored: &Stored,
    mut visit: impl FnMut(&Variant, &Variant, &Stored),
) {
    let mut visit = |key: Variant, stored| {
        let part = variant::get_keyed(value, &key).filter(|part| is_container_of(part, stored));
        part.inspect(|part| visit(&key, part, stored));
    };
    match stored {
        Stored::Struct(fields) => fields
            .iter()
            .filter(|(_, stored)| stored.is_copied())
            .for_each(|(name, stored)| visit(variant::from_text(name), stored)),
        Stored::List(element) if element.is_copied() => {
            (0..containers::length(value)).for_each(|index| visit(index.to_variant(), element))
        }
        _ => {}
    }
}

pub fn field(entries: &Variant, name: &str) -> Option<Variant> {
    variant::has_type(entries, VariantType::Dictionary)
        .then(|| variant::get_keyed(entries, &variant::from_text(name)))?
}

/// What a container holds under a key or at an index, if it is a container and has that.
pub fn part(container: &Variant, key: &Variant) -> Option<Variant> {
    containers::address(container).and_then(|_| variant::get_keyed(container, key))
}

/// An array's elements, or a dictionary's keys.
pub fn elements(container: &Variant) -> Vec<Variant> {
    let mut elements = Vec::new();
    variant::iterate(container, |element| {
        elements.push(element);
        true
    });
    elements
}

fn dictionary<'a>(entries: impl Iterator<Item = (&'a Name, Variant)>) -> Variant {
    let mut dictionary = variant::empty(VariantType::Dictionary);
    for (name, value) in entries {
        variant::set_keyed(&mut dictionary, &variant::from_text(name), &value);
    }
    dictionary
}

fn list(stored: &Stored, items: impl Iterator<Item = Variant>) -> Variant {
    let array = zero(stored);
    for item in items {
        containers::push(&array, &item);
    }
    array
}
