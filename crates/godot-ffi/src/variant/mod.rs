//! Making and reading Variants, without a call into the engine where their layout allows it.
//!
//! In single-precision Godot 4 a Variant is its type's number and then 16 bytes, which hold the
//! value itself or, for the large types and packed arrays, a pointer.

mod held;

use std::ffi::c_void;
use std::mem::{self, MaybeUninit};
use std::ptr;

use godot::builtin::{GString, Variant};
use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::sys;
use turmeric_engine_api::VariantType;

pub use self::held::{Held, Located, assign, read_named};
use crate::core_functions::functions;
use crate::error::CallError;
use crate::{interface, known, layout, names, text};

#[derive(Clone, Copy)]
#[repr(C)]
struct Layout {
    number: u32,
    #[cfg(target_pointer_width = "32")]
    _gap: MaybeUninit<u32>,
    data: [Word; 2],
}

/// Eight bytes of a Variant. gdext aligns a Variant only as it does a pointer, and where that has
/// 32 bits, the rest of a word that holds one is not set.
#[derive(Clone, Copy)]
#[cfg_attr(target_pointer_width = "32", repr(C, packed(4)))]
#[cfg_attr(target_pointer_width = "64", repr(transparent))]
struct Word(MaybeUninit<u64>);

impl Word {
    #[inline(always)]
    fn new(bits: u64) -> Self {
        Self(MaybeUninit::new(bits))
    }
}

impl Layout {
    #[inline(always)]
    fn new(number: u32, data: [Word; 2]) -> Self {
        Self {
            number,
            #[cfg(target_pointer_width = "32")]
            _gap: MaybeUninit::uninit(),
            data,
        }
    }

    /// A Variant's bits, read part by part. A plain copy would take 16 bytes at once, and a processor
    /// stalls on reading more than was just written in one piece. That was most of a short call.
    #[inline(always)]
    fn of(variant: &Variant) -> Self {
        let Self { number, data: [first, second], .. } = layout(variant);
        // SAFETY: each is read through a reference.
        unsafe {
            Self::new(
                ptr::read_volatile(number),
                [ptr::read_volatile(first), ptr::read_volatile(second)],
            )
        }
    }

    /// # Safety
    /// The bits must be those of a Variant, whose count the result takes over.
    #[inline(always)]
    unsafe fn into_variant(self) -> Variant {
        // SAFETY: the layouts agree, and the caller vouches for the content.
        unsafe { mem::transmute(self) }
    }
}

/// How far into a Variant its value, or the pointer to it, lies.
pub const DATA: isize = mem::offset_of!(Layout, data) as isize;

const _: () = assert!(size_of::<Layout>() == size_of::<Variant>() && DATA == 8);
const _: () = assert!(align_of::<Layout>() == align_of::<Variant>());

#[inline(always)]
fn layout(variant: &Variant) -> &Layout {
    // SAFETY: this is the engine's layout, and any bytes are a valid `Layout`.
    unsafe { &*ptr::from_ref(variant).cast() }
}

#[inline(always)]
pub(crate) fn pointer(variant: &Variant) -> sys::GDExtensionConstVariantPtr {
    ptr::from_ref(variant).cast()
}

/// The type of a Variant. One that only a newer engine has reads as `Nil`.
#[inline(always)]
pub fn type_of(variant: &Variant) -> VariantType {
    let number = layout(variant).number;
    let number = if (number as usize) < VariantType::ALL.len() { number as u8 } else { 0 };
    // SAFETY: the types are numbered from 0 with no gap.
    unsafe { mem::transmute::<u8, VariantType>(number) }
}

#[inline(always)]
pub fn has_type(variant: &Variant, ty: VariantType) -> bool {
    layout(variant).number == ty as u32
}

const fn set_of(types: &[VariantType]) -> u64 {
    match types {
        [first, rest @ ..] => 1 << *first as u32 | set_of(rest),
        [] => 0,
    }
}

