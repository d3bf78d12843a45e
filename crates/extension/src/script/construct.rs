//! `Script.new(arguments...)`, and giving an object a script.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::register::info::MethodFlags;
use godot::sys;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::{self, CallError, MethodBind};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant;
use turmeric_godot_ffi::{interface, names};

use super::describe::PropertyInfo;
use super::{TurmericScript, instance};

/// Whether a new instance runs `_init` by itself, with no arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Init {
    Run,
    Skip,
}

thread_local! {
    /// The object whose next instance skips `_init`. The engine passes nothing on from `set_script`.
    static SKIPS_INIT: Cell<u64> = const { Cell::new(0) };
}

/// What an instance that is being made for an object is to do.
pub fn take_init(owner: u64) -> Init {
    if SKIPS_INIT.get() == owner {
        SKIPS_INIT.set(0);
        Init::Skip
    } else {
        Init::Run
    }
}

/// Sets the script of an object, or removes it if `script` is null.
pub fn attach(owner: &Variant, script: &Variant, init: Init) {
    static SET_SCRIPT: LazyLock<MethodBind> =
        LazyLock::new(|| MethodBind::named("Object", "set_script"));
    let Some(object) = Live::in_variant(owner) else { return };
    let outer = SKIPS_INIT.replace(if init == Init::Skip { object.id() } else { 0 });
    // SAFETY: the method takes one Variant and gives nothing.
    unsafe {
        SET_SCRIPT.call_exact(object.pointer(), &ptr::from_ref(script).cast(), ptr::null_mut())
    };
    SKIPS_INIT.set(outer);
}

/// A new object with the script, or null after an error that has been reported.
fn construct(script: &Gd<TurmericScript>, arguments: &[&Variant]) -> Result<Variant, CallError> {
    let state = TurmericScript::state(script);
    let Some(version) = state.version.load_full() else {
        godot_error!("Cannot make an object of '{}': the script is not valid.", script.get_path());
        return Ok(Variant::nil());
    };
    version.check_init_arguments(arguments.len())?;
    let object = ClassDb::singleton().instantiate(&version.new_class);
    attach(&object, &script.to_variant(), Init::Skip);
    if let Some(owner) = Live::in_variant(&object)
        && let Err(refusal) = instance::run_init(owner, arguments)
    {
        if !turmeric_godot_ffi::object::is_counted(variant::word(&object)) {
            call::by_name(&object, &"free".into(), &[])?;
        }
        return Err(refusal);
    }
    Ok(object)
}

/// Adds `new` to the script class. gdext cannot declare a method with any number of arguments.
pub fn register_new() {
    unsafe extern "C" fn new(
        _method: *mut c_void,
        script: sys::GDExtensionClassInstancePtr,
        arguments: *const sys::GDExtensionConstVariantPtr,
        count: sys::GDExtensionInt,
        result: sys::GDExtensionVariantPtr,
        error: *mut sys::GDExtensionCallError,
    ) {
        // SAFETY: the engine calls this on a `TurmericScript`, with the pointers of a call.
        unsafe {
            call::answer(arguments, count, result, error, |arguments, result| {
                *result = construct(&as_storage::<TurmericScript>(script).get_gd(), arguments)?;
                Ok(())
            });
        }
    }

    let (class, name) = (TurmericScript::class_id().to_string_name(), StringName::from("new"));
    let result = PropertyInfo { ty: VariantType::Object as u32, ..PropertyInfo::default() };
    let method = sys::GDExtensionClassMethodInfo {
        name: names::pointer(&name).cast_mut(),
        method_userdata: ptr::null_mut(),
        call_func: Some(new),
        ptrcall_func: None,
        method_flags: (MethodFlags::NORMAL | MethodFlags::VARARG).ord() as u32,
        has_return_value: 1,
        return_value_info: &mut result.raw(),
        return_value_metadata: sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE,
        argument_count: 0,
        arguments_info: ptr::null_mut(),
        arguments_metadata: ptr::null_mut(),
        default_argument_count: 0,
        default_arguments: ptr::null_mut(),
    };
    // SAFETY: the class is ours and is registered, and the engine copies the description.
    unsafe {
        (interface().classdb_register_extension_class_method)(
            sys::get_library(),
            names::pointer(&class),
            &method,
        )
    };
}
