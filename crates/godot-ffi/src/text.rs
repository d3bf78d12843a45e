//! The engine's strings, which hold 32 bits for each character.

use std::mem;
use std::ptr;

use godot::builtin::GString;

use crate::interface;
use crate::layout::{self, Head};

/// An engine string. Those cannot hold a NUL, so it becomes U+FFFD.
pub fn engine_text(text: &str) -> GString {
    if text.is_empty() {
        return GString::new();
    }
    let mut made = 0usize;
    let string: godot::sys::GDExtensionStringPtr = (&raw mut made).cast();
    // SAFETY: a string is the one pointer that the engine writes, and 0 is an empty one. ASCII is
    // Latin-1. Other text fills storage of its length, and of one more unit for the NUL at the end.
    unsafe {
        if is_plain(text) {
            let make = interface().string_new_with_latin1_chars_and_len;
            make(string.cast(), text.as_ptr().cast(), text.len() as i64);
        } else {
            let length = text.chars().count();
            let outcome = (interface().string_resize)(string, length as i64 + 1);
            assert!(outcome == 0, "the engine has no room for {length} characters");
            let units = (interface().string_operator_index)(string, 0);
            for (index, character) in text.chars().enumerate() {
                units.add(index).write(if character == '\0' { 0xfffd } else { character.into() });
            }
            units.add(length).write(0);
        }
        from_word(made)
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
                length as u32 as usize,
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
