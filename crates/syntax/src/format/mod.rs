//! The formatter. It rewrites only the space between tokens.
//!
//! The author chooses where lines break. The formatter sets indentation, gathers closers on the
//! line of the last element, and drops spare spaces and blank lines. Padding that lines a token up
//! with one on a nearby line is taken to be meant, and stays.

mod nesting;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use self::nesting::Nesting;
use crate::token::BYTE_ORDER_MARK;
use crate::{Diagnostic, Dialect, FileId, MAX_SOURCE_BYTES, Parsed, Span, Token, TokenKind};
use crate::{read, tokenize};

/// How many lines apart two tokens can be and still form a column.
const COLUMN_REACH: usize = 3;

/// Indenting can break a column, whose padding the next pass then drops. One or two passes
/// settle any real file.
const MAX_PASSES: usize = 5;

/// A text in its formatted shape, or the reasons it cannot be read. Keeps its line endings.
pub fn format(file: FileId, text: &str, path: &str) -> Result<String, Vec<Diagnostic>> {
    let Parsed { diagnostics, dialect, forms } = read(file, text, path);
    drop(forms);
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    let print = |text: &str, keeps_columns| {
        Printer::new(text, dialect, keeps_columns).print().ok_or_else(|| {
            let message =
                format!("formatted, this file would be larger than {} MiB", MAX_SOURCE_BYTES >> 20);
            vec![Diagnostic::error(Span { file, start: 0, end: 0 }, message)]
        })
    };
    let mut current = text.to_owned();
    for _ in 0..MAX_PASSES {
        let next = print(&current, true)?;
        if next == current {
            return Ok(next);
        }
        current = next;
    }
    print(&current, false)
}

/// The column, from 0, at which the line that starts at byte `line_start` should begin.
///
/// Only the text before that line matters, and it may be broken. Gives nothing where the line's
/// indentation is part of the program: in a string, or outside the brackets of a sweet-expression.
pub fn indent(text: &str, line_start: usize, path: &str) -> Option<usize> {
    let text = text.get(..line_start)?;
    let words = words(text);
    if words.last().is_some_and(|word| word.token.kind == TokenKind::Unclosed) {
        return None;
    }
    let dialect = dialect_of(text, path, &words);
    let mut nesting = Nesting::new(dialect);
    for word in &words {
        if word.breaks > 0 {
            nesting.start_line(Some(word.column));
        }
        nesting.pass(word, word.column);
    }
    (dialect != Dialect::Sweet || !nesting.is_top_level()).then(|| nesting.start_line(None))
}

/// A text, which may be broken, with some of its lines indented as the formatter would. They count
/// from 0, and no line is added or removed.
pub fn reindent(text: &str, lines: RangeInclusive<usize>, path: &str) -> String {
    let words = words(text);
    let dialect = dialect_of(text, path, &words);
    let mut nesting = Nesting::new(dialect);
    let mut output = String::with_capacity(text.len());
    let (mut line, mut shift) = (0, 0);
    for word in &words {
        line += word.gap.matches('\n').count();
        let mut gap = Cow::from(word.gap);
        if word.breaks > 0 {
            let is_meaningful = dialect == Dialect::Sweet && nesting.is_top_level();
            let column = nesting.start_line(Some(word.column));
            shift = 0;
            if lines.contains(&line) && !is_meaningful {
                gap = (word.gap.trim_end_matches([' ', '\t']).to_owned() + &" ".repeat(column))
                    .into();
                shift = column as isize - word.column as isize;
            }
        }
        nesting.pass(word, word.column.saturating_add_signed(shift));
        output.extend([&gap, word.text]);
        line += word.text.matches('\n').count();
    }
    let end = words.last().map_or(0, |word| word.token.end as usize);
    let start = words.first().map_or(0, |word| word.token.start as usize - word.gap.len());
    [&text[..start], &output, &text[end..]].concat()
}

fn dialect_of(text: &str, path: &str, words: &[Word]) -> Dialect {
    let tokens: Vec<Token> = words.iter().map(|word| word.token).collect();
    crate::dialect::choose(FileId::default(), text, path, &tokens).unwrap_or_default()
}

/// A token as the author placed it.
struct Word<'a> {
    token: Token,
    text: &'a str,
    /// The space before it, and the line breaks in that space.
    gap: &'a str,
    breaks: usize,
    line: usize,
    column: usize,
    /// How many brackets are open around it.
    depth: usize,
}

/// The column reached by writing `text` from `column`.
fn advance(column: usize, text: &str) -> usize {
    match text.rfind(['\n', '\r']) {
        Some(last) => text[last + 1..].chars().count(),
        None => column + text.chars().count(),
    }
}

fn words(text: &str) -> Vec<Word<'_>> {
    let mut end = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let (mut line, mut column, mut depth) = (0, 0, 0usize);
    let place = |token: Token| {
        let gap = &text[std::mem::replace(&mut end, token.end as usize)..token.start as usize];
        let breaks = gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count();
        (line, column) = (line + breaks, advance(column, gap));
        let word = Word { token, text: token.text(text), gap, breaks, line, column, depth };
        column = advance(column, word.text);
        match token.kind {
            TokenKind::Open(_) => depth += 1,
            TokenKind::Close(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        word
    };
    tokenize(text).into_iter().map(place).collect()
}

impl Word<'_> {
    /// Whether whatever follows must be on another line.
    fn ends_line(&self) -> bool {
        use TokenKind::*;
        matches!(self.token.kind, LineComment | Directive | Continuation)
    }

    fn is_closer(&self) -> bool {
        matches!(self.token.kind, TokenKind::Close(_))
    }
}

