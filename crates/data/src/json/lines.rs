//! The line of a part of a JSON text. Only an error needs one, so the tree keeps none, and the text
//! is read again as far as that part.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::Step;

/// The line, counted from 1, of the part at the end of a way through text that has been parsed. If
/// the way leads nowhere, as to a missing field, it is that of the last part on the way.
pub fn line_of(text: &str, steps: &[Step]) -> usize {
    let mut reached = 0;
    let search = |steps, reached: &mut usize| {
        let stop = Search { steps, reached, side: None }.deserialize(&mut super::reader(text));
        stop.err().map_or(1, |stop| stop.line().max(1))
    };
    let line = search(steps, &mut reached);
    if reached == steps.len() { line } else { search(&steps[..reached], &mut 0) }
}

/// It always ends with an error, which is what the reader gives a line to.
struct Search<'a> {
    steps: &'a [Step],
    /// How many steps have been taken.
    reached: &'a mut usize,
    /// In a map's pair, the index of the key or of the value.
    side: Option<usize>,
}

impl Search<'_> {
    fn next(&mut self, side: Option<usize>) -> Search<'_> {
        let taken = usize::from(self.side.is_none());
        *self.reached += taken;
        Search { steps: &self.steps[taken..], reached: self.reached, side }
    }
}

fn stop<E: de::Error>() -> Result<(), E> {
    Err(E::custom("found"))
}

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        // Refused unopened, a container has the line of its own bracket and not of its first part.
        let has_arrived = self.steps.is_empty() && self.side.is_none();
        if has_arrived { reader.deserialize_unit(self) } else { reader.deserialize_any(self) }
    }
}

/// Any other value is refused by the methods that are left out, at its own line.
impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a container")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<(), A::Error> {
        let (index, side) = match (self.side, self.steps.first()) {
            (Some(index), _) | (_, Some(&Step::Index(index))) => (index, None),
            (_, Some(&Step::Entry { position, is_key, .. })) => (position, Some((!is_key).into())),
            _ => return stop(),
        };
        for _ in 0..index {
            access.next_element::<IgnoredAny>()?;
        }
        access.next_element_seed(self.next(side))?;
        stop()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<(), A::Error> {
        let Some(step) = self.steps.first() else { return stop() };
        let mut count = 0..;
        while let Some(key) = access.next_key::<String>()? {
            match (step, count.next()) {
                (Step::Name(name), _) if *name == key => {}
                (Step::Entry { position, .. }, index) if index == Some(*position) => {}
                _ => {
                    access.next_value::<IgnoredAny>()?;
                    continue;
                }
            }
            access.next_value_seed(self.next(None))?;
        }
        stop()
    }
}
