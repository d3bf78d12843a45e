//! Making and reading Variants, without a call into the engine where their layout allows it.
//!
//! In single-precision Godot 4 a Variant is its type's number and then 16 bytes, which hold the
//! value itself or, for the large types and packed arrays, a pointer.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::ptr;

use godot::builtin::{GString, Variant};
use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::sys;
use turmeric_engine_api::VariantType;

use crate::core_functions::functions;
use crate::error::CallError;
use crate::{interface, names};

#[repr(C)]
struct Layout {
    number: u32,
    data: [MaybeUninit<u64>; 2],
}

const _: () = assert!(size_of::<Layout>() == size_of::<Variant>());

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
    VariantType::ALL.get(layout(variant).number as usize).copied().unwrap_or(VariantType::Nil)
}

#[inline(always)]
pub fn has_type(variant: &Variant, ty: VariantType) -> bool {
    layout(variant).number == ty as u32
}

/// Whether a value of this type is at most eight bytes that own nothing.
#[inline(always)]
pub fn is_word(ty: VariantType) -> bool {
    use VariantType::*;
    matches!(ty, Nil | Bool | Int | Float | Vector2 | Vector2i | Rid)
}

/// Whether a value of this type lies in the Variant itself and owns nothing.
#[inline(always)]
pub fn is_plain(ty: VariantType) -> bool {
    use VariantType::*;
    is_word(ty)
        || ty.is_flat() && !matches!(ty, Transform2D | Aabb | Basis | Transform3D | Projection)
}

/// The value of a Variant whose type [`is_word`], or the instance id of an object; otherwise 0.
#[inline(always)]
pub fn word(variant: &Variant) -> u64 {
    let data = layout(variant).data[0].as_ptr();
    match type_of(variant) {
        VariantType::Nil => 0,
        // SAFETY: a `bool` sets the first byte only.
        VariantType::Bool => u64::from(unsafe { data.cast::<u8>().read() }),
        // SAFETY: each of these types sets the first eight bytes.
        ty if is_word(ty) || ty == VariantType::Object => unsafe { data.read() },
        _ => 0,
    }
}

