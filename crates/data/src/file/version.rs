//! The version that a file states, read no further than that. The rest may be damaged, or hold what
//! only a later version understands.

use std::fmt;
use std::io::{BufReader, Read};

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::{VERSION, packing};
use crate::Flaw;

/// Refuses a file that states a later version within its first `size_limit` bytes of text.
pub fn check_not_newer(bytes: &[u8], version: u32, size_limit: usize) -> Result<(), Flaw> {
    packing::check_packing(bytes)?;
    let stated = match packing::stream(bytes) {
        Ok(stream) => stated(BufReader::new(stream), size_limit),
        Err(_) => stated(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), size_limit),
    };
    match stated {
        Some(stated) if stated > version.into() => Err(newer(stated as i128, version)),
        _ => Ok(()),
    }
}

pub(super) fn newer(stated: i128, version: u32) -> Flaw {
    Flaw::new(format!("it is of version {stated}, and this game knows only up to {version}"))
}

fn stated(text: impl Read, size_limit: usize) -> Option<f64> {
    let (mut reader, mut found) =
        (serde_json::Deserializer::from_reader(text.take(size_limit as u64)), None);
    // The search leaves the object unfinished, which the reader takes for an error.
    let _ = reader.deserialize_map(Search(&mut found));
    found
}

struct Search<'a>(&'a mut Option<f64>);

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        while let Some(key) = access.next_key::<String>()? {
            if key == VERSION {
                *self.0 = Some(access.next_value()?);
                break;
            }
            access.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
