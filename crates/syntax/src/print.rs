//! Writes a form on one line, as text that reads back as the same form.

use std::fmt::{self, Display, Formatter, Write};

use crate::literal::{CHARACTER_NAMES, SUFFIXES};
use crate::reader::PREFIXES;
use crate::{Form, FormKind, NumKind};

impl Display for Form {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_form(self, out)
    }
}

/// Kept small, as it recurses once for each level of nesting.
fn write_form(form: &Form, out: &mut Formatter<'_>) -> fmt::Result {
    let (children, closer) = write_opening(form, out)?;
    for (index, child) in children.iter().enumerate() {
        out.write_str(if index == 0 { "" } else { " " })?;
        write_form(child, out)?;
    }
    out.write_str(closer)
}

/// Writes what comes before a form's children. Gives them, and what comes after.
fn write_opening<'a>(
    form: &'a Form,
    out: &mut Formatter<'_>,
) -> Result<(&'a [Form], &'static str), fmt::Error> {
    if let Some((head, operand @ [inner])) = form.as_call()
        && let Some((prefix, _)) = PREFIXES.iter().find(|(_, name)| head == *name)
        // `~@x` is not `~` before `@x`, and three backticks open a block of C.
        && !inner.as_call().is_some_and(|(head, _)| head == "deref" || head == "quasiquote")
        && !matches!(inner.kind, FormKind::InlineC)
    {
        return out.write_str(prefix).map(|()| (operand, ""));
    }
    let mut closer = "";
    match &form.kind {
        FormKind::Nil => out.write_str("nil")?,
        FormKind::Bool(value) => write!(out, "{value}")?,
        FormKind::Int(bits, Some(NumKind::U64)) => write!(out, "{}u64", *bits as u64)?,
        FormKind::Int(value, kind) => write!(out, "{value}{}", suffix(*kind))?,
        FormKind::Float(value, Some(NumKind::F32)) => write!(out, "{:?}f32", *value as f32)?,
        FormKind::Float(value, kind) => write!(out, "{value:?}{}", suffix(*kind))?,
        FormKind::Str(text) => write_string(text, out)?,
        FormKind::Char(c) => match CHARACTER_NAMES.iter().find(|(_, named)| named == c) {
            Some((name, _)) => write!(out, r"#\{name}")?,
            None if c.is_control() => write!(out, r"#\u{:02x}", u32::from(*c))?,
            None => write!(out, r"#\{c}")?,
        },
        FormKind::Symbol(name) => out.write_str(name)?,
        FormKind::Keyword(name) => write!(out, ":{name}")?,
        FormKind::Annotation(_) => out.write_str(": ")?,
        FormKind::List(_) => closer = out.write_char('(').map(|()| ")")?,
        FormKind::Vector(_) => closer = out.write_char('[').map(|()| "]")?,
        FormKind::Tagged(tag, _) => closer = write!(out, "#{tag}{{").map(|()| "}")?,
        FormKind::InlineC => out.write_str("```c ...```")?,
        FormKind::Error => out.write_str("<error>")?,
    }
    Ok((form.children(), closer))
}

fn suffix(kind: Option<NumKind>) -> &'static str {
    SUFFIXES.iter().find(|(_, known)| Some(*known) == kind).map_or("", |(text, _)| text)
}

fn write_string(text: &str, out: &mut Formatter<'_>) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            _ if c == '"' || c == '\\' || c.is_control() => write!(out, "{}", c.escape_default())?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}
