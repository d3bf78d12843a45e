//! Where the engine starts and stops the library.

#![allow(unsafe_code)]

use godot::prelude::*;

use crate::{host, language, resource_format, running, script, settings};

struct Turmeric;

// SAFETY: the trait asks that the library's classes obey gdext's rules, and its entry point be unique.
#[gdextension(entry_symbol = turmeric_init)]
unsafe impl ExtensionLibrary for Turmeric {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            running::Context::get().mark_as_main();
            settings::declare();
            language::start();
            script::start();
            resource_format::start();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            resource_format::stop();
            script::stop();
            language::stop();
            host::stop();
        }
    }
}
