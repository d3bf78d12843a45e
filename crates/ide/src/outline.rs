//! The definitions in a text, as written. Nothing is checked or expanded.

use std::ops::Range;

use turmeric_syntax::{FileId, Form, FormKind, read};

use crate::SymbolKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineItem {
    pub name: String,
    pub kind: SymbolKind,
    /// The whole definition, and its name.
    pub extent: Range<usize>,
    pub range: Range<usize>,
    pub children: Vec<OutlineItem>,
}

pub fn outline(text: &str, path: &str) -> Vec<OutlineItem> {
    definitions(&read(FileId::default(), text, path).forms, SymbolKind::Function)
}

/// `function` is what a `defn` among these forms is.
fn definitions(forms: &[Form], function: SymbolKind) -> Vec<OutlineItem> {
    let mut items = vec![];
    let mut pending: Vec<&Form> = forms.iter().rev().collect();
    while let Some(form) = pending.pop() {
        match form.as_call() {
            Some((head, inner)) if head == "do" || head == "defmodule" => {
                pending.extend(inner.iter().rev())
            }
            Some((head, parts)) => items.extend(definition(form, &head, parts, function)),
            None => {}
        }
    }
    items
}

fn definition(
    form: &Form,
    head: &str,
    parts: &[Form],
    function: SymbolKind,
) -> Option<OutlineItem> {
    let start = parts.iter().position(|part| !is_mark(part))?;
    let (name, rest) = (&parts[start], &parts[start + 1..]);
    let (kind, children) = match head {
        "defn" => (function, vec![]),
        "def" | "define" | "defdynamic" => (SymbolKind::Global, vec![]),
        "defmacro" | "defmacro*" => (SymbolKind::Macro, vec![]),
        "defeffect" => (SymbolKind::Effect, vec![]),
        "defalias" | "defopaque" => (SymbolKind::Type, vec![]),
        "defformat" => (SymbolKind::Class, vec![]),
        "defenum" => (SymbolKind::Type, members(rest, SymbolKind::Constant)),
        "defdata" | "defgadt" => (SymbolKind::Type, members(rest, SymbolKind::Constructor)),
        "defstruct" => (SymbolKind::Type, fields(rest)),
        "defclass" | "definstance" => (SymbolKind::Class, members(rest, SymbolKind::Method)),
        // A script inside a script is an error, and would let this recursion run deep.
        "defgodot-script" if function == SymbolKind::Function => (SymbolKind::Class, script(rest)),
        _ => return None,
    };
    let mut item = OutlineItem { children, ..item(form, name, kind)? };
    if let ("definstance", [types, ..]) = (head, rest) {
        item.name = format!("{} {types}", item.name);
    }
    Some(item)
}

fn is_mark(form: &Form) -> bool {
    form.as_symbol().is_some_and(|name| name.starts_with('^') || name == "|")
}

fn item(form: &Form, name: &Form, kind: SymbolKind) -> Option<OutlineItem> {
    let (extent, range) = (form.span.range(), name.span.range());
    Some(OutlineItem { name: name.as_symbol()?.to_string(), kind, extent, range, children: vec![] })
}

/// Forms that are a name, or a list that starts with one.
fn members(forms: &[Form], kind: SymbolKind) -> Vec<OutlineItem> {
    let member = |form: &Form| {
        let name =
            form.as_list().map_or(Some(form), |parts| parts.iter().find(|part| !is_mark(part)))?;
        item(form, name, kind).filter(|_| !is_mark(name))
    };
    forms.iter().filter_map(member).collect()
}

fn fields(parts: &[Form]) -> Vec<OutlineItem> {
    let Some(vector) = parts.last().and_then(Form::as_vector) else {
        return members(parts, SymbolKind::Field);
    };
    let named = vector.windows(2).filter(|pair| !matches!(pair[1].kind, FormKind::Symbol(_)));
    named.filter_map(|pair| item(&pair[0], &pair[0], SymbolKind::Field)).collect()
}

fn script(parts: &[Form]) -> Vec<OutlineItem> {
    let mut items = vec![];
    for pair in parts.windows(2) {
        match pair[0].as_keyword().as_deref() {
            Some("exports" | "fields" | "onready") => {
                items.extend(members(pair[1].children(), SymbolKind::Field))
            }
            Some("signals") => items.extend(members(pair[1].children(), SymbolKind::Signal)),
            _ => {}
        }
    }
    items.extend(definitions(parts, SymbolKind::Method));
    items
}
