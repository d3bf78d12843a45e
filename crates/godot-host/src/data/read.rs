//! Takes a value of one of the engine's types from a tape, in any of the forms that `write` gives.

use godot::prelude::*;
use turmeric_bytecode::Kind;
use turmeric_data::limits::deeper;
use turmeric_data::{Data, Flaw, Step, Tape};
use turmeric_engine_api::{Constant, EngineType, VariantType};
use turmeric_godot_ffi::{containers, variant};

use super::resources;
use super::typing::{contents, own_type, tagged_type};
use super::variants::{as_variant, exact_text, filled, filled_dictionary, variant_of};
use crate::values::{self, Shape};

/// The result is of the type, and shares no container with the data unless the tape's mode does.
pub fn take_leaf(tape: &mut Tape, ty: EngineType) -> Result<Variant, Flaw> {
    let data = tape.take().clone();
    Reader { tape }.value(data, ty, 0).map_err(|flaw| tape.refuse(flaw))
}

struct Reader<'a> {
    tape: &'a mut Tape,
}

impl Reader<'_> {
    fn value(&mut self, data: Data, mut ty: EngineType, depth: usize) -> Result<Variant, Flaw> {
        use VariantType::{Array, Dictionary};
        if let Some(value) = self.as_it_is(&data, ty) {
            return Ok(value);
        }
        let own = as_variant(&data).map(own_type);
        let mut data = data.opened(&mut self.tape.room)?;
        if !matches!(ty, EngineType::Object(_)) && !resources::is_reference(&data) {
            let stated;
            (stated, data) = self.untagged(data)?;
            // Where the type leaves it open, the data says what it is.
            match (stated.or(own), ty) {
                (Some(found), EngineType::Variant) => ty = found,
                (Some(found), EngineType::Builtin(bare)) if found.variant_type() == bare => {
                    ty = found
                }
                _ => {}
            }
        }
        match (ty.variant_type(), data) {
            (VariantType::Nil | VariantType::Object, data) if resources::is_reference(&data) => {
                resources::load(self.tape, data, ty)
            }
            (Array | VariantType::Nil, Data::List(items)) => self.array(items, ty, deeper(depth)?),
            (Dictionary, data) | (VariantType::Nil, data @ Data::Map(_)) => {
                self.dictionary(data, ty, deeper(depth)?)
            }
            (_, data) => self.simple(data, ty),
        }
    }

    /// One of the engine's values that needs no looking into.
    #[inline(never)]
    fn as_it_is(&self, data: &Data, ty: EngineType) -> Option<Variant> {
        let shape = Shape::of(ty);
        if self.tape.mode.shares() && !matches!(data, Data::List(_) | Data::Map(_)) {
            let value = variant_of(data);
            return shape.fit(&value).ok().map(|converted| converted.unwrap_or(value));
        }
        let value = as_variant(data).filter(|value| containers::address(value).is_none())?;
        shape.is_type_of(value).then(|| containers::duplicate_deeply(value))
    }

    /// The type that a tag states, if the data has one, and the data inside it.
    #[inline(never)]
    fn untagged(&mut self, data: Data) -> Result<(Option<EngineType>, Data), Flaw> {
        let Data::Map(mut entries) = data else { return Ok((None, data)) };
        let tag = if let [(key, _)] = &entries[..] { key.as_text() } else { None };
        Ok(match tag.and_then(tagged_type) {
            Some(ty) => (Some(ty), entries.remove(0).1.opened(&mut self.tape.room)?),
            None => (None, Data::Map(entries)),
        })
    }

    #[inline(never)]
    fn simple(&mut self, data: Data, ty: EngineType) -> Result<Variant, Flaw> {
        use VariantType::*;
        let builtin = ty.variant_type();
        let converted = |value: Variant| variant::convert(&value, builtin).unwrap_or(value);
        Ok(match (builtin, data) {
            (Nil, Data::Text(text)) => exact_text(&text)?,
            (String | StringName | NodePath, Data::Text(text)) => converted(exact_text(&text)?),
            (Nil, data @ Data::Unsigned(_)) | (Int, data) => {
                (data.to_integer("int", i64::MIN.into(), i64::MAX.into())? as i64).to_variant()
            }
            (Nil, data) | (Object, data @ Data::Null) | (Bool, data @ Data::Bool(_)) => {
                variant_of(&data)
            }
            (Float, data) => data.to_float()?.to_variant(),
            (_, Data::List(items)) if builtin.is_flat() && items.len() == builtin.kinds().len() => {
                components(&items, builtin)?
            }
            (_, Data::List(items)) if builtin.packed_element().is_some() => {
                converted(self.packed(items, builtin)?)
            }
            (_, data) => return widened(&data, builtin).ok_or_else(|| data.is_not(&wanted(ty))),
        })
    }

    fn packed(&mut self, items: Vec<Data>, packed: VariantType) -> Result<Variant, Flaw> {
        let ([_, element], array) =
            (contents(EngineType::Builtin(packed)), variant::empty(VariantType::Array));
        for (index, item) in items.into_iter().enumerate() {
            let fits = match packed {
                VariantType::PackedByteArray => item.to_integer("a byte", 0, 255).map(drop),
                VariantType::PackedInt32Array => int32(&item).map(drop),
                VariantType::PackedFloat32Array => item.to_float32().map(drop),
                _ => Ok(()),
            };
            let item = fits.and_then(|()| self.value(item, element, 0));
            containers::push(&array, &item.map_err(|flaw| flaw.within(Step::Index(index)))?);
        }
        Ok(array)
    }

    fn array(&mut self, items: Vec<Data>, ty: EngineType, depth: usize) -> Result<Variant, Flaw> {
        let ([_, element], mut values) = (contents(ty), Vec::with_capacity(items.len()));
        for (index, item) in items.into_iter().enumerate() {
            values.push(
                self.value(item, element, depth).map_err(|it| it.within(Step::Index(index)))?,
            );
        }
        Ok(filled(empty(ty, VariantType::Array), values))
    }

    fn dictionary(&mut self, data: Data, ty: EngineType, depth: usize) -> Result<Variant, Flaw> {
        let ([keys, values], mut entries) = (contents(ty), Vec::new());
        for (key, value) in data.into_entries("a dictionary", &mut self.tape.room)? {
            let (position, shown) = (entries.len(), key.abridged());
            let step = |is_key| Step::Entry { position, key: shown.describe_key(), is_key };
            let key = self.value(key, keys, depth).map_err(|flaw| flaw.within(step(true)))?;
            let value =
                self.value(value, values, depth).map_err(|flaw| flaw.within(step(false)))?;
            entries.push((key, value));
        }
        filled_dictionary(empty(ty, VariantType::Dictionary), entries)
    }
}

