//! Stops the checking of a module that would take too long or too much stack.
//!
//! Many short programs ask for exponential work: through macros, default arguments, instances or
//! types. So all work that the size of the text does not bound is counted in steps, and a module
//! that runs out of them is halted with one error.
//!
//! Modules outlive a compilation, so each is judged by its own work alone, and the library, whose
//! work is bounded, is never refused: one script's fault must not spoil what others share.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use turmeric_syntax::{Diagnostic, MAX_SOURCE_BYTES, Name, Span};

use crate::checker::{Checker, Res, already_reported};
use crate::limits;
use crate::world::ModuleId;

/// A step takes about as long as comparing two small types. These cost more.
pub(crate) const STEPS_PER_EXPRESSION: usize = 4;
pub(crate) const STEPS_PER_DIAGNOSTIC: usize = 50;

/// What each module has spent in this compilation.
pub(crate) struct Budget {
    pub current: Account,
    others: FxHashMap<ModuleId, Account>,
    stack_start: usize,
}

#[derive(Default)]
pub(crate) struct Account {
    module: ModuleId,
    steps: Cell<usize>,
    /// As it was last worked out. It grows as files are loaded.
    allowance: usize,
    /// The outermost macro call that is being expanded.
    pub expanding: Option<(Name, Span)>,
    /// The form that was last begun or finished.
    pub place: Span,
    pub is_halted: bool,
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

impl Budget {
    pub fn new() -> Self {
        let (current, others) = Default::default();
        Self { current, others, stack_start: stack_position() }
    }

    /// Charges a module from now on, and gives the one that was being charged.
    pub fn switch_to(&mut self, module: ModuleId) -> ModuleId {
        let previous = self.current.module;
        if previous != module {
            let next =
                self.others.remove(&module).unwrap_or(Account { module, ..Account::default() });
            self.others.insert(previous, std::mem::replace(&mut self.current, next));
        }
        previous
    }

    /// Another module may take the number of one that has been dropped.
    pub fn forget(&mut self, module: ModuleId) {
        self.others.remove(&module);
    }

    pub fn is_unlimited(&self) -> bool {
        self.current.module == ModuleId::LIBRARY
    }
}

impl Checker<'_> {
    pub(crate) fn spend(&self, steps: usize) {
        let spent = &self.budget.current.steps;
        spent.set(spent.get().saturating_add(steps));
    }

    /// Begins a form, unless the module has been halted or must be now.
    pub fn step(&mut self, span: Span) -> Res<()> {
        self.budget.current.place = span;
        self.spend(1);
        if self.is_halted() {
            return Err(already_reported(span));
        }
        let used = self.budget.stack_start.abs_diff(stack_position());
        if used < limits::CHECK_STACK_BYTES || self.budget.is_unlimited() {
            return Ok(());
        }
        let fault =
            Diagnostic::error(span, "too many definitions wait on each other for their types")
                .with_help("write the parameter and result types of the functions in this chain");
        Err(self.halt(fault))
    }

    /// Whether the module has been halted, as it is now if it has spent all its steps.
    pub fn is_halted(&mut self) -> bool {
        let account = &mut self.budget.current;
        if account.steps.get() <= account.allowance || account.is_halted {
            return account.is_halted;
        }
        let files = self.world.peek_module(account.module).files.iter();
        let bytes: usize = files.map(|&file| self.world.files.get(file).text.len()).sum();
        account.allowance = limits::STEPS + limits::STEPS_PER_BYTE * bytes.min(MAX_SOURCE_BYTES);
        if account.steps.get() > account.allowance {
            let message =
                format!("compiling this file takes more than {} steps", account.allowance);
            let (span, culprit) = match account.expanding {
                Some((name, call)) => (call, format!("`{name}` or what it expands to")),
                None => (account.place, "a default argument, an instance or a type here".into()),
            };
            let help = format!("look at whether {culprit} multiplies the work");
            self.halt(Diagnostic::error(span, message).with_help(help));
        }
        self.budget.current.is_halted
    }

    /// Makes a fault the module's last, and gives what abandons the form at hand. The fault goes
    /// straight to the module, so that no trial can take it back.
    pub(crate) fn halt(&mut self, fault: Diagnostic) -> Diagnostic {
        if self.budget.is_unlimited() {
            return fault;
        }
        let (account, span) = (&mut self.budget.current, fault.span);
        if !std::mem::replace(&mut account.is_halted, true) {
            let module = account.module;
            self.world[module].diagnostics.push(fault);
            self.world[module].is_halted = true;
            self.world.note_faulty(module);
        }
        already_reported(span)
    }
}
