//! The object that carries a Turmeric value, and the plain data that it is opened to.
//!
//! Only a type of [`EngineType::Parcel`] takes one as it is; every other conversion opens it. Two
//! kinds stay closed: a reference that the script asked for, and a value that has no data, such as
//! one that holds a function or a cycle. The second reports any attempt to save it.

use std::sync::atomic::{AtomicU32, Ordering};

use godot::meta::ClassId;
use godot::prelude::*;
use godot::register::info::{PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use turmeric_engine_api::{VariantType, Wrapping};
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::{containers, sharing, variant};

use super::origin::{Origin, Refusal};
use super::remembered;
use super::tables::{CENSUS, TABLES};
use crate::{console, plain};

impl Origin {
    /// A shared value has one parcel at a time, by which the engine's containers can find it.
    pub fn into_parcel(self) -> Variant {
        let Some(identity) = self.identity() else { return TurmericValue::holding(self, None) };
        let mut parcels = TABLES.parcels.lock();
        // One whose last reference has just gone gives null.
        let known = parcels.get(&identity).and_then(|&id| Live::find(id)).map(Live::to_variant);
        if let Some(parcel) = known.filter(|parcel| variant::word(parcel) != 0) {
            drop(parcels);
            return parcel;
        }
        let parcel = TurmericValue::holding(self, None);
        parcels.insert(identity, variant::word(&parcel));
        parcel
    }

    /// The value's data, which leads back to it, or else an object that stands for it.
    pub fn into_data(self) -> Variant {
        let is_shared = self.wrapping == Wrapping::Shared;
        self.into_data_with(is_shared)
    }

    fn into_data_with(self, is_read_only: bool) -> Variant {
        let data = match self.data() {
            Ok(data) => data,
            Err(refusal) => return TurmericValue::holding(self, Some(refusal)),
        };
        // A converter has done the rest. An opaque type over an `Array` gives the script's own.
        if self.maker.is_some()
            && containers::address(&data).is_some()
            && !sharing::is_shared(&data)
        {
            if is_read_only {
                freeze(&data);
            }
            remembered::add(&data, self);
        }
        data
    }
}

/// Makes new data read-only, since no write to it could reach its value. A container that has
/// another holder is one that the value itself shares, and is left as it is.
fn freeze(data: &Variant) {
    let mut pending = vec![data.clone()];
    while let Some(container) = pending.pop() {
        let is_keyed = variant::has_type(&container, VariantType::Dictionary);
        variant::iterate(&container, |item| {
            let part = if is_keyed { variant::get_keyed(&container, &item) } else { Some(item) };
            // Its holders are the container and this variable.
            pending.extend(part.filter(|part| {
                containers::address(part).is_some() && !sharing::has_more_holders(part, 2)
            }));
            true
        });
        containers::make_read_only(&container);
    }
}

fn census(id: u64) -> &'static AtomicU32 {
    &CENSUS.by_id[usize::from(id as u16)]
}

/// A Turmeric value that the engine cannot look inside.
#[derive(GodotClass)]
#[class(tool, no_init, internal, base = RefCounted)]
pub struct TurmericValue {
    origin: Origin,
    refusal: Option<Refusal>,
    id: u64,
}

impl TurmericValue {
    fn holding(origin: Origin, refusal: Option<Refusal>) -> Variant {
        CENSUS.refused.fetch_add(refusal.is_some().into(), Ordering::Relaxed);
        let mut object = Gd::from_object(Self { origin, refusal, id: 0 });
        let id = Live::of(&object).id();
        object.bind_mut().id = id;
        census(id).fetch_add(1, Ordering::Relaxed);
        object.to_variant()
    }

    fn of(value: &Variant) -> Option<Gd<Self>> {
        may_be_one(value).then(|| value.try_to().ok())?
    }

    /// Whether the engine has the object though no script asked for a reference.
    fn is_unasked(&self) -> bool {
        self.origin.wrapping != Wrapping::Reference
    }

