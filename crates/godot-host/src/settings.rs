//! The project setting that chooses how scripts run.

use godot::classes::ProjectSettings;
use godot::prelude::*;

const JIT_ENABLED: &str = "turmeric/jit/enabled";

pub fn declare() {
    let (mut settings, default) = (ProjectSettings::singleton(), true.to_variant());
    if !settings.has_setting(JIT_ENABLED) {
        settings.set_setting(JIT_ENABLED, &default);
    }
    settings.set_initial_value(JIT_ENABLED, &default);
    settings.set_as_basic(JIT_ENABLED, true);
}

/// The setting as it is now, with any override for this platform.
#[cfg(feature = "jit")]
pub fn jit_enabled() -> bool {
    ProjectSettings::singleton().get_setting_with_override(JIT_ENABLED).booleanize()
}