/// A bit for each type that [`is_word`], by its number.
pub const WORD_TYPES: u64 = {
    use VariantType::*;
    set_of(&[Nil, Bool, Int, Float, Vector2, Vector2i, Rid])
};

/// The same for [`is_plain`].
pub const PLAIN_TYPES: u64 = {
    use VariantType::*;
    WORD_TYPES
        | set_of(&[Rect2, Rect2i, Vector3, Vector3i, Vector4, Vector4i, Plane, Quaternion, Color])
};

/// Whether a value of this type is at most eight bytes that own nothing.
#[inline(always)]
pub fn is_word(ty: VariantType) -> bool {
    WORD_TYPES >> ty as u32 & 1 != 0
}

/// Whether a value of this type lies in the Variant itself and owns nothing.
#[inline(always)]
pub fn is_plain(ty: VariantType) -> bool {
    PLAIN_TYPES >> ty as u32 & 1 != 0
}

/// The value of a Variant whose type [`is_word`], or the instance id of an object; otherwise 0.
#[inline(always)]
pub fn word(variant: &Variant) -> u64 {
    let data = inline_pointer(variant).cast::<u64>();
    match type_of(variant) {
        VariantType::Nil => 0,
        // SAFETY: a `bool` sets the first byte only.
        VariantType::Bool => u64::from(unsafe { data.cast::<u8>().read() }),
        // SAFETY: each of these types sets the first eight bytes.
        ty if is_word(ty) || ty == VariantType::Object => unsafe { data.read_unaligned() },
        _ => 0,
    }
}

/// # Safety
/// `data` must be a value of type `ty` as a Variant stores it, and the Variant takes it over.
#[inline(always)]
pub unsafe fn assemble(ty: VariantType, data: [u64; 2]) -> Variant {
    // SAFETY: the layouts agree, and the caller vouches for the content.
    unsafe { Layout::new(ty as u32, [Word::new(data[0]), Word::new(data[1])]).into_variant() }
}

#[inline(always)]
pub fn nil() -> Variant {
    from_word(VariantType::Nil, 0)
}

/// The inverse of [`word`], for a type that [`is_word`].
#[inline(always)]
pub fn from_word(ty: VariantType, word: u64) -> Variant {
    assert!(is_word(ty));
    // SAFETY: any bits are a value of these types.
    unsafe { assemble(ty, [word, 0]) }
}

/// As [`assign`], for a type that [`is_word`]. It writes in place, which a call's result is worth.
#[inline(always)]
pub fn assign_word(target: &mut Variant, ty: VariantType, word: u64) {
    if has_type(target, VariantType::Nil) && is_word(ty) {
        // SAFETY: null needs no destructor, and any bits are a value of these types.
        let target = unsafe { &mut *ptr::from_mut(target).cast::<Layout>() };
        (target.number, target.data[0]) = (ty as u32, Word::new(word));
    } else {
        *target = from_word(ty, word);
    }
}

pub fn from_text(text: &str) -> Variant {
    from_string(text::engine_text(text))
}

#[inline(always)]
pub fn from_string(string: GString) -> Variant {
    // SAFETY: a `String` is one pointer, which a Variant stores as it is.
    unsafe { assemble(VariantType::String, [text::into_word(string) as u64, 0]) }
}

/// As `clone`, which always calls the engine.
#[inline(always)]
pub fn copy(original: &Variant) -> Variant {
    // SAFETY: the copy owns nothing, or is given a count of its own.
    unsafe {
        if owns_nothing(original)
            || layout::share(type_of(original), inline_pointer(original).cast())
        {
            return Layout::of(original).into_variant();
        }
        filled(|result| (interface().variant_new_copy)(result, pointer(original)))
    }
}

