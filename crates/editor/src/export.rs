//! The export plugin, which needs no enabling.
//!
//! It fails an export whose scripts do not compile, and adds to an export of selected scenes what the game
//! needs and no scene names: this extension, and the scripts of the project's formats.

use std::collections::BTreeSet;

use godot::classes::{EditorExportPlugin, ResourceLoader, Script};
use godot::prelude::*;
use turmeric_extension::project::global_classes;
use turmeric_extension::resource_format;
use turmeric_project::GlobalClasses;

formats::export_plugin!(TurmericExportSupport, TurmericExporter for "turmeric.gdextension", required_files, report_if_broken);

fn report_if_broken(plugin: &EditorExportPlugin, path: &GString) {
    if path.get_extension().to_lower() != "tur" {
        return;
    }
    // Loading prints the diagnostics themselves.
    let script = ResourceLoader::singleton().load(path);
    let is_valid = script.is_some_and(|mut script| script.call("is_valid", &[]).booleanize());
    if !is_valid {
        let message = format!("{path} does not compile, and will not run in the exported game.");
        formats::export_failure::fail(plugin, "Turmeric", &message);
    }
}

fn required_files() -> Vec<GString> {
    let classes = global_classes();
    let handlers = ["ResourceFormatLoader", "ResourceFormatSaver"].into_iter();
    let mut pending: Vec<String> =
        handlers.flat_map(|base| classes.scripts_extending(base)).map(str::to_owned).collect();
    pending.extend(
        resource_format::project_scripts().iter().map(|script| script.get_path().to_string()),
    );

    let mut required = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if ResourceLoader::singleton().exists(&path)
            && required.insert(path.clone())
            && path.ends_with(".gd")
        {
            pending.extend(named_by_gdscript(&path, &classes));
        }
    }
    required.iter().map(GString::from).collect()
}

/// The global classes and paths that a GDScript mentions, as the engine lists none of its dependencies.
///
/// A mention in a comment exports one file too many, which does no harm.
fn named_by_gdscript(path: &str, classes: &GlobalClasses) -> Vec<String> {
    let script =
        ResourceLoader::singleton().load(path).and_then(|script| script.try_cast::<Script>().ok());
    let source = script.map(|script| script.get_source_code().to_string()).unwrap_or_default();
    let words = source.split(|character: char| !character.is_alphanumeric() && character != '_');
    let scripts = words.filter_map(|word| classes.get(word)).map(|class| class.path.clone());

    let folder = GString::from(path).get_base_dir();
    let quoted = source.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let files = quoted.map(formats::resolve_uid).filter_map(|text| match text.split_once("://") {
        Some((scheme, _)) => (scheme == "res").then_some(text),
        None => Some(folder.path_join(&text).simplify_path().to_string()),
    });
    scripts.chain(files).collect()
}
