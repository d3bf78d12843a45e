//! The C functions through which the engine reaches a [`ScriptInstance`]. None lets a panic through.
//!
//! The engine calls each with the [`Block`] that [`super::create`] gave it, until it has called
//! `free`, and with pointers to live values of the types that its interface states. That is what
//! each `unsafe` block relies on.

use std::ptr;
use std::sync::atomic::Ordering;

use godot::prelude::StringName;
use godot::sys::{
    self, GDExtensionBool as Bool, GDExtensionConstStringNamePtr as Name,
    GDExtensionScriptInstanceDataPtr as Data,
};

use super::block::{Block, Header};
use super::script_instance::ScriptInstance;
use crate::borrows::Caller;
use crate::info::{MethodInfo, PropertyInfo};
use crate::{Disposed, borrows, call, guarded, lists, panics, variant};

pub fn of<I: ScriptInstance>() -> &'static sys::GDExtensionScriptInstanceInfo3 {
    macro_rules! if_running {
        ($function:ident) => {
            if I::IS_PLACEHOLDER { None } else { Some($function::<I>) }
        };
    }
    &const {
        sys::GDExtensionScriptInstanceInfo3 {
            set_func: Some(set::<I>),
            get_func: Some(get::<I>),
            get_property_list_func: Some(property_list::<I>),
            free_property_list_func: Some(free_list),
            get_class_category_func: Some(class_category),
            property_can_revert_func: Some(can_revert::<I>),
            property_get_revert_func: Some(revert_value::<I>),
            get_owner_func: Some(owner),
            get_property_state_func: None,
            get_method_list_func: Some(method_list::<I>),
            free_method_list_func: Some(free_list),
            get_property_type_func: Some(property_type::<I>),
            validate_property_func: if_running!(validate_property),
            has_method_func: Some(has_method::<I>),
            get_method_argument_count_func: if_running!(argument_count),
            call_func: Some(call::<I>),
            notification_func: if_running!(notification),
            to_string_func: if_running!(to_string),
            refcount_incremented_func: None,
            // Without this, a counted owner is never freed.
            refcount_decremented_func: Some(yes),
            get_script_func: Some(script),
            is_placeholder_func: if I::IS_PLACEHOLDER { Some(yes) } else { None },
            // Without these two, the editor's build reads a flag that nothing has set, and may take a
            // missing property for null.
            set_fallback_func: Some(set_stray::<I>),
            get_fallback_func: Some(get_stray),
            get_language_func: Some(language),
            free_func: Some(free::<I>),
        }
    }
}

/// Runs `work` on the instance, which outlasts it.
#[inline(always)]
unsafe fn held_by<I, T>(data: Data, work: impl FnOnce(&I, &Caller) -> T) -> T {
    borrows::hold(
        data.cast(),
        #[inline(always)]
        // SAFETY: see above. `free` releases what is held only afterwards.
        |caller| work(unsafe { &(*data.cast::<Block<I>>()).instance }, caller),
    )
}

#[inline(always)]
unsafe fn held<I, T>(data: Data, work: impl FnOnce(&I) -> T) -> T {
    // SAFETY: see above.
    unsafe { held_by(data, |instance, _| work(instance)) }
}

/// Asks the instance about a name. A panic gives `None`.
#[inline(always)]
unsafe fn ask<I, T>(data: Data, name: Name, work: impl FnOnce(&I, &StringName) -> T) -> Option<T> {
    // SAFETY: see above.
    guarded(|| unsafe { held(data, |instance| work(instance, &*name.cast())) })
}

/// Stores an answer if there is one, and says whether there was.
unsafe fn give<T>(answer: Option<T>, place: *mut T) -> Bool {
    // SAFETY: see above.
    answer.map(|answer| unsafe { *place = answer }).is_some().into()
}

unsafe extern "C" fn call<I: ScriptInstance>(
    data: Data,
    name: Name,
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
            |arguments, result| {
                held_by(
                    data,
                    #[inline(always)]
                    |instance: &I, caller| instance.call(caller, &*name.cast(), arguments, result),
                )
            },
        );
    }
}

unsafe extern "C" fn notification<I: ScriptInstance>(data: Data, what: i32, reversed: Bool) {
    const PREDELETE: i32 = 1;
    const PREDELETE_CLEANUP: i32 = 3;
    // SAFETY: see above. The flag lives as long as the instance.
    unsafe {
        let listens = (*data.cast::<Header>()).listens;
        let listens = || listens.is_some_and(|flag| flag.as_ref().load(Ordering::Relaxed));
        let is_reversed = reversed != 0;
        if !is_reversed && !listens() {
            return;
        }
        held(data, |instance: &I| {
            if what == PREDELETE && is_reversed {
                panics::caught(|| instance.before_deletion());
            }
            if what == PREDELETE_CLEANUP && is_reversed {
                panics::caught(|| instance.before_destructors());
            } else if listens() {
                guarded(|| instance.notify(what, is_reversed));
            }
        });
    }
}

unsafe extern "C" fn get<I: ScriptInstance>(
    data: Data,
    name: Name,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        let assign = |value| variant::assign(&mut *result.cast(), value);
        let get = |instance: &I, caller: &_| instance.get(caller, &*name.cast()).map(assign);
        guarded(|| held_by(data, get)).flatten().is_some().into()
    }
}

unsafe extern "C" fn set<I: ScriptInstance>(
    data: Data,
    name: Name,
    value: sys::GDExtensionConstVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        let set = |instance: &I, caller: &_| instance.set(caller, &*name.cast(), &*value.cast());
        (guarded(|| held_by(data, set)) == Some(true)).into()
    }
}

