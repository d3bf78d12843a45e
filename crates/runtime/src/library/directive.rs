//! The `%` directives of `format`, and the text of a float.

/// The greatest width or precision, so that a directive cannot ask for gigabytes.
const MAX_FIELD: usize = 10_000;

/// C's default count of decimals, or for `%g` of significant digits.
const DEFAULT_PRECISION: usize = 6;

/// The decimals that GDScript gives a number below ten. It gives one fewer for each further digit.
const SHOWN_DECIMALS: usize = 14;

/// Below this, [`SHOWN_DECIMALS`] hold fewer than six significant digits.
const LEAST_WITHOUT_EXPONENT: f64 = 1e-9;

/// One directive, such as `%-8.2f`.
pub(super) struct Directive<'a> {
    written: &'a str,
    pad_right: bool,
    pad_zeros: bool,
    always_sign: bool,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

impl<'a> Directive<'a> {
    pub fn parse(written: &'a str) -> Result<Self, String> {
        let malformed =
            || format!("format: `{written}` is not a directive; write `%%` for a percent sign");
        let size = |digits: &str| match digits.parse() {
            _ if digits.is_empty() => Ok(0),
            Ok(size) if size <= MAX_FIELD => Ok(size),
            _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => Err(format!(
                "format: a width or precision may be at most {MAX_FIELD}, in `{written}`"
            )),
            _ => Err(malformed()),
        };
        let mut options = written.strip_prefix('%').ok_or_else(malformed)?.chars();
        let conversion = options.next_back().filter(|&last| "sdixXobcfeg".contains(last));
        let options = options.as_str();
        let sizes = options.trim_start_matches(['-', '+', '0']);
        let flags = &options[..options.len() - sizes.len()];
        let (width, precision) = sizes.split_once('.').map_or((sizes, None), |(w, p)| (w, Some(p)));
        Ok(Self {
            written,
            pad_right: flags.contains('-'),
            pad_zeros: flags.contains('0'),
            always_sign: flags.contains('+'),
            width: size(width)?,
            precision: precision.map(size).transpose()?,
            conversion: conversion.ok_or_else(malformed)?,
        })
    }

    pub fn integer(&self, n: i128, out: &mut String) -> Result<(), String> {
        let (magnitude, least) = (n.unsigned_abs(), self.precision.unwrap_or(0));
        let mut buffer = itoa::Buffer::new();
        let digits = match self.conversion {
            'd' | 'i' if least == 0 => buffer.format(magnitude),
            'd' | 'i' => &format!("{magnitude:0least$}"),
            'x' => &format!("{magnitude:0least$x}"),
            'X' => &format!("{magnitude:0least$X}"),
            'o' => &format!("{magnitude:0least$o}"),
            'b' => &format!("{magnitude:0least$b}"),
            'c' => {
                let character = u32::try_from(n).ok().and_then(char::from_u32);
                let character =
                    character.ok_or_else(|| format!("format: {n} is not a character"))?;
                self.pad("", 0, character.encode_utf8(&mut [0; 4]), out);
                return Ok(());
            }
            's' => return self.text(buffer.format(n), out),
            _ => return self.float(n as f64, out),
        };
        self.signed(n < 0, digits, out);
        Ok(())
    }

    /// An integer directive drops the fraction, as GDScript's does.
    pub fn float(&self, x: f64, out: &mut String) -> Result<(), String> {
        let (magnitude, precision) = (x.abs(), self.precision.unwrap_or(DEFAULT_PRECISION));
        let digits = match self.conversion {
            's' => return self.text(&show_float(x), out),
            _ if !x.is_finite() => {
                self.pad("", 0, &show_float(x), out);
                return Ok(());
            }
            'f' => format!("{magnitude:.precision$}"),
            'e' => {
                let (mantissa, exponent) = scientific(magnitude, precision);
                format!("{mantissa}e{exponent:+03}")
            }
            'g' => general(magnitude, precision.max(1)),
            _ => return self.integer(x as i128, out),
        };
        self.signed(x.is_sign_negative(), &digits, out);
        Ok(())
    }

