//! The table of C functions through which the engine reaches every [`Instance`].
//!
//! The engine asks an instance first about every dynamic call and property of its owner, so a miss
//! costs one lookup by the name's pointer. No function here lets a panic through.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, LazyLock};

use godot::classes::Script;
use godot::prelude::*;
use godot::sys::{
    self, GDExtensionBool as Bool, GDExtensionConstStringNamePtr as NamePointer,
    GDExtensionScriptInstanceDataPtr as Data,
};
use turmeric_godot_ffi::object::{Counted, Live};
use turmeric_godot_ffi::{call, dispose, guarded, interface, variant};

use super::active::Active;
use super::attaching::{self, Init};
use super::instance::Instance;
use super::loans;
use super::records::Unfit;
use crate::describe::{self, PropertyInfo};
use crate::script::version::{Call, Member};
use crate::script::{LiveScript, Version};
use crate::tables::{
    class_category, free_method_list, free_property_list, give, language, lend_methods,
    lend_properties,
};
use crate::{console, context};

static TABLE: sys::GDExtensionScriptInstanceInfo3 = sys::GDExtensionScriptInstanceInfo3 {
    set_func: Some(set),
    get_func: Some(get),
    get_property_list_func: Some(property_list),
    free_property_list_func: Some(free_property_list),
    get_class_category_func: Some(class_category),
    property_can_revert_func: Some(can_revert),
    property_get_revert_func: Some(revert_value),
    get_owner_func: Some(owner),
    get_property_state_func: None,
    get_method_list_func: Some(method_list),
    free_method_list_func: Some(free_method_list),
    get_property_type_func: Some(property_type),
    validate_property_func: Some(validate_property),
    has_method_func: Some(has_method),
    get_method_argument_count_func: Some(argument_count),
    call_func: Some(call),
    notification_func: Some(notification),
    to_string_func: Some(to_string),
    refcount_incremented_func: None,
    refcount_decremented_func: Some(may_free_owner),
    get_script_func: Some(script),
    is_placeholder_func: None,
    set_fallback_func: None,
    get_fallback_func: None,
    get_language_func: Some(language),
    free_func: Some(free),
};

/// The script extends a class that the object is not of, which has been reported.
pub struct WrongOwner;

/// Gives the engine's handle on a new instance, or null after an error that has been reported.
pub fn create(
    script: &Gd<Script>,
    live: &Arc<LiveScript>,
    owner: &Gd<Object>,
) -> Result<*mut c_void, WrongOwner> {
    let object = Live::of(owner);
    let owner_id = object.id();
    let init = attaching::take_init(owner_id);
    let Some(version) = live.runnable().filter(|_| !context::has_shut_down()) else {
        return Ok(ptr::null_mut());
    };
    if !version.owner_shape.admits(object) {
        let message = format!(
            "the script extends {}, so it cannot be attached to a {}",
            version.class.native_base,
            object.class_name()
        );
        console::report_at(&message, "", &version.path, 1);
        return Err(WrongOwner);
    }
    // SAFETY: a script is a `RefCounted`.
    let resource = unsafe { Counted::acquire(Live::of(script)) };
    let may_be_loaded = init == Init::Run && version.class.properties.iter().any(|it| it.exported);
    let unfit =
        may_be_loaded.then(|| guarded(|| Unfit::arriving(object))).flatten().unwrap_or_default();
    let Some(instance) = resource.and_then(|resource| Instance::new(resource, live, object, unfit))
    else {
        return Ok(ptr::null_mut());
    };
    let active = instance.activate(|_| Some(()));
    let instance = Box::into_raw(instance);
    // SAFETY: the table's functions take an `Instance`, and `free` takes the box back.
    let handle = unsafe {
        let handle = (interface().script_instance_create3)(&TABLE, instance.cast());
        (*instance).handle = handle.cast();
        handle
    };
    let is_handed_over = hand_over_early(object, handle);

    let Some((active, ())) = active else { return Ok(handle.cast()) };
    guarded(|| {
        active.initialise_fields();
        if init == Init::Run && active.is_alive() && active.init(&[]).is_err() {
            let line = version.hooks.init.map_or(1, |init| version.class.methods[init].line);
            console::report_at(
                "`_init` needs arguments, so only `new` can make this object",
                "_init",
                &version.path,
                line,
            );
        }
    });
    if !is_handed_over || !active.is_alive() {
        guarded(|| remove_usurper(owner_id, script, &version));
    }
    Ok(if active.is_alive() { handle.cast() } else { ptr::null_mut() })
}

