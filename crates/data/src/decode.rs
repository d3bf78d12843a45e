//! From plain data to a tape. The data may come from anyone.

use crate::flaw::quoted;
use crate::limits::deeper;
use crate::{Case, Data, Field, Flaw, Mode, Node, Part, Payload, SOME, Schema, Step, Tape};

/// The most names that an error lists.
const LISTED_NAMES: usize = 12;

type Outcome = Result<(), Flaw>;

pub(crate) fn fill(tape: &mut Tape, data: Data) -> Outcome {
    Decoder { schema: tape.schema, tape }.value(Schema::WHOLE, data, 0)
}

struct Decoder<'a> {
    schema: &'static Schema,
    tape: &'a mut Tape,
}

impl Decoder<'_> {
    fn put(&mut self, item: Data) {
        self.tape.items.push(Some(item));
    }

    fn put_number(&mut self, number: usize) {
        self.put(Data::Int(number as i64));
    }

    fn open(&mut self, data: Data) -> Result<Data, Flaw> {
        data.opened(&mut self.tape.room)
    }

    fn value(&mut self, part: Part, data: Data, depth: usize) -> Outcome {
        let ty = &self.schema[part];
        match &ty.node {
            Node::Host { .. } => self.put(data),
            Node::Option(held) => self.option(*held, data, depth)?,
            Node::Union(members) => self.union(&ty.name, members, data, depth)?,
            Node::Sum(cases) => self.sum(&ty.name, cases, data, deeper(depth)?)?,
            Node::Record(fields) => {
                self.put_number(0);
                self.record(&ty.name, fields, data, deeper(depth)?)?;
            }
            Node::Tuple(parts) => {
                self.put_number(0);
                self.tuple(parts, data, deeper(depth)?)?;
            }
            Node::List(element) | Node::Set { element, .. } => {
                self.list(*element, data, deeper(depth)?)?
            }
            Node::Map { key, value, .. } => self.map([*key, *value], data, deeper(depth)?)?,
            _ => self.leaf(part, data)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn leaf(&mut self, part: Part, data: Data) -> Outcome {
        let (ty, data) = (&self.schema[part], self.open(data)?);
        let item = match (&ty.node, &data) {
            (Node::Nil, Data::Null) | (Node::Bool, Data::Bool(_)) => data,
            (Node::Text | Node::Symbol, Data::Text(_)) => data,
            // The engine has no unsigned integers, and holds the bits of one.
            (Node::Int { greatest: u64::MAX, .. }, Data::Int(_))
                if self.tape.mode != Mode::Portable =>
            {
                data
            }
            (&Node::Int { least, greatest }, _) => {
                Data::Int(data.to_integer(&ty.name, least.into(), greatest.into())? as i64)
            }
            (Node::Float, _) => Data::Float(data.to_float()?),
            (Node::Float32, _) => Data::Float(data.to_float32()?.into()),
            (Node::Letter, _) => {
                let letter = data.as_text().and_then(|text| text.parse::<char>().ok());
                Data::Int(letter.ok_or_else(|| data.is_not("one character"))? as i64)
            }
            (Node::Text | Node::Symbol, _) => return Err(data.is_not("text")),
            (Node::Nil, _) => return Err(data.is_not("null")),
            _ => return Err(data.is_not(&ty.name)),
        };
        self.put(item);
        Ok(())
    }

    /// The one key of a dictionary with its value, or else the data as it was.
    fn untag(&mut self, data: Data) -> Result<Result<(String, Data), Data>, Flaw> {
        // A host's value stays its own, as the type that is wanted may be one of the host's.
        let original = matches!(data, Data::Host(_)).then(|| data.clone());
        Ok(match self.open(data)? {
            Data::Map(mut entries) if entries.len() == 1 => {
                let (key, payload) = entries.remove(0);
                match self.open(key)? {
                    Data::Text(tag) => Ok((tag.into_owned(), payload)),
                    key => Err(original.unwrap_or_else(|| Data::Map(vec![(key, payload)]))),
                }
            }
            other => Err(original.unwrap_or(other)),
        })
    }

    #[inline(never)]
    fn option(&mut self, held: Part, mut data: Data, depth: usize) -> Outcome {
        let is_present = !matches!(data, Data::Null);
        self.put_number(is_present.into());
        if is_present && self.schema.is_nullable(held) {
            let original = matches!(data, Data::Host(_)).then(|| data.clone());
            data = match self.untag(data)? {
                Ok((tag, payload)) if tag == SOME => payload,
                Ok((tag, payload)) => original.unwrap_or_else(|| Data::tagged(tag, payload)),
                Err(data) => data,
            };
        }
        if is_present { self.value(held, data, depth) } else { Ok(()) }
    }

    #[inline(never)]
    fn union(&mut self, name: &str, members: &[Part], data: Data, depth: usize) -> Outcome {
        let schema = self.schema;
        let find =
            |test: &dyn Fn(&Node) -> bool| members.iter().position(|&it| test(&schema[it].node));
        let (position, data) = match self.untag(data)? {
            Ok((tag, payload)) => {
                let position = members.iter().position(|&member| schema[member].name == tag);
                let names = members.iter().map(|&member| schema[member].name.as_str());
                (position.ok_or_else(|| unknown(name, "member", &tag, names))?, payload)
            }
            Err(data) => {
                let exact = |wanted: Node| find(&|node| *node == wanted);
                let position = match &data {
                    Data::Null => exact(Node::Nil),
                    Data::Bool(_) => exact(Node::Bool),
                    Data::Int(_) => exact(Node::INT).or_else(|| exact(Node::Float)),
                    Data::Float(_) => exact(Node::Float).or_else(|| exact(Node::INT)),
                    Data::Text(_) => exact(Node::Text),
                    Data::Host(value) => {
                        members.iter().position(|&member| value.is_of(&schema[member].node))
                    }
                    _ => None,
                };
                (position.ok_or_else(|| data.is_not(name))?, data)
            }
        };
        self.put_number(position);
        self.value(members[position], data, depth)
    }

    #[inline(never)]
    fn sum(&mut self, name: &str, cases: &[Case], data: Data, depth: usize) -> Outcome {
        let data = self.open(data)?;
        let (tag, payload) = match self.untag(data)? {
            Ok((tag, payload)) => (tag, Some(payload)),
            Err(Data::Text(tag)) => (tag.into_owned(), None),
            Err(data) => return self.first_case(name, cases, data, depth),
        };
        let Some(position) = cases.iter().position(|case| case.name == tag) else {
            return match (&cases[0].payload, payload) {
                (Payload::Named(fields), Some(value)) if find_field(fields, &tag).is_some() => {
                    self.first_case(name, cases, Data::tagged(tag, value), depth)
                }
                _ => Err(unknown(name, "variant", &tag, cases.iter().map(|it| it.name.as_str()))),
            };
        };
        self.put_number(position);
        let read = match (&cases[position].payload, payload) {
            (Payload::Named(fields), payload) => {
                self.record(&tag, fields, payload.unwrap_or(Data::Map(Vec::new())), depth)
            }
            (Payload::Positional(parts), payload) => match (&parts[..], payload) {
                ([], None | Some(Data::Null)) => Ok(()),
                ([], Some(payload)) => match self.open(payload)? {
                    Data::Map(entries) if entries.is_empty() => Ok(()),
                    payload => Err(payload.is_not("nothing")),
                },
                (_, None) => Err(Flaw::new("what this variant holds is missing")),
                (&[only], Some(payload)) => self.value(only, payload, depth),
                (_, Some(payload)) => self.tuple(parts, payload, depth),
            },
        };
        read.map_err(|flaw| flaw.within_name(&tag))
    }

    /// A sum with one variant of named fields is stored as a struct. That still reads once the sum
    /// has gained more variants, as the first of them.
    fn first_case(&mut self, name: &str, cases: &[Case], data: Data, depth: usize) -> Outcome {
        let has_field = |fields, entries: &[(Data, Data)]| {
            entries
                .iter()
                .filter_map(|(key, _)| key.as_text())
                .any(|it| find_field(fields, it).is_some())
        };
        match (&cases[0].payload, &data) {
            (Payload::Named(fields), Data::Map(entries)) if has_field(fields, entries) => {
                self.put_number(0);
                self.record(&cases[0].name, fields, data, depth)
            }
            _ => Err(data.is_not(&format!("a variant of {name}"))),
        }
    }

    #[inline(never)]
    fn record(&mut self, name: &str, fields: &[Field], data: Data, depth: usize) -> Outcome {
        for (field, stored) in fields.iter().zip(self.sort_fields(name, fields, data)?) {
            // A field that is left out costs its writer nothing, but takes room here.
            self.tape.room.spend(stored.is_none().into())?;
            match (stored, &self.schema[field.part].node) {
                (Some((key, value)), _) => {
                    let read = self.value(field.part, value, depth);
                    read.map_err(|flaw| flaw.within_name(key.as_text().unwrap_or_default()))?;
                }
                _ if field.has_default => self.tape.items.push(None),
                (_, Node::Option(_)) => self.put_number(0),
                _ => return Err(Flaw::new("this field is missing").within_name(&field.name)),
            }
        }
        Ok(())
    }

    /// The key and the value that are stored for each field.
    #[inline(never)]
    fn sort_fields(
        &mut self,
        name: &str,
        fields: &[Field],
        data: Data,
    ) -> Result<Vec<Option<(Data, Data)>>, Flaw> {
        let entries = match self.open(data)? {
            Data::Map(entries) => entries,
            other => return Err(other.is_not(name)),
        };
        let mut sorted = vec![None; fields.len()];
        for (index, (key, value)) in entries.into_iter().enumerate() {
            let key = self.open(key)?;
            let text = key.as_text().ok_or_else(|| key.is_not("the name of a field"))?;
            let position = match fields.get(index) {
                Some(field) if field.name == text => index,
                _ => find_field(fields, text).ok_or_else(|| {
                    let names = fields.iter().map(|field| field.name.as_str());
                    unknown(name, "field", text, names).within_name(text)
                })?,
            };
            if sorted[position].is_some() {
                let cause = format!("the field `{}` is given twice", fields[position].name);
                return Err(Flaw::new(cause).within_name(text));
            }
            sorted[position] = Some((key, value));
        }
        Ok(sorted)
    }

    #[inline(never)]
    fn tuple(&mut self, parts: &[Part], data: Data, depth: usize) -> Outcome {
        match self.open(data)? {
            Data::List(items) if items.len() == parts.len() => {
                self.elements(parts.iter().copied(), items, depth)
            }
            other => Err(other.is_not(&format!("an array of {} elements", parts.len()))),
        }
    }

    #[inline(never)]
    fn list(&mut self, element: Part, data: Data, depth: usize) -> Outcome {
        match self.open(data)? {
            Data::List(items) => {
                self.put_number(items.len());
                self.elements(std::iter::repeat(element), items, depth)
            }
            other => Err(other.is_not("an array")),
        }
    }

    fn elements(
        &mut self,
        parts: impl Iterator<Item = Part>,
        items: Vec<Data>,
        depth: usize,
    ) -> Outcome {
        for (index, (part, item)) in parts.zip(items).enumerate() {
            self.value(part, item, depth).map_err(|flaw| flaw.within(Step::Index(index)))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn map(&mut self, [keys, values]: [Part; 2], data: Data, depth: usize) -> Outcome {
        let entries = self.open(data)?.into_entries("a dictionary", &mut self.tape.room)?;
        self.put_number(entries.len());
        for (position, (key, value)) in entries.into_iter().enumerate() {
            let key = match (&self.schema[keys].node, key.as_text().map(str::parse)) {
                // Other writers of JSON make text of every key.
                (Node::Int { .. }, Some(Ok(number))) => Data::Int(number),
                _ => key,
            };
            let shown = key.abridged();
            let step = |is_key| Step::Entry { position, key: shown.describe_key(), is_key };
            self.value(keys, key, depth).map_err(|flaw| flaw.within(step(true)))?;
            self.value(values, value, depth).map_err(|flaw| flaw.within(step(false)))?;
        }
        Ok(())
    }
}

fn find_field(fields: &[Field], key: &str) -> Option<usize> {
    let present = fields.iter().position(|field| field.is_named(key));
    present.or_else(|| fields.iter().position(|field| field.was_named(key)))
}

#[cold]
fn unknown<'a>(
    owner: &str,
    sort: &str,
    stored: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Flaw {
    let is_near = |name: &&str| {
        name.len().abs_diff(stored.len()) <= 2
            && strsim::osa_distance(name, stored) <= (name.len() / 3).clamp(1, 2)
    };
    let known = Vec::from_iter(names.clone().take(LISTED_NAMES + 1));
    let hint = match names.clone().find(is_near) {
        Some(near) => format!("; did you mean {}?", quoted(near)),
        None if (1..=LISTED_NAMES).contains(&known.len()) => {
            format!("; it has {}", known.join(", "))
        }
        None => String::new(),
    };
    Flaw::new(format!("{owner} has no {sort} {}{hint}", quoted(stored)))
}
