//! Shows a diagnostic as text, with the source line it points at.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::token::BYTE_ORDER_MARK;
use crate::{Diagnostic, Severity, SourceFile, SourceMap, Span};

/// A longer source line is cut down to the part around the fault.
const SHOWN_COLUMNS: usize = 160;

/// How much on either side of the fault the renderer is given, as it takes time for each byte.
const CONTEXT_BYTES: usize = SHOWN_COLUMNS * 8;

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
            excerpt(files.get(span.file), title(&files.get(span.file).path), span, kind)
        };
        let level = match self.severity {
            Severity::Error | Severity::Reported => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let heading = level.primary_title(&self.message);
        let heading = if let Some(code) = self.code { heading.id(code) } else { heading };
        let mut main = heading.elements(excerpt(self.span, AnnotationKind::Primary));
        if let Some(help) = &self.help {
            main = main.element(Level::HELP.message(help));
        }
        let notes = self.notes.iter().map(|(span, note)| {
            Level::NOTE.secondary_title(note).elements(excerpt(*span, AnnotationKind::Context))
        });
        let report: Vec<Group> = [main].into_iter().chain(notes).collect();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(SHOWN_COLUMNS).render(&report)
    }
}

/// The first line of a span, with the span marked.
fn excerpt(file: &SourceFile, title: String, span: Span, kind: AnnotationKind) -> Vec<Element<'_>> {
    let start = file.text.floor_char_boundary(span.start as usize);
    let line = file.line(start as u32) as usize;
    let whole = &file.text[file.line_starts()[line - 1] as usize..start];
    let whole = whole.trim_start_matches(BYTE_ORDER_MARK);
    let before = &whole[whole.ceil_char_boundary(whole.len().saturating_sub(CONTEXT_BYTES))..];
    let after = &file.text[start..file.text.floor_char_boundary(start + CONTEXT_BYTES)];
    let after = after.lines().next().unwrap_or_default();
    let length = (span.end as usize).saturating_sub(start).min(SHOWN_COLUMNS / 2);
    let marked = kind.span(before.len()..before.len() + after.floor_char_boundary(length));
    let snippet = Snippet::source(&file.text[start - before.len()..start + after.len()]);
    let snippet = snippet.line_start(line).annotation(marked);
    if before.len() == whole.len() {
        return vec![snippet.path(title).into()];
    }
    let column = file.position(start as u32).column as usize;
    vec![Origin::path(title).line(line).char_column(column).into(), snippet.into()]
}
