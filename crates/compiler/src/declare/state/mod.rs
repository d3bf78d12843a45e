//! When top-level definitions get their values, and how long they keep them.
//!
//! A module is *read* again each time that its text, or something that it rests on, changes. Its globals
//! outlast a reading, so the code of each reading first *settles* a definition: it computes the
//! value, or finds that the one in use can stay. The runtime's ledger decides which.
//!
//! Scripts name each other in cycles, so no order of modules suits every definition. Each use
//! therefore goes through a *guard*, which settles the definition if need be. An *inert* definition,
//! such as `(def ^mut score 0)`, costs no guard: nothing can tell when it is computed, so that is
//! done before any other code of its module runs.

mod carry;
pub(crate) mod editions;
mod former;
mod inert;
pub(crate) mod recipe;
mod settle;
mod statements;
pub mod turns;

use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, ExprKind, Intrinsic, Repr, Ty, TypeDef};
use turmeric_syntax::{Name, Span};

use self::settle::Part;
use crate::checker::Checker;
use crate::database::Role;
use crate::world::{DefId, ModuleId};

impl Checker<'_> {
    /// What stands for a definition's guard in typed trees.
    pub(super) fn guard_stand_in(&mut self, def: DefId) -> DefId {
        self.part_stand_in(def, Part::Guard)
    }

    /// A function that does nothing, so that no analysis charges an initialiser to its readers.
    /// Code generation is given the real one, which can be written only when all is checked.
    fn part_stand_in(&mut self, def: DefId, part: Part) -> DefId {
        let (module, name, span) = self.origin(def);
        let role = (part == Part::Guard).then_some(Role::Guard(def));
        let stand_in = self.hidden_function(role, module, name, span, |_| vec![]);
        self.world[module].reading.stand_ins.insert(stand_in, (def, part));
        stand_in
    }

    /// The top-level definition that a function is a stand-in for a part of.
    pub fn stands_in_for(&self, function: DefId) -> Option<(DefId, Part)> {
        self.world[self.world[function].module].reading.stand_ins.get(&function).copied()
    }

    /// A stored definition's value, read without settling it. This fails if it has none yet.
    pub fn peek_global(&mut self, def: DefId) -> Option<Expr> {
        let (stored, global) = (self.stored(def)?, self.global(def)?);
        let is_set = compare(Intrinsic::Gt, &stored.stamp, 0);
        let test = global.guard.map(|_| require(is_set, "it has no value yet"));
        Some(crate::check::body::after(Vec::from_iter(test), stored.value))
    }

    pub fn origin(&self, def: DefId) -> (ModuleId, Name, Span) {
        let def = &self.world[def];
        (def.module, def.name, def.form.span)
    }

    /// A function that stands for no line of the script, so that stack traces leave it out.
    fn hidden_function(
        &mut self,
        role: Option<Role>,
        module: ModuleId,
        name: impl Into<Name>,
        span: Span,
        steps: impl FnOnce(&mut Self) -> Vec<Expr>,
    ) -> DefId {
        let def = self
            .make_function_for(role, module, name, span, |ck| Ok((vec![], all(steps(ck), span))));
        self.hidden(def)
    }

    /// A global of the compiler's own. No script can write a name with a space in it.
    fn note(&mut self, module: ModuleId, name: &str, ty: Ty, span: Span) -> Expr {
        let id = self.world.global_id(module, Name::from(&format!(" {name}")), ty);
        Expr::new(ExprKind::Global(id), ty, span)
    }

    fn ledger_type(&mut self) -> Ty {
        *self.world.editions.ledger_type.get_or_insert_with(|| {
            let repr = Repr::Primitive(vec![Kind::Ref]);
            let id = self.types.define(TypeDef { name: "ledger".into(), params: vec![], repr });
            self.types.named(id, &[])
        })
    }

    /// A test that takes the claim with this key, and the `defer` that gives it up.
    fn claim(&mut self, key: i64, span: Span) -> (Expr, Expr) {
        let mut args = vec![Expr::int(key, span), Expr::bool(self.platform.loads_scripts(), span)];
        let release = native("top-level-release", args.clone(), Ty::NIL, span);
        // A native of numbers alone is taken to leave globals alone, but this waits for their writer.
        args.push(Expr::intrinsic(Intrinsic::Zero, vec![], self.ledger_type(), span));
        (native("top-level-claim", args, Ty::BOOL, span), deferred(release))
    }
}

fn all(steps: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Block(steps), Ty::NIL, span)
}

fn when(test: Expr, steps: Vec<Expr>) -> Expr {
    let span = test.span;
    Expr::branch(test, all(steps, span), Expr::nil(span), Ty::NIL, span)
}

fn deferred(step: Expr) -> Expr {
    let span = step.span;
    Expr::new(ExprKind::Defer(step.into()), Ty::NIL, span)
}

fn compare(test: Intrinsic, value: &Expr, number: i64) -> Expr {
    Expr::intrinsic(test, vec![value.clone(), Expr::int(number, value.span)], Ty::BOOL, value.span)
}

fn set(target: &Expr, value: Expr) -> Expr {
    Expr::assign(target.clone(), value, target.span)
}

fn set_number(target: &Expr, number: i64) -> Expr {
    set(target, Expr::int(number, target.span))
}

fn native(name: &str, args: Vec<Expr>, result: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Native(name.into(), args), result, span)
}

fn require(test: Expr, fault: &str) -> Expr {
    let span = test.span;
    native("top-level-require", vec![test, Expr::str(fault, span)], Ty::NIL, span)
}
