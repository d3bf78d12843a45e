//! Checking a text, with its problems in the form that the engine lists.

use godot::prelude::*;
use turmeric_engine_api::ScriptClass;
use turmeric_godot_host::language;

use crate::compiling::{self, Compiled, Problem};
use crate::editing::editor;

/// What the editor shows in place of the code of a warning that lies in another file.
pub const OTHER_FILE: &str = "elsewhere";

pub(crate) fn validate(source: &GString, path: &GString) -> VarDictionary {
    editor().validate(source, path).unwrap_or_else(|| {
        let name = language::name_for_path(&path.to_string());
        answer(&compiling::check(&name, &source.to_string()), path)
    })
}

/// What came of checking the text of the file at `path`.
pub fn answer(checked: &Compiled<ScriptClass>, path: &GString) -> VarDictionary {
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
    let is_here = problem.path == language::name_for_path(&edited.to_string());
    // The editor files errors by their path, but takes every warning to be the edited script's.
    let (Problem { path, message, .. }, code) = (problem, problem.code.unwrap_or_default());
    let (start, end, message, code) = match is_here || problem.is_error {
        true => (problem.start.line, problem.end.line, message.clone(), code),
        false => (1, 1, format!("{path}:{} ({code}): {message}", problem.start.line), OTHER_FILE),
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
        "string_code" => code,
    }
}
