//! The library's script language: its registration, its errors and its profiler's figures.

use std::ffi::CString;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use godot::classes::native::ScriptLanguageExtensionProfilingInfo as ProfilingInfo;
use godot::classes::{Engine, ScriptLanguage};
use godot::meta::conv::RawPtr;
use godot::obj::Singleton;
use godot::prelude::Gd;
use godot::sys;

use crate::interface;
use crate::object::Live;

/// Null before [`register`] and after [`unregister`].
static REGISTERED: AtomicPtr<sys::__GdextObject> = AtomicPtr::new(ptr::null_mut());

/// Gives the engine the language that every script instance of this library belongs to.
pub fn register(language: Gd<ScriptLanguage>) {
    REGISTERED.store(Live::of(&language).pointer(), Ordering::Release);
    Engine::singleton().register_script_language(&language);
}

/// Takes the language from the engine and frees it.
pub fn unregister() {
    let Some(language) = get() else { return };
    Engine::singleton().unregister_script_language(&language);
    REGISTERED.store(ptr::null_mut(), Ordering::Release);
    language.free();
}

#[inline]
pub fn object() -> Option<Live> {
    // SAFETY: the pointer is cleared before the object is freed.
    unsafe { Live::from_pointer(pointer()) }
}

pub fn get() -> Option<Gd<ScriptLanguage>> {
    object()?.to_variant().try_to().ok()
}

#[inline]
pub(crate) fn pointer() -> sys::GDExtensionObjectPtr {
    REGISTERED.load(Ordering::Acquire)
}

/// Prints `SCRIPT ERROR` with a place in a script. A NUL in any text becomes U+FFFD.
#[cold]
pub fn report_error(message: &str, function: &str, file: &str, line: u32) {
    let [message, function, file] = [message, function, file]
        .map(|text| CString::new(text.replace('\0', "\u{fffd}")).expect("no NUL is left"));
    let print = interface().print_script_error;
    // SAFETY: the three texts are C strings.
    unsafe { print(message.as_ptr(), function.as_ptr(), file.as_ptr(), line as i32, 0) };
}

/// Fills the profiler's array, asking for no more figures than fit, and gives their count.
///
/// # Safety
/// `array` and `room` must be what the engine passed to the language.
pub unsafe fn write_profile(
    array: RawPtr<*mut ProfilingInfo>,
    room: i32,
    figures: impl FnOnce(usize) -> Vec<ProfilingInfo>,
) -> i32 {
    /// An element of the engine's array has one field more than the published struct.
    #[repr(C)]
    struct Element {
        published: ProfilingInfo,
        internal_time: u64,
    }
    let (room, mut count) = (room.max(0) as usize, 0);
    for published in figures(room).into_iter().take(room) {
        // SAFETY: the element is in bounds, and the name that it held is dropped by assigning.
        unsafe {
            *array.ptr().cast::<Element>().add(count) = Element { published, internal_time: 0 }
        };
        count += 1;
    }
    count as i32
}
