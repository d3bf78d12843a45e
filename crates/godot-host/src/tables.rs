//! What the tables of C functions for instances and for placeholders have in common.
//!
//! The engine calls each function with pointers to live values of the types that its interface
//! states. That is what each `unsafe` block relies on.

#![allow(unsafe_code)]

use std::ptr;

use godot::sys::{self, GDExtensionBool as Bool, GDExtensionScriptInstanceDataPtr as Data};

use crate::describe::{MethodInfo, PropertyInfo};
use crate::language;

/// Stores an answer if there is one, and says whether there was.
pub unsafe fn give<T>(answer: Option<T>, place: *mut T) -> Bool {
    // SAFETY: see above.
    answer.map(|answer| unsafe { *place = answer }).is_some().into()
}

pub unsafe fn lend_properties(
    properties: Vec<PropertyInfo>,
    count: *mut u32,
) -> *const sys::GDExtensionPropertyInfo {
    let raw = properties.iter().map(PropertyInfo::raw).collect();
    // SAFETY: see above.
    unsafe { lent::lend(raw, properties, count) }
}

pub unsafe fn lend_methods(
    methods: Vec<MethodInfo>,
    count: *mut u32,
) -> *const sys::GDExtensionMethodInfo {
    let params = |method: &MethodInfo| method.params.iter().map(PropertyInfo::raw).collect();
    let mut lists: Vec<Vec<_>> = methods.iter().map(params).collect();
    let raw = methods.iter().zip(&mut lists).map(|(method, params)| {
        sys::GDExtensionMethodInfo {
            name: ptr::from_ref(&method.name).cast_mut().cast(),
            return_value: method.result.raw(),
            flags: method.flags,
            id: 0,
            argument_count: params.len() as u32,
            arguments: params.as_mut_ptr(),
            default_argument_count: method.defaults.len() as u32,
            // The interface declares an array of pointers, but the engine reads an array of Variants.
            default_arguments: method.defaults.as_ptr().cast_mut().cast(),
        }
    });
    // SAFETY: see above.
    unsafe { lent::lend(raw.collect(), (methods, lists), count) }
}

pub unsafe extern "C" fn free_property_list(
    _data: Data,
    _list: *const sys::GDExtensionPropertyInfo,
    _count: u32,
) {
    lent::take_back();
}

pub unsafe extern "C" fn free_method_list(
    _data: Data,
    _list: *const sys::GDExtensionMethodInfo,
    _count: u32,
) {
    lent::take_back();
}

/// The engine copies a list and hands it straight back, on the same thread.
mod lent {
    use std::any::Any;
    use std::cell::RefCell;

    thread_local! {
        static LISTS: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
    }

    /// Keeps a list, and what it points into, until [`take_back`].
    ///
    /// # Safety
    /// `count` must be free to write.
    pub unsafe fn lend<T: 'static>(list: Vec<T>, storage: impl Any, count: *mut u32) -> *const T {
        let pointer = list.as_ptr();
        // SAFETY: passed on to the caller.
        unsafe { count.write(list.len() as u32) };
        LISTS.with_borrow_mut(|lists| lists.push(Box::new((list, storage))));
        pointer
    }

    pub fn take_back() {
        drop(LISTS.with_borrow_mut(Vec::pop));
    }
}

/// The property list has headings of its own, one for each level.
pub unsafe extern "C" fn class_category(
    _data: Data,
    _category: *mut sys::GDExtensionPropertyInfo,
) -> Bool {
    false.into()
}

pub unsafe extern "C" fn language(_data: Data) -> sys::GDExtensionScriptLanguagePtr {
    language::pointer().cast()
}
