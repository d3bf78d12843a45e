//! Turns checked functions into units of bytecode, and decides what goes into which.
//!
//! A program's unit holds all that it reaches. A script's holds its own functions,
//! and its copies of generic ones. It calls the plain functions of other files by number, in the
//! *shared unit* of their file: see `sharing`. It calls the larger functions of the library
//! in the same way: see `library`.

mod library;
mod sharing;

use std::sync::Arc;

pub(crate) use sharing::{Shared, SharedUnits};
use turmeric_bytecode::Revision;
use turmeric_codegen::{Generated, Options};
use turmeric_ir::{Callee, Conduct, Definitions, FnId, Function, SharedFunction, Ty, Types};
use turmeric_syntax::{Diagnostic, FileId, SourceMap, Span};

use crate::Outcome;
use crate::checker::Checker;
use crate::database::{Quality, Role};
use crate::world::{DefId, DefKind, ModuleId};

/// The unit that is being generated.
#[derive(Default)]
pub(crate) struct Plan {
    /// The modules that it is made again with. Empty if it holds all that it reaches.
    own: Vec<ModuleId>,
    is_shared: bool,
    /// The modules whose functions it has copies of. Their instances are in reach.
    pub copied: Vec<ModuleId>,
    /// Those among them whose instances' methods it holds, and so runs without their being loaded.
    instance_homes: Vec<ModuleId>,
    /// The functions that it calls by number.
    called: Vec<DefId>,
    /// The modules of functions that it needs, and that have errors.
    culprits: Vec<ModuleId>,
}

impl Plan {
    fn is_foreign(&self, module: ModuleId) -> bool {
        !self.own.is_empty() && module != ModuleId::LIBRARY && !self.own.contains(&module)
    }
}

type Generator = fn(&mut dyn Definitions, &[Callee], Options) -> Result<Generated, Vec<Diagnostic>>;

fn callees(defs: &[DefId]) -> Vec<Callee> {
    defs.iter().map(|&def| Callee { id: def.into(), type_args: vec![] }).collect()
}

impl Checker<'_> {
    /// Bytecode for these functions and all that they reach, unless errors stop `module`.
    pub fn generate(&mut self, module: ModuleId, roots: &[DefId]) -> Outcome<Generated> {
        self.generate_checked(self.code_generator(), Plan::default(), module, roots)
            .map(|(code, _)| code)
    }

    /// What generating a script's functions would report.
    pub(crate) fn generation_faults(
        &mut self,
        module: ModuleId,
        roots: &[DefId],
    ) -> Vec<Diagnostic> {
        let plan = Plan { own: self.world.lineage(module), ..Plan::default() };
        let find = |ck: &mut dyn Definitions, roots: &[Callee], options| {
            Err(turmeric_codegen::faults(ck, roots, options))
        };
        self.generate_checked(find, plan, module, roots).diagnostics
    }

    fn generate_checked(
        &mut self,
        generate: Generator,
        plan: Plan,
        module: ModuleId,
        roots: &[DefId],
    ) -> Outcome<(Generated, Plan)> {
        let diagnostics = self.diagnostics_of(module);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Outcome { value: None, diagnostics };
        }
        let (code, plan) = self.generate_with(generate, plan, module, &callees(roots));
        let mut diagnostics = self.diagnostics_of(module);
        self.blame(&plan.culprits, &mut diagnostics);
        let code = code.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        Outcome { value: code.zip(Some(plan)), diagnostics }
    }

    /// Adds the errors that keep these modules' code from being made.
    fn blame(&mut self, culprits: &[ModuleId], diagnostics: &mut Vec<Diagnostic>) {
        for &culprit in culprits {
            for found in self.diagnostics_of(culprit) {
                diagnostics
                    .extend((found.is_error() && !diagnostics.contains(&found)).then_some(found));
            }
        }
    }

    fn code_generator(&self) -> Generator {
        match self.world.is_unoptimised {
            true => turmeric_codegen::generate_unoptimised,
            false => turmeric_codegen::generate,
        }
    }

    fn generate_with(
        &mut self,
        generate: Generator,
        plan: Plan,
        module: ModuleId,
        roots: &[Callee],
    ) -> (Option<Generated>, Plan) {
        let (debug, is_shared) = (self.world.options.debug, plan.is_shared);
        let outer = std::mem::replace(&mut self.plan, plan);
        let code = self.within(module, |ck| {
            let faults = |list: Vec<_>, ck: &mut Self| list.into_iter().for_each(|d| ck.report(d));
            let options = Options { debug, is_shared };
            generate(ck, roots, options).map_err(|list| faults(list, ck)).ok()
        });
        (code, std::mem::replace(&mut self.plan, outer))
    }

    /// Whether another file's function could lead back to this unit by tail calls. If not, its
    /// caller keeps its frame, and so its line in a stack trace.
    fn may_call_back(&mut self, def: DefId) -> bool {
        let is_imported =
            || self.world.closure(self.plan.own[0]).contains(&self.world.peek(def).module);
        self.plan.is_shared && !is_imported() || self.reaches(def, Quality::CallsValues)
    }

    /// The guard of another file's definition. An older one only settles it less often, and that
    /// file's top level has settled it after each edit, so the unit does not rest on this one.
    fn foreign_guard(&mut self, def: DefId) -> Option<Arc<Function>> {
        let (module, role) = (self.world.peek(def).module, self.world.peek(def).role);
        if !matches!(role, Some(Role::Guard(_))) || !self.plan.is_foreign(module) {
            return None;
        }
        self.reading_as(module, |ck| {
            let real = ck.real_function(def);
            ck.function_body(real)
        })
    }
}

