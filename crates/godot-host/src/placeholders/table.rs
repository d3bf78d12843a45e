//! The table of C functions through which the engine reaches every [`Placeholder`].

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use godot::sys::{
    self, GDExtensionBool as Bool, GDExtensionConstStringNamePtr as NamePointer,
    GDExtensionScriptInstanceDataPtr as Data,
};
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{dispose, guarded, interface};

use super::placeholder::Placeholder;
use crate::describe;
use crate::nodes::companions::Keeper;
use crate::script::LiveScript;
use crate::tables::{self, give};

static TABLE: sys::GDExtensionScriptInstanceInfo3 = sys::GDExtensionScriptInstanceInfo3 {
    set_func: Some(set),
    get_func: Some(get),
    get_property_list_func: Some(property_list),
    free_property_list_func: Some(tables::free_property_list),
    get_class_category_func: Some(tables::class_category),
    property_can_revert_func: Some(can_revert),
    property_get_revert_func: Some(revert_value),
    get_owner_func: Some(owner),
    get_property_state_func: None,
    get_method_list_func: Some(method_list),
    free_method_list_func: Some(tables::free_method_list),
    get_property_type_func: Some(property_type),
    validate_property_func: None,
    has_method_func: Some(has_method),
    get_method_argument_count_func: None,
    call_func: Some(refuse_call),
    notification_func: None,
    to_string_func: None,
    refcount_incremented_func: None,
    refcount_decremented_func: Some(yes),
    get_script_func: Some(script),
    is_placeholder_func: Some(yes),
    set_fallback_func: Some(set_stray),
    get_fallback_func: None,
    get_language_func: Some(tables::language),
    free_func: Some(free),
};

/// Gives the engine's handle on a new placeholder.
pub fn create(script: &Gd<Script>, live: &Arc<LiveScript>, owner: &Gd<Object>) -> *mut c_void {
    let data = Arc::into_raw(Placeholder::new(script, live, owner.instance_id())).cast_mut();
    // SAFETY: the table's functions take a `Placeholder`, and `free` takes the count back.
    unsafe { (interface().script_instance_create3)(&TABLE, data.cast()) }.cast()
}

// The engine calls each function below with the data that `create` gave it, and with pointers to
// live values of the types that its interface states. That is what each `unsafe` block relies on.

/// Runs `work` on the placeholder, which it keeps alive even if a resource that it loads frees it.
unsafe fn with<T>(data: Data, work: impl FnOnce(&Placeholder) -> Option<T>) -> Option<T> {
    // SAFETY: see above.
    let placeholder = unsafe {
        Arc::increment_strong_count(data.cast::<Placeholder>());
        Arc::from_raw(data.cast::<Placeholder>())
    };
    guarded(|| work(&placeholder))?
}

unsafe fn text(name: NamePointer) -> String {
    // SAFETY: see above.
    unsafe { &*name.cast::<StringName>() }.to_string()
}

unsafe extern "C" fn get(
    data: Data,
    name: NamePointer,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe { give(with(data, |placeholder| placeholder.get(&text(name))), result.cast()) }
}

unsafe extern "C" fn set(
    data: Data,
    name: NamePointer,
    value: sys::GDExtensionConstVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe { with(data, |placeholder| placeholder.set(&text(name), &*value.cast()).then_some(())) }
        .is_some()
        .into()
}

unsafe extern "C" fn set_stray(
    data: Data,
    name: NamePointer,
    value: sys::GDExtensionConstVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        with(data, |placeholder| {
            placeholder.set_stray(&text(name), &*value.cast());
            Some(())
        })
    };
    // The value is kept for saving, but there is still no such property.
    false.into()
}

unsafe extern "C" fn can_revert(data: Data, name: NamePointer) -> Bool {
    // SAFETY: see above.
    unsafe { with(data, |placeholder| placeholder.inherited_value(&text(name))) }.is_some().into()
}

unsafe extern "C" fn revert_value(
    data: Data,
    name: NamePointer,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe { give(with(data, |it| it.inherited_value(&text(name))), result.cast()) }
}

unsafe extern "C" fn property_list(
    data: Data,
    count: *mut u32,
) -> *const sys::GDExtensionPropertyInfo {
    // SAFETY: see above.
    unsafe {
        let properties = with(data, |placeholder| Some(placeholder.properties()));
        tables::lend_properties(properties.unwrap_or_default(), count)
    }
}

unsafe extern "C" fn property_type(
    data: Data,
    name: NamePointer,
    is_valid: *mut Bool,
) -> sys::GDExtensionVariantType {
    // SAFETY: see above.
    unsafe {
        let ty = with(data, |placeholder| placeholder.type_of(&text(name)));
        *is_valid = ty.is_some().into();
        ty.unwrap_or(0) as _
    }
}

unsafe extern "C" fn method_list(data: Data, count: *mut u32) -> *const sys::GDExtensionMethodInfo {
    // SAFETY: see above.
    unsafe {
        let methods = with(data, |placeholder| Some(placeholder.live.describe(describe::methods)));
        tables::lend_methods(methods.unwrap_or_default(), count)
    }
}

unsafe extern "C" fn has_method(data: Data, name: NamePointer) -> Bool {
    // SAFETY: see above.
    let name = unsafe { text(name) };
    let find = |placeholder: &Placeholder| {
        placeholder.live.describe(|class| {
            let mut names = class.methods.iter().flat_map(|method| [method.name, method.written]);
            names.find(|known| *known == name.as_str())
        })
    };
    // SAFETY: see above.
    unsafe { with(data, find) }.is_some().into()
}

unsafe extern "C" fn refuse_call(
    _data: Data,
    _name: NamePointer,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: see above.
    unsafe { call::answer(arguments, count, result, error, |_, _| Err(CallError::NoSuchMethod)) }
}

unsafe extern "C" fn yes(_data: Data) -> Bool {
    true.into()
}

unsafe extern "C" fn owner(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    unsafe { with(data, |placeholder| Live::find(placeholder.owner.to_i64() as u64)) }
        .map_or(ptr::null_mut(), Live::pointer)
}

unsafe extern "C" fn script(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    Live::of(&unsafe { &*data.cast::<Placeholder>() }.script).pointer()
}

unsafe extern "C" fn free(data: Data) {
    // SAFETY: see above. The engine calls this once, and nothing after it.
    let placeholder = unsafe { Arc::from_raw(data.cast::<Placeholder>()) };
    placeholder.forget();
    dispose(placeholder);
}
