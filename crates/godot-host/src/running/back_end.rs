//! Whether the scripts that load now may become native code.

use std::sync::{Arc, OnceLock};

use turmeric_jit::Jit;
use turmeric_runtime::backend::Backend;

use crate::settings;

static JIT: OnceLock<Arc<Jit>> = OnceLock::new();

/// A script keeps the choice that was made when it was loaded.
pub fn choose() -> Option<Arc<dyn Backend>> {
    // `TURMERIC_JIT=eager` compiles each function at its first call, so that tests reach native code.
    let make = || {
        if std::env::var_os("TURMERIC_JIT").is_some_and(|mode| mode == "eager") {
            Jit::eager()
        } else {
            Jit::in_background()
        }
    };
    (turmeric_jit::is_allowed() && settings::jit_enabled())
        .then(|| JIT.get_or_init(make).clone() as _)
}

/// Ends the compiler's thread, which must not outlive the library.
pub fn stop() {
    if let Some(jit) = JIT.get() {
        jit.stop();
    }
}
