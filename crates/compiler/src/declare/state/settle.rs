//! The code that gives one stored definition its value, or lets it keep the one it has.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Ty};
use turmeric_syntax::{Name, Span};

use super::editions::positive;
use super::{all, compare, native, require, set, set_number, when};
use crate::checker::Checker;
use crate::database::Role;
use crate::world::{DefId, ModuleId};

/// A function that is written for a definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// Settles it unless this reading or a later one has. It is small enough to be inlined.
    Guard,
    Settle,
    /// Runs its initialiser and stores the result.
    Compute,
    /// Sets its value aside for a fresh one, before statements run again.
    Renew,
    /// Puts that value back afterwards, if it is to be kept.
    Restore,
}

/// A stored definition and the globals that go with it.
pub(super) struct Stored {
    pub def: DefId,
    pub module: ModuleId,
    pub name: Name,
    pub span: Span,
    pub value: Expr,
    /// The latest reading that has settled it.
    pub stamp: Expr,
    pub ledger: Expr,
    is_mutable: bool,
    /// It is the platform's, and nothing can be seen of what it holds.
    is_object: bool,
    initialiser: DefId,
}

impl Stored {
    /// Asks the ledger about a value, which goes after the other arguments.
    pub fn ask(&self, question: &str, mut args: Vec<Expr>, value: &Expr) -> Expr {
        args.insert(0, self.ledger.clone());
        args.push(Expr::intrinsic(Intrinsic::ToAny, vec![value.clone()], Ty::ANY, self.span));
        native(question, args, Ty::BOOL, self.span)
    }
}