impl Definitions for Checker<'_> {
    fn host_manner(&self, operation: u32) -> turmeric_ir::Manner {
        self.platform.manner(operation)
    }

    fn types(&mut self) -> &mut Types {
        self.types
    }

    fn files(&self) -> &SourceMap {
        &self.world.files
    }

    fn resolve(&mut self, callee: &Callee, call: Span) -> Option<(Arc<Function>, Vec<Ty>)> {
        if let Some(guard) = self.foreign_guard(callee.id.into()) {
            return Some((guard, vec![]));
        }
        let (mut def, mut type_args) =
            (self.real_function(callee.id.into()), callee.type_args.clone());
        let storable = self.check_stored_types(def, &type_args, call);
        self.reported(storable)?;
        if self.world[def].kind == DefKind::Method {
            let resolved = self.resolve_method(def, &type_args, call);
            (def, type_args) = self.reported(resolved)?;
            if self.world[def].kind == DefKind::Made {
                self.for_this_compilation(def);
            }
        }
        let (function, module) = (self.function_body(def), self.world[def].module);
        let add = |list: &mut Vec<_>| list.extend((!list.contains(&module)).then_some(module));
        // Functions of other modules may be checked only now, and a wrong tree must go no further.
        if function.is_none() || !self.is_sound(def) {
            add(&mut self.plan.culprits);
            return None;
        }
        add(&mut self.plan.copied);
        if matches!(self.world[def].kind, DefKind::InstanceMethod(_))
            && self.plan.is_foreign(module)
        {
            add(&mut self.plan.instance_homes);
        }
        Some((function?, type_args))
    }

    fn shared_function(&mut self, function: FnId) -> Option<SharedFunction> {
        let def = DefId::from(function);
        if !self.plan.is_foreign(self.world.peek(def).module) || !self.is_shared_function(def) {
            return None;
        }
        self.plan.called.push(def);
        let (number, result) = self.number_of_shared(def)?;
        let conduct = Conduct { changes: u64::MAX, calls_on: self.may_call_back(def) };
        Some(SharedFunction { number, result, conduct })
    }

    fn shared_specialisation(&mut self, callee: &Callee) -> Option<SharedFunction> {
        self.shared_specialisation_of(callee)
    }

    fn revision(&mut self, file: FileId) -> Option<Revision> {
        let has_file = |&module| self.world.peek_module(module).files.contains(&file);
        let library = self.world.peek_module(ModuleId::LIBRARY).files.len();
        let is_fixed = (file.0 as usize) < library || self.plan.own.iter().any(has_file);
        (!is_fixed && !self.plan.own.is_empty()).then(|| self.world.revision(file))
    }
}
