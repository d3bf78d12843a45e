//! The library's numbers, strings and vectors, as far as `defmacro*` bodies have them.
//! Library functions that are written in Turmeric are interpreted on top of these.

use std::cmp::Ordering;

use turmeric_syntax::{Form, FormKind};

use super::{Arguments, Builtin};
use crate::expansion::{Expansion, Outcome, Stop, Value, fault};

pub(super) fn find(name: &str) -> Option<Builtin> {
    numbers(name).or_else(|| strings(name)).or_else(|| vectors(name))
}

fn numbers(name: &str) -> Option<Builtin> {
    Some(match name {
        "+" | "+." => |x, args| fold(x, &args.0, |a, b| Some(a.wrapping_add(b)), |a, b| a + b),
        "*" | "*." => |x, args| fold(x, &args.0, |a, b| Some(a.wrapping_mul(b)), |a, b| a * b),
        "-" | "-." => |x, args| match &args.0[..] {
            [only] => {
                fold(x, &[x.integer(0)?, only.clone()], |_, b| Some(b.wrapping_neg()), |_, b| -b)
            }
            all => fold(x, all, |a, b| Some(a.wrapping_sub(b)), |a, b| a - b),
        },
        "/" | "/." => {
            |x, args| fold(x, &args.0, |a, b| (b != 0).then(|| a.wrapping_div(b)), |a, b| a / b)
        }
        "mod" => {
            |x, args| fold(x, &args.0, |a, b| (b != 0).then(|| a.wrapping_rem(b)), |a, b| a % b)
        }
        "min" => |x, args| fold(x, &args.0, |a, b| Some(a.min(b)), f64::min),
        "max" => |x, args| fold(x, &args.0, |a, b| Some(a.max(b)), f64::max),
        "bit-and" => |x, args| bitwise(x, args, |a, b| a & b),
        "bit-or" => |x, args| bitwise(x, args, |a, b| a | b),
        "bit-xor" => |x, args| bitwise(x, args, |a, b| a ^ b),
        "bit-shl" => |x, args| bitwise(x, args, |a, b| a.wrapping_shl(b as u32)),
        "bit-shr" => |x, args| bitwise(x, args, |a, b| a.wrapping_shr(b as u32)),
        "<" | "lt?" => |x, args| compare(x, args, Ordering::is_lt),
        "<=" | "lte?" => |x, args| compare(x, args, Ordering::is_le),
        ">" | "gt?" => |x, args| compare(x, args, Ordering::is_gt),
        ">=" | "gte?" => |x, args| compare(x, args, Ordering::is_ge),
        "eq?" | "cstr-eq?" | "string/eq?" | "char=?" | "sym=?" => return super::of_templates("="),
        "not=" => |x, args| {
            args.exactly().and_then(|[a, b]| x.equal(a, b)).and_then(|same| x.boolean(!same))
        },
        "int->float" => |x, args| Ok(x.atom(FormKind::Float(args.one()?.float()?, None))),
        "float->int" => {
            |x, args| x.integer(args.one()?.int().or(args.one()?.float().map(|n| n as i64))?)
        }
        "panic" => |_, args| fault(args.one()?.text()?),
        _ => return None,
    })
}

/// `on_integers` gives nothing for a zero divisor.
fn fold(
    x: &Expansion,
    values: &[Value],
    on_integers: fn(i64, i64) -> Option<i64>,
    on_floats: fn(f64, f64) -> f64,
) -> Outcome<Value> {
    let [first, rest @ ..] = values else { return fault("expected numbers") };
    rest.iter().try_fold(first.clone(), |left, right| match (left.int(), right.int()) {
        (Ok(a), Ok(b)) => {
            x.integer(on_integers(a, b).ok_or_else(|| Stop::Fault("division by zero".into()))?)
        }
        _ => Ok(x.atom(FormKind::Float(on_floats(left.float()?, right.float()?), None))),
    })
}

fn bitwise(x: &Expansion, args: &Arguments, operation: fn(u64, u64) -> u64) -> Outcome<Value> {
    let [a, b] = args.exactly()?;
    x.integer(operation(a.int()? as u64, b.int()? as u64) as i64)
}

fn compare(x: &Expansion, args: &Arguments, holds: fn(Ordering) -> bool) -> Outcome<Value> {
    let [a, b] = args.exactly()?;
    let order = match (&a.form()?.kind, &b.form()?.kind) {
        (FormKind::Int(a, _), FormKind::Int(b, _)) => Some(a.cmp(b)),
        (FormKind::Str(a), FormKind::Str(b)) => Some(a.cmp(b)),
        (FormKind::Char(a), FormKind::Char(b)) => Some(a.cmp(b)),
        _ => a.float()?.partial_cmp(&b.float()?),
    };
    x.boolean(order.is_some_and(holds))
}