/// # Safety
/// `data` must be a value of type `ty` as a Variant stores it, and the Variant takes it over.
#[inline(always)]
pub unsafe fn assemble(ty: VariantType, data: [u64; 2]) -> Variant {
    // SAFETY: the layouts agree, and the caller vouches for the content.
    unsafe { mem::transmute(Layout { number: ty as u32, data: data.map(MaybeUninit::new) }) }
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

/// Replaces a Variant's value, calling the engine only if the old one owns something.
#[inline(always)]
pub fn assign(target: &mut Variant, value: Held) {
    if has_type(target, VariantType::Nil) {
        // SAFETY: the target is valid to write, and null needs no destructor.
        unsafe { ptr::write(target, value.into_variant()) };
    } else {
        *target = value.into_variant();
    }
}

/// As [`assign`], for a type that [`is_word`]. It writes in place, which a call's result is worth.
#[inline(always)]
pub fn assign_word(target: &mut Variant, ty: VariantType, word: u64) {
    if has_type(target, VariantType::Nil) && is_word(ty) {
        // SAFETY: null needs no destructor, and any bits are a value of these types.
        let target = unsafe { &mut *ptr::from_mut(target).cast::<Layout>() };
        (target.number, target.data[0]) = (ty as u32, MaybeUninit::new(word));
    } else {
        *target = from_word(ty, word);
    }
}

pub fn from_text(text: &str) -> Variant {
    // SAFETY: a `String` is one pointer, which a Variant stores as it is.
    unsafe {
        assemble(
            VariantType::String,
            [mem::transmute::<GString, usize>(engine_text(text)) as u64, 0],
        )
    }
}

/// An engine string. Those cannot hold a NUL, so it becomes U+FFFD.
pub fn engine_text(text: &str) -> GString {
    if text.contains('\0') {
        formats::text::to_engine(&text.replace('\0', "\u{fffd}"))
    } else {
        formats::text::to_engine(text)
    }
}

/// The characters of an engine string. A lone surrogate, which it may hold, becomes U+FFFD.
pub fn rust_text(text: &GString) -> String {
    let text = ptr::from_ref(text).cast();
    // SAFETY: the string is live, and its buffer has as many units as the engine says.
    let units = unsafe {
        match (interface().string_to_utf32_chars)(text, ptr::null_mut(), 0) {
            0 => return String::new(),
            length => std::slice::from_raw_parts(
                (interface().string_operator_index_const)(text, 0),
                length as usize,
            ),
        }
    };
    // Without a branch for each character, this is ten times as quick.
    if units.iter().fold(0, |all, unit| all | unit) < 0x80 {
        let bytes = units.iter().map(|&unit| unit as u8).collect();
        return String::from_utf8(bytes).expect("ASCII is UTF-8");
    }
    units.iter().map(|&unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The id of a Signal's object.
pub fn signal_owner(signal: &Variant) -> u64 {
    assert!(has_type(signal, VariantType::Signal));
    // SAFETY: a Signal is a name and then an id.
    unsafe { layout(signal).data[1].assume_init() }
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
    let [name, object] = has_type(callable, VariantType::Callable)
        .then(|| layout(callable).data.map(|word| unsafe { word.assume_init() }))?;
    // SAFETY: see above.
    (name != 0).then(|| (object, unsafe { &*inline_pointer(callable).cast() }))
}

pub fn as_string(variant: &Variant) -> Option<&GString> {
    // SAFETY: a Variant of this type holds a `String`.
    has_type(variant, VariantType::String).then(|| unsafe { &*value_pointer(variant).cast() })
}

/// Whether a value of this type lies in the Variant itself.
#[inline(always)]
pub fn is_inline(ty: VariantType) -> bool {
    is_plain(ty)
        || ty == VariantType::String
        || (VariantType::StringName..=VariantType::Array).contains(&ty)
}

#[inline(always)]
pub(crate) fn inline_pointer(variant: &Variant) -> *mut c_void {
    layout(variant).data.as_ptr().cast_mut().cast()
}

/// Where the value of a Variant lies, in the form that pointer calls take. Not for objects.
#[inline(always)]
pub fn value_pointer(variant: &Variant) -> *mut c_void {
    match type_of(variant) {
        ty if is_inline(ty) => inline_pointer(variant),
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

/// # Safety
/// `fill` must construct a Variant at the pointer.
#[inline(always)]
pub(crate) unsafe fn filled(fill: impl FnOnce(sys::GDExtensionUninitializedVariantPtr)) -> Variant {
    // Some of the engine's functions leave the result alone when they fail.
    let mut result = nil();
    fill(ptr::from_mut(&mut result).cast());
    result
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
pub fn empty(ty: VariantType) -> Variant {
    use VariantType::*;
    if is_word(ty) || matches!(ty, String | StringName | NodePath | Object | Callable | Signal) {
        // SAFETY: the empty value of each of these types is all zero.
        return unsafe { assemble(ty, [0, 0]) };
    }
    construct(ty, &[]).expect("each type has a default constructor")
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

pub fn get_named(target: &Variant, name: &godot::builtin::StringName) -> Option<Variant> {
    // SAFETY: the engine takes any target, and fills the result.
    unsafe {
        valid(|result, ok| {
            (interface().variant_get_named)(pointer(target), names::pointer(name), result, ok)
        })
    }
}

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

pub fn get_keyed(target: &Variant, key: &Variant) -> Option<Variant> {
    // SAFETY: the engine takes any target and key, and fills the result.
    unsafe {
        valid(|result, ok| (interface().variant_get)(pointer(target), pointer(key), result, ok))
    }
}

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

/// A Variant that knows where its value lies, which for a packed array takes a call to find.
pub struct Located {
    variant: Variant,
    /// Null if the value is in the Variant, and so moves with it.
    outside: *mut c_void,
}

// SAFETY: as for a `Shared` Variant, which owns what the pointer points to.
unsafe impl Send for Located {}
// SAFETY: as above.
unsafe impl Sync for Located {}

impl Located {
    #[inline(always)]
    pub fn new(variant: Variant) -> Self {
        let is_inline = is_inline(type_of(&variant));
        Self { outside: if is_inline { ptr::null_mut() } else { value_pointer(&variant) }, variant }
    }

    #[inline(always)]
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// As [`value_pointer`].
    #[inline(always)]
    pub fn value(&self) -> *mut c_void {
        if self.outside.is_null() { inline_pointer(&self.variant) } else { self.outside }
    }
}

/// A Variant for the length of a call, which is copied and destroyed only where it has to be.
pub struct Held<'a> {
    variant: ManuallyDrop<Variant>,
    is_owned: bool,
    original: PhantomData<&'a Variant>,
}

impl<'a> Held<'a> {
    #[inline(always)]
    pub fn new(variant: Variant) -> Self {
        Self {
            is_owned: !is_plain(type_of(&variant)),
            variant: ManuallyDrop::new(variant),
            original: PhantomData,
        }
    }

    #[inline(always)]
    pub fn word(ty: VariantType, word: u64) -> Self {
        Self {
            variant: ManuallyDrop::new(from_word(ty, word)),
            is_owned: false,
            original: PhantomData,
        }
    }

    /// Stands for a Variant without counting a reference.
    #[inline(always)]
    pub fn alias(original: &'a Variant) -> Self {
        // SAFETY: a Variant has no pointer to itself, and this copy is never destroyed.
        let variant = ManuallyDrop::new(unsafe { ptr::read(original) });
        Self { variant, is_owned: false, original: PhantomData }
    }

    /// Counts a reference if this only stands for another Variant.
    #[inline(always)]
    pub fn into_owned(self) -> Held<'static> {
        Held::new(self.into_variant())
    }

    #[inline(always)]
    pub fn into_variant(self) -> Variant {
        let mut this = ManuallyDrop::new(self);
        if this.is_owned || is_plain(type_of(&this.variant)) {
            // SAFETY: `this` is not used or dropped again.
            unsafe { ManuallyDrop::take(&mut this.variant) }
        } else {
            Variant::clone(&this.variant)
        }
    }
}

impl Deref for Held<'_> {
    type Target = Variant;

    #[inline(always)]
    fn deref(&self) -> &Variant {
        &self.variant
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_owned {
            // SAFETY: this is the only place that drops it.
            unsafe { ManuallyDrop::drop(&mut self.variant) }
        }
    }
}
