//! The forms that one token makes.

use crate::token::RAW_OPENER;
use crate::{Diagnostic, Form, FormKind, MAX_NAME_BYTES, Span, TokenKind, literal};

/// `following` is the text of the next token, if it touches this one.
pub(super) fn read(
    kind: TokenKind,
    text: &str,
    span: Span,
    following: Option<&str>,
) -> Result<FormKind, Diagnostic> {
    Ok(match kind {
        TokenKind::Symbol | TokenKind::Keyword if text.len() > MAX_NAME_BYTES => {
            let message = format!("this name is more than {MAX_NAME_BYTES} bytes long");
            return Err(Diagnostic::error(span, message));
        }
        TokenKind::Symbol => match text {
            "true" => FormKind::Bool(true),
            "false" => FormKind::Bool(false),
            "nil" => FormKind::Nil,
            _ => FormKind::Symbol(text.into()),
        },
        TokenKind::Keyword => FormKind::Keyword(text[1..].into()),
        TokenKind::Number => literal::number(text, span)?,
        TokenKind::Char => FormKind::Char(literal::character(text, span)?),
        TokenKind::String => string(text, span, following)?,
        TokenKind::RawString => FormKind::Str(literal::raw_string(text, span)?),
        TokenKind::InlineC => FormKind::InlineC,
        TokenKind::Unclosed => return Err(unclosed(text, span)),
        _ => return Err(unknown(text, span)),
    })
}

fn string(text: &str, span: Span, following: Option<&str>) -> Result<FormKind, Diagnostic> {
    let value = literal::string(text, span)?;
    let call = |head, argument| {
        FormKind::List([Form::symbol(head, span), Form::new(FormKind::Str(argument), span)].into())
    };
    match (text.as_bytes()[0], following) {
        (b'"', _) => Ok(FormKind::Str(value)),
        (b'#', _) => Ok(call("string/from-cstr", value)),
        (_, Some(member)) if member.starts_with('.') => {
            let error =
                Diagnostic::error(span, "a dotted path cannot start with a quoted node path");
            Err(error.with_help(format!("write `({member} {text})`")))
        }
        (b'$', _) => Ok(call("get-node", value)),
        _ => Ok(call("get-node", format!("%{value}").into())),
    }
}

fn unclosed(text: &str, span: Span) -> Diagnostic {
    let (what, closer) = match text {
        _ if text.starts_with("#|") => ("comment", "`|#`"),
        _ if text.starts_with('`') => ("block of C", "three backticks"),
        _ if text.starts_with(RAW_OPENER) => ("string", "`\"\"\"`"),
        _ => ("string", "`\"`"),
    };
    Diagnostic::error(span, format!("this {what} is never closed"))
        .with_help(format!("end it with {closer}"))
}

fn unknown(text: &str, span: Span) -> Diagnostic {
    let error = |message: String| Diagnostic::error(span, message);
    match text {
        "#t" | "#f" => {
            error(format!("`{text}` has no meaning")).with_help("write `true` or `false`")
        }
        "#use-reader-macros" => error("reader macros are not supported".into()),
        "#dedent" => error("expected `\"\"\"` after `#dedent`".into()),
        _ if text.starts_with('#') => {
            let word = text.split(' ').next().unwrap_or(text);
            error(format!("`{word}` has no meaning")).with_help("a comment starts with `;`")
        }
        _ => {
            let c = text.chars().next().unwrap_or_default();
            let shown = if c == '\\' { text.to_owned() } else { c.escape_debug().to_string() };
            let error = error(format!("unexpected character `{shown}` (U+{:04X})", u32::from(c)));
            match c {
                '“' | '”' | '„' => error.with_help("strings use the plain quote, `\"`"),
                _ if c.is_whitespace() => error.with_help("replace it with a plain space"),
                _ => error,
            }
        }
    }
}
