//! The editor plugin, which the engine starts by itself.

use godot::classes::editor_context_menu_plugin::ContextMenuSlot;
use godot::classes::{
    CodeEdit, EditorContextMenuPlugin, EditorInterface, EditorPlugin, EditorSyntaxHighlighter,
    IEditorContextMenuPlugin, IEditorPlugin, Script,
};
use godot::prelude::*;
use turmeric_extension::script::TurmericScript;

use super::reading::{find_function, is_script};
use super::templates::make_function;
use super::{highlighter, language_menus, typing};
use crate::signals::connect;

/// The editor's root sends this when a new connection wants a method.
const HANDLER_WANTED: &str = "script_add_function_request";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TurmericEditing {
    base: Base<EditorPlugin>,
    highlighter: Option<Gd<EditorSyntaxHighlighter>>,
    menu: Option<Gd<EditorContextMenuPlugin>>,
}

#[godot_api]
impl IEditorPlugin for TurmericEditing {
    fn enter_tree(&mut self) {
        self.highlighter = highlighter::new();
        if let (Some(mut editor), Some(highlighter)) =
            (EditorInterface::singleton().get_script_editor(), &self.highlighter)
        {
            editor.register_syntax_highlighter(highlighter);
        }
        let menu = self.menu.insert(TurmericCodeMenu::new_gd().upcast()).clone();
        self.base_mut().add_context_menu_plugin(ContextMenuSlot::SCRIPT_EDITOR_CODE, &menu);
        language_menus::complete();
        // The script editor connects to the signal only once the whole editor is ready.
        self.run_deferred_gd(listen_for_connections);
    }

    fn exit_tree(&mut self) {
        if let (Some(mut editor), Some(highlighter)) =
            (EditorInterface::singleton().get_script_editor(), self.highlighter.take())
        {
            editor.unregister_syntax_highlighter(&highlighter);
        }
        if let Some(menu) = self.menu.take() {
            self.base_mut().remove_context_menu_plugin(&menu);
        }
    }
}

/// The script editor would append a handler to the file, outside `defgodot-script`. Hearing the
/// request first, we write it in its place, and the editor then finds it, shows it and saves.
fn listen_for_connections(plugin: Gd<TurmericEditing>) {
    let Some(mut root) = plugin.get_parent().filter(|root| root.has_signal(HANDLER_WANTED)) else {
        return;
    };
    let earlier = root.get_signal_connection_list(HANDLER_WANTED);
    let write = Callable::from_linked_fn("write_handler", &plugin, |arguments| {
        if let [object, name, parameters] = arguments
            && let (Ok(object), Ok(parameters)) = (object.try_to(), parameters.try_to())
        {
            write_handler(&object, &name.to_string(), &parameters);
        }
    });
    connect(&mut root, HANDLER_WANTED, &write);
    for listener in
        earlier.iter_shared().filter_map(|entry| entry.get("callable")?.try_to::<Callable>().ok())
    {
        root.disconnect(HANDLER_WANTED, &listener);
        connect(&mut root, HANDLER_WANTED, &listener);
    }
}

fn write_handler(object: &Gd<Object>, name: &str, parameters: &PackedStringArray) -> Option<()> {
    let script = object.get_script()?.try_cast::<TurmericScript>().ok()?.upcast::<Script>();
    EditorInterface::singleton().edit_script(&script);
    let editors = EditorInterface::singleton().get_script_editor()?;
    // With an external editor, no tab opens.
    editors.get_current_script().filter(|current| *current == script)?;
    let mut editor =
        editors.get_current_editor()?.get_base_editor()?.try_cast::<CodeEdit>().ok()?;
    editor.set_code_hint("");
    let text = editor.get_text().to_string();
    if find_function(name, &text).is_none() {
        typing::replace_text(
            &mut editor,
            &text,
            &with_method(&text, &make_function(name, parameters))?,
        );
    }
    Some(())
}

/// A text with one more method at the end of its `defgodot-script`, if it has a whole one.
fn with_method(text: &str, method: &str) -> Option<String> {
    let script = turmeric_ide::outline(text, "").into_iter().find(|item| is_script(item, text))?;
    let body = text[..script.extent.end]
        .strip_suffix(')')
        .filter(|_| text[script.extent.clone()].starts_with('('))?;
    let opening = format!("{}\n\n", body.trim_end());
    let margin = " ".repeat(turmeric_syntax::indent(&opening, opening.len(), "")?);
    Some(format!(
        "{opening}{margin}{}{}",
        method.replace('\n', &format!("\n{margin}")),
        &text[body.len()..]
    ))
}

/// Adds the formatter to the right-click menu of our tabs.
#[derive(GodotClass)]
#[class(tool, internal, init, base = EditorContextMenuPlugin)]
struct TurmericCodeMenu {
    base: Base<EditorContextMenuPlugin>,
}

#[godot_api]
impl IEditorContextMenuPlugin for TurmericCodeMenu {
    fn popup_menu(&mut self, paths: PackedStringArray) {
        let find = |path: GString| {
            EditorInterface::singleton()
                .get_base_control()?
                .try_get_node_as::<CodeEdit>(&NodePath::from(&path))
        };
        if let Some(mut editor) = paths.get(0).and_then(find).filter(typing::is_assisted) {
            let format = Callable::from_fn("format", move |_| typing::format(&mut editor));
            self.base_mut().add_context_menu_item("Format Script (Shift+Alt+F)", &format);
        }
    }
}
