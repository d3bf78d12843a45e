//! `Script.new(arguments...)`.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::register::info::MethodFlags;
use godot::sys;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{interface, names, variant};
use turmeric_godot_host::describe::PropertyInfo;
use turmeric_godot_host::instances::{self, Init, attach};

use super::resource::TurmericScript;

/// A new object with the script, or null after an error that has been reported.
fn construct(script: &Gd<TurmericScript>, arguments: &[&Variant]) -> Result<Variant, CallError> {
    let state = TurmericScript::state(script);
    let Some(version) = state.live.version.load_full() else {
        godot_error!("Cannot make an object of '{}': the script is not valid.", script.get_path());
        return Ok(Variant::nil());
    };
    version.check_init_arguments(arguments.len())?;
    let object = ClassDb::singleton().instantiate(&version.new_class);
    attach(&object, &script.to_variant(), Init::Skip);
    if let Some(owner) = Live::in_variant(&object)
        && let Err(refusal) = instances::run_init(owner, arguments)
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
