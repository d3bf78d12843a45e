//! The engine's strings, which hold 32 bits for each character.

use std::mem;
use std::ptr;

use godot::builtin::GString;

use crate::interface;
use crate::layout::{self, Head};

/// An engine string. Those cannot hold a NUL, so it becomes U+FFFD.
pub fn engine_text(text: &str) -> GString {
    if !text.is_empty() && is_plain(text) {
        let mut made = 0usize;
        // SAFETY: ASCII is Latin-1, and a string is the one pointer that the engine writes.
        unsafe {
            let make = interface().string_new_with_latin1_chars_and_len;
            make((&raw mut made).cast(), text.as_ptr().cast(), text.len() as i64);
            from_word(made)
        }
    } else if text.contains('\0') {
        formats::text::to_engine(&text.replace('\0', "\u{fffd}"))
    } else {
        formats::text::to_engine(text)
    }
}

/// Whether text is ASCII with no NUL, so that each byte is one of the engine's characters.
#[inline]
pub fn is_plain(text: &str) -> bool {
    // Without a branch for each byte, this is ten times as quick.
    text.bytes().fold(0, |all, byte| all | byte | byte.wrapping_sub(1)) < 0x80
}

#[inline]
pub fn characters(text: &GString) -> &[u32] {
    let text = ptr::from_ref(text);
    // SAFETY: the string is live, and its buffer has as many units as the engine says.
    unsafe {
        if layout::is_known() {
            return Head::characters(text.cast::<*const u32>().read());
        }
        match (interface().string_to_utf32_chars)(text.cast(), ptr::null_mut(), 0) {
            0 => &[],
            length => std::slice::from_raw_parts(
                (interface().string_operator_index_const)(text.cast(), 0),
                length as usize,
            ),
        }
    }
}

/// As [`is_plain`].
#[inline]
pub fn are_plain(characters: &[u32]) -> bool {
    characters.iter().fold(0, |all, &unit| all | unit | unit.wrapping_sub(1)) < 0x80
}

/// The characters of an engine string. A lone surrogate, which it may hold, becomes U+FFFD.
pub fn rust_text(text: &GString) -> String {
    decode(characters(text))
}

/// As [`rust_text`].
pub fn decode(characters: &[u32]) -> String {
    if are_plain(characters) {
        let bytes = characters.iter().map(|&unit| unit as u8).collect();
        return String::from_utf8(bytes).expect("ASCII is UTF-8");
    }
    let character = |&unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER);
    characters.iter().map(character).collect()
}

/// A string as the one pointer that it is, which then owns it. The empty string may be 0.
#[inline(always)]
pub fn into_word(text: GString) -> usize {
    // SAFETY: a string is one pointer.
    unsafe { mem::transmute(text) }
}

/// # Safety
/// The word must be from [`into_word`], and is not to be used again.
#[inline(always)]
pub unsafe fn from_word(word: usize) -> GString {
    // SAFETY: the caller's promise.
    unsafe { mem::transmute(word) }
}
