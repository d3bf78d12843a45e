//! The shape of a struct or a sum, read from its definition, for macros that derive code.

use turmeric_syntax::{Form, FormKind};

use crate::expansion::{Expansion, Outcome};
use crate::parameters::{is_annotation, is_mark};

pub(crate) struct Shape {
    pub parameters: Vec<Form>,
    /// A struct has one.
    pub variants: Vec<Variant>,
}

pub(crate) struct Variant {
    pub name: Form,
    pub types: Vec<Form>,
    /// Empty when the payload goes by position.
    pub fields: Vec<Form>,
}

impl Expansion<'_> {
    /// The shape of a definition, if it is a `defstruct`, `defdata` or `defgadt`.
    pub fn shape_of(&mut self, definition: Option<Form>) -> Outcome<Option<Shape>> {
        let Some(definition) = definition else { return Ok(None) };
        self.spend_on_walk(&definition)?;
        Ok(shape(&definition))
    }
}

fn shape(definition: &Form) -> Option<Shape> {
    let (head, parts) = definition.as_call()?;
    let is_attribute =
        |part: &Form| is_mark(part) || part.as_keyword().is_some() || part.as_str().is_some();
    let parts: Vec<&Form> = parts.iter().filter(|part| !is_attribute(part)).collect();
    let (name, parts) = parts.split_first()?;
    let is_struct = head == "defstruct";
    if !is_struct && head != "defdata" && head != "defgadt" {
        return None;
    }
    let (parameters, parts) = match parts {
        [first, rest @ ..] if first.as_vector().is_some() && !(is_struct && rest.is_empty()) => (
            first.children().iter().filter(|name| !name.is_symbol("^copy")).cloned().collect(),
            rest,
        ),
        _ => (vec![], parts),
    };
    let variants = if is_struct {
        vec![record(name, parts.iter().flat_map(|part| part.children()))]
    } else {
        parts.iter().map(|part| variant(part)).collect()
    };
    Some(Shape { parameters, variants })
}

fn variant(form: &Form) -> Variant {
    let (name, payload) = form.children().split_first().unwrap_or((form, &[]));
    // A GADT's constructor ends in its result type.
    let payload = match payload {
        [payload @ .., Form { kind: FormKind::Annotation(_), .. }] => payload,
        _ => payload,
    };
    match payload {
        [fields] if fields.as_vector().is_some_and(|fields| fields.iter().any(is_named)) => {
            record(name, fields.children().iter())
        }
        _ => Variant {
            name: name.clone(),
            types: payload.iter().map(bare_type).collect(),
            fields: vec![],
        },
    }
}

fn is_named(part: &Form) -> bool {
    is_annotation(part) || bracketed(part).is_some()
}

/// The name and the type of `(name : Type default options...)`.
fn bracketed(part: &Form) -> Option<&[Form]> {
    part.as_list()?.get(..2).filter(|start| matches!(start[1].kind, FormKind::Annotation(_)))
}

/// `parts` alternate between a field's name and its type, or have the two in brackets.
fn record<'a>(name: &Form, parts: impl Iterator<Item = &'a Form>) -> Variant {
    let parts: Vec<&Form> = parts
        .filter(|part| !is_mark(part))
        .flat_map(|part| bracketed(part).unwrap_or(std::slice::from_ref(part)))
        .collect();
    let (fields, types) =
        parts.as_chunks().0.iter().map(|[field, ty]| ((*field).clone(), bare_type(ty))).unzip();
    Variant { name: name.clone(), types, fields }
}

/// The `T` of `: T`, `:T` or `T`.
fn bare_type(form: &Form) -> Form {
    match &form.kind {
        FormKind::Annotation(inner) => bare_type(inner),
        FormKind::Keyword(name) => Form::symbol(*name, form.span),
        _ => form.clone(),
    }
}