impl Checker<'_> {
    pub(super) fn stored(&mut self, def: DefId) -> Option<Stored> {
        let global = self.global(def).filter(|global| global.is_stored())?;
        let (module, name, span) = self.origin(def);
        let (ty, ledger) = (self.function_body(global.initialiser)?.result, self.ledger_type());
        Some(Stored {
            def,
            module,
            name,
            span,
            value: Expr::new(ExprKind::Global(global.id), ty, span),
            stamp: self.note(module, &format!("stamp {}", global.id.0), Ty::INT, span),
            ledger: self.note(module, &format!("ledger {name}"), ledger, span),
            is_mutable: global.mutable,
            is_object: self.platform.is_hidden_state(self, ty),
            initialiser: global.initialiser,
        })
    }

    /// What code generation compiles for a function: itself, unless it is a stand-in.
    pub(crate) fn real_function(&mut self, function: DefId) -> DefId {
        let real =
            self.stands_in_for(function).and_then(|(def, part)| Some((self.stored(def)?, part)));
        real.map_or(function, |(stored, part)| self.part(&stored, part))
    }

    /// What a definition's guard calls, if it has one.
    pub(crate) fn settling_function(&mut self, def: DefId) -> Option<DefId> {
        self.global(def)?.guard?;
        let stored = self.stored(def)?;
        Some(self.part(&stored, Part::Settle))
    }

    pub(super) fn call_part(&mut self, stored: &Stored, part: Part) -> Expr {
        let function = self.part(stored, part);
        self.call_plain(function, vec![], stored.span)
    }

    fn part(&mut self, stored: &Stored, part: Part) -> DefId {
        let (module, key) = (stored.module, (stored.def, part));
        if let Some(&known) = self.world[module].reading.made.get(&key) {
            return known;
        }
        let role = (part == Part::Settle).then_some(Role::Settle(stored.def));
        let made = self.hidden_function(role, module, stored.name, stored.span, |ck| match part {
            Part::Guard => {
                let is_behind = compare(Intrinsic::Lt, &stored.stamp, ck.reading(module));
                vec![when(is_behind, vec![ck.call_part(stored, Part::Settle)])]
            }
            Part::Settle => ck.settle_steps(stored),
            Part::Compute => ck.compute_steps(stored),
            Part::Renew => ck.renew_steps(stored),
            Part::Restore => ck.restore_steps(stored),
        });
        self.world[module].reading.made.insert(key, made);
        made
    }

    fn settle_steps(&mut self, stored: &Stored) -> Vec<Expr> {
        let (span, reading) = (stored.span, self.reading(stored.module));
        let mut compute = self.await_turn(stored);
        let mut steps = if self.platform.loads_scripts() {
            self.review(stored, compute)
        } else {
            compute.push(self.call_part(stored, Part::Compute));
            compute
        };
        steps.push(set_number(&stored.stamp, reading));
        // The module's preparation has one claim for all that are inert.
        let Some(global) = self.global(stored.def).filter(|global| global.guard.is_some()) else {
            return vec![when(compare(Intrinsic::Lt, &stored.stamp, reading), steps)];
        };
        let (claim, release) = self.claim(global.id.0.into(), span);
        let cycle = format!("`{}` is used while its own value is being computed", stored.name);
        // Another thread may have settled it meanwhile. As a loop, this is never inlined.
        let is_settled = compare(Intrinsic::Ge, &stored.stamp, reading);
        steps.insert(0, when(is_settled, vec![Expr::new(ExprKind::Break, Ty::NEVER, span)]));
        let (body, step) = (all(steps, span).into(), Expr::nil(span).into());
        vec![
            require(claim, &cycle),
            release,
            Expr::new(ExprKind::Loop { body, step }, Ty::NIL, span),
        ]
    }

    /// Computes the value, after `checks`, unless an earlier reading has left one that can stay.
    fn review(&mut self, stored: &Stored, mut checks: Vec<Expr>) -> Vec<Expr> {
        let (span, ledger, ty) = (stored.span, &stored.ledger, stored.value.ty);
        let mut steps =
            vec![set(ledger, native("ledger-open", vec![ledger.clone()], ledger.ty, span))];
        let restart = Expr::int(self.restart(stored.module), span);
        let held = native("ledger-type", vec![ledger.clone(), restart], Ty::INT, span);
        let held = self.hoist(held, &mut steps);

        let mut afterwards = vec![];
        let key = (self.world[stored.module].identity, stored.name);
        // No value has a type with an error in it, and naming one would spoil later readings.
        let is_real = !self.is_spoiled_type(ty, &mut Default::default());
        let types = self.world.editions.stored_types.entry(key).or_default();
        types.extend((is_real && !types.contains(&ty)).then_some(ty));
        let mut formers = types.clone();
        formers.retain(|&former| former != ty && !self.is_alias(stored));
        for former in formers {
            let id = self.world.global_id(stored.module, stored.name, former);
            let old = Expr::new(ExprKind::Global(id), former, span);
            let is_constant = stored.ask("ledger-is-outdated", vec![Expr::int(-1, span)], &old);
            let is_state = Expr::intrinsic(Intrinsic::Not, vec![is_constant], Ty::BOOL, span);
            let had_type = compare(Intrinsic::Eq, &held, former.number().into());
            let carries =
                Expr::branch(had_type.clone(), is_state, Expr::bool(false, span), Ty::BOOL, span);
            let carries = self.hoist(carries, &mut checks);
            let note = native("ledger-note-carried", vec![ledger.clone()], Ty::NIL, span);
            afterwards.push(when(carries, vec![self.carry_over(stored, old.clone()), note]));
            afterwards.push(when(had_type, vec![self.watch_former(stored, &old)]));
        }
        checks.push(self.call_part(stored, Part::Compute));
        checks.extend(afterwards);

        let recipe = self.recipe(stored);
        let is_outdated = stored.ask("ledger-is-outdated", vec![recipe], &stored.value);
        let is_absent = compare(Intrinsic::Ne, &held, ty.number().into());
        let is_due = Expr::branch(is_absent, Expr::bool(true, span), is_outdated, Ty::BOOL, span);
        steps.push(when(is_due, checks));
        steps
    }

    /// Whether a definition is only another name for one that is never assigned. That one carries
    /// the state of both.
    pub(super) fn is_alias(&mut self, stored: &Stored) -> bool {
        let Some(function) = self.function_body(stored.initialiser) else { return false };
        let last = match &function.body.kind {
            ExprKind::Block(steps) => steps.last().unwrap_or(&function.body),
            _ => &function.body,
        };
        let ExprKind::Global(id) = last.kind else { return false };
        let read = self.world[stored.module].reading.reads.get(&stored.initialiser).cloned();
        let is_source =
            |def| self.global(def).is_some_and(|global| global.id == id && !global.mutable);
        !stored.is_mutable && read.into_iter().flatten().any(is_source)
    }

    fn compute_steps(&mut self, stored: &Stored) -> Vec<Expr> {
        let (span, fresh) = (stored.span, self.call_plain(stored.initialiser, vec![], stored.span));
        if !self.platform.loads_scripts() || fresh.ty == Ty::NEVER {
            return vec![set(&stored.value, fresh)];
        }
        let mut steps = vec![];
        let fresh = self.hoist(fresh, &mut steps);
        let facts = [self.reading(stored.module), fresh.ty.number().into()];
        let mut args = facts.map(|fact| Expr::int(fact, span)).to_vec();
        args.push(self.recipe(stored));
        let differs = stored.ask("ledger-record", args, &fresh);
        steps.push(when(differs, self.replace_value(stored, fresh)));
        steps
    }

    /// Gives a definition another value. Other threads may be reading the one that it has.
    pub(super) fn replace_value(&mut self, stored: &Stored, new: Expr) -> Vec<Expr> {
        let (span, mut steps) = (stored.span, vec![]);
        let old = Expr::intrinsic(Intrinsic::ToAny, vec![stored.value.clone()], Ty::ANY, span);
        let old = self.hoist(old, &mut steps);
        steps.extend([set(&stored.value, new), native("ledger-outlive", vec![old], Ty::NIL, span)]);
        steps
    }

    /// The ledger keeps the recipes 0 and 1 for what is state whatever it holds.
    fn recipe(&mut self, stored: &Stored) -> Expr {
        let recipe = match stored {
            Stored { is_object: true, .. } => 1,
            Stored { is_mutable: true, .. } => 0,
            _ => positive(self.fingerprint(stored.def)),
        };
        Expr::int(recipe, stored.span)
    }
}
