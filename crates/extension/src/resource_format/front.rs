//! The native loader and saver that hand each file to its format.

use formats::Format;
use formats::{loading, saving};
use godot::classes::{Engine, FileAccess, IResourceFormatLoader, IResourceFormatSaver};
use godot::global::Error;
use godot::prelude::*;

use super::registered::Registered;
use super::{editor, registry};

#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatLoader)]
pub(super) struct ScriptedFormatLoader {}

#[godot_api]
impl IResourceFormatLoader for ScriptedFormatLoader {
    /// Lists imported formats too: the editor scans only the extensions that it hears of here, and
    /// has already asked its importers when the first scan comes to add ours.
    fn get_recognized_extensions(&self) -> PackedStringArray {
        refresh_once_started();
        registry::all().iter().flat_map(|format| loading::extensions(format).to_vec()).collect()
    }

    fn handles_type(&self, class: StringName) -> bool {
        if !Engine::singleton().is_editor_hint() {
            refresh_once_started();
        }
        registry::all().iter().any(|format| loading::handles_type(format, &class))
    }

    fn recognize_path(&self, path: GString, class: StringName) -> bool {
        // A main loop's own script may load files before the loop is set.
        if has_started() || FileAccess::file_exists(&path) {
            editor::refresh();
        }
        format_of(&path)
            .is_some_and(|format| class.is_empty() || loading::handles_type(&format, &class))
    }

    fn get_resource_type(&self, path: GString) -> GString {
        format_of(&path).map(|format| GString::from(&format.resource_type())).unwrap_or_default()
    }

    fn get_resource_script_class(&self, path: GString) -> GString {
        format_of(&path).and_then(|format| format.script_class()).unwrap_or_default()
    }

    fn get_dependencies(&self, path: GString, add_types: bool) -> PackedStringArray {
        format_of(&path)
            .map(|format| loading::dependencies(&format, &path, add_types))
            .unwrap_or_default()
    }

    fn rename_dependencies(&self, path: GString, renames: VarDictionary) -> Error {
        let format = format_of(&path);
        format.map_or(Error::ERR_FILE_UNRECOGNIZED, |format| {
            loading::rename_dependencies(&format, &path, &renames)
        })
    }

    fn load(
        &self,
        path: GString,
        original_path: GString,
        _sub_threads: bool,
        cache_mode: i32,
    ) -> Variant {
        match format_of(&path) {
            Some(format) => loading::load(&format, &path, &original_path, cache_mode),
            None => Error::ERR_FILE_UNRECOGNIZED.to_variant(),
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatSaver)]
pub(super) struct ScriptedFormatSaver {}

#[godot_api]
impl IResourceFormatSaver for ScriptedFormatSaver {
    #[func(gd_self)]
    fn save(_this: Gd<Self>, resource: Option<Gd<Resource>>, path: GString, flags: u32) -> Error {
        format_of(&path).map_or(Error::ERR_FILE_UNRECOGNIZED, |format| {
            saving::save(&format, resource, &path, flags)
        })
    }

    #[func(gd_self)]
    fn set_uid(_this: Gd<Self>, path: GString, uid: i64) -> Error {
        format_of(&path)
            .map_or(Error::ERR_FILE_UNRECOGNIZED, |format| saving::set_uid(&format, &path, uid))
    }

    fn recognize(&self, resource: Option<Gd<Resource>>) -> bool {
        editor::refresh();
        !writers(resource).is_empty()
    }

    fn recognize_path(&self, resource: Option<Gd<Resource>>, path: GString) -> bool {
        format_of(&path).is_some_and(|format| saving::recognizes(&format, resource))
    }

    fn get_recognized_extensions(&self, resource: Option<Gd<Resource>>) -> PackedStringArray {
        refresh_once_started();
        writers(resource).iter().flat_map(|format| loading::extensions(format).to_vec()).collect()
    }
}

fn format_of(path: &GString) -> Option<Registered> {
    registry::for_path(&formats::resolve_uid(&path.to_string()))
}

/// The formats that a resource can be saved in.
fn writers(resource: Option<Gd<Resource>>) -> Vec<Registered> {
    let mut formats = registry::all();
    formats.retain(|format| !format.is_imported() && saving::recognizes(format, resource.clone()));
    formats
}

/// The engine consults loaders while it starts and ends, when no script can be loaded.
fn has_started() -> bool {
    Engine::singleton().get_main_loop().is_some()
}

fn refresh_once_started() {
    if has_started() {
        editor::refresh();
    }
}
