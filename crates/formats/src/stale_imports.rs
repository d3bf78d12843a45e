//! Has the editor import a format's files again when the code that converts them has changed.
//!
//! The editor goes only by the source file, but it does import one whose result is missing.

use std::fs;
use std::path::{Path, PathBuf};

use godot::classes::{EditorInterface, FileAccess, ProjectSettings};
use godot::prelude::*;
use godot::sys;

use crate::{Failure, Format, importing};

/// Removes what other code has made of the format's files. Gives whether there was any.
///
/// `code` is any text that changes when the format's code does.
pub fn discard(format: &impl Format, code: &str) -> bool {
    let Some(folder) = imports_folder() else { return false };
    let record = folder.join(format!("{}.code", importing::importer_name(format)));
    if fs::read_to_string(&record).is_ok_and(|recorded| recorded == code) {
        return false;
    }
    let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let results: Vec<PathBuf> = files.filter(|file| is_result(format, file)).collect();
    let outcome = results.iter().try_for_each(fs::remove_file).and_then(|()| {
        fs::create_dir_all(&folder)?;
        fs::write(&record, code)
    });
    if let Err(error) = &outcome {
        Failure::new(godot::global::Error::ERR_FILE_CANT_WRITE, error.to_string())
            .report("renew the imported files in", &folder.to_string_lossy());
    }
    outcome.is_ok() && !results.is_empty()
}

/// The checksum of the library that this code is part of, which stands for a format in Rust.
#[allow(unsafe_code)]
pub fn library_checksum() -> String {
    use sys::GodotFfi;
    // SAFETY: the engine constructs a string in the place that it is given, for our own library.
    let path = unsafe {
        GString::new_with_uninit(|path| {
            sys::interface_fn!(get_library_path)(sys::get_library(), path.cast())
        })
    };
    FileAccess::get_md5(&path).to_string()
}

fn imports_folder() -> Option<PathBuf> {
    let settings = EditorInterface::singleton().get_editor_paths()?.get_project_settings_dir();
    let settings = ProjectSettings::singleton().globalize_path(&settings).to_string();
    Some(Path::new(&settings).with_file_name("imported"))
}

/// The editor names a result `SOURCE-HASH.EXTENSION`.
fn is_result(format: &impl Format, file: &Path) -> bool {
    let source = file.file_name().and_then(|name| name.to_str()?.rsplit_once('-'));
    file.extension().is_some_and(|extension| extension == importing::SAVE_EXTENSION)
        && source.is_some_and(|(source, _)| format.recognizes_path(source))
}
