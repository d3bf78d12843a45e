//! Tells when the code of a scripted format has changed, so that its files are imported again.

use std::cell::Cell;
use std::collections::BTreeMap;

use formats::text;
use godot::classes::{FileAccess, ResourceLoader, Script};
use godot::prelude::*;

use super::scripted::Scripted;
use crate::project::global_classes;

thread_local! {
    /// Listing a script's dependencies consults the loaders, which may find the formats new again.
    static IS_LISTING: Cell<bool> = const { Cell::new(false) };
}

/// Removes what other code has made of the format's files. Gives whether there was any.
pub(super) fn discard(format: &Scripted) -> bool {
    if IS_LISTING.replace(true) {
        return false;
    }
    let code = fingerprint(format);
    IS_LISTING.set(false);
    formats::stale_imports::discard(format, &code)
}

/// The checksums of the format's script and of every script that it may reach.
fn fingerprint(format: &Scripted) -> String {
    let classes = global_classes();
    let scripts = [format.object.get_script(), format.resource_script().cloned()];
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
