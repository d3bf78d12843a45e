//! Makes brackets balance, so that the reader can build a tree from half-typed code.
//!
//! A missing closer is supplied as a token of no width, where the indentation suggests the author
//! meant it to be. That keeps the definitions after a fault intact, and the report near it.
//! Likewise, the closer that is dropped as one too many is the one that the indentation blames.

use crate::indentation::extra_closer;
use crate::{Bracket, Diagnostic, FileId, MAX_NESTING, Span, Token, TokenKind};

pub(crate) struct Balanced {
    pub tokens: Vec<Token>,
    /// Only the first fault, as one wrong bracket makes many others look wrong.
    pub fault: Option<Diagnostic>,
    /// Whether more text could mend it.
    pub is_open: bool,
}

/// Fails when brackets nest too deeply.
pub(crate) fn balance(file: FileId, text: &str, tokens: &[Token]) -> Result<Balanced, Diagnostic> {
    let run = |repair| Balancer { file, text, repair, open: vec![], output: vec![], fault: None };
    let (plain, repair) = run(Repair::default()).run(tokens)?;
    if let Some(stray) = repair.stray
        && let before = tokens.partition_point(|token| token.start <= stray)
        && let Some((extra, fault)) = extra_closer(file, text, &tokens[..before])
    {
        let rest = Vec::from_iter(tokens.iter().copied().filter(|&token| token != extra));
        return Ok(Balanced { fault: Some(fault), ..run(Repair::default()).run(&rest)?.0 });
    }
    if repair.closers == 0 {
        return Ok(plain);
    }
    Ok(Balanced { is_open: plain.is_open, ..run(repair).run(tokens)?.0 })
}

/// How many closers are missing, all from brackets at or after an offset.
#[derive(Clone, Copy, Default)]
struct Repair {
    from: u32,
    closers: usize,
    /// Where the first fault is, if that is a closer with nothing to close.
    stray: Option<u32>,
}

struct Opener {
    token: Token,
    bracket: Bracket,
    /// The indentation of the line it stands on.
    indent: usize,
}

struct Balancer<'a> {
    file: FileId,
    text: &'a str,
    repair: Repair,
    open: Vec<Opener>,
    output: Vec<Token>,
    fault: Option<Diagnostic>,
}

/// The indentation that ends a stretch of whitespace, if it holds a line break.
pub(crate) fn indentation(gap: &str) -> Option<usize> {
    let line = &gap[gap.rfind(['\n', '\r'])? + 1..];
    Some(
        line.bytes()
            .fold(0, |width, byte| if byte == b'\t' { width / 8 * 8 + 8 } else { width + 1 }),
    )
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this is nested more than {MAX_NESTING} levels deep"))
        .with_help("move inner parts into definitions of their own")
}

impl Balancer<'_> {
    fn run(mut self, tokens: &[Token]) -> Result<(Balanced, Repair), Diagnostic> {
        self.output.reserve(tokens.len());
        let (mut indent, mut last_end) = (0, 0);
        for &token in tokens {
            if self.repair.closers > 0
                && let Some(new) = indentation(&self.text[last_end..token.start as usize])
            {
                indent = new;
                if !token.is_comment() && !matches!(token.kind, TokenKind::Close(_)) {
                    self.close_by_indentation(indent);
                }
            }
            last_end = token.end as usize;
            match token.kind {
                TokenKind::Open(_) if self.open.len() == MAX_NESTING => {
                    return Err(too_deep(self.span(token)));
                }
                TokenKind::Open(bracket) => {
                    self.open.push(Opener { token, bracket, indent });
                    self.output.push(token);
                }
                TokenKind::Close(bracket) => self.close(token, bracket),
                _ if token.is_comment() => {}
                _ => self.output.push(token),
            }
        }
        let from = self.open.first().map_or(0, |opener| opener.token.start);
        let repair = Repair { from, closers: self.open.len(), ..self.repair };
        let is_open = self.fault.is_none() && !self.open.is_empty();
        while !self.open.is_empty() {
            self.supply_closer();
        }
        Ok((Balanced { tokens: self.output, fault: self.fault, is_open }, repair))
    }

    fn span(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    fn close_by_indentation(&mut self, indent: usize) {
        while self.repair.closers > 0
            && let Some(opener) = self.open.last()
            && opener.token.start >= self.repair.from
            && opener.indent >= indent
        {
            self.repair.closers -= 1;
            self.supply_closer();
        }
    }

    fn close(&mut self, token: Token, bracket: Bracket) {
        if self.fault.is_none() && self.open.last().is_none_or(|last| last.bracket != bracket) {
            self.fault = Some(self.unexpected(token));
            self.repair.stray = self.open.is_empty().then_some(token.start);
        }
        // Looking only a little way out keeps a file of stray closers cheap.
        const REACH: usize = 8;
        if let Some(inner) = self.open.iter().rev().take(REACH).position(|o| o.bracket == bracket) {
            (0..inner).for_each(|_| self.supply_closer());
            self.open.pop();
            self.output.push(token);
        }
    }

    fn unexpected(&self, token: Token) -> Diagnostic {
        let (span, found) = (self.span(token), token.text(self.text));
        match self.open.last() {
            None => Diagnostic::error(span, format!("this `{found}` has nothing to close"))
                .with_help("remove it, or look above for a form that closes too early"),
            Some(opener) => {
                let wanted = opener.bracket.closer();
                Diagnostic::error(span, format!("expected `{wanted}`, found `{found}`"))
                    .with_note(self.span(opener.token), "this is still open")
            }
        }
    }

    fn supply_closer(&mut self) {
        let Some(Opener { token, bracket, .. }) = self.open.pop() else { return };
        if self.fault.is_none() {
            let message = format!("this `{}` is never closed", token.text(self.text));
            let help = format!("add `{}` where the form ends", bracket.closer());
            self.fault = Some(Diagnostic::error(self.span(token), message).with_help(help));
        }
        let end = self.output.last().map_or(token.end, |last| last.end);
        self.output.push(Token { kind: TokenKind::Close(bracket), start: end, end });
    }
}
