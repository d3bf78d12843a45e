//! The forms that the checker knows by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::FrameKind;
use super::expr::Want;
use crate::checker::{Checker, Res};

/// A special form, as its checker receives it.
#[derive(Clone, Copy)]
pub struct Special<'f> {
    pub name: &'static str,
    pub args: &'f [Form],
    pub want: Want,
    pub span: Span,
}

type Check = fn(&mut Checker, Special) -> Res<Expr>;

/// Forms whose names no definition can take.
const RESERVED: &[(&[&str], Check)] = &[
    (&["do"], |ck, form| Ok(ck.block(form.args, form.want, form.span))),
    (&["let", "let*"], |ck, form| ck.let_form(form)),
    (&["letrec"], |ck, form| ck.letrec(form)),
    (&["fn", "λ"], |ck, form| ck.lambda(form)),
    (&["if"], |ck, form| ck.if_form(form)),
    (&["while"], |ck, form| ck.while_form(form)),
    (&["return"], |ck, form| ck.return_form(form)),
    (&["set!"], |ck, form| ck.set(form)),
    (&["match"], |ck, form| ck.match_form(form)),
    (&["quote"], |ck, form| ck.quote(form)),
    (&["::"], |ck, form| ck.ascription(form)),
    (&["as"], |ck, form| ck.conversion(form)),
    (&["?"], |ck, form| ck.try_form(form)),
    (&["."], |ck, form| ck.dot(form)),
    (&["make-struct"], |ck, form| ck.make_struct(form)),
    (&["handle", "handle-shallow", "try-with"], |ck, form| ck.handle(form)),
    (&["perform"], |ck, form| ck.perform(form)),
    (&["defer"], |ck, form| {
        let deferred = ck.defer(form.args, form.span);
        Ok(Expr::block(vec![deferred], form.span))
    }),
    // The library's `reset` runs its body in a closure, which is all that a `return` would leave.
    (&["%in-reset"], |ck, form| {
        let body = |ck: &mut Checker| ck.block(form.args, form.want, form.span);
        Ok(ck.in_frame(FrameKind::Apart("a `reset`"), Ty::NIL, body))
    }),
    (&["%take"], |ck, form| ck.take_form(form)),
    (&["%note-shared"], |ck, form| ck.note_form(form.args, form.span)),
    (&["quasiquote", "unquote", "unquote-splicing"], |_, form| {
        Err(Diagnostic::error(form.span, "a template can stand only in a macro"))
    }),
    (&["def", "define", "defn"], |_, form| {
        Err(Diagnostic::error(
            form.span,
            format!("`{}` cannot stand where a value is needed", form.name),
        )
        .with_help("put it directly in a body, or use `let`"))
    }),
    (&["defmodule", "import", "export", "export-from", "defdynamic"], |_, form| {
        Err(Diagnostic::error(
            form.span,
            format!("`{}` belongs at the top level of a file", form.name),
        ))
    }),
];

/// Forms that give way to a script's own name.
const SHADOWABLE: &[(&[&str], Check)] = &[
    (&["when", "unless"], |ck, form| ck.when(form)),
    (&["cond"], |ck, form| ck.cond(form)),
    (&["case"], |ck, form| ck.case(form)),
    (&["and", "or"], |ck, form| ck.logic(form)),
    (&["->", "->>"], |ck, form| Ok(ck.expr(&ck.threaded(form)?, form.want))),
    (&["for-range"], |ck, form| ck.for_range(form)),
    (&["for-each"], |ck, form| ck.for_each(form)),
    (&["break", "continue"], |ck, form| ck.jump(form)),
    (&["inc!", "dec!", "mul!", "div!"], |ck, form| ck.update(form)),
    (&["vec-of"], |ck, form| ck.vector(form.args, form.want, form.span)),
    (&["with"], |ck, form| ck.with(form)),
    (&["default-of"], |ck, form| ck.default_of(form)),
    (&["nil-value"], |_, form| Ok(Expr::nil(form.span))),
    (&["&"], |ck, form| ck.transparent(form)),
    (&["&mut"], |ck, form| ck.mutable_borrow(form)),
    (&["^tailcall"], |ck, form| ck.tail_call(form)),
    (&["deref"], |ck, form| ck.deref(form)),
    (&["is?", "cast"], |ck, form| ck.type_test(form)),
    (&["type-of"], |ck, form| ck.type_of_form(form)),
    (&["pack"], |ck, form| ck.pack(form)),
    (&["open"], |ck, form| ck.open(form)),
    (&["resume", "discontinue", "cont?"], |ck, form| ck.continuation_form(form)),
    (&["handler"], |ck, form| ck.handler(form)),
    (&["with-handler"], |ck, form| ck.with_handler(form)),
    (&["compose-handlers"], |ck, form| ck.compose_handlers(form)),
    (&["binding"], |ck, form| ck.dynamic_binding(form)),
    (&["gen"], |ck, form| ck.generator(form)),
    (&["yield"], |ck, form| ck.yield_form(form)),
    (&["async"], |ck, form| ck.async_form(form)),
    (&["await"], |ck, form| ck.await_form(form)),
];

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub check: Check,
    pub reserved: bool,
}

static TABLE: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let entries = |table: &'static [(&[&str], Check)], reserved| {
        table.iter().flat_map(move |&(names, check)| {
            names.iter().map(move |&name| (name, Entry { check, reserved }))
        })
    };
    entries(RESERVED, true).chain(entries(SHADOWABLE, false)).collect()
});

pub(super) fn special(name: &str) -> Option<Entry> {
    TABLE.get(name).copied()
}

pub(super) fn is_special(name: &str) -> bool {
    TABLE.contains_key(name)
}

/// The heads of the forms that a script writes in a function's body.
pub fn special_names() -> impl Iterator<Item = &'static str> {
    let names = RESERVED.iter().chain(SHADOWABLE).flat_map(|(names, _)| names.iter().copied());
    names.filter(|name| !name.starts_with('%'))
}

/// Names that upstream gives to raw memory, C, threads and the like.
pub(super) fn is_systems_only(name: &str) -> bool {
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
pub(super) fn advice(name: &str) -> Option<&'static str> {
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
