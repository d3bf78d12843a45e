//! Callables whose bodies are Rust values.

use std::ffi::c_void;
use std::hash::BuildHasher;
use std::sync::Arc;

use godot::prelude::{GString, Variant};
use godot::sys;
use rustc_hash::FxBuildHasher;
use turmeric_engine_api::VariantType;

use crate::call::{self, CallError};
use crate::object::Live;
use crate::variant::{self, Held};
use crate::{Disposed, borrows, interface, panics};

/// What a Callable does. It outlives each call of it, even one that drops the last Callable.
pub trait Body: Send + Sync + 'static {
    /// The Callable as text.
    const NAME: &str;

    /// `result` is null to begin with.
    fn call(&self, arguments: &[&Variant], result: &mut Variant) -> Result<(), CallError>;

    /// One that is not valid is not called.
    fn is_valid(&self) -> bool;
}

/// What the engine may ask about a Callable, and must always hear the same of.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// Callables with one type of body and one identity are equal. One with none equals only itself.
    pub identity: Option<[u64; 2]>,
    pub argument_count: Option<usize>,
}

struct Data<B> {
    body: B,
    facts: Facts,
}

/// Tells our Callables from all others, gdext's too, by an address that only this library has.
fn token() -> *mut c_void {
    std::ptr::from_ref(interface()).cast_mut().cast()
}

/// Whether a Variant is a Callable that [`new`] made.
pub fn is_ours(callable: &Variant) -> bool {
    let find = interface().callable_custom_get_userdata;
    // SAFETY: it is a Callable, and the engine only compares the token.
    variant::has_type(callable, VariantType::Callable)
        && !unsafe { find(variant::value_pointer(callable).cast(), token()) }.is_null()
}

/// A Callable. If it has an owner, the engine disconnects it from signals when that is freed.
pub fn new<B: Body>(body: B, facts: Facts, owner: Option<Live>) -> Variant {
    let mut info = sys::GDExtensionCallableCustomInfo2 {
        callable_userdata: Arc::into_raw(Arc::new(Data { body, facts })).cast_mut().cast(),
        token: token(),
        object_id: owner.map_or(0, Live::id),
        call_func: Some(invoke::<B>),
        is_valid_func: Some(is_valid::<B>),
        free_func: Some(free::<B>),
        hash_func: Some(hash::<B>),
        equal_func: Some(equal::<B>),
        less_than_func: None,
        to_string_func: Some(to_string::<B>),
        get_argument_count_func: Some(argument_count::<B>),
    };
    let callable = variant::empty(VariantType::Callable);
    // SAFETY: an empty Callable needs no destructor before it is replaced.
    unsafe {
        (interface().callable_custom_create2)(variant::value_pointer(&callable).cast(), &mut info)
    };
    callable
}

// The engine calls each function below with the pointer that `new` gave it, until it has called
// `free`, and with pointers to live values of the types that its interface states.

unsafe fn facts<B>(data: *mut c_void) -> Facts {
    // SAFETY: see above.
    unsafe { (*data.cast::<Data<B>>()).facts }
}

unsafe extern "C" fn invoke<B: Body>(
    data: *mut c_void,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: see above. Any thread may drop the last Callable meanwhile, so the call counts too.
    unsafe {
        call::answer(arguments, count, result, error, |arguments, result| {
            Arc::increment_strong_count(data.cast::<Data<B>>());
            let data = Arc::from_raw(data.cast::<Data<B>>());
            if !data.body.is_valid() {
                return Err(CallError::NullInstance);
            }
            variant::assign(result, Held::nil());
            data.body.call(arguments, result)
        });
    }
}

unsafe extern "C" fn is_valid<B: Body>(data: *mut c_void) -> u8 {
    // SAFETY: see above. `free` releases what is held only afterwards.
    let ask = |_: &_| unsafe { &*data.cast::<Data<B>>() }.body.is_valid();
    (panics::caught(|| borrows::hold(data.cast(), ask)) == Some(true)).into()
}

unsafe extern "C" fn free<B: Body>(data: *mut c_void) {
    // SAFETY: see above. This is the count that `new` gave away.
    borrows::release(data.cast(), Disposed::new(unsafe { Arc::from_raw(data.cast::<Data<B>>()) }));
}

unsafe extern "C" fn hash<B: Body>(data: *mut c_void) -> u32 {
    // SAFETY: see above.
    FxBuildHasher.hash_one(unsafe { facts::<B>(data) }.identity.unwrap_or([data.addr() as u64, 0]))
        as u32
}

unsafe extern "C" fn equal<B: Body>(first: *mut c_void, second: *mut c_void) -> u8 {
    // SAFETY: see above. The engine compares only Callables that share this function.
    let [one, other] = [first, second].map(|data| unsafe { facts::<B>(data) }.identity);
    (first == second || one.is_some() && one == other).into()
}

unsafe extern "C" fn argument_count<B: Body>(
    data: *mut c_void,
    is_known: *mut u8,
) -> sys::GDExtensionInt {
    // SAFETY: see above.
    unsafe {
        let count = facts::<B>(data).argument_count;
        *is_known = count.is_some().into();
        count.unwrap_or(0) as _
    }
}

unsafe extern "C" fn to_string<B: Body>(
    _data: *mut c_void,
    is_known: *mut u8,
    text: sys::GDExtensionStringPtr,
) {
    // SAFETY: see above.
    unsafe { (*is_known, *text.cast()) = (1, GString::from(B::NAME)) };
}
