//! What is remembered of a module from one reading to the next.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_ir::{GlobalId, Ty};
use turmeric_syntax::Name;

use super::settle::Part;
use super::turns::Turn;
use crate::Compiler;
use crate::checker::Checker;
use crate::world::{DefId, ModuleId};

/// Why a script is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// It is being loaded, or something that it depends on has changed.
    Load,
    /// Its statements are to run again, and its state is to be kept.
    Reload,
    /// Its statements are to run again, and its definitions are to start afresh.
    Restart,
}

#[derive(Default)]
pub struct Editions {
    /// By the module's identity.
    histories: FxHashMap<Name, History>,
    /// Each type that a definition has been stored at, by its module's identity and its name.
    pub(crate) stored_types: FxHashMap<(Name, Name), Vec<Ty>>,
    /// The symbols that macros have generated, by the module's identity, the prefix and the count.
    /// A definition with such a name keeps its value, too.
    pub symbols: FxHashMap<(Name, Name, u32), Name>,
    pub(crate) ledger_type: Option<Ty>,
}

#[derive(Clone, Copy, Default)]
struct History {
    /// The hash of the text that was last compiled as a script.
    compiled: u64,
    /// How often its statements have been asked to run again though its text was the same.
    repeats: u32,
    /// The values of readings before this one are void.
    restart: u32,
}

/// What belongs to one reading of a module.
#[derive(Default)]
pub struct Reading {
    number: Option<u32>,
    /// Those of its guarded definitions, once code is generated for any.
    pub turns: Option<FxHashMap<DefId, Turn>>,
    /// The stored definitions that each of its functions names.
    pub(crate) reads: FxHashMap<DefId, Vec<DefId>>,
    /// The functions that have been written for its definitions.
    pub(crate) made: FxHashMap<(DefId, Part), DefId>,
    /// What each of its stand-ins stands for.
    pub(crate) stand_ins: FxHashMap<DefId, (DefId, Part)>,
    /// How many symbols macros have generated in it, by prefix.
    pub symbols: FxHashMap<Name, u32>,
    /// Those of the definitions, of any module, that its own are made of.
    pub(crate) fingerprints: FxHashMap<DefId, u64>,
    /// Its definitions, by the numbers that they are stored under.
    pub(crate) globals: FxHashMap<GlobalId, DefId>,
    /// Settles its inert definitions.
    pub preparation: Option<DefId>,
}

/// A compilation of a module as a script, from [`Compiler::begin_edition`].
pub struct Edition {
    identity: Option<Name>,
    before: History,
    after: History,
}

impl Edition {
    /// Whether the script's statements are to run again though its text may be the same.
    pub fn repeats(&self) -> bool {
        self.after.repeats != self.before.repeats
    }
}

impl Compiler {
    /// Notes that `text` is about to be compiled as a script. A new private one has no identity yet.
    pub fn begin_edition(
        &mut self,
        occasion: Occasion,
        identity: Option<Name>,
        text: &str,
    ) -> Edition {
        let before = identity.and_then(|known| self.world.editions.histories.get(&known).copied());
        let (before, compiled) = (before.unwrap_or_default(), FxBuildHasher.hash_one(text));
        let restarts = occasion == Occasion::Restart && identity.is_some();
        let repeats = restarts || occasion == Occasion::Reload && before.compiled == compiled;
        let after = History {
            compiled,
            repeats: before.repeats + u32::from(repeats),
            restart: if restarts { self.world.next_number() } else { before.restart },
        };
        self.world.editions.histories.extend(identity.map(|identity| (identity, after)));
        Edition { identity, before, after }
    }

    /// Keeps an edition under the identity that it compiled with, or with `None` takes it back.
    pub fn end_edition(&mut self, edition: Edition, compiled_as: Option<Name>) {
        let kept = compiled_as.zip(Some(edition.after));
        self.world.editions.histories.extend(kept.or(edition.identity.zip(Some(edition.before))));
    }
}

impl Checker<'_> {
    /// The number of this reading of a module. A later reading has a higher one.
    pub(super) fn reading(&mut self, module: ModuleId) -> i64 {
        let number = self.world[module].reading.number.unwrap_or_else(|| self.world.next_number());
        (*self.world[module].reading.number.insert(number)).into()
    }

    /// The first reading whose values count.
    pub(super) fn restart(&self, module: ModuleId) -> i64 {
        self.history(module).restart.into()
    }

    /// A positive number that changes whenever a module's statements have to run again.
    pub(super) fn edition(&self, module: ModuleId) -> i64 {
        let files = self.world[module].files.iter();
        let texts: Vec<&str> = files.map(|&file| &*self.world.files.get(file).text).collect();
        let identity = self.world[module].identity;
        positive(FxBuildHasher.hash_one((identity.as_str(), texts, self.history(module).repeats)))
    }

    /// Whether a module's text is newer than that of its script, which has then not prepared it.
    pub(crate) fn is_ahead_of_its_script(&self, module: ModuleId) -> bool {
        let Some(&file) = self.world.peek_module(module).files.first() else { return false };
        let text: &str = &self.world.files.get(file).text;
        let compiled = self.history(module).compiled;
        compiled != 0 && compiled != FxBuildHasher.hash_one(text)
    }

    fn history(&self, module: ModuleId) -> History {
        let found = self.world.editions.histories.get(&self.world.peek_module(module).identity);
        found.copied().unwrap_or_default()
    }
}

/// A hash as a number above every one that has a meaning of its own.
pub(super) fn positive(hash: u64) -> i64 {
    (hash >> 2 | 1 << 62) as i64
}
