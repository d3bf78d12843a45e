//! Scripts as the engine sees them: the resource, its file format, and reloading.

mod construct;
mod format;
mod global_class;
mod lost_nodes;
mod node_containers;
mod outline;
mod reloading;
mod resource;

use std::sync::Once;

use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_godot_host::language::in_editor;

use format::{TurmericResourceLoader, TurmericResourceSaver};

pub use global_class::global_class;
pub use reloading::{reload, reload_changed_files, reload_from_files};
pub use resource::TurmericScript;

/// What the engine has been given besides the loader and the saver of scripts.
struct Registrations {
    save_check: Mutex<Option<InstanceId>>,
    /// The connections of [`watch_project`], which end with the editor.
    project_watch: Once,
}

static REGISTRATIONS: Registrations =
    Registrations { save_check: Mutex::new(None), project_watch: Once::new() };

pub fn start() {
    construct::register_new();
    formats::register::<TurmericResourceLoader, TurmericResourceSaver>();
    *REGISTRATIONS.save_check.lock() = Some(lost_nodes::start());
}

pub fn stop() {
    if let Some(saver) = REGISTRATIONS.save_check.lock().take() {
        lost_nodes::stop(saver);
    }
    formats::unregister::<TurmericResourceLoader, TurmericResourceSaver>();
}

/// The editor loads scripts before it has listed every class or imported every file that they
/// name, so a script that was refused gets another try whenever the project's files change.
pub fn watch_project() {
    REGISTRATIONS.project_watch.call_once(|| {
        let editor =
            in_editor().then(|| Engine::singleton().get_singleton("EditorInterface")).flatten();
        let files = editor.and_then(|mut editor| {
            editor.call("get_resource_filesystem", &[]).try_to::<Gd<Object>>().ok()
        });
        if let Some(mut files) = files {
            let retry = Callable::from_fn("follow_project", |_| reloading::follow_project());
            for signal in ["filesystem_changed", "script_classes_updated"] {
                // gdext's own `connect` would warn at exit of a connection that ends with the editor.
                files.call("connect", &[signal.to_variant(), retry.to_variant()]);
            }
        }
    });
}
