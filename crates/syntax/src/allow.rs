//! Comments that switch a warning off at one spot: `; allow(unused-name)`.

use std::ops::Range;

use crate::{Diagnostic, Token, TokenKind, tokenize};

const MARK: &str = "allow(";

/// Whether some `allow(...)` in a text has a warning's code.
pub fn is_allowed(warning: &Diagnostic, text: &str) -> bool {
    allowed_codes(text).any(|code| has_code(warning, code))
}

fn has_code(warning: &Diagnostic, written: &str) -> bool {
    warning.code.is_some_and(|code| code == written.replace('_', "-"))
}

/// The codes in each `allow(a, b)` of a text.
fn allowed_codes(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split(MARK).skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    lists.flat_map(|list| list.split([',', ' '])).filter(|code| !code.is_empty())
}

/// Each code that a source text allows, with the bytes in which it does.
pub struct Allowances<'t>(Vec<(&'t str, Range<usize>)>);

impl<'t> Allowances<'t> {
    /// A comment after code covers its line. One on a line of its own covers the next line of code,
    /// and the whole of the form that starts there.
    pub fn read(text: &'t str) -> Self {
        let tokens = if text.contains(MARK) { tokenize(text) } else { vec![] };
        let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length);
        let mut found = vec![];
        for (index, comment) in tokens.iter().enumerate() {
            if !comment.is_comment() || !comment.text(text).contains(MARK) {
                continue;
            }
            let start = text[..comment.start as usize].rfind('\n').map_or(0, |at| at + 1);
            let follows_code = index > 0 && tokens[index - 1].end as usize > start;
            let end = if follows_code { None } else { end_of_datum(&tokens[index..]) };
            let covered = start..line_end(end.unwrap_or(comment.end) as usize);
            found.extend(allowed_codes(comment.text(text)).map(|code| (code, covered.clone())));
        }
        Self(found)
    }

    /// Whether a warning about this text is switched off.
    pub fn has(&self, warning: &Diagnostic) -> bool {
        let start = warning.span.start as usize;
        self.0.iter().any(|(code, covered)| covered.contains(&start) && has_code(warning, code))
    }
}

fn end_of_datum(tokens: &[Token]) -> Option<u32> {
    let mut depth = 0;
    let last = tokens.iter().filter(|token| !token.is_comment()).find(|token| {
        depth += match token.kind {
            TokenKind::Open(_) => 1,
            TokenKind::Close(_) => -1,
            _ => 0,
        };
        depth <= 0
    });
    last.map(|token| token.end)
}
