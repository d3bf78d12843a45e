//! Strings that keep their engine form, so that each is converted at most once in each direction.

#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use godot::builtin::GString;
use turmeric_godot_ffi::{blocks, text};
use turmeric_runtime::{Str, companions};

/// The engine's form is four times the size, so longer text does not keep it just for having come
/// from there.
const LONGEST_KEPT: usize = 1 << 16;

/// The most bytes of text outside ASCII in which a position is found by counting.
const LONGEST_COUNTED: usize = 96;

// The bits of a string's note. The upper half is its hash.
const IS_SORTED: u64 = 1;
const HAS_NO_NUL: u64 = 2;
const IS_ASCII: u64 = 4;
const IS_HASHED: u64 = 8;
const PLAIN: u64 = IS_SORTED | HAS_NO_NUL | IS_ASCII;

pub fn start() {
    companions::set_release(|word| {
        if godot::sys::is_godot_initialized() {
            // SAFETY: each companion is a string of the engine's, which has been given up.
            drop(unsafe { text::from_word(word) });
        }
    });
}

#[inline(always)]
pub fn engine_form(string: &Str) -> &GString {
    static EMPTY: AtomicUsize = AtomicUsize::new(0);
    let word = string.companion().unwrap_or(&EMPTY);
    if word.load(Ordering::Acquire) == 0 && !string.is_empty() {
        accompany(string, word);
    }
    // SAFETY: the word is an engine string, and does not change while its text lives.
    unsafe { &*word.as_ptr().cast() }
}

#[inline(never)]
fn accompany(string: &str, word: &AtomicUsize) {
    let made = text::into_word(text::engine_text(string));
    if word.compare_exchange(0, made, Ordering::AcqRel, Ordering::Acquire).is_err() {
        // SAFETY: another thread was first, so this one is stored nowhere.
        drop(unsafe { text::from_word(made) });
    }
}

/// The text of an engine string, which it then keeps.
#[inline]
pub fn adopt(string: GString) -> Str {
    let characters = text::characters(&string);
    if !(2..=LONGEST_KEPT).contains(&characters.len()) {
        return from_characters(characters);
    }
    // SAFETY: the characters stay where they are when the string moves.
    let characters = unsafe { &*std::ptr::from_ref(characters) };
    match text::are_plain(characters) {
        true => narrowed(characters, text::into_word(string)),
        false => encoded(characters, || text::into_word(string)),
    }
}

/// The text of an engine string that something else holds. Only ASCII is quick to convert back.
#[inline]
pub fn copy(string: &GString) -> Str {
    match text::characters(string) {
        wide if (2..=LONGEST_KEPT).contains(&wide.len()) && !text::are_plain(wide) => {
            encoded(wide, || text::into_word(string.clone()))
        }
        characters => from_characters(characters),
    }
}

#[inline]
pub fn from_characters(characters: &[u32]) -> Str {
    match *characters {
        [] => Str::default(),
        [only @ 1..0x80] => single(only as u8),
        _ if text::are_plain(characters) => narrowed(characters, 0),
        _ => encoded(characters, || 0),
    }
}

/// The characters are not all ASCII. They have a companion only if none has to be replaced.
#[inline(never)]
fn encoded(characters: &[u32], companion: impl FnOnce() -> usize) -> Str {
    let (mut length, mut is_odd) = (0u64, false);
    for &unit in characters {
        length +=
            1 + u64::from(unit >= 0x80) + u64::from(unit >= 0x800) + u64::from(unit >= 0x10000);
        is_odd |= (unit == 0) | char::from_u32(unit).is_none();
    }
    let Some(length) = usize::try_from(length).ok().filter(|_| !is_odd) else {
        return Str::new(&text::decode(characters));
    };
    // SAFETY: each unit is a character, and `length` is the sum of their lengths in UTF-8.
    let string = unsafe {
        Str::filled(length, companion(), |mut end| {
            for &unit in characters {
                if unit < 0x80 {
                    end.write(unit as u8);
                    end = end.add(1);
                    continue;
                }
                for byte in char::from_u32_unchecked(unit).encode_utf8(&mut [0; 4]).bytes() {
                    end.write(byte);
                    end = end.add(1);
                }
            }
        })
    };
    string.note().inspect(|note| note.store(IS_SORTED | HAS_NO_NUL, Ordering::Relaxed));
    string
}

