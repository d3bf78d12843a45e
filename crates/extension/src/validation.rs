//! Checking a text, with its problems in the form that the engine lists.

use godot::prelude::*;
use turmeric_godot_host::language;

use crate::compiling::{self, Problem};

pub fn validate(source: &GString, path: &GString) -> VarDictionary {
    let text = source.to_string();
    let checked = compiling::check(&language::name_for_path(&path.to_string()), &text);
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
