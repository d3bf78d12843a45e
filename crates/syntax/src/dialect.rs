//! The lines at the top of a file that say how to read it.

use crate::{Diagnostic, FileId, Span, Token, TokenKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// S-expressions and curly-infix.
    #[default]
    Plain,
    /// Adds calls written as `f(a b)`.
    Neoteric,
    /// Adds lists made by indentation.
    Sweet,
}

const LANGUAGES: [(&str, Dialect); 5] = [
    ("turmeric", Dialect::Plain),
    ("turmeric/curly-infix", Dialect::Plain),
    ("turmeric/neoteric", Dialect::Neoteric),
    ("turmeric/sweet", Dialect::Sweet),
    ("sweet-exp", Dialect::Sweet),
];

/// The dialect that a file's name and directives choose.
pub(crate) fn choose(
    file: FileId,
    text: &str,
    path: &str,
    tokens: &[Token],
) -> Result<Dialect, Diagnostic> {
    let is_sweet = path.to_ascii_lowercase().ends_with(".tur.sweet");
    let mut dialect = if is_sweet { Dialect::Sweet } else { Dialect::Plain };
    let first_line = usize::from(tokens.first().is_some_and(|t| t.text(text).starts_with("#!")));
    let mut at_top = true;
    for (index, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Directive {
            at_top &= token.is_comment();
            continue;
        }
        let span = Span { file, start: token.start, end: token.end };
        let refuse = |message| Err(Diagnostic::error(span, message));
        let line = token.text(text).split(';').next().unwrap_or_default();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            _ if index < first_line => {}
            ["#lang", name] if index == first_line => match language(name, span)? {
                Dialect::Plain => {}
                chosen => dialect = if is_sweet { dialect } else { chosen },
            },
            ["#lang", _] => return refuse("`#lang` must be the first line, even before comments"),
            ["#lang", ..] => return refuse("`#lang` takes one name, such as `turmeric/sweet`"),
            ["#mode", "aot" | "interpreter"] if at_top => {}
            ["#mode", ..] if at_top => return refuse("`#mode` takes `aot` or `interpreter`"),
            ["#mode", ..] => return refuse("`#mode` must come before any code"),
            _ => return refuse("a `#!` line must be the first in its file"),
        }
    }
    Ok(dialect)
}

fn language(name: &str, span: Span) -> Result<Dialect, Diagnostic> {
    let found = LANGUAGES.iter().find(|(known, _)| *known == name);
    found.map(|(_, dialect)| *dialect).ok_or_else(|| {
        Diagnostic::error(span, format!("the language `{name}` is not supported"))
            .with_help("use `turmeric`, `turmeric/neoteric` or `turmeric/sweet`")
            .suggesting(name, LANGUAGES.map(|(known, _)| known))
    })
}
