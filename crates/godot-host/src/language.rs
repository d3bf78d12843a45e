//! The language's names, and its object in the engine.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicPtr, Ordering};

use godot::classes::{Engine, Script, ScriptLanguage};
use godot::prelude::*;
use godot::sys;
use turmeric_godot_ffi::object::Live;

pub const NAME: &str = "Turmeric";

pub const EXTENSION: &str = "tur";

pub const SCRIPT_CLASS: &str = "TurmericScript";

/// The registered object, or null.
static REGISTERED: AtomicPtr<sys::__GdextObject> = AtomicPtr::new(std::ptr::null_mut());

#[inline]
pub fn pointer() -> sys::GDExtensionObjectPtr {
    REGISTERED.load(Ordering::Acquire)
}

pub fn get() -> Option<Gd<ScriptLanguage>> {
    // SAFETY: the pointer is cleared before the object is freed.
    unsafe { Live::from_pointer(pointer()) }?.to_variant().try_to().ok()
}

/// Registers the language with the engine. [`unregister`] frees it.
pub fn register(language: Gd<ScriptLanguage>) {
    REGISTERED.store(language.obj_sys(), Ordering::Release);
    Engine::singleton().register_script_language(&language);
}

pub fn unregister() {
    let Some(language) = get() else { return };
    Engine::singleton().unregister_script_language(&language);
    REGISTERED.store(std::ptr::null_mut(), Ordering::Release);
    language.free();
}

pub fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// What the compiler and its messages call a script with this resource path.
pub fn name_for_path(path: &str) -> String {
    if path.is_empty() { format!("res://<unsaved>.{}", EXTENSION) } else { path.to_owned() }
}

/// [`name_for_path`], for a script as it is now.
pub fn path_of(script: &Gd<Script>) -> String {
    name_for_path(&script.get_path().to_string())
}
