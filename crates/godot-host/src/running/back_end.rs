//! Whether the scripts that load now may become native code.

use std::sync::{Arc, OnceLock};

use turmeric_jit::Jit;
use turmeric_runtime::backend::Backend;

use crate::settings;

pub struct BackEnd(OnceLock<Arc<Jit>>);

impl BackEnd {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// A script keeps the choice that was made when it was loaded.
    pub fn choose(&self) -> Option<Arc<dyn Backend>> {
        // `TURMERIC_JIT=eager` compiles each function at its first call, so that tests reach native code.
        let make = || {
            if std::env::var_os("TURMERIC_JIT").is_some_and(|mode| mode == "eager") {
                Jit::eager()
            } else {
                Jit::in_background()
            }
        };
        (turmeric_jit::is_allowed() && settings::jit_enabled())
            .then(|| self.0.get_or_init(make).clone() as _)
    }

    pub fn compiled(&self) -> usize {
        self.0.get().map_or(0, |jit| jit.compiled())
    }

    /// Ends the compiler's thread, which must not outlive the library.
    pub fn stop(&self) {
        if let Some(jit) = self.0.get() {
            jit.stop();
        }
    }
}
