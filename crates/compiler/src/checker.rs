//! The state of one compilation. Its methods are spread over `declare` and `check`.

use std::sync::Arc;

use turmeric_ir::{Callee, Definitions, Expr, Function, Ty, Types};
use turmeric_syntax::{Diagnostic, SourceMap, Span};

use crate::analysis::Analysis;
use crate::budget::{Budget, STEPS_PER_DIAGNOSTIC};
use crate::check::body::Body;
use crate::check::infer::Inference;
use crate::limits;
use crate::platform::Platform;
use crate::stack::Caller;
use crate::world::{DefId, DefKind, ModuleId, World};

/// A form that fails gives one diagnostic; its caller reports that and goes on.
pub type Res<T> = Result<T, Diagnostic>;

pub struct Checker<'a> {
    pub types: &'a mut Types,
    pub world: &'a mut World,
    pub caller: Caller<'a>,
    pub(crate) platform: &'static dyn Platform,
    /// The definition being checked. Those that wait for it are further up the stack.
    pub body: Body,
    pub(crate) inference: Inference,
    /// What an editor wants to know about one file.
    pub analysis: Option<Analysis>,
    /// How many definitions are being checked, one inside another.
    nesting: usize,
    /// How many files are being read, one inside another.
    pub(crate) import_depth: usize,
    pub(crate) budget: Budget,
}

impl<'a> Checker<'a> {
    pub fn new(types: &'a mut Types, world: &'a mut World, caller: Caller<'a>) -> Self {
        Self {
            platform: world.options.platform,
            types,
            world,
            caller,
            body: Body::default(),
            inference: Inference::default(),
            analysis: None,
            nesting: 0,
            import_depth: 0,
            budget: Budget::new(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        // An empty message stands for a fault that was reported where it arose.
        if !diagnostic.message.is_empty() && !self.budget.current.is_halted {
            self.spend(STEPS_PER_DIAGNOSTIC);
            self.body.diagnostics.push(diagnostic);
        }
    }

    /// Reports a fault, and stands in for the expression that it spoiled.
    pub fn fail(&mut self, diagnostic: Diagnostic) -> Expr {
        let stand_in = error_expr(diagnostic.span);
        self.report(diagnostic);
        stand_in
    }

    /// The value, or `None` after reporting the fault.
    pub fn reported<T>(&mut self, result: Res<T>) -> Option<T> {
        result.map_err(|diagnostic| self.report(diagnostic)).ok()
    }

    /// Runs `work` on a fresh body in a module, which is given the diagnostics.
    pub fn within<T>(&mut self, module: ModuleId, work: impl FnOnce(&mut Self) -> T) -> T {
        let fresh = Body::new(module, self.inference.count());
        let waiting = std::mem::replace(&mut self.body, fresh);
        self.nesting += 1;
        let payer = self.budget.switch_to(module);
        let result = work(self);
        self.budget.switch_to(payer);
        self.nesting -= 1;
        let finished = std::mem::replace(&mut self.body, waiting);
        if self.nesting == 0 {
            self.inference = Inference::default();
        }
        let kept = &mut self.world[module].diagnostics;
        for diagnostic in finished.diagnostics {
            let room = if diagnostic.is_error() { 2 } else { 1 } * limits::DIAGNOSTICS / 2;
            if kept.len() < room && !kept.contains(&diagnostic) {
                kept.push(diagnostic);
            }
        }
        result
    }

    /// Runs `work` on a fresh body that sees what a definition sees.
    pub fn within_def<T>(&mut self, def: DefId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.world[def].module, |ck| {
            ck.body.def = Some(def);
            ck.body.macro_homes.extend(ck.world[def].macro_home);
            work(ck)
        })
    }

    /// The diagnostics of a module, of those it depends on and of the library, in source order.
    pub fn diagnostics_of(&self, root: ModuleId) -> Vec<Diagnostic> {
        let mut all = vec![];
        for module in std::iter::once(ModuleId::LIBRARY).chain(self.world.closure(root)) {
            let start = all.len();
            let kept = self.world[module].diagnostics.iter();
            all.extend(kept.filter(|found| module == root || found.is_error()).cloned());
            all[start..].sort_by_key(|found| (found.span.file, found.span.start));
        }
        all
    }
}

pub fn error_expr(span: Span) -> Expr {
    Expr { ty: Ty::ERROR, ..Expr::nil(span) }
}

/// Abandons a form because of a fault that has already been reported.
pub fn already_reported(span: Span) -> Diagnostic {
    Diagnostic::error(span, "")
}

/// The fault of a form that does not have the shape shown.
pub fn malformed(span: Span, shape: &str) -> Diagnostic {
    let name = shape.trim_start_matches('(').split([' ', ')']).next().unwrap_or_default();
    Diagnostic::error(span, format!("this `{name}` is not well formed"))
        .with_help(format!("write `{shape}`"))
}

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Definitions for Checker<'_> {
    fn types(&mut self) -> &mut Types {
        self.types
    }

    fn files(&self) -> &SourceMap {
        &self.world.files
    }

    fn resolve(&mut self, callee: &Callee, call: Span) -> Option<(Arc<Function>, Vec<Ty>)> {
        let (mut def, mut type_args) =
            (self.real_function(callee.id.into()), callee.type_args.clone());
        let storable = self.check_stored_types(def, &type_args, call);
        self.reported(storable)?;
        if self.world[def].kind == DefKind::Method {
            let resolved = self.resolve_method(def, &type_args, call);
            (def, type_args) = self.reported(resolved)?;
        }
        let function = self.function_body(def)?;
        // Library functions are checked only now, and a wrong tree must go no further.
        let faults = &self.world[self.world[def].module].diagnostics;
        (!faults.iter().any(Diagnostic::is_error)).then_some((function, type_args))
    }
}