fn strings(name: &str) -> Option<Builtin> {
    Some(match name {
        "str" | "show" | "str-concat" | "int->str" | "int->string" | "string/of"
        | "string/concat" | "string/from-cstr" | "string/to-cstr" => |x, args| {
            let parts = args.0.iter().map(|value| value.expect("a string, number or name", spell));
            x.string(&parts.collect::<Outcome<String>>()?)
        },
        "cstr-len" | "string/len" => |x, args| x.integer(args.one()?.text()?.len() as i64),
        "string/empty?" => |x, args| x.boolean(args.one()?.text()?.is_empty()),
        "cstr-nth" => |x, args| x.integer(byte_at(args)?.into()),
        "cstr-char-at" => |x, args| Ok(x.atom(FormKind::Char(byte_at(args)?.into()))),
        "cstr-sub" | "string/substring" => |x, args| {
            let [text, start, end] = args.exactly()?;
            let text = text.text()?;
            let clamp = |index: i64| {
                text.floor_char_boundary(index.max(0).try_into().unwrap_or(usize::MAX))
            };
            x.string(text.get(clamp(start.int()?)..clamp(end.int()?)).unwrap_or_default())
        },
        "cstr-starts-with?" | "string/starts-with?" => {
            |x, args| x.boolean(search(args, |a, b| a.starts_with(b))?)
        }
        "cstr-ends-with?" | "string/ends-with?" => {
            |x, args| x.boolean(search(args, |a, b| a.ends_with(b))?)
        }
        "string/contains?" => |x, args| x.boolean(search(args, |a, b| a.contains(b))?),
        "cstr-index-of" => {
            |x, args| x.integer(search(args, |a, b| a.find(b))?.map_or(-1, |at| at as i64))
        }
        "string/to-upper" => |x, args| x.string(&args.one()?.text()?.to_uppercase()),
        "string/to-lower" => |x, args| x.string(&args.one()?.text()?.to_lowercase()),
        "string/trim" => |x, args| x.string(args.one()?.text()?.trim()),
        "string/replace-all" => |x, args| {
            let [text, old, new] = args.exactly()?;
            let (text, old, new) = (text.text()?, old.text()?, new.text()?);
            x.spend_on_text(text.matches(old).count().saturating_mul(new.len()))?;
            x.string(&text.replace(old, new))
        },
        "string/split" => |x, args| {
            let [text, separator] = args.exactly()?;
            let parts = text
                .text()?
                .split(separator.text()?)
                .map(|part| x.spend(1).and_then(|()| x.string(part)));
            let parts = parts.collect::<Outcome<_>>()?;
            x.collect(parts).map(Value::Vec)
        },
        "char->int" => |x, args| {
            x.integer(args.one()?.expect("a character", |form| match form.kind {
                FormKind::Char(c) => Some(u32::from(c).into()),
                _ => None,
            })?)
        },
        "int->char" => {
            |x, args| match u32::try_from(args.one()?.int()?).ok().and_then(char::from_u32) {
                Some(c) => Ok(x.atom(FormKind::Char(c))),
                None => fault("expected a character code"),
            }
        }
        _ => return None,
    })
}

/// An atom as `str` writes it.
fn spell(form: &Form) -> Option<String> {
    match &form.kind {
        FormKind::Str(text) => Some(text.to_string()),
        FormKind::Char(c) => Some(c.to_string()),
        FormKind::Float(value, _) => Some(value.to_string()),
        _ => form.children().is_empty().then(|| form.to_string()),
    }
}

fn search<T>(args: &Arguments, look: fn(&str, &str) -> T) -> Outcome<T> {
    let [text, part] = args.exactly()?;
    Ok(look(text.text()?, part.text()?))
}

fn byte_at(args: &Arguments) -> Outcome<u8> {
    let [text, index] = args.exactly()?;
    let bytes = text.text()?.as_bytes();
    Ok(bytes[checked_index(index, bytes.len())?])
}

fn checked_index(index: &Value, length: usize) -> Outcome<usize> {
    let index = index.int()?;
    match usize::try_from(index) {
        Ok(index) if index < length => Ok(index),
        _ => fault(format!("expected an index below {length}, found {index}")),
    }
}

fn vectors(name: &str) -> Option<Builtin> {
    Some(match name {
        "vec-new" | "vec-of" => |x, args| x.collect(args.0.clone()).map(Value::Vec),
        "range" => range,
        // The limit on steps comes long before that on a vector's length.
        "check-vector-length" => |x, _| Ok(x.atom(FormKind::Nil)),
        "vec-len" => |x, args| {
            vector(x, args.one()?).map(|items| items.len()).and_then(|n| x.integer(n as i64))
        },
        "vec-get" | "at" => |x, args| {
            let [items, index] = args.exactly()?;
            let items = vector(x, items)?;
            Ok(items[checked_index(index, items.len())?].clone())
        },
        "vec-set!" => |x, args| {
            let [items, index, value] = args.exactly()?;
            let items = vector(x, items)?;
            let index = checked_index(index, items.len())?;
            items[index] = value.clone();
            Ok(x.atom(FormKind::Nil))
        },
        // No effect can resume a macro's code twice.
        "unshare-vec!" => |x, _| Ok(x.atom(FormKind::Nil)),
        "vec-push!" | "push-unshared!" => |x, args| {
            let [items, value] = args.exactly()?;
            vector(x, items)?.push(value.clone());
            Ok(x.atom(FormKind::Nil))
        },
        "vec-pop!" => |x, args| {
            vector(x, args.one()?)?.pop().map_or(fault("expected a `Vec` with elements"), Ok)
        },
        _ => return None,
    })
}

fn range(x: &mut Expansion, args: &Arguments) -> Outcome<Value> {
    let (start, end, step) = match args.0.iter().map(Value::int).collect::<Outcome<Vec<_>>>()?[..] {
        [end] => (0, end, 1),
        [start, end] => (start, end, 1),
        [start, end, step] if step != 0 => (start, end, step),
        _ => return fault("expected an end, or a start, an end and a step that is not zero"),
    };
    let numbers = std::iter::successors(Some(start), |n| n.checked_add(step))
        .take_while(|&n| if step > 0 { n < end } else { n > end })
        .map(|n| x.spend(1).and_then(|()| x.integer(n)));
    let numbers = numbers.collect::<Outcome<_>>()?;
    x.collect(numbers).map(Value::Vec)
}

fn vector<'x>(x: &'x mut Expansion, value: &Value) -> Outcome<&'x mut Vec<Value>> {
    match value {
        Value::Vec(index) => Ok(&mut x.collections[*index]),
        _ => fault(format!("expected a `Vec`, found {}", value.describe())),
    }
}
