//! Finds the lines whose indentation says that they belong to another form than their brackets do.

use crate::brackets::indentation;
use crate::{Bracket, Diagnostic, FileId, Span, Token, TokenKind, tokenize};

/// Forms that end in a body, so that a deeper line after one was surely meant for it.
pub const BODIES: [&str; 19] = [
    "defgodot-script",
    "defn",
    "defmacro",
    "definstance",
    "fn",
    "let",
    "let*",
    "letrec",
    "do",
    "if",
    "when",
    "unless",
    "cond",
    "case",
    "match",
    "while",
    "for-each",
    "for-range",
    "defer",
];

/// Forms that may hold a whole file, which people therefore leave unindented.
const WRAPPERS: [&str; 3] = ["defmodule", "defgodot-script", "do"];

/// Forms in which a result is indented under its test.
const CLAUSES: [&str; 6] = ["cond", "case", "match", "handle", "handle-shallow", "try-with"];

#[derive(Clone, Copy)]
struct List<'t> {
    opener: Token,
    head: &'t str,
    line: usize,
    /// The indentation of that line, and the column of the bracket.
    indent: usize,
    column: usize,
    has_indented_line: bool,
}

enum Slip<'t> {
    /// A line follows a list, and is indented as a part of it.
    ClosedEarly {
        list: List<'t>,
        closer: Token,
        next: Token,
        /// No style of layout accounts for it.
        is_sure: bool,
    },
    /// A line is inside a list, and is indented as what follows it.
    LeftOpen { list: List<'t>, next: Token },
}

fn slips<'t>(text: &'t str, tokens: &[Token]) -> Vec<Slip<'t>> {
    let (mut slips, mut open) = (vec![], Vec::<List>::new());
    // The list that the last token closed, that token, and whether the list is of several lines.
    let mut closed: Option<(List, Token, bool)> = None;
    let (mut line, mut indent, mut line_start, mut last_end) = (0, 0, None, 0);
    for (index, &token) in tokens.iter().enumerate() {
        let new_line = indentation(&text[last_end..token.start as usize]);
        last_end = token.end as usize;
        if let Some(width) = new_line {
            (line, indent, line_start) = (line + 1, width, Some(token.start));
        }
        let column = indent + (token.start - *line_start.get_or_insert(token.start)) as usize;
        if token.is_comment() {
            continue;
        }
        if let TokenKind::Close(_) = token.kind {
            closed = open.pop().map(|list| (list, token, list.line != line));
            continue;
        }
        if let Some((list, closer, is_tall)) = closed.take().filter(|_| new_line.is_some())
            && indent >= list.column + 2
        {
            let is_in_pairs = open.last().is_some_and(|parent| {
                CLAUSES.contains(&parent.head)
                    || parent.opener.kind != TokenKind::Open(Bracket::Round)
            });
            let is_sure = list.column == list.indent
                && !is_in_pairs
                && (is_tall || BODIES.contains(&list.head));
            slips.push(Slip::ClosedEarly { list, closer, next: token, is_sure });
        }
        // Of the lists that are open on one line, the first sets how the next line is indented.
        let same_line =
            open.iter().rev().take_while(|list| Some(list.line) == open.last().map(|it| it.line));
        let first =
            open.len() - same_line.take(if new_line.is_some() { open.len() } else { 0 }).count();
        if let Some(list) = open.get_mut(first) {
            let next = tokens.get(index + 1).map_or("", |next| next.text(text));
            let is_flat = list.head == "defgodot-script" && list.indent == 0
                || !list.has_indented_line
                    && (WRAPPERS.contains(&list.head) && (first == 0 || list.indent == 0)
                        || list.head.starts_with("->")
                        || list.head.starts_with("for-") && next == list.head);
            let is_call = |token: Token| token.kind == TokenKind::Open(Bracket::Round);
            if indent > list.indent {
                list.has_indented_line = true;
            } else if !is_flat && is_call(list.opener) && is_call(token) {
                slips.push(Slip::LeftOpen { list: *list, next: token });
            }
        }
        if let TokenKind::Open(_) = token.kind {
            let head = tokens.get(index + 1).filter(|next| next.kind == TokenKind::Symbol);
            let head = head.map_or("", |head| head.text(text));
            open.push(List { opener: token, head, line, indent, column, has_indented_line: false });
        }
    }
    slips
}

fn span(file: FileId, token: Token) -> Span {
    Span { file, start: token.start, end: token.end }
}

impl List<'_> {
    fn title(&self) -> String {
        if self.head.is_empty() { "list".into() } else { format!("`{}`", self.head) }
    }
}

/// The closer that is most likely one too many, among tokens that end in one with nothing to close.
pub(crate) fn extra_closer(
    file: FileId,
    text: &str,
    tokens: &[Token],
) -> Option<(Token, Diagnostic)> {
    let early = slips(text, tokens).into_iter().filter_map(|slip| match slip {
        Slip::ClosedEarly { list, closer, next, is_sure } => Some((list, closer, next, is_sure)),
        Slip::LeftOpen { .. } => None,
    });
    // An earlier top-level form has nothing to do with it.
    let is_top = |token: &&Token| {
        token.kind == TokenKind::Open(Bracket::Round)
            && text[..token.start as usize].ends_with(['\n', '\r'])
    };
    let start = tokens.iter().rfind(is_top).map_or(0, |token| token.start);
    let early = early.filter(|(list, ..)| list.opener.start >= start);
    let (list, closer, next, _) = early.min_by_key(|&(.., is_sure)| !is_sure)?;
    let found = closer.text(text);
    let fault =
        Diagnostic::error(span(file, closer), format!("this line has one `{found}` too many"))
            .with_help("remove it")
            .with_note(
                span(file, next),
                format!("this is indented as a part of the {}, which has ended", list.title()),
            );
    Some((closer, fault))
}

/// Warns of each list of a text with balanced brackets that does not end where its indentation does.
pub fn misplaced_brackets(file: FileId, text: &str) -> Vec<Diagnostic> {
    const CODE: &str = "misleading-indentation";
    // Where tabs and spaces are mixed, what lines up depends on the editor.
    if text.contains("\n\t") && text.contains("\n ") {
        return vec![];
    }
    let mut blamed = std::collections::HashSet::new();
    let warning = |slip| match slip {
        Slip::ClosedEarly { list, closer, next, is_sure: true } => {
            let message = format!(
                "this bracket ends the {}, but the next line is indented as a part of it",
                list.title()
            );
            let warning = Diagnostic::warning(CODE, span(file, closer), message)
                .with_note(span(file, next), "this is outside it");
            Some(warning.with_help("move the bracket to the end of the lines that belong inside"))
        }
        Slip::LeftOpen { list, next } if blamed.insert(list.opener.start) => {
            let message =
                format!("this is inside the {} above it, but is not indented so", list.title());
            let warning = Diagnostic::warning(CODE, span(file, next), message)
                .with_note(span(file, list.opener), "this is still open");
            Some(warning.with_help("move a `)` from below to the end of the code before this line"))
        }
        _ => None,
    };
    slips(text, &tokenize(text)).into_iter().filter_map(warning).collect()
}
