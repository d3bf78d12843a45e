//! Calls into the engine, and the errors that calls in either direction can give.

use std::mem::MaybeUninit;
use std::ptr;

use godot::prelude::{StringName, Variant};
use godot::sys;

pub use crate::binds::{BuiltinMethod, Constructor, Evaluator, MethodBind, Pointers, Utility};
pub use crate::error::CallError;
use crate::object::{Live, is_counted};
use crate::variant::Held;
use crate::{interface, names, signatures, variant};

/// Answers a call from the engine. A panic, which gdext's hook has reported, gives null.
///
/// # Safety
/// The pointers must be those that the engine passed for the call, `result` to a live Variant.
#[inline(always)]
pub(crate) unsafe fn answer(
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
    work: impl FnOnce(&[&Variant], &mut Variant) -> Result<(), CallError>,
) {
    let arguments = if count > 0 {
        // SAFETY: the engine passes `count` pointers to Variants, or null for none.
        unsafe { std::slice::from_raw_parts(arguments.cast(), count as u32 as usize) }
    } else {
        &[]
    };
    // SAFETY: the result is a live Variant that nothing else uses during the call.
    let result = unsafe { &mut *result.cast::<Variant>() };
    let refusal = crate::guarded(
        #[inline(always)]
        || work(arguments, result),
    )
    .and_then(Result::err);
    // SAFETY: the engine passes room for the error.
    unsafe { error.write(CallError::to_engine(refusal)) };
}

/// Calls a method of any value by name, as GDScript does where it knows no types.
pub fn by_name(
    target: &Variant,
    name: &StringName,
    arguments: &[&Variant],
) -> Result<Variant, CallError> {
    signatures::check(target, name, arguments)?;
    let mut result = Held::nil();
    // SAFETY: the arguments have been checked.
    unsafe { by_name_unchecked(target, name, arguments, &mut result) }.map(|()| result.take())
}

/// Frees an object that is not counted. `None` for any other value, or another name than `free`.
pub fn free(target: &Variant, name: &StringName) -> Option<Result<(), CallError>> {
    let is_freeable = Live::in_variant(target).is_some() && !is_counted(variant::word(target));
    // SAFETY: `free` takes no arguments.
    (is_freeable && *name == "free")
        .then(|| unsafe { by_name_unchecked(target, name, &[], &mut Held::nil()) })
}

/// # Safety
/// If a native method has the name, there must be enough arguments for it, of types that it takes.
#[inline(always)]
pub(crate) unsafe fn by_name_unchecked(
    target: &Variant,
    name: &StringName,
    arguments: &[&Variant],
    result: &mut Held,
) -> Result<(), CallError> {
    let (target, name) = (variant::pointer(target).cast_mut(), names::pointer(name));
    let (pointers, count) = (arguments.as_ptr().cast(), arguments.len() as i64);
    let (result, mut error) = (ptr::from_mut(result.room()).cast(), CallError::to_engine(None));
    // SAFETY: there are enough arguments, and the engine converts those of another type.
    unsafe { (interface().variant_call)(target, name, pointers, count, result, &mut error) };
    CallError::from_engine(&error).map_or(Ok(()), Err)
}

impl MethodBind {
    /// # Safety
    /// The object must be as for [`Self::call_exact`], and every required argument must be there.
    #[inline(always)]
    pub unsafe fn call(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: &[&Variant],
        result: &mut Held,
    ) -> Result<(), CallError> {
        let (pointers, count) = (arguments.as_ptr().cast(), arguments.len() as i64);
        let (result, mut error) = (ptr::from_mut(result.room()).cast(), CallError::to_engine(None));
        // SAFETY: passed on to the caller.
        unsafe {
            (crate::method_calls().call)(self.0, object, pointers, count, result, &mut error)
        };
        CallError::from_engine(&error).map_or(Ok(()), Err)
    }
}

impl Constructor {
    /// # Safety
    /// As for [`Self::call_exact`], with room for the value at `place`.
    #[inline(always)]
    pub unsafe fn call_at(self, place: *mut std::ffi::c_void, arguments: Pointers) {
        // SAFETY: passed on to the caller.
        unsafe { (self.construct)(place.cast(), arguments.cast()) }
    }

    /// # Safety
    /// The arguments must have exactly the constructor's types.
    #[inline(always)]
    pub unsafe fn call_exact(self, arguments: Pointers) -> Variant {
        // SAFETY: a Variant stores an inline type as it is. Any other value is at most a `Projection`
        // in size, and is destroyed once it has been copied.
        unsafe {
            if variant::is_inline(self.ty) {
                let mut data = [0u64; 2];
                (self.construct)(data.as_mut_ptr().cast(), arguments.cast());
                return variant::assemble(self.ty, data);
            }
            let mut value = MaybeUninit::<[u64; 8]>::zeroed();
            (self.construct)(value.as_mut_ptr().cast(), arguments.cast());
            let made = variant::from_value(self.ty, value.as_ptr().cast());
            if let Some(destroy) = self.destroy {
                destroy(value.as_mut_ptr().cast());
            }
            made
        }
    }
}
