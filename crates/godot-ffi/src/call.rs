//! Calls into the engine, and the errors that calls in either direction can give.

use std::ffi::c_void;
use std::ptr;

use godot::classes::ClassDb;
use godot::obj::Singleton;
use godot::prelude::{StringName, Variant};
use godot::sys;
use turmeric_engine_api::{VariantType, api};

use crate::{Shared, interface, names, signatures, variant};

/// The arguments of a pointer call.
pub type Pointers = *const *const c_void;

/// Why a call with Variants was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallError {
    NoSuchMethod,
    WrongArgument { index: usize, expected: VariantType },
    TooMany { expected: usize },
    TooFew { expected: usize },
    NullInstance,
    NotConstant,
}

impl CallError {
    #[inline]
    fn from_engine(error: &sys::GDExtensionCallError) -> Option<Self> {
        let expected = error.expected.max(0) as usize;
        Some(match error.error {
            sys::GDEXTENSION_CALL_OK => return None,
            sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT => Self::WrongArgument {
                index: error.argument.max(0) as usize,
                expected: VariantType::ALL.get(expected).copied().unwrap_or(VariantType::Nil),
            },
            sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS => Self::TooMany { expected },
            sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS => Self::TooFew { expected },
            sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL => Self::NullInstance,
            sys::GDEXTENSION_CALL_ERROR_METHOD_NOT_CONST => Self::NotConstant,
            _ => Self::NoSuchMethod,
        })
    }

    #[inline]
    fn to_engine(error: Option<Self>) -> sys::GDExtensionCallError {
        let (error, argument, expected) = match error {
            None => (sys::GDEXTENSION_CALL_OK, 0, 0),
            Some(Self::NoSuchMethod) => (sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD, 0, 0),
            Some(Self::WrongArgument { index, expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, index, expected as usize)
            }
            Some(Self::TooMany { expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, expected)
            }
            Some(Self::TooFew { expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, expected)
            }
            Some(Self::NullInstance) => (sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL, 0, 0),
            Some(Self::NotConstant) => (sys::GDEXTENSION_CALL_ERROR_METHOD_NOT_CONST, 0, 0),
        };
        sys::GDExtensionCallError { error, argument: argument as i32, expected: expected as i32 }
    }
}

/// Answers a call from the engine. A panic, which gdext's hook has reported, gives null.
///
/// # Safety
/// The pointers must be those that the engine passed for the call, `result` to a live Variant.
#[inline(always)]
pub unsafe fn answer(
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

/// # Safety
/// `call` must construct a Variant at its first pointer, or leave it alone.
#[inline(always)]
pub unsafe fn checked(
    call: impl FnOnce(sys::GDExtensionUninitializedVariantPtr, *mut sys::GDExtensionCallError),
) -> Result<Variant, CallError> {
    let mut error = CallError::to_engine(None);
    // SAFETY: passed on to the caller.
    let result = unsafe { variant::filled(|result| call(result, &mut error)) };
    CallError::from_engine(&error).map_or(Ok(result), Err)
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
        checked(|result, error| {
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

/// A method of an engine class.
pub struct MethodBind(Shared<sys::GDExtensionMethodBindPtr>);

impl MethodBind {
    /// `None` if this build of the engine lacks the method, as a game lacks the editor's.
    pub fn find(class: &str, name: &str, hash: u32) -> Option<Self> {
        let (class, name) = (StringName::from(class), StringName::from(name));
        if !ClassDb::singleton().class_exists(&class) {
            return None;
        }
        // SAFETY: the engine gives null for a method that it does not have.
        let bind = unsafe {
            (interface().classdb_get_method_bind)(
                names::pointer(&class),
                names::pointer(&name),
                hash.into(),
            )
        };
        (!bind.is_null()).then_some(Self(Shared(bind)))
    }

    /// A method that every build has.
    pub fn named(class: &str, name: &str) -> Self {
        let method = api::class(class).and_then(|class| class.method(name));
        method
            .and_then(|method| Self::find(class, name, method.hash))
            .expect("the engine has its core methods")
    }

    /// # Safety
    /// The object must be of the method's class, or null for a static method, and the arguments and
    /// the result must have exactly the method's types.
    #[inline(always)]
    pub unsafe fn call_exact(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: Pointers,
        result: *mut c_void,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            (interface().object_method_bind_ptrcall)(
                self.0.0,
                object,
                arguments.cast(),
                result.cast(),
            )
        }
    }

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
            checked(|result, error| {
                (interface().object_method_bind_call)(
                    self.0.0, object, pointers, count, result, error,
                )
            })
        }
    }
}

/// A method of a builtin type.
#[derive(Clone, Copy)]
pub struct BuiltinMethod(sys::BuiltinMethodBind);

impl BuiltinMethod {
    pub fn find(owner: VariantType, name: &str, hash: u32) -> Option<Self> {
        let name = StringName::from(name);
        // SAFETY: the engine gives null for a method that it does not have.
        unsafe {
            (interface().variant_get_ptr_builtin_method)(
                owner as _,
                names::pointer(&name),
                hash.into(),
            )
        }
        .map(Self)
    }

    /// A method that every build has.
    pub fn named(owner: VariantType, name: &str) -> Self {
        let method = api::builtin(owner).method(name);
        method
            .and_then(|method| Self::find(owner, name, method.hash))
            .expect("the engine has its core methods")
    }

    /// # Safety
    /// The value, the arguments and the result must have exactly the method's types.
    #[inline(always)]
    pub unsafe fn call_exact(
        self,
        value: *mut c_void,
        arguments: Pointers,
        count: usize,
        result: *mut c_void,
    ) {
        // SAFETY: passed on to the caller.
        unsafe { (self.0)(value.cast(), arguments.cast(), result.cast(), count as i32) }
    }

    /// # Safety
    /// As for [`Self::call_exact`], on a method with one argument and a `bool` result.
    #[inline(always)]
    pub unsafe fn ask(self, value: *mut c_void, argument: *const c_void) -> bool {
        let mut answer = 0u8;
        // SAFETY: passed on to the caller.
        unsafe { self.call_exact(value, &argument, 1, ptr::from_mut(&mut answer).cast()) };
        answer != 0
    }
}
