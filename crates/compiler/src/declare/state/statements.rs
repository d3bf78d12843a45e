//! The code that runs a module's top level: its statements once for each edition, and its
//! definitions' guards once for each reading.

use turmeric_ir::{Expr, Intrinsic, Ty};
use turmeric_syntax::Span;

use super::settle::{Part, Stored};
use super::{all, compare, deferred, native, set, set_number, when};
use crate::check::expr::Want;
use crate::checker::Checker;
use crate::declare::entry::TOP_LEVEL;
use crate::world::{DefId, ModuleId, Statement};

/// What the note of the edition holds while statements run, and after they have failed.
const UNFINISHED: i64 = -1;

impl Checker<'_> {
    /// The position of the last definition whose turn has come.
    pub(super) fn progress(&mut self, module: ModuleId, span: Span) -> Expr {
        self.note(module, "progress", Ty::INT, span)
    }

    /// The edition whose statements have run.
    fn edition_note(&mut self, module: ModuleId, span: Span) -> Expr {
        self.note(module, "edition", Ty::INT, span)
    }

    /// The latest reading whose top level has run to its end.
    fn completed(&mut self, module: ModuleId, span: Span) -> Expr {
        self.note(module, "completed", Ty::INT, span)
    }

    /// Runs the current module's imports and top-level forms, unless some unit already has.
    pub(crate) fn top_level(&mut self, span: Span) -> Expr {
        let module = self.body.module;
        let imports = self.world[module].imports.clone().into_iter();
        let inits: Vec<DefId> = imports.filter_map(|import| self.world[import].init).collect();
        let mut steps: Vec<Expr> =
            inits.into_iter().map(|init| self.call_plain(init, vec![], span)).collect();
        let (reading, completed) = (self.reading(module), self.completed(module, span));
        if steps.is_empty() && self.world[module].statements.is_empty() {
            // A later reading may have something to run.
            let is_reloadable = self.platform.loads_scripts();
            return all(
                Vec::from_iter(is_reloadable.then(|| set_number(&completed, reading))),
                span,
            );
        }
        let (edition, note) = (self.edition(module), self.edition_note(module, span));
        let (statements, guards) = self.statements_in_order(span);
        let is_new = compare(Intrinsic::Ne, &note, edition);
        steps.push(Expr::branch(is_new, all(statements, span), all(guards, span), Ty::NIL, span));
        steps.push(set_number(&completed, reading));

        // A module that is reached again from its own top level goes on with what it has so far.
        let (claim, release) = self.claim(edition, span);
        let is_behind = compare(Intrinsic::Lt, &completed, reading);
        when(is_behind.clone(), vec![when(claim, vec![release, when(is_behind, steps)])])
    }

    /// The steps for a new edition, and those for one whose statements have run.
    fn statements_in_order(&mut self, span: Span) -> (Vec<Expr>, Vec<Expr>) {
        let module = self.body.module;
        let statements = self.world[module].statements.clone();
        let (note, progress) = (self.edition_note(module, span), self.progress(module, span));
        let (mut steps, mut guards, mut restoring) = (vec![], vec![], vec![]);
        // Statements that run again are given fresh values, or they would add to what they made.
        let renews = self.platform.loads_scripts()
            && statements.iter().any(|statement| matches!(statement, Statement::Run(_)));
        let is_repeat = self.hoist(compare(Intrinsic::Ne, &note, 0), &mut steps);
        steps.extend([set_number(&note, UNFINISHED), set_number(&progress, 0)]);
        let first = steps.len();
        for (position, statement) in (1..).zip(&statements) {
            match statement {
                Statement::Initialise(def) => {
                    let global = self.global(*def).filter(|global| global.is_stored());
                    let (Some(global), span) = (global, self.world[*def].form.span) else {
                        continue;
                    };
                    steps.extend(global.guard.map(|_| set_number(&progress, position)));
                    if renews {
                        let [renew, restore] = [Part::Renew, Part::Restore].map(|part| {
                            let function = self.part_stand_in(*def, part);
                            self.call_plain(function, vec![], span)
                        });
                        steps.push(when(is_repeat.clone(), vec![renew]));
                        restoring.push(restore);
                    }
                    let guard = global.guard.map(|guard| self.call_plain(guard, vec![], span));
                    steps.extend(guard.clone());
                    guards.extend(guard);
                }
                Statement::Run(form) => {
                    let expr = self.expr(form, Want::Discard);
                    self.refuse_unhandled(&expr);
                    steps.push(expr);
                }
                Statement::Defer(_) => {}
            }
        }
        if !restoring.is_empty() {
            let restore = self.hidden_function(None, module, TOP_LEVEL, span, |_| restoring);
            steps.insert(first, deferred(self.call_plain(restore, vec![], span)));
        }
        steps.extend([set_number(&progress, i64::MAX), set_number(&note, self.edition(module))]);
        (steps, guards)
    }

    fn aside(&mut self, stored: &Stored) -> Expr {
        self.note(stored.module, &format!("aside {}", stored.name), stored.value.ty, stored.span)
    }

    pub(super) fn renew_steps(&mut self, stored: &Stored) -> Vec<Expr> {
        let (module, span, value) = (stored.module, stored.span, &stored.value);
        let readings = vec![Expr::int(self.reading(module), span), self.completed(module, span)];
        let renew =
            vec![set(&self.aside(stored), value.clone()), self.call_part(stored, Part::Compute)];
        vec![
            self.call_part(stored, Part::Guard),
            when(stored.ask("ledger-set-aside", readings, value), renew),
        ]
    }

    pub(super) fn restore_steps(&mut self, stored: &Stored) -> Vec<Expr> {
        let (module, span, value) = (stored.module, stored.span, &stored.value);
        let (reading, aside) = (self.reading(module), self.aside(stored));
        // The latest reading in which a value has been put back.
        let restored = self.note(module, "restored", Ty::INT, span);
        let has_finished = compare(Intrinsic::Ne, &self.edition_note(module, span), UNFINISHED);
        let mut putting_back = self.replace_value(stored, aside.clone());
        putting_back.push(set_number(&restored, reading));
        let restores = stored.ask("ledger-restores", vec![has_finished.clone()], value);
        let mut steps = vec![when(restores, putting_back)];
        let unused = Expr::intrinsic(Intrinsic::ToAny, vec![aside.clone()], Ty::ANY, span);
        steps.push(native("ledger-outlive", vec![unused], Ty::NIL, span));
        steps.push(set(&aside, Expr::intrinsic(Intrinsic::Zero, vec![], value.ty, span)));
        // A new value may hold one of the fresh ones above it that have just been dropped.
        if self.may_share_state(stored) {
            let args = vec![
                stored.ledger.clone(),
                Expr::int(reading, span),
                Expr::bool(self.is_alias(stored), span),
            ];
            let retracts = native("ledger-retracts", args, Ty::BOOL, span);
            let again = when(retracts, vec![self.call_part(stored, Part::Compute)]);
            let is_due = compare(Intrinsic::Eq, &restored, reading);
            steps.push(when(has_finished, vec![when(is_due, vec![again])]));
        }
        vec![when(compare(Intrinsic::Ge, &stored.stamp, reading), steps)]
    }

    /// A function that runs the top level again after an edit, if any reading's has run.
    pub(crate) fn refreshing_function(&mut self, module: ModuleId) -> Option<DefId> {
        let (init, span) = (self.world[module].init?, self.start_of(module));
        let made = self.hidden_function(None, module, TOP_LEVEL, span, |ck| {
            let has_run = compare(Intrinsic::Gt, &ck.completed(module, span), 0);
            vec![when(has_run, vec![ck.call_plain(init, vec![], span)])]
        });
        Some(self.for_this_compilation(made))
    }

    /// A function that settles a module's inert definitions, if it has any.
    pub fn own_preparation(&mut self, module: ModuleId) -> Option<DefId> {
        if let Some(known) = self.world[module].reading.preparation {
            return Some(known);
        }
        let mut steps = vec![];
        for statement in self.world[module].statements.clone() {
            if let Statement::Initialise(def) = statement
                && self.global(def).is_some_and(|global| global.guard.is_none())
                && let Some(stored) = self.stored(def)
            {
                steps.push(self.call_part(&stored, Part::Settle));
            }
        }
        if steps.is_empty() {
            return None;
        }
        // Freeing a constant that is replaced can run code, which may come back here and go on.
        let (key, span) =
            (self.world.global_id(module, " prepared".into(), Ty::NIL), self.start_of(module));
        let (claim, release) = self.claim(key.0.into(), span);
        steps.insert(0, release);
        let made =
            self.hidden_function(None, module, TOP_LEVEL, span, |_| vec![when(claim, steps)]);
        Some(*self.world[module].reading.preparation.insert(made))
    }
}
