//! Hears GDScript's errors, so that one fails the load or save that it happens in.
//!
//! After an error GDScript returns a default value and its caller carries on, so a format's result
//! does not show it. Only a `Logger` is told. That class came with Godot 4.5, after the API that
//! the addon is built against, so the listener is itself a script.

use std::sync::OnceLock;

use godot::classes::{ClassDb, Os, Script};
use godot::prelude::*;

use super::step;

/// The engine owns the listener, and drops it when the script languages finish.
static LISTENER: OnceLock<Option<InstanceId>> = OnceLock::new();

/// Starts listening. A project with no format never does, and its log stays as fast as it was.
pub(super) fn listen() {
    LISTENER.get_or_init(|| {
        let classes = ClassDb::singleton();
        if !classes.class_exists("Logger") || !classes.class_exists("GDScript") {
            return None;
        }
        let mut script = classes.instantiate("GDScript").try_to::<Gd<Script>>().ok()?;
        script.set_source_code(include_str!("script_errors.gd"));
        script.reload();
        let hear = Callable::from_sync_fn("hear", |arguments: &[&Variant]| {
            if let [message, file, line] = arguments {
                step::note_script_error(&message.to_string(), &file.to_string(), line);
            }
        });
        let listener = script.try_call("new", &[hear.to_variant()]).ok()?;
        Os::singleton().call("add_logger", std::slice::from_ref(&listener));
        listener.object_id()
    });
}

/// The listener calls into this library, and so must not outlast it.
pub(super) fn stop() {
    let id = LISTENER.get().copied().flatten();
    if let Some(listener) = id.and_then(|id| Gd::<RefCounted>::try_from_instance_id(id).ok()) {
        Os::singleton().call("remove_logger", &[listener.to_variant()]);
    }
}
