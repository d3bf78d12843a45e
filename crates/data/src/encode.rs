//! From a tape to plain data. This file and `decode` are the stored form, which is frozen.

use std::borrow::Cow;

use crate::{Case, Data, Field, Flaw, Node, Part, Payload, Schema, Step, json};

/// The key that wraps an option's value where that would otherwise read as nothing.
pub const SOME: &str = "Some";

/// Makes plain data of some sort. A `part` is the type of what is being made.
pub trait Builder {
    type Value;

    /// A value with no parts. That of a host's type is what the host put on the tape.
    fn leaf(&mut self, node: &Node, data: &Data) -> Result<Self::Value, Flaw>;

    /// The name of a field or a variant.
    fn name(&mut self, name: &'static str) -> Self::Value;

    /// A dictionary by name.
    fn record(&mut self, fields: Vec<(&'static str, Self::Value)>) -> Self::Value;

    /// An array. It has no `part` if it is a variant's payload.
    fn list(&mut self, part: Option<(Part, &Node)>, items: Vec<Self::Value>) -> Self::Value;

    fn map(
        &mut self,
        part: (Part, &Node),
        entries: Vec<(Self::Value, Self::Value)>,
    ) -> Result<Self::Value, Flaw>;

    /// Whether an option's value is null, or a dictionary whose one key is [`SOME`].
    fn needs_wrapping(&mut self, node: &Node, value: &Self::Value) -> bool;

    /// Whether a member of a union can be told from the others with no tag.
    fn is_bare(&mut self, node: &Node, value: &Self::Value) -> bool;

    fn describe_key(&mut self, key: &Self::Value) -> String;

    /// Hears of each value that has been made, with the position of its first item on the tape.
    fn finish(&mut self, _position: usize, _node: &Node, _value: &Self::Value) {}
}

pub(crate) fn build<B: Builder>(
    schema: &'static Schema,
    items: &[Option<Data>],
    builder: &mut B,
) -> Result<B::Value, Flaw> {
    Encoder { schema, length: items.len(), items: items.iter(), builder }.value(Schema::WHOLE)
}

struct Encoder<'a, B> {
    schema: &'static Schema,
    length: usize,
    items: std::slice::Iter<'a, Option<Data>>,
    builder: &'a mut B,
}

impl<B: Builder> Encoder<'_, B> {
    fn value(&mut self, part: Part) -> Result<B::Value, Flaw> {
        let (node, position) = (&self.schema[part].node, self.length - self.items.len());
        let Some(item) = self.items.next().ok_or_else(|| Flaw::new("the value is incomplete"))?
        else {
            return self.builder.leaf(&Node::Nil, &Data::Null);
        };
        let number = if let Data::Int(number) = item {
            usize::try_from(*number).unwrap_or(usize::MAX)
        } else {
            0
        };
        let made = match node {
            Node::Record(fields) => self.record(fields),
            Node::Tuple(parts) => self.list(Some((part, node)), parts.iter().copied()),
            Node::Option(_) if number == 0 => self.builder.leaf(&Node::Nil, &Data::Null),
            Node::Option(held) => self.some(*held),
            Node::Sum(cases) => self.case(&cases[number]),
            Node::Union(members) => self.member(members[number]),
            Node::List(element) | Node::Set { element, .. } => {
                self.list(Some((part, node)), std::iter::repeat_n(*element, number))
            }
            Node::Map { key, value, .. } => self.map((part, node), [*key, *value], number),
            Node::Letter => self.builder.leaf(node, &letter(number)?),
            _ => self.builder.leaf(node, item),
        };
        made.inspect(|value| self.builder.finish(position, node, value))
    }

    fn record(&mut self, fields: &'static [Field]) -> Result<B::Value, Flaw> {
        let mut values = Vec::with_capacity(fields.len());
        for Field { name, part, .. } in fields {
            values.push((name.as_str(), self.value(*part).map_err(|it| it.within_name(name))?));
        }
        Ok(self.builder.record(values))
    }

    fn list(
        &mut self,
        whole: Option<(Part, &Node)>,
        parts: impl ExactSizeIterator<Item = Part>,
    ) -> Result<B::Value, Flaw> {
        let mut items = Vec::with_capacity(parts.len().min(self.items.len()));
        for (index, part) in parts.enumerate() {
            items.push(self.value(part).map_err(|flaw| flaw.within(Step::Index(index)))?);
        }
        Ok(self.builder.list(whole, items))
    }

    fn some(&mut self, held: Part) -> Result<B::Value, Flaw> {
        let value = self.value(held)?;
        let is_wrapped = self.schema.is_nullable(held)
            && self.builder.needs_wrapping(&self.schema[held].node, &value);
        Ok(if is_wrapped { self.builder.record(vec![(SOME, value)]) } else { value })
    }

    fn case(&mut self, Case { name, payload }: &'static Case) -> Result<B::Value, Flaw> {
        let payload = match payload {
            Payload::Named(fields) => self.record(fields),
            Payload::Positional(parts) => match parts[..] {
                [] => return Ok(self.builder.name(name)),
                [only] => self.value(only),
                _ => self.list(None, parts.iter().copied()),
            },
        };
        let payload = payload.map_err(|flaw| flaw.within_name(name))?;
        Ok(self.builder.record(vec![(name, payload)]))
    }

    fn member(&mut self, member: Part) -> Result<B::Value, Flaw> {
        let (ty, value) = (&self.schema[member], self.value(member)?);
        let is_bare = self.builder.is_bare(&ty.node, &value);
        Ok(if is_bare { value } else { self.builder.record(vec![(&ty.name, value)]) })
    }

    fn map(
        &mut self,
        whole: (Part, &Node),
        [keys, values]: [Part; 2],
        count: usize,
    ) -> Result<B::Value, Flaw> {
        let mut entries = Vec::with_capacity(count.min(self.items.len()));
        for position in 0..count {
            let step = |key, is_key| Step::Entry { position, key, is_key };
            let key = self.value(keys).map_err(|flaw| flaw.within(step(String::new(), true)))?;
            let value = self.value(values);
            let value =
                value.map_err(|it| it.within(step(self.builder.describe_key(&key), false)))?;
            entries.push((key, value));
        }
        self.builder.map(whole, entries)
    }
}

fn letter(code: usize) -> Result<Data, Flaw> {
    let letter = u32::try_from(code).ok().and_then(char::from_u32);
    let refuse = || Flaw::new(format!("no character has the code {}", code as i64));
    Ok(Data::text(letter.ok_or_else(refuse)?.to_string()))
}

/// Builds what JSON can hold.
pub struct Portable;

impl Builder for Portable {
    type Value = Data;

