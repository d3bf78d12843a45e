//! Has the editor import a format's files again when the code that converts them has changed.
//!
//! The editor goes only by the source file, but it does import one whose result is missing.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use formats::{Format, importing, text};
use godot::classes::{EditorInterface, FileAccess, ProjectSettings, ResourceLoader, Script};
use godot::prelude::*;

use super::GlobalClasses;
use super::scripted::Scripted;

thread_local! {
    /// Listing a script's dependencies consults the loaders, which may find the formats new again.
    static IS_LISTING: Cell<bool> = const { Cell::new(false) };
}

/// Removes what other code has made of the format's files. Gives whether there was any.
pub(super) fn discard(format: &Scripted) -> bool {
    let Some(folder) = imports_folder() else { return false };
    let record = folder.join(format!("{}.code", importing::importer_name(format)));
    if IS_LISTING.replace(true) {
        return false;
    }
    let code = fingerprint(format);
    IS_LISTING.set(false);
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
        godot_error!("Cannot renew the imported files in '{}': {error}.", folder.display());
    }
    outcome.is_ok() && !results.is_empty()
}

fn imports_folder() -> Option<PathBuf> {
    let settings = EditorInterface::singleton().get_editor_paths()?.get_project_settings_dir();
    let settings = ProjectSettings::singleton().globalize_path(&settings).to_string();
    Some(Path::new(&settings).with_file_name("imported"))
}

/// The editor names a result `SOURCE-HASH.EXTENSION`.
fn is_result(format: &Scripted, file: &Path) -> bool {
    let source = file.file_name().and_then(|name| name.to_str()?.rsplit_once('-'));
    file.extension().is_some_and(|extension| extension == importing::SAVE_EXTENSION)
        && source.is_some_and(|(source, _)| format.recognizes_path(source))
}

/// The checksums of the format's script and of every script that it may reach.
fn fingerprint(format: &Scripted) -> String {
    let classes = GlobalClasses::current();
    let scripts = [format.object.get_script(), format.resource_script.clone()];
    let mut pending: Vec<GString> = scripts.iter().flatten().map(|it| it.get_path()).collect();
    let mut sums = BTreeMap::new();
    while let Some(path) = pending.pop() {
        let is_script = path.ends_with(".gd") || path.ends_with(".tur");
        if !is_script || sums.contains_key(&path.to_string()) || !FileAccess::file_exists(&path) {
            continue;
        }
        let text = FileAccess::get_file_as_string(&path).to_string();
        let state = if is_loaded_otherwise(&path, &text) { " and other code" } else { "" };
        sums.insert(path.to_string(), format!("{}{state}", FileAccess::get_md5(&path)));
        // GDScript does not list what it uses, so any word or string of the text may be a use.
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        pending.extend(words.filter_map(|word| Some(GString::from(&classes.get(word)?.path))));
        let listed = ResourceLoader::singleton().get_dependencies(&path);
        let listed = listed.as_slice().iter().map(GString::to_string);
        for named in text.split(['"', '\'']).map(str::to_owned).chain(listed) {
            let named = GString::from(&formats::resolve_uid(&named));
            let is_full = named.is_absolute_path();
            pending.push(
                if is_full { named } else { path.get_base_dir().path_join(&named) }.simplify_path(),
            );
        }
    }
    sums.iter().map(|(path, sum)| format!("{sum} {path}\n")).collect()
}

/// Whether the editor holds another version of a script than its file does, and would import with it.
fn is_loaded_otherwise(path: &GString, on_disk: &str) -> bool {
    let cached = ResourceLoader::singleton().get_cached_ref(path);
    let script = cached.and_then(|resource| resource.try_cast::<Script>().ok());
    script.is_some_and(|script| text::without_bom(&script.get_source_code().to_string()) != on_disk)
}
