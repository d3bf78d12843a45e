//! The values of number, string and character tokens.

use std::sync::Arc;

use crate::token::{RAW_CLOSER, RAW_OPENER};
use crate::{Diagnostic, FormKind, NumKind, Span};

pub(crate) const SUFFIXES: [(&str, NumKind); 10] = [
    ("i8", NumKind::I8),
    ("i16", NumKind::I16),
    ("i32", NumKind::I32),
    ("i64", NumKind::I64),
    ("u8", NumKind::U8),
    ("u16", NumKind::U16),
    ("u32", NumKind::U32),
    ("u64", NumKind::U64),
    ("f32", NumKind::F32),
    ("f64", NumKind::F64),
];

pub(crate) const CHARACTER_NAMES: [(&str, char); 9] = [
    ("space", ' '),
    ("newline", '\n'),
    ("tab", '\t'),
    ("return", '\r'),
    ("null", '\0'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
    ("alarm", '\x07'),
];

pub(crate) fn number(text: &str, span: Span) -> Result<FormKind, Diagnostic> {
    let unsigned = text.trim_start_matches('-');
    let (radix, body) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        _ => (10, unsigned),
    };
    let suffixed = (SUFFIXES.iter())
        .filter(|(_, kind)| radix == 10 || !kind.is_float())
        .find_map(|(suffix, kind)| Some((body.strip_suffix(suffix)?, Some(*kind))));
    let (digits, kind) = suffixed.unwrap_or((body, None));
    let is_negative = unsigned.len() < text.len();
    let malformed = || {
        let error = Diagnostic::error(span, format!("`{text}` is not a number"));
        error.with_help(if text.contains('_') {
            "write the digits without separators"
        } else {
            "numbers look like `42`, `0xFF`, `0b101`, `2.5`, `1e-3` or `7u8`; names cannot start with a digit"
        })
    };

    if radix == 10 && kind.map_or(digits.contains(['.', 'e', 'E']), NumKind::is_float) {
        let value = match kind {
            Some(NumKind::F32) => digits.parse::<f32>().map(f64::from),
            _ => digits.parse(),
        };
        let value = value.map_err(|_| malformed())?;
        return Ok(FormKind::Float(if is_negative { -value } else { value }, kind));
    }
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return Err(malformed());
    }
    let magnitude = u64::from_str_radix(digits, radix).map_or(i128::MAX, i128::from);
    let value = if is_negative { -magnitude } else { magnitude };
    integer(value, kind.unwrap_or(NumKind::I64), radix != 10)
        .map(|bits| FormKind::Int(bits, kind))
        .map_err(|range| {
            Diagnostic::error(span, format!("`{text}` is out of range")).with_help(range)
        })
}

/// A bit pattern may fill a signed type's sign bit. The error describes the range.
fn integer(value: i128, kind: NumKind, is_pattern: bool) -> Result<i64, String> {
    let count = 1i128 << kind.bits();
    let least = if kind.is_unsigned() { 0 } else { -count / 2 };
    let most = least + count - 1;
    match value {
        _ if (least..=most).contains(&value) => Ok(value as i64),
        _ if is_pattern && (0..count).contains(&value) => Ok((value - count) as i64),
        _ => Err(format!("its type holds {least} to {most}")),
    }
}

pub(crate) fn character(text: &str, span: Span) -> Result<char, Diagnostic> {
    let name = &text[2..];
    let code = || u8::from_str_radix(name.strip_prefix('u')?, 16).ok().map(char::from);
    let named = || CHARACTER_NAMES.iter().find(|(known, _)| *known == name).map(|(_, c)| *c);
    name.parse().ok().or_else(named).or_else(code).ok_or_else(|| {
        Diagnostic::error(span, format!("`{text}` is not a character"))
            .with_help(r"characters look like `#\a`, `#\space` or `#\u41` (at most `#\uFF`)")
            .suggesting(text, CHARACTER_NAMES.map(|(known, _)| format!(r"#\{known}")))
    })
}