    fn leaf(&mut self, node: &Node, data: &Data) -> Result<Data, Flaw> {
        Ok(match (node, data) {
            (Node::Int { least: 0, .. }, &Data::Int(bits)) if bits < 0 => {
                Data::Unsigned(bits as u64)
            }
            (Node::Float, &Data::Float(number)) => Data::portable_float(number),
            (Node::Float32, &Data::Float(number)) => Data::portable_float32(number as f32),
            _ => data.clone(),
        })
    }

    fn name(&mut self, name: &'static str) -> Data {
        Data::Text(Cow::Borrowed(name))
    }

    fn record(&mut self, fields: Vec<(&'static str, Data)>) -> Data {
        Data::Map(fields.into_iter().map(|(name, value)| (self.name(name), value)).collect())
    }

    fn list(&mut self, part: Option<(Part, &Node)>, mut items: Vec<Data>) -> Data {
        if let Some((_, Node::Set { keeps_order: false, .. })) = part {
            items.sort_by_cached_key(sort_key);
        }
        Data::List(items)
    }

    fn map(&mut self, part: (Part, &Node), mut entries: Vec<(Data, Data)>) -> Result<Data, Flaw> {
        if let Node::Map { keeps_order: false, .. } = part.1 {
            entries.sort_by_cached_key(|(key, _)| sort_key(key));
        }
        Ok(Data::portable_map(entries))
    }

    fn needs_wrapping(&mut self, _node: &Node, value: &Data) -> bool {
        match value {
            Data::Map(entries) => matches!(&entries[..], [(key, _)] if key.as_text() == Some(SOME)),
            _ => matches!(value, Data::Null),
        }
    }

    fn is_bare(&mut self, node: &Node, value: &Data) -> bool {
        // An infinite float is written as text.
        node.is_bare_member() && (*node == Node::Text || value.as_text().is_none())
    }

    fn describe_key(&mut self, key: &Data) -> String {
        key.describe_key()
    }
}

/// Orders whole numbers by value, text by its bytes, and anything else by its JSON.
fn sort_key(data: &Data) -> (Option<i128>, String) {
    match (data.as_integer(), data.as_text()) {
        (Some(number), _) => (Some(number), String::new()),
        (_, Some(text)) => (None, text.into()),
        _ => (None, json::print(data).unwrap_or_default()),
    }
}
