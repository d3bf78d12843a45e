//! Turning values into text, and writing it.

use super::directive::{Directive, brief_float, show_float, show_float32};
use crate::{Natives, Str, Symbol, Vector, check_allocation, print, print_error};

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

    natives.add("fill-template", fill_template);
}

/// The arguments are `FormatArgument`s.
fn fill_template(template: &str, arguments: &Vector) -> Result<Str, String> {
    let (mut text, mut rest, mut used) = (String::with_capacity(template.len() + 32), template, 0);
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        let options = after.trim_start_matches(|it| matches!(it, '0'..='9' | '.' | '-' | '+'));
        let end = rest.len() - options.len() + options.chars().next().map_or(0, char::len_utf8);
        let written = &rest[before.len()..end];
        rest = &rest[end..];
        if written == "%%" {
            text.push('%');
            continue;
        }
        if used == arguments.len() {
            return Err(format!(
                "format: no value is left for `{written}`; a percent sign is `%%`"
            ));
        }
        let directive = Directive::parse(written)?;
        match arguments.get::<(Str, i64, i64, f64)>(used)? {
            (_, 1, whole, _) => directive.integer(whole.into(), &mut text),
            (_, 2, _, number) => directive.float(number, &mut text),
            (_, 3, _, number) => directive.float32(number as f32, &mut text),
            (shown, ..) => directive.text(&shown, &mut text),
        }?;
        check_allocation(text.len() as i64, 1)?;
        used += 1;
    }
    if used < arguments.len() {
        return Err(format!("format: the template uses {used} of the {} values", arguments.len()));
    }
    Ok(Str::concat(&[&text, rest]))
}

/// A line goes in one piece, so that the lines of two threads do not mix.
fn write(stream: fn(&str), text: &str, line_break: bool) {
    if line_break { stream(&[text, "\n"].concat()) } else { stream(text) }
}