/// The characters are ASCII, and none is a NUL.
#[inline(always)]
fn narrowed(characters: &[u32], companion: usize) -> Str {
    // SAFETY: each character is one byte of UTF-8.
    noted_plain(unsafe {
        Str::filled(characters.len(), companion, |bytes| {
            characters.iter().enumerate().for_each(|(at, &unit)| bytes.add(at).write(unit as u8));
        })
    })
}

#[inline(always)]
fn noted_plain(string: Str) -> Str {
    string.note().inspect(|note| note.store(PLAIN, Ordering::Relaxed));
    string
}

/// The string of one ASCII character, which is made once.
#[inline]
fn single(character: u8) -> Str {
    static ALL: LazyLock<[Str; 128]> = LazyLock::new(|| {
        std::array::from_fn(|code| Str::literal(char::from(code as u8).encode_utf8(&mut [0; 4])))
    });
    ALL[usize::from(character)].clone()
}

/// A part of a string, which may be all of it.
#[inline]
pub fn part(whole: &Str, part: &str) -> Str {
    match *part.as_bytes() {
        _ if part.len() == whole.len() => whole.clone(),
        [only] => single(only),
        _ if note(whole) & PLAIN == PLAIN => noted_plain(Str::new(part)),
        _ => Str::new(part),
    }
}

/// The text in capitals or in small letters, if it is [`plain`].
#[inline]
pub fn recased(string: &Str, is_upper: bool) -> Option<Str> {
    let recase =
        |byte: u8| if is_upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
    let bytes = plain(string)?.as_bytes();
    if bytes.iter().all(|&byte| recase(byte) == byte) {
        return Some(string.clone());
    }
    // SAFETY: each byte is ASCII.
    Some(noted_plain(unsafe {
        Str::filled(bytes.len(), 0, |to| {
            bytes.iter().enumerate().for_each(|(at, &byte)| to.add(at).write(recase(byte)));
        })
    }))
}

/// Threads may lose each other's notes, each of which is true.
#[inline(always)]
fn note(string: &Str) -> u64 {
    #[inline(never)]
    fn sort(string: &str) -> u64 {
        match text::is_plain(string) {
            true => PLAIN,
            false if string.contains('\0') => IS_SORTED,
            false => IS_SORTED | HAS_NO_NUL,
        }
    }
    let Some(note) = string.note() else { return PLAIN };
    match note.load(Ordering::Relaxed) {
        0 => {
            let sorted = sort(string);
            note.store(sorted, Ordering::Relaxed);
            sorted
        }
        known => known,
    }
}

/// The text, if the engine would have the same characters.
#[inline(always)]
pub fn whole(string: &Str) -> Option<&str> {
    (note(string) & HAS_NO_NUL != 0).then_some(string)
}

/// The text, if moreover each character is one byte.
#[inline(always)]
pub fn plain(string: &Str) -> Option<&str> {
    (note(string) & IS_ASCII != 0).then_some(string)
}

/// The text, if it is [`whole`] and counting through it is quicker than making its engine form.
#[inline(always)]
pub fn brief(string: &Str) -> Option<&str> {
    whole(string).filter(|text| text.len() <= LONGEST_COUNTED)
}

/// The string as a dictionary's key, if it is [`whole`].
#[inline(always)]
pub fn key(string: &Str) -> Option<blocks::Key<'_>> {
    let (text, mut known) = (whole(string)?, note(string));
    if known & IS_HASHED == 0 {
        known |= IS_HASHED | u64::from(blocks::hash_text(text.chars().map(u32::from))) << 32;
        string.note().inspect(|note| note.store(known, Ordering::Relaxed));
    }
    Some(blocks::Key::Text(text, (known >> 32) as u32))
}