fn empty(ty: EngineType, untyped: VariantType) -> Variant {
    if ty == EngineType::Variant { variant::empty(untyped) } else { Shape::of(ty).zero() }
}

fn int32(data: &Data) -> Result<f64, Flaw> {
    data.to_integer("int", i32::MIN.into(), i32::MAX.into()).map(|number| number as f64)
}

fn components(items: &[Data], flat: VariantType) -> Result<Variant, Flaw> {
    let component = |(index, item): (usize, &Data)| {
        let number = match flat.kinds()[0] {
            Kind::Int => int32(item),
            _ => item.to_float32().map(f64::from),
        };
        number.map_err(|flaw| flaw.within(Step::Index(index)))
    };
    let numbers = items.iter().enumerate().map(component).collect::<Result<_, _>>()?;
    Ok(values::constant(&Constant::Flat(flat, numbers)))
}

/// A vector of integers as one of floats, as an `int` may stand for a `float`.
fn widened(data: &Data, to: VariantType) -> Option<Variant> {
    let value = as_variant(data)?;
    let is_narrower = variant::type_of(value).name().strip_suffix('i') == Some(to.name());
    is_narrower.then(|| variant::convert(value, to))?
}

fn wanted(ty: EngineType) -> String {
    match ty.variant_type() {
        flat if flat.is_flat() => format!("{ty}, which is {} numbers", flat.kinds().len()),
        _ => ty.to_string(),
    }
}