/// As dropping it, which always calls the engine.
///
/// # Safety
/// The Variant must not be used or dropped again.
#[inline(always)]
unsafe fn destroy(variant: &mut Variant) {
    // SAFETY: passed on to the caller.
    unsafe {
        if !owns_nothing(variant)
            && !layout::unshare(type_of(variant), inline_pointer(variant).cast())
        {
            (interface().variant_destroy)(ptr::from_mut(variant).cast());
        }
    }
}

#[inline(always)]
fn owns_nothing(variant: &Variant) -> bool {
    let is_uncounted =
        || has_type(variant, VariantType::Object) && !known::is_counted(word(variant));
    PLAIN_TYPES.checked_shr(layout(variant).number).is_some_and(|bits| bits & 1 != 0)
        || is_uncounted()
}

/// The id of a Signal's object.
pub fn signal_owner(signal: &Variant) -> u64 {
    assert!(has_type(signal, VariantType::Signal));
    // SAFETY: a Signal is a name and then an id.
    unsafe { layout(signal).data[1].0.assume_init() }
}

/// Has a Signal's next emission call a Callable. False if its object lacks the signal, or is gone.
pub fn connect_once(signal: &Variant, callable: &Variant) -> bool {
    assert!(has_type(signal, VariantType::Signal) && has_type(callable, VariantType::Callable));
    let (flags, mut error) = (ConnectFlags::ONE_SHOT.ord(), 0i64);
    let arguments = [inline_pointer(callable).cast_const(), ptr::from_ref(&flags).cast()];
    let (connect, result) = (functions().signal_connect, ptr::from_mut(&mut error).cast());
    // SAFETY: the method is a Signal's, takes a Callable and an integer, and gives an integer.
    unsafe { connect.call_exact(inline_pointer(signal), arguments.as_ptr(), 2, result) };
    error == 0
}

/// The object's id and the method's name, if the value is a Callable that is just those two.
pub fn as_method(callable: &Variant) -> Option<(u64, &godot::builtin::StringName)> {
    // SAFETY: a Callable is a name and then an id, unless the name is null.
    unsafe {
        let name =
            has_type(callable, VariantType::Callable).then(|| &*inline_pointer(callable).cast())?;
        (names::identity(name) != 0).then(|| (layout(callable).data[1].0.assume_init(), name))
    }
}

#[inline(always)]
pub fn as_string(variant: &Variant) -> Option<&GString> {
    // SAFETY: a Variant of this type holds a `String`.
    has_type(variant, VariantType::String).then(|| unsafe { &*value_pointer(variant).cast() })
}

#[inline(always)]
pub fn as_name(variant: &Variant) -> Option<&godot::builtin::StringName> {
    // SAFETY: a Variant of this type holds a `StringName`.
    has_type(variant, VariantType::StringName).then(|| unsafe { &*inline_pointer(variant).cast() })
}

/// Whether a value of this type lies in the Variant itself.
#[inline(always)]
pub fn is_inline(ty: VariantType) -> bool {
    use VariantType::*;
    const OWNERS: u64 =
        set_of(&[String, StringName, NodePath, Object, Callable, Signal, Dictionary, Array]);
    (PLAIN_TYPES | OWNERS) >> ty as u32 & 1 != 0
}

#[inline(always)]
pub(crate) fn inline_pointer(variant: &Variant) -> *mut c_void {
    layout(variant).data.as_ptr().cast_mut().cast()
}

#[inline(always)]
pub(crate) fn inline_pointer_mut(variant: &mut Variant) -> *mut c_void {
    ptr::from_mut(variant).wrapping_byte_offset(DATA).cast()
}

/// Where the value of a Variant lies, in the form that pointer calls take. Not for objects.
#[inline(always)]
pub fn value_pointer(variant: &Variant) -> *mut c_void {
    match type_of(variant) {
        ty if is_inline(ty) => inline_pointer(variant),
        ty if layout::is_known() => {
            let offset = if ty.is_flat() { 0 } else { layout::PackedBlock::VECTOR };
            // SAFETY: a Variant of any other type holds a pointer.
            unsafe { inline_pointer(variant).cast::<*mut c_void>().read() }
                .wrapping_byte_add(offset)
        }
        ty => {
            let get = functions().types[ty as usize]
                .value_pointer
                .expect("the engine has a getter for each type");
            // SAFETY: the getter is that of the Variant's type, and only reads it.
            unsafe { get(pointer(variant).cast_mut()) }
        }
    }
}