struct Printer<'a> {
    source: &'a str,
    dialect: Dialect,
    keeps_columns: bool,
    newline: &'static str,
    nesting: Nesting<'a>,
    output: String,
    column: usize,
    /// A line break was taken from before a closer, and goes after it.
    owes_break: bool,
    /// Where the comment that ended the last line stood, and where it stands now.
    last_remark: Option<(usize, usize)>,
}

impl<'a> Printer<'a> {
    fn new(source: &'a str, dialect: Dialect, keeps_columns: bool) -> Self {
        let output = String::with_capacity(source.len());
        let nesting = Nesting::new(dialect);
        let (column, owes_break, last_remark) = (0, false, None);
        Self {
            source,
            dialect,
            keeps_columns,
            newline: "\n",
            nesting,
            output,
            column,
            owes_break,
            last_remark,
        }
    }

    /// Gives nothing for a text that would be too large to be read again.
    fn print(mut self) -> Option<String> {
        let words = words(self.source);
        let tail = &self.source[words.last().map_or(0, |word| word.token.end as usize)..];
        let mut gaps = words.iter().map(|word| word.gap).chain([tail]);
        if gaps.find(|gap| gap.contains('\n')).is_some_and(|gap| gap.contains("\r\n")) {
            self.newline = "\r\n";
        }
        if self.source.starts_with(BYTE_ORDER_MARK) {
            self.output.push_str(BYTE_ORDER_MARK);
        }
        let spaced = words.iter().filter(|word| word.breaks == 0 && !word.gap.is_empty());
        let stops: HashSet<_> = spaced.map(|word| (word.line, word.column, word.depth)).collect();
        let mut previous = None;
        for word in &words {
            let nearby = word.line.saturating_sub(COLUMN_REACH)..=word.line + COLUMN_REACH;
            let is_lined_up = self.keeps_columns
                && word.gap.len() > 1
                && (nearby.filter(|line| *line != word.line))
                    .any(|line| stops.contains(&(line, word.column, word.depth)));
            match previous.replace(word) {
                Some(previous) => self.separate(previous, word, is_lined_up),
                None => self.start_line(word),
            }
            self.nesting.pass(word, self.column);
            self.write(if word.ends_line() { word.text.trim_end() } else { word.text });
            if self.output.len() + self.newline.len() > MAX_SOURCE_BYTES {
                return None;
            }
        }
        if !words.is_empty() {
            self.write(self.newline);
        }
        Some(self.output)
    }

    fn write(&mut self, text: &str) {
        self.output.push_str(text);
        self.column = advance(self.column, text);
    }

    fn pad(&mut self, spaces: usize) {
        self.output.extend(std::iter::repeat_n(' ', spaces));
        self.column += spaces;
    }

    fn separate(&mut self, previous: &Word, word: &Word, is_lined_up: bool) {
        let follows_opener = matches!(previous.token.kind, TokenKind::Open(_));
        let has_comma = word.gap.trim_start_matches([' ', '\t']).starts_with(',');
        if has_comma && !follows_opener && !word.is_closer() {
            self.write(",");
        }
        let breaks = self.breaks(previous, word);
        let remark = self.last_remark.take();
        if breaks > 0 {
            (0..breaks).for_each(|_| self.write(self.newline));
            match remark.filter(|(from, _)| breaks == 1 && *from == word.column) {
                // A comment under a comment that ends a line continues it.
                Some((_, to)) if word.token.kind == TokenKind::LineComment => {
                    self.pad(to);
                    self.last_remark = remark;
                }
                _ => self.start_line(word),
            }
        } else if word.token.kind == TokenKind::LineComment {
            let is_padded = word.gap.len() > 1 + usize::from(has_comma);
            self.pad(if follows_opener && word.gap.is_empty() {
                0
            } else if is_padded || is_lined_up {
                word.column.saturating_sub(self.column).max(1)
            } else {
                1
            });
            self.last_remark = Some((word.column, self.column));
        } else if word.is_closer() || follows_opener {
        } else if is_lined_up && word.breaks == 0 && !word.gap.contains('\t') {
            self.pad((word.gap.len() - usize::from(has_comma)).max(1));
        } else if !word.gap.is_empty() || self.needs_space(previous, word) {
            self.pad(1);
        }
    }

    /// How many line breaks go between two words.
    fn breaks(&mut self, previous: &Word, word: &Word) -> usize {
        if word.is_closer() {
            self.owes_break |= word.breaks > 0 && !previous.ends_line();
            return usize::from(previous.ends_line());
        }
        let can_break = self.dialect != Dialect::Sweet
            && !word.token.is_comment()
            && (!word.gap.is_empty() || self.needs_space(previous, word));
        let starts_form = word.depth == 0 && previous.text == ")" && word.text == "(";
        let is_wanted = std::mem::take(&mut self.owes_break) || starts_form;
        let most = if word.depth == 0 { 3 } else { 2 };
        word.breaks.min(most).max(usize::from(can_break && is_wanted))
    }

    /// Whether two tokens that touch read the same, and better, apart.
    fn needs_space(&self, previous: &Word, word: &Word) -> bool {
        use TokenKind::*;
        self.dialect == Dialect::Plain
            && match (previous.token.kind, word.token.kind) {
                (Close(_), next) => !matches!(next, Colon | Keyword),
                (Symbol | Number | String | Keyword, next) => matches!(next, Open(_) | String),
                _ => false,
            }
    }

    fn start_line(&mut self, word: &Word) {
        if self.dialect == Dialect::Sweet && self.nesting.is_top_level() {
            // Here indentation is the program.
            self.write(word.gap.rsplit(['\n', '\r']).next().unwrap_or_default());
        } else {
            let column = self.nesting.start_line((!word.token.is_comment()).then_some(word.column));
            self.pad(column);
        }
    }
}
