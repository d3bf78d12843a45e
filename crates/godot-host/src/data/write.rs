//! Puts a value of one of the engine's types on a tape: as it is, as a copy that a file can hold,
//! or in the form that JSON can.

use std::sync::atomic::Ordering;

use godot::prelude::*;
use turmeric_bytecode::Kind;
use turmeric_data::limits::deeper;
use turmeric_data::{Data, Flaw, Mode, Step, Tape};
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_ffi::{containers, text, variant};

use super::resources;
use super::typing::{contents, own_type, tag_of};
use super::variants::{self, data_of, each, filled, filled_dictionary, unopened, variant_of};
use crate::crossing::CENSUS;
use crate::values::{Owned, Shape};

/// Whether the data of any of Turmeric's values has had an object in it.
pub fn may_hold_objects() -> bool {
    CENSUS.has_met_object.load(Ordering::Relaxed)
}

/// `depth` counts the containers that hold the value.
pub fn put_leaf(tape: &mut Tape, value: Variant, ty: EngineType, depth: usize) -> Result<(), Flaw> {
    let data = match tape.mode.shares() {
        true => {
            if variant::has_type(&value, VariantType::Object) {
                CENSUS.has_met_object.store(true, Ordering::Relaxed);
            }
            unopened(value)
        }
        false => Writer { tape }.value(value, ty, depth).map_err(|flaw| tape.place_next(flaw))?,
    };
    tape.put(data)
}

struct Writer<'a> {
    tape: &'a mut Tape,
}

impl Writer<'_> {
    fn is_portable(&self) -> bool {
        self.tape.mode == Mode::Portable
    }

    fn value(&mut self, value: Variant, declared: EngineType, depth: usize) -> Result<Data, Flaw> {
        use VariantType::{Array, Dictionary};
        let builtin = variant::type_of(&value);
        if !matches!(builtin, Array | Dictionary) {
            return self.simple(value, declared);
        }
        let ty = if Shape::of(declared).is_typed_container() { declared } else { own_type(&value) };
        let data = match builtin {
            Array => self.array(&value, ty, deeper(depth)?)?,
            _ => self.dictionary(&value, ty, deeper(depth)?)?,
        };
        let is_plain = match (&data, ty) {
            (Data::Host(_), _) => true,
            (Data::List(_), EngineType::Builtin(Array)) => true,
            (Data::Map(_), EngineType::Builtin(Dictionary)) => true,
            _ => ty == declared,
        };
        Ok(if is_plain { data } else { Data::tagged(tag_of(ty), data) })
    }

    /// Any value but an `Array` or a `Dictionary`.
    #[inline(never)]
    fn simple(&mut self, value: Variant, declared: EngineType) -> Result<Data, Flaw> {
        use VariantType::*;
        let (builtin, word) = (variant::type_of(&value), variant::word(&value));
        let data = match builtin {
            Nil | Bool | Int => return Ok(data_of(value)),
            Object => return resources::reference(self.tape, &value, declared),
            Callable | Signal | Rid => {
                return Err(Flaw::new(format!("a {} cannot be stored", builtin.name())));
            }
            _ if !self.is_portable() => return Ok(unopened(containers::duplicate_deeply(&value))),
            Float if f64::from_bits(word).is_finite() => return Ok(data_of(value)),
            Float => Data::portable_float(f64::from_bits(word)),
            String | StringName | NodePath => {
                let text = text::rust_text(&value.stringify());
                self.tape.room.spend_text(text.len())?;
                Data::text(text)
            }
            _ if builtin.is_flat() => self.components(&value, builtin)?,
            _ => self.packed(&value, builtin)?,
        };
        let needs_tag = declared == EngineType::Variant && builtin != String;
        Ok(if needs_tag { Data::tagged(tag_of(EngineType::Builtin(builtin)), data) } else { data })
    }

    fn components(&mut self, value: &Variant, flat: VariantType) -> Result<Data, Flaw> {
        self.tape.room.spend(flat.kinds().len())?;
        let owned = Owned::convert(Shape::of(EngineType::Builtin(flat)), value);
        let component = |&register: &u64| match flat.kinds()[0] {
            Kind::Int => Data::Int(register as i64),
            _ => Data::portable_float32(f32::from_bits(register as u32)),
        };
        Ok(Data::List(owned.iter().flat_map(|it| it.value().registers()).map(component).collect()))
    }

    fn packed(&mut self, array: &Variant, packed: VariantType) -> Result<Data, Flaw> {
        let ([_, element], mut items) = (contents(EngineType::Builtin(packed)), Vec::new());
        each(array, |item| {
            self.tape.room.spend(1)?;
            items.push(match packed {
                VariantType::PackedFloat32Array => {
                    Data::portable_float32(f64::from_bits(variant::word(&item)) as f32)
                }
                _ => self.simple(item, element)?,
            });
            Ok(())
        })?;
        Ok(Data::List(items))
    }

    fn array(&mut self, array: &Variant, ty: EngineType, depth: usize) -> Result<Data, Flaw> {
        let ([_, element], mut items) = (contents(ty), Vec::new());
        each(array, |item| {
            self.tape.room.spend(1)?;
            let item = self.value(item, element, depth);
            items.push(item.map_err(|flaw| flaw.within(Step::Index(items.len())))?);
            Ok(())
        })?;
        if self.is_portable() || !items.iter().all(|item| stays(item, element)) {
            return Ok(Data::List(items));
        }
        Ok(unopened(filled(Shape::of(ty).zero(), items.iter().map(variant_of))))
    }

    fn dictionary(&mut self, table: &Variant, ty: EngineType, depth: usize) -> Result<Data, Flaw> {
        let ([keys, values], mut entries) = (contents(ty), Vec::new());
        each(table, |key| {
            self.tape.room.spend(2)?;
            let (position, value) = (entries.len(), variant::get_keyed(table, &key));
            let step =
                |is_key| Step::Entry { position, key: data_of(key.clone()).describe_key(), is_key };
            let stored =
                self.value(key.clone(), keys, depth).map_err(|it| it.within(step(true)))?;
            let value = self.value(value.unwrap_or_default(), values, depth);
            entries.push((stored, value.map_err(|flaw| flaw.within(step(false)))?));
            Ok(())
        })?;
        let fits = |(key, value): &(Data, Data)| {
            stays(key, keys) && stays(value, values) && !looks_like_tag(key)
        };
        if self.is_portable() || !entries.iter().all(fits) {
            return Ok(Data::portable_map(entries));
        }
        let entries = entries.iter().map(|(key, value)| (variant_of(key), variant_of(value)));
        filled_dictionary(Shape::of(ty).zero(), entries.collect()).map(unopened)
    }
}

/// Whether the plain form of an element still fits a container of its type. That of a resource is
/// a dictionary.
fn stays(item: &Data, element: EngineType) -> bool {
    match element {
        EngineType::Variant => true,
        EngineType::Object(_) => false,
        _ => !matches!(item, Data::List(_) | Data::Map(_)),
    }
}

fn looks_like_tag(key: &Data) -> bool {
    variants::as_variant(key).is_some_and(|key| {
        let is_text = matches!(
            variant::type_of(key),
            VariantType::String | VariantType::StringName | VariantType::NodePath
        );
        is_text && key.stringify().begins_with("$")
    })
}
