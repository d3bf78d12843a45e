//! Turmeric in Godot's script editor. The answers come from `turmeric_ide`.
//!
//! Most of this is what the editor asks of a language. `plugin` adds what it does not ask:
//! highlighting, Lisp indentation, the formatter and the place of a new signal handler.

mod completion;
mod documentation;
#[cfg(feature = "editor")]
mod highlighter;
#[cfg(feature = "editor")]
mod inspector;
#[cfg(feature = "editor")]
mod language_menus;
mod look_up;
#[cfg(feature = "editor")]
mod outside_edits;
#[cfg(feature = "editor")]
mod plugin;
mod templates;
#[cfg(feature = "editor")]
mod typing;

use godot::prelude::*;
use turmeric_compiler::Outcome;
use turmeric_ide::{Document, Highlight, OutlineItem, SymbolKind};
use turmeric_syntax::SourceFile;

use crate::compiling::{self, Problem};
use crate::script;

pub use completion::{complete, complete_whole_names};
pub use documentation::{documentation, documented_name};
pub use look_up::look_up;
pub use templates::{fill_template, make_function, templates};

/// Marks the caret in a text that the editor asks about.
const CARET: char = '\u{ffff}';

/// A text without its caret, and where that was: at the end if there was none.
fn take_caret(code: &GString) -> (String, usize) {
    let code = code.to_string();
    (code.replacen(CARET, "", 1), code.find(CARET).unwrap_or(code.len()))
}

/// Gives nothing if the compiler fails.
fn ask<T>(path: &GString, text: &str, question: impl FnOnce(&mut Document) -> T) -> Option<T> {
    let path = &script::name_for_path(&path.to_string());
    let answer = compiling::with_compiler(path, |compiler, sources| Outcome {
        value: Some(question(&mut Document { compiler, sources, path, text })),
        diagnostics: vec![],
    });
    answer.value
}

/// For the engine's standard highlighter, should the user choose it.
pub fn reserved_words() -> PackedStringArray {
    let forms = turmeric_ide::special_forms().map(|(name, _)| name);
    forms.filter(|name| name.starts_with(char::is_alphabetic)).map(GString::from).collect()
}

pub fn is_control_flow(word: &str) -> bool {
    matches!(turmeric_ide::highlight(word)[..], [(_, Highlight::ControlFlow)])
}

pub fn validate(source: &GString, path: &GString) -> VarDictionary {
    let text = source.to_string();
    let checked = compiling::check(&script::name_for_path(&path.to_string()), &text);
    let entries = |is_error: bool| -> VarArray {
        let problems = checked.problems.iter().filter(|problem| problem.is_error == is_error);
        problems.map(|problem| problem_entry(problem, path).to_variant()).collect()
    };
    // The editor matches these names against the scene's connections, so they are the engine's.
    let methods =
        checked.value.iter().flat_map(|class| &class.methods).filter(|method| method.level == 0);
    let functions: PackedStringArray =
        methods.map(|method| GString::from(&format!("{}:{}", method.name, method.line))).collect();
    vdict! {
        "valid" => checked.value.is_some(),
        "errors" => &entries(true),
        "warnings" => &entries(false),
        "functions" => &functions,
    }
}

/// Has the keys that the editor wants of an error and those that it wants of a warning.
fn problem_entry(problem: &Problem, edited: &GString) -> VarDictionary {
    let is_here = problem.path == script::name_for_path(&edited.to_string());
    // The editor files errors by their path, but takes every warning to be the edited script's.
    let (start, end, message) = match is_here || problem.is_error {
        true => (problem.start.line, problem.end.line, problem.message.clone()),
        false => (1, 1, format!("{}:{}: {}", problem.path, problem.start.line, problem.message)),
    };
    vdict! {
        "path" => &if is_here { edited.clone() } else { GString::from(&problem.path) },
        "line" => start,
        "column" => problem.start.column,
        "message" => message.as_str(),
        "start_line" => start,
        "end_line" => end,
        "leftmost_column" => problem.start.column,
        "rightmost_column" => problem.end.column,
        "code" => 0,
        "string_code" => "TURMERIC",
    }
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

fn is_script(item: &OutlineItem, code: &str) -> bool {
    code[item.extent.start..item.range.start].contains("defgodot-script")
}

/// The editor copies the answer back line by line, so this cannot be the whole formatter.
pub fn indent(code: GString, from_line: i32, to_line: i32) -> GString {
    let lines = from_line.max(0) as usize..=to_line.max(0) as usize;
    GString::from(&turmeric_syntax::reindent(&code.to_string(), lines, ""))
}
