//! What is wrong with a program, as data. Terminals, editors and Godot each render it.

use crate::Span;

/// Messages quote the program, and a string or a form can be as large as a file.
const MAX_MESSAGE_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// An error that only passes on one which has been reported where it arose. It is never shown.
    Reported,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What a warning is called in the manual, and in a comment that allows it.
    pub code: Option<&'static str>,
    pub span: Span,
    /// The cause, in the script's own terms: lower case, no full stop.
    pub message: String,
    /// A likely fix.
    pub help: Option<String>,
    /// Other places that explain the fault.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: None,
            span,
            message: shorten(message),
            help: None,
            notes: vec![],
        }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, code: Some(code), ..Self::error(span, message) }
    }

    /// See [`Severity::Reported`].
    pub fn reported(span: Span) -> Self {
        Self { severity: Severity::Reported, ..Self::error(span, "an earlier error spoils this") }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(shorten(help)), ..self }
    }

    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, shorten(note)));
        self
    }

    /// Offers the candidate that `written` is probably a misspelling of, if there is one.
    pub fn suggesting<S: AsRef<str>>(
        self,
        written: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        match nearest(written, candidates) {
            Some(name) => self.with_help(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity != Severity::Warning
    }

    pub fn is_reported(&self) -> bool {
        self.severity == Severity::Reported
    }
}

/// Leaves out the middle of a long message, as the cause may be at either end.
fn shorten(message: impl Into<String>) -> String {
    let message = message.into();
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    let front = message.floor_char_boundary(MAX_MESSAGE_BYTES / 2);
    let back = message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 4);
    format!("{}...{}", &message[..front], &message[back..])
}

/// The candidate closest to `written`, if it is within one slip for every three characters.
pub fn nearest<S: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let allowed = (written.len() / 3).min(3);
    let folded = written.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| name.as_ref().len().abs_diff(written.len()) <= allowed)
        .filter(|name| name.as_ref() != written)
        .map(|name| (strsim::osa_distance(&folded, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| name)
}
