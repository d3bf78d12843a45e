//! Puts a question about the edited text to `turmeric_ide`.

use godot::prelude::*;
use turmeric_compiler::Outcome;
use turmeric_extension::compiling;
use turmeric_godot_host::language;
use turmeric_ide::Document;

use crate::project::with_survey;

/// Marks the caret in a text that the editor asks about.
pub(super) const CARET: char = '\u{ffff}';

/// A text without its caret, and where that was: at the end if there was none.
pub(super) fn take_caret(code: &GString) -> (String, usize) {
    let code = code.to_string();
    (code.replacen(CARET, "", 1), code.find(CARET).unwrap_or(code.len()))
}

/// Gives nothing if the compiler fails.
pub(super) fn ask<T>(
    path: &GString,
    text: &str,
    question: impl FnOnce(&mut Document) -> T,
) -> Option<T> {
    let path = &language::name_for_path(&path.to_string());
    let answer = with_survey(|survey| {
        compiling::with_compiler(path, |compiler, sources| Outcome {
            value: Some(question(&mut Document { compiler, sources, survey, path, text })),
            diagnostics: vec![],
        })
    });
    answer.value
}
