//! The forms that brackets make.

use crate::{Diagnostic, Form, FormKind, Span};

const TAGS: [&str; 8] = ["map", "set", "fx", "refine", "rat", "cx", "r", "row"];

/// The form written as `opener`, `items` and a closer.
pub(super) fn read(opener: &str, items: Vec<Form>, span: Span) -> Result<Form, Diagnostic> {
    let tag = match opener {
        "[" => return Ok(Form::vector(items, span)),
        "{" => return Ok(curly_infix(items, span)),
        "#?(" => return conditional(&items, span),
        "#{" | "@{" => "fx",
        "#s(" => "set",
        _ => opener.trim_start_matches('#').trim_end_matches('{'),
    };
    if !TAGS.contains(&tag) {
        let error = Diagnostic::error(span, format!("`{opener}` does not start a known literal"));
        return Err(error
            .with_help("the data literals are `[...]`, `#map{...}` and `#set{...}`")
            .suggesting(opener, TAGS.map(|tag| format!("#{tag}{{"))));
    }
    if tag == "map" {
        check_map(&items)?;
    }
    Ok(Form::new(FormKind::Tagged(tag.into(), items.into()), span))
}

/// The operator of `a + b + c`.
fn sole_operator(items: &[Form]) -> Option<&Form> {
    let operator = items.get(1).filter(|_| items.len() % 2 == 1)?;
    let name = operator.as_symbol()?;
    items[1..].iter().step_by(2).all(|other| other.as_symbol() == Some(name)).then_some(operator)
}

fn curly_infix(mut items: Vec<Form>, span: Span) -> Form {
    match (items.len(), sole_operator(&items)) {
        (1, _) => items.remove(0),
        (0 | 2, _) => Form::list(items, span),
        (_, Some(operator)) => {
            Form::list([operator].into_iter().chain(items.iter().step_by(2)).cloned(), span)
        }
        (_, None) => Form::list([Form::symbol("$nfx$", span)].into_iter().chain(items), span),
    }
}

/// `items` starts with the callee, and `brackets` covers the rest.
pub(super) fn neoteric_call(opener: &str, mut items: Vec<Form>, brackets: Span) -> Form {
    let span = items[0].span.to(brackets);
    if opener == "[" {
        items.insert(0, Form::symbol("bracketapply", span));
    } else if opener == "{" && sole_operator(&items[1..]).is_some() {
        let argument = curly_infix(items.split_off(1), brackets);
        items.push(argument);
    }
    Form::list(items, span)
}

/// Scripts are compiled, so they take the `:tur` branch.
fn conditional(items: &[Form], span: Span) -> Result<Form, Diagnostic> {
    let (pairs, odd) = items.as_chunks::<2>();
    if !odd.is_empty() || pairs.iter().any(|[key, _]| key.as_keyword().is_none()) {
        return Err(Diagnostic::error(span, "`#?` takes pairs of a keyword and a form")
            .with_help("write `#?(:tur compiled :turi interpreted)`"));
    }
    let chosen = pairs.iter().find(|[key, _]| key.is_keyword("tur"));
    Ok(chosen.map_or(Form::new(FormKind::Nil, span), |[_, form]| form.clone()))
}

fn check_map(items: &[Form]) -> Result<(), Diagnostic> {
    let is_call_of = |form: &Form, name| form.as_call().is_some_and(|(head, _)| head == name);
    if items.iter().any(|item| is_call_of(item, "unquote-splicing")) {
        return Ok(());
    }
    for entry in items.chunks(2) {
        let key = &entry[0];
        let is_literal = matches!(
            key.kind,
            FormKind::Keyword(_) | FormKind::Str(_) | FormKind::Int(..) | FormKind::Error
        );
        if !is_literal && !is_call_of(key, "unquote") {
            let message = "a key of `#map{...}` must be a keyword, string or integer literal";
            return Err(Diagnostic::error(key.span, message)
                .with_help("for computed keys, write `(hamt-of key value ...)`"));
        }
        if entry.len() == 1 {
            return Err(Diagnostic::error(key.span, "this key has no value"));
        }
    }
    Ok(())
}

/// `[]:int` is `(:: [] (Vec int))`, and likewise for sets and maps.
pub(super) fn ascribe(literal: Form, element: Form) -> Form {
    let (span, at) = (literal.span.to(element.span), element.span);
    let (container, arguments) = match (&literal.kind, element.as_list()) {
        (FormKind::Tagged(tag, _), Some(pair)) if *tag == "map" => ("Map", pair.to_vec()),
        (FormKind::Tagged(tag, _), None) if *tag == "map" => ("Map", vec![element]),
        (FormKind::Tagged(..), _) => ("Set", vec![element]),
        _ => ("Vec", vec![element]),
    };
    let applied = Form::list([Form::symbol(container, at)].into_iter().chain(arguments), at);
    Form::list([Form::symbol("::", span), literal, applied], span)
}