/// The value of a string token, whatever mark stands before its quote.
pub(crate) fn string(text: &str, span: Span) -> Result<Arc<str>, Diagnostic> {
    let mut rest = &text[text.find('"').map_or(0, |quote| quote + 1)..text.len() - 1];
    if !rest.contains(['\\', '\r']) {
        return Ok(rest.into());
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(at) = rest.find(['\\', '\r']) {
        bytes.extend(&rest.as_bytes()[..at]);
        let special = &rest[at..];
        let length = match special.as_bytes() {
            [b'\r', b'\n', ..] => 1,
            [b'\r', ..] => {
                bytes.push(b'\r');
                1
            }
            _ => 1 + escape(&special[1..], &mut bytes).ok_or_else(|| bad_escape(special, span))?,
        };
        rest = &special[length..];
    }
    bytes.extend(rest.as_bytes());
    String::from_utf8(bytes).map(Arc::from).map_err(|_| {
        Diagnostic::error(span, "the escapes in this string do not make valid UTF-8")
            .with_help(r"write a character above `\x7f` by its code point, as in `\u{e9}`")
    })
}

/// Appends the bytes of the escape after a backslash, and gives its length.
fn escape(text: &str, bytes: &mut Vec<u8>) -> Option<usize> {
    let hex = |digits: &str| {
        let is_plain = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        u32::from_str_radix(digits, 16).ok().filter(|_| is_plain)
    };
    let mut scalar = |digits: &str, length| {
        bytes.extend(char::from_u32(hex(digits)?)?.encode_utf8(&mut [0; 4]).as_bytes());
        Some(length)
    };
    let (byte, length) = match *text.as_bytes() {
        [b'u', b'{', ..] => {
            let close = text.bytes().take(9).position(|byte| byte == b'}')?;
            return scalar(&text[2..close], close + 1);
        }
        [b'u', ..] => return scalar(text.get(1..5)?, 5),
        [b'U', ..] => return scalar(text.get(1..9)?, 9),
        [b'x', ..] => (hex(text.get(1..3)?)? as u8, 3),
        [b'0'..=b'7', ..] => {
            let length = text.bytes().take(3).take_while(|b| matches!(b, b'0'..=b'7')).count();
            (u8::from_str_radix(&text[..length], 8).ok()?, length)
        }
        [letter, ..] => {
            let index = br#"ntrabfve\"'?"#.iter().position(|known| *known == letter)?;
            (b"\n\t\r\x07\x08\x0c\x0b\x1b\\\"'?"[index], 1)
        }
        [] => return None,
    };
    bytes.push(byte);
    Some(length)
}

/// `rest` runs from the backslash to the string's closing quote.
fn bad_escape(rest: &str, string: Span) -> Diagnostic {
    let written = rest[..rest.ceil_char_boundary(2)].trim_end();
    let start = string.end - 1 - rest.len() as u32;
    let span = Span { start, end: start + written.len() as u32, ..string };
    let help = match written {
        r"\x" => r"`\x` takes exactly two hexadecimal digits",
        r"\u" | r"\U" => r"write a Unicode scalar value as `\u00e9`, `\U0001F600` or `\u{e9}`",
        _ => r"for a backslash itself, write `\\`",
    };
    Diagnostic::error(span, format!("`{written}` does not start a valid escape")).with_help(help)
}

/// The lines between the quotes, less the closing line's indentation.
pub(crate) fn raw_string(text: &str, span: Span) -> Result<Arc<str>, Diagnostic> {
    let refuse = |message| Diagnostic::error(span, message);
    let body = text[RAW_OPENER.len()..text.len() - RAW_CLOSER.len()].replace("\r\n", "\n");
    let lines: Vec<&str> = body.split('\n').collect();
    let is_blank = |line: &str| line.trim().is_empty();
    let (margin, lines) = match &lines[..] {
        [first, lines @ .., last] if is_blank(first) && is_blank(last) => (*last, lines),
        [first, _, ..] if is_blank(first) => {
            return Err(refuse("the closing `\"\"\"` of `#dedent` must start its line"));
        }
        _ => return Err(refuse("the text of `#dedent` must start on the next line")),
    };
    let lines: Option<Vec<&str>> = lines
        .iter()
        .map(|line| line.strip_prefix(margin).or(is_blank(line).then_some("")))
        .collect();
    let lines = lines.ok_or_else(|| refuse("a line is indented less than the closing `\"\"\"`"))?;
    Ok(lines.join("\n").into())
}
