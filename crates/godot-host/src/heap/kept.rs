//! Engine values that compiled code makes once and keeps until the language shuts down.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::Variant;
use turmeric_runtime::Ref;

use super::boxes::{self, Boxed};
use super::holdings::HOLDINGS;
use crate::named;

/// A box that is filled on first use. Threads may race to fill it, and then all see the winner's.
/// It is never freed, so that sharing it costs no counting.
#[derive(Default)]
pub struct Kept(Arc<AtomicU64>);

impl Kept {
    #[inline]
    pub fn get_or_try<E>(&self, make: impl FnOnce() -> Result<Variant, E>) -> Result<&Variant, E> {
        if self.0.load(Ordering::Acquire) == 0 {
            self.fill(make()?);
        }
        // SAFETY: the cell owns a box, until no script can run any more.
        Ok(unsafe { Boxed::in_register(self.0.load(Ordering::Acquire)) }
            .expect("it was filled")
            .variant())
    }

    #[inline]
    pub fn get_or_make(&self, make: impl FnOnce() -> Variant) -> &Variant {
        let Ok(value) = self.get_or_try(|| Ok::<_, std::convert::Infallible>(make()));
        value
    }

    /// Gives the box and its value, without allocating.
    #[inline]
    pub fn share<E>(
        &self,
        make: impl FnOnce() -> Result<Variant, E>,
    ) -> Result<(Ref, &Variant), E> {
        let content = self.get_or_try(make)?;
        let boxed = self.0.load(Ordering::Acquire);
        // SAFETY: the cell owns a box.
        Ok((unsafe { boxes::borrow(&boxed) }.clone(), content))
    }

    /// Where its box is, or 0 until it has one.
    pub fn cell(&self) -> Arc<AtomicU64> {
        self.0.clone()
    }

    #[cold]
    fn fill(&self, value: Variant) {
        // SAFETY: the register owns the new box.
        let boxed = unsafe { boxes::take(Boxed::allocate(value)) }.into_immortal().0;
        match self.0.compare_exchange(0, boxed, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => HOLDINGS.filled.lock().push(self.0.clone()),
            // SAFETY: the new box was stored nowhere.
            Err(_) => unsafe { Boxed::empty_out(boxed) },
        }
    }
}

/// Empties every cell. No script may be running.
pub fn release_kept() {
    named::release_all();
    let watched = std::mem::take(&mut *HOLDINGS.watched.lock());
    drop(watched);
    // Freeing an object can run its script, which can fill cells again.
    while let Some(cell) = { HOLDINGS.filled.lock().pop() } {
        // SAFETY: the cell had a box, and no script is running.
        unsafe { Boxed::empty_out(cell.swap(0, Ordering::AcqRel)) };
    }
}
