//! Searching, slicing and building strings. Positions count bytes, and may fall inside a character.

use parking_lot::Mutex;

use super::hashing::of_text as hash;
use crate::{Boxed, MAX_ALLOCATION, MAX_ALLOCATION_BYTES, Natives, Str, Symbol, Vector, to_index};

/// Bytes and not text, because scripts may add a character one byte at a time.
type Builder = Boxed<Mutex<Vec<u8>>>;

pub(super) fn register(natives: &mut Natives) {
    register_queries(natives);
    register_transforms(natives);
    register_builder(natives);
}

fn register_queries(natives: &mut Natives) {
    natives.add("string/len", |text: &str| text.len() as i64);
    natives.add("count-characters", |text: &str| text.chars().count() as i64);
    natives.add("string/byte-at", |text: &str, position: i64| {
        bytes_from(text, position).and_then(<[u8]>::first).map_or(-1, |&byte| i64::from(byte))
    });
    natives.add("string/compare", |a: &str, b: &str| a.cmp(b) as i64);
    natives.add("string/hash", hash);
    // By name, as a symbol's number changes from run to run and would change a map's order with it.
    natives.add("symbol-hash", |symbol: Symbol| hash(symbol.name()));
    natives.add("string/starts-with-at?", |text: &str, part: &str, position: i64| {
        bytes_from(text, position).is_some_and(|rest| rest.starts_with(part.as_bytes()))
    });
    natives.add("string-find", |text: &str, part: &str, start: i64| {
        let start = start.max(0);
        let found =
            bytes_from(text, start).and_then(|rest| memchr::memmem::find(rest, part.as_bytes()));
        found.map_or(-1, |offset| start + offset as i64)
    });
    natives.add("string-find-last", |text: &str, part: &str| {
        text.rfind(part).map_or(-1, |at| at as i64)
    });
    natives.add("string/parse-int", |text: &str| as_option::<i64>(text.parse().ok()));
    natives.add("string/parse-float", |text: &str| as_option::<f64>(text.parse().ok()));
    natives.add("str->sym", Symbol::new);
}

fn register_transforms(natives: &mut Natives) {
    natives.add("string/concat", |front: &str, back: &str| concat(&[front, back]));
    natives.add(
        "concat-8",
        |a: &str, b: &str, c: &str, d: &str, e: &str, f: &str, g: &str, h: &str| {
            concat(&[a, b, c, d, e, f, g, h])
        },
    );
    natives.add("string/join", join);
    natives.add("string/repeat", |text: &str, count: i64| {
        let count = to_index(count.max(0));
        check_length(text.len().saturating_mul(count)).map(|()| text.repeat(count))
    });
    natives.add("string/substring", |text: &str, start: i64, length: i64| {
        let rest = bytes_from(text, start.max(0)).unwrap_or_default();
        decode(&rest[..to_index(length.max(0)).min(rest.len())])
    });
    natives.add("string/to-upper", str::to_ascii_uppercase);
    natives.add("string/to-lower", str::to_ascii_lowercase);
    natives.add("string/trim-start", |text: &str| Str::new(text.trim_start_matches(is_space)));
    natives.add("string/trim-end", |text: &str| Str::new(text.trim_end_matches(is_space)));
    natives.add("string/split", |text: &str, separator: &str| match separator {
        "" => Vector::new([Str::new(text)]),
        _ => Vector::new(text.split(separator).map(Str::new)),
    });
    natives.add("string/lines", |text: &str| {
        Vector::new(text.replace("\r\n", "\n").split_terminator(['\n', '\r']).map(Str::new))
    });
    natives
        .add("string/characters", |text: &str| Vector::new(text.matches(|_| true).map(Str::new)));
}

fn register_builder(natives: &mut Natives) {
    natives.add("builder/new", || Builder::new(Mutex::default()));
    natives.add("builder/push-string!", |builder: &Builder, text: &str| {
        push(builder, text.as_bytes())
    });
    natives.add("builder/push-byte!", |builder: &Builder, byte: i64| push(builder, &[byte as u8]));
    natives.add("builder/len", |builder: &Builder| builder.lock().len() as i64);
    natives.add("builder/finish", |builder: &Builder| finish(&builder.lock()));
}

/// The registers of an `Option`: its variant, then its payload or zero.
fn as_option<T: Default>(value: Option<T>) -> (bool, T) {
    (value.is_some(), value.unwrap_or_default())
}

fn bytes_from(text: &str, position: i64) -> Option<&[u8]> {
    text.as_bytes().get(usize::try_from(position).ok()?..)
}

fn decode(bytes: &[u8]) -> Result<Str, &'static str> {
    str::from_utf8(bytes).map(Str::new).map_err(|_| {
        "these bytes cut a character in two; `string/characters` takes text apart by characters"
    })
}

fn finish(bytes: &[u8]) -> Result<Str, String> {
    str::from_utf8(bytes).map(Str::new).map_err(|error| {
        let position = error.valid_up_to();
        format!(
            "the byte {} at position {position} of this builder begins no whole UTF-8 character; \
             `builder/push-char!` adds a code from 128 to 255 as one byte, so add such a character \
             with `(builder/push-string! builder (char->string c))`",
            bytes[position]
        )
    })
}

/// C's white space, which unlike Rust's ASCII set has the vertical tab.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}

fn check_length(bytes: usize) -> Result<(), String> {
    match bytes <= MAX_ALLOCATION_BYTES {
        true => Ok(()),
        false => Err(format!("a string may hold at most {MAX_ALLOCATION}")),
    }
}

fn concat(parts: &[&str]) -> Result<Str, String> {
    check_length(parts.iter().fold(0, |total, part| part.len().saturating_add(total)))?;
    Ok(Str::concat(parts))
}

fn join(parts: &Vector, separator: &str) -> Result<Str, String> {
    let parts = parts.to_vec::<Str>()?;
    let separated = parts.iter().flat_map(|part| [separator, part]).skip(1);
    concat(&separated.collect::<Vec<_>>())
}

fn push(builder: &Builder, more: &[u8]) -> Result<(), String> {
    let mut bytes = builder.lock();
    check_length(bytes.len() + more.len()).map(|()| bytes.extend_from_slice(more))
}
