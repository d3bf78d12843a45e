//! Refinements on the elements of Godot's `Array` and `Dictionary`, which their own methods change.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::refinement::Refinement;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_engine_api::Action;
use turmeric_ir::{Expr, ExprKind};
use turmeric_syntax::{Form, Name, Span};

use super::host::{as_host, godot_name};
use crate::prelude::*;

/// Methods whose last argument becomes an element.
const STORE_ONE: [&str; 7] =
    ["append", "push_back", "push_front", "insert", "fill", "set", "get_or_add"];

/// Methods that bring in elements which can be checked only once they are there.
const STORE_MANY: [&str; 4] = ["append_array", "assign", "merge", "resize"];

/// Methods that give out no element, and so need no check of those that are there.
const READ_NONE: [&str; 6] = ["size", "is_empty", "has", "clear", "erase", "remove_at"];

fn first_operand(expr: &Expr) -> Option<&Expr> {
    let mut first = None;
    expr.for_each_child(|child| first = first.or(Some(child)));
    first
}

/// The operation by which an expression reads an element, and the container.
fn indexing(read: &Expr) -> Option<(&Expr, &Expr)> {
    // Conversions to and from `Variant` lie around both the read and the container.
    let mut operands = std::iter::successors(Some(read), |expr| first_operand(expr));
    let access =
        operands.find(|expr| as_host(expr).is_some_and(|(op, _)| op.action == Action::GetIndex))?;
    let holder = operands.find(|expr| {
        matches!(
            expr.kind,
            ExprKind::Local(_)
                | ExprKind::State { .. }
                | ExprKind::Global(_)
                | ExprKind::Field { .. }
        )
    })?;
    Some((access, holder))
}

#[ext(RefinedContainersExt)]
pub(crate) impl Checker<'_> {
    /// A member of an engine value. What it stores in a container is held to its refinement.
    fn refined_engine_member(
        &mut self,
        mut receiver: Expr,
        (name, head): (Name, Span),
        args: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let refined = self.declared_refinement(&receiver, &[]).zip(self.container(receiver.ty));
        let Some((whole, container)) = refined else {
            return self.engine_member(receiver, name, head, args, want, span);
        };
        let (method, mut steps, mut args) = (godot_name(&name), vec![], args.to_vec());
        let is_blind = STORE_ONE.contains(&method.as_str()) || READ_NONE.contains(&method.as_str());
        if is_blind && method != "get_or_add" {
            self.skip_scan(&mut receiver);
        }
        let receiver = Expr { span, ..self.hoist(receiver, &mut steps) };
        self.scoped(span, |ck| {
            let stores_one = STORE_ONE.contains(&method.as_str()) && !whole.parts.is_empty();
            let count = if stores_one { args.len() } else { 0 };
            for (index, arg) in args[..count].iter_mut().enumerate() {
                let (ty, part) = match index + 1 == count {
                    true => (container.element, whole.part(whole.parts.len() - 1)),
                    false => (container.key, whole.part(0).filter(|_| container.is_keyed())),
                };
                // A keyword is a literal whose meaning as a key depends on where it stands.
                if part.is_some() || arg.as_keyword().is_none() {
                    let value = ck.check(arg, ty);
                    let (value, name) =
                        (ck.enforce(value, part, &[]), Name::from(&format!("#{index}")));
                    let local = ck.temporary(ty, false, arg.span);
                    ck.body.scope.bind(name, local);
                    steps.push(Expr::bind(local, value));
                    *arg = Form::symbol(name, arg.span);
                }
            }
            let call = ck.engine_member(receiver.clone(), name, head, &args, want, span)?;
            if !STORE_MANY.contains(&method.as_str()) {
                return Ok(after(steps, call));
            }
            let result = ck.hoist(call, &mut steps);
            steps.push(ck.enforce(receiver, Some(&whole), &[]));
            Ok(after(steps, result))
        })
    }

    /// `(at container key)`. GDScript may have put the element there.
    fn refined_element_at(&mut self, mut container: Expr, key: Arg, span: Span) -> Res<Expr> {
        let whole = self.declared_refinement(&container, &[]);
        let part = whole.and_then(|mut whole| whole.parts.pop()?);
        self.skip_scan(&mut container);
        let element = self.element_at(container, key, span)?;
        Ok(self.taken_out(element, part.as_ref()))
    }

    /// The refinement of the dictionary that an expression reads from, and the key.
    fn engine_key(&mut self, read: &Expr, setup: &[Expr]) -> Option<(Refinement, Expr)> {
        let (access, holder) = indexing(read)?;
        let container = self.container(holder.ty).filter(|container| container.is_keyed())?;
        let whole = self.declared_refinement(holder, setup)?;
        let key = as_host(access)?.1.get(1)?;
        let key = std::iter::successors(Some(key), |expr| first_operand(expr)).last()?.clone();
        Some((whole, self.try_coerce(key, container.key).ok()?))
    }

    /// The refinement of an element that an expression reads from one of the engine's containers.
    fn engine_element_refinement(&mut self, read: &Expr, setup: &[Expr]) -> Option<Refinement> {
        let (_, holder) = indexing(read)?;
        let ty = self.resolve(read.ty);
        self.container(holder.ty).filter(|container| container.element == ty)?;
        self.declared_refinement(holder, setup)?.parts.pop()?
    }
}
