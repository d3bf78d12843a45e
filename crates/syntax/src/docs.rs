//! Documentation comments.

use crate::Span;
use crate::token::BYTE_ORDER_MARK;

/// The text of the `;;;` lines directly above a form, without their marks.
///
/// The form must be the first on its line, though brackets may open before it.
pub fn doc_comment(text: &str, span: Span) -> Option<String> {
    let before = text.get(..span.start as usize)?.trim_end_matches([' ', '\t', '(', '[']);
    let mut lines = vec![];
    for line in before.strip_suffix('\n')?.rsplit('\n') {
        let Some((code, comment)) = line.split_once(";;;") else { break };
        let code = code.trim_start_matches(BYTE_ORDER_MARK).trim();
        // The first comment in a list may stand just after its bracket.
        if code.is_empty() || code.ends_with(['(', '[']) {
            let comment = comment.trim_start_matches(';').trim_end();
            lines.push(comment.strip_prefix(' ').unwrap_or(comment));
        }
        if !code.is_empty() {
            break;
        }
    }
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|doc| !doc.is_empty())
}
