//! Dictionaries: a table of hashes with open addressing, beside a list of entries.

use std::mem::offset_of;

use godot::builtin::Variant;
use turmeric_engine_api::VariantType;

use super::{Typed, block, characters, hashing};
use crate::interface;
use crate::layout::is_known;
use crate::variant::{self, Held};

/// The sizes that a table grows through.
const SIZES: [u32; 24] = [
    5, 13, 23, 47, 97, 193, 389, 769, 1543, 3079, 6151, 12289, 24593, 49157, 98317, 196613, 393241,
    786433, 1572869, 3145739, 6291469, 12582917, 25165843, 50331653,
];

/// For each size, what turns a remainder into two multiplications.
const RECIPROCALS: [u64; SIZES.len()] = {
    let (mut all, mut index) = ([0; SIZES.len()], 0);
    while index < SIZES.len() {
        all[index] = u64::MAX / SIZES[index] as u64 + 1;
        index += 1;
    }
    all
};

#[repr(C)]
pub(crate) struct Entry {
    pub(crate) next: *mut Entry,
    _previous: usize,
    key: Variant,
    pub(crate) value: Variant,
}

#[repr(C)]
pub struct DictionaryBlock {
    pub(crate) count: u32,
    pub(crate) read_only: usize,
    pub(crate) entries: *const *mut Entry,
    /// 0 where a place is free.
    pub(crate) hashes: *const u32,
    pub(crate) first: *mut Entry,
    pub(crate) last: *mut Entry,
    pub(crate) size_index: u32,
    pub(crate) length: u32,
    pub keys: Typed,
    pub values: Typed,
}

/// What a dictionary is searched for.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// A `String` with no NUL, and its [`super::hash_text`].
    Text(&'a str, u32),
    Value(&'a Variant),
}

/// The outcome of a search.
pub enum Found<'a> {
    Present(&'a Variant),
    Absent,
}

impl DictionaryBlock {
    pub const LENGTH: isize = offset_of!(Self, length) as isize;

    /// The block of a `Dictionary`, if the layouts are known. Use it before the engine next runs.
    #[inline(always)]
    pub fn of(dictionary: &Variant) -> Option<&Self> {
        let is_one = variant::has_type(dictionary, VariantType::Dictionary) && is_known();
        // SAFETY: it is a `Dictionary`, which keeps its block alive.
        is_one.then(|| unsafe { &*block(dictionary) })
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length as usize
    }

    /// `None` where only the engine can tell, as when it would convert the key or refuse it.
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Found<'_>> {
        // SAFETY: an entry lives until the dictionary is changed.
        Some(unsafe { self.place(key)?.as_ref() }.map_or(Found::Absent, Found::Present))
    }

    /// Stores a value that the engine would store as it is, and leaves in `value` the one that was
    /// there. `make_key` is asked only for a new entry.
    #[inline(always)]
    pub fn set<'k>(
        dictionary: &Variant,
        key: Key,
        make_key: impl FnOnce() -> Held<'k>,
        value: &mut Held,
    ) -> bool {
        let place = Self::of(dictionary)
            .filter(|it| it.read_only == 0 && it.values.takes(variant::type_of(value)))
            .and_then(|it| it.place(key));
        let Some(mut place) = place else { return false };
        // SAFETY: the dictionary takes this key, so the engine gives the place of a new entry's value.
        unsafe {
            if place.is_null() {
                let (table, key) = (variant::inline_pointer(dictionary).cast(), make_key());
                place =
                    (interface().dictionary_operator_index)(table, variant::pointer(&key)).cast();
            }
            value.exchange(place);
        }
        true
    }

    /// Where a key's value is, or null if there is none.
    #[inline(always)]
    pub(crate) fn place(&self, key: Key) -> Option<*mut Variant> {
        match key {
            Key::Text(text, hash) if self.keys.takes(VariantType::String) => self.search(
                hash,
                #[inline(always)]
                |other| Some(characters(other).is_some_and(|it| spells(it, text))),
            ),
            Key::Value(key) if self.keys.takes(variant::type_of(key)) => self.place_of_value(key),
            _ => None,
        }
    }

    #[inline(always)]
    fn place_of_value(&self, key: &Variant) -> Option<*mut Variant> {
        let ty = variant::type_of(key);
        // SAFETY: it is asked only of a `Vector3i`, which has three components.
        let three = |it: &Variant| unsafe { variant::inline_pointer(it).cast::<[u32; 3]>().read() };
        let is_same_word = |other: &Variant| {
            Some(variant::has_type(other, ty) && variant::word(other) == variant::word(key))
        };
        match ty {
            VariantType::Int => self.search(hashing::of_integer(variant::word(key)), is_same_word),
            VariantType::Vector2i => {
                let both = variant::word(key);
                self.search(
                    hashing::of_components([both as u32, (both >> 32) as u32]),
                    is_same_word,
                )
            }
            VariantType::Vector3i => self.search(hashing::of_components(three(key)), |other| {
                Some(variant::has_type(other, ty) && three(other) == three(key))
            }),
            _ => self.place_of_other(key),
        }
    }

    fn place_of_other(&self, key: &Variant) -> Option<*mut Variant> {
        if matches!(variant::type_of(key), VariantType::Array | VariantType::Dictionary) {
            return None;
        }
        // SAFETY: the engine takes any Variant.
        let hash = unsafe { (interface().variant_hash)(variant::pointer(key)) } as u32;
        let text = characters(key);
        self.search(hash, |other| match text {
            Some(text) => {
                Some(characters(other).is_some_and(|it| std::ptr::eq(it, text) || it == text))
            }
            // SAFETY: the engine takes any two Variants.
            None => unsafe {
                let compare = interface().variant_hash_compare;
                (compare(variant::pointer(other), variant::pointer(key)) != 0).then_some(true)
            },
        })
    }

    /// The table is never full, so a search ends at a free place.
    #[inline(always)]
    fn search(&self, hash: u32, is_key: impl Fn(&Variant) -> Option<bool>) -> Option<*mut Variant> {
        if self.length == 0 {
            return Some(std::ptr::null_mut());
        }
        let (hash, size) = (hash.max(1), *SIZES.get(self.size_index as usize)? as usize);
        let fraction = RECIPROCALS[self.size_index as usize].wrapping_mul(hash.into());
        let mut index = ((u128::from(fraction) * size as u128) >> 64) as u32 as usize;
        loop {
            // SAFETY: both tables have `size` places, and one with a hash has an entry.
            unsafe {
                match self.hashes.add(index).read() {
                    0 => return Some(std::ptr::null_mut()),
                    found if found == hash => {
                        let entry = self.entries.add(index).read();
                        if is_key(&(*entry).key)? {
                            return Some(&raw mut (*entry).value);
                        }
                    }
                    _ => {}
                }
            }
            index = if index + 1 == size { 0 } else { index + 1 };
        }
    }

    /// Whether a table of this one's size may hold so many entries, and a smaller one may not.
    pub(crate) fn has_expected_size(&self) -> bool {
        let fits = |index: usize| SIZES.get(index).is_some_and(|size| self.length * 4 <= size * 3);
        let index = self.size_index as usize;
        fits(index) && (index <= 2 || !fits(index - 1))
    }
}

#[inline(always)]
fn spells(characters: &[u32], text: &str) -> bool {
    if characters.len() == text.len() {
        let is_same = |(&character, byte): (&u32, u8)| character == u32::from(byte) && byte < 0x80;
        return characters.iter().zip(text.bytes()).all(is_same);
    }
    characters.iter().copied().eq(text.chars().map(u32::from))
}
