//! The version that a script runs now, which any thread may replace while others use it.

#![allow(unsafe_code)]

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use arc_swap::{ArcSwapOption, Guard};

use super::version::Version;
use crate::context::{self, Context};

#[derive(Default)]
pub struct Published {
    counted: ArcSwapOption<Version>,
    /// The same version, for the main thread to borrow.
    bare: AtomicPtr<Version>,
}

impl Published {
    #[inline]
    pub fn load(&self) -> Guard<Option<Arc<Version>>> {
        self.counted.load()
    }

    pub fn load_full(&self) -> Option<Arc<Version>> {
        self.counted.load_full()
    }

    /// The version, without counting it.
    ///
    /// # Safety
    /// The context must be the main thread's. The result may be used only until something that
    /// could reload a script runs, unless that happens inside [`Context::enter`].
    #[inline(always)]
    pub unsafe fn borrow<'a>(&self, main: &Context) -> Option<&'a Version> {
        debug_assert!(main.is_main());
        // SAFETY: a version that is replaced is retired, and so outlives such a use.
        unsafe { self.bare.load(Ordering::Acquire).as_ref() }
    }

    /// Callers take turns, and retire the result once they hold no lock.
    #[must_use]
    pub fn replace(&self, version: Option<Arc<Version>>) -> Option<Arc<Version>> {
        let bare = version.as_ref().map_or(ptr::null(), Arc::as_ptr);
        let replaced = self.counted.swap(version);
        self.bare.store(bare.cast_mut(), Ordering::Release);
        replaced
    }
}

impl Drop for Published {
    fn drop(&mut self) {
        if let Some(version) = self.replace(None) {
            context::retire(version);
        }
    }
}
