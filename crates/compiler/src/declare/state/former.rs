//! Watches the global that a definition had before an edit changed its type.
//!
//! Closures and waiting tasks of an earlier reading go on using that one, where no new code would
//! see what they write.

use turmeric_ir::{Expr, Intrinsic, Ty};

use super::settle::Stored;
use super::{native, when};
use crate::checker::Checker;

impl Checker<'_> {
    /// Has each later change to `old` reported. The definition has just been given its new value.
    pub(super) fn watch_former(&mut self, stored: &Stored, old: &Expr) -> Expr {
        let span = stored.span;
        let number = Expr::int(old.ty.number().into(), span);
        let fault = format!(
            "`{}` was changed by a closure or task from before a reload changed its type, and the \
             change is lost; make the closure or start the task again",
            stored.name
        );
        let look = self.closure(&[], span, |ck, _| {
            let has_changed = stored.ask("ledger-former-has-changed", vec![number.clone()], old);
            Ok(when(has_changed, vec![ck.report_loss(stored, &fault)]))
        });
        let look = look.unwrap_or_else(|fault| self.fail(fault));
        let begin = stored.ask("ledger-retire", vec![number, boxed(old)], &stored.value);
        when(begin, vec![native("ledger-watch", vec![look], Ty::NIL, span)])
    }
}

fn boxed(value: &Expr) -> Expr {
    Expr::intrinsic(Intrinsic::ToAny, vec![value.clone()], Ty::ANY, value.span)
}
