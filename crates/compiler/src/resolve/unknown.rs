//! What to say of a name that means nothing.

use turmeric_syntax::{Diagnostic, Name, Span, nearest};

use super::plain;
use super::types::BUILT_IN;
use crate::check::forms;
use crate::checker::Checker;
use crate::declare::header::systems_only;
use crate::world::{DefId, Namespace};

impl Checker<'_> {
    pub(crate) fn unknown_name(&mut self, name: Name, span: Span) -> Diagnostic {
        if is_systems_only(&name) {
            return systems_only(name, span);
        }
        if let Some((module, rest)) = self.split_qualified(self.body.module, name) {
            return self.not_exported(module, rest, span);
        }
        if forms::special(plain(name)).is_some() || self.macro_named(name).is_some() {
            return Diagnostic::error(span, format!("`{name}` is a form, not a value"))
                .with_help(format!("use it at the head of a list: `({name} ...)`"));
        }
        if name == "$nfx$" {
            return Diagnostic::error(span, "curly-infix has no precedence")
                .with_help("bracket each operator, as in `{a + {b * c}}`");
        }
        let fault = Diagnostic::error(span, format!("unknown name `{name}`"));
        if self.struct_constructor(name).is_some() {
            return fault.with_help(format!("build it with `(make-struct {name} ...)`"));
        }
        if let Some(help) = self.platform.advice(self, name).or(advice(&name).map(String::from)) {
            return fault.with_help(help);
        }
        if self.lookup(Namespace::Effect, name).is_some() {
            return fault
                .with_help(format!("`{name}` is an effect: write `(perform ({name} ...))`"));
        }
        // In an editor's question, the name being typed is always unknown.
        if self.analysis.is_some() || !self.may_suggest() {
            return fault;
        }
        if let Some(cause) = self.platform.absence(self, name) {
            return fault.with_help(cause);
        }
        let mut names = self.platform.suggestions(self, Namespace::Value);
        names.extend(self.body.scope.names().map(|name| name.to_string()));
        names.extend(forms::special_names().map(String::from));
        for namespace in [Namespace::Value, Namespace::Method, Namespace::Macro] {
            names.extend(self.visible(namespace).iter().map(|(name, _)| name.to_string()));
        }
        fault.suggesting(&name, names)
    }

    /// Whether an unknown head is a construct of another language, whose arguments would only give
    /// further errors.
    pub(crate) fn is_foreign_syntax(name: Name) -> bool {
        name == "$nfx$" || is_systems_only(&name) || advice(&name).is_some()
    }

    /// The type that an unknown one is probably a slip for.
    pub(crate) fn nearest_type(&mut self, name: Name) -> Option<String> {
        if name == "string" {
            return Some("cstr".into());
        }
        let mut known = self.platform.suggestions(self, Namespace::Type);
        known.extend(self.visible(Namespace::Type).iter().map(|(name, _)| name.to_string()));
        known.extend(BUILT_IN.iter().map(|(name, _)| name.to_string()));
        nearest(&name, known)
    }

    /// Whether a fault is worth a search for a near miss. That reads every name, which is too slow
    /// for a file full of unknown ones.
    pub fn may_suggest(&self) -> bool {
        self.body.diagnostics.len() + self.world[self.body.module].diagnostics.len()
            < crate::limits::DIAGNOSTICS
    }

    /// The names that an unknown one might be a slip for.
    pub(crate) fn suggestions(&self, namespace: Namespace) -> Vec<(Name, DefId)> {
        if self.may_suggest() { self.visible(namespace) } else { vec![] }
    }
}

/// Names that upstream gives to raw memory, C, threads and the like.
fn is_systems_only(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "extern-c",
        "unsafe",
        "c-call",
        "c-fn",
        "rc->ptr",
        "unsafe-cast",
        "reinterpret",
        "transmute",
        "array-get-unchecked",
        "array-set-unchecked",
        "dlopen",
        "dlsym",
        "dlclose",
        "thread-spawn",
        "select",
        "stm",
        "atomically",
        "retry",
        "defprotocol",
        "make-protocol",
        "make-session",
        "serial-reset",
        "serial-shift",
        "with-region",
        "gc!",
        "defpackage",
    ];
    NAMES.contains(&name) || ["ptr-", "raw-", "tvar-", "gc-"].iter().any(|p| name.starts_with(p))
}

/// What to write for a name that other languages have.
fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "else" => "`else` is the last test of a `cond` or a `case`",
        "null" => "write `nil`",
        "==" => "write `=`",
        "!=" => "write `not=`",
        "%" => "write `mod`",
        "&&" => "write `and`",
        "||" => "write `or`",
        "!" => "write `not`",
        "+=" | "++" => "write `inc!`",
        "-=" | "--" => "write `dec!`",
        "*=" => "write `mul!`",
        "/=" => "write `div!`",
        "//" => "a comment starts with `;`",
        "elif" => "write `(cond test result ... else result)`",
        "int" => "convert a number with `(as int ...)`",
        "float" => "convert a number with `(as float ...)`",
        "reduce" => "write `(fold collection initial function)`",
        "first" | "nth" => "write `(at collection index)`, or `vec-first`",
        "push" | "append" | "conj" => "write `vec-push!`",
        "var" => "write `(let [^mut name value] ...)`, or `(def ^mut name value)`",
        "func" | "defun" => "write `(defn name [parameters] body)`",
        "lambda" => "write `(fn [parameters] body)`",
        "loop" | "recur" => "write `while`, `for-range`, `for-each` or a named `let`",
        "gensym" => "`gensym` works only inside a macro",
        _ => return None,
    })
}
