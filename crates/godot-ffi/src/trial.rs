//! Holds each struct of `layout` and `blocks` against values that the engine makes.
//!
//! No pointer is followed until it has been found equal to one that the engine gave. The exception
//! is a dictionary's two tables, once every field round them has been found in its place.

use std::mem::offset_of;
use std::sync::atomic::Ordering;

use godot::builtin::{GString, StringName, Variant, Vector2i, Vector3i};
use godot::meta::ToGodot;
use turmeric_engine_api::VariantType;

use crate::blocks::{self, ArrayBlock, DictionaryBlock, Entry, Key, NameBlock, Typed, block};
use crate::containers::{self, ArrayAccess, Typing};
use crate::layout::{Head, IS_KNOWN, PackedBlock, Vector};
use crate::{interface, names, variant};

/// Enough entries for a dictionary to grow three times.
const ENTRIES: i32 = 80;

/// Runs the trial, the first time. `TURMERIC_LAYOUTS=0` in the environment fails it.
pub fn check_layouts() {
    static TRIAL: std::sync::Once = std::sync::Once::new();
    TRIAL.call_once(|| {
        let is_allowed = std::env::var_os("TURMERIC_LAYOUTS").is_none_or(|value| value != "0");
        // Earlier engines have a shorter head on their storage, which the trial would read past.
        let is_known = is_allowed && godot::init::GdextBuild::since_api("4.6") && passes();
        IS_KNOWN.store(is_known, Ordering::Relaxed);
    });
}

fn passes() -> bool {
    // SAFETY: each reads within a block that the engine has just made, or as the module says.
    unsafe { outside_values() && text() && array() && hashes() && dictionary() }
}

fn typing(ty: VariantType, class: &str) -> Typing {
    Typing { ty, class: class.into(), script: variant::nil() }
}

fn is_typed_as(typed: &Typed, wanted: &Typing) -> bool {
    (typed.number, typed.class) == (wanted.ty as u32, names::identity(&wanted.class))
        && typed.script.is_none()
        && typed.title != 0
}

/// Packed arrays and the large flat types.
unsafe fn outside_values() -> bool {
    VariantType::ALL.iter().filter(|&&ty| !variant::is_inline(ty) && ty != VariantType::Nil).all(
        |&ty| {
            let value = variant::empty(ty);
            // SAFETY: see the module's description.
            unsafe {
                let (start, inner) = (block::<u8>(&value), variant::value_pointer(&value));
                let Some(access) = ArrayAccess::of(ty) else { return start == inner.cast() };
                containers::ask(&value, "resize", &[&3.to_variant()]);
                let elements = (*inner.cast::<Vector<u8>>()).elements;
                start.wrapping_add(PackedBlock::VECTOR) == inner.cast()
                    && elements.cast_const() == access.element(inner, 0).cast()
                    && Head::length(elements) == 3
            }
        },
    )
}

unsafe fn text() -> bool {
    let text = GString::from("the layout of a string");
    let (string, name) = (text.to_variant(), StringName::from(&text).to_variant());
    // SAFETY: see the module's description.
    unsafe {
        let elements = block::<u32>(&string).cast_const();
        let count = || (*Head::of(elements)).count.load(Ordering::Relaxed);
        elements == text.chars().as_ptr().cast()
            && Head::characters(elements).len() == text.len()
            && (*block::<NameBlock>(&name)).text == elements
            && (count(), (string.clone(), count()).1) == (3, 4)
    }
}

unsafe fn array() -> bool {
    let (nodes, access) =
        (typing(VariantType::Object, "Node"), ArrayAccess::of(VariantType::Array));
    let (array, access) = (containers::typed_array(&nodes), access.expect("it is an array"));
    // SAFETY: see the module's description.
    unsafe {
        let read = || &*block::<ArrayBlock>(&array);
        let mut capacity = 0;
        let grows = (1..40).all(|length| {
            containers::push(&array, &variant::nil());
            let elements = read().vector.elements.cast_const();
            if elements != access.element(variant::value_pointer(&array), 0).cast() {
                return false;
            }
            let head = &*Head::of(elements);
            let before = std::mem::replace(&mut capacity, head.capacity);
            (head.length, head.count.load(Ordering::Relaxed)) == (length, 1)
                && (length..=2 * length).contains(&capacity)
                && (capacity == before) == (length <= before)
        });
        let was_writable = read().read_only == 0;
        containers::make_read_only(&array);
        grows
            && was_writable
            && read().read_only != 0
            && is_typed_as(&read().typed, &nodes)
            && (read().count, (array.clone(), read().count).1) == (1, 2)
    }
}

unsafe fn hashes() -> bool {
    // SAFETY: the engine takes any Variant.
    let hash = |key: Variant| unsafe { (interface().variant_hash)(variant::pointer(&key)) } as u32;
    let text = "a k\u{e9}y \u{1f511}";
    let of_text = blocks::hash_text(text.chars().map(u32::from));
    hash((-7i64 << 40).to_variant()) == blocks::hash_integer((-7i64 << 40) as u64)
        && hash(Vector2i::new(3, -1).to_variant()) == blocks::hash_components([3, u32::MAX])
        && hash(Vector3i::new(3, -1, 9).to_variant()) == blocks::hash_components([3, u32::MAX, 9])
        && hash(text.to_variant()) == of_text
        && hash(StringName::from(text).to_variant()) == of_text
}

unsafe fn dictionary() -> bool {
    let (keys, values) = (typing(VariantType::Int, ""), typing(VariantType::Object, "Node"));
    let dictionary = containers::typed_dictionary(&keys, &values);
    // SAFETY: see the module's description.
    unsafe {
        let read = || &*block::<DictionaryBlock>(&dictionary);
        let place = |key: i32| {
            let table = variant::inline_pointer(&dictionary).cast();
            (interface().dictionary_operator_index)(table, variant::pointer(&key.to_variant()))
        };
        let entry = |key| place(key).wrapping_byte_sub(offset_of!(Entry, value)).cast::<Entry>();
        let has_no_table = read().entries.is_null() && read().hashes.is_null();
        let grows = (0..ENTRIES).all(|key| {
            let (last, first) = (entry(key), entry(0));
            (read().first, read().last, read().length) == (first, last, key as u32 + 1)
                && read().has_expected_size()
        });
        let is_found = |key: i32| {
            let wanted = if key < ENTRIES { place(key).cast() } else { std::ptr::null_mut() };
            read().place(Key::Value(&key.to_variant())) == Some(wanted)
        };
        let is_right = has_no_table
            && grows
            && (*entry(0)).next == entry(1)
            && is_typed_as(&read().keys, &keys)
            && is_typed_as(&read().values, &values)
            && (read().count, (dictionary.clone(), read().count).1) == (1, 2)
            && read().read_only == 0
            && !read().entries.is_null()
            && !read().hashes.is_null()
            // The two tables are not the other way round.
            && std::slice::from_raw_parts(read().hashes, ENTRIES as usize)
                .iter()
                .all(|&hash| hash == 0 || (0..ENTRIES as u64).any(|key| blocks::hash_integer(key) == hash))
            && (0..ENTRIES + 8).all(is_found);
        containers::make_read_only(&dictionary);
        is_right && read().read_only != 0
    }
}
