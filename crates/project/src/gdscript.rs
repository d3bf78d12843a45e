//! What a GDScript file says of itself: its `class_name`, and what it extends.

use turmeric_engine_api::{Base, ScriptHeader};

use crate::paths;

/// Both declarations come before the first of these.
const MEMBERS: [&str; 7] = ["class", "const", "enum", "func", "signal", "static", "var"];

#[derive(Clone, Copy, PartialEq)]
enum Token<'t> {
    Word(&'t str),
    /// Without its quotes.
    Text(&'t str),
    Mark(char),
}

/// The base of one that extends an inner class is `Object`, which is all that is sure of it.
pub fn header(path: &str, text: &str) -> ScriptHeader {
    let is_member = |token: &Token| matches!(token, Token::Word(word) if MEMBERS.contains(word));
    let tokens: Vec<Token> = tokens(text).take_while(|token| !is_member(token)).collect();
    let after = |keyword| {
        let start = tokens.iter().position(|&token| token == Token::Word(keyword));
        start.map_or(&[][..], |start| &tokens[start + 1..])
    };
    let global_name = match after("class_name") {
        [Token::Word(name), ..] => Some((*name).to_owned()),
        _ => None,
    };
    let base = match after("extends") {
        [_, Token::Mark('.'), ..] => Some(Base::Class("Object".to_owned())),
        [Token::Word(class), ..] => Some(Base::Class((*class).to_owned())),
        [Token::Text(location), ..] => Some(Base::Path(paths::named_from(path, location))),
        _ => None,
    };
    ScriptHeader { global_name, base, ..ScriptHeader::default() }
}

fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    std::iter::from_fn(move || {
        loop {
            // A backslash continues a line.
            rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\\');
            let Some(comment) = rest.strip_prefix('#') else { break };
            rest = comment.split_once('\n')?.1;
        }
        let first = rest.chars().next()?;
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
        let (token, length) = if let Some(quote) = quote {
            let inner = &rest[quote.len()..];
            let end = crate::text_format::closing_quote(inner, quote)?;
            (Token::Text(&inner[..end]), end + 2 * quote.len())
        } else if is_in_word(first) {
            let end = rest.find(|it| !is_in_word(it)).unwrap_or(rest.len());
            (Token::Word(&rest[..end]), end)
        } else {
            (Token::Mark(first), first.len_utf8())
        };
        rest = &rest[length..];
        Some(token)
    })
}
