//! Calls into the engine, and the errors that calls in either direction can give.

use std::mem::MaybeUninit;

use godot::prelude::{StringName, Variant};
use godot::sys;
use turmeric_engine_api::VariantType;

pub use crate::binds::{BuiltinMethod, MethodBind, Pointers, Utility};
pub use crate::error::CallError;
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
        unsafe { std::slice::from_raw_parts(arguments.cast(), count as usize) }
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
    // SAFETY: there are enough arguments, and the engine converts those of another type.
    unsafe {
        variant::checked(|result, error| {
            let (target, count) = (variant::pointer(target).cast_mut(), arguments.len() as i64);
            (interface().variant_call)(
                target,
                names::pointer(name),
                arguments.as_ptr().cast(),
                count,
                result,
                error,
            );
        })
    }
}

impl MethodBind {
    /// # Safety
    /// The object must be as for [`Self::call_exact`], and every required argument must be there.
    #[inline]
    pub unsafe fn call(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: &[&Variant],
    ) -> Result<Variant, CallError> {
        let (pointers, count) = (arguments.as_ptr().cast(), arguments.len() as i64);
        // SAFETY: passed on to the caller.
        unsafe {
            variant::checked(|result, error| {
                (interface().object_method_bind_call)(
                    self.0, object, pointers, count, result, error,
                )
            })
        }
    }
}

/// One constructor of a builtin type.
#[derive(Clone, Copy)]
pub struct Constructor {
    ty: VariantType,
    is_inline: bool,
    construct: unsafe extern "C" fn(
        sys::GDExtensionUninitializedTypePtr,
        *const sys::GDExtensionConstTypePtr,
    ),
    destroy: sys::GDExtensionPtrDestructor,
}

impl Constructor {
    pub fn find(ty: VariantType, index: u32) -> Option<Self> {
        // SAFETY: the engine gives null for a constructor that it does not have, and for a destructor
        // that is not needed.
        unsafe {
            Some(Self {
                ty,
                is_inline: variant::is_inline(ty),
                construct: (interface().variant_get_ptr_constructor)(ty as _, index as i32)?,
                destroy: (interface().variant_get_ptr_destructor)(ty as _),
            })
        }
    }

    /// # Safety
    /// The arguments must have exactly the constructor's types.
    #[inline(always)]
    pub unsafe fn call_exact(self, arguments: Pointers) -> Variant {
        // SAFETY: a Variant stores an inline type as it is. Any other value is at most a `Projection`
        // in size, and is destroyed once it has been copied.
        unsafe {
            if self.is_inline {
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
