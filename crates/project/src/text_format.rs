//! The syntax that `project.godot`, `.import` and `.remap` files, scenes and text resources share:
//! `[tags with="attributes"]`, each followed by `key = value` entries.
//!
//! A value may run over many lines, and may hold text that looks like a tag or an entry. Damaged
//! input gives the items that come before the damage, and then an [`Item::Damage`].

use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Item<'t> {
    Tag(Tag<'t>),
    Entry(Entry<'t>),
    /// The rest of the text, which cannot be read.
    Damage(&'t str),
}

#[derive(Clone, Copy)]
pub struct Tag<'t> {
    pub name: &'t str,
    attributes: &'t str,
}

/// Both sides are as they are written.
#[derive(Clone, Copy)]
pub struct Entry<'t> {
    pub written_key: &'t str,
    pub value: &'t str,
}

impl<'t> Tag<'t> {
    /// An attribute whose value is a string.
    pub fn attribute(&self, name: &str) -> Option<String> {
        string(self.written(name)?)
    }

    /// The value of an attribute as it is written.
    pub fn written(&self, name: &str) -> Option<&'t str> {
        let mut rest = self.attributes;
        loop {
            let (key, after) = split_outside(rest, |byte| byte == b'=')?;
            let (value, after) =
                split_outside(after?.trim_start(), |byte| byte.is_ascii_whitespace())?;
            if key.trim() == name {
                return Some(value);
            }
            rest = after?;
        }
    }
}

impl Entry<'_> {
    pub fn key(&self) -> String {
        string(self.written_key).unwrap_or_else(|| self.written_key.to_owned())
    }

    /// The value, if it is a string.
    pub fn string(&self) -> Option<String> {
        string(self.value)
    }
}

pub fn items(text: &str) -> impl Iterator<Item = Item<'_>> {
    let mut rest = text.trim_start_matches('\u{feff}');
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some(comment) = rest.strip_prefix(';') {
            rest = comment.split_once('\n')?.1.trim_start();
        }
        let text = Some(std::mem::take(&mut rest)).filter(|text| !text.is_empty())?;
        let Some((item, after)) = item(text) else { return Some(Item::Damage(text)) };
        rest = after;
        Some(item)
    })
}

/// The item that a text starts with, and what follows it.
fn item(text: &str) -> Option<(Item<'_>, &str)> {
    if let Some(tag) = text.strip_prefix('[') {
        let (inner, rest) = split_outside(tag, |byte| byte == b']')?;
        let inner = inner.trim();
        let (name, attributes) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
        return Some((Item::Tag(Tag { name, attributes }), rest?));
    }
    let (key, after) = split_outside(text, |byte| matches!(byte, b'=' | b'\n'))?;
    let after = after.filter(|_| text[key.len()..].starts_with('='))?.trim_start();
    let (value, _) = split_outside(after, |byte| matches!(byte, b'\n' | b'\r' | b';'))?;
    let entry = Entry { written_key: key.trim(), value: value.trim() };
    (!value.is_empty()).then_some((Item::Entry(entry), &after[value.len()..]))
}

/// What stands between the commas of an array, a dictionary or a constructor such as `Vector2(1, 2)`.
pub fn elements(value: &str) -> impl Iterator<Item = &str> {
    let inner = value.find(['[', '{', '(']).and_then(|at| value.get(at + 1..value.len() - 1));
    let mut rest = inner;
    let next = move || {
        let (element, after) = split_outside(rest?, |byte| byte == b',')?;
        rest = after;
        Some(element.trim())
    };
    std::iter::from_fn(next).filter(|element| !element.is_empty())
}

/// The entries of a dictionary whose keys are strings.
pub fn pairs(value: &str) -> impl Iterator<Item = (String, &str)> {
    elements(value).filter_map(|pair| {
        let (key, value) = split_outside(pair, |byte| byte == b':')?;
        Some((string(key.trim())?, value?.trim()))
    })
}

/// Where a part of a text lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The tag that a scene or a resource starts with.
pub fn first_tag(text: &str) -> Option<Tag<'_>> {
    match items(text).next()? {
        Item::Tag(tag) if matches!(tag.name, "gd_scene" | "gd_resource") => Some(tag),
        _ => None,
    }
}

/// The entries under every tag with this name.
pub fn section<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = Entry<'t>> {
    let mut is_inside = false;
    items(text).filter_map(move |item| match item {
        Item::Tag(tag) => {
            is_inside = tag.name == name;
            None
        }
        Item::Entry(entry) => is_inside.then_some(entry),
        Item::Damage(_) => None,
    })
}

/// A string under `[remap]`, in an `.import` or a `.remap` file.
pub fn remap_entry(text: &str, key: &str) -> Option<String> {
    section(text, "remap").find(|entry| entry.key() == key)?.string()
}

/// What comes before and after the first wanted byte that is in no string and no brackets.
/// With no such byte, nothing comes after. `None` if a string or a bracket is left open.
fn split_outside(text: &str, is_wanted: impl Fn(u8) -> bool) -> Option<(&str, Option<&str>)> {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = text.as_bytes().get(at) {
        match byte {
            _ if depth == 0 && is_wanted(byte) => {
                return Some((&text[..at], Some(&text[at + 1..])));
            }
            b'"' => at += 1 + closing_quote(&text[at + 1..], "\"")?,
            b';' => at += text[at..].find('\n').unwrap_or(text.len()),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    (depth == 0).then_some((text, None))
}

/// Where a string ends, in the text that follows its opening quote.
pub fn closing_quote(text: &str, quote: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        match text.as_bytes().get(at..)? {
            [b'\\', ..] => at += 2,
            rest if rest.starts_with(quote.as_bytes()) => return Some(at),
            _ => at += 1,
        }
    }
}

/// The characters of a string or a `StringName` as it is written.
pub fn string(written: &str) -> Option<String> {
    let inner = written.trim_start_matches('&').strip_prefix('"')?.strip_suffix('"')?;
    let (mut text, mut characters) = (String::new(), inner.chars());
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                itself => itself,
            },
            _ => character,
        });
    }
    Some(text)
}
