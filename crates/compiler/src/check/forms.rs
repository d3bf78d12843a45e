//! The forms that the checker knows by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, Span};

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
pub struct Entry {
    pub(crate) check: Check,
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

pub(crate) fn special(name: &str) -> Option<Entry> {
    TABLE.get(name).copied()
}

/// The heads of the forms that a script writes in a function's body.
pub fn special_names() -> impl Iterator<Item = &'static str> {
    let names = RESERVED.iter().chain(SHADOWABLE).flat_map(|(names, _)| names.iter().copied());
    names.filter(|name| !name.starts_with('%'))
}
