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
use turmeric_godot_host::language::in_editor;

use format::{TurmericResourceLoader, TurmericResourceSaver};

pub use global_class::global_class;
pub use reloading::{reload, reload_changed_files, reload_from_files};
pub use resource::TurmericScript;

pub fn start() {
    construct::register_new();
    formats::register::<TurmericResourceLoader, TurmericResourceSaver>();
    lost_nodes::start();
}

pub fn stop() {
    lost_nodes::stop();
    formats::unregister::<TurmericResourceLoader, TurmericResourceSaver>();
}

/// The editor loads scripts before it has listed every class or imported every file that they
/// name, so a script that was refused gets another try whenever the project's files change.
pub fn watch_project() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let editor =
            in_editor().then(|| Engine::singleton().get_singleton("EditorInterface")).flatten();
        let files = editor.and_then(|mut editor| {
            editor.call("get_resource_filesystem", &[]).try_to::<Gd<Object>>().ok()
        });
        if let Some(mut files) = files {
            let retry = Callable::from_fn("retry_refused_scripts", |_| reloading::retry_refused());
            for signal in ["filesystem_changed", "script_classes_updated"] {
                // gdext's own `connect` would warn at exit of a connection that ends with the editor.
                files.call("connect", &[signal.to_variant(), retry.to_variant()]);
            }
        }
    });
}
