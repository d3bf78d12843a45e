//! Keeps the editor in step with scripted formats, which appear and change while it runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{EditorFileSystem, EditorInterface, EditorPlugin, Engine, IEditorPlugin};
use godot::prelude::*;
use turmeric_project::GlobalClasses;

use super::scripted::Scripted;
use super::{registry, stale_imports};
use crate::project::global_classes;

thread_local! {
    /// Present on the editor's main thread, while the plugin is in the tree.
    static EDITOR: RefCell<Option<Editor>> = const { RefCell::new(None) };
}

struct Editor {
    plugin: Gd<EditorPlugin>,
    progress_dialog: Option<Gd<Node>>,
    /// The engine makes a new list each time that the editor finds a script changed.
    classes_seen: Option<Arc<GlobalClasses>>,
    /// A hash of the open scripts' sources. The editor reloads those later than it lists them.
    sources_seen: Option<u32>,
    /// By the importer's name.
    importers: BTreeMap<String, Gd<ScriptedFormatImporter>>,
    /// The extensions that the last scan we know of was made with.
    scanned_extensions: Option<Vec<String>>,
}

formats::import_plugin!(ScriptedFormatImporter { format: Option<Scripted>, } |importer| {
    importer.format.clone().expect("an importer is given its format before the editor sees it")
});

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ResourceFormatSupport {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ResourceFormatSupport {
    fn ready(&mut self) {
        let plugin: Gd<EditorPlugin> = self.to_gd().upcast();
        let dialogs = plugin
            .get_parent()
            .map(|editor| editor.find_children_ex("*").type_("ProgressDialog").owned(false).done());
        let progress_dialog = dialogs.and_then(|dialogs| dialogs.front());
        let editor = Editor {
            plugin,
            progress_dialog,
            classes_seen: None,
            sources_seen: None,
            importers: BTreeMap::new(),
            scanned_extensions: None,
        };
        EDITOR.set(Some(editor));
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            // By then other scripts are reloaded, and what a format preloads is imported.
            let forget = Callable::from_fn("forget_format_sources", |_| {
                with_editor(|editor| editor.sources_seen = None);
            });
            files.call("connect", vslice!["filesystem_changed", forget]);
        }
    }

    #[func(gd_self)]
    fn exit_tree(_this: Gd<Self>) {
        let Some(mut editor) = EDITOR.take() else { return };
        editor.importers.values().for_each(|importer| editor.plugin.remove_import_plugin(importer));
    }

    /// A scan shows only the extensions that were known when it began, so a change needs another.
    #[func(gd_self)]
    fn process(_this: Gd<Self>, _delta: f64) {
        let Some(mut files) = idle_file_system() else { return };
        let sources = Some(hash_of_open_scripts());
        if with_editor(|editor| std::mem::replace(&mut editor.sources_seen, sources))
            != Some(sources)
        {
            registry::list_classes();
        }
        follow_global_classes();
        let has_stale_imports = update_importers();
        let mut extensions: Vec<String> =
            registry::all().iter().flat_map(|format| format.extension_list().to_vec()).collect();
        extensions.sort();
        let before =
            with_editor(|editor| editor.scanned_extensions.replace(extensions.clone())).flatten();
        if has_stale_imports || before.is_some_and(|before| before != extensions) {
            files.scan();
        }
    }
}

/// Makes sure that the project's formats are in force.
pub(super) fn refresh() {
    match Engine::singleton().is_editor_hint() {
        true => follow_global_classes(),
        false => registry::refresh_in_game(),
    }
}

/// Instantiates the project's formats anew if any script has changed. Does nothing off the main thread.
fn follow_global_classes() {
    if EDITOR.with_borrow(Option::is_none) {
        return;
    }
    let classes = global_classes();
    let seen = with_editor(|editor| editor.classes_seen.replace(classes.clone())).flatten();
    if seen.is_none_or(|seen| !Arc::ptr_eq(&seen, &classes)) {
        registry::list_classes();
    }
    registry::instantiate_pending();
    // Later, adding an importer starts a scan, which has to wait for an idle moment.
    if with_editor(|editor| editor.scanned_extensions.is_none()).unwrap_or(false) {
        update_importers();
    }
}

fn hash_of_open_scripts() -> u32 {
    let editor = EditorInterface::singleton().get_script_editor();
    let scripts = editor.map(|editor| editor.get_open_scripts()).unwrap_or_default();
    let sources: Array<GString> = scripts.iter_shared().map(|it| it.get_source_code()).collect();
    sources.hash_u32()
}

/// The file system, if a scan may start now.
///
/// The editor finishes a scan under a progress dialog, which runs frames while `is_scanning` is
/// already false. A scan started in one of those loses its imports.
fn idle_file_system() -> Option<Gd<EditorFileSystem>> {
    let dialog =
        with_editor(|editor| editor.progress_dialog.clone())?.filter(Gd::is_instance_valid);
    let is_busy = dialog.is_some_and(|dialog| dialog.get("visible").booleanize());
    let files = EditorInterface::singleton().get_resource_filesystem()?;
    (!is_busy && !files.is_scanning() && !files.is_processing()).then_some(files)
}

/// Gives whether files have to be imported again.
fn update_importers() -> bool {
    let imported =
        registry::all().into_iter().rev().filter_map(|format| format.scripted().cloned());
    let imported = imported.filter(|format| format.is_imported);
    let wanted: BTreeMap<String, Scripted> = imported
        .map(|format| (formats::importing::importer_name(&format).to_string(), format))
        .collect();
    let mut renewed = vec![];
    with_editor(|Editor { plugin, importers, .. }| {
        for (_, importer) in importers.extract_if(.., |name, _| !wanted.contains_key(name)) {
            plugin.remove_import_plugin(&importer);
        }
        for (name, format) in wanted {
            let known = importers.get(&name).and_then(|importer| importer.bind().format.clone());
            if known.is_none_or(|known| known.object.0 != format.object.0) {
                renewed.push(format.clone());
            }
            if let Some(importer) = importers.get_mut(&name) {
                importer.bind_mut().format = Some(format);
            } else {
                let importer = Gd::from_object(ScriptedFormatImporter { format: Some(format) });
                plugin.add_import_plugin(&importer);
                importers.insert(name, importer);
            }
        }
    });
    // This consults the loaders, which come back to the editor's state.
    renewed.into_iter().filter(stale_imports::discard).count() > 0
}

fn with_editor<T>(action: impl FnOnce(&mut Editor) -> T) -> Option<T> {
    EDITOR.with_borrow_mut(|editor| editor.as_mut().map(action))
}