/// Removes a script that an initialiser or `_init` has given the object. The engine is about to
/// overwrite its instance, which would then outlive the object.
fn remove_usurper(owner: u64, script: &Gd<Script>, version: &Version) {
    let Some(owner) = Live::find(owner).map(Live::to_variant) else { return };
    let present = call::by_name(&owner, &"get_script".into(), &[]).unwrap_or_default();
    if Live::in_variant(&present).is_some_and(|present| present != Live::of(script)) {
        attaching::attach(&owner, &Variant::nil(), Init::Run);
        let line = version.hooks.init.map_or(1, |init| version.class.methods[init].line);
        let message = "a script cannot be replaced while it is being attached; use `call-deferred`";
        console::report_at(message, "_init", &version.path, line);
    }
}

/// Lets `_init` reach the script through its owner, as connecting to its own signal does. Godot 4.4
/// has no function for this, but there the owner already knows its script's signals.
fn hand_over_early(owner: Live, handle: sys::GDExtensionScriptInstancePtr) -> bool {
    type SetScriptInstance =
        Option<unsafe extern "C" fn(sys::GDExtensionObjectPtr, sys::GDExtensionScriptInstancePtr)>;
    static SET_SCRIPT_INSTANCE: LazyLock<SetScriptInstance> = LazyLock::new(|| {
        // SAFETY: this is the function's signature in every version that has it.
        let find = || unsafe {
            std::mem::transmute::<_, SetScriptInstance>(sys::get_ffi_ptr_by_cstr(
                b"object_set_script_instance\0",
            ))
        };
        godot::init::GdextBuild::since_api("4.5").then(find).flatten()
    });
    if let Some(set_script_instance) = *SET_SCRIPT_INSTANCE {
        // SAFETY: the owner is about to be given this same instance by the engine.
        unsafe { set_script_instance(owner.pointer(), handle) };
    }
    SET_SCRIPT_INSTANCE.is_some()
}

// The engine calls each function below with the data that `create` gave it, and with pointers to
// live values of the types that its interface states. That is what each `unsafe` block relies on.

/// # Safety
/// The reference must be let go before any script runs.
#[inline(always)]
unsafe fn instance<'a>(data: Data) -> &'a Instance {
    // SAFETY: see above.
    unsafe { &*data.cast() }
}

/// Runs `work` on the instance, if `choose` finds something for it to do.
#[inline(always)]
unsafe fn run<C, T>(
    data: Data,
    choose: impl Fn(&Version) -> Option<C>,
    work: impl FnOnce(&Active, C) -> Option<T>,
) -> Option<T> {
    guarded(|| {
        // SAFETY: see above.
        let (active, choice) = unsafe { instance(data) }.activate(choose)?;
        work(&active, choice)
    })?
}

/// Looks a name up in the instance's version.
#[inline(always)]
unsafe fn look_up<T>(
    data: Data,
    name: NamePointer,
    read: impl FnOnce(&Version, &StringName) -> Option<T>,
) -> Option<T> {
    // SAFETY: see above.
    let (instance, name) = unsafe { (instance(data), &*name.cast()) };
    guarded(|| instance.peek(|version| read(version, name)))?
}

unsafe extern "C" fn call(
    data: Data,
    name: NamePointer,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: see above.
    unsafe {
        call::answer(
            arguments,
            count,
            result,
            error,
            #[inline(always)]
            |arguments, result| Instance::call(data.cast(), &*name.cast(), arguments, result),
        );
    }
}

unsafe extern "C" fn notification(data: Data, what: i32, reversed: Bool) {
    /// The last that an object hears before its destructors. Godot 4.4 and 4.5 free the instance only
    /// after most of those, too late for the defers of its tasks.
    const PREDELETE_CLEANUP: i32 = 3;
    const PREDELETE: i32 = 1;
    // SAFETY: see above.
    unsafe {
        if what == PREDELETE && reversed != 0 && instance(data).unfit.has_any() {
            let active = instance(data).activate(|_| Some(()));
            guarded(|| active.inspect(|(active, ())| active.report_unfit()));
        }
        if what == PREDELETE_CLEANUP && reversed != 0 {
            let state = instance(data).state().clone();
            // A setter, or the `drop` of what a field holds, must hear of the last change too.
            if instance(data).loans.are_open() {
                guarded(|| loans::end_all_loans(&state));
            }
            guarded(|| Instance::end(&state));
        } else if instance(data).may_want_notifications() {
            run(
                data,
                |_| Some(()),
                |active, ()| {
                    active.notify(what, reversed != 0);
                    Some(())
                },
            );
        }
    }
}

unsafe extern "C" fn get(
    data: Data,
    name: NamePointer,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        let name = &*name.cast();
        let assign = |value| variant::assign(&mut *result.cast(), value);
        let read = || instance(data).read_field(name).map(assign);
        if guarded(read).flatten().is_some() {
            return true.into();
        }
        let has_unfit = instance(data).unfit.has_any();
        let choose = |version: &Version| {
            let member = version.members.get(name).copied();
            (member.is_some() || has_unfit || !version.hooks.get.is_empty()).then_some(member)
        };
        give(run(data, choose, |active, member| active.get(member, name)), result.cast())
    }
}