/// A Variant that holds a copy of a value.
///
/// # Safety
/// `value` must point to a value of type `ty`, in the form that pointer calls take.
pub(crate) unsafe fn from_value(ty: VariantType, value: *const c_void) -> Variant {
    let copy_in =
        functions().types[ty as usize].copy_in.expect("the engine has a constructor for each type");
    // SAFETY: the constructor fills the Variant, and only reads the value.
    unsafe { filled(|result| copy_in(result, value.cast_mut().cast())) }
}

/// The 32-bit components of a vector, colour, rectangle or transform, in the engine's order.
pub type Components = [u32; 16];

/// A value of a flat type.
#[inline]
pub fn from_components(ty: VariantType, components: &Components) -> Variant {
    assert!(ty.is_flat());
    // SAFETY: any bits are a value of a flat type, and none is larger than this.
    unsafe {
        if is_plain(ty) {
            assemble(ty, components.as_ptr().cast::<[u64; 2]>().read_unaligned())
        } else {
            from_value(ty, components.as_ptr().cast())
        }
    }
}

/// The bits of one component of a flat value that lies in the Variant.
#[inline(always)]
pub fn component(value: &Variant, index: usize) -> u32 {
    assert!(is_plain(type_of(value)) && index < 4);
    // SAFETY: the data has room for four, and a flat type sets as many as it has.
    unsafe { inline_pointer(value).cast::<u32>().add(index).read() }
}

/// Such a value with one component changed.
#[inline(always)]
pub fn with_component(value: &Variant, index: usize, bits: u32) -> Variant {
    assert!(is_plain(type_of(value)) && type_of(value).is_flat() && index < 4);
    let at = |place: usize| match place < type_of(value).kinds().len() {
        true => u64::from(if place == index { bits } else { component(value, place) }),
        false => 0,
    };
    // SAFETY: any bits are a value of a flat type.
    unsafe { assemble(type_of(value), [at(0) | at(1) << 32, at(2) | at(3) << 32]) }
}

/// # Safety
/// `fill` must construct a Variant at the pointer.
#[inline(always)]
pub(crate) unsafe fn filled(fill: impl FnOnce(sys::GDExtensionUninitializedVariantPtr)) -> Variant {
    // Some of the engine's functions leave the result alone when they fail.
    let mut result = mem::ManuallyDrop::new(nil());
    fill(ptr::from_mut(&mut result).cast());
    // SAFETY: the original is forgotten.
    unsafe { Layout::of(&result).into_variant() }
}

/// # Safety
/// `call` must construct a Variant at its first pointer, or leave it alone.
#[inline(always)]
pub(crate) unsafe fn checked(
    call: impl FnOnce(sys::GDExtensionUninitializedVariantPtr, *mut sys::GDExtensionCallError),
) -> Result<Variant, CallError> {
    let mut error = CallError::to_engine(None);
    // SAFETY: passed on to the caller.
    let result = unsafe { filled(|result| call(result, &mut error)) };
    CallError::from_engine(&error).map_or(Ok(result), Err)
}

/// The value that a type's constructor gives for no arguments.
#[inline]
pub fn empty(ty: VariantType) -> Variant {
    use VariantType::*;
    if is_word(ty) || matches!(ty, String | StringName | NodePath | Object | Callable | Signal) {
        // SAFETY: the empty value of each of these types is all zero.
        return unsafe { assemble(ty, [0, 0]) };
    }
    let constructor = functions().types[ty as usize].empty;
    // SAFETY: the first constructor of each type takes nothing.
    unsafe { constructor.expect("each type has a default constructor").call_exact(ptr::null()) }
}

