//! The plain functions of a file, compiled once for all the scripts that call them.
//!
//! A caller rests only on such a function's signature. Editing its body makes one new shared unit,
//! whose functions take over the numbers of the old.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_bytecode::SharedUnit;
use turmeric_codegen::Generated;
use turmeric_ir::Ty;
use turmeric_syntax::{Diagnostic, Name};

use super::library::Specialisations;
use super::{Plan, callees};
use crate::checker::Checker;
use crate::database::{Quality, Role};
use crate::world::{DefId, DefKind, ModuleId, Stage, World};
use crate::{Compiler, Outcome};

/// The most expressions in a function that is copied, where that is allowed.
const SMALL: usize = 100;

/// What a function's number goes by: its file, its name, what it is for, and its type.
type FunctionKey = (Name, Name, Option<std::mem::Discriminant<Role>>, Ty);

#[derive(Default)]
pub(crate) struct SharedUnits {
    /// See [`Compiler::copying_small_functions`].
    pub copies_small_functions: bool,
    numbers: FxHashMap<FunctionKey, u32>,
    /// The modules whose shared units are older than they are.
    outdated: IndexSet<ModuleId, FxBuildHasher>,
    /// Those that the caller has yet to take.
    pub(super) made: Vec<SharedUnit>,
    pub(super) library: Specialisations,
    count: u32,
}

impl SharedUnits {
    pub(super) fn next_number(&mut self) -> u32 {
        self.count += 1;
        self.count
    }
}

/// What is known of one module's shared unit.
#[derive(Default)]
pub(crate) struct Shared {
    is_needed: bool,
    is_current: bool,
    /// The functions that any unit has called.
    called: IndexSet<DefId, FxBuildHasher>,
    /// Those that the current unit has.
    provided: IndexSet<DefId, FxBuildHasher>,
    instance_homes: Vec<ModuleId>,
}

impl Shared {
    pub fn forget(&mut self, is_gone: impl Fn(DefId) -> bool) {
        self.called.retain(|&def| !is_gone(def));
    }
}

impl World {
    pub(crate) fn outdate_shared_unit(&mut self, module: ModuleId) {
        let shared = &mut self[module].shared;
        (shared.is_current, shared.provided) = (false, IndexSet::default());
        if shared.is_needed {
            self.shared_units.outdated.insert(module);
        }
    }
}

impl Compiler {
    /// From here on a script gets its own copy of another file's small function, which can then be
    /// inlined. Calls are faster, and an edit of the function compiles all its callers again.
    pub fn copying_small_functions(mut self) -> Self {
        self.world.shared_units.copies_small_functions = true;
        self
    }

    /// The shared units made since the last call, oldest first. They must all be linked, in this
    /// order and before any script that was compiled with them runs, even after a failure.
    pub fn take_shared_units(&mut self) -> Vec<SharedUnit> {
        std::mem::take(&mut self.world.shared_units.made)
    }
}

