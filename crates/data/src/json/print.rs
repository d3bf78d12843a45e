//! A tree to text.

use crate::limits::{self, Room};
use crate::{Data, Flaw};

/// The most numbers that stay on one line, which is those of a `Projection`.
const NUMBERS_IN_A_LINE: usize = 16;

/// JSON with no spaces.
pub fn print(data: &Data) -> Result<String, Flaw> {
    Printer::default().finish(data, false)
}

/// JSON with a line for each field and element, so that a change to one is a change to one line.
pub fn print_readably(data: &Data) -> Result<String, Flaw> {
    Printer::default().finish(data, true)
}

#[derive(Default)]
struct Printer {
    text: Vec<u8>,
    room: Room,
    is_readable: bool,
    indent: usize,
}

impl Printer {
    fn finish(mut self, data: &Data, is_readable: bool) -> Result<String, Flaw> {
        self.is_readable = is_readable;
        self.value(data, 0)?;
        self.text.extend(is_readable.then_some(b'\n'));
        self.check_length()?;
        String::from_utf8(self.text).map_err(|error| Flaw::new(error.to_string()))
    }

    fn check_length(&self) -> Result<(), Flaw> {
        if self.text.len() > limits::TEXT_BYTES { Err(limits::too_much_text()) } else { Ok(()) }
    }

    fn value(&mut self, data: &Data, depth: usize) -> Result<(), Flaw> {
        self.room.spend(1)?;
        self.check_length()?;
        match data {
            Data::List(_) | Data::Map(_) if depth >= limits::JSON_DEPTH => Err(super::too_deep()),
            Data::List(items) => {
                let parts = items.iter().map(|item| (None, item));
                self.container(*b"[]", parts, is_one_line(data), depth)
            }
            Data::Map(entries) => {
                let parts = entries.iter().map(|(key, value)| (Some(key), value));
                self.container(*b"{}", parts, is_one_line(data), depth)
            }
            scalar => self.scalar(scalar),
        }
    }

    #[inline(never)]
    fn scalar(&mut self, data: &Data) -> Result<(), Flaw> {
        let out = &mut self.text;
        match data {
            Data::Null => serde_json::to_writer(out, &()),
            Data::Bool(truth) => serde_json::to_writer(out, truth),
            Data::Int(number) => serde_json::to_writer(out, number),
            Data::Unsigned(number) => serde_json::to_writer(out, number),
            Data::Float(number) if number.is_finite() => serde_json::to_writer(out, number),
            Data::Text(text) => serde_json::to_writer(out, text),
            other => return Err(other.is_not("something that JSON can hold")),
        }
        .map_err(|error| Flaw::new(error.to_string()))
    }

    fn container<'a>(
        &mut self,
        [open, close]: [u8; 2],
        parts: impl Iterator<Item = (Option<&'a Data>, &'a Data)>,
        is_one_line: bool,
        depth: usize,
    ) -> Result<(), Flaw> {
        let breaks = self.is_readable && !is_one_line;
        self.text.push(open);
        self.indent += usize::from(breaks);
        for (index, (key, value)) in parts.enumerate() {
            self.text.extend((index > 0).then_some(b','));
            self.gap(breaks, index > 0);
            if let Some(key) = key {
                key.as_text().ok_or_else(|| key.is_not("text as a key"))?;
                self.value(key, depth + 1)?;
                self.text.push(b':');
                self.gap(false, true);
            }
            self.value(value, depth + 1)?;
        }
        self.indent -= usize::from(breaks);
        self.gap(breaks, false);
        self.text.push(close);
        Ok(())
    }

    fn gap(&mut self, breaks: bool, is_spaced: bool) {
        if breaks {
            self.text.push(b'\n');
            self.text.extend(std::iter::repeat_n(b'\t', self.indent));
        } else if is_spaced && self.is_readable {
            self.text.push(b' ');
        }
    }
}

/// Whether a container's own brackets need no lines: it is a vector, a pair or a tag.
fn is_one_line(data: &Data) -> bool {
    let is_number = |item: &Data| matches!(item, Data::Int(_) | Data::Float(_));
    let is_vector =
        |items: &[Data]| items.len() <= NUMBERS_IN_A_LINE && items.iter().all(is_number);
    let is_small = |item: &Data| match item {
        Data::List(items) => is_vector(items),
        other => !matches!(other, Data::Map(_)),
    };
    match data {
        Data::List(items) => is_vector(items) || items.len() == 2 && items.iter().all(is_small),
        Data::Map(entries) => match &entries[..] {
            [(Data::Text(tag), _)] => tag.starts_with(|first: char| !first.is_lowercase()),
            entries => entries.is_empty(),
        },
        _ => true,
    }
}
