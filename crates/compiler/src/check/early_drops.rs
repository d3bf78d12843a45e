//! Warnings for a handle that is dropped while the program goes on using what it wraps.
//!
//! Each value that is made is dropped. So a field that is taken out of a temporary names something
//! that is already given up, and a temporary that wraps such a field gives it up once more.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Diagnostic, Form, Name};

use crate::checker::Checker;
use crate::world::{DefId, DefKind, ModuleId};

impl Checker<'_> {
    /// Looks at one expression of a finished body.
    pub(super) fn warn_of_early_drop(&mut self, expr: &Expr) {
        let ExprKind::Call(callee, args) = &expr.kind else { return };
        for (index, arg) in args.iter().enumerate() {
            if self.is_rewrapped(arg) && self.only_reads(callee.id.into(), index, arg.ty) {
                let ty = self.show(arg.ty);
                let message = format!("this makes a new `{ty}`, which is dropped after the call");
                self
                    .report(Diagnostic::warning("early-drop", arg.span, message).with_help(format!(
                    "pass the `{ty}` that already exists; if a new one is meant, bind it with `let`"
                )));
            }
        }
    }

    /// For a value that is only there to have a field read.
    pub(super) fn warn_of_dropped_holder(&mut self, value: &Expr) {
        let ExprKind::Call(callee, _) = &value.kind else { return };
        let (ty, span) = (value.ty, value.span);
        if self.has_written_drop(ty) && self.makes(callee.id.into(), ty) {
            let ty = self.show(ty);
            let message = format!("this `{ty}` is dropped once its field has been read");
            self.report(
                Diagnostic::warning("early-drop", span, message)
                    .with_help(format!("keep the `{ty}` in a variable and read that")),
            );
        }
    }

    /// Whether a function ends by making its result, rather than handing out a value that it holds.
    fn makes(&mut self, def: DefId, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        let Some(name) = self.data_of(ty).map(|data| self.world[data.0].name) else { return false };
        let mut last = self.world[def].form.children().last();
        while let Some((head, args)) = last.and_then(Form::as_call) {
            match head.as_str() {
                "let" | "do" => last = args.last(),
                "make-struct" => return true,
                _ => return head == name,
            }
        }
        false
    }

    /// Whether this makes a guarded value from nothing but variables and their fields.
    fn is_rewrapped(&mut self, value: &Expr) -> bool {
        let ExprKind::Call(callee, made) = &value.kind else { return false };
        let (true, [made]) = (self.is_library(callee.id.into(), "own"), &made[..]) else {
            return false;
        };
        let (ExprKind::Construct(_, parts) | ExprKind::Intrinsic(Intrinsic::Relabel, parts)) =
            &made.kind
        else {
            return false;
        };
        parts.iter().any(is_stored)
            && parts.iter().all(|part| is_stored(part) || matches!(part.kind, ExprKind::Literal(_)))
            && self.has_written_drop(value.ty)
    }

    /// Whether a function does nothing with a parameter but look inside it, and so cannot keep it.
    fn only_reads(&mut self, def: DefId, index: usize, ty: Ty) -> bool {
        if self.world[def].module == ModuleId::LIBRARY
            || self.world[def].kind != DefKind::Function
            || self.gives_up(def, ty)
        {
            return false;
        }
        let param = self.signature(def).and_then(|found| Some(found.params.get(index)?.name));
        // Its one mention as a whole is its declaration.
        param.is_some_and(|name| whole_mentions(&self.world[def].form, name) == 1)
    }
}

pub(super) fn is_stored(value: &Expr) -> bool {
    matches!(
        value.kind,
        ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field { .. } | ExprKind::State { .. }
    )
}

fn whole_mentions(form: &Form, name: Name) -> usize {
    match form.as_call() {
        Some((head, [inside, ..]))
            if (head.starts_with('.') || head == "::") && inside.as_symbol() == Some(name) =>
        {
            form.children()[2..].iter().map(|part| whole_mentions(part, name)).sum()
        }
        _ if form.as_symbol() == Some(name) => 1,
        _ => form.children().iter().map(|part| whole_mentions(part, name)).sum(),
    }
}
