//! Getting files into an export of selected scenes, which holds only what those depend on.
//!
//! No scene depends on an extension, so the engine leaves it out, and the game cannot load its
//! formats. An export plugin can add bytes, but not libraries, imports or dependencies. The engine
//! does export all of those for each autoload, so the files are named as autoloads for the moment in
//! which it draws up its list. Nothing is instantiated, and the settings are never saved.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::editor_export_preset::ExportFilter;
use godot::classes::{EditorExportPreset, GDExtensionManager, ProjectSettings};
use godot::prelude::*;

/// Files that the export in progress has to include.
#[derive(Default)]
pub struct Required {
    settings: Mutex<Vec<String>>,
}

impl Required {
    /// For `_export_begin`. `owner` keeps apart the requests of different plugins.
    pub fn set(&self, owner: &str, paths: impl IntoIterator<Item = GString>) {
        for (index, path) in paths.into_iter().enumerate() {
            let setting = format!("autoload/{owner}Requirement{index}");
            ProjectSettings::singleton().set_setting(&setting, &path.to_variant());
            self.settings().push(setting);
        }
    }

    /// For `_begin_customize_resources`, which comes after the list is made and before the settings
    /// are exported, and for `_export_end`, in case the export stopped sooner.
    pub fn withdraw(&self) {
        for setting in self.settings().drain(..) {
            ProjectSettings::singleton().set_setting(&setting, &Variant::nil());
        }
    }

    fn settings(&self) -> MutexGuard<'_, Vec<String>> {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether an export holds only selected files and their dependencies.
pub fn is_selective(preset: Option<Gd<EditorExportPreset>>) -> bool {
    let selective = [ExportFilter::EXPORT_SELECTED_SCENES, ExportFilter::EXPORT_SELECTED_RESOURCES];
    preset.is_some_and(|preset| selective.contains(&preset.get_export_filter()))
}

/// The path of the loaded extension with this file name, wherever the user has put it.
pub fn extension_path(file_name: &str) -> Option<GString> {
    let loaded = GDExtensionManager::singleton().get_loaded_extensions();
    loaded.as_slice().iter().find(|path| path.get_file() == file_name).cloned()
}
