//! Paths and UIDs that lead to no file.

use turmeric_project::paths;
use turmeric_syntax::{Diagnostic, Span, nearest};

use crate::classes::Classes;
use crate::codes::{LETTER_CASE, MISSING_FILE};

const GUESS: &str = "did you mean";

/// Whether a fault is nearly the name of a file that is there, and so cannot be meant as optional.
pub(crate) fn is_slip(fault: &Diagnostic) -> bool {
    fault.code == Some(LETTER_CASE) || fault.help.iter().any(|help| help.starts_with(GUESS))
}

/// What is wrong with a `res://` path or a UID that must lead to a file.
pub(crate) fn fault(classes: &mut Classes, location: &str, span: Span) -> Option<Diagnostic> {
    let survey = classes.survey;
    if paths::is_uid(location) {
        let is_known = survey.path_at(location).is_some_and(|path| survey.has_file(&path));
        let warning =
            Diagnostic::warning(MISSING_FILE, span, format!("no file has the UID `{location}`"));
        let help = "right-click the file in the FileSystem dock, and choose Copy UID";
        return (!is_known && !survey.may_hide_uids()).then(|| warning.with_help(help));
    }
    let path = paths::named_from("res://x", location.strip_prefix("res://")?.split("::").next()?);
    // Importing makes these, so a fresh checkout lacks them.
    let is_made = path.starts_with("res://.godot") || paths::extension(&path) == "translation";
    if is_made || !path.starts_with("res://") || survey.has_file(&path) {
        return None;
    }
    if let Some(real) = survey.respelt(&path) {
        let message = format!("the file is `{real}`, and an exported game minds letter case");
        return Some(
            Diagnostic::warning(LETTER_CASE, span, message).with_help(format!("write `{real}`")),
        );
    }
    let file_name = |path: &'_ str| path.rsplit('/').next().map(str::to_lowercase);
    let extension = paths::extension(&path);
    let count = if classes.may_search() { usize::MAX } else { 0 };
    let alike = || survey.paths().take(count).filter(|other| paths::extension(other) == extension);
    let meant = alike()
        .find(|other| file_name(other) == file_name(&path))
        .or_else(|| nearest(&path, alike()));
    let help = meant
        .map_or("correct the path, or put the file there".into(), |it| format!("{GUESS} `{it}`?"));
    Some(
        Diagnostic::warning(MISSING_FILE, span, format!("there is no file `{path}`"))
            .with_help(help),
    )
}
