//! Brings modules up to date with their files, and resets those that read what has changed.
//!
//! A compilation looks at the files that its module has read anything of, and at all that it
//! imports or extends. It does not look at the rest of the project, whose changes are found when
//! those files are compiled or named in their turn, or when the caller says that they have changed.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_syntax::Name;

use super::Fact;
use super::reads::Shown;
use crate::checker::Checker;
use crate::world::{DefId, Module, ModuleId, Stage, World};

/// A module that has been reset, with the interface that it had.
type Former = (ModuleId, FxHashMap<Fact, Shown>);

impl World {
    /// Has the next compilation look at a file, whatever it needs itself.
    pub(crate) fn suspect(&mut self, path: Name) {
        self.database.suspects.push(path);
    }

    /// Whether this is the text that the module at a path was read from.
    pub fn is_published_text(&self, path: Name, text: &str) -> Option<bool> {
        let own = *self.peek_module(*self.published.get(&path)?).files.first()?;
        Some(*self.files.get(own).text == *text)
    }
}

impl Checker<'_> {
    /// The checked module that other files mean by a path, now that this is its text. With
    /// `afresh` it is read again in any case.
    pub fn published_module(&mut self, path: Name, text: &str, afresh: bool) -> ModuleId {
        self.assume_text(path, text);
        if self.world.database.is_frozen {
            let module = self.module_at(&path, None).expect("its text has been given");
            self.check_closure(module);
            self.record_reads();
            return module;
        }
        let mut changed = self.world.readers(path);
        changed.retain(|&module| self.has_changed(module));
        // Some errors depend on the order of checking, and all suggest names that may have come since.
        let is_due = |id: &ModuleId| afresh || self.world.peek_module(*id).trace.has_been_refused;
        changed.extend(self.world.published.get(&path).copied().filter(is_due));
        self.renew(changed);
        loop {
            let module = self.module_at(&path, None).expect("its text has been given");
            self.check_closure(module);
            if !self.verify(module) {
                return module;
            }
        }
    }

    /// A module for this text alone, which no other can name. `check` checks as much as is wanted.
    pub fn private_module(
        &mut self,
        names: (Name, Name),
        text: &str,
        check: impl FnMut(&mut Self, ModuleId),
    ) -> ModuleId {
        self.private_module_after(names, text, |_, _| {}, check)
    }

    /// The same, with `begin` called before the text is read.
    pub(crate) fn private_module_after(
        &mut self,
        (identity, path): (Name, Name),
        text: &str,
        mut begin: impl FnMut(&mut Self, ModuleId),
        mut check: impl FnMut(&mut Self, ModuleId),
    ) -> ModuleId {
        loop {
            let module = self.world.add_module(Module::new(identity, path));
            begin(self, module);
            self.declare_module(module, text);
            check(self, module);
            let mut outdated = self.outdated_around(module);
            if outdated.is_empty() {
                return module;
            }
            outdated.push(module);
            self.renew(outdated);
        }
    }

    /// Runs `work` on a checked module for a text, and leaves what others mean by its path as it is.
    pub fn with_checked_text<T>(
        &mut self,
        path: Name,
        text: &str,
        work: impl FnOnce(&mut Self, ModuleId) -> T,
    ) -> T {
        let is_published = self.world.is_published_text(path, text).unwrap_or(true)
            && self.text_at(path).is_ok_and(|found| *found == *text);
        let module = match is_published {
            true => self.published_module(path, text, false),
            false => self.private_module((path, path), text, Self::check_closure),
        };
        let result = work(self, module);
        match is_published {
            true => self.world.note_refused(module),
            false => self.forget(module),
        }
        result
    }

    /// Keeps a private module until its [flag](World::outdated_flag) is raised.
    pub fn keep(&mut self, module: ModuleId) {
        self.record_for_good(module);
        self.world.database.private.push(module);
    }

    /// Drops the kept module with this identity, and those whose flags have no holder.
    pub fn forget_kept(&mut self, identity: Name) {
        let mut unwanted = self.world.database.private.clone();
        unwanted.retain(|&id| {
            let module = self.world.peek_module(id);
            module.identity == identity || Arc::strong_count(&module.trace.is_outdated) == 1
        });
        self.renew(unwanted);
    }

    /// Has a private module dropped when something that it has read changes, and not before.
    pub(crate) fn record_for_good(&mut self, module: ModuleId) {
        self.record_reads();
        self.world[module].record.is_kept = true;
        for (provider, fact) in self.world.peek_module(module).trace.reads.clone() {
            self.shown(provider, fact).readers.insert(module);
        }
    }

    /// Drops a module that is not published.
    pub fn forget(&mut self, module: ModuleId) {
        self.renew(vec![module]);
    }

    /// Looks at the files that the caller has said to have changed.
    pub(crate) fn catch_up(&mut self) {
        let suspects = std::mem::take(&mut self.world.database.suspects);
        let mut changed = Vec::from_iter(suspects.iter().flat_map(|&it| self.world.readers(it)));
        changed.retain(|&module| self.has_changed(module));
        self.renew(changed);
    }

    /// Asks again all that has been asked about the project, and updates the modules that asked.
    pub(crate) fn review_answers(&mut self) {
        let all = Vec::from_iter(self.world.module_ids());
        let outdated = self.platform.outdated(self, &all);
        self.renew(outdated);
    }

    /// Updates what a module rests on. True if anything had changed.
    fn verify(&mut self, module: ModuleId) -> bool {
        let outdated = self.outdated_around(module);
        let has_changed = !outdated.is_empty();
        self.renew(outdated);
        has_changed
    }

    fn outdated_around(&mut self, module: ModuleId) -> Vec<ModuleId> {
        self.record_reads();
        if self.world.database.is_frozen {
            return vec![];
        }
        let mut near = self.world.closure(module);
        near.extend(self.world.providers(module));
        near.sort_unstable();
        near.dedup();
        let mut outdated = self.platform.outdated(self, &near);
        outdated.extend(near.into_iter().filter(|&near| self.has_changed(near)));
        if std::mem::take(&mut self.world.database.has_reshaped_type) && !self.has_reset_all {
            self.has_reset_all = true;
            outdated.extend(self.world.published.values());
        }
        outdated
    }

    /// Reads these modules again, and in turn each that has read a fact which comes out different.
    /// A private module is dropped instead.
    fn renew(&mut self, mut round: Vec<ModuleId>) {
        let (mut done, mut vacated) = (FxHashSet::default(), vec![]);
        while !round.is_empty() {
            self.record_reads();
            // In a cycle, modules may have learnt from each other's old results.
            if round.iter().any(|module| done.contains(module)) {
                round.extend(&done);
            }
            let modules = self.with_whole_readers(round);
            done.extend(&modules);
            let formers = self.read_again(&modules, &mut vacated);
            round = self.readers_of_changes(formers);
        }
        self.record_reads();
        self.findings.scratch.retain(|&def| !self.world.peek(def).is_vacant);
        self.world.free_vacant(vacated);
        for module in done {
            if !self.world.peek_module(module).record.is_published {
                self.world.database.private.retain(|&kept| kept != module);
                self.world.database.faulty.remove(&module);
                self.world.remove_module(module);
            }
        }
    }

    fn with_whole_readers(&self, mut pending: Vec<ModuleId>) -> Vec<ModuleId> {
        let mut found = FxHashSet::default();
        while let Some(module) = pending.pop() {
            if found.insert(module) {
                let whole = self.world.peek_module(module).record.interface.get(&Fact::Whole);
                pending.extend(whole.iter().flat_map(|shown| &shown.readers));
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }

    fn read_again(&mut self, modules: &[ModuleId], vacated: &mut Vec<DefId>) -> Vec<Former> {
        let mut texts = vec![];
        for &module in modules {
            if self.world.peek_module(module).record.is_published {
                texts.extend(self.world.former_texts(module).into_iter().map(|it| (module, it)));
            }
            for (provider, fact) in std::mem::take(&mut self.world[module].trace.reads) {
                if let Some(shown) = self.world.interface_mut(provider, fact) {
                    shown.readers.remove(&module);
                }
            }
        }
        let formers = modules.iter().map(|&module| (module, self.reset(module, vacated))).collect();
        for &module in modules {
            if self.world.peek_module(module).record.is_published {
                // If its file is gone, its readers find that out for themselves.
                let _ = self.module_at(&self.world.peek_module(module).path.clone(), None);
            }
        }
        texts.into_iter().for_each(|(module, text)| self.world.follow_text(module, text));
        formers
    }

    /// Ends a reading of a module, and gives its interface.
    fn reset(&mut self, id: ModuleId, vacated: &mut Vec<DefId>) -> FxHashMap<Fact, Shown> {
        self.platform.module_forgotten(self, id);
        self.budget.forget(id);
        self.findings.with.clear();
        self.plan = Default::default();
        self.world.database.faulty.remove(&id);
        self.world.release_files(id);
        self.world.unlist_instances(id);
        let fresh =
            Module::new(self.world.peek_module(id).identity, self.world.peek_module(id).path);
        let mut old = std::mem::replace(&mut self.world[id], fresh);
        old.trace.is_outdated.store(true, Ordering::Release);
        old.defs.iter().for_each(|&def| self.world.vacate(def));
        vacated.append(&mut old.defs);
        let interface = std::mem::take(&mut old.record.interface);
        let module = &mut self.world[id];
        (module.record, module.shared, module.root) = (old.record, old.shared, old.root);
        module.stage = Stage::Unread;
        self.world.outdate_shared_unit(id);
        interface
    }

    fn readers_of_changes(&mut self, formers: Vec<Former>) -> Vec<ModuleId> {
        let mut facts = vec![];
        for (module, interface) in formers {
            let read = interface.into_iter().filter(|(_, shown)| !shown.readers.is_empty());
            facts.extend(read.map(|(fact, shown)| (module, fact, shown)));
        }
        // What follows calls into other modules goes last, when all that it may meet is back.
        facts.sort_by_key(|&(_, fact, _)| match fact {
            Fact::Reaches(..) => 3,
            Fact::Body(_) => 2,
            Fact::Def(def) => u8::from(self.world.peek(def).role.is_some()),
            _ => 0,
        });
        let mut readers = vec![];
        for (module, fact, old) in facts {
            let new = self.shown(module, fact);
            if new.hash != old.hash {
                readers.extend(&old.readers);
            }
            new.readers = old.readers;
        }
        readers
    }
}

impl World {
    fn interface_mut(&mut self, module: ModuleId, fact: Fact) -> Option<&mut Shown> {
        self.module_mut(module)?.record.interface.get_mut(&fact)
    }
}