pub fn construct(ty: VariantType, arguments: &[&Variant]) -> Result<Variant, CallError> {
    // SAFETY: the engine checks the arguments of a constructor in every build.
    unsafe {
        checked(|result, error| {
            (interface().variant_construct)(
                ty as _,
                result,
                arguments.as_ptr().cast(),
                arguments.len() as i32,
                error,
            );
        })
    }
}

/// Converts as GDScript does on assigning to a typed variable.
pub fn convert(value: &Variant, ty: VariantType) -> Option<Variant> {
    use VariantType::*;
    let from = type_of(value);
    if matches!((from, ty), (StringName, NodePath) | (NodePath, StringName)) {
        return convert(&convert(value, String)?, ty);
    }
    can_convert(from, ty).then(|| construct(ty, &[value]).ok()).flatten()
}

/// Whether the engine takes a value of one type as an argument of another.
pub fn can_convert(from: VariantType, to: VariantType) -> bool {
    // SAFETY: both numbers are types.
    from == to || unsafe { (interface().variant_can_convert_strict)(from as _, to as _) } != 0
}

#[inline]
pub fn get_named(target: &Variant, name: &godot::builtin::StringName) -> Option<Variant> {
    // SAFETY: the engine takes any target, and fills the result.
    unsafe {
        valid(|result, ok| {
            (interface().variant_get_named)(pointer(target), names::pointer(name), result, ok)
        })
    }
}

#[inline]
pub fn set_named(target: &mut Variant, name: &godot::builtin::StringName, value: &Variant) -> bool {
    let mut ok = 0;
    // SAFETY: the engine takes any target and value.
    unsafe {
        (interface().variant_set_named)(
            ptr::from_mut(target).cast(),
            names::pointer(name),
            pointer(value),
            &mut ok,
        )
    };
    ok != 0
}

#[inline]
pub fn get_keyed(target: &Variant, key: &Variant) -> Option<Variant> {
    // SAFETY: the engine takes any target and key, and fills the result.
    unsafe {
        valid(|result, ok| (interface().variant_get)(pointer(target), pointer(key), result, ok))
    }
}

#[inline]
pub fn set_keyed(target: &mut Variant, key: &Variant, value: &Variant) -> bool {
    let mut ok = 0;
    // SAFETY: the engine takes any target, key and value.
    unsafe {
        (interface().variant_set)(
            ptr::from_mut(target).cast(),
            pointer(key),
            pointer(value),
            &mut ok,
        )
    };
    ok != 0
}

/// Visits what GDScript's `for` would, until `visit` gives false. False if the value is not iterable.
pub fn iterate(value: &Variant, mut visit: impl FnMut(Variant) -> bool) -> bool {
    let (value, mut cursor, mut ok) = (pointer(value), nil(), 0);
    let cursor = ptr::from_mut(&mut cursor);
    // SAFETY: the cursor starts as null, which needs no destructor, and then is the engine's own.
    unsafe {
        let mut more = (interface().variant_iter_init)(value, cursor.cast(), &mut ok) != 0;
        while more && ok != 0 {
            let element = filled(|result| {
                (interface().variant_iter_get)(value, cursor.cast(), result, &mut ok)
            });
            more = ok != 0
                && visit(element)
                && (interface().variant_iter_next)(value, cursor.cast(), &mut ok) != 0;
        }
    }
    ok != 0
}

/// # Safety
/// As for [`filled`].
#[inline(always)]
unsafe fn valid(
    fill: impl FnOnce(sys::GDExtensionUninitializedVariantPtr, *mut u8),
) -> Option<Variant> {
    let mut ok = 0;
    // SAFETY: passed on to the caller.
    let result = unsafe { filled(|result| fill(result, &mut ok)) };
    (ok != 0).then_some(result)
}
