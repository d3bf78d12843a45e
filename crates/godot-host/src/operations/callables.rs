//! Callables whose bodies are ours: Turmeric closures, and the waiting ends of `await`.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::hash::BuildHasher;
use std::ptr;
use std::sync::Arc;

use godot::prelude::*;
use godot::sys;
use rustc_hash::FxBuildHasher;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_godot_ffi::{dispose, interface};

use crate::context::{self, Context};
use crate::heap::{self, State};
use crate::{instances, language};

/// What a Callable does. It is given the instance that the Callable was made for.
pub trait Body: Send + Sync + 'static {
    fn call(&self, instance: Option<&State>, arguments: &[&Variant]) -> Result<Held, CallError>;

    /// Equal Callables have equal identities.
    fn identity(&self) -> [usize; 2];

    fn argument_count(&self) -> Option<usize>;
}

struct Data<B> {
    body: B,
    instance: Option<State>,
}

/// What tells our Callables from those of other extensions.
fn token() -> *mut c_void {
    static TOKEN: u8 = 0;
    ptr::from_ref(&TOKEN).cast_mut().cast()
}

/// Whether a Variant is a Callable that [`make`] made.
pub fn is_ours(callable: &Variant) -> bool {
    let find = interface().callable_custom_get_userdata;
    // SAFETY: it is a Callable, and the engine only compares the token.
    variant::has_type(callable, VariantType::Callable)
        && !unsafe { find(variant::value_pointer(callable).cast(), token()) }.is_null()
}

/// A Callable that is valid, and stays connected, for as long as the instance's owner lives.
pub fn make<B: Body>(body: B, instance: Option<State>) -> Variant {
    // The engine calls these with the pointer that `make` gave it, until it has called `free`.
    unsafe fn data<'a, B>(pointer: *mut c_void) -> &'a Data<B> {
        // SAFETY: see above.
        unsafe { &*pointer.cast() }
    }
    unsafe extern "C" fn invoke<B: Body>(
        pointer: *mut c_void,
        arguments: *const sys::GDExtensionConstVariantPtr,
        count: sys::GDExtensionInt,
        result: sys::GDExtensionVariantPtr,
        error: *mut sys::GDExtensionCallError,
    ) {
        // SAFETY: see above. The call may drop the last Callable, so it counts the data too.
        unsafe {
            call::answer(arguments, count, result, error, |arguments, result| {
                if is_valid::<B>(pointer) == 0 {
                    return Err(CallError::NullInstance);
                }
                Arc::increment_strong_count(pointer.cast::<Data<B>>());
                let data = Arc::from_raw(pointer.cast::<Data<B>>());
                let _owner = data.instance.as_ref().and_then(instances::hold_owner);
                variant::assign(result, data.body.call(data.instance.as_ref(), arguments)?);
                Ok(())
            });
        }
    }
    unsafe extern "C" fn is_valid<B: Body>(pointer: *mut c_void) -> u8 {
        // SAFETY: see above.
        let instance = unsafe { &data::<B>(pointer).instance };
        (!context::has_shut_down()
            && instance.as_ref().is_none_or(|instance| heap::owner_of(instance).is_some()))
        .into()
    }
    unsafe extern "C" fn free<B: Body>(pointer: *mut c_void) {
        // SAFETY: see above.
        dispose(unsafe { Arc::from_raw(pointer.cast::<Data<B>>()) });
    }
    unsafe extern "C" fn hash<B: Body>(pointer: *mut c_void) -> u32 {
        // SAFETY: see above.
        FxBuildHasher.hash_one(unsafe { data::<B>(pointer) }.body.identity()) as u32
    }
    unsafe extern "C" fn equal<B: Body>(first: *mut c_void, second: *mut c_void) -> u8 {
        // SAFETY: see above. The engine compares only Callables that share this function.
        unsafe { data::<B>(first).body.identity() == data::<B>(second).body.identity() }.into()
    }
    unsafe extern "C" fn argument_count<B: Body>(
        pointer: *mut c_void,
        is_known: *mut u8,
    ) -> sys::GDExtensionInt {
        // SAFETY: see above.
        unsafe {
            let count = data::<B>(pointer).body.argument_count();
            *is_known = count.is_some().into();
            count.unwrap_or(0) as _
        }
    }
    unsafe extern "C" fn to_string(
        _pointer: *mut c_void,
        is_known: *mut u8,
        text: sys::GDExtensionStringPtr,
    ) {
        // SAFETY: the engine passes a live string.
        unsafe { (*is_known, *text.cast()) = (1, GString::from("<Turmeric fn>")) };
    }

    // The language goes before the library does, and takes with it the connections that no object owns.
    let owner = match &instance {
        Some(instance) => heap::owner_of(instance),
        // The engine does not guard an object's list of incoming connections against other threads.
        None if !Context::get().is_main() => None,
        // SAFETY: the pointer is to the registered language, or null.
        None => unsafe { Live::from_pointer(language::pointer()) },
    };
    let mut info = sys::GDExtensionCallableCustomInfo2 {
        callable_userdata: Arc::into_raw(Arc::new(Data { body, instance })).cast_mut().cast(),
        token: token(),
        object_id: owner.map_or(0, Live::id),
        call_func: Some(invoke::<B>),
        is_valid_func: Some(is_valid::<B>),
        free_func: Some(free::<B>),
        hash_func: Some(hash::<B>),
        equal_func: Some(equal::<B>),
        less_than_func: None,
        to_string_func: Some(to_string),
        get_argument_count_func: Some(argument_count::<B>),
    };
    let callable = variant::empty(VariantType::Callable);
    // SAFETY: an empty Callable needs no destructor before it is replaced.
    unsafe {
        (interface().callable_custom_create2)(variant::value_pointer(&callable).cast(), &mut info)
    };
    callable
}