impl Checker<'_> {
    /// Whether other files call a function in its file's shared unit.
    pub fn is_shared_function(&mut self, id: DefId) -> bool {
        let def = &self.world[id];
        let is_plain = match def.role {
            None => def.kind == DefKind::Function,
            Some(role) => matches!(role, Role::TopLevel | Role::Settle(_) | Role::Version(_)),
        };
        let may_copy = self.world.shared_units.copies_small_functions && def.role.is_none();
        let is_small = |ck: &mut Self| {
            ck.function_body(id).is_some_and(|it| it.body.size() <= SMALL) && ck.is_sound(id)
        };
        is_plain
            && def.owner.is_none()
            && self.world.peek_module(def.module).record.is_published
            && self.signature(id).is_some_and(|signature| signature.generics.is_empty())
            && !(may_copy && is_small(self))
            && !self.reaches(id, Quality::Bound)
    }

    pub(super) fn number_of_shared(&mut self, id: DefId) -> Option<(u32, Ty)> {
        let signature = self.signature(id)?;
        let ty = match self.world[id].role {
            // A definition of another type is stored in another place.
            Some(Role::Settle(origin)) => self.global(origin)?.ty,
            _ => self.types.function(&Vec::from_iter(signature.types()), Ty::NIL),
        };
        let def = &self.world[id];
        let role = def.role.as_ref().map(std::mem::discriminant);
        let key = (self.world[def.module].path, def.name, role, ty);
        let units = &mut self.world.shared_units;
        let number = units.numbers.get(&key).copied().unwrap_or_else(|| units.next_number());
        units.numbers.insert(key, number);
        Some((number, signature.result))
    }

    /// A script's own unit. See [`Self::share_for`] for what it needs in order to run.
    pub fn generate_script(&mut self, module: ModuleId, roots: &[DefId]) -> Outcome<Generated> {
        let plan = Plan { own: self.world.lineage(module), ..Plan::default() };
        self.generate_checked(self.code_generator(), plan, module, roots).map(|(code, plan)| {
            self.world[module].trace.plan = plan;
            code
        })
    }

    /// Makes every shared unit that a script's units need, or that is outdated. Gives the files
    /// whose shared units must be prepared before the script runs.
    pub fn share_for(&mut self, module: ModuleId) -> Outcome<Vec<Name>> {
        self.record_reads();
        // These run without being loaded as scripts, or from a text that has not been.
        let mut pending = self.world.providers(module);
        pending.retain(|&it| self.is_ahead_of_its_script(it) && !self.world.has_errors(it));
        let mut called = vec![];
        for level in self.world.lineage(module).into_iter().map(|it| self.world.peek_module(it)) {
            pending.extend(level.imports.iter().chain(&level.trace.plan.instance_homes));
            called.extend(&level.trace.plan.called);
        }
        let mut unloaded = IndexSet::<_, FxBuildHasher>::default();
        let (mut due, mut diagnostics) = (self.note_calls(&called), vec![]);
        while let Some(next) = pending.pop() {
            if unloaded.insert(next) {
                let culprits = self.share(next, &mut due);
                self.blame(&culprits, &mut diagnostics);
                let next = self.world.peek_module(next);
                pending.extend(next.imports.iter().chain(&next.shared.instance_homes));
            }
        }
        // The last version of a script goes on running until the script itself is compiled.
        let outdated = self.world.shared_units.outdated.iter().copied();
        due.extend(outdated.filter(|&it| !self.is_ahead_of_its_script(it)));
        while let Some(next) = due.pop() {
            self.share(next, &mut due);
        }
        let paths = unloaded.into_iter().map(|it| self.world.peek_module(it).path).collect();
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        Outcome { value: is_sound.then_some(paths), diagnostics }
    }

    /// Gives the modules whose shared units lack any of these functions.
    fn note_calls(&mut self, called: &[DefId]) -> Vec<ModuleId> {
        let mut due = vec![];
        for &def in called {
            let module = self.world.peek(def).module;
            let shared = &mut self.world[module].shared;
            shared.is_current &= !shared.called.insert(def) || shared.provided.contains(&def);
            due.extend((!shared.is_current).then_some(module));
        }
        due
    }

    /// Makes a module's shared unit unless it is current, and adds to `due` those that it calls.
    /// Gives the modules whose errors kept it from being made.
    fn share(&mut self, module: ModuleId, due: &mut Vec<ModuleId>) -> Vec<ModuleId> {
        let known = self.world.peek_module(module);
        if known.shared.is_current || !known.record.is_published || known.stage == Stage::Unread {
            return vec![];
        }
        self.world[module].shared.is_needed = true;
        self.world.shared_units.outdated.insert(module);
        self.reading_as(module, |ck| {
            let mut roots = ck.shared_roots(module);
            let mut outcome = ck.generate_shared(module, &roots);
            if outcome.is_err() {
                // One that nothing calls may be at fault.
                roots.retain(|def| ck.world[module].shared.called.contains(def));
                outcome = ck.generate_shared(module, &roots);
            }
            outcome.map_or_else(Vec::from, |plan| {
                ck.world.shared_units.outdated.swap_remove(&module);
                let shared = &mut ck.world[module].shared;
                (shared.is_current, shared.provided) = (true, roots.into_iter().collect());
                shared.instance_homes = plan.instance_homes;
                due.extend(ck.note_calls(&plan.called));
                vec![]
            })
        })
    }

    /// Every function that other files may call, so that the first caller serves the rest.
    fn shared_roots(&mut self, module: ModuleId) -> Vec<DefId> {
        let mut roots = self.world[module].shared.called.clone();
        if self.world[module].record.is_imported {
            self.check_closure(module);
            roots.extend(self.world[module].init);
        }
        for def in self.world[module].defs.clone() {
            match self.world[def].kind {
                DefKind::Function if self.world[def].owner.is_none() => _ = roots.insert(def),
                DefKind::Global if self.world[module].record.is_imported => {
                    roots.extend(self.settling_function(def));
                }
                _ => {}
            }
        }
        let is_ready = |&def: &DefId| {
            !self.world[def].is_vacant
                && self.is_shared_function(def)
                && self.function_body(def).is_some()
                && self.is_sound(def)
        };
        let mut roots = Vec::from_iter(roots.into_iter().filter(is_ready));
        roots.sort_by_cached_key(|&def| self.number_of_shared(def));
        roots
    }

    fn generate_shared(
        &mut self,
        module: ModuleId,
        roots: &[DefId],
    ) -> Result<Plan, Vec<ModuleId>> {
        let preparation = self.own_preparation(module);
        let is_imported = self.world[module].record.is_imported;
        let refresh = is_imported.then(|| self.refreshing_function(module)).flatten();
        let all = Vec::from_iter(roots.iter().copied().chain(preparation).chain(refresh));
        let plan = Plan { own: vec![module], is_shared: true, ..Plan::default() };
        let (code, mut plan) =
            self.generate_with(self.code_generator(), plan, module, &callees(&all));
        let Some(Generated { unit, roots: functions, .. }) = code else {
            plan.culprits.push(module);
            return Err(plan.culprits);
        };
        let mut functions = functions.into_iter();
        let numbers = roots.iter().filter_map(|&def| Some(self.number_of_shared(def)?.0));
        let provided = numbers.zip(&mut functions).collect();
        self.world.shared_units.made.push(SharedUnit {
            file: self.world[module].path.as_str().into(),
            unit,
            provided,
            preparation: preparation.and_then(|_| functions.next()),
            refresh: refresh.and_then(|_| functions.next()),
        });
        Ok(plan)
    }
}
