//! Names at the head of a list.

use turmeric_ir::Expr;
use turmeric_syntax::{Form, Name, Span};

use super::values::VALUES;
use super::{expand_path, plain};
use crate::check::call::Arg;
use crate::check::expr::Want;
use crate::check::forms::{self, Entry};
use crate::check::operators::Operator;
use crate::checker::{Checker, Res};
use crate::world::{DefId, Namespace};

/// Checks a call of a member that the platform has found, given the arguments and the whole span.
pub type MemberCall = Box<dyn FnOnce(&mut Checker, &[Form], Want, Span) -> Res<Expr>>;

/// The same for a global function. Its arguments may have been checked already, for the library's.
pub type GlobalCall = Box<dyn FnOnce(&mut Checker, Vec<Arg>, Want, Span) -> Res<Expr>>;

/// What the head of a call means.
pub enum Head {
    Special(Entry),
    Macro(DefId),
    /// A variable that can be called.
    Local,
    /// The script's own. It has at least one of the two.
    Own {
        method: Option<DefId>,
        function: Option<DefId>,
    },
    Member(MemberCall),
    Operator(Operator),
    /// `.name`: a member of the first argument.
    Dot(Name),
    /// The library's, and what the platform has for the calls that it refuses.
    Library(DefId, Option<GlobalCall>),
    Global(GlobalCall),
    /// `a.b`, as `(.b a)`, to which the arguments are added.
    Path(Form),
    /// `defstruct` or the like.
    Definition,
    /// Nothing that is known to be callable, so whatever the name means as a value.
    Value,
}

/// What the head of a list means where the list is assigned.
pub(crate) enum PlaceHead {
    Macro(DefId),
    /// The language's or the library's, by its plain name. Some of these make places.
    Standard(&'static str),
    /// A function of the script's, whose result is no place.
    Function,
}

/// Whether a form with this head belongs to the module even when it stands in a body.
pub(crate) fn is_lifted(head: &str) -> bool {
    matches!(
        head,
        "defstruct"
            | "defdata"
            | "defgadt"
            | "defopaque"
            | "defalias"
            | "defenum"
            | "defclass"
            | "definstance"
            | "defeffect"
            | "defmacro"
            | "defmacro*"
    )
}

impl Checker<'_> {
    /// The meaning of a head that stands at `span` before `count` arguments.
    pub fn resolve_head(&mut self, name: Name, count: usize, span: Span) -> Res<Head> {
        if let Some(own) = self.own_head(name) {
            return Ok(own);
        }
        if let Some(member) = self.platform.member_head(self, name, count, span)? {
            return Ok(Head::Member(member));
        }
        if let Some(standard) = self.standard_head(name) {
            return Ok(standard);
        }
        Ok(match (self.library_function(name), self.platform.global_head(self, name, span)) {
            (Some(def), global) => Head::Library(def, global),
            (None, Some(global)) => Head::Global(global),
            _ if self.body.scope.get(name).is_none()
                && let Some(path) = expand_path(name, span) =>
            {
                Head::Path(path)
            }
            _ if is_lifted(&name) => Head::Definition,
            _ => Head::Value,
        })
    }

    /// The ranks before the platform's members.
    fn own_head(&mut self, name: Name) -> Option<Head> {
        if let Some(form) = self.nearest_form(name) {
            return Some(form);
        }
        let local = self.body.scope.get(name);
        if local.is_some_and(|local| self.is_callable(self.local(local).ty)) {
            return Some(Head::Local);
        }
        self.own_function(name)
    }

    /// A reserved form, or else a macro of the script's.
    fn nearest_form(&self, name: Name) -> Option<Head> {
        let reserved = forms::special(plain(name)).filter(|entry| entry.reserved);
        reserved
            .map(Head::Special)
            .or_else(|| self.lookup_own(Namespace::Macro, name).map(Head::Macro))
    }

    fn own_function(&self, name: Name) -> Option<Head> {
        let [function, method] = VALUES.map(|namespace| self.lookup_own(namespace, name));
        function.or(method).map(|_| Head::Own { method, function })
    }

    /// The language's forms and the library's macros.
    fn standard_head(&self, name: Name) -> Option<Head> {
        let member = || name.strip_prefix('.').filter(|member| !member.is_empty());
        (forms::special(plain(name)).map(Head::Special))
            .or_else(|| Operator::named(plain(name)).map(Head::Operator))
            .or_else(|| member().map(|member| Head::Dot(member.into())))
            .or_else(|| self.lookup_library(Namespace::Macro, name).map(Head::Macro))
    }

    /// The macro that a head means where there are no locals or members.
    pub fn macro_named(&self, name: Name) -> Option<DefId> {
        let own = self.nearest_form(name).or_else(|| self.own_function(name));
        if let Head::Macro(def) = own.or_else(|| self.standard_head(name))? {
            Some(def)
        } else {
            None
        }
    }

    /// The script's own macro, if a head means one. It may expand to a definition or to a place.
    pub fn own_macro(&self, name: Name) -> Option<DefId> {
        if let Head::Macro(def) = self.nearest_form(name)? { Some(def) } else { None }
    }

    /// The plain name and the arguments of a special form or an operator, if a form is one here.
    pub fn standard_call<'f>(&mut self, form: &'f Form) -> Option<(&'static str, &'f [Form])> {
        let (name, args) = form.as_call()?;
        let is_standard = |head: &Head| matches!(head, Head::Special(_) | Head::Operator(_));
        self.standard_head(name).filter(is_standard)?;
        let head = self.resolve_head(name, args.len(), form.children()[0].span).ok();
        head.filter(is_standard).map(|_| (plain(name), args))
    }

    pub(crate) fn resolve_place_head(&mut self, name: Name) -> PlaceHead {
        match self.own_head(name) {
            Some(Head::Macro(def)) => PlaceHead::Macro(def),
            Some(Head::Local | Head::Own { function: Some(_), .. }) => PlaceHead::Function,
            _ => PlaceHead::Standard(plain(name)),
        }
    }

    /// Whether a name that has come as far as the platform's globals would mean nothing without them.
    pub fn is_unclaimed(&self, name: Name) -> bool {
        self.body.scope.get(name).is_none()
            && !is_lifted(&name)
            && self.library_function(name).is_none()
    }
}
