//! Turning values into text, and writing it.

use super::directive::{Directive, brief_float, show_float, show_float32};
use crate::{Natives, Str, Symbol, print, print_error};

pub(super) fn register(natives: &mut Natives) {
    natives.add("write-output", |text: &str, line_break: bool| write(print, text, line_break));
    natives.add("write-error", |text: &str, line_break: bool| write(print_error, text, line_break));

    natives.add("int->string", |n: i64| Str::new(itoa::Buffer::new().format(n)));
    natives.add("unsigned->string", |n: u64| Str::new(itoa::Buffer::new().format(n)));
    natives.add("float->string", show_float);
    natives.add("float32->string", show_float32);
    natives.add("brief-float", brief_float);
    natives.add("sym->str", |symbol: Symbol| Str::new(symbol.name()));
    natives.add("quote-string", |text: &str| format!("{text:?}"));
    natives.add("char->string", |code: i64| {
        let character = u32::try_from(code).ok().and_then(char::from_u32);
        Str::new(character.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]))
    });

    natives.add("format-int", |directive: &str, n: i64| {
        Directive::parse(directive)?.integer(n.into())
    });
    natives.add("format-float", |directive: &str, x: f64| Directive::parse(directive)?.float(x));
    natives
        .add("format-float32", |directive: &str, x: f32| Directive::parse(directive)?.float32(x));
    natives
        .add("format-text", |directive: &str, text: &str| Directive::parse(directive)?.text(text));
}

/// A line goes in one piece, so that the lines of two threads do not mix.
fn write(stream: fn(&str), text: &str, line_break: bool) {
    if line_break { stream(&[text, "\n"].concat()) } else { stream(text) }
}
