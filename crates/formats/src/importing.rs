//! The work of an `EditorImportPlugin`, for a format that is converted once in the editor.
//!
//! The game then loads an engine resource file and never sees the source.

use godot::builtin::AnyDictionary;
use godot::classes::ResourceSaver;
use godot::classes::resource_loader::CacheMode;
use godot::global::Error;
use godot::prelude::*;

use crate::failure::status;
use crate::{Failure, Format, Origin, loading};

pub const SAVE_EXTENSION: &str = "res";

/// After images and sounds (0), which a file may name, and before scenes (100).
pub const IMPORT_ORDER: i32 = 50;

/// `_get_importer_name`, which is stored in every `.import` file.
pub fn importer_name(format: &impl Format) -> GString {
    GString::from(&format!("formats.{}", first_extension(format)))
}

/// `_get_visible_name`.
pub fn visible_name(format: &impl Format) -> GString {
    let class = format.script_class().unwrap_or_else(|| GString::from(&format.resource_type()));
    GString::from(&format!("{class} (.{})", first_extension(format)))
}

/// `_get_import_options`.
pub fn options(format: &impl Format) -> Array<AnyDictionary> {
    format.import_options().iter().map(|option| option.entry().upcast_any_dictionary()).collect()
}

/// `_import`: decodes the source, and saves the result where the editor asks.
pub fn import(
    format: &impl Format,
    source: &GString,
    save_path: &GString,
    options: &VarDictionary,
) -> Error {
    let source = source.to_string();
    status("import", &source, || {
        let bytes = loading::read(&source, format.size_limit())?;
        let origin = Origin::new(format, &source, CacheMode::IGNORE).with_options(options);
        let resource = format.decode(bytes.as_slice(), &origin)?.upcast::<Resource>();
        let path = format!("{save_path}.{SAVE_EXTENSION}");
        match ResourceSaver::singleton().save_ex(&resource).path(&path).done() {
            Error::OK => Ok(()),
            code => Err(Failure::new(code, format!("'{path}' cannot be written"))),
        }
    })
}

fn first_extension(format: &impl Format) -> &str {
    format.extensions().first().map_or("", AsRef::as_ref)
}
