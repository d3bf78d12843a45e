//! What may be computed ahead of its turn.
//!
//! A definition that is needed early must come out as it would have in source order. One that is
//! *timeless* always does. Any other first has those above it computed that are not timeless, and is an
//! error if a statement above it has yet to run, or if it asks its caller's handlers.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, ExprKind, Intrinsic, Repr, Ty, TyKind};

use super::settle::Stored;
use super::{compare, native, require, when};
use crate::checker::Checker;
use crate::database::Fact;
use crate::platform::Timing;
use crate::world::{DefId, ModuleId, Statement};

/// The ways in which code depends on when it runs, as bits.
pub(crate) type Influences = u8;
/// It uses a global that can change.
const STATE: Influences = 1;
/// It prints, draws a random number or uses an object.
const WORLD: Influences = 2;
/// It performs an effect, or reads a dynamic variable.
const HANDLERS: Influences = 4;

/// How deep a struct is searched for something that can change.
const MAX_TYPE_DEPTH: usize = 4;

/// A guarded definition's place among its module's top-level forms, which count from 1.
#[derive(Clone, Copy)]
pub struct Turn {
    position: i64,
    /// That of the nearest statement above it, or 0.
    statement: i64,
    influences: Influences,
    /// The nearest definition above it that is not timeless.
    previous: Option<DefId>,
}

impl Checker<'_> {
    /// What has to happen, or to have happened, before a definition is computed.
    pub(super) fn await_turn(&mut self, stored: &Stored) -> Vec<Expr> {
        let (name, span) = (stored.name, stored.span);
        let Some(turn) = self.turn(stored.def).filter(|turn| turn.influences != 0) else {
            return vec![];
        };
        let (progress, mut steps) = (self.progress(stored.module, span), vec![]);
        if turn.influences & HANDLERS != 0 {
            let fault = format!(
                "`{name}` is used before its `def` has run, and needs effects or dynamic variables; move it above this use"
            );
            steps.push(require(compare(Intrinsic::Ge, &progress, turn.position), &fault));
        } else if turn.statement > 0 {
            let fault = format!(
                "`{name}` is used before the statements above its `def` have run; move it above them"
            );
            steps.push(require(compare(Intrinsic::Gt, &progress, turn.statement), &fault));
        }
        if let Some(previous) = turn.previous.and_then(|def| self.global(def))
            && let Some(guard) = previous.guard
        {
            // If that one is being computed, it is what needs this one.
            let key = vec![Expr::int(previous.id.0.into(), span)];
            let is_idle = native("top-level-is-idle", key, Ty::BOOL, span);
            steps.push(when(is_idle, vec![self.call_plain(guard, vec![], span)]));
        }
        steps
    }

    /// Whether a definition may be computed from what the statements above it have made.
    pub(super) fn follows_statements(&mut self, def: DefId) -> bool {
        let module = self.world[def].module;
        if !self.world[module].has_statements() {
            return false;
        }
        self.world.note(module, Fact::Whole);
        self.turn(def).is_some_and(|turn| turn.statement > 0 && turn.influences & STATE != 0)
    }

    /// Whether a definition's value may hold something that another definition holds.
    pub(super) fn may_share_state(&mut self, stored: &Stored) -> bool {
        self.turn(stored.def).is_some_and(|turn| turn.influences & STATE != 0)
            && self.can_change(stored.value.ty, 0)
    }

    fn turn(&mut self, def: DefId) -> Option<Turn> {
        let module = self.world[def].module;
        if self.world[module].reading.turns.is_none() {
            self.world[module].reading.turns = Some(self.reading_as(module, |ck| ck.turns(module)));
        }
        self.world[module].reading.turns.as_ref()?.get(&def).copied()
    }

    fn turns(&mut self, module: ModuleId) -> FxHashMap<DefId, Turn> {
        let (mut turns, mut known) = (FxHashMap::default(), FxHashMap::default());
        let (mut statement, mut previous) = (0, None);
        for (position, form) in (1..).zip(self.world[module].statements.clone()) {
            match form {
                Statement::Run(_) => (statement, previous) = (position, None),
                Statement::Initialise(def) => {
                    let Some(global) = self.global(def).filter(|global| global.guard.is_some())
                    else {
                        continue;
                    };
                    let influences = self.influences(global.initialiser, &mut known);
                    turns.insert(def, Turn { position, statement, influences, previous });
                    previous = (influences != 0).then_some(def).or(previous);
                }
                Statement::Defer(_) => {}
            }
        }
        turns
    }

    /// The influences on a function and all that it calls. Each function is read once.
    fn influences(&mut self, root: DefId, known: &mut FxHashMap<DefId, Influences>) -> Influences {
        let mut callers: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        let (mut unread, mut spreading) = (vec![root], vec![]);
        while let Some(def) = unread.pop() {
            spreading.push(def);
            if let Entry::Vacant(entry) = known.entry(def) {
                entry.insert(self.own_influences(def));
                for callee in self.callees(def) {
                    callers.entry(callee).or_default().push(def);
                    unread.push(callee);
                }
            }
        }
        spreading.sort_unstable_by_key(|&def| turmeric_ir::FnId::from(def).0);
        spreading.dedup();
        while let Some(def) = spreading.pop() {
            let passed = known[&def];
            for &caller in callers.get(&def).into_iter().flatten() {
                let own = known.entry(caller).or_default();
                if *own | passed != *own {
                    *own |= passed;
                    spreading.push(caller);
                }
            }
        }
        known[&root]
    }

    fn own_influences(&mut self, def: DefId) -> Influences {
        let module = self.world[def].module;
        let read = self.world[module].reading.reads.get(&def).cloned().unwrap_or_default();
        let can_change = |def| {
            self.global(def).is_some_and(|global| global.mutable || self.can_change(global.ty, 0))
        };
        let mut found = if read.into_iter().any(can_change) { STATE } else { 0 };
        let Some(function) = self.function_body(def) else { return found };
        let mut pending = vec![&function.body];
        while let Some(expr) = pending.pop() {
            expr.for_each_child(|child| pending.push(child));
            found |= match &expr.kind {
                ExprKind::Perform { .. } => HANDLERS,
                ExprKind::Native(name, _) if !is_pure_native(name) => WORLD,
                ExprKind::Host(number, _) if self.platform.timing(*number) == Timing::InTurn => {
                    WORLD
                }
                _ => 0,
            };
        }
        found
    }

    /// Whether a value of a type can change without being assigned.
    pub fn can_change(&mut self, ty: Ty, depth: usize) -> bool {
        let Some((id, _)) = self.types.as_named(ty) else {
            return !matches!(
                self.types.kind(ty),
                TyKind::Nil | TyKind::Bool | TyKind::Num(_) | TyKind::Str | TyKind::Sym
            );
        };
        match self.types.def(id).repr.clone() {
            _ if depth > MAX_TYPE_DEPTH => true,
            Repr::Heap(_) => true,
            Repr::Primitive(kinds) => kinds.contains(&Kind::Ref),
            Repr::Opaque(base) => self.can_change(base, depth + 1),
            Repr::Value(variants) => (0..variants.len() as u32).any(|variant| {
                self.types
                    .field_types(ty, variant)
                    .into_iter()
                    .any(|field| self.can_change(field, depth + 1))
            }),
        }
    }
}

/// Whether a native function neither sees nor changes anything outside its arguments.
pub fn is_pure_native(name: &str) -> bool {
    !["write-", "rand-", "argument-"].iter().any(|prefix| name.starts_with(prefix))
}
