//! Turns tokens into forms.
//!
//! Unfinished forms wait on a stack of the reader's own, so deep input needs no native stack.

mod atom;
mod compound;

use crate::brackets::{balance, indentation, too_deep};
use crate::{Bracket, Diagnostic, Dialect, FileId, Form, FormKind, Span, Token, TokenKind};
use crate::{dialect, tokenize};

/// The largest source text that is read.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// How deeply forms may nest. Code that walks a form may rely on it.
pub const MAX_NESTING: usize = 1000;

/// The longest name. Names are never freed, and a dotted one is taken apart prefix by prefix.
pub const MAX_NAME_BYTES: usize = 1000;

/// Past this many faults, a text is probably not Turmeric at all.
const MAX_FAULTS: usize = 20;

/// What could be read of a text, and what was wrong with it.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub forms: Vec<Form>,
    pub diagnostics: Vec<Diagnostic>,
    pub dialect: Dialect,
}

/// Reads a whole text. Only the ending of `path` matters: `.tur.sweet` selects sweet-expressions.
pub fn read(file: FileId, text: &str, path: &str) -> Parsed {
    try_read(file, text, path)
        .unwrap_or_else(|fatal| Parsed { diagnostics: vec![fatal], ..Parsed::default() })
}

/// Whether a text stops inside a bracket, string or comment, so that a prompt should ask for more.
pub fn is_incomplete(text: &str) -> bool {
    let tokens = tokenize(text);
    tokens.iter().any(|token| token.kind == TokenKind::Unclosed)
        || balance(FileId::default(), text, &tokens).is_ok_and(|balanced| balanced.is_open)
}

fn try_read(file: FileId, text: &str, path: &str) -> Result<Parsed, Diagnostic> {
    if text.len() > MAX_SOURCE_BYTES {
        let message = format!("this file is larger than {} MiB", MAX_SOURCE_BYTES >> 20);
        let error = Diagnostic::error(Span { file, start: 0, end: 0 }, message);
        return Err(error.with_help("split it into modules"));
    }
    let tokens = tokenize(text);
    let dialect = dialect::choose(file, text, path, &tokens)?;
    let balanced = balance(file, text, &tokens)?;
    // An unclosed string swallows closers, and is the fault worth reporting.
    let bracket_fault =
        balanced.fault.filter(|_| tokens.iter().all(|token| token.kind != TokenKind::Unclosed));
    let mut reader = Reader {
        file,
        text,
        dialect,
        tokens: &balanced.tokens,
        next: 0,
        open_brackets: 0,
        frames: vec![],
        items: vec![],
        diagnostics: bracket_fault.into_iter().collect(),
    };
    reader.read_all()?;
    reader.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    Ok(Parsed { forms: reader.items, diagnostics: reader.diagnostics, dialect })
}

