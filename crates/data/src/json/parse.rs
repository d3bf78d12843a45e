//! Text to a tree. Unlike `serde_json::Value`, the tree keeps order and repeated keys.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::limits::{self, Room};
use crate::{Data, Flaw};

/// Reads one JSON value. The flaw of text that is not one has its line.
pub fn parse(text: &str) -> Result<Data, Flaw> {
    if text.len() > limits::TEXT_BYTES {
        return Err(limits::too_much_text());
    }
    if super::without_mark(text).trim_ascii().is_empty() {
        return Err(Flaw::new("the text is empty"));
    }
    let mut reader = super::reader(text);
    let data = Tree { room: &mut Room::default(), depth: 0 }.deserialize(&mut reader);
    data.and_then(|data| reader.end().map(|()| data)).map_err(|error| {
        let (message, line, column) = (error.to_string(), error.line(), error.column());
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        Flaw::new(match error.classify() {
            serde_json::error::Category::Data => cause.to_owned(),
            serde_json::error::Category::Eof => "the JSON ends too soon".to_owned(),
            _ => format!("not valid JSON at column {column}: {cause}"),
        })
        .on_line(line)
    })
}

struct Tree<'a> {
    room: &'a mut Room,
    depth: usize,
}

impl Tree<'_> {
    fn inner(&mut self) -> Tree<'_> {
        Tree { room: self.room, depth: self.depth + 1 }
    }

    fn check_depth<E: de::Error>(&self) -> Result<(), E> {
        if self.depth < limits::JSON_DEPTH { Ok(()) } else { Err(E::custom(super::too_deep())) }
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Data;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Data, D::Error> {
        self.room.spend(1).map_err(de::Error::custom)?;
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Data;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Data, E> {
        Ok(Data::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Data, E> {
        Ok(Data::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Data, E> {
        Ok(i64::try_from(number).map_or(Data::Unsigned(number), Data::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Data, E> {
        Ok(Data::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Data, A::Error> {
        self.check_depth()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.inner())? {
            items.push(item);
        }
        Ok(Data::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Data, A::Error> {
        self.check_depth()?;
        let mut entries = Vec::new();
        while let Some(key) = access.next_key_seed(self.inner())? {
            entries.push((key, access.next_value_seed(self.inner())?));
        }
        Ok(Data::Map(entries))
    }
}
