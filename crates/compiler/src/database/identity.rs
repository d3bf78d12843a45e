//! Gives a definition the number that it had in its module's last reading.

use std::mem::{Discriminant, discriminant};

use turmeric_syntax::Name;

use crate::checker::Checker;
use crate::world::{Def, DefId, DefKind, Info, ModuleId, World};

/// What a function that the compiler wrote is for, where other modules may name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Runs its module's top-level forms.
    TopLevel,
    /// Computes the first value of a top-level definition.
    Initialiser(DefId),
    /// Is called before each use of one.
    Guard(DefId),
    /// Gives one its value, or lets it keep the one that it has.
    Settle(DefId),
    /// Is the platform's other version of a function.
    Version(DefId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// The number counts the earlier definitions with the same parent, name and kind.
    Written(Option<DefId>, Name, Discriminant<DefKind>, u32),
    Made(Role),
}

impl Def {
    /// Whether it has the same number in each reading of its module.
    pub(crate) fn is_lasting(&self) -> bool {
        self.kind != DefKind::Made || self.role.is_some()
    }
}

impl World {
    /// The function of which this one is the platform's version, or else this one.
    pub fn written_version(&self, def: DefId) -> DefId {
        if let Some(Role::Version(written)) = self.peek(def).role { written } else { def }
    }

    pub(crate) fn add_def(&mut self, def: Def) -> DefId {
        let (module, parent, key) = (def.module, def.parent, self.key_for(&def));
        let known = key.and_then(|key| self.peek_module(module).record.keys.get(&key).copied());
        let id = match known {
            Some(id) => {
                self[id] = def;
                id
            }
            None => self.insert_def(def),
        };
        self[module].record.keys.extend(key.zip(Some(id)));
        self[module].defs.push(id);
        parent.into_iter().for_each(|parent| self[parent].children.push(id));
        id
    }

    fn key_for(&mut self, def: &Def) -> Option<Key> {
        let module = &mut self[def.module];
        if !module.record.is_published || !def.is_lasting() {
            return None;
        }
        if let Some(role) = def.role {
            return Some(Key::Made(role));
        }
        let key = |earlier| Key::Written(def.parent, def.name, discriminant(&def.kind), earlier);
        let count = module.trace.namesakes.entry(key(0)).or_default();
        *count += 1;
        Some(key(*count - 1))
    }

    /// Empties a definition and keeps its number, which modules that are about to be reset may hold.
    pub(super) fn vacate(&mut self, id: DefId) {
        if let Info::Data(data) = std::mem::replace(&mut self[id].info, Info::Failed) {
            self.remove_data(data.id, id);
        }
        let def = &mut self[id];
        (def.is_vacant, def.busy, def.body) = (true, false, None);
        def.children.clear();
    }

    /// Frees the numbers of those of these definitions that no new one has taken.
    pub(super) fn free_vacant(&mut self, mut defs: Vec<DefId>) {
        defs.retain(|&def| self.peek(def).is_vacant);
        let freed: rustc_hash::FxHashSet<DefId> = defs.into_iter().collect();
        let modules: rustc_hash::FxHashSet<ModuleId> =
            freed.iter().map(|&def| self.peek(def).module).collect();
        for module in modules {
            let module = &mut self[module];
            module.record.keys.retain(|_, def| !freed.contains(def));
            let is_freed = |def: DefId| freed.contains(&def);
            module.record.interface.retain(|fact, _| !fact.def().is_some_and(is_freed));
            module.shared.forget(is_freed);
        }
        if freed.iter().any(|&def| matches!(self.peek(def).kind, DefKind::Class | DefKind::Method))
        {
            for copies in self.existentials.values_mut() {
                copies.retain(|existential| !existential.defs().any(|def| freed.contains(&def)));
            }
        }
        freed.into_iter().for_each(|def| self.remove_def(def));
    }
}

impl Checker<'_> {
    /// Has a function that the compiler wrote freed when this compilation ends. Nothing that is
    /// kept may name it.
    pub fn for_this_compilation(&mut self, made: DefId) -> DefId {
        self.findings.scratch.push(made);
        made
    }

    /// Runs `work`, and gives the functions that it wrote for this compilation, which now last
    /// until they are passed to [`Self::for_this_compilation`] again.
    pub fn keeping_functions<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<DefId>) {
        let earlier = std::mem::take(&mut self.findings.scratch);
        let result = work(self);
        (result, std::mem::replace(&mut self.findings.scratch, earlier))
    }

    pub(crate) fn free_scratch_functions(&mut self) {
        let mut scratch = std::mem::take(&mut self.findings.scratch);
        scratch.retain(|&def| self.world.peek(def).module != ModuleId::LIBRARY);
        for &def in &scratch {
            self.world.vacate(def);
            let module = self.world.peek(def).module;
            self.world[module].reading.reads.remove(&def);
        }
        let mut modules = Vec::from_iter(scratch.iter().map(|&def| self.world.peek(def).module));
        modules.sort_unstable();
        modules.dedup();
        for module in modules {
            let mut defs = std::mem::take(&mut self.world[module].defs);
            defs.retain(|&def| !self.world.peek(def).is_vacant);
            self.world[module].defs = defs;
            let mut without = std::mem::take(&mut self.world[module].trace.without);
            without.retain(|&(def, _)| !self.world.peek(def).is_vacant);
            self.world[module].trace.without = without;
        }
        scratch.into_iter().for_each(|def| self.world.remove_def(def));
    }
}
