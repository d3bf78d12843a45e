//! What colour each part of a text takes. Only the tokens are looked at, so it can run on each key.

use std::ops::Range;

use turmeric_engine_api::{Api, VariantType, api};
use turmeric_syntax::{Bracket, Token, TokenKind, tokenize};

use crate::forms::{PRIMITIVE_TYPES, RESERVED_WORDS, usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Comment,
    DocComment,
    String,
    Number,
    /// A special form or a reserved word.
    Reserved,
    ControlFlow,
    /// `:name`.
    Keyword,
    /// `^mut`, `#lang` and the like.
    Mark,
    /// A primitive, or one of the engine's value types.
    BuiltinType,
    EngineClass,
    /// Any other capitalised name.
    UserType,
    /// The name that a `defn` or a macro defines.
    Definition,
    Call,
    /// `.name`, alone or in a path.
    Member,
    /// `$A/B` or `%Unique`.
    NodePath,
    Punctuation,
    Name,
}

const CONTROL_FLOW: [&str; 15] = [
    "if",
    "when",
    "unless",
    "cond",
    "case",
    "match",
    "else",
    "while",
    "for-each",
    "for-range",
    "break",
    "continue",
    "return",
    "await",
    "yield",
];

/// Every token of a text, in order. A dotted path comes in several parts.
pub fn highlight(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let mut parts = vec![];
    let mut previous: Option<Token> = None;
    for token in tokenize(text) {
        let word = token.text(text);
        let before = previous.replace(token).map_or("", |previous| previous.text(text));
        let colour = match token.kind {
            TokenKind::LineComment if word.starts_with(";;;") => Highlight::DocComment,
            TokenKind::LineComment | TokenKind::BlockComment | TokenKind::Discard => {
                Highlight::Comment
            }
            TokenKind::Unclosed if word.starts_with("#|") => Highlight::Comment,
            TokenKind::String if word.starts_with(['$', '%']) => Highlight::NodePath,
            TokenKind::String | TokenKind::RawString | TokenKind::InlineC => Highlight::String,
            TokenKind::Char | TokenKind::Unclosed => Highlight::String,
            TokenKind::Number => Highlight::Number,
            TokenKind::Keyword if PRIMITIVE_TYPES.contains(&&word[1..]) => Highlight::BuiltinType,
            TokenKind::Keyword => Highlight::Keyword,
            TokenKind::Directive => Highlight::Mark,
            TokenKind::Open(Bracket::Curly) if word.len() > 1 => Highlight::Mark,
            TokenKind::Symbol => {
                symbol(word, token.start as usize, before, &mut parts);
                continue;
            }
            _ => Highlight::Punctuation,
        };
        parts.push((token.range(), colour));
    }
    parts
}

/// `before` is the text of the token before it.
fn symbol(word: &str, start: usize, before: &str, parts: &mut Vec<(Range<usize>, Highlight)>) {
    let is_head = before == "(";
    // The dots of `$../Sibling` and `+.` do not start members.
    let starts_member =
        |at: &usize| word[at + 1..].starts_with(|c: char| c.is_alphabetic() || c == '_');
    let members =
        word.match_indices('.').map(|(at, _)| at).find(starts_member).unwrap_or(word.len());
    let is_qualified = word.starts_with(char::is_uppercase);
    let end = word[..members].find('/').filter(|_| is_qualified).unwrap_or(members);
    if end > 0 {
        let colour = name(&word[..end], is_head && end == word.len(), before);
        parts.push((start..start + end, colour));
    }
    if end < word.len() {
        parts.push((
            start + end..start + word.len(),
            if is_head { Highlight::Call } else { Highlight::Member },
        ));
    }
}

fn name(word: &str, is_head: bool, before: &str) -> Highlight {
    match word {
        _ if word.starts_with(['$', '%']) && word.len() > 1 => Highlight::NodePath,
        _ if word.starts_with('^') => Highlight::Mark,
        _ if matches!(before, "defn" | "defmacro" | "defmacro*") => Highlight::Definition,
        _ if CONTROL_FLOW.contains(&word) => Highlight::ControlFlow,
        _ if RESERVED_WORDS.contains(&word) || is_head && usage(word).is_some() => {
            Highlight::Reserved
        }
        _ if PRIMITIVE_TYPES.contains(&word) => Highlight::BuiltinType,
        _ if word.starts_with(char::is_uppercase) => match Api::of(api::NEWEST).class(word) {
            Some(_) => Highlight::EngineClass,
            None if VariantType::from_name(word).is_some() => Highlight::BuiltinType,
            None if word.len() > 1 && !word.contains(char::is_lowercase) => Highlight::Name,
            None => Highlight::UserType,
        },
        _ if is_head => Highlight::Call,
        _ => Highlight::Name,
    }
}
