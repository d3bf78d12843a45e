//! What the script editor asks of the language.

mod templates;

use godot::classes::script_language_extension::{
    CodeCompletionKind, CodeCompletionLocation, LookupResultType,
};
use godot::global::Error;
use godot::prelude::*;

use crate::compiling::{self, Problem};
use crate::script;

pub use templates::{fill_template, make_function, templates};

/// Marks the caret in the text that the editor wants completed.
const CARET: char = '\u{ffff}';

const CONTROL_FLOW: &[&str] = &[
    "if",
    "when",
    "unless",
    "cond",
    "case",
    "match",
    "while",
    "for-range",
    "for-each",
    "break",
    "continue",
    "return",
    "await",
    "yield",
    "defer",
    "handle",
    "perform",
    "resume",
];

const OTHER_KEYWORDS: &[&str] = &[
    "def",
    "defn",
    "fn",
    "let",
    "letrec",
    "do",
    "set!",
    "defstruct",
    "defdata",
    "defenum",
    "defclass",
    "definstance",
    "defmacro",
    "defmodule",
    "defeffect",
    "defgodot-script",
    "import",
    "export",
    "and",
    "or",
    "not",
    "self",
    "super",
    "true",
    "false",
    "nil",
];

fn keywords() -> impl Iterator<Item = &'static str> {
    CONTROL_FLOW.iter().chain(OTHER_KEYWORDS).copied()
}

pub fn reserved_words() -> PackedStringArray {
    keywords().map(GString::from).collect()
}

pub fn is_control_flow(word: &str) -> bool {
    CONTROL_FLOW.contains(&word)
}

pub fn validate(source: &GString, path: &GString) -> VarDictionary {
    let checked = compiling::check(&script::name_for_path(&path.to_string()), &source.to_string());
    let entries = |is_error: bool| -> VarArray {
        let problems = checked.problems.iter().filter(|problem| problem.is_error == is_error);
        problems.map(|problem| problem_entry(problem, path).to_variant()).collect()
    };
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
    vdict! {
        "path" => &if is_here { edited.clone() } else { GString::from(&problem.path) },
        "line" => problem.start.line,
        "column" => problem.start.column,
        "message" => problem.message.as_str(),
        "start_line" => problem.start.line,
        "end_line" => problem.end.line,
        "leftmost_column" => problem.start.column,
        "rightmost_column" => problem.end.column,
        "code" => 0,
        "string_code" => "WARNING",
    }
}

/// Offers the keywords that start with the word before the caret.
pub fn complete(code: &GString, _path: &GString, _owner: Option<Gd<Object>>) -> VarDictionary {
    let code = code.to_string();
    let before = code.split(CARET).next().unwrap_or_default();
    let word = before
        .rsplit(|character: char| character.is_whitespace() || "()[]{}".contains(character))
        .next();
    let option = |keyword: &str| {
        let option: VarDictionary = vdict! {
            "kind" => CodeCompletionKind::PLAIN_TEXT.ord(),
            "display" => keyword,
            "insert_text" => keyword,
            "font_color" => Color::WHITE,
            "icon" => &Variant::nil(),
            "default_value" => &Variant::nil(),
            "location" => CodeCompletionLocation::OTHER.ord(),
        };
        option.to_variant()
    };
    let options: VarArray = keywords()
        .filter(|keyword| keyword.starts_with(word.unwrap_or_default()))
        .map(option)
        .collect();
    vdict! { "result" => Error::OK.ord(), "force" => false, "call_hint" => "", "options" => &options }
}

/// Finds a function of the same file.
pub fn look_up(code: &GString, symbol: &GString, _path: &GString) -> VarDictionary {
    let line = find_function(&symbol.to_string(), &code.to_string().replace(CARET, ""));
    vdict! {
        "result" => if line.is_some() { Error::OK } else { Error::ERR_CANT_RESOLVE }.ord(),
        "type" => LookupResultType::SCRIPT_LOCATION.ord(),
        "location" => line.unwrap_or(0),
    }
}

/// The line, from 1, of the `defn` that Godot knows by a name.
pub fn find_function(name: &str, code: &str) -> Option<u32> {
    let defines = |line: &str| {
        let words = line.trim_start().strip_prefix("(defn ").unwrap_or_default().split_whitespace();
        let written = words.into_iter().find(|word| !word.starts_with('^'));
        written.is_some_and(|written| written.replace('-', "_") == name.replace('-', "_"))
    };
    code.lines().position(defines).map(|index| index as u32 + 1)
}

/// Leaves the text as it is: the editor replaces its own with the answer.
pub fn indent(code: GString, _from_line: i32, _to_line: i32) -> GString {
    code
}
