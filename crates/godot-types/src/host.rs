//! Building the host operations that everything in this module comes down to.

use std::cell::RefCell;

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::coerce::apply;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::check::members::FieldAt;
use turmeric_compiler::checker::Checker;
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Name, Span};

use super::crossing::Source;
use super::types::EngineKind;
use crate::prelude::*;

/// A name in Godot's spelling, which has underscores for dashes.
pub(crate) fn godot_name(name: &Name) -> Name {
    thread_local! {
        /// Every name in a script is looked for among the members, many of them several times.
        static SPELLINGS: RefCell<FxHashMap<Name, Name>> = RefCell::default();
    }
    if !name.contains('-') {
        return *name;
    }
    SPELLINGS.with_borrow_mut(|known| *known.entry(*name).or_insert_with(|| godot_spelling(name)))
}

/// The same for any text.
pub(crate) fn godot_spelling(text: &str) -> Name {
    Name::from(&text.replace('-', "_"))
}

/// A name of the engine's as scripts write it. Constants and a hook's first letter keep their `_`.
pub fn script_name(name: &str) -> String {
    match name.split_at_checked(1) {
        Some((first, rest)) if name.contains(char::is_lowercase) => {
            first.to_owned() + &rest.replace('_', "-")
        }
        _ => name.into(),
    }
}

/// The action and the operands of an expression that is one host operation.
pub(crate) fn as_host(expr: &Expr) -> Option<(&'static HostOp, &[Expr])> {
    match &expr.kind {
        ExprKind::Host(number, args) => Some((HostOp::by_number(*number)?, args)),
        ExprKind::Intrinsic(Intrinsic::Relabel, args) => as_host(&args[0]),
        _ => None,
    }
}

/// The script instance whose owner an expression gives. It reaches the owner without a look-up.
pub(crate) fn owning_instance(object: &Expr) -> Option<&Expr> {
    as_host(object).filter(|(op, _)| op.action == Action::Owner).map(|(_, args)| &args[0])
}

/// An object, or the instance that stands for it.
pub(crate) fn as_receiver(object: Expr) -> Expr {
    owning_instance(&object).cloned().unwrap_or(object)
}

pub(crate) fn zero_bits(ty: Ty, span: Span) -> Expr {
    Expr::intrinsic(Intrinsic::Zero, vec![], ty, span)
}

pub(crate) fn relabel(value: Expr, to: Ty) -> Expr {
    if value.ty == to { value } else { apply(Intrinsic::Relabel, value, to) }
}

/// An operation whose engine types are given outright.
pub(crate) fn operation(op: HostOp, mut args: Vec<Expr>, result: Ty, span: Span) -> Expr {
    // An operand that is wrong, or never gives a value, has no registers to pass.
    if let Some(stop) = args.iter().position(|arg| matches!(arg.ty, Ty::NEVER | Ty::ERROR)) {
        args.truncate(stop + 1);
        let last = args.remove(stop);
        return after(args, last);
    }
    Expr::new(ExprKind::Host(op.intern(), args), result, span)
}

#[ext(HostExt)]
pub(crate) impl Checker<'_> {
    /// An operation on values that are all of engine types, as is its result.
    fn host(&mut self, action: Action, args: Vec<Expr>, result: Ty, span: Span) -> Expr {
        let mut exact = |ty| self.exact_type(ty).unwrap_or(EngineType::Any);
        let op = HostOp {
            action,
            params: args.iter().map(|arg| exact(arg.ty)).collect(),
            result: exact(result),
        };
        operation(op, args, result, span)
    }

    /// An operation that goes through Variants, on values of any types.
    fn dynamic(&mut self, action: Action, args: Vec<Expr>, result: Ty, span: Span) -> Expr {
        let args = args.into_iter().map(|arg| self.crossing(arg)).collect();
        let source = match action {
            Action::Call { .. } | Action::Get { .. } | Action::GetOrCall { .. } => Source::Outside,
            _ => Source::Container,
        };
        if self.is_exact(result) && (source == Source::Container || !self.holds_references(result))
        {
            return self.host(action, args, result, span);
        }
        let variant = self.variant_type();
        let value = self.host(action, args, variant, span);
        self.unpack_from(source, value, result)
    }

    /// The type to ask a dynamic operation for, so that no Variant is made only to be converted.
    fn dynamic_result(&mut self, want: Want, span: Span) -> Ty {
        match want {
            Want::Discard => Ty::NIL,
            // A test takes any value's truth, which is more than converting it.
            Want::Type(ty) if ty != Ty::BOOL && self.is_exact(ty) => {
                let ty = self.resolve(ty);
                self.note_loose(ty, span);
                ty
            }
            _ => self.variant_type(),
        }
    }

    /// Whether a type is an engine type that is wholly known before generics are specialised.
    fn is_exact(&mut self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        !self.types.is_open(ty) && self.exact_type(ty).is_some()
    }

    /// A `StringName` or a `NodePath` that is made only once.
    fn text_literal(&mut self, kind: VariantType, text: &str, span: Span) -> Expr {
        let ty = self.builtin_type(kind);
        self.host(Action::Literal(text.into()), vec![], ty, span)
    }

    fn truth(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let is_result = as_host(&value).is_some_and(|(op, _)| {
            matches!(
                op.action,
                Action::Call { .. } | Action::GetOrCall { .. } | Action::VarargMethod { .. }
            ) && op.result == EngineType::Variant
        });
        let action = if is_result { Action::TruthOfResult } else { Action::Truth };
        self.host(action, vec![value], Ty::BOOL, span)
    }

    /// An object's instance id, or the number of a Variant's type.
    fn first_register(&mut self, value: Expr) -> Expr {
        let (count, span) = (if self.is_dynamic(value.ty) { 3 } else { 2 }, value.span);
        let registers = self.type_of_kind(EngineKind::Registers(count), &[]);
        FieldAt { variant: 0, index: 0, ty: Ty::INT }.of(relabel(value, registers), span)
    }

    /// Like `hoist`, but leaves `self` as it is, so that its members are still reached directly.
    fn hoist_object(&mut self, object: Expr, setup: &mut Vec<Expr>) -> Expr {
        if owning_instance(&object).is_some() { object } else { self.hoist(object, setup) }
    }
}
