//! Questions about forms that both kinds of macro ask.

use std::sync::Arc;

use turmeric_syntax::{Form, FormKind};

/// The elements of a list or a vector.
pub(crate) fn sequence(form: &Form) -> Option<&[Form]> {
    form.as_list().or(form.as_vector())
}

/// The `x` of `(head x)`.
pub(crate) fn operand<'a>(form: &'a Form, head: &str) -> Option<&'a Form> {
    match form.as_list()? {
        [first, operand] if first.is_symbol(head) => Some(operand),
        _ => None,
    }
}

/// A form of the same kind as `form`, holding other children.
pub(crate) fn with_children(form: &Form, mut children: Vec<Form>) -> FormKind {
    match &form.kind {
        FormKind::List(_) => FormKind::List(children.into()),
        FormKind::Vector(_) => FormKind::Vector(children.into()),
        FormKind::Tagged(tag, _) => FormKind::Tagged(*tag, children.into()),
        FormKind::Annotation(_) => FormKind::Annotation(Arc::new(match children.len() {
            1 => children.remove(0),
            _ => Form::list(children, form.span),
        })),
        atom => atom.clone(),
    }
}

/// Whether two forms are alike, their children and places aside.
pub(crate) fn same_node(a: &Form, b: &Form) -> bool {
    use FormKind::*;
    match (&a.kind, &b.kind) {
        (Bool(a), Bool(b)) => a == b,
        (Int(a, _), Int(b, _)) => a == b,
        (Float(a, _), Float(b, _)) => a == b,
        (Str(a), Str(b)) => a == b,
        (Char(a), Char(b)) => a == b,
        (Symbol(a), Symbol(b)) | (Keyword(a), Keyword(b)) | (Tagged(a, _), Tagged(b, _)) => a == b,
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

/// What `syntax-tag` gives.
pub(crate) fn tag(form: &Form) -> &'static str {
    match &form.kind {
        FormKind::Nil => "nil",
        FormKind::Bool(_) => "bool",
        FormKind::Int(..) => "int",
        FormKind::Float(..) => "float",
        FormKind::Str(_) => "str",
        FormKind::Char(_) => "char",
        FormKind::Symbol(_) => "sym",
        FormKind::Keyword(_) => "keyword",
        FormKind::Annotation(_) => "type-ann",
        FormKind::List(_) => "list",
        FormKind::Vector(_) => "vec",
        FormKind::Tagged(tag, _) => tag.as_str(),
        FormKind::InlineC => "cblock",
        FormKind::Error => "error",
    }
}

/// A form as a message names it. Collections are not spelled out, as they can be huge.
pub(crate) fn describe(form: &Form) -> String {
    match form.kind {
        FormKind::List(_) => "a list".into(),
        FormKind::Vector(_) => "a vector".into(),
        FormKind::Annotation(_) => "a type annotation".into(),
        FormKind::Tagged(tag, _) => format!("a `#{tag}` literal"),
        _ => format!("`{form}`"),
    }
}
