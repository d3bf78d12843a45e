//! Direct access to arrays, packed arrays and dictionaries that Variants hold.

use std::ptr;

use godot::prelude::{StringName, Variant};
use turmeric_engine_api::VariantType;

pub use crate::binds::ArrayAccess;
use crate::blocks::{ArrayBlock, DictionaryBlock};
use crate::core_functions::functions;
use crate::object::Live;
use crate::variant::Held;
use crate::{interface, names, variant};

/// Appends to an `Array`. False if it is read-only or of another element type, which the engine reports.
#[inline]
pub fn push(array: &Variant, element: &Variant) -> bool {
    assert!(variant::has_type(array, VariantType::Array));
    let block = ArrayBlock::of(array).filter(|block| block.typed.takes(variant::type_of(element)));
    block.is_some_and(|block| block.push(&mut Held::alias(element))) || push_by_call(array, element)
}

fn push_by_call(array: &Variant, element: &Variant) -> bool {
    let (access, array) = (&functions().array, variant::value_pointer(array));
    // SAFETY: it is an `Array`, whose elements are Variants.
    unsafe {
        let length = access.length(array);
        access.push(array, ptr::from_ref(element).cast());
        access.length(array) > length
    }
}

/// Gives an `Array` this many elements.
pub fn resize(array: &Variant, length: usize) {
    assert!(variant::has_type(array, VariantType::Array));
    let (length, mut error) = (length as i64, 0i64);
    let (array, length) = (variant::value_pointer(array), (&raw const length).cast());
    // SAFETY: the method is an Array's, and takes and gives an integer.
    unsafe { functions().array_resize.call_exact(array, &length, 1, (&raw mut error).cast()) };
}

/// Gives one `Array` the elements of another.
pub fn assign(array: &Variant, source: &Variant) {
    assert!([array, source].iter().all(|it| variant::has_type(it, VariantType::Array)));
    let (array, source) =
        (variant::value_pointer(array), variant::value_pointer(source).cast_const());
    // SAFETY: the method is an Array's, takes one and gives nothing.
    unsafe { functions().array_assign.call_exact(array, &source, 1, ptr::null_mut()) };
}

/// The value of a `Dictionary`'s key, or else the default.
pub fn get_or(dictionary: &Variant, key: &Variant, default: &Variant) -> Variant {
    assert!(variant::has_type(dictionary, VariantType::Dictionary));
    let (arguments, mut value) =
        ([key, default].map(|it| ptr::from_ref(it).cast()), variant::nil());
    let (dictionary, result) = (variant::value_pointer(dictionary), (&raw mut value).cast());
    // SAFETY: the method is a Dictionary's, takes two Variants and gives one.
    unsafe { functions().dictionary_get.call_exact(dictionary, arguments.as_ptr(), 2, result) };
    value
}

/// The keys of a `Dictionary`, as an `Array`.
pub fn keys(dictionary: &Variant) -> Variant {
    assert!(variant::has_type(dictionary, VariantType::Dictionary));
    let (dictionary, mut keys) =
        (variant::value_pointer(dictionary), variant::empty(VariantType::Array));
    let result = variant::inline_pointer_mut(&mut keys);
    // SAFETY: the method is a Dictionary's, takes nothing and gives an Array.
    unsafe { functions().dictionary_keys.call_exact(dictionary, ptr::null(), 0, result) };
    keys
}

/// Whether two arrays, or two dictionaries, are typed alike.
#[inline]
pub fn same_typed(first: &Variant, second: &Variant) -> bool {
    if let Some((one, other)) = ArrayBlock::of(first).zip(ArrayBlock::of(second)) {
        return one.typed.is_like(&other.typed);
    }
    if let Some((one, other)) = DictionaryBlock::of(first).zip(DictionaryBlock::of(second)) {
        return one.keys.is_like(&other.keys) && one.values.is_like(&other.values);
    }
    let method = match (variant::type_of(first), variant::type_of(second)) {
        (VariantType::Array, VariantType::Array) => functions().array_is_same_typed,
        (VariantType::Dictionary, VariantType::Dictionary) => functions().dictionary_is_same_typed,
        _ => return false,
    };
    // SAFETY: the method is that of both values' type, and takes one such value.
    unsafe { method.ask(variant::value_pointer(first), variant::value_pointer(second)) }
}

/// The id of the script that an `Array`'s elements must run, or 0.
#[inline]
pub fn element_script(array: &Variant) -> u64 {
    if let Some(block) = ArrayBlock::of(array) {
        return block.typed.script().map_or(0, Live::id);
    }
    let method = functions().array_typed_script;
    assert!(variant::has_type(array, VariantType::Array));
    let (array, mut script) = (variant::value_pointer(array), variant::nil());
    // SAFETY: the method is an Array's, takes nothing and gives a Variant.
    unsafe { method.call_exact(array, ptr::null(), 0, ptr::from_mut(&mut script).cast()) };
    variant::word(&script)
}

/// Whether two values have one type and equal contents. Unlike `==`, it takes NaN for itself.
pub fn are_equal(first: &Variant, second: &Variant) -> bool {
    have_equal_parts(first, second, true, 0)
}

