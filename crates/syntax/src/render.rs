//! Shows a diagnostic as text, with the source line it points at.

use std::borrow::Cow;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::token::BYTE_ORDER_MARK;
use crate::{Diagnostic, Severity, SourceFile, SourceMap, Span};

/// A longer source line is cut down to the part around the fault.
const SHOWN_COLUMNS: usize = 160;

/// Messages quote the program, and a name or a form can be as large as a file.
const MAX_MESSAGE_BYTES: usize = 2000;

impl Diagnostic {
    /// Several lines without a last line break. `colour` adds terminal escapes.
    pub fn render(&self, files: &SourceMap, colour: bool) -> String {
        self.render_with(files, colour, &str::to_owned)
    }

    /// As [`Self::render`], showing each file under the name that `title` gives its path.
    pub fn render_with(
        &self,
        files: &SourceMap,
        colour: bool,
        title: &dyn Fn(&str) -> String,
    ) -> String {
        let excerpt = |span: Span, kind| {
            excerpt(files.get(span.file), span, kind).path(title(&files.get(span.file).path))
        };
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let heading = level.primary_title(shorten(&self.message));
        let mut main = heading.element(excerpt(self.span, AnnotationKind::Primary));
        if let Some(help) = &self.help {
            main = main.element(Level::HELP.message(shorten(help)));
        }
        let notes = self.notes.iter().map(|(span, note)| {
            Level::NOTE
                .secondary_title(shorten(note))
                .element(excerpt(*span, AnnotationKind::Context))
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

/// The first line of a span, with the span marked.
fn excerpt(file: &SourceFile, span: Span, kind: AnnotationKind) -> Snippet<'_, Annotation<'_>> {
    let start = file.text.floor_char_boundary(span.start as usize);
    let line = file.line(start as u32) as usize;
    let before = &file.text[file.line_starts()[line - 1] as usize..start];
    let before = before.trim_start_matches(BYTE_ORDER_MARK);
    let after = file.text[start..].lines().next().unwrap_or_default();
    let after = &after[..after.floor_char_boundary(SHOWN_COLUMNS * 8)];
    let length = (span.end as usize).saturating_sub(start).min(SHOWN_COLUMNS / 2);
    let marked = kind.span(before.len()..before.len() + after.floor_char_boundary(length));
    let snippet = Snippet::source(&file.text[start - before.len()..start + after.len()]);
    snippet.line_start(line).annotation(marked)
}
