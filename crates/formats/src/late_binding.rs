//! Lets an extension load in an engine that was built without some classes.
//!
//! gdext looks up every method of every class at start, and panics at the first that is missing. Its
//! own remedy cannot be had together with threads. So [`entry_point!`](crate::entry_point) hands it
//! an interface in which looking a method up only notes its name, and the first call finds it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::OnceLock;

use godot::builtin::StringName;
use godot::sys::{self, GDExtensionInt, GDExtensionMethodBindPtr, GDExtensionObjectPtr};

/// Declares an extension's entry symbol, given the one that `#[gdextension]` has declared.
///
/// With it, the extension also loads in an export template that lacks classes, such as those for 3D.
#[macro_export]
macro_rules! entry_point {
    ($name:ident => $of_gdext:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            interface: ::godot::sys::GDExtensionInterfaceGetProcAddress,
            library: ::godot::sys::GDExtensionClassLibraryPtr,
            stages: *mut ::godot::sys::GDExtensionInitialization,
        ) -> ::godot::sys::GDExtensionBool {
            // SAFETY: the engine calls this with its own arguments.
            unsafe { $of_gdext($crate::late_binding::wrap(interface), library, stages) }
        }
    };
}

type Name = sys::GDExtensionConstStringNamePtr;
type Function = unsafe extern "C" fn();
type Lookup = unsafe extern "C" fn(*const c_char) -> Option<Function>;
type Find = unsafe extern "C" fn(Name, Name, GDExtensionInt) -> GDExtensionMethodBindPtr;
type CallExact = unsafe extern "C" fn(
    GDExtensionMethodBindPtr,
    GDExtensionObjectPtr,
    *const sys::GDExtensionConstTypePtr,
    sys::GDExtensionTypePtr,
);
type Call = unsafe extern "C" fn(
    GDExtensionMethodBindPtr,
    GDExtensionObjectPtr,
    *const sys::GDExtensionConstVariantPtr,
    GDExtensionInt,
    sys::GDExtensionUninitializedVariantPtr,
    *mut sys::GDExtensionCallError,
);

const FIND: &CStr = c"classdb_get_method_bind";
const CALL_EXACT: &CStr = c"object_method_bind_ptrcall";
const CALL: &CStr = c"object_method_bind_call";

/// The engine's own functions, where gdext's table has this module's.
pub struct Engine {
    lookup: Lookup,
    pub find: Find,
    pub call_exact: CallExact,
    pub call: Call,
}

static ENGINE: OnceLock<Engine> = OnceLock::new();

/// # Safety
/// The extension must have been started by [`entry_point!`](crate::entry_point).
#[inline(always)]
pub unsafe fn engine() -> &'static Engine {
    // SAFETY: `wrap` has set it.
    unsafe { ENGINE.get().unwrap_unchecked() }
}

/// # Safety
/// `lookup` must be what the engine gave to the entry point.
#[doc(hidden)]
pub unsafe fn wrap(lookup: Option<Lookup>) -> Option<Lookup> {
    let lookup = lookup?;
    // SAFETY: the interface gives each of these names this signature.
    let engine = unsafe {
        Engine {
            lookup,
            find: transmute::<Function, Find>(lookup(FIND.as_ptr())?),
            call_exact: transmute::<Function, CallExact>(lookup(CALL_EXACT.as_ptr())?),
            call: transmute::<Function, Call>(lookup(CALL.as_ptr())?),
        }
    };
    ENGINE.get_or_init(|| engine);
    Some(look_up)
}

unsafe extern "C" fn look_up(name: *const c_char) -> Option<Function> {
    // SAFETY: gdext passes a C string, and casts the answer to that name's signature.
    unsafe {
        match CStr::from_ptr(name) {
            name if name == FIND => Some(transmute::<Find, Function>(note)),
            name if name == CALL_EXACT => Some(transmute::<CallExact, Function>(call_exact)),
            name if name == CALL => Some(transmute::<Call, Function>(call)),
            _ => (engine().lookup)(name),
        }
    }
}

/// What gdext takes for a method's bind. Its names are text, which may outlive the engine's names.
struct Method {
    class: String,
    name: String,
    hash: GDExtensionInt,
    /// The address of the engine's bind, or 0 if it has none.
    bind: OnceLock<usize>,
}

unsafe extern "C" fn note(
    class: Name,
    name: Name,
    hash: GDExtensionInt,
) -> GDExtensionMethodBindPtr {
    // SAFETY: both point to names, and gdext's type is laid out as the engine's.
    let [class, name] =
        [class, name].map(|name| unsafe { &*name.cast::<StringName>() }.to_string());
    Box::into_raw(Box::new(Method { class, name, hash, bind: OnceLock::new() })).cast_const().cast()
}

/// `None` for a method that the engine lacks, which it then reports.
unsafe fn bind_of(noted: GDExtensionMethodBindPtr) -> Option<GDExtensionMethodBindPtr> {
    // SAFETY: gdext has its binds from `note`, which never frees them.
    let method = unsafe { &*noted.cast::<Method>() };
    let &address = method.bind.get_or_init(|| {
        let [class, name] = [&method.class, &method.name].map(StringName::from);
        // SAFETY: as in `note`.
        unsafe { (engine().find)((&raw const class).cast(), (&raw const name).cast(), method.hash) }
            .expose_provenance()
    });
    (address != 0).then(|| std::ptr::with_exposed_provenance(address))
}

unsafe extern "C" fn call_exact(
    noted: GDExtensionMethodBindPtr,
    object: GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: gdext's call is passed on. It has put a default value in `result` beforehand.
    unsafe {
        if let Some(bind) = bind_of(noted) {
            (engine().call_exact)(bind, object, arguments, result);
        }
    }
}

unsafe extern "C" fn call(
    noted: GDExtensionMethodBindPtr,
    object: GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: GDExtensionInt,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: gdext's call is passed on, or both of its outputs are written.
    unsafe {
        match bind_of(noted) {
            Some(bind) => (engine().call)(bind, object, arguments, count, result, error),
            None => {
                (sys::get_interface().variant_new_nil)(result);
                (*error).error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD;
            }
        }
    }
}
