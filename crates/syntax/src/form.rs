//! Code as data: what the reader yields, macros rewrite and the checker reads.

use std::sync::Arc;

use crate::Span;

/// An interned name. Comparing and hashing one does not look at its text.
pub type Name = ustr::Ustr;

/// The numeric types, which are also the suffixes of number literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumKind {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl NumKind {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }
}

/// One datum. Cloning is cheap: children are shared.
#[derive(Clone, Debug)]
pub struct Form {
    pub kind: FormKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum FormKind {
    Nil,
    Bool(bool),
    /// The value's bits, and its suffix if it has one.
    Int(i64, Option<NumKind>),
    Float(f64, Option<NumKind>),
    Str(Arc<str>),
    Char(char),
    Symbol(Name),
    /// `:name`, held without the colon.
    Keyword(Name),
    /// `: T`, `:(T A)` or `:[A B]`.
    Annotation(Arc<Form>),
    /// `(a b)`. Prefixes read as lists headed by `quote`, `quasiquote`, `unquote`,
    /// `unquote-splicing`, `deref`, `&` or `&mut`; curly-infix and sweet-expressions do too.
    List(Arc<[Form]>),
    /// `[a b]`.
    Vector(Arc<[Form]>),
    /// `#tag{a b}`, where the tag is `map`, `set`, `fx`, `refine`, `rat`, `cx`, `r` or `row`.
    Tagged(Name, Arc<[Form]>),
    /// A fenced block of C, which scripts cannot use.
    InlineC,
    /// Text that could not be read. The reader has already reported it.
    Error,
}

impl Form {
    pub fn new(kind: FormKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn symbol(name: impl Into<Name>, span: Span) -> Self {
        Self::new(FormKind::Symbol(name.into()), span)
    }

    pub fn list(items: impl IntoIterator<Item = Form>, span: Span) -> Self {
        Self::new(FormKind::List(items.into_iter().collect()), span)
    }

    pub fn vector(items: impl IntoIterator<Item = Form>, span: Span) -> Self {
        Self::new(FormKind::Vector(items.into_iter().collect()), span)
    }

    pub fn as_symbol(&self) -> Option<Name> {
        if let FormKind::Symbol(name) = self.kind { Some(name) } else { None }
    }

    pub fn as_keyword(&self) -> Option<Name> {
        if let FormKind::Keyword(name) = self.kind { Some(name) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let FormKind::Str(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Form]> {
        if let FormKind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_vector(&self) -> Option<&[Form]> {
        if let FormKind::Vector(items) = &self.kind { Some(items) } else { None }
    }

    pub fn is_symbol(&self, text: &str) -> bool {
        self.as_symbol().is_some_and(|name| name == text)
    }

    pub fn is_keyword(&self, text: &str) -> bool {
        self.as_keyword().is_some_and(|name| name == text)
    }

    /// The head and the arguments of a list that starts with a symbol.
    pub fn as_call(&self) -> Option<(Name, &[Form])> {
        let (head, args) = self.as_list()?.split_first()?;
        Some((head.as_symbol()?, args))
    }

    /// The forms directly inside this one.
    pub fn children(&self) -> &[Form] {
        match &self.kind {
            FormKind::List(items) | FormKind::Vector(items) | FormKind::Tagged(_, items) => items,
            FormKind::Annotation(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }
}
