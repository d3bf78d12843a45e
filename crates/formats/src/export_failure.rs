//! Failing an export that would not run.
//!
//! The engine gives a plugin no way to stop an export. So a failure is an error in the export's
//! dialog and in the log, and an editor that was started only to export ends with status 1.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::{ConfigFile, EditorExportPlugin, Engine, FileAccess, Os, SceneTree};
use godot::prelude::*;

const PROCESSORS: [&str; 8] =
    ["x86_32", "x86_64", "arm32", "arm64", "rv64", "ppc64", "loongarch64", "wasm32"];

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Fails the export under way. `owner` heads the message.
pub fn fail(plugin: &EditorExportPlugin, owner: &str, message: &str) {
    HAS_FAILED.store(true, Ordering::Relaxed);
    if let Some(mut platform) = plugin.get_export_platform() {
        platform.add_message(ExportMessageType::ERROR, owner, message);
    }
}

/// For when the editor closes, which is after it has chosen its own status.
pub fn set_exit_status() {
    let is_export = |word: &GString| word.begins_with("--export-");
    if HAS_FAILED.load(Ordering::Relaxed)
        && Os::singleton().get_cmdline_args().as_slice().iter().any(is_export)
        && let Some(Ok(mut tree)) =
            Engine::singleton().get_main_loop().map(Gd::try_cast::<SceneTree>)
    {
        tree.quit_ex().exit_code(1).done();
    }
}

/// Fails the export if the game could not load the extension of a `.gdextension` file.
pub fn check_extension(plugin: &EditorExportPlugin, manifest: &GString, features: &[GString]) {
    let owner = manifest.get_file().to_string();
    let features = Vec::from_iter(features.iter().map(GString::to_string));
    let has = |tag: &str| features.iter().any(|feature| feature == tag);
    if has("web") && !plugin.get_option("variant/extensions_support").booleanize() {
        fail(
            plugin,
            &owner,
            "The game cannot load this addon. Turn on Extensions Support in the preset.",
        );
    }

    let mut file = ConfigFile::new_gd();
    if file.load(manifest) != godot::global::Error::OK || !file.has_section("libraries") {
        return;
    }
    let is_present = |key: &&GString| {
        let path = file.get_value("libraries", *key).stringify();
        let whole =
            if path.is_relative_path() { manifest.get_base_dir().path_join(&path) } else { path };
        // Apple's frameworks are folders.
        FileAccess::file_exists(&whole) || whole.ends_with("framework")
    };
    let keys = file.get_section_keys("libraries");
    let keys = Vec::from_iter(keys.as_slice().iter().filter(is_present).map(GString::to_string));
    for processor in PROCESSORS.into_iter().filter(|processor| has(processor)) {
        let applies = |tag: &str| tag == processor || has(tag) && !PROCESSORS.contains(&tag);
        if !keys.iter().any(|key| key.split('.').all(applies)) {
            let platform =
                plugin.get_export_platform().map(|it| it.get_os_name()).unwrap_or_default();
            let present = Vec::from_iter(
                keys.iter().map(String::as_str).filter(|key| !key.contains("editor")),
            );
            let threads = match (has("web"), has("threads")) {
                (false, _) => "",
                (true, true) => " with Thread Support",
                (true, false) => " without Thread Support",
            };
            let message = format!(
                "The addon has no library for {platform} on {processor}{threads}, so the game cannot load it. \
                 It has libraries for: {}. Choose one of those, or install a release of the addon that has more.",
                present.join(", ")
            );
            fail(plugin, &owner, &message);
        }
    }
}
