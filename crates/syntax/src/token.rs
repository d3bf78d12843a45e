//! Splits text into tokens. Only whitespace lies between them, so nothing of the source is lost.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

impl Bracket {
    pub fn closer(self) -> &'static str {
        match self {
            Self::Round => ")",
            Self::Square => "]",
            Self::Curly => "}",
        }
    }

    fn opened_by(byte: u8) -> Option<Self> {
        match byte {
            b'(' => Some(Self::Round),
            b'[' => Some(Self::Square),
            b'{' => Some(Self::Curly),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// `;` to the end of the line, without the line break.
    LineComment,
    BlockComment,
    /// A whole `#lang`, `#mode` or `#!` line.
    Directive,
    /// A bracket with any tag before it, as in `#map{`.
    Open(Bracket),
    Close(Bracket),
    /// `'`, `` ` ``, `~`, `~@`, `@` or `&`, which wraps the next datum.
    Prefix,
    /// `#;`, `#reads` or `#writes`, which drops the next datum.
    Discard,
    /// The colon that makes the next datum an annotation.
    Colon,
    /// A backslash that joins two lines of a sweet-expression.
    Continuation,
    /// Two backslashes, which make a sweet-expression's line a `do`.
    Group,
    Symbol,
    Keyword,
    Number,
    Char,
    /// A string with any mark before it: `#s`, `$` or `%`.
    String,
    /// `#dedent""" ... """`.
    RawString,
    InlineC,
    /// A string, block comment or block of C without its end.
    Unclosed,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.range()]
    }

    pub fn is_comment(self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }
}

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";
pub(crate) const RAW_OPENER: &str = "#dedent\"\"\"";
pub(crate) const RAW_CLOSER: &str = "\"\"\"";
const C_FENCE: &str = "```";

/// Whether a character can stand in a symbol after the first.
pub fn is_symbol_char(c: char) -> bool {
    match c.is_ascii() {
        true => SYMBOL_BYTES[c as usize],
        false => matches!(c, '∀' | '∃') || c.is_alphanumeric(),
    }
}

/// The answer for each byte that is a character by itself.
const SYMBOL_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'+' | b'-' | b'*' | b'/' | b'=' | b'<' | b'>' | b'!' | b'?')
            || matches!(byte, b'_' | b'$' | b'&' | b'.' | b'^' | b'|' | b'%' | b'#' | b'\'');
        byte += 1;
    }
    table
};

/// Every token of a text, in order.
pub fn tokenize(text: &str) -> Vec<Token> {
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut tokens = Vec::with_capacity(text.len() / 3);
    tokens.extend(Lexer { text, at: start });
    if let Some(index) = string_missing_its_quote(text, &tokens) {
        let mut lexer = Lexer { text, at: tokens[index].start as usize };
        lexer.skip_line();
        tokens[index] = Token { kind: TokenKind::Unclosed, end: lexer.at as u32, ..tokens[index] };
        tokens.truncate(index + 1);
        tokens.extend(lexer);
    }
    tokens
}

/// One missing quote turns every later string inside out, so the string that reaches the end of
/// the text is rarely the culprit. The first that spans lines and runs into a word usually is.
fn string_missing_its_quote(text: &str, tokens: &[Token]) -> Option<usize> {
    let last = tokens.last().filter(|last| last.kind == TokenKind::Unclosed)?.text(text);
    if !last.trim_start_matches(['#', 's', '$', '%']).starts_with('"') {
        return None;
    }
    let runs_into_word = |token: &Token| {
        token.kind == TokenKind::String
            && token.text(text).contains('\n')
            && !text[token.end as usize..].starts_with([' ', '\r', '\n', ')', ']', '}'])
    };
    Some(tokens.iter().position(runs_into_word).unwrap_or(tokens.len() - 1))
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while is_blank(self.peek(0)?) {
            self.at += 1;
        }
        let start = self.at as u32;
        let kind = self.token();
        Some(Token { kind, start, end: self.at as u32 })
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b',')
}

impl<'a> Lexer<'a> {
    fn peek(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, bytes: usize, kind: TokenKind) -> TokenKind {
        self.at += bytes;
        kind
    }

