//! Makes the dictionaries and arrays that stand for a value of Turmeric's.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_data::{Builder, Data, Flaw, Mode, Node, Part, Schema, Tape};
use turmeric_engine_api::data::{data_type, leaf_type};
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_ffi::{containers, variant};

use super::variants::{data_of, exact_text, filled, filled_dictionary, variant_of};
use crate::plain::some_payload;
use crate::values::Shape;

pub struct Variants {
    schema: &'static Schema,
    mode: Mode,
    /// Every struct of a vector then shares its keys' strings.
    names: FxHashMap<&'static str, Variant>,
    /// Where these are wanted, the containers that stand for values.
    pub containers: Option<Vec<Container>>,
}

pub struct Container {
    pub data: Variant,
    /// That of its value on the tape.
    pub position: usize,
    /// Whether it is the value itself, which is one of the engine's containers.
    pub is_leaf: bool,
}

impl Variants {
    pub fn new(schema: &'static Schema, mode: Mode) -> Self {
        Self { schema, mode, names: FxHashMap::default(), containers: None }
    }

    fn empty(&self, part: Part) -> Variant {
        Shape::of(data_type(self.schema, part, self.mode)).zero()
    }

    fn kept_name(&mut self, name: &'static str) -> &Variant {
        self.names.entry(name).or_insert_with(|| variant::from_text(name))
    }
}

impl Builder for Variants {
    type Value = Variant;

    fn leaf(&mut self, node: &Node, data: &Data) -> Result<Variant, Flaw> {
        let value = match data {
            Data::Text(text) if !self.mode.shares() => exact_text(text)?,
            _ => variant_of(data),
        };
        let name =
            (*node == Node::Symbol).then(|| variant::convert(&value, VariantType::StringName));
        Ok(name.flatten().unwrap_or(value))
    }

    fn name(&mut self, name: &'static str) -> Variant {
        self.kept_name(name).clone()
    }

    fn record(&mut self, fields: Vec<(&'static str, Variant)>) -> Variant {
        let mut dictionary = variant::empty(VariantType::Dictionary);
        for (name, value) in fields {
            variant::set_keyed(&mut dictionary, self.kept_name(name), &value);
        }
        dictionary
    }

    fn list(&mut self, part: Option<(Part, &Node)>, items: Vec<Variant>) -> Variant {
        let array = part.map_or_else(|| variant::empty(VariantType::Array), |it| self.empty(it.0));
        filled(array, items.into_iter().map(unless_freed))
    }

    fn map(
        &mut self,
        part: (Part, &Node),
        entries: Vec<(Variant, Variant)>,
    ) -> Result<Variant, Flaw> {
        let entries = entries.into_iter().map(|(key, value)| (key, unless_freed(value)));
        filled_dictionary(self.empty(part.0), entries.collect())
    }

    fn needs_wrapping(&mut self, node: &Node, value: &Variant) -> bool {
        // An option of an object is the object or null, so that it can be typed as the object.
        if self.mode.shares() && matches!(leaf_type(node), Some(EngineType::Object(_))) {
            return false;
        }
        variant::has_type(value, VariantType::Nil) || some_payload(value).is_some()
    }

    fn is_bare(&mut self, node: &Node, _value: &Variant) -> bool {
        let is_distinct = |ty: EngineType| ty.variant_type().is_flat();
        node.is_bare_member() || *node == Node::Symbol || leaf_type(node).is_some_and(is_distinct)
    }

    fn describe_key(&mut self, key: &Variant) -> String {
        data_of(key.clone()).describe_key()
    }

    fn finish(&mut self, position: usize, node: &Node, value: &Variant) {
        if let Some(all) = self.containers.as_mut().filter(|_| containers::address(value).is_some())
        {
            let is_leaf = matches!(node, Node::Host { .. });
            all.push(Container { data: value.clone(), position, is_leaf });
        }
    }
}

/// A typed container refuses a freed object, and its place must stay.
fn unless_freed(value: Variant) -> Variant {
    let is_freed = variant::has_type(&value, VariantType::Object) && !value.booleanize();
    if is_freed { variant::nil() } else { value }
}

/// The value that has been put on a tape, as plain data.
pub fn encode(tape: &Tape) -> Result<Variant, Flaw> {
    tape.encode(&mut Variants::new(tape.schema, tape.mode))
}

/// The same, with each container in it that stands for a value.
pub fn encode_with_containers(tape: &Tape) -> Result<(Variant, Vec<Container>), Flaw> {
    let mut builder = Variants::new(tape.schema, tape.mode);
    builder.containers = Some(Vec::new());
    Ok((tape.encode(&mut builder)?, builder.containers.unwrap_or_default()))
}