/// As [`are_equal`]. The engine's comparison is quick, but takes no NaN in a dictionary for itself,
/// and reports an error unless the values are shallow. So containers are also compared part by part.
pub fn have_equal_parts(first: &Variant, second: &Variant, is_shallow: bool, depth: usize) -> bool {
    let [one, other] = [first, second].map(address);
    let is_alike = one.is_some() && variant::type_of(first) == variant::type_of(second);
    if !is_alike || one == other || depth > turmeric_engine_api::ENGINE_DEPTH {
        return engine_finds_equal(first, second);
    }
    if is_shallow && engine_finds_equal(first, second) {
        return true;
    }
    let is_keyed = variant::has_type(first, VariantType::Dictionary);
    // A typed dictionary reports a key of another type as an error.
    if is_shallow && is_keyed && !same_typed(first, second) {
        return false;
    }
    let (mut index, mut is_equal) = (0, length(first) == length(second));
    variant::iterate(first, |item| {
        let (key, part) = match is_keyed {
            true => (item.clone(), variant::get_keyed(first, &item)),
            false => (variant::from_word(VariantType::Int, index), Some(item)),
        };
        index += 1;
        is_equal = is_equal
            && part.zip(variant::get_keyed(second, &key)).is_some_and(|(part, other)| {
                have_equal_parts(&part, &other, is_shallow, depth + 1)
            });
        is_equal
    });
    is_equal
}

fn engine_finds_equal(first: &Variant, second: &Variant) -> bool {
    let (first, second) = (variant::pointer(first), variant::pointer(second));
    // SAFETY: the engine takes any two Variants.
    unsafe { (interface().variant_hash_compare)(first, second) != 0 }
}

/// A shallow copy of an `Array` or a `Dictionary`, typed alike and not read-only.
pub fn duplicate(container: &Variant) -> Variant {
    duplicated(container, false)
}

/// A value with copies of all the containers in it. Objects are shared.
pub fn duplicate_deeply(value: &Variant) -> Variant {
    if variant::has_type(value, VariantType::Object) {
        value.clone()
    } else {
        duplicated(value, true)
    }
}

fn duplicated(value: &Variant, is_deep: bool) -> Variant {
    let (value, is_deep) = (variant::pointer(value), is_deep.into());
    // SAFETY: the engine takes any Variant, and assigns to the result.
    unsafe {
        variant::filled(|result| (interface().variant_duplicate)(value, result.cast(), is_deep))
    }
}

/// The size of an `Array` or a `Dictionary`.
pub fn length(container: &Variant) -> i64 {
    let known = ArrayBlock::of(container).map(|block| block.elements().len());
    if let Some(length) =
        known.or_else(|| DictionaryBlock::of(container).map(DictionaryBlock::length))
    {
        return length as i64;
    }
    match container.try_to::<godot::builtin::AnyArray>() {
        Ok(array) => array.len() as i64,
        Err(_) => container
            .try_to::<godot::builtin::AnyDictionary>()
            .map_or(0, |found| found.len() as i64),
    }
}

/// Calls a container's method. One that it lacks or refuses gives null.
pub fn ask(container: &Variant, method: &str, arguments: &[&Variant]) -> Variant {
    crate::call::by_name(container, &method.into(), arguments).unwrap_or_default()
}

pub fn make_read_only(container: &Variant) {
    // Anything else has no such method, and nothing that could be changed in place.
    ask(container, "make_read_only", &[]);
}

pub fn is_read_only(container: &Variant) -> bool {
    match container.try_to::<godot::builtin::AnyArray>() {
        Ok(array) => array.is_read_only(),
        Err(_) => container
            .try_to::<godot::builtin::AnyDictionary>()
            .is_ok_and(|found| found.is_read_only()),
    }
}

/// What tells an `Array` or a `Dictionary` from every other that is alive.
pub fn address(container: &Variant) -> Option<usize> {
    let is_container =
        matches!(variant::type_of(container), VariantType::Array | VariantType::Dictionary);
    // SAFETY: each of the two is one pointer, which lies in the Variant.
    is_container.then(|| unsafe { variant::inline_pointer(container).cast::<usize>().read() })
}

/// The type of a container's elements, as the engine states it.
pub struct Typing {
    pub ty: VariantType,
    pub class: StringName,
    pub script: Variant,
}

pub fn typed_array(element: &Typing) -> Variant {
    let array = variant::empty(VariantType::Array);
    // SAFETY: the array is new, so it is empty and not shared.
    unsafe {
        (interface().array_set_typed)(
            variant::value_pointer(&array).cast(),
            element.ty as _,
            names::pointer(&element.class),
            variant::pointer(&element.script),
        );
    }
    array
}

pub fn typed_dictionary(key: &Typing, value: &Typing) -> Variant {
    let dictionary = variant::empty(VariantType::Dictionary);
    // SAFETY: the dictionary is new, so it is empty and not shared.
    unsafe {
        (interface().dictionary_set_typed)(
            variant::value_pointer(&dictionary).cast(),
            key.ty as _,
            names::pointer(&key.class),
            variant::pointer(&key.script),
            value.ty as _,
            names::pointer(&value.class),
            variant::pointer(&value.script),
        );
    }
    dictionary
}
