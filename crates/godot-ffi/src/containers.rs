//! Direct access to arrays, packed arrays and dictionaries that Variants hold.

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use godot::prelude::{StringName, Variant};
use turmeric_engine_api::VariantType;

use crate::call::BuiltinMethod;
use crate::{interface, names, variant};

type ReadElement = unsafe extern "C" fn(*const c_void, i64) -> *const c_void;
type WriteElement = unsafe extern "C" fn(*mut c_void, i64) -> *mut c_void;

/// The engine's functions for one type of array. Each takes a pointer to the array itself.
pub struct ArrayAccess {
    read: ReadElement,
    write: WriteElement,
    size: BuiltinMethod,
    push: BuiltinMethod,
}

impl ArrayAccess {
    pub fn of(ty: VariantType) -> Option<Self> {
        macro_rules! indexers {
            ($($ty:ident: $read:ident $write:ident,)*) => {
                match ty {
                    // SAFETY: the signatures differ only in what their pointers point to.
                    $(VariantType::$ty => unsafe {(
                        std::mem::transmute::<*const (), ReadElement>(interface().$read as *const ()),
                        std::mem::transmute::<*const (), WriteElement>(interface().$write as *const ()),
                    )},)*
                    _ => return None,
                }
            };
        }
        let (read, write) = indexers! {
            Array: array_operator_index_const array_operator_index,
            PackedByteArray: packed_byte_array_operator_index_const packed_byte_array_operator_index,
            PackedInt32Array: packed_int32_array_operator_index_const packed_int32_array_operator_index,
            PackedInt64Array: packed_int64_array_operator_index_const packed_int64_array_operator_index,
            PackedFloat32Array: packed_float32_array_operator_index_const packed_float32_array_operator_index,
            PackedFloat64Array: packed_float64_array_operator_index_const packed_float64_array_operator_index,
            PackedStringArray: packed_string_array_operator_index_const packed_string_array_operator_index,
            PackedVector2Array: packed_vector2_array_operator_index_const packed_vector2_array_operator_index,
            PackedVector3Array: packed_vector3_array_operator_index_const packed_vector3_array_operator_index,
            PackedVector4Array: packed_vector4_array_operator_index_const packed_vector4_array_operator_index,
            PackedColorArray: packed_color_array_operator_index_const packed_color_array_operator_index,
        };
        Some(Self {
            read,
            write,
            size: BuiltinMethod::named(ty, "size"),
            push: BuiltinMethod::named(ty, "push_back"),
        })
    }

    /// # Safety
    /// `array` must point to an array of this type.
    #[inline(always)]
    pub unsafe fn length(&self, array: *mut c_void) -> i64 {
        let mut length = 0i64;
        // SAFETY: `size` takes nothing and gives an integer.
        unsafe { self.size.call_exact(array, ptr::null(), 0, ptr::from_mut(&mut length).cast()) };
        length
    }

    /// An element, counted from the end if the index is negative, or null if there is none.
    ///
    /// # Safety
    /// As for [`Self::length`].
    #[inline(always)]
    pub unsafe fn element(&self, array: *mut c_void, index: i64) -> *const c_void {
        // SAFETY: the engine checks the index.
        unsafe { (self.read)(array, if index < 0 { index + self.length(array) } else { index }) }
    }

    /// As [`Self::element`], once a packed array has stopped sharing its storage.
    ///
    /// # Safety
    /// As for [`Self::length`].
    #[inline(always)]
    pub unsafe fn element_to_write(&self, array: *mut c_void, index: i64) -> *mut c_void {
        // SAFETY: the engine checks the index.
        unsafe { (self.write)(array, if index < 0 { index + self.length(array) } else { index }) }
    }

    /// # Safety
    /// As for [`Self::length`], and `element` must be as a pointer call takes one.
    #[inline(always)]
    pub unsafe fn push(&self, array: *mut c_void, element: *const c_void) {
        // SAFETY: `push_back` takes one element, and gives a `bool` or nothing.
        unsafe { self.push.ask(array, element) };
    }
}

static ARRAY: LazyLock<ArrayAccess> =
    LazyLock::new(|| ArrayAccess::of(VariantType::Array).expect("it is an array"));

/// Appends to an `Array`. False if it is read-only or of another element type, which the engine reports.
pub fn push(array: &Variant, element: &Variant) -> bool {
    assert!(variant::has_type(array, VariantType::Array));
    let array = variant::value_pointer(array);
    // SAFETY: it is an `Array`, whose elements are Variants.
    unsafe {
        let length = ARRAY.length(array);
        ARRAY.push(array, ptr::from_ref(element).cast());
        ARRAY.length(array) > length
    }
}

/// Whether two arrays, or two dictionaries, are typed alike.
pub fn same_typed(first: &Variant, second: &Variant) -> bool {
    static METHODS: LazyLock<[BuiltinMethod; 2]> = LazyLock::new(|| {
        [VariantType::Array, VariantType::Dictionary]
            .map(|ty| BuiltinMethod::named(ty, "is_same_typed"))
    });
    let method = match (variant::type_of(first), variant::type_of(second)) {
        (VariantType::Array, VariantType::Array) => METHODS[0],
        (VariantType::Dictionary, VariantType::Dictionary) => METHODS[1],
        _ => return false,
    };
    // SAFETY: the method is that of both values' type, and takes one such value.
    unsafe { method.ask(variant::value_pointer(first), variant::value_pointer(second)) }
}

/// The id of the script that an `Array`'s elements must run, or 0.
pub fn element_script(array: &Variant) -> u64 {
    static METHOD: LazyLock<BuiltinMethod> =
        LazyLock::new(|| BuiltinMethod::named(VariantType::Array, "get_typed_script"));
    assert!(variant::has_type(array, VariantType::Array));
    let (array, mut script) = (variant::value_pointer(array), variant::nil());
    // SAFETY: the method is an Array's, takes nothing and gives a Variant.
    unsafe { METHOD.call_exact(array, ptr::null(), 0, ptr::from_mut(&mut script).cast()) };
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
