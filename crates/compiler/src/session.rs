//! The compiler's public face: programs, checks and entries of a REPL.

use std::any::Any;

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_ir::{Callee, Types};
use turmeric_syntax::{Diagnostic, Name, SourceMap};

use crate::Analysis;
use crate::checker::Checker;
use crate::platform::{Plain, Platform};
use crate::stack::{Caller, Stack};
use crate::world::{DefId, Module, ModuleId, World};

/// Where imported and loaded files come from.
pub trait Sources: Sync {
    /// The text of a file, or why it cannot be had.
    fn read(&self, path: &str) -> Result<String, String>;

    /// Writes the answer into a question that the platform has about a file's surroundings, such as
    /// its project. The platform says what type its questions have, and what it makes of no answer.
    fn answer(&self, _question: &mut dyn Any) {}
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What adds its types, names and forms to the language.
    pub platform: &'static dyn Platform,
    /// Code is made for the debugger: it reports each line and keeps every local.
    pub debug: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { platform: &Plain, debug: false }
    }
}

/// A value, unless one of the diagnostics is an error.
pub struct Outcome<T> {
    pub value: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Outcome<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        Outcome { value: self.value.map(convert), diagnostics: self.diagnostics }
    }
}

pub struct Program {
    pub unit: Unit,
    /// Takes nothing, runs the top-level forms and `main`, and gives the exit status.
    pub entry: FunctionId,
}

/// What was typed into a REPL.
pub struct Entry {
    pub unit: Unit,
    /// Takes nothing, prints the value of the last expression if it can be shown, and gives 0.
    /// A platform may have it give something else: see [`Platform::entry_result`].
    pub entry: FunctionId,
    /// The type of the last expression, or the name and type of the last definition.
    pub description: String,
}

pub struct Compiler {
    pub(crate) types: Types,
    pub world: World,
    /// The module of the last entry that compiled. The next one starts from its names.
    last_entry: Option<ModuleId>,
    entry_before_last: Option<ModuleId>,
    stack: Stack,
}

impl Compiler {
    pub fn new(options: Options) -> Self {
        let (types, stack) = Default::default();
        Self { types, world: World::new(options), last_entry: None, entry_before_last: None, stack }
    }

    /// Makes slow, plain code from here on, with which optimised code can be compared.
    pub fn unoptimised(mut self) -> Self {
        self.world.is_unoptimised = true;
        self
    }

    /// The files that diagnostics point into, until the next compilation.
    pub fn files(&self) -> &SourceMap {
        &self.world.files
    }

    pub fn types(&self) -> &Types {
        &self.types
    }

    pub fn compile_program(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
    ) -> Outcome<Program> {
        self.with_scratch_module(sources, path, text, |ck, module| {
            let entry = ck.program_entry(module);
            let outcome = ck.generate(module, &[entry]);
            outcome.map(|code| Program { unit: code.unit, entry: code.roots[0] })
        })
    }

    /// Everything that is wrong with a file, short of running it.
    pub fn check(&mut self, sources: &dyn Sources, path: &str, text: &str) -> Vec<Diagnostic> {
        self.with_scratch_module(sources, path, text, |ck, module| {
            // Some faults, such as a generic that grows its own type, show only in specialising.
            let roots = ck.concrete_functions(module);
            ck.generate(module, &roots).diagnostics
        })
    }

    /// Checks every definition of the standard library, not only those that a script uses.
    pub fn check_library(&mut self) -> Vec<Diagnostic> {
        self.run(&NoSources, |ck| {
            ck.check_definitions(ModuleId::LIBRARY);
            ck.world[ModuleId::LIBRARY].diagnostics.clone()
        })
    }

    /// Checks a file, which may be half typed, and records what its names mean.
    ///
    /// A `focus` is the offset that a question is about. Only the function around it is checked.
    pub fn analyse(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        focus: Option<usize>,
    ) -> Analysis {
        self.run(sources, |ck| {
            let module = ck.world.add_module(Module::new(path.into(), path.into()));
            ck.analysis = Some(Analysis::default());
            ck.body.module = module;
            ck.declare_module(module, text);
            match focus.and_then(|offset| ck.function_around(module, offset)) {
                Some(function) => ck.check_definition(function),
                None => ck.check_closure(module),
            }
            let analysis = ck.finish_analysis(module);
            ck.forget(&[module]);
            analysis
        })
    }

