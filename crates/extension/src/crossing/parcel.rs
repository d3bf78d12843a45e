//! The object that carries a Turmeric value, and the plain data that it is opened to.
//!
//! Only a type of [`EngineType::Parcel`] takes one as it is; every other conversion opens it. Two
//! sorts stay closed: a reference that the script asked for, and a value that has no data, such as
//! one that holds a function or a cycle. The second reports any attempt to save it.

#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use godot::meta::ClassId;
use godot::prelude::*;
use godot::register::info::{PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{EngineType, VariantType, Wrapping};
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::{containers, sharing, variant};
use turmeric_runtime::{Closure, Ref, Stop};

use super::{converters, remembered};
use crate::data;
use crate::running::{self, Frame};
use crate::script::walking;
use crate::values::{self, Register, Shape, Value, give};

/// A Turmeric value as an `any`, with the way to its data.
#[derive(Clone)]
pub struct Origin {
    tag: Register,
    bits: Register,
    reference: Ref,
    /// `(any) -> Variant`. It is absent where the compiler did not know what the `any` holds.
    maker: Option<Closure>,
    pub wrapping: Wrapping,
}

/// The registers of an `any`. Its parcel keeps them from being used for another value.
type Identity = (Wrapping, [Register; 3]);

/// The id of each value's parcel. A parcel leaves this before its memory is freed.
static PARCELS: LazyLock<Mutex<FxHashMap<Identity, u64>>> = LazyLock::new(Mutex::default);

/// Why a value has no data, and where that was found.
#[derive(Clone)]
struct Refusal {
    cause: String,
    place: Option<Frame>,
}

impl Origin {
    /// The arguments are those of [`turmeric_engine_api::Action::Wrap`].
    pub fn new(any: Value, maker: Value, wrapping: Wrapping) -> Self {
        let maker = maker.reference().downcast::<Closure>().cloned();
        Self { maker, wrapping, ..Self::shared(any) }
    }

    /// A shared value whose way to its data is found only if that is asked for.
    pub fn shared(any: Value) -> Self {
        let (tag, bits, reference) =
            (any.registers()[0], any.registers()[1], any.reference().clone());
        Self { tag, bits, reference, maker: None, wrapping: Wrapping::Shared }
    }

    /// The registers of the `any`, owned.
    pub fn into_registers(self) -> [Register; 3] {
        [self.tag, self.bits, give(self.reference)]
    }

    /// A shared value has one parcel at a time, by which the engine's containers can find it.
    pub fn into_parcel(self) -> Variant {
        let Some(identity) = self.identity() else { return TurmericValue::holding(self, None) };
        let mut parcels = PARCELS.lock();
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

    /// What tells a shared value from every other, for as long as this is kept.
    pub fn address(&self) -> usize {
        self.reference.slot().0 as usize
    }

    fn identity(&self) -> Option<Identity> {
        (self.wrapping != Wrapping::Copy)
            .then(|| (self.wrapping, [self.tag, self.bits, self.reference.slot().0]))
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

    /// The value's data as it is now, if it has any.
    pub fn present_data(&self) -> Option<Variant> {
        self.data().ok()
    }

    /// Whether the value's data is still this.
    pub fn matches(&self, data: &Variant) -> bool {
        self.present_data().is_some_and(|own| containers::are_equal(&own, data))
    }

    fn refusal(&self, cause: &str) -> Refusal {
        let place = running::stack().into_iter().next();
        let place = place.or_else(|| self.maker.as_ref()?.code().definition());
        Refusal { cause: cause.to_owned(), place }
    }

    fn data(&self) -> Result<Variant, Refusal> {
        let (any, mut results) = ([self.tag, self.bits, self.reference.slot().0], [0; 3]);
        let (arguments, output) = (values::as_slots(&any), values::as_slots_mut(&mut results));
        let refusal = |cause: &str| self.refusal(cause);
        // SAFETY: each function takes an `any`, which `self` keeps alive, and gives a Variant.
        let outcome = unsafe {
            match &self.maker {
                Some(maker) => maker.call(arguments, output),
                None => converters::for_tag(self.tag)
                    .ok_or_else(|| refusal("no script defines its type any more"))?
                    .call(arguments, output),
            }
        };
        match outcome {
            // SAFETY: the call is done, so the registers own a Variant.
            Ok(()) => unsafe {
                let shape = Shape::of(EngineType::Variant);
                let data = Value::new(shape, &results).held().into_variant();
                shape.release(&results);
                Ok(data)
            },
            Err(Stop::Failed(error)) => Err(refusal(&error.message)),
            Err(Stop::Suspended(_)) => Err(refusal("making its data had to wait")),
        }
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

/// How many of the objects below have an id that ends in each number. Asking an object for its
/// class is slow, and this spares nearly all others the question.
static CENSUS: [AtomicU32; 1 << 16] = [const { AtomicU32::new(0) }; _];
/// How many of them stand for values that have no data.
static REFUSED: AtomicUsize = AtomicUsize::new(0);

fn census(id: u64) -> &'static AtomicU32 {
    &CENSUS[usize::from(id as u16)]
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
        REFUSED.fetch_add(refusal.is_some().into(), Ordering::Relaxed);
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
            Some(at) => running::report_at(&message, &at.function, &at.file, at.line),
            None => running::report_at(&message, "", "", 0),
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
        REFUSED.fetch_sub(self.refusal.is_some().into(), Ordering::Relaxed);
        census(self.id).fetch_sub(1, Ordering::Relaxed);
        if let Some(identity) = self.origin.identity() {
            let mut parcels = PARCELS.lock();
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
    if REFUSED.load(Ordering::Relaxed) == 0 {
        return None;
    }
    walking::find_within(value, |part| {
        Some(unreadable(&TurmericValue::of(part)?.bind().refusal.as_ref()?.cause))
    })
}

/// Why a Variant cannot be made bytes without its objects, if it has the data of a value that holds one.
pub fn loses_object(value: &Variant) -> Option<String> {
    let object = |part: &Variant| Live::in_variant(part).map(|_| values::describe(part));
    let within_value =
        |part: &Variant| remembered::origin(part).and_then(|_| walking::find_within(part, object));
    let found = data::may_hold_objects().then(|| walking::find_within(value, within_value))??;
    Some(format!(
        "a Turmeric value in this holds {found}, which would be written as its id; \
         write `(to-data ...)` around that value"
    ))
}