unsafe extern "C" fn set_stray<I: ScriptInstance>(
    data: Data,
    name: Name,
    value: sys::GDExtensionConstVariantPtr,
) -> Bool {
    // SAFETY: see above.
    let keep = || unsafe {
        ask(data, name, |instance: &I, name| instance.set_stray(name, &*value.cast()))
    };
    I::IS_PLACEHOLDER.then(keep);
    // The value may be kept for saving, but there is still no such property.
    false.into()
}

unsafe extern "C" fn get_stray(
    _data: Data,
    _name: Name,
    _result: sys::GDExtensionVariantPtr,
) -> Bool {
    false.into()
}

unsafe extern "C" fn has_method<I: ScriptInstance>(data: Data, name: Name) -> Bool {
    // SAFETY: see above.
    (unsafe { ask(data, name, I::has_method) } == Some(true)).into()
}

unsafe extern "C" fn argument_count<I: ScriptInstance>(
    data: Data,
    name: Name,
    is_valid: *mut Bool,
) -> sys::GDExtensionInt {
    // SAFETY: see above.
    unsafe {
        let count = ask(data, name, I::argument_count).flatten();
        *is_valid = count.is_some().into();
        count.unwrap_or(0) as _
    }
}

unsafe extern "C" fn property_type<I: ScriptInstance>(
    data: Data,
    name: Name,
    is_valid: *mut Bool,
) -> sys::GDExtensionVariantType {
    // SAFETY: see above.
    unsafe {
        let ty = ask(data, name, I::property_type).flatten();
        *is_valid = ty.is_some().into();
        ty.map_or(0, |ty| ty as _)
    }
}

unsafe extern "C" fn to_string<I: ScriptInstance>(
    data: Data,
    is_valid: *mut Bool,
    text: sys::GDExtensionStringPtr,
) {
    // SAFETY: see above.
    unsafe { *is_valid = give(guarded(|| held(data, I::to_text)).flatten(), text.cast()) };
}

unsafe extern "C" fn validate_property<I: ScriptInstance>(
    data: Data,
    property: *mut sys::GDExtensionPropertyInfo,
) -> Bool {
    // SAFETY: see above.
    unsafe {
        let validate = |instance: &I| instance.validate_property(|| PropertyInfo::read(&*property));
        let changed = guarded(|| held(data, validate)).flatten();
        changed.map(|changed| changed.write(&mut *property)).is_some().into()
    }
}

unsafe extern "C" fn can_revert<I: ScriptInstance>(data: Data, name: Name) -> Bool {
    // SAFETY: see above.
    (unsafe { ask(data, name, I::can_revert) } == Some(true)).into()
}

unsafe extern "C" fn revert_value<I: ScriptInstance>(
    data: Data,
    name: Name,
    result: sys::GDExtensionVariantPtr,
) -> Bool {
    // SAFETY: see above.
    unsafe { give(ask(data, name, I::revert_value).flatten(), result.cast()) }
}

unsafe extern "C" fn property_list<I: ScriptInstance>(
    data: Data,
    count: *mut u32,
) -> *const sys::GDExtensionPropertyInfo {
    // SAFETY: see above.
    unsafe {
        let properties = guarded(|| held(data, I::properties)).unwrap_or_default();
        count.write(properties.len() as u32);
        PropertyInfo::lend(properties)
    }
}

unsafe extern "C" fn method_list<I: ScriptInstance>(
    data: Data,
    count: *mut u32,
) -> *const sys::GDExtensionMethodInfo {
    // SAFETY: see above.
    unsafe {
        let methods = guarded(|| held(data, I::methods)).unwrap_or_default();
        count.write(methods.len() as u32);
        MethodInfo::lend(methods)
    }
}

unsafe extern "C" fn free_list<T>(_data: Data, list: *const T, _count: u32) {
    // SAFETY: the engine hands each list back once.
    panics::caught(|| unsafe { lists::take_back(list) });
}

unsafe extern "C" fn class_category(
    _data: Data,
    _category: *mut sys::GDExtensionPropertyInfo,
) -> Bool {
    false.into()
}

unsafe extern "C" fn yes(_data: Data) -> Bool {
    true.into()
}

unsafe extern "C" fn owner(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    unsafe { (*data.cast::<Header>()).owner }.pointer()
}

unsafe extern "C" fn script(data: Data) -> sys::GDExtensionObjectPtr {
    // SAFETY: see above.
    let header = unsafe { &*data.cast::<Header>() };
    // What a freed instance lets go of may still ask.
    let script = header.is_attached().then_some(&header.script).and_then(Option::as_ref);
    script.map_or(ptr::null_mut(), |script| script.object().pointer())
}

unsafe extern "C" fn language(_data: Data) -> sys::GDExtensionScriptLanguagePtr {
    crate::language::pointer().cast()
}

unsafe extern "C" fn free<I: ScriptInstance>(data: Data) {
    /// Calls that are under way still refer to the block, so it becomes a `Box` only as it goes.
    struct Owner<I>(*mut Block<I>);
    impl<I> Drop for Owner<I> {
        fn drop(&mut self) {
            // SAFETY: `create` gave the box away, and nothing holds it any more.
            drop(unsafe { Box::from_raw(self.0) });
        }
    }
    let block = data.cast::<Block<I>>();
    // SAFETY: see above. The engine calls this once, and nothing after it.
    let Block { header, instance } = unsafe { &*block };
    if sys::is_godot_initialized() {
        panics::caught(|| instance.detach());
    }
    header.handle.store(ptr::null_mut(), Ordering::Relaxed);
    borrows::release(data.cast(), Disposed::new(Owner(block)));
}