    /// Compiles one entry of a REPL. Its definitions stay in scope for later entries.
    pub fn compile_entry(&mut self, sources: &dyn Sources, text: &str) -> Outcome<Entry> {
        let previous = self.last_entry;
        let (module, outcome) = self.run(sources, |ck| {
            let identity = Name::from(&format!("repl#{}", ck.world.next_number()));
            let mut module = Module::new(identity, "repl".into());
            if let Some(previous) = previous {
                module.scope = ck.world[previous].scope.clone();
                module.aliases = ck.world[previous].aliases.clone();
                module.uses.push(previous);
            }
            let module = ck.world.add_module(module);
            ck.declare_module(module, text);
            let (entry, description) = ck.repl_entry(module);
            let outcome = ck.generate(module, &[entry]);
            if outcome.value.is_none() {
                ck.forget(&[module]);
            }
            let entry = |code: turmeric_codegen::Generated| Entry {
                unit: code.unit,
                entry: code.roots[0],
                description,
            };
            (module, outcome.map(entry))
        });
        if outcome.value.is_some() {
            self.entry_before_last = self.last_entry.replace(module);
        }
        outcome
    }

    /// Takes the last entry's definitions out of scope again, as after a failure that left them unset.
    pub fn retract_entry(&mut self) {
        self.last_entry = self.entry_before_last;
    }

    /// Notes that a file has changed. Returns the paths of the modules that must be read again:
    /// its own and those of all that depend on it.
    pub fn invalidate(&mut self, path: &str) -> Vec<Name> {
        let readers = self.world.readers(path.into());
        if readers.is_empty() {
            return vec![];
        }
        self.run(&NoSources, |ck| ck.forget(&readers))
    }

    /// Checks a module that nothing else can import, runs `work`, and drops the module.
    fn with_scratch_module<T>(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        work: impl FnOnce(&mut Checker, ModuleId) -> T,
    ) -> T {
        self.run(sources, |ck| {
            let module = ck.world.add_module(Module::new(path.into(), path.into()));
            ck.declare_module(module, text);
            ck.check_closure(module);
            let result = work(ck, module);
            ck.forget(&[module]);
            result
        })
    }

    /// Runs one compilation.
    pub fn run<T>(&mut self, sources: &dyn Sources, work: impl FnOnce(&mut Checker) -> T) -> T {
        let compile = |caller: Caller| {
            let mut checker = Checker::new(&mut self.types, &mut self.world, caller);
            checker.load_library();
            work(&mut checker)
        };
        self.stack
            .run(sources, compile)
            .expect("the system refused memory for the compiler's stack")
    }
}

impl Drop for Compiler {
    /// Trees are dropped by recursion, as deep as they were built.
    fn drop(&mut self) {
        let world = std::mem::take(&mut self.world);
        // Without such a stack, it has been dropped on this one.
        let _ = self.stack.run(&NoSources, |_| drop(world));
    }
}

struct NoSources;

impl Sources for NoSources {
    fn read(&self, path: &str) -> Result<String, String> {
        Err(format!("`{path}` cannot be read now"))
    }
}

impl Checker<'_> {
    /// Bytecode for these functions and all that they reach, unless `module` has errors.
    pub fn generate(
        &mut self,
        module: ModuleId,
        roots: &[DefId],
    ) -> Outcome<turmeric_codegen::Generated> {
        let diagnostics = self.diagnostics_of(module);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Outcome { value: None, diagnostics };
        }
        let roots: Vec<Callee> =
            roots.iter().map(|&def| Callee { id: def.into(), type_args: vec![] }).collect();
        let options =
            turmeric_codegen::Options { debug: self.world.options.debug, is_shared: false };
        let generate = match self.world.is_unoptimised {
            true => turmeric_codegen::generate_unoptimised,
            false => turmeric_codegen::generate,
        };
        let value = self.within(module, |ck| {
            let faults = |list: Vec<_>, ck: &mut Self| list.into_iter().for_each(|d| ck.report(d));
            generate(ck, &roots, options).map_err(|list| faults(list, ck)).ok()
        });
        let diagnostics = self.diagnostics_of(module);
        let value = value.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        Outcome { value, diagnostics }
    }

    /// Drops these modules and all that depend on them. Returns their paths.
    pub fn forget(&mut self, modules: &[ModuleId]) -> Vec<Name> {
        let dropped = self.world.forget(modules);
        for &(id, _) in &dropped {
            self.platform.module_forgotten(self, id);
            self.budget.forget(id);
        }
        dropped.into_iter().map(|(_, module)| module.path).collect()
    }
}