unsafe extern "C" fn set(
    data: Data,
    name: NamePointer,
    value: sys::GDExtensionConstVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        let name = &*name.cast();
        if guarded(|| instance(data).write_field(name, &*value.cast())) == Some(true) {
            return true.into();
        }
        let choose = |version: &Version| match version.members.get(name) {
            Some(&member @ (Member::Property(_) | Member::Companion(..))) => Some(Some(member)),
            _ => (!version.hooks.set.is_empty()).then_some(None),
        };
        run(data, choose, |active, member| active.set(member, name, &*value.cast()).then_some(()))
            .is_some()
            .into()
    }
}

fn method_named(version: &Version, name: &StringName) -> Option<usize> {
    match *version.calls.get(name)? {
        Call::Method(index) => Some(index),
        Call::Ready(index) => index,
    }
}

unsafe extern "C" fn has_method(data: Data, name: NamePointer) -> Bool {
    // SAFETY: see above.
    unsafe { look_up(data, name, method_named) }.is_some().into()
}

unsafe extern "C" fn argument_count(
    data: Data,
    name: NamePointer,
    is_valid: *mut Bool,
) -> sys::GDExtensionInt {
    // SAFETY: see above.
    unsafe {
        let count = look_up(data, name, |version, name| {
            Some(version.class.methods[method_named(version, name)?].params.len())
        });
        *is_valid = count.is_some().into();
        count.unwrap_or(0) as _
    }
}

unsafe extern "C" fn property_type(
    data: Data,
    name: NamePointer,
    is_valid: *mut Bool,
) -> sys::GDExtensionVariantType {
    // SAFETY: see above.
    unsafe {
        let ty = look_up(data, name, |version, name| match *version.members.get(name)? {
            Member::Property(index) => Some(version.class.properties[index].ty.variant_type()),
            _ => None,
        });
        *is_valid = ty.is_some().into();
        ty.map_or(0, |ty| ty as _)
    }
}

unsafe extern "C" fn to_string(data: Data, is_valid: *mut Bool, text: sys::GDExtensionStringPtr) {
    // SAFETY: see above.
    unsafe {
        *is_valid = give(
            run(data, |version| version.hooks.to_string, |active, _| active.to_text()),
            text.cast(),
        )
    };
}

unsafe extern "C" fn validate_property(
    data: Data,
    property: *mut sys::GDExtensionPropertyInfo,
) -> Bool {
    let choose = |version: &Version| version.hooks.validate_property.first().copied();
    // SAFETY: see above.
    unsafe {
        let validate = |active: &Active, _| {
            let changed = active.validate_property(&PropertyInfo::read(&*property))?;
            changed.write(&mut *property);
            Some(())
        };
        run(data, choose, validate).is_some().into()
    }
}

unsafe extern "C" fn can_revert(data: Data, name: NamePointer) -> Bool {
    let choose = |version: &Version| {
        version.hooks.can_revert.first().or(version.node_hiders.first()).copied()
    };
    // SAFETY: see above.
    unsafe { run(data, choose, |active, _| active.can_revert(&*name.cast()).then_some(())) }
        .is_some()
        .into()
}

unsafe extern "C" fn revert_value(
    data: Data,
    name: NamePointer,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    let choose = |version: &Version| {
        version.hooks.get_revert.first().or(version.node_hiders.first()).copied()
    };
    // SAFETY: see above.
    unsafe {
        give(run(data, choose, |active, _| active.revert_value(&*name.cast())), result.cast())
    }
}

unsafe extern "C" fn property_list(
    data: Data,
    count: *mut u32,
) -> *const sys::GDExtensionPropertyInfo {
    // SAFETY: see above.
    let properties = unsafe { run(data, |_| Some(()), |active, ()| Some(active.properties())) }
        .unwrap_or_default();
    // SAFETY: see above.
    unsafe { lend_properties(properties, count) }
}

unsafe extern "C" fn method_list(data: Data, count: *mut u32) -> *const sys::GDExtensionMethodInfo {
    // SAFETY: see above.
    let describe = || Some(describe::methods(&unsafe { instance(data) }.version()?.class));
    let methods = guarded(describe).flatten().unwrap_or_default();
    // SAFETY: see above.
    unsafe { lend_methods(methods, count) }
}

unsafe extern "C" fn may_free_owner(_data: Data) -> Bool {
    true.into()
}

unsafe extern "C" fn owner(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    unsafe { instance(data) }.owner().pointer()
}

unsafe extern "C" fn script(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    unsafe { instance(data) }.resource().pointer()
}

unsafe extern "C" fn free(data: Data) {
    // SAFETY: see above. The engine calls this once, and nothing after it.
    dispose(unsafe { Box::from_raw(data.cast::<Instance>()) });
}
