//! Names that stand alone: read, assigned or matched.

use turmeric_ir::{Expr, LocalId};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::plain;
use crate::check::expr::Want;
use crate::check::operators::Operator;
use crate::check::places::Place;
use crate::checker::{Checker, Res};
use crate::world::{DefId, DefKind, Namespace};

/// Checks a use of a value that the platform has found.
pub type PlatformValue = Box<dyn FnOnce(&mut Checker, Want) -> Res<Expr>>;

/// What a name means where a value is needed.
pub enum Value {
    Local(LocalId),
    /// A definition of the script's or of the library's.
    Defined(DefId),
    /// `*args*`.
    Arguments,
    Platform(PlatformValue),
    /// `a.b`, as `(.b a)`.
    Path(Form),
    /// An operator, which stands for a function of this many arguments unless another is wanted.
    Operator(usize),
    /// A macro or a `.member`, which can stand for a function where one is wanted.
    Form,
    Unknown,
}

/// What a name means where it is assigned, or is the start of an assigned path.
pub enum Target {
    Local(LocalId),
    /// A global or a dynamic variable.
    Variable(DefId),
    Platform(Box<Place>),
    /// `a.b`, as `(.b a)`.
    Path(Form),
    /// No variable: the name can at most be read.
    Value,
}

/// What a name means as a whole pattern.
#[derive(Debug, PartialEq, Eq)]
pub enum PatternName {
    Constructor(DefId),
    /// A constant of an enum, with which the subject is compared.
    Member(DefId),
    /// Another value with which the subject is compared.
    Value,
    /// A new variable.
    Binding,
}

/// A function hides a method of the same rank, where the name is not called.
pub(super) const VALUES: [Namespace; 2] = [Namespace::Value, Namespace::Method];

impl Checker<'_> {
    pub fn resolve_value(&mut self, name: Name, span: Span) -> Res<Value> {
        Ok(if let Some(own) = self.own_value(name) {
            own
        } else if let Some(member) = self.platform.member_value(self, name, span)? {
            Value::Platform(member)
        } else if let Some(library) = self.library_value(name) {
            library
        } else if let Some(global) = self.platform.global_value(self, name, span)? {
            Value::Platform(global)
        } else {
            self.last_value(name, span)
        })
    }

    /// As [`Self::resolve_value`] without the platform's ranks, for a guess that must change nothing.
    pub(crate) fn peek_value(&self, name: Name, span: Span) -> Value {
        let defined = self.own_value(name).or_else(|| self.library_value(name));
        defined.unwrap_or_else(|| self.last_value(name, span))
    }

    fn own_value(&self, name: Name) -> Option<Value> {
        let defined = || VALUES.iter().find_map(|&namespace| self.lookup_own(namespace, name));
        self.body.scope.get(name).map(Value::Local).or_else(|| defined().map(Value::Defined))
    }

    fn library_value(&self, name: Name) -> Option<Value> {
        let defined = self.library_function(name).map(Value::Defined);
        defined.or_else(|| (name == "*args*").then_some(Value::Arguments))
    }

    /// The library's function, global or method.
    pub(super) fn library_function(&self, name: Name) -> Option<DefId> {
        VALUES.iter().find_map(|&namespace| self.lookup_library(namespace, name))
    }

    fn last_value(&self, name: Name, span: Span) -> Value {
        match plain(name) {
            _ if let Some(path) = expand_path(name, span) => Value::Path(path),
            "not" => Value::Operator(1),
            operator if Operator::named(operator).is_some() => Value::Operator(2),
            _ if name.starts_with('.') || self.macro_named(name).is_some() => Value::Form,
            _ => Value::Unknown,
        }
    }

    pub fn resolve_target(&mut self, name: Name, span: Span) -> Res<Target> {
        let variable = |ck: &Self, def: DefId| {
            let is_variable = matches!(ck.world[def].kind, DefKind::Global | DefKind::Dynamic);
            is_variable.then_some(Target::Variable(def))
        };
        Ok(if let Some(local) = self.body.scope.get(name) {
            Target::Local(local)
        } else if let Some(own) = self.lookup_own(Namespace::Value, name) {
            variable(self, own).unwrap_or(Target::Value)
        } else if let Some(place) = self.platform.name_place(self, name, span)? {
            Target::Platform(place.into())
        } else {
            let library = self.lookup_library(Namespace::Value, name);
            let library = library.and_then(|def| variable(self, def));
            library.or_else(|| expand_path(name, span).map(Target::Path)).unwrap_or(Target::Value)
        })
    }

    /// A name binds, unless it is a constructor, is a constant of an enum, is qualified, or is in
    /// capitals.
    pub fn resolve_pattern(&self, name: Name) -> PatternName {
        let (is_capitalised, is_qualified) =
            (name.starts_with(char::is_uppercase), name.contains('/'));
        let in_capitals = is_capitalised && name.len() > 1 && !name.contains(char::is_lowercase);
        match self.lookup(Namespace::Value, name).map(|def| (def, self.world[def].kind)) {
            Some((def, DefKind::Constructor(_))) if is_capitalised || is_qualified => {
                PatternName::Constructor(def)
            }
            Some((def, DefKind::Constant(_))) => PatternName::Member(def),
            _ if is_qualified || in_capitals => PatternName::Value,
            _ => PatternName::Binding,
        }
    }

    /// The constructor of a type that has just one.
    pub(super) fn struct_constructor(&self, name: Name) -> Option<DefId> {
        let def = self
            .lookup(Namespace::Type, name)
            .filter(|&def| self.world[def].kind == DefKind::Data)?;
        let [only] = self.world[def].children[..] else { return None };
        (!self.world[only].private || self.world[only].module == self.body.module).then_some(only)
    }

    /// The constructor that a name means, even that of a struct which declares none.
    pub(crate) fn constructor(&mut self, name: Name, span: Span) -> Res<DefId> {
        let is_constructor = |def: &DefId| matches!(self.world[*def].kind, DefKind::Constructor(_));
        let named = self.lookup(Namespace::Value, name).filter(is_constructor);
        let Some(def) = named.or_else(|| self.struct_constructor(name)) else {
            let known = self
                .suggestions(Namespace::Value)
                .into_iter()
                .filter(|(_, def)| is_constructor(def));
            return Err(Diagnostic::error(span, format!("`{name}` is not a constructor"))
                .suggesting(&name, known.map(|(name, _)| name.as_str())));
        };
        self.note_def(span, def);
        Ok(def)
    }
}

/// `a.b.c` as `(.c a.b)`, with each part's own span where the name is written in the source.
pub fn expand_path(name: Name, span: Span) -> Option<Form> {
    let (base, member) = name.rsplit_once('.').filter(|(a, b)| !a.is_empty() && !b.is_empty())?;
    let written = (span.end - span.start) as usize == name.len();
    let split = span.start + base.len() as u32;
    let (left, right) = match written {
        true => (Span { end: split, ..span }, Span { start: split, ..span }),
        false => (span, span),
    };
    Some(Form::list([Form::symbol(format!(".{member}"), right), Form::symbol(base, left)], span))
}
