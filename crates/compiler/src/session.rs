//! The compiler's public face: programs, checks and entries of a REPL.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_ir::Types;
use turmeric_syntax::{Diagnostic, Name, SourceMap};

use crate::Analysis;
use crate::checker::Checker;
use crate::platform::{Plain, Platform};
use crate::stack::{Caller, Stack};
use crate::world::{Module, ModuleId, World};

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
    last_entry: Option<(ModuleId, Arc<AtomicBool>)>,
    entry_before_last: Option<(ModuleId, Arc<AtomicBool>)>,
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

    /// Reads each file once, and never looks for changes. Such a compiler can only [check](Self::check).
    pub fn for_one_pass(mut self) -> Self {
        self.world.database.is_frozen = true;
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
        self.run(sources, |ck| {
            let module =
                ck.private_module((path.into(), path.into()), text, Checker::check_closure);
            let entry = ck.program_entry(module);
            let outcome = ck.generate(module, &[entry]);
            ck.forget(module);
            outcome.map(|code| Program { unit: code.unit, entry: code.roots[0] })
        })
    }

    /// Everything that is wrong with a file, short of running it.
    pub fn check(&mut self, sources: &dyn Sources, path: &str, text: &str) -> Vec<Diagnostic> {
        self.run(sources, |ck| ck.with_checked_text(path.into(), text, Checker::all_faults))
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
    /// `add` may record more, once that has been done.
    pub fn analyse(
        &mut self,
        sources: &dyn Sources,
        path: &str,
        text: &str,
        focus: Option<usize>,
        add: impl FnOnce(&mut Checker, ModuleId),
    ) -> Analysis {
        self.run(sources, |ck| {
            let begin = |ck: &mut Checker, module| {
                ck.analysis = Some(Analysis::default());
                ck.body.module = module;
            };
            let module =
                ck.private_module_after((path.into(), path.into()), text, begin, |ck, module| {
                    match focus.and_then(|offset| ck.function_around(module, offset)) {
                        Some(function) => ck.check_definition(function),
                        None => ck.check_closure(module),
                    }
                });
            add(ck, module);
            let analysis = ck.finish_analysis(module);
            ck.forget(module);
            analysis
        })
    }

    /// Compiles one entry of a REPL. Its definitions stay in scope for later entries.
    pub fn compile_entry(&mut self, sources: &dyn Sources, text: &str) -> Outcome<Entry> {
        let last = self.last_entry.clone();
        let (made, outcome) = self.run(sources, |ck| {
            // An entry is dropped when something that it has used changes.
            let previous = last.filter(|(_, is_outdated)| !is_outdated.load(Ordering::Acquire));
            let identity = Name::from(&format!("repl#{}", ck.world.next_number()));
            let module = ck.world.add_module(Module::new(identity, "repl".into()));
            if let Some((previous, _)) = previous {
                ck.world[module].scope = ck.world[previous].scope.clone();
                ck.world[module].aliases = ck.world[previous].aliases.clone();
                ck.reading_as(module, |ck| ck.world.extend(module, previous));
            }
            ck.declare_module(module, text);
            let (entry, description) = ck.repl_entry(module);
            let outcome = ck.generate(module, &[entry]);
            let made = (module, ck.world.outdated_flag(module));
            match outcome.value {
                Some(_) => ck.record_for_good(module),
                None => ck.forget(module),
            }
            let entry = |code: turmeric_codegen::Generated| Entry {
                unit: code.unit,
                entry: code.roots[0],
                description,
            };
            (made, outcome.map(entry))
        });
        if outcome.value.is_some() {
            self.entry_before_last = self.last_entry.replace(made);
        }
        outcome
    }

    /// Takes the last entry's definitions out of scope again, as after a failure that left them unset.
    pub fn retract_entry(&mut self) {
        self.last_entry = self.entry_before_last.clone();
    }

    /// Says that a file has changed, so that the next compilation looks at it.
    pub fn invalidate(&mut self, path: &str) {
        self.world.suspect(path.into());
    }

    /// Says that the platform's questions may have other answers now, and asks them all again.
    pub fn review_answers(&mut self, sources: &dyn Sources) {
        self.run(sources, |ck| ck.review_answers());
    }

    /// Runs one compilation.
    pub fn run<T>(&mut self, sources: &dyn Sources, work: impl FnOnce(&mut Checker) -> T) -> T {
        let compile = |caller: Caller| {
            let mut checker = Checker::new(&mut self.types, &mut self.world, caller);
            // A panic may have ended the last one anywhere.
            checker.world.replace_reader(ModuleId::LIBRARY);
            checker.load_library();
            checker.platform.compilation_begun(&mut checker);
            checker.catch_up();
            let result = work(&mut checker);
            checker.record_reads();
            checker.free_scratch_functions();
            result
        };
        self.stack
            .run(sources, compile)
            .expect("the system refused memory for the compiler's stack")
    }
}

impl Checker<'_> {
    /// Everything that is wrong with a checked module, short of running it.
    pub fn all_faults(&mut self, module: ModuleId) -> Vec<Diagnostic> {
        // Some faults, such as a generic that grows its own type, show only in specialising.
        let roots = self.concrete_functions(module);
        self.generation_faults(module, &roots)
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
