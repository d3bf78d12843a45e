//! Exact conversion between UTF-8 and the engine's strings.
//!
//! The engine's own conversions replace bad bytes, drop a leading U+FEFF and stop at a NUL, all of
//! which damage a file that is then saved.

use godot::prelude::*;

pub use crate::utf8::without_bom;
use crate::{Failure, Result, utf8};

/// Decodes strict UTF-8, keeping every character. NUL is refused: engine strings cannot hold it.
pub fn decode(bytes: &[u8]) -> Result<&str> {
    utf8::decode(bytes).map_err(Failure::corrupt)
}

/// An engine string with exactly these characters.
pub fn to_engine(text: &str) -> GString {
    if text.starts_with('\u{feff}') {
        GString::from(text.chars().collect::<Vec<_>>().as_slice())
    } else {
        GString::from(text)
    }
}

/// The characters of an engine string, or `ERR_INVALID_DATA` for one that a text file cannot hold.
pub fn from_engine(text: &GString) -> Result<String> {
    let buffer = text.to_utf32_buffer();
    let (units, _) = buffer.as_slice().as_chunks();
    let codes = units.iter().map(|&unit| u32::from_ne_bytes(unit));
    codes
        .enumerate()
        .map(|(index, code)| {
            char::from_u32(code).filter(|&character| character != '\0').ok_or_else(|| {
                Failure::invalid_data(format!(
                    "character {index} is U+{code:04X}, which UTF-8 text cannot hold"
                ))
            })
        })
        .collect()
}
