//! Exact conversion between UTF-8 and the engine's strings.
//!
//! The engine's own conversions replace bad bytes, drop a leading U+FEFF and stop at a NUL, all of
//! which damage a file that is then saved.

use godot::prelude::*;

use crate::{Failure, Result};

/// Decodes strict UTF-8, keeping every character. NUL is refused: engine strings cannot hold it.
pub fn decode(bytes: &[u8]) -> Result<&str> {
    let refuse = |offset: usize, fault: &str| {
        let line = 1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Failure::corrupt(format!("line {line} {fault}; save the file as UTF-8 text"))
    };
    let text =
        str::from_utf8(bytes).map_err(|error| refuse(error.valid_up_to(), "is not valid UTF-8"))?;
    match text.find('\0') {
        Some(offset) => Err(refuse(offset, "holds a NUL character")),
        None => Ok(text),
    }
}

/// The text after its byte order mark, if it has one.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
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
