//! Documentation comments.

use crate::Span;
use crate::token::BYTE_ORDER_MARK;

/// The text of the `;;;` lines directly above a form, without their marks.
///
/// The form must be the first on its line, though brackets may open before it.
pub fn doc_comment(text: &str, span: Span) -> Option<String> {
    let before = text.get(..span.start as usize)?.trim_end_matches([' ', '\t', '(', '[']);
    let mut lines: Vec<&str> = (before.strip_suffix('\n')?.rsplit('\n'))
        .map_while(|line| line.trim_start_matches(BYTE_ORDER_MARK).trim().strip_prefix(";;;"))
        .map(|line| line.trim_start_matches(';'))
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|doc| !doc.is_empty())
}