/// A form that has begun and not ended.
struct Frame {
    waiting: Waiting,
    /// The token that began it.
    span: Span,
    /// Where its children start in [`Reader::items`].
    base: usize,
    /// The nesting of its deepest child. Sugar nests without brackets, so those do not bound it.
    height: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Waiting {
    Closer,
    /// The closer of a neoteric call, whose first child is the callee.
    Arguments,
    /// The datum to put in a list with this head.
    Prefixed(&'static str),
    Annotated,
    Discarded,
    /// The element type of the literal that is its first child.
    ElementType,
    /// The end of a sweet line and of those indented further than this.
    Dedent(usize),
    /// The end of the line that holds a sweet `$`.
    LineEnd,
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    dialect: Dialect,
    /// Balanced, and without comments.
    tokens: &'a [Token],
    next: usize,
    open_brackets: usize,
    frames: Vec<Frame>,
    /// The finished top-level forms, then the finished children of each frame.
    items: Vec<Form>,
    diagnostics: Vec<Diagnostic>,
}

/// A fault that ends reading.
type Fatal = Result<(), Diagnostic>;

impl Reader<'_> {
    fn read_all(&mut self) -> Fatal {
        while let Some(&token) = self.tokens.get(self.next) {
            if self.dialect == Dialect::Sweet && self.open_brackets == 0 {
                self.follow_indentation(token)?;
            }
            self.next += 1;
            self.read_token(token)?;
        }
        self.abandon_prefixes()?;
        self.end_lines(0)
    }

    fn read_token(&mut self, token: Token) -> Fatal {
        let (span, text) = (self.span(token), token.text(self.text));
        match token.kind {
            TokenKind::Directive => Ok(()),
            TokenKind::Continuation if self.dialect == Dialect::Sweet => Ok(()),
            TokenKind::Group if self.starts_sweet_line() => {
                let head = Form::symbol("do", span);
                self.finish_child(head, 0)
            }
            TokenKind::Open(_) => {
                self.open_brackets += 1;
                self.begin(Waiting::Closer, span)
            }
            TokenKind::Close(_) => self.close(span),
            TokenKind::Colon => self.begin(Waiting::Annotated, span),
            TokenKind::Discard => self.begin(Waiting::Discarded, span),
            TokenKind::Prefix => self.begin(Waiting::Prefixed(prefix_name(text)), span),
            TokenKind::Symbol if text == "&mut" && self.is_mutable_borrow() => {
                self.begin(Waiting::Prefixed("&mut"), span)
            }
            TokenKind::Symbol if text == "$" && self.dialect == Dialect::Sweet => {
                if self.open_brackets == 0 {
                    self.abandon_prefixes()?;
                    return self.begin(Waiting::LineEnd, span);
                }
                let error = Diagnostic::error(span, "`$` has no meaning inside brackets");
                let form = self.recover(Err(error.with_help("write the call as `f(x)`")), span);
                self.finish(form, 0)
            }
            _ => {
                let following = self.touching(span).map(|next| next.text(self.text));
                let form = self.recover(atom::read(token.kind, text, span, following), span);
                let height = usize::from(!form.children().is_empty());
                match form.kind {
                    FormKind::Symbol(_) => self.finish_callee(form, height),
                    _ => self.finish(form, height),
                }
            }
        }
    }

    fn span(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    /// The next token, if no space comes between it and `span`.
    fn touching(&self, span: Span) -> Option<Token> {
        self.tokens.get(self.next).copied().filter(|next| next.start == span.end)
    }

    fn starts_sweet_line(&self) -> bool {
        let frame = self.frames.last().filter(|frame| frame.base == self.items.len());
        frame.is_some_and(|frame| matches!(frame.waiting, Waiting::Dedent(_)))
    }

    /// `&mut x` is a prefix, except in `(&mut x)`, which is already the list.
    fn is_mutable_borrow(&self) -> bool {
        let heads_list = self.next > 1 && self.tokens[self.next - 2].text(self.text) == "(";
        let is_plain = self.frames.last().is_some_and(|frame| frame.waiting == Waiting::Closer);
        let is_last =
            self.tokens.get(self.next).is_none_or(|t| matches!(t.kind, TokenKind::Close(_)));
        !(is_last || heads_list && is_plain)
    }

    fn recover(&mut self, outcome: Result<FormKind, Diagnostic>, span: Span) -> Form {
        let kind = outcome.unwrap_or_else(|error| {
            if self.diagnostics.len() < MAX_FAULTS {
                self.diagnostics.push(error);
            }
            FormKind::Error
        });
        Form::new(kind, span)
    }

    fn begin(&mut self, waiting: Waiting, span: Span) -> Fatal {
        if self.frames.len() > MAX_NESTING {
            return Err(too_deep(span));
        }
        self.frames.push(Frame { waiting, span, base: self.items.len(), height: 0 });
        Ok(())
    }

    /// Begins a frame whose first child has already been read.
    fn begin_after(&mut self, waiting: Waiting, span: Span, first: Form, height: usize) -> Fatal {
        self.begin(waiting, span)?;
        self.finish_child(first, height)
    }

    fn finish_child(&mut self, form: Form, height: usize) -> Fatal {
        if height > MAX_NESTING {
            return Err(too_deep(form.span));
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.height = frame.height.max(height);
        }
        self.items.push(form);
        Ok(())
    }

    /// Hands a finished datum to the prefixes that wait for it, then to the enclosing form.
    fn finish(&mut self, mut form: Form, mut height: usize) -> Fatal {
        while let Some(frame) = self.frames.pop_if(|frame| frame.waiting.takes_one_datum()) {
            let span = frame.span.to(form.span);
            form = match frame.waiting {
                Waiting::Prefixed(head) => Form::list([Form::symbol(head, frame.span), form], span),
                Waiting::Annotated => Form::new(FormKind::Annotation(form.into()), span),
                Waiting::ElementType => {
                    height = frame.height.max(height + 1);
                    compound::ascribe(self.items.remove(frame.base), form)
                }
                _ => return Ok(()),
            };
            height += 1;
        }
        self.finish_child(form, height)
    }

    /// Finishes a datum that a touching bracket would make the callee of a neoteric call.
    fn finish_callee(&mut self, form: Form, height: usize) -> Fatal {
        if self.dialect != Dialect::Plain
            && let Some(opener) = self.touching(form.span)
            && matches!(opener.text(self.text), "(" | "[" | "{")
        {
            self.next += 1;
            self.open_brackets += 1;
            return self.begin_after(Waiting::Arguments, self.span(opener), form, height);
        }
        self.finish(form, height)
    }

    /// Finishes a collection literal, which a touching colon gives an element type.
    fn finish_literal(&mut self, form: Form, height: usize) -> Fatal {
        let Some(colon) = self.touching(form.span).filter(|_| !self.expects_parameters()) else {
            return self.finish(form, height);
        };
        let span = self.span(colon);
        let opens = self.tokens.get(self.next + 1).is_some_and(|next| {
            next.start == colon.end && next.kind == TokenKind::Open(Bracket::Round)
        });
        match colon.kind {
            TokenKind::Keyword if colon.range().len() <= MAX_NAME_BYTES => {
                self.next += 1;
                let element = Form::symbol(&colon.text(self.text)[1..], span);
                self.finish(compound::ascribe(form, element), height + 1)
            }
            TokenKind::Colon if opens => {
                self.next += 1;
                self.begin_after(Waiting::ElementType, span, form, height)
            }
            _ => self.finish(form, height),
        }
    }

    /// In `(defn f []:int ...)` the colon starts the result type.
    fn expects_parameters(&self) -> bool {
        let siblings = &self.items[self.frames.last().map_or(self.items.len(), |f| f.base)..];
        siblings.first().is_some_and(|head| head.is_symbol("defn") || head.is_symbol("fn"))
            && siblings.iter().rev().all(|form| form.as_symbol().is_some())
    }

    /// Reports the prefixes that will now never get their datum.
    fn abandon_prefixes(&mut self) -> Fatal {
        while let Some(frame) = self.frames.last().filter(|frame| frame.waiting.takes_one_datum()) {
            let span = frame.span;
            let wanted = if frame.waiting == Waiting::Annotated { "a type" } else { "a form" };
            let message = format!("expected {wanted} after `{}`", &self.text[span.range()]);
            let form = self.recover(Err(Diagnostic::error(span, message)), span);
            self.finish(form, 0)?;
        }
        Ok(())
    }

    fn close(&mut self, closer: Span) -> Fatal {
        self.abandon_prefixes()?;
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        self.open_brackets -= 1;
        let (opener, height) = (&self.text[frame.span.range()], frame.height + 1);
        let span = frame.span.to(closer);
        if opener == "(" && frame.waiting == Waiting::Closer {
            let form = Form::list(self.items.drain(frame.base..), span);
            return self.finish(form, height);
        }
        let items = self.items.split_off(frame.base);
        if frame.waiting == Waiting::Arguments {
            let height = height + usize::from(opener == "{");
            return self.finish_callee(compound::neoteric_call(opener, items, span), height);
        }
        if opener == "#[" {
            // Attributes only guide upstream's C output.
            return Ok(());
        }
        let form =
            compound::read(opener, items, span).unwrap_or_else(|e| self.recover(Err(e), span));
        match opener {
            "[" | "#set{" | "#map{" => self.finish_literal(form, height),
            _ => self.finish(form, height),
        }
    }

    /// Ends and begins the lists that indentation makes, if `token` is the first of a line.
    fn follow_indentation(&mut self, token: Token) -> Fatal {
        let previous = self.next.checked_sub(1).map(|index| self.tokens[index]);
        let gap = &self.text[previous.map_or(0, |t| t.end as usize)..token.start as usize];
        let indent = match previous {
            Some(previous) if previous.kind == TokenKind::Continuation => None,
            Some(_) => leading_indentation(gap),
            None => leading_indentation(&format!("\n{gap}")),
        };
        let Some(indent) = indent else { return Ok(()) };
        if self.frames.last().is_some_and(|frame| frame.waiting.takes_one_datum()) {
            return Ok(());
        }
        self.end_lines(indent)?;
        self.begin(Waiting::Dedent(indent), self.span(token))
    }

    fn end_lines(&mut self, indent: usize) -> Fatal {
        while let Some(frame) = self.frames.pop_if(|frame| match frame.waiting {
            Waiting::Dedent(own) => own >= indent,
            waiting => waiting == Waiting::LineEnd,
        }) {
            let items = self.items.split_off(frame.base);
            let is_dollar = frame.waiting == Waiting::LineEnd;
            let is_call = is_dollar || &self.text[frame.span.range()] == r"\\";
            match &items[..] {
                [] if is_dollar => {
                    let error = Diagnostic::error(frame.span, "expected a call after `$`");
                    let form = self.recover(Err(error), frame.span);
                    self.finish_child(form, 0)?;
                }
                [] => {}
                [only] if !(is_call && only.as_symbol().is_some()) => {
                    self.finish_child(only.clone(), frame.height)?;
                }
                [.., last] => {
                    let span = items[0].span.to(last.span);
                    self.finish_child(Form::list(items, span), frame.height + 1)?;
                }
            }
        }
        Ok(())
    }
}

impl Waiting {
    fn takes_one_datum(self) -> bool {
        matches!(self, Self::Prefixed(_) | Self::Annotated | Self::Discarded | Self::ElementType)
    }
}

/// The indentation of the line on which the space and comments between two tokens end, if they
/// break a line. A break inside a block comment does not count.
fn leading_indentation(gap: &str) -> Option<usize> {
    if !gap.contains(['\n', '\r']) {
        return None;
    }
    let (mut indent, mut from) = (None, 0);
    for comment in tokenize(gap) {
        indent = indentation(&gap[from..comment.start as usize]).or(indent);
        from = comment.end as usize;
    }
    indentation(&gap[from..]).or(indent)
}

/// Each prefix, and the head of the list that it stands for.
pub(crate) const PREFIXES: [(&str, &str); 5] = [
    ("'", "quote"),
    ("`", "quasiquote"),
    ("~", "unquote"),
    ("~@", "unquote-splicing"),
    ("@", "deref"),
];

fn prefix_name(text: &str) -> &'static str {
    PREFIXES.iter().find(|(prefix, _)| *prefix == text).map_or("&", |(_, name)| name)
}
