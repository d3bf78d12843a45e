//! Builtins that take forms apart and make them.

use turmeric_syntax::{Diagnostic, Form, FormKind, MAX_NAME_BYTES, Name};

use super::{Arguments, Builtin};
use crate::expansion::{Expansion, Outcome, Value, fault};
use crate::forms::{describe, sequence, tag};
use crate::reflect::{Shape, Variant};

/// A function of `defmacro` bodies.
pub(crate) fn of_templates(name: &str) -> Option<Builtin> {
    Some(match name {
        "first" => |x, args| nth_or_nil(x, args, 0),
        "second" => |x, args| nth_or_nil(x, args, 1),
        "rest" => |x, args| {
            x.list_value(sequence(args.form()?).unwrap_or_default().iter().skip(1).cloned())
        },
        "cons" => cons,
        "list" => |x, args| x.list_value(args.forms()?),
        "vec" => |x, args| x.make(FormKind::Vector(args.forms()?.into())).map(Value::Form),
        "empty?" => |x, args| {
            let form = args.form()?;
            x.boolean(
                matches!(tag(form), "nil" | "list" | "vec" | "map" | "set")
                    && form.children().is_empty(),
            )
        },
        "nil?" => |x, args| has_tag(x, args, "nil"),
        "list?" => |x, args| has_tag(x, args, "list"),
        "vec?" => |x, args| has_tag(x, args, "vec"),
        "string?" => |x, args| has_tag(x, args, "str"),
        "type-ann?" => |x, args| has_tag(x, args, "type-ann"),
        "type-ann-inner" => |_, args| {
            args.one()?.expect("a type annotation", |form| match &form.kind {
                FormKind::Annotation(inner) => Some(Value::Form(Form::clone(inner))),
                _ => None,
            })
        },
        "symbol-name" => |x, args| x.string(&args.one()?.name()?),
        "str->sym" => |x, args| symbol(x, args.one()?.text()?),
        "dot-sym" => |x, args| symbol(x, &format!(".{}", args.one()?.name()?)),
        "str-append" => {
            |x, args| x.string(&args.0.iter().map(Value::text).collect::<Outcome<String>>()?)
        }
        "gensym" => gensym,
        "=" => |x, args| {
            args.exactly().and_then(|[a, b]| x.equal(a, b)).and_then(|same| x.boolean(same))
        },
        "not" => {
            |x, args| x.boolean(matches!(args.form()?.kind, FormKind::Nil | FormKind::Bool(false)))
        }
        _ => return None,
    })
}

/// The `Syntax` functions of `defmacro*` bodies. A literal is the value it spells, so converting
/// between the two only checks its kind.
pub(super) fn of_code(name: &str) -> Option<Builtin> {
    Some(match name {
        "syntax-rest" => return of_templates("rest"),
        "syntax-cons" => return of_templates("cons"),
        "syntax-list" => return of_templates("list"),
        "syntax-vec" => return of_templates("vec"),
        "syntax-gensym" => return of_templates("gensym"),
        "syntax=?" => return of_templates("="),
        "syntax-sym-name" | "sym->str" => return of_templates("symbol-name"),
        "syntax-first" => |_, args| nth(args.one()?, 0),
        "syntax-nth" => {
            |_, args| args.exactly().and_then(|[items, index]| nth(items, index.int()?))
        }
        "syntax-len" => |x, args| x.integer(args.form()?.children().len() as i64),
        "syntax-append" => |x, args| {
            let lists = args.0.iter().map(Value::items).collect::<Outcome<Vec<_>>>()?;
            x.spend_on_children(lists.iter().map(|list| list.len()).sum())?;
            x.list_value(lists.concat())
        },
        "syntax-tag" => |x, args| x.string(tag(args.form()?)),
        "syntax-nil?" => |x, args| has_tag(x, args, "nil"),
        "syntax-bool?" => |x, args| has_tag(x, args, "bool"),
        "syntax-int?" => |x, args| has_tag(x, args, "int"),
        "syntax-float?" => |x, args| has_tag(x, args, "float"),
        "syntax-str?" => |x, args| has_tag(x, args, "str"),
        "syntax-sym?" => |x, args| has_tag(x, args, "sym"),
        "syntax-keyword?" => |x, args| has_tag(x, args, "keyword"),
        "syntax-list?" => |x, args| has_tag(x, args, "list"),
        "syntax-vec?" => |x, args| has_tag(x, args, "vec"),
        "syntax->int" | "int->syntax" => |x, args| x.integer(args.one()?.int()?),
        "syntax->float" | "float->syntax" => {
            |x, args| Ok(x.atom(FormKind::Float(args.one()?.float()?, None)))
        }
        "syntax->str" | "str->syntax" => |x, args| x.string(args.one()?.text()?),
        "syntax->bool" | "bool->syntax" => |_, args| {
            args.one()?
                .expect("a `bool`", |form| (tag(form) == "bool").then(|| Value::Form(form.clone())))
        },
        "sym->syntax" => |x, args| symbol(x, &spelling(args.one()?)?),
        "keyword->syntax" => {
            |x, args| intern(x, &spelling(args.one()?)?).map(|name| x.atom(FormKind::Keyword(name)))
        }
        "syntax->string" => |x, args| {
            x.spend_on_walk(args.form()?)?;
            x.string(&args.form()?.to_string())
        },
        "read-string" => read_string,
        "syntax-error" => |_, args| {
            let [message, culprit] = args.exactly()?;
            let (span, text) = (culprit.form()?.span, message.text()?);
            let text = if text.is_empty() { "a macro refuses this" } else { text };
            Err(Diagnostic::error(span, text).into())
        },
        "syntax-type-params" => {
            |x, args| shape(x, args).and_then(|shape| copy_list(x, &shape.parameters))
        }
        "syntax-struct-fields" => {
            |x, args| record(x, args).and_then(|record| copy_list(x, &record.fields))
        }
        "syntax-data-variants" => variants,
        _ => return None,
    })
}

