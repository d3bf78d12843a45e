//! Parameter and binding lists, read without their types.

use turmeric_syntax::{Diagnostic, Form, FormKind, Name};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    /// Marked `^syntax`: a variable of the body, and not substituted into its templates.
    pub is_syntax: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Parameters {
    pub fixed: Vec<Parameter>,
    pub rest: Option<Parameter>,
}

impl Parameters {
    pub fn parse(forms: &[Form]) -> Result<Self, Diagnostic> {
        let mut parameters = Self::default();
        let (mut is_syntax, mut ampersand) = (false, None);
        for form in forms {
            // `&rest` reads as `(& rest)`.
            let form = match form.as_call() {
                Some((head, [name])) if head == "&" => {
                    ampersand = Some(form.span);
                    name
                }
                _ => form,
            };
            match form.kind {
                _ if is_mark(form) => is_syntax |= form.is_symbol("^syntax"),
                _ if form.is_symbol("&") => ampersand = Some(form.span),
                FormKind::Symbol(_) if parameters.rest.is_some() => {
                    return Err(Diagnostic::error(form.span, "only one parameter may follow `&`"));
                }
                FormKind::Symbol(name) => {
                    let parameter = Parameter { name, is_syntax: std::mem::take(&mut is_syntax) };
                    match ampersand {
                        Some(_) => parameters.rest = Some(parameter),
                        None => parameters.fixed.push(parameter),
                    }
                }
                FormKind::Annotation(_) | FormKind::Keyword(_) | FormKind::List(_) => {}
                _ => return Err(Diagnostic::error(form.span, "a parameter must be a name")),
            }
        }
        match ampersand {
            Some(span) if parameters.rest.is_none() => {
                Err(Diagnostic::error(span, "expected a parameter after `&`"))
            }
            _ => Ok(parameters),
        }
    }

    /// What is wrong with passing this many arguments, as the end of a sentence.
    pub fn mismatch(&self, given: usize) -> Option<String> {
        let wanted = self.fixed.len();
        let least = if self.rest.is_some() { "at least " } else { "" };
        let plural = if wanted == 1 { "" } else { "s" };
        (given < wanted || given > wanted && self.rest.is_none())
            .then(|| format!("takes {least}{wanted} argument{plural}, but was given {given}"))
    }
}

pub(crate) fn is_mark(form: &Form) -> bool {
    form.as_symbol().is_some_and(|name| name.starts_with('^'))
}

/// Whether a form is `: T` or `:T`.
pub(crate) fn is_annotation(form: &Form) -> bool {
    matches!(form.kind, FormKind::Annotation(_) | FormKind::Keyword(_))
}

/// The body among the forms that follow a parameter list.
pub(crate) fn after_signature(mut forms: &[Form]) -> &[Form] {
    while let [first, rest @ ..] = forms
        && !rest.is_empty()
        && (is_annotation(first) || matches!(first.kind, FormKind::Tagged(tag, _) if tag == "fx"))
    {
        forms = rest;
    }
    forms
}

/// The names and initialisers of `^mut? name [: T] value ...`, if it has that shape.
pub(crate) fn bindings(mut forms: &[Form]) -> Option<Vec<(Name, &Form)>> {
    let mut pairs = vec![];
    loop {
        let (name, value, rest) = match forms {
            [] => return Some(pairs),
            [mark, rest @ ..] if is_mark(mark) => {
                forms = rest;
                continue;
            }
            [name, annotation, value, rest @ ..] if is_type(annotation, rest) => {
                (name, value, rest)
            }
            [name, value, rest @ ..] => (name, value, rest),
            _ => return None,
        };
        pairs.push((name.as_symbol()?, value));
        forms = rest;
    }
}

/// A keyword after a name may be its type or its value. It is a type if a name comes next but one.
fn is_type(form: &Form, after_value: &[Form]) -> bool {
    match form.kind {
        FormKind::Annotation(_) => true,
        FormKind::Keyword(_) => {
            after_value.len() != 1 && after_value.iter().take(1).all(|f| f.as_symbol().is_some())
        }
        _ => false,
    }
}
