//! The answers that take only reading a text, and no compiler.

use godot::prelude::*;
use turmeric_ide::{Highlight, OutlineItem, SymbolKind};
use turmeric_syntax::SourceFile;

/// For the engine's standard highlighter, should the user choose it.
pub fn reserved_words() -> PackedStringArray {
    let forms = turmeric_ide::special_forms().map(|(name, _)| name);
    forms.filter(|name| name.starts_with(char::is_alphabetic)).map(GString::from).collect()
}

pub fn is_control_flow(word: &str) -> bool {
    matches!(turmeric_ide::highlight(word)[..], [(_, Highlight::ControlFlow)])
}

/// The line, from 1, of the `defn` that Godot knows by a name.
pub fn find_function(name: &str, code: &str) -> Option<u32> {
    let items = turmeric_ide::outline(code, "");
    let scripts = items.iter().filter(|item| is_script(item, code));
    let is_wanted = |item: &&OutlineItem| {
        matches!(item.kind, SymbolKind::Function | SymbolKind::Method)
            && item.name.replace('-', "_") == name.replace('-', "_")
    };
    let found = scripts.flat_map(|script| &script.children).chain(&items).find(is_wanted)?;
    Some(SourceFile::new("", code).line(found.range.start as u32))
}

pub(super) fn is_script(item: &OutlineItem, code: &str) -> bool {
    code[item.extent.start..item.range.start].contains("defgodot-script")
}

/// The editor copies the answer back line by line, so this cannot be the whole formatter.
pub fn indent(code: GString, from_line: i32, to_line: i32) -> GString {
    let lines = from_line.max(0) as usize..=to_line.max(0) as usize;
    GString::from(&turmeric_syntax::reindent(&code.to_string(), lines, ""))
}
