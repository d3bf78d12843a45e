//! Follows the open brackets of a text, to say how its next line is indented.

use super::Word;
use crate::{Dialect, TokenKind};

const STEP: usize = 2;

/// Nothing is indented further, so that one long line cannot make every later line long.
const MAX_INDENT: usize = 240;

/// Forms whose arguments are a body, besides those that start with `def` or `with-`.
const BODY_FORMS: [&str; 29] = [
    "as->",
    "async",
    "binding",
    "cloneable-reset",
    "fn",
    "for",
    "for-each",
    "for-range",
    "gen",
    "handler",
    "if",
    "let",
    "let*",
    "letrec",
    "open",
    "reset",
    "unless",
    "unsafe",
    "when",
    "while",
    "with",
    "λ",
    "case",
    "match",
    "handle",
    "handle-shallow",
    "try-with",
    "do-m",
    "defer",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Elements line up under the first.
    Data,
    /// Arguments line up under the first, unless the author hung them as a body.
    Call,
    Body,
}

struct Level<'a> {
    style: Style,
    head: &'a str,
    /// The columns of the bracket and of the place after it.
    column: usize,
    inner: usize,
    /// The column of the first argument, if it shares the head's line.
    argument: Option<usize>,
    /// Where the author had the bracket and that argument.
    written: (usize, usize),
    elements: usize,
    has_wrapped: bool,
    /// In a form of flat pairs, how many elements are still to come before the next pair.
    rest_of_pair: usize,
    /// The last element began with a prefix, and its datum has not come.
    awaits_datum: bool,
    last: Option<TokenKind>,
}

pub(super) struct Nesting<'a> {
    dialect: Dialect,
    levels: Vec<Level<'a>>,
    /// The column of a word that a touching bracket would make a callee.
    callee: Option<usize>,
}

impl<'a> Nesting<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, levels: vec![], callee: None }
    }

    pub fn is_top_level(&self) -> bool {
        self.levels.is_empty()
    }

    /// The indentation of a line that starts now. `written` is what the author gave it.
    pub fn start_line(&mut self, written: Option<usize>) -> usize {
        let Some(level) = self.levels.last_mut() else { return 0 };
        if level.style == Style::Call && level.argument.is_some() && !level.has_wrapped {
            let (bracket, argument) = level.written;
            if written.is_some_and(|written| bracket < written && written < argument) {
                level.style = Style::Body;
            }
        }
        level.has_wrapped |= written.is_some() || level.argument.is_none();
        let base = match (level.style, level.argument) {
            (Style::Data, _) => level.inner,
            (Style::Call, _) if level.elements == 0 => level.inner,
            (Style::Call, Some(argument)) if argument <= MAX_INDENT => argument,
            _ => level.column + STEP,
        };
        (base + if level.rest_of_pair > 0 { STEP } else { 0 }).min(MAX_INDENT)
    }

    /// Takes note of a word that now stands at `column`.
    pub fn pass(&mut self, word: &Word<'a>, column: usize) {
        let is_bracket = matches!(word.text, "(" | "[" | "{");
        let callee = self.callee.take().filter(|_| is_bracket && word.gap.is_empty());
        match word.token.kind {
            _ if word.token.is_comment() => return,
            TokenKind::Close(_) => {
                let closed = self.levels.pop();
                self.callee = closed.filter(|level| level.head == "(").map(|level| level.column);
                return;
            }
            TokenKind::Symbol if self.dialect != Dialect::Plain => self.callee = Some(column),
            _ => {}
        }
        let mut style = if word.text == "(" { Style::Call } else { Style::Data };
        if let Some(parent) = self.levels.last_mut().filter(|_| callee.is_none()) {
            style = parent.style_of_child().filter(|_| style == Style::Call).unwrap_or(style);
            parent.add(word, column);
        }
        if matches!(word.token.kind, TokenKind::Open(_)) {
            self.levels.push(Level {
                style: if callee.is_some() { Style::Call } else { style },
                // A neoteric call's head is outside its bracket, so the first element is an argument.
                head: if callee.is_some() { "(" } else { "" },
                column: callee.unwrap_or(column),
                inner: column + word.text.chars().count(),
                argument: None,
                written: (word.column, word.column),
                elements: usize::from(callee.is_some()),
                has_wrapped: false,
                rest_of_pair: 0,
                awaits_datum: false,
                last: None,
            });
        }
    }
}

impl<'a> Level<'a> {
    /// Some lists look like calls, and are methods or tables.
    fn style_of_child(&self) -> Option<Style> {
        match self.head {
            "defclass" | "definstance" => Some(Style::Body),
            "defgodot-script" if self.last == Some(TokenKind::Keyword) => Some(Style::Data),
            _ => None,
        }
    }

    fn add(&mut self, word: &Word<'a>, column: usize) {
        use TokenKind::*;
        let kind = word.token.kind;
        self.last = Some(kind);
        let is_prefix = matches!(kind, Prefix | Colon | Discard);
        if std::mem::replace(&mut self.awaits_datum, is_prefix) {
            return;
        }
        match self.elements {
            0 if self.style == Style::Data => {}
            0 if kind == Symbol => {
                self.head = word.text.trim_start_matches("std/");
                let is_definer = self.head.starts_with("def") && self.head != "default-of";
                if is_definer || self.head.starts_with("with-") || BODY_FORMS.contains(&self.head) {
                    self.style = Style::Body;
                }
            }
            0 if kind == Prefix => {}
            0 => self.style = Style::Data,
            1 if !self.has_wrapped => (self.argument, self.written.1) = (Some(column), word.column),
            _ => {}
        }
        let is_mark = matches!(word.text, "^non-exhaustive" | "#{" | "#fx{");
        if kind == Discard || self.elements > 0 && is_mark {
            return;
        }
        let first_pair = match self.head {
            "cond" => 1,
            "case" | "match" | "handle" | "handle-shallow" | "try-with" => 2,
            _ => usize::MAX,
        };
        self.rest_of_pair = match self.rest_of_pair {
            _ if self.elements < first_pair => 0,
            0 => 1,
            1 if self.head == "match" && word.text == "when" => 2,
            rest => rest - 1,
        };
        self.elements += 1;
    }
}
