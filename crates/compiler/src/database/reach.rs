//! Whether a function, or any that it calls, has some quality.
//!
//! The answer is a fact of its own. A caller that only needs to know whether a function waits
//! therefore does not rest on the bodies of all that it calls.

use rustc_hash::FxHashMap;
use turmeric_ir::{Expr, ExprKind, Intrinsic, TyKind};

use super::Fact;
use crate::checker::Checker;
use crate::world::{DefId, DefKind, ModuleId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// It must be compiled into the unit that calls it. It performs effects or handles them many
    /// times, which changes how its callers keep their variables, or the platform says so.
    Bound,
    /// It calls a function that it is given or finds, or hands one to the library.
    CallsValues,
    /// See [`crate::platform::Platform::has_quality`].
    Platform(u8),
}

impl Checker<'_> {
    pub fn reaches(&mut self, root: DefId, quality: Quality) -> bool {
        self.world.note(self.world.peek(root).module, Fact::Reaches(root, quality));
        let (mut callers, mut pending) = (FxHashMap::from_iter([(root, None)]), vec![root]);
        while let Some(def) = pending.pop() {
            let (module, mut called) = (self.world.peek(def).module, vec![]);
            let is_without = self.world.peek_module(module).trace.without.contains(&(def, quality));
            if module == ModuleId::LIBRARY || is_without {
                continue;
            }
            if self.findings.with.contains(&(def, quality))
                || self.reading_as(module, |ck| ck.has_quality(def, quality, &mut called))
            {
                // Kept in a module, these answers could hold each other up in a cycle after an edit.
                let path = std::iter::successors(Some(def), |def| callers[def]);
                self.findings.with.extend(path.map(|def| (def, quality)));
                return true;
            }
            for callee in called {
                callers.entry(callee).or_insert_with(|| {
                    pending.push(callee);
                    Some(def)
                });
            }
        }
        // One that is still being checked has shown nothing yet.
        if !callers.keys().any(|&def| self.world.peek(def).busy) {
            for def in callers.into_keys() {
                let module = self.world.peek(def).module;
                self.world[module].trace.without.insert((def, quality));
            }
        }
        false
    }

    /// Looks at one function, and gathers those that it calls, the library's aside.
    fn has_quality(&mut self, def: DefId, quality: Quality, called: &mut Vec<DefId>) -> bool {
        let Some(function) = self.function_body(def) else { return false };
        let found = match quality {
            Quality::Platform(own) => self.platform.has_quality(self, own, &function, called),
            Quality::CallsValues => {
                self.contains(&function.body, called, |expr| match &expr.kind {
                    ExprKind::CallValue(..) | ExprKind::Intrinsic(Intrinsic::Resume, _) => true,
                    ExprKind::Call(callee, args) => {
                        let is_function =
                            |arg: &Expr| matches!(self.types.kind(arg.ty), TyKind::Fn(..));
                        let called = self.world.peek(callee.id.into());
                        let is_open =
                            called.kind == DefKind::Method && called.module != ModuleId::LIBRARY;
                        is_open || args.iter().any(is_function)
                    }
                    _ => false,
                })
            }
            Quality::Bound => self.contains(&function.body, called, |expr| match &expr.kind {
                ExprKind::Perform { .. } => true,
                ExprKind::Handle { clauses, .. } => clauses.iter().any(|clause| clause.multishot),
                ExprKind::Host(operation, _) => self.platform.binds(*operation),
                _ => false,
            }),
        };
        called.retain(|&callee| self.world.peek(callee).module != ModuleId::LIBRARY);
        for &callee in called.iter() {
            self.world.note(self.world.peek(callee).module, Fact::Reaches(callee, quality));
        }
        found
    }

    /// Whether any expression of a tree passes a test. If none does, `named` has gained every
    /// function that the tree calls or names.
    pub fn contains(
        &self,
        tree: &Expr,
        named: &mut Vec<DefId>,
        test: impl Fn(&Expr) -> bool,
    ) -> bool {
        let mut pending = vec![tree];
        while let Some(expr) = pending.pop() {
            if test(expr) {
                return true;
            }
            if let ExprKind::Call(callee, _) | ExprKind::Function(callee) = &expr.kind {
                named.push(callee.id.into());
            }
            expr.for_each_child(|child| pending.push(child));
        }
        false
    }
}
