//! Whether the scripts that load now may become native code.

use std::sync::{Arc, OnceLock};

use turmeric_jit::Jit;
use turmeric_runtime::backend::Backend;

use crate::settings;

pub struct BackEnd(OnceLock<Option<Arc<Jit>>>);

impl BackEnd {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// A script keeps the choice that was made when it was loaded.
    pub fn choose(&self) -> Option<Arc<dyn Backend>> {
        let jit = settings::jit_enabled().then(|| self.0.get_or_init(Jit::from_environment))?;
        Some(jit.clone()?)
    }

    pub fn compiled(&self) -> usize {
        self.0.get().and_then(Option::as_ref).map_or(0, |jit| jit.compiled())
    }

    /// Ends the compiler's thread, which must not outlive the library.
    pub fn stop(&self) {
        if let Some(Some(jit)) = self.0.get() {
            jit.stop();
        }
    }
}
