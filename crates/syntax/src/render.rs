//! Shows a diagnostic as text, with the source line it points at.

use std::borrow::Cow;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::token::BYTE_ORDER_MARK;
use crate::{Diagnostic, Severity, SourceMap, Span};

/// A longer source line is cut down to the part around the fault.
const SHOWN_COLUMNS: usize = 160;

/// Messages quote the program, and a name or a form can be as large as a file.
const MAX_MESSAGE_BYTES: usize = 2000;

impl Diagnostic {
    /// Several lines without a last line break. `colour` adds terminal escapes.
    pub fn render(&self, files: &SourceMap, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = Group::with_title(level.primary_title(shorten(&self.message)));
        let mut main = with_excerpt(title, files, self.span, AnnotationKind::Primary);
        if let Some(help) = &self.help {
            main = main.element(Level::HELP.message(shorten(help)));
        }
        let notes = self.notes.iter().map(|(span, note)| {
            let title = Group::with_title(Level::NOTE.secondary_title(shorten(note)));
            with_excerpt(title, files, *span, AnnotationKind::Context)
        });
        let report: Vec<Group> = [main].into_iter().chain(notes).collect();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(SHOWN_COLUMNS).render(&report)
    }
}

fn shorten(message: &str) -> Cow<'_, str> {
    match message.floor_char_boundary(MAX_MESSAGE_BYTES) {
        end if end < message.len() => format!("{}...", &message[..end]).into(),
        _ => message.into(),
    }
}

/// Adds the place of a span and its first line.
fn with_excerpt<'a>(
    group: Group<'a>,
    files: &'a SourceMap,
    span: Span,
    kind: AnnotationKind,
) -> Group<'a> {
    let file = files.get(span.file);
    let start = file.text.floor_char_boundary(span.start as usize);
    let line = file.line(start as u32) as usize;
    let before = &file.text[file.line_starts()[line - 1] as usize..start];
    let before = before.trim_start_matches(BYTE_ORDER_MARK);
    let after = file.text[start..].lines().next().unwrap_or_default();
    let after = &after[..after.floor_char_boundary(SHOWN_COLUMNS * 8)];
    let length = (span.end as usize).saturating_sub(start).min(SHOWN_COLUMNS / 2);
    let marked = kind.span(before.len()..before.len() + after.floor_char_boundary(length));
    let snippet = Snippet::source(&file.text[start - before.len()..start + after.len()]);
    group.element(snippet.path(file.path.as_str()).line_start(line).annotation(marked))
}
