//! What a converted container was copied from.
//!
//! An `Array` that is bound as an `(Array int)` has to be copied, since the engine's types are part of
//! the value. The copy remembers its original for as long as anything else can see that, and
//! `host::copies` carries each write over.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::Variant;
use parking_lot::Mutex;
use turmeric_engine_api::VariantType;

use super::Value;
use crate::engine::variant::{self, Held};
use crate::engine::{Shared, call, sharing};

/// The original, and its own originals if it is a copy too.
pub struct Origins {
    is_empty: AtomicBool,
    containers: Mutex<Vec<Shared<Variant>>>,
}

impl Origins {
    pub(super) fn new(original: &Variant) -> Self {
        Self { is_empty: false.into(), containers: vec![Shared(original.clone())].into() }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.is_empty.load(Ordering::Relaxed)
    }

    pub fn add(&self, originals: Vec<Variant>) {
        self.containers.lock().extend(originals.into_iter().map(Shared));
    }

    /// Those that something else still refers to. The others are let go.
    pub fn shared(&self) -> Vec<Variant> {
        self.keep(sharing::is_shared)
    }

    /// Makes the copy a container in its own right.
    pub(super) fn forget(&self) {
        self.keep(|_| false);
    }

    fn keep(&self, is_kept: impl Fn(&Variant) -> bool) -> Vec<Variant> {
        let mut containers = self.containers.lock();
        let lost: Vec<_> = containers.extract_if(.., |it| !is_kept(it)).collect();
        self.is_empty.store(containers.is_empty(), Ordering::Relaxed);
        let kept = containers.iter().map(|it| it.0.clone()).collect();
        // Letting go of a container may run scripts.
        drop(containers);
        drop(lost);
        kept
    }
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn origins(self) -> Option<&'a Origins> {
        self.boxed()?.origins()
    }

    /// As [`Self::held`], for the engine to keep. Its writes to a copy could not be carried over, so
    /// it gets one that refuses them.
    #[inline(always)]
    pub fn outward(self) -> Held {
        self.origins()
            .and_then(|origins| read_only(&self.held(), origins))
            .unwrap_or_else(|| self.held())
    }
}

#[cold]
fn read_only(copy: &Variant, origins: &Origins) -> Option<Held> {
    let has_flag = matches!(variant::type_of(copy), VariantType::Array | VariantType::Dictionary);
    if origins.shared().is_empty() || !has_flag {
        return None;
    }
    let frozen = call::by_name(copy, &"duplicate".into(), &[]).ok()?;
    call::by_name(&frozen, &"make_read_only".into(), &[]).ok()?;
    Some(Held::new(frozen))
}