fn has_tag(x: &Expansion, args: &Arguments, wanted: &str) -> Outcome<Value> {
    x.boolean(tag(args.form()?) == wanted)
}

fn nth_or_nil(x: &Expansion, args: &Arguments, index: usize) -> Outcome<Value> {
    let item = sequence(args.form()?).and_then(|items| items.get(index));
    Ok(item.cloned().map_or(x.atom(FormKind::Nil), Value::Form))
}

fn nth(items: &Value, index: i64) -> Outcome<Value> {
    let items = items.form()?.children();
    match usize::try_from(index).ok().and_then(|index| items.get(index)) {
        Some(item) => Ok(Value::Form(item.clone())),
        None => fault(format!("expected an index below {}, found {index}", items.len())),
    }
}

fn cons(x: &mut Expansion, args: &Arguments) -> Outcome<Value> {
    let [head, tail] = args.exactly()?;
    let tail = tail.form()?;
    let tail = match &tail.kind {
        FormKind::List(items) => &items[..],
        FormKind::Nil => &[],
        _ => std::slice::from_ref(tail),
    };
    x.list_value([head.form()?].into_iter().chain(tail).cloned())
}

/// Names are never freed, so a macro pays for each byte of one.
fn intern(x: &Expansion, text: &str) -> Outcome<Name> {
    if text.len() > MAX_NAME_BYTES {
        return fault(format!("a name may be at most {MAX_NAME_BYTES} bytes long"));
    }
    x.spend(text.len() / 4).map(|()| text.into())
}

fn symbol(x: &mut Expansion, text: &str) -> Outcome<Value> {
    intern(x, text).map(|name| x.atom(FormKind::Symbol(name)))
}

/// A string's text or a symbol's name.
fn spelling(value: &Value) -> Outcome<String> {
    value.name().map(|name| name.to_string()).or_else(|_| value.text().map(str::to_owned))
}

fn gensym(x: &mut Expansion, args: &Arguments) -> Outcome<Value> {
    let prefix = if args.0.is_empty() { "g".into() } else { spelling(args.one()?)? };
    let prefix = intern(x, &prefix)?;
    let name = x.scope.gensym(&prefix);
    symbol(x, &name)
}

fn read_string(x: &mut Expansion, args: &Arguments) -> Outcome<Value> {
    let text = args.one()?.text()?;
    x.spend(text.len())?;
    let parsed = turmeric_syntax::read(x.call.file, text, "");
    match (parsed.diagnostics.first(), parsed.forms.first()) {
        (Some(error), _) => fault(format!("`read-string` failed: {}", error.message)),
        (None, Some(form)) => x.quote(form, None).map(Value::Form),
        (None, None) => Ok(x.atom(FormKind::Nil)),
    }
}

fn refuse<T>(args: &Arguments, complaint: &str) -> Outcome<T> {
    let form = args.form()?;
    Err(Diagnostic::error(form.span, format!("{} {complaint}", describe(form))).into())
}

fn shape(x: &mut Expansion, args: &Arguments) -> Outcome<Shape> {
    let definition = args.one()?.name().ok().and_then(|name| x.scope.find_definition(name));
    match x.shape_of(definition)? {
        Some(shape) => Ok(shape),
        None => refuse(args, "does not name a struct or a sum type"),
    }
}

fn record(x: &mut Expansion, args: &Arguments) -> Outcome<Variant> {
    match <[Variant; 1]>::try_from(shape(x, args)?.variants) {
        Ok([only]) if only.fields.len() == only.types.len() => Ok(only),
        _ => refuse(args, "is not a struct, so it has no fields of its own"),
    }
}

/// A list with `(Constructor (type ...) (field ...))` for each variant.
fn variants(x: &mut Expansion, args: &Arguments) -> Outcome<Value> {
    let span = x.call;
    let entry = |Variant { name, types, fields }| {
        Form::list([name, Form::list(types, span), Form::list(fields, span)], span)
    };
    let entries: Vec<Form> = shape(x, args)?.variants.into_iter().map(entry).collect();
    copy_list(x, &entries)
}

/// Copies parts of a definition, so that they take the call's span.
fn copy_list(x: &mut Expansion, forms: &[Form]) -> Outcome<Value> {
    x.quote(&Form::list(forms.iter().cloned(), x.call), None).map(Value::Form)
}
