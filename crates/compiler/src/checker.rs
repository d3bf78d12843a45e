//! The state of one compilation. Its methods are spread over `declare` and `check`.

use turmeric_ir::{Expr, Ty, Types};
use turmeric_syntax::{Diagnostic, Span};

use crate::analysis::Analysis;
use crate::budget::{Budget, STEPS_PER_DIAGNOSTIC};
use crate::check::body::Body;
use crate::check::infer::Inference;
use crate::database::Findings;
use crate::platform::Platform;
use crate::stack::Caller;
use crate::units::Plan;
use crate::world::{DefId, ModuleId, World};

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
    pub(crate) findings: Findings,
    /// Every module has been read again in this compilation.
    pub(crate) has_reset_all: bool,
    pub(crate) plan: Plan,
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
            findings: Findings::default(),
            has_reset_all: false,
            plan: Plan::default(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_reported() {
            self.body.is_spoiled = true;
        } else if !self.budget.current.is_halted {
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
        let result = self.reading_as(module, work);
        self.budget.switch_to(payer);
        self.nesting -= 1;
        let finished = std::mem::replace(&mut self.body, waiting);
        if self.nesting == 0 {
            self.inference = Inference::default();
        }
        if finished.is_spoiled {
            self.world.spoil(module, finished.def);
        }
        for diagnostic in finished.diagnostics {
            self.world.add_diagnostic(module, finished.def, diagnostic);
        }
        result
    }

    /// As [`Self::within_def`], for a result that goes to the reader and is not kept.
    pub fn looking_into<T>(&mut self, def: DefId, work: impl FnOnce(&mut Self) -> T) -> T {
        let reader = self.world.reader();
        self.within_def(def, |ck| ck.reading_as(reader, work))
    }

    /// Runs `work` on a fresh body that sees what a definition sees.
    pub fn within_def<T>(&mut self, def: DefId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.world[def].module, |ck| {
            ck.body.def = Some(def);
            ck.body.macro_homes.extend(ck.world[def].macro_home);
            work(ck)
        })
    }
}

pub fn error_expr(span: Span) -> Expr {
    Expr { ty: Ty::ERROR, ..Expr::nil(span) }
}

/// Abandons a form because of a fault that has already been reported.
pub fn already_reported(span: Span) -> Diagnostic {
    Diagnostic::reported(span)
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
