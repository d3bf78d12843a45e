//! Blocks, conditions, loops and defers.
//!
//! Code that branches is told where its value goes, so a condition becomes jumps and never a
//! boolean, and a call can tell that it is the last thing its function does.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};

use super::Lowering;
use crate::ssa::{BlockId, Label, Op, Values};

/// Where a value goes. No defer runs on the way there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// To the routine's caller.
    Return,
    /// To a label, as a value of this concrete type. If that has no registers, it is dropped.
    Join(Label, Ty),
    /// A boolean picks the label.
    Test { yes: Label, no: Label },
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub step: Label,
    pub end: Label,
    defers: usize,
}

impl<'a> Lowering<'_, 'a> {
    /// The value, of a concrete type, that `lower` sends to an exit.
    pub(super) fn join(&mut self, ty: Ty, lower: impl FnOnce(&mut Self, Exit)) -> Option<Values> {
        let label = self.builder.label();
        lower(self, Exit::Join(label, ty));
        self.builder.place(label)
    }

    /// Runs an expression and drops its value.
    pub(super) fn effect(&mut self, expr: &'a Expr) -> Option<()> {
        self.mark_line(expr);
        match expr.kind {
            // These never branch, so they need no label.
            ExprKind::Let(..) | ExprKind::Assign(..) => self.value(expr).map(drop),
            _ => self.join(Ty::NIL, |this, exit| this.finish(expr, exit)).map(drop),
        }
    }

    /// As [`Self::finish`], for an expression at which the debugger can stop.
    pub(super) fn statement(&mut self, expr: &'a Expr, exit: Exit) {
        self.mark_line(expr);
        self.finish(expr, exit);
    }

    /// Sends an expression's value to an exit, which ends the block.
    pub(super) fn finish(&mut self, expr: &'a Expr, exit: Exit) {
        self.try_finish(expr, exit);
    }

    fn try_finish(&mut self, expr: &'a Expr, exit: Exit) -> Option<()> {
        match (&expr.kind, exit) {
            (ExprKind::Block(items), _) => self.block(items, expr.ty, exit),
            (ExprKind::If(test, then, otherwise), _) => self.branch(test, [then, otherwise], exit),
            (ExprKind::Match(subject, arms), _) => {
                self.run_match(subject, arms, expr.span, exit)?
            }
            (ExprKind::Call(callee, args), _) => self.call_function(callee, args, expr, exit)?,
            (ExprKind::CallValue(callee, args), _) => self.call_value(callee, args, expr, exit)?,
            (ExprKind::Intrinsic(Intrinsic::Resume, args), _) => self.resume(args, expr, exit)?,
            (ExprKind::Intrinsic(Intrinsic::Not, args), Exit::Test { yes, no }) => {
                self.finish(&args[0], Exit::Test { yes: no, no: yes });
            }
            _ => {
                let values = self.value(expr)?;
                self.deliver(values, exit);
            }
        }
        Some(())
    }

    pub(super) fn deliver(&mut self, mut values: Values, exit: Exit) {
        let wanted = match exit {
            Exit::Return => self.builder.graph.results.len(),
            Exit::Join(_, Ty::NIL) => 0,
            Exit::Join(_, ty) => self.program.layout(ty).kinds.len(),
            Exit::Test { .. } => 1,
        };
        if values.len() < wanted {
            // Only a value of type never can stand for another, and there is none.
            self.unreachable::<()>();
            return;
        }
        values.truncate(wanted);
        match exit {
            Exit::Return => drop(self.builder.emit(Op::Return, &values, &[])),
            Exit::Join(label, _) => self.builder.jump(label, values),
            Exit::Test { yes, no } => self.builder.branch(values[0], yes, no),
        }
    }

    fn block(&mut self, items: &'a [Expr], ty: Ty, exit: Exit) {
        let (defers, watched) = (self.defers.len(), self.watched.depth());
        self.run_items(items, ty, exit);
        self.defers.truncate(defers);
        self.watched.truncate(watched);
    }

    fn run_items(&mut self, items: &'a [Expr], ty: Ty, exit: Exit) -> Option<()> {
        let defers = self.defers.len();
        let mut values = Values::new();
        if let Some((last, before)) = items.split_last() {
            before.iter().try_for_each(|item| self.effect(item))?;
            if self.defers.len() == defers && !matches!(last.kind, ExprKind::Defer(_)) {
                self.statement(last, exit);
                return Some(());
            }
            let ty = self.concrete(ty);
            values = self.join(ty, |this, exit| this.statement(last, exit))?;
            self.unwind(defers)?;
        }
        self.deliver(values, exit);
        Some(())
    }

    fn branch(&mut self, test: &'a Expr, arms: [&'a Expr; 2], exit: Exit) {
        let shortcuts = arms.map(|arm| self.shortcut(arm, exit));
        let labels = shortcuts.map(|shortcut| shortcut.unwrap_or_else(|| self.builder.label()));
        self.finish(test, Exit::Test { yes: labels[0], no: labels[1] });
        let line = self.watched.line;
        for side in 0..2 {
            if shortcuts[side].is_none() && self.builder.place(labels[side]).is_some() {
                self.watched.line = line;
                self.statement(arms[side], exit);
            }
        }
    }

    /// The label that an arm would only jump to.
    fn shortcut(&self, arm: &Expr, exit: Exit) -> Option<Label> {
        match (&arm.kind, exit) {
            (ExprKind::Literal(Literal::Bool(true)), Exit::Test { yes, .. }) => Some(yes),
            (ExprKind::Literal(Literal::Bool(false)), Exit::Test { no, .. }) => Some(no),
            (ExprKind::Literal(Literal::Nil), Exit::Join(label, Ty::NIL)) => Some(label),
            _ => None,
        }
    }

    pub(super) fn run_loop(&mut self, body: &'a Expr, step: &'a Expr) -> Option<Values> {
        let (step_label, end) = (self.builder.label(), self.builder.label());
        let header = self.open_loop();
        self.loops.push(Loop { step: step_label, end, defers: self.defers.len() });
        self.statement(body, Exit::Join(step_label, Ty::NIL));
        if self.builder.place(step_label).is_some()
            && self.join(Ty::NIL, |this, exit| this.finish(step, exit)).is_some()
        {
            self.repeat(header);
        }
        self.loops.pop();
        self.close_loop();
        self.builder.place(end)
    }

    pub(super) fn open_loop(&mut self) -> BlockId {
        self.loop_depth += 1;
        self.watched.line = None;
        self.builder.open_loop()
    }

    pub(super) fn repeat(&mut self, header: BlockId) {
        // A loop with no way out has no `Undefer` to keep these alive.
        self.keep(&self.defers.clone());
        self.builder.repeat(header);
    }

    pub(super) fn close_loop(&mut self) {
        self.loop_depth -= 1;
        self.builder.close_loop();
    }

    /// Goes to one of the innermost loop's labels.
    pub(super) fn leave_pass(&mut self, label: fn(&Loop) -> Label) -> Option<Values> {
        let Some(&inner) = self.loops.last() else { return self.unreachable() };
        self.unwind(inner.defers)?;
        self.builder.jump(label(&inner), Values::new());
        None
    }

    pub(super) fn leave_frame(&mut self, value: &'a Expr) -> Option<Values> {
        if self.defers.len() == self.frame.defers {
            self.finish(value, self.frame.exit);
        } else {
            let values = self.value(value)?;
            self.unwind(self.frame.defers)?;
            self.deliver(values, self.frame.exit);
        }
        None
    }

    pub(super) fn defer(&mut self, lambda: &'a Expr) -> Option<Values> {
        let closure = self.lambda_closure(lambda);
        self.defers.push(closure);
        self.watched.at_defers.insert(closure, self.watched.depth());
        Some(self.builder.emit(Op::Defer, &[closure], &[]))
    }

    /// Runs the defers above a depth. They are still pending on other paths.
    fn unwind(&mut self, depth: usize) -> Option<()> {
        if self.room_left().is_none() {
            return self.unreachable();
        }
        let pending = self.defers.split_off(depth);
        let mut outcome = Some(());
        for (index, &closure) in pending.iter().enumerate().rev() {
            self.defers.truncate(depth);
            self.defers.extend(&pending[..index]);
            self.builder.emit(Op::Undefer, &[closure], &[]);
            let call = |this: &mut Self, exit| this.call_closure(closure, vec![], Ty::NIL, exit);
            let later = self.watched.leave_for(closure);
            outcome = self.join(Ty::NIL, call).map(drop);
            self.watched.restore(later);
            if outcome.is_none() {
                break;
            }
        }
        self.defers.truncate(depth);
        self.defers.extend(pending);
        outcome
    }
}
