//! The common methods of `String`, done on Turmeric's own text, where their answer is plain.
//!
//! The engine counts characters and this text is UTF-8, so whatever takes or gives a position
//! works on the engine's form unless the text is [`plain`] or [`brief`]. Each method leaves its odd
//! arguments to the engine.

use turmeric_engine_api::{Action, EngineType, HostOp, Operator, VariantType};
use turmeric_godot_ffi::text::characters;
use turmeric_runtime::{MAX_ALLOCATION_BYTES, Str};

use super::arguments::Arguments;
use super::operation::Operation;
use crate::heap::text::{self, brief, part, plain, whole};
use crate::values::Output;

const ZEROS: &str = "00000000000000000000";

/// The most occurrences that `replace` handles here.
const REPLACEMENTS: usize = 8;

/// What a method gives.
trait Answer {
    fn put(self, output: Output);
}

impl Answer for bool {
    #[inline(always)]
    fn put(self, output: Output) {
        output.put_word(self.into());
    }
}

impl Answer for i64 {
    #[inline(always)]
    fn put(self, output: Output) {
        output.put_word(self as u64);
    }
}

impl Answer for Str {
    #[inline(always)]
    fn put(self, output: Output) {
        output.put_text(self);
    }
}

fn own<T: Answer>(
    engines: Operation,
    method: impl Fn(&Str, Arguments) -> Option<T> + Send + Sync + 'static,
) -> Operation {
    engines.unless(move |arguments, output| {
        let (text, rest) = arguments.split_first();
        method(text.text(), rest).map(|answer| answer.put(output))
    })
}

#[inline(always)]
fn other(arguments: Arguments<'_>, index: usize) -> Option<&str> {
    whole(arguments.get(index).text())
}

/// An argument that is not negative, and fits the 32 bits that the engine keeps.
#[inline(always)]
fn count(arguments: Arguments, index: usize) -> Option<usize> {
    usize::try_from(i32::try_from(arguments.get(index).integer()).ok()?).ok()
}