    pub fn float32(&self, x: f32, out: &mut String) -> Result<(), String> {
        if self.conversion == 's' {
            self.text(&show_float32(x), out)
        } else {
            self.float(x.into(), out)
        }
    }

    /// A numeric directive reads the text as a number, which serves sized integers and `Variant`s.
    pub fn text(&self, text: &str, out: &mut String) -> Result<(), String> {
        let is_character = self.conversion == 'c' && text.chars().count() == 1;
        if self.conversion == 's' || is_character {
            let end = self.precision.and_then(|count| text.char_indices().nth(count));
            self.pad("", 0, &text[..end.map_or(text.len(), |(end, _)| end)], out);
            Ok(())
        } else if let Ok(n) = text.parse() {
            self.integer(n, out)
        } else if let Ok(x) = text.parse() {
            self.float(x, out)
        } else {
            Err(format!("format: `{}` needs a number, not {text:?}", self.written))
        }
    }

    fn signed(&self, negative: bool, digits: &str, out: &mut String) {
        let sign = match (negative, self.always_sign) {
            (true, _) => "-",
            (false, true) => "+",
            (false, false) => "",
        };
        let filled = if self.pad_zeros && !self.pad_right { self.width } else { 0 };
        self.pad(sign, filled.saturating_sub(sign.len() + digits.len()), digits, out);
    }

    /// Writes a sign, so many zeros and the text, with spaces to fill the width.
    fn pad(&self, sign: &str, zeros: usize, text: &str, out: &mut String) {
        let used = || sign.len() + zeros + text.chars().count();
        let spaces = if self.width == 0 { 0 } else { self.width.saturating_sub(used()) };
        let (before, after) = if self.pad_right { (0, spaces) } else { (spaces, 0) };
        out.extend(std::iter::repeat_n(' ', before));
        out.push_str(sign);
        out.extend(std::iter::repeat_n('0', zeros));
        out.push_str(text);
        out.extend(std::iter::repeat_n(' ', after));
    }
}

/// A number with the digits that GDScript's `str` gives it. One so small that GDScript's fixed
/// decimals would lose most of it has an exponent instead.
pub(super) fn show_float(x: f64) -> String {
    let magnitude = x.abs();
    if x.is_nan() {
        return "nan".into();
    } else if x.is_infinite() {
        return x.to_string();
    } else if magnitude < LEAST_WITHOUT_EXPONENT {
        return general(x, SHOWN_DECIMALS + 1);
    }
    let whole_digits = if magnitude > 10.0 { magnitude.log10() as u32 as usize } else { 0 };
    let decimals = SHOWN_DECIMALS.checked_sub(whole_digits).unwrap_or(DEFAULT_PRECISION);
    without_trailing_zeros(&format!("{x:.decimals$}")).into()
}

/// A `float32` with the fewest digits that read back as it, and all of its whole part.
pub(super) fn show_float32(x: f32) -> String {
    let shortest = x.to_string().parse().ok().filter(|_| x.fract() != 0.0);
    show_float(shortest.unwrap_or(x.into()))
}

/// A number as C's `%g` writes it, which is how upstream's `println` does.
pub(super) fn brief_float(x: f64) -> String {
    if x.is_finite() { general(x, DEFAULT_PRECISION) } else { show_float(x) }
}

/// The rounded mantissa and the exponent of a finite number.
fn scientific(x: f64, decimals: usize) -> (String, isize) {
    let mut text = format!("{x:.decimals$e}");
    let mark = text.rfind('e').unwrap_or(text.len());
    let exponent = text[mark..].trim_start_matches('e').parse().unwrap_or(0);
    text.truncate(mark);
    (text, exponent)
}

fn general(x: f64, digits: usize) -> String {
    let (mantissa, exponent) = scientific(x, digits - 1);
    match (digits - 1).checked_add_signed(-exponent).filter(|_| exponent >= -4) {
        Some(decimals) => without_trailing_zeros(&format!("{x:.decimals$}")).into(),
        None => format!("{}e{exponent:+03}", without_trailing_zeros(&mantissa)),
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
