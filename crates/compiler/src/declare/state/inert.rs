//! Finds the initialisers that can run at any time: they see nothing, and do nothing but build.

use turmeric_ir::{Expr, ExprKind, Intrinsic};

use crate::checker::Checker;
use crate::platform::Timing;
use crate::world::{DefId, DefKind, ModuleId};

/// How far the search follows calls of the library, whose constructors call few others.
const MAX_CALL_DEPTH: usize = 3;

impl Checker<'_> {
    pub(crate) fn is_inert(&mut self, expr: &Expr, depth: usize) -> bool {
        use Intrinsic::{Add, Convert, Mul, Neg, Relabel, Sub, ToAny, VecFilled, VecOf, Zero};
        let mut inert = match &expr.kind {
            // Making a closure runs none of it.
            ExprKind::Lambda(..) | ExprKind::Function(_) => return true,
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Block(_) => true,
            ExprKind::Let(..) | ExprKind::Construct(..) => true,
            ExprKind::Intrinsic(intrinsic, _) => matches!(
                intrinsic,
                Add | Sub | Mul | Neg | Convert | Relabel | Zero | ToAny | VecOf | VecFilled
            ),
            ExprKind::Host(number, _) => self.platform.timing(*number) == Timing::Inert,
            ExprKind::Call(callee, _) => {
                let def = DefId::from(callee.id);
                let known = &self.world[def];
                let is_plain = known.module == ModuleId::LIBRARY && known.kind == DefKind::Function;
                let body = (is_plain && depth < MAX_CALL_DEPTH).then(|| self.function_body(def));
                body.flatten().is_some_and(|function| self.is_inert(&function.body, depth + 1))
            }
            _ => false,
        };
        expr.for_each_child(|child| inert = inert && self.is_inert(child, depth));
        inert
    }
}