    fn skip_char(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    fn skip_symbol(&mut self) {
        let bytes = &self.text.as_bytes()[self.at..];
        self.at += bytes.iter().take_while(|&&byte| SYMBOL_BYTES[usize::from(byte)]).count();
        if self.peek(0).is_some_and(|byte| !byte.is_ascii()) {
            let rest = self.rest();
            self.at += rest.find(|c| !is_symbol_char(c)).unwrap_or(rest.len());
        }
    }

    fn skip_line(&mut self) {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && !matches!(bytes[self.at], b'\n' | b'\r') {
            self.at += 1;
        }
    }

    fn token(&mut self) -> TokenKind {
        use TokenKind::*;
        match self.text.as_bytes()[self.at..] {
            [b'(', ..] => self.take(1, Open(Bracket::Round)),
            [b'[', ..] => self.take(1, Open(Bracket::Square)),
            [b'{', ..] => self.take(1, Open(Bracket::Curly)),
            [b')', ..] => self.take(1, Close(Bracket::Round)),
            [b']', ..] => self.take(1, Close(Bracket::Square)),
            [b'}', ..] => self.take(1, Close(Bracket::Curly)),
            [b';', ..] => {
                self.skip_line();
                LineComment
            }
            [b'"', ..] => self.string(1),
            [b'$' | b'%', b'"', ..] => self.string(2),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(),
            [b':', b':', ..] => self.take(2, Symbol),
            [b':', b'#', ..] => self.take(1, Colon),
            [b':', ..] => {
                self.at += 1;
                let name = self.at;
                self.skip_symbol();
                if self.at == name { Colon } else { Keyword }
            }
            [b'#', ..] => self.dispatch(),
            [b'`', b'`', b'`', ..] => self.fenced(C_FENCE, C_FENCE, InlineC),
            [b'@', b'{', ..] => self.take(2, Open(Bracket::Curly)),
            [b'~', b'@', ..] => self.take(2, Prefix),
            [b'\'' | b'`' | b'~' | b'@', ..] => self.take(1, Prefix),
            [b'&', next, ..] if self.is_borrow(next) => self.take(1, Prefix),
            [b'\\', b'\\', ..] => self.take(2, Group),
            [b'\\', b'\n' | b'\r', ..] => self.take(1, Continuation),
            _ if self.rest().starts_with(is_symbol_char) => {
                self.skip_symbol();
                Symbol
            }
            _ => {
                self.skip_char();
                Unknown
            }
        }
    }

    /// `&mut` is left as a symbol, as only the reader knows whether it heads a list.
    fn is_borrow(&self, next: u8) -> bool {
        let is_mut =
            self.rest().strip_prefix("&mut").is_some_and(|s| !s.starts_with(is_symbol_char));
        !is_mut && !is_blank(next) && !matches!(next, b')' | b']' | b'}' | b';' | b'&')
    }

    /// Takes more than a valid number can hold, so that `12px` is one fault and not two data.
    fn number(&mut self) -> TokenKind {
        let is_hex = matches!(self.rest().trim_start_matches('-').as_bytes(), [_, b'x' | b'X', ..]);
        self.at += 1;
        loop {
            match self.text.as_bytes()[self.at..] {
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if !is_hex => self.at += 3,
                [b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.', ..] => self.at += 1,
                _ => return TokenKind::Number,
            }
        }
    }

    fn string(&mut self, opener: usize) -> TokenKind {
        self.at += opener;
        while let Some(byte) = self.peek(0) {
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == b'"' {
                return TokenKind::String;
            }
        }
        self.unclosed()
    }

    fn fenced(&mut self, opener: &str, closer: &str, kind: TokenKind) -> TokenKind {
        self.at += opener.len();
        match self.rest().find(closer) {
            Some(length) => self.take(length + closer.len(), kind),
            None => self.unclosed(),
        }
    }

    fn block_comment(&mut self) -> TokenKind {
        let mut depth = 0;
        loop {
            match self.text.as_bytes()[self.at..] {
                [b'#', b'|', ..] => (depth, self.at) = (depth + 1, self.at + 2),
                [b'|', b'#', ..] if depth == 1 => return self.take(2, TokenKind::BlockComment),
                [b'|', b'#', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                [] => return self.unclosed(),
                _ => self.at += 1,
            }
        }
    }

    fn unclosed(&mut self) -> TokenKind {
        self.at = self.text.len();
        TokenKind::Unclosed
    }

    /// A token that starts with `#`.
    fn dispatch(&mut self) -> TokenKind {
        use TokenKind::*;
        match self.text.as_bytes()[self.at + 1..] {
            [b'|', ..] => self.block_comment(),
            [b';', ..] => self.take(2, Discard),
            [b's', b'"', ..] => self.string(3),
            [b'\\', ..] => {
                self.at += 2;
                self.skip_char();
                self.skip_symbol();
                Char
            }
            // A comment as GDScript writes it is one fault, and not one for each word.
            [b' ', ..] => {
                self.skip_line();
                Unknown
            }
            [b'!', ..] => {
                self.skip_line();
                Directive
            }
            _ if self.rest().starts_with(RAW_OPENER) => {
                self.fenced(RAW_OPENER, RAW_CLOSER, RawString)
            }
            _ => {
                let start = self.at;
                self.skip_symbol();
                match (&self.text[start..self.at], self.peek(0).and_then(Bracket::opened_by)) {
                    ("#reads" | "#writes", _) => Discard,
                    (_, Some(bracket)) => self.take(1, Open(bracket)),
                    ("#lang" | "#mode", _) => {
                        self.skip_line();
                        Directive
                    }
                    _ => Unknown,
                }
            }
        }
    }
}
