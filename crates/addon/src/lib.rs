//! The Turmeric addon: the library that Godot loads, starts and stops. Its features choose the layers.

#![allow(unsafe_code)]

use godot::prelude::*;

struct Turmeric;

formats::entry_point!(turmeric_init => turmeric_start);

// SAFETY: the trait asks that the library's classes obey gdext's rules, and its entry point be unique.
#[gdextension(entry_symbol = turmeric_start)]
unsafe impl ExtensionLibrary for Turmeric {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            #[cfg(feature = "editor")]
            turmeric_editor::install();
            turmeric_extension::start();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            turmeric_extension::stop();
        }
    }
}
