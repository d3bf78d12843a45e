//! Methods of our classes that take any number of arguments, which gdext cannot declare.

use std::ffi::c_void;
use std::ptr;

use godot::obj::{EngineBitfield, Inherits};
use godot::prelude::{Gd, GodotClass, StringName, Variant};
use godot::private::{Storage, as_storage};
use godot::register::info::MethodFlags;
use godot::sys;
use turmeric_engine_api::VariantType;

use crate::call::{self, CallError};
use crate::info::PropertyInfo;
use crate::{interface, names};

pub type Vararg<C> = fn(&Gd<C>, &[&Variant]) -> Result<Variant, CallError>;

/// Adds a method to a class. The engine refuses a class that this library has not registered.
pub fn register_vararg<C: Inherits<<C as GodotClass>::Base>>(
    name: &str,
    result: VariantType,
    body: Vararg<C>,
) {
    unsafe extern "C" fn invoke<C: Inherits<<C as GodotClass>::Base>>(
        body: *mut c_void,
        object: sys::GDExtensionClassInstancePtr,
        arguments: *const sys::GDExtensionConstVariantPtr,
        count: sys::GDExtensionInt,
        result: sys::GDExtensionVariantPtr,
        error: *mut sys::GDExtensionCallError,
    ) {
        // SAFETY: the engine passes the method's data, an object of its class, and a call's pointers.
        unsafe {
            let body = std::mem::transmute::<*mut c_void, Vararg<C>>(body);
            call::answer(arguments, count, result, error, |arguments, result| {
                *result = body(&as_storage::<C>(object).get_gd(), arguments)?;
                Ok(())
            });
        }
    }

    let (class, name) = (C::class_id().to_string_name(), StringName::from(name));
    let result = PropertyInfo { ty: result as u32, ..PropertyInfo::default() };
    let method = sys::GDExtensionClassMethodInfo {
        name: names::pointer(&name).cast_mut(),
        method_userdata: body as *mut c_void,
        call_func: Some(invoke::<C>),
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
    let register = interface().classdb_register_extension_class_method;
    // SAFETY: the engine checks the class, and copies the description.
    unsafe { register(sys::get_library(), names::pointer(&class), &method) };
}