/// The engine's operation, with ours in front if there is one.
pub fn before(op: &'static HostOp, engines: Operation) -> Operation {
    let name = match op.action {
        Action::BuiltinMethod { owner: VariantType::String, name, is_static: false, .. } => name,
        Action::GetIndex
            if op.params == [EngineType::STRING, EngineType::INT]
                && op.result == EngineType::STRING =>
        {
            return own(engines, |text, rest| {
                let at = count(rest, 0)?;
                match plain(text) {
                    Some(narrow) => Some(part(text, narrow.get(at..=at)?)),
                    None => Some(text::from_characters(wide(text).get(at..=at)?)),
                }
            });
        }
        Action::Operator(Operator::In)
            if op.params == [EngineType::STRING; 2] && op.result == EngineType::BOOL =>
        {
            return own(engines, |wanted, rest| {
                Some(find(other(rest, 0)?, whole(wanted)?).is_some())
            });
        }
        _ => return engines,
    };
    match name.as_str() {
        "length" => own(engines, |text, _| Some(length(text) as i64)),
        "is_empty" => own(engines, |text, _| Some(text.is_empty())),
        "unicode_at" => own(engines, |text, rest| match (plain(text), count(rest, 0)?) {
            (Some(text), at) => text.as_bytes().get(at).map(|&byte| i64::from(byte)),
            (None, at) => wide(text).get(at).map(|&character| character.into()),
        }),
        "begins_with" => own(engines, |text, rest| Some(whole(text)?.starts_with(other(rest, 0)?))),
        "ends_with" => own(engines, |text, rest| Some(whole(text)?.ends_with(other(rest, 0)?))),
        "contains" => {
            own(engines, |text, rest| Some(find(whole(text)?, other(rest, 0)?).is_some()))
        }
        "find" => own(engines, |text, rest| {
            let from = count(rest, 1)?;
            let found = match plain(text) {
                Some(narrow) => find(narrow.get(from..)?, other(rest, 0)?),
                None => {
                    let tail = skip(brief(text)?, from)?;
                    find(tail, other(rest, 0)?).map(|at| tail[..at].chars().count())
                }
            };
            Some(found.map_or(-1, |at| (from + at) as i64))
        }),
        "substr" => own(engines, |text, rest| {
            let most = if rest.get(1).integer() == -1 { usize::MAX } else { count(rest, 1)? };
            slice(text, count(rest, 0)?, most)
        }),
        "left" => own(engines, |text, rest| slice(text, 0, count(rest, 0)?)),
        "right" => own(engines, |text, rest| {
            slice(text, length(text).saturating_sub(count(rest, 0)?), usize::MAX)
        }),
        "strip_edges" => own(engines, |text, rest| {
            let (mut kept, is_blank) = (whole(text)?, |character| character <= ' ');
            if rest.get(0).integer() != 0 {
                kept = kept.trim_start_matches(is_blank);
            }
            if rest.get(1).integer() != 0 {
                kept = kept.trim_end_matches(is_blank);
            }
            Some(part(text, kept))
        }),
        "trim_prefix" => own(engines, |text, rest| {
            Some(part(text, whole(text)?.strip_prefix(other(rest, 0)?).unwrap_or(text)))
        }),
        "trim_suffix" => own(engines, |text, rest| {
            Some(part(text, whole(text)?.strip_suffix(other(rest, 0)?).unwrap_or(text)))
        }),
        "replace" => own(engines, |text, rest| replace(text, other(rest, 0)?, other(rest, 1)?)),
        "pad_zeros" => own(engines, |text, rest| {
            let is_whole = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            let zeros = ZEROS.get(..count(rest, 0)?.saturating_sub(text.len()))?;
            is_whole.then(|| Str::concat(&[zeros, text]))
        }),
        "to_lower" => own(engines, |text, _| text::recased(text, false)),
        "to_upper" => own(engines, |text, _| text::recased(text, true)),
        "is_valid_int" => own(engines, |text, _| {
            let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
            Some(!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        }),
        // The engine reads longer numbers, and text that is no number, in ways of its own.
        "to_int" => own(engines, |text, _| (text.len() <= 18).then(|| text.parse::<i64>().ok())?),
        _ => engines,
    }
}

/// The engine finds empty text nowhere.
#[inline]
fn find(text: &str, wanted: &str) -> Option<usize> {
    match *wanted.as_bytes() {
        [] => None,
        [only] => memchr::memchr(only, text.as_bytes()),
        // Preparing a search costs more than it saves on a line of text.
        [first, ..] if text.len() <= 64 => memchr::memchr_iter(first, text.as_bytes())
            .find(|&at| text.as_bytes()[at..].starts_with(wanted.as_bytes())),
        _ => memchr::memmem::find(text.as_bytes(), wanted.as_bytes()),
    }
}

fn replace(text: &Str, old: &str, new: &str) -> Option<Str> {
    let (mut rest, mut parts, mut count) = (whole(text)?, [""; 2 * REPLACEMENTS + 1], 0);
    while let Some(at) = find(rest, old) {
        parts.get_mut(count..count + 2)?.copy_from_slice(&[&rest[..at], new]);
        (rest, count) = (&rest[at + old.len()..], count + 2);
    }
    parts[count] = rest;
    let fits = new.len() < MAX_ALLOCATION_BYTES.saturating_sub(text.len()) / REPLACEMENTS;
    fits.then(|| if count == 0 { text.clone() } else { Str::concat(&parts[..=count]) })
}

/// What follows so many characters, if the text has them.
#[inline]
fn skip(text: &str, count: usize) -> Option<&str> {
    let mut characters = text.chars();
    count.checked_sub(1).map_or(Some(()), |last| characters.nth(last).map(drop))?;
    Some(characters.as_str())
}

/// The characters of text that is not [`plain`].
#[inline(always)]
fn wide(text: &Str) -> &[u32] {
    characters(text::engine_form(text))
}

#[inline(always)]
fn length(text: &Str) -> usize {
    match (plain(text), brief(text)) {
        (Some(narrow), _) => narrow.len(),
        (_, Some(brief)) => brief.chars().count(),
        _ => wide(text).len(),
    }
}

/// At most so many characters from a position, which is not past the end.
#[inline(always)]
fn slice(text: &Str, from: usize, most: usize) -> Option<Str> {
    let Some(narrow) = plain(text) else {
        if let Some(brief) = brief(text) {
            let tail = skip(brief, from)?;
            return Some(part(text, &tail[..tail.len() - skip(tail, most).map_or(0, str::len)]));
        }
        let tail = wide(text).get(from..)?;
        return Some(text::from_characters(&tail[..most.min(tail.len())]));
    };
    let tail = narrow.get(from..)?;
    Some(part(text, &tail[..most.min(tail.len())]))
}
