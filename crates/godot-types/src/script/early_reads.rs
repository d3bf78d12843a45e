//! Finds the fields that an initialiser is sure to read, by way of methods, before they have values.
//!
//! A read that depends on a test is let be, since the method may well avoid it until the time comes.

use std::ops::ControlFlow;
use std::sync::Arc;

use easy_ext::ext;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::Constant;
use turmeric_ir::{Expr, ExprKind, LocalId};
use turmeric_syntax::{Diagnostic, Span};

use super::Class;
use super::accessors::CheckedField;
use super::declaration::Section;
use crate::prelude::*;

/// How many calls inside one another the search follows.
const MAX_CALL_DEPTH: usize = 16;

#[ext(ScriptEarlyReadsExt)]
pub(crate) impl Checker<'_> {
    fn refuse_early_reads_in_methods(&mut self, class: &Arc<Class>) {
        let fields = self.checked_fields(class);
        // An `:onready` field is often tested for being unset, and zero is right for one that starts so.
        let is_awaited = |checked: &&Arc<CheckedField>| {
            let declared = checked.field.declared();
            declared.default.is_some()
                && declared.section != Section::Onready
                && checked.default != Some(Constant::zero(checked.whole.engine_type()))
                && checked.initialiser.is_some()
        };
        let unset = fields.iter().filter(is_awaited).map(|checked| checked.field.slot).collect();
        let mut search =
            Search { class, methods: None, unset, followed: FxHashSet::default(), found: None };
        for checked in &fields {
            checked.initialiser.inspect(|&initialiser| search.function(self, initialiser, 0));
            search.unset.remove(&checked.field.slot);
            let Some((slot, span)) = search.found.take() else { continue };
            let Some(used) = fields.iter().find(|other| other.field.slot == slot) else { continue };
            let ((name, at), (user, used_at)) = (used.field.written(), checked.field.written());
            self.report(
                Diagnostic::error(span, format!("`{name}` has no value yet"))
                    .with_note(used_at, format!("the initialiser of `{user}` leads here"))
                    .with_note(at, "it gets one here")
                    .with_help("fields get their values in the order written, a base's first"),
            );
        }
    }
}

struct Search<'a> {
    class: &'a Arc<Class>,
    /// By slot, once any is called.
    methods: Option<FxHashMap<u32, DefId>>,
    /// The slots of the fields that have no value yet.
    unset: FxHashSet<u32>,
    /// No function needs a second look, since fields only gain values.
    followed: FxHashSet<DefId>,
    found: Option<(u32, Span)>,
}

impl Search<'_> {
    /// Follows a function whose first parameter is the instance.
    fn function(&mut self, ck: &mut Checker, def: DefId, depth: usize) {
        if depth <= MAX_CALL_DEPTH
            && self.followed.insert(def)
            && let Some(function) = ck.function_body(def)
        {
            let mut instance = Vec::from_iter(function.params.first().copied());
            let _ = self.follow(ck, &function.body, &mut instance, depth);
        }
    }

    /// `instance` has the locals that hold it. Breaks where the function may have been left.
    fn follow(
        &mut self,
        ck: &mut Checker,
        expr: &Expr,
        instance: &mut Vec<LocalId>,
        depth: usize,
    ) -> ControlFlow<()> {
        let mut certain = vec![];
        match &expr.kind {
            ExprKind::Lambda(..) | ExprKind::Defer(_) => return ControlFlow::Continue(()),
            ExprKind::If(first, ..) | ExprKind::Match(first, _) => certain.push(&**first),
            ExprKind::Assign(_, value) => certain.push(&**value),
            ExprKind::Loop { .. } | ExprKind::Handle { .. } | ExprKind::Perform { .. } => {}
            _ => expr.for_each_child(|child| certain.push(child)),
        }
        certain.into_iter().try_for_each(|child| self.follow(ck, child, instance, depth))?;
        let is_own =
            |expr: &Expr| matches!(expr.kind, ExprKind::Local(it) if instance.contains(&it));
        match &expr.kind {
            ExprKind::Let(local, value) if is_own(value) => instance.push(*local),
            // What the initialiser itself reads has been reported.
            ExprKind::State { instance, slot }
                if depth > 0 && is_own(instance) && self.unset.contains(slot) =>
            {
                self.found.get_or_insert((*slot, expr.span));
            }
            ExprKind::Call(callee, args) if args.first().is_some_and(is_own) => {
                self.function(ck, callee.id.into(), depth + 1)
            }
            ExprKind::CallSlot(slot, args) if args.first().is_some_and(is_own) => {
                let methods = self.methods.get_or_insert_with(|| ck.methods_by_slot(self.class));
                methods.get(slot).copied().inspect(|&method| self.function(ck, method, depth + 1));
            }
            ExprKind::If(..)
            | ExprKind::Match(..)
            | ExprKind::Assign(..)
            | ExprKind::Return(_)
            | ExprKind::Loop { .. }
            | ExprKind::Handle { .. } => return self.pass_over(expr),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    /// Allows for what an expression may do: give fields values, or leave the function.
    fn pass_over(&mut self, expr: &Expr) -> ControlFlow<()> {
        let (mut pending, mut flow) = (vec![expr], ControlFlow::Continue(()));
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Return(_) => flow = ControlFlow::Break(()),
                ExprKind::Assign(target, _) if let ExprKind::State { slot, .. } = target.kind => {
                    self.unset.remove(&slot);
                }
                _ => {}
            }
            expr.for_each_child(|child| pending.push(child));
        }
        flow
    }
}