    /// Reports an attempt to read or save the object, unless it is a reference.
    fn complain(&self) {
        let Refusal { cause, place } = match &self.refusal {
            Some(refusal) => refusal.clone(),
            None if self.is_unasked() => {
                self.origin.refusal("it is an element of a typed container")
            }
            None => return,
        };
        let message = unreadable(&cause);
        match place {
            Some(at) => console::report_at(&message, &at.function, &at.file, at.line),
            None => console::report_at(&message, "", "", 0),
        }
    }
}

fn unreadable(cause: &str) -> String {
    format!("the engine cannot read or save this Turmeric value: {cause}")
}

/// The one property of a value that has no data. Whatever saves an object reads it.
const PROPERTY: &str = "turmeric_value";

#[godot_api]
impl IRefCounted for TurmericValue {
    /// JSON holds an object as this text.
    fn to_string(&self) -> GString {
        self.complain();
        "<TurmericValue>".into()
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let property = || PropertyInfo {
            variant_type: godot::builtin::VariantType::BOOL,
            class_name: ClassId::none().to_string_name(),
            property_name: PROPERTY.into(),
            hint_info: PropertyHintInfo::none(),
            usage: PropertyUsageFlags::STORAGE,
        };
        self.is_unasked().then(property).into_iter().collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        (self.is_unasked() && property == PROPERTY).then(|| {
            self.complain();
            true.to_variant()
        })
    }
}

impl Drop for TurmericValue {
    fn drop(&mut self) {
        CENSUS.refused.fetch_sub(self.refusal.is_some().into(), Ordering::Relaxed);
        census(self.id).fetch_sub(1, Ordering::Relaxed);
        if let Some(identity) = self.origin.identity() {
            let mut parcels = TABLES.parcels.lock();
            if parcels.get(&identity) == Some(&self.id) {
                parcels.remove(&identity);
            }
        }
    }
}

/// The value that an object carries, if it is one of ours.
pub fn content(value: &Variant) -> Option<Origin> {
    Some(TurmericValue::of(value)?.bind().origin.clone())
}

/// A quick test that every parcel passes, and few other values do.
#[inline(always)]
pub fn may_be_one(value: &Variant) -> bool {
    variant::has_type(value, VariantType::Object)
        && object::is_counted(variant::word(value))
        && census(variant::word(value)).load(Ordering::Relaxed) != 0
}

/// The data of a parcel. `None` for any other value.
#[inline(never)]
pub fn opened(value: &Variant) -> Option<Variant> {
    to_open(value).map(Origin::into_data)
}

/// The value, or read-only data if it is a parcel.
pub fn read_only(value: Variant) -> Variant {
    to_open(&value).map_or(value, |origin| origin.into_data_with(true))
}

/// Whether this carries a Turmeric value, or is the data of one that is shared.
pub fn stands_for_value(value: &Variant) -> bool {
    TurmericValue::of(value).is_some()
        || remembered::origin(value).is_some_and(|origin| origin.wrapping == Wrapping::Shared)
}

fn to_open(value: &Variant) -> Option<Origin> {
    let object = TurmericValue::of(value)?;
    let carried = object.bind();
    let is_parcel = carried.refusal.is_none() && carried.is_unasked();
    is_parcel.then(|| carried.origin.clone())
}

/// The value, or its data if it is a parcel.
pub fn open_or_keep(value: &Variant) -> Variant {
    opened(value).unwrap_or_else(|| value.clone())
}

/// Why a Variant cannot be written out, if at any depth it holds a value that has no data.
pub fn unwritable(value: &Variant) -> Option<String> {
    if CENSUS.refused.load(Ordering::Relaxed) == 0 {
        return None;
    }
    plain::find_within(value, |part| {
        Some(unreadable(&TurmericValue::of(part)?.bind().refusal.as_ref()?.cause))
    })
}
