//! Records what each module has learnt of the others.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::{FxBuildHasher, FxHashSet};
use turmeric_syntax::Name;

use super::Quality;
use crate::checker::Checker;
use crate::world::{DefId, ModuleId, Namespace, World};

/// One thing that can be learnt of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// Anything at all. It changes with each reading.
    Whole,
    /// Its name, its imports, the heads of its instances, and what the platform makes of it.
    Outline,
    /// What a name means in it, if anything, and whether others may use that.
    Name(Name),
    /// All of a definition but the body of a function.
    Def(DefId),
    Body(DefId),
    Reaches(DefId, Quality),
    /// One of the platform's own: see [`crate::platform::Platform::hash_fact`].
    Platform(Name),
}

impl Fact {
    pub(super) fn def(self) -> Option<DefId> {
        match self {
            Self::Def(def) | Self::Body(def) | Self::Reaches(def, _) => Some(def),
            Self::Whole | Self::Outline | Self::Name(_) | Self::Platform(_) => None,
        }
    }
}

/// A reader, and the fact of another module that it has read.
type Read = (ModuleId, ModuleId, Fact);

/// A fact in a module's interface.
#[derive(Default)]
pub(crate) struct Shown {
    pub(super) hash: u64,
    pub(super) readers: FxHashSet<ModuleId>,
}

/// Reads that are not yet part of any interface.
#[derive(Default)]
pub(super) struct Log {
    reads: Vec<Read>,
    /// The latest read with each of some hashes. Nearly all reads are repeats.
    recent: Vec<Option<Read>>,
}

const RECENT: usize = 256;

impl World {
    /// The module whose results are being worked out.
    pub fn reader(&self) -> ModuleId {
        self.database.reader
    }

    /// Gives the last one.
    pub(crate) fn replace_reader(&mut self, module: ModuleId) -> ModuleId {
        std::mem::replace(&mut self.database.reader, module)
    }

    /// Notes that the reader's results rest on a fact of a module.
    #[inline]
    pub fn note(&self, module: ModuleId, fact: Fact) {
        let reader = self.database.reader;
        if module != reader && module != ModuleId::LIBRARY && reader != ModuleId::LIBRARY {
            self.log((reader, module, if self.database.is_frozen { Fact::Whole } else { fact }));
        }
    }

    #[inline(never)]
    fn log(&self, (reader, module, fact): Read) {
        let log = &mut *self.database.log.borrow_mut();
        if log.recent.is_empty() {
            log.recent.resize(RECENT, None);
        }
        let recent = &mut log.recent
            [FxBuildHasher.hash_one((reader, module, fact)) as u32 as usize % RECENT];
        if recent.replace((reader, module, fact)) != Some((reader, module, fact)) {
            let is_passing = fact.def().is_some_and(|def| !self.peek(def).is_lasting());
            log.reads.push((reader, module, if is_passing { Fact::Whole } else { fact }));
        }
    }

    /// What a name means in a module's own scope.
    #[inline]
    pub fn find(&self, module: ModuleId, namespace: Namespace, name: Name) -> Option<DefId> {
        self.note(module, Fact::Name(name));
        self[module].scope.get(namespace, name)
    }

    /// The modules of which this one has read anything.
    pub fn providers(&self, module: ModuleId) -> Vec<ModuleId> {
        let mut found = Vec::from_iter(self.peek_module(module).trace.reads.iter().map(|it| it.0));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A flag that is raised once code made from the module as it is now should be made again.
    pub fn outdated_flag(&self, module: ModuleId) -> Arc<AtomicBool> {
        self.peek_module(module).trace.is_outdated.clone()
    }
}

impl Checker<'_> {
    /// Runs `work` with another module as the reader.
    pub fn reading_as<T>(&mut self, module: ModuleId, work: impl FnOnce(&mut Self) -> T) -> T {
        let reader = self.world.replace_reader(module);
        let result = work(self);
        self.world.replace_reader(reader);
        result
    }

    /// Makes the reads so far part of the interfaces that they were made of. No definition may be
    /// half checked.
    pub fn record_reads(&mut self) {
        // Hashing a fact may read more.
        loop {
            let (mut log, mut last) = (self.world.database.log.take().reads, None);
            if log.is_empty() {
                return;
            }
            log.sort_by_key(|&(reader, module, _)| (reader, module));
            for (reader, module, fact) in log {
                let [own, read] = [reader, module].map(|it| &self.world.peek_module(it).record);
                // It has only been standing in a private module's body while it worked.
                if own.is_published && !read.is_published {
                    continue;
                }
                let is_kept = own.is_kept && !self.world.database.is_frozen;
                let is_new = self.world[reader].trace.reads.insert((module, fact));
                if last.replace((reader, module)) != Some((reader, module)) {
                    self.world.borrow_files(reader, module);
                }
                if is_new && is_kept {
                    self.shown(module, fact).readers.insert(reader);
                }
            }
        }
    }

    /// A fact in a module's interface, which gains it if need be.
    pub(super) fn shown(&mut self, module: ModuleId, fact: Fact) -> &mut Shown {
        if !self.world.peek_module(module).record.interface.contains_key(&fact) {
            let hash = self.within(module, |ck| ck.hash_of(module, fact));
            self.world[module].record.interface.insert(fact, Shown { hash, ..Shown::default() });
        }
        self.world[module].record.interface.entry(fact).or_default()
    }
}
