//! The shared units of files, as the scripts that import those files see them.
//!
//! Such a file need not be loaded as a script. Each importer therefore prepares it, and keeps
//! loaded what its code names.

use std::sync::Arc;

use parking_lot::Mutex;
use turmeric_bytecode::Extern;
use turmeric_runtime::{Function, Program};

use crate::calling;
use crate::named::Holds;

/// One file's latest shared unit.
#[derive(Default)]
pub struct SharedFile(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    program: Option<Program>,
    preparation: Option<Function>,
    /// The functions of this unit and of earlier ones that can still be called.
    provided: Vec<Extern>,
    importers: usize,
    holds: Holds,
}

impl Latest {
    /// Gives the holds that it had. Dropping those can run scripts.
    fn renew_holds(&mut self) -> Holds {
        let held = self.program.as_ref().filter(|_| self.importers > 0);
        let holds = held.map(|program| Holds::new(program.unit(), "")).unwrap_or_default();
        std::mem::replace(&mut self.holds, holds)
    }
}

impl SharedFile {
    /// Takes up a new unit. `withdraw` is offered each function that only earlier ones have, and
    /// says whether it is gone. Dropping the result can run scripts.
    pub(crate) fn replace(
        &self,
        (program, preparation): (Program, Option<Function>),
        provided: Vec<Extern>,
        withdraw: impl Fn(&Extern) -> bool,
    ) -> Holds {
        let mut latest = self.0.lock();
        let current = rustc_hash::FxHashSet::from_iter(&provided);
        latest.provided.retain(|old| !current.contains(old) && !withdraw(old));
        latest.provided.extend(provided);
        (latest.program, latest.preparation) = (Some(program), preparation);
        latest.renew_holds()
    }

    /// Gives the definitions that have no guard their values. False if that fails.
    pub(crate) fn prepare(&self) -> bool {
        let preparation = self.0.lock().preparation.clone();
        preparation.is_none_or(|function| calling::run(&function, None))
    }
}

/// One script's use of a file.
pub struct Import(Arc<SharedFile>);

impl Import {
    pub(crate) fn new(file: Arc<SharedFile>) -> Self {
        let mut latest = file.0.lock();
        latest.importers += 1;
        let none = (latest.importers == 1).then(|| latest.renew_holds());
        drop((latest, none));
        Self(file)
    }

    pub(super) fn prepare(&self) -> bool {
        self.0.prepare()
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        let mut latest = self.0.0.lock();
        latest.importers -= 1;
        let ended = (latest.importers == 0).then(|| latest.renew_holds());
        // Freeing a resource can run scripts, so the lock goes first.
        drop((latest, ended));
    }
}
