//! Makes a tab of the script editor behave as an editor of Lisp.

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::classes::{CodeEdit, EditorInterface, InputEvent, InputEventKey};
use godot::global::{Key, KeyModifierMask};
use godot::prelude::*;
use turmeric_syntax::FileId;

use super::completion;
use crate::signals::connect;

const NODE_NAME: &str = "TurmericTyping";

/// `EditorSettings.NOTIFICATION_EDITOR_SETTINGS_CHANGED`, which the binding keeps private.
const SETTINGS_CHANGED: i32 = 10000;

/// The characters after which the editor asks for completion, besides letters and digits.
const COMPLETION_PREFIXES: [&str; 8] = [".", "/", "-", ":", "$", "%", "(", " "];

pub fn assist(mut editor: Gd<CodeEdit>) {
    if !is_assisted(&editor) {
        let mut watcher = TurmericTyping::new_alloc();
        watcher.set_name(NODE_NAME);
        editor.add_child_ex(&watcher).internal(InternalMode::BACK).done();
        let target = editor.clone();
        let on_input = Callable::from_linked_fn("on_input", &watcher, move |arguments| {
            if let Some(Ok(key)) = arguments.first().map(|event| event.try_to()) {
                on_key(target.clone(), &key);
            }
        });
        connect(&mut editor, "gui_input", &on_input);
    }
    configure(&mut editor);
}

pub fn is_assisted(editor: &Gd<CodeEdit>) -> bool {
    editor.has_node(NODE_NAME)
}

fn configure(editor: &mut Gd<CodeEdit>) {
    // With the default of tabs, saving would turn aligned code into a mixture of tabs and spaces.
    editor.set_indent_using_spaces(true);
    editor.set_indent_size(2);
    editor.set_code_completion_prefixes(
        &COMPLETION_PREFIXES.map(GString::from).into_iter().collect(),
    );
    let mut pairs = editor.get_auto_brace_completion_pairs();
    pairs.remove("'");
    editor.set_auto_brace_completion_pairs(&pairs);
}

/// A hidden child of the tab, which hears when the editor has put its own settings back.
#[derive(GodotClass)]
#[class(tool, internal, init, base = Node)]
struct TurmericTyping {
    base: Base<Node>,
}

#[godot_api]
impl INode for TurmericTyping {
    fn on_notification(&mut self, what: NodeNotification) {
        if i32::from(what) == SETTINGS_CHANGED
            && let Some(Ok(mut editor)) = self.base().get_parent().map(Gd::try_cast::<CodeEdit>)
        {
            editor.run_deferred_gd(|mut editor| configure(&mut editor));
        }
    }
}

fn on_key(mut editor: Gd<CodeEdit>, key: &Gd<InputEventKey>) {
    let event = key.clone().upcast::<InputEvent>();
    let is = |action: &str| event.is_action_ex(action).exact_match(true).done();
    if !key.is_pressed() || !editor.is_editable() {
        return;
    }
    if is("ui_text_newline") && has_nothing_to_complete(&editor) {
        editor.cancel_code_completion();
    }
    let is_plain = editor.get_caret_count() == 1
        && !editor.has_selection()
        && editor.get_code_completion_selected_index() < 0;
    let is_handled = if key.get_keycode_with_modifiers()
        == Key::F | KeyModifierMask::SHIFT | KeyModifierMask::ALT
    {
        format(&mut editor);
        true
    } else {
        is_plain
            && (is("ui_text_newline") && break_line(&mut editor)
                || is("ui_text_indent") && indent_line(&mut editor))
    };
    if is_handled {
        editor.accept_event();
    }
}

/// Whether the selected option is just what has been typed. Lines of Lisp often end in a name.
fn has_nothing_to_complete(editor: &Gd<CodeEdit>) -> bool {
    let index = editor.get_code_completion_selected_index();
    index >= 0 && {
        let [_, left, _] = around_caret(editor);
        let option = editor.get_code_completion_option(index).get_or_nil("insert_text");
        left[completion::word_start(&left)..] == option.to_string()
    }
}

/// The text before the caret's line, and that line's two sides.
fn around_caret(editor: &Gd<CodeEdit>) -> [String; 3] {
    let text = editor.get_text().to_string();
    let mut lines = text.split_inclusive('\n');
    let above = lines.by_ref().take(editor.get_caret_line() as usize).collect();
    let mut line = lines.next().unwrap_or_default().chars();
    [above, line.by_ref().take(editor.get_caret_column() as usize).collect(), line.collect()]
}

/// Replaces the spaces on both sides of the caret, as one step to undo.
fn replace_spaces(editor: &mut Gd<CodeEdit>, left: &str, right: &str, text: &str) {
    let (line, column) = (editor.get_caret_line(), editor.get_caret_column());
    let before = left.len() - left.trim_end_matches([' ', '\t']).len();
    let after = right.len() - right.trim_start_matches([' ', '\t']).len();
    editor.begin_complex_operation();
    editor.remove_text(line, column - before as i32, line, column + after as i32);
    editor.insert_text_at_caret(text);
    editor.end_complex_operation();
}

/// Leaves the key to the editor, and says so, where indentation is not ours to choose.
fn break_line(editor: &mut Gd<CodeEdit>) -> bool {
    let [above, left, right] = around_caret(editor);
    let text = format!("{above}{left}\n");
    let Some(indent) = turmeric_syntax::indent(&text, text.len(), "") else { return false };
    editor.set_code_hint("");
    replace_spaces(editor, &left, &right, &format!("\n{}", " ".repeat(indent)));
    true
}

fn indent_line(editor: &mut Gd<CodeEdit>) -> bool {
    let [above, left, right] = around_caret(editor);
    let indent =
        turmeric_syntax::indent(&above, above.len(), "").filter(|_| left.trim().is_empty());
    indent.inspect(|indent| replace_spaces(editor, &left, &right, &" ".repeat(*indent))).is_some()
}

pub fn format(editor: &mut Gd<CodeEdit>) {
    let text = editor.get_text().to_string();
    match turmeric_syntax::format(FileId::default(), &text, "") {
        Ok(formatted) => replace_text(editor, &text, &formatted),
        Err(faults) => {
            let cause = faults.first().map_or("", |fault| &fault.message);
            if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
                toaster.push_toast(&format!("Cannot format this script: {cause}."));
            }
        }
    }
}

/// Touches only the lines that differ at the ends, so that breakpoints and the view stay put.
pub fn replace_text(editor: &mut Gd<CodeEdit>, old: &str, new: &str) {
    let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
    let shared = old.len().min(new.len());
    let tail =
        old.iter().rev().zip(new.iter().rev()).take(shared - 1).take_while(|(a, b)| a == b).count();
    let paired = shared - tail;
    editor.begin_complex_operation();
    for (line, text) in new[..paired].iter().enumerate().filter(|(line, text)| old[*line] != **text)
    {
        editor.set_line(line as i32, *text);
    }
    let end = |lines: &[&str], line: usize| (line as i32, lines[line].chars().count() as i32);
    let (line, column) = end(&new, paired - 1);
    if old.len() > new.len() {
        let (last, width) = end(&old, old.len() - tail - 1);
        editor.remove_text(line, column, last, width);
    } else if new.len() > old.len() {
        editor.insert_text(
            &format!("\n{}", new[paired..new.len() - tail].join("\n")),
            line,
            column,
        );
    }
    editor.end_complex_operation();
}
