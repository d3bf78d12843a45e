//! Tables keyed by `StringName`, which never turn the name into text.

use std::ptr;

use godot::prelude::*;
use godot::sys;
use rustc_hash::FxHashMap;

/// The engine interns names, so two are equal exactly when they hold the same pointer.
#[inline(always)]
pub fn identity(name: &StringName) -> usize {
    // SAFETY: a `StringName` is one pointer.
    unsafe { ptr::from_ref(name).cast::<usize>().read() }
}

#[inline(always)]
pub(crate) fn pointer(name: &StringName) -> sys::GDExtensionConstStringNamePtr {
    ptr::from_ref(name).cast()
}

pub struct NameMap<T> {
    /// Each entry keeps its name interned, so that no other name can take its pointer.
    entries: FxHashMap<usize, (StringName, T)>,
}

impl<T> NameMap<T> {
    /// Adds an entry, unless the name has one.
    pub fn offer(&mut self, name: impl Into<StringName>, value: T) {
        let name = name.into();
        self.entries.entry(identity(&name)).or_insert((name, value));
    }

    #[inline(always)]
    pub fn get(&self, name: &StringName) -> Option<&T> {
        self.entries.get(&identity(name)).map(|(_, value)| value)
    }
}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}
