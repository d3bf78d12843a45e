//! Colours a script in the user's theme.

use std::collections::HashMap;

use godot::classes::{CodeEdit, EditorInterface, EditorSyntaxHighlighter, GDScript, TextEdit};
use godot::prelude::*;
use turmeric_ide::Highlight;

use super::typing;

/// A highlighter for the editor to register and copy.
pub fn new() -> Option<Gd<EditorSyntaxHighlighter>> {
    let make_painter = Callable::from_fn("make_painter", |arguments| {
        // This is the one call that every tab gets, those restored in the background included.
        if let Some(Ok(editor)) = arguments.first().map(|editor| editor.try_to::<Gd<CodeEdit>>()) {
            typing::assist(editor);
        }
        TurmericPainter::new_gd()
    });
    let mut script = GDScript::new_gd();
    script.set_meta("make_painter", &make_painter.to_variant());
    script.set_source_code(include_str!("highlighter.gd"));
    script.reload();
    script.instantiate(&[]).try_to().ok()
}

/// Made anew when the theme changes.
#[derive(GodotClass)]
#[class(tool, internal, init, base = RefCounted)]
struct TurmericPainter {
    colours: HashMap<&'static str, Variant>,
    /// The version of the text that `lines` describes.
    version: Option<u32>,
    /// For each line, the columns at which a colour starts.
    lines: Vec<Vec<(u32, Highlight)>>,
}

#[godot_api]
impl TurmericPainter {
    #[func]
    fn paint(&mut self, editor: Gd<TextEdit>, line: u32) -> VarDictionary {
        if self.version.replace(editor.get_version()) != self.version
            || self.lines.len() != editor.get_line_count() as usize
        {
            self.lines = by_line(&editor.get_text().to_string());
        }
        let mut changes = VarDictionary::new();
        for &(column, highlight) in self.lines.get(line as usize).into_iter().flatten() {
            let colour = self
                .colours
                .entry(setting(highlight))
                .or_insert_with_key(|name| theme_colour(name));
            let change: VarDictionary = vdict! { "color" => &*colour };
            changes.set(column, &change);
        }
        changes
    }
}

fn by_line(text: &str) -> Vec<Vec<(u32, Highlight)>> {
    let mut parts = turmeric_ide::highlight(text).into_iter().peekable();
    let mut lines = vec![vec![]];
    let mut column = 0;
    for (offset, character) in text.char_indices() {
        parts.next_if(|(range, _)| range.end <= offset);
        if let (Some((range, highlight)), Some(line)) = (parts.peek(), lines.last_mut())
            && (range.start == offset || column == 0 && range.contains(&offset))
        {
            line.push((column, *highlight));
        }
        column += 1;
        if character == '\n' {
            lines.push(vec![]);
            column = 0;
        }
    }
    lines
}

fn theme_colour(name: &str) -> Variant {
    let settings = EditorInterface::singleton().get_editor_settings();
    settings
        .map(|all| all.get_setting(&format!("text_editor/theme/highlighting/{name}_color")))
        .unwrap_or_default()
}

/// Each part takes the colour that its like has in GDScript.
fn setting(highlight: Highlight) -> &'static str {
    match highlight {
        Highlight::Comment => "comment",
        Highlight::DocComment => "doc_comment",
        Highlight::String => "string",
        Highlight::Number => "number",
        Highlight::Reserved => "keyword",
        Highlight::ControlFlow => "control_flow_keyword",
        Highlight::Keyword | Highlight::Mark => "gdscript/annotation",
        Highlight::BuiltinType => "base_type",
        Highlight::EngineClass => "engine_type",
        Highlight::UserType => "user_type",
        Highlight::Definition => "gdscript/function_definition",
        Highlight::Call => "function",
        Highlight::Member => "member_variable",
        Highlight::NodePath => "gdscript/node_reference",
        Highlight::Punctuation => "symbol",
        Highlight::Name => "text",
    }
}
