//! Checks the script on show again as soon as a scene or a file changes.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{CodeEdit, EditorInterface, EditorPlugin, GDExtensionManager, IEditorPlugin};
use godot::prelude::*;
use turmeric_extension::script::TurmericScript;
use turmeric_extension::validation::OTHER_FILE;

use super::{
    HAS_IGNORE_MARK, HAS_SCENE_CHANGED, HAVE_FILES_CHANGED, IGNORE_MARK, extensions, with_watched,
};
use crate::signals::connect;

/// Changes that come in a burst, as from dragging a node, are taken together.
const SECONDS_BETWEEN_CHECKS: f64 = 0.1;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TurmericWarnings {
    base: Base<EditorPlugin>,
    waited: f64,
    is_listening: bool,
}

#[godot_api]
impl IEditorPlugin for TurmericWarnings {
    fn enter_tree(&mut self) {
        let record = Callable::from_linked_fn("record", &self.to_gd(), |_| extensions::record());
        connect(&mut GDExtensionManager::singleton(), "extensions_reloaded", &record);
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            // The first scan of a project is what loads its extensions.
            connect(&mut files, "filesystem_changed", &record);
        }
        extensions::record();
    }

    fn process(&mut self, delta: f64) {
        self.waited += delta;
        if HAS_IGNORE_MARK.swap(false, Ordering::Relaxed) {
            self.run_deferred_gd(|_| _ = shown_editor().map(rewrite_ignore_marks));
        } else if self.waited >= SECONDS_BETWEEN_CHECKS {
            self.waited = 0.0;
            if !self.is_listening {
                self.listen();
            }
            if let Some(editor) =
                shown_editor().filter(|_| with_watched(|it| std::mem::take(&mut it.is_news)))
            {
                validate(&editor);
            }
        }
    }
}

impl TurmericWarnings {
    /// It waits until the editor has been built, which adds thousands of nodes.
    fn listen(&mut self) {
        self.is_listening = true;
        let (mut plugin, interface) = (self.to_gd(), EditorInterface::singleton());
        let raising = |flag: &'static AtomicBool| {
            Callable::from_linked_fn("note_change", &plugin, move |_| {
                flag.store(true, Ordering::Relaxed)
            })
        };
        let (of_files, of_scene) = (raising(&HAVE_FILES_CHANGED), raising(&HAS_SCENE_CHANGED));
        let of_node = Callable::from_linked_fn("note_node", &plugin, |arguments| {
            let node = arguments.first().and_then(|node| node.try_to::<Gd<Node>>().ok());
            let is_edited = node.is_some_and(|node| node.is_part_of_edited_scene());
            HAS_SCENE_CHANGED.fetch_or(is_edited, Ordering::Relaxed);
        });
        let mut tree = plugin.get_tree();
        ["node_added", "node_removed", "node_renamed"]
            .iter()
            .for_each(|it| connect(&mut tree, it, &of_node));
        ["scene_changed", "scene_saved"].iter().for_each(|it| connect(&mut plugin, it, &of_scene));
        ["resource_saved", "scene_saved"].iter().for_each(|it| connect(&mut plugin, it, &of_files));
        if let Some(mut history) = interface.get_editor_undo_redo() {
            ["history_changed", "version_changed"]
                .iter()
                .for_each(|it| connect(&mut history, it, &of_scene));
        }
        if let Some(mut files) = interface.get_resource_filesystem() {
            connect(&mut files, "filesystem_changed", &of_files);
        }
        [&HAVE_FILES_CHANGED, &HAS_SCENE_CHANGED]
            .iter()
            .for_each(|flag| flag.store(true, Ordering::Relaxed));
    }
}

/// The text of the current tab, if that is a Turmeric script and can be seen.
fn shown_editor() -> Option<Gd<CodeEdit>> {
    let editors =
        EditorInterface::singleton().get_script_editor().filter(|it| it.is_visible_in_tree())?;
    editors.clone().get_current_script()?.try_cast::<TurmericScript>().ok()?;
    editors.get_current_editor()?.get_base_editor()?.try_cast().ok()
}

fn validate(editor: &Gd<CodeEdit>) {
    const WANTED: &str = "validate_script";
    if let Some(mut frame) = editor.get_parent().filter(|frame| frame.has_signal(WANTED)) {
        frame.call_deferred("emit_signal", vslice![WANTED]);
    }
}

/// Puts our comment in place of each of GDScript's annotations.
fn rewrite_ignore_marks(mut editor: Gd<CodeEdit>) {
    for line in (0..editor.get_line_count()).rev() {
        let text = editor.get_line(line).to_string();
        let Some(code) = text.trim().strip_prefix(IGNORE_MARK) else { continue };
        let (code, next) =
            (code.trim_matches(['"', '\'', ')']), editor.get_line(line + 1).to_string());
        if code.eq_ignore_ascii_case(OTHER_FILE) {
            editor.remove_line_at(line);
            if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
                toaster.push_toast("To allow a warning in a scene, write allow(its-code) in the node's Editor Description.");
            }
        } else {
            let margin = &next[..next.len() - next.trim_start().len()];
            editor.set_line(line, &format!("{margin}; allow({code})"));
        }
        validate(&editor);
    }
}
