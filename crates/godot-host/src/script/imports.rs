//! The shared units of files, as the scripts that import those files see them.
//!
//! Such a file need not be loaded as a script. Each importer therefore prepares it, and keeps
//! loaded what its code names.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_bytecode::Extern;
use turmeric_runtime::{Function, Program, Runtime};

use crate::calling;
use crate::named::Holds;

/// One file's latest shared unit.
pub struct SharedFile {
    runtime: &'static Runtime,
    latest: Mutex<Latest>,
}

#[derive(Default)]
struct Latest {
    program: Option<Program>,
    preparation: Option<Function>,
    /// The functions of this unit and of earlier ones that can still be called.
    provided: Vec<Extern>,
    /// Its functions that have yet to take the place of earlier ones.
    waiting: Vec<(u32, Function)>,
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
    pub(crate) fn new(runtime: &'static Runtime) -> Self {
        Self { runtime, latest: Mutex::default() }
    }

    /// Takes up a new unit. Its new functions can be called at once, since nothing that is running
    /// names them. Those that replace others wait for [`Self::prepare`]. Dropping the result can
    /// run scripts.
    pub(crate) fn replace(
        &self,
        program: Program,
        preparation: Option<Function>,
        functions: Vec<(u32, Function)>,
    ) -> Holds {
        let key = |(number, function): &(u32, Function)| Extern {
            number: *number,
            signature: function.signature().clone(),
        };
        let (mut latest, current) =
            (self.latest.lock(), FxHashSet::from_iter(functions.iter().map(key)));
        latest
            .provided
            .retain(|old| !current.contains(old) && !self.runtime.withdraw_if_unused(old));
        latest.provided.extend(current);
        let (replacing, new): (_, Vec<_>) =
            functions.into_iter().partition(|function| self.runtime.is_provided(&key(function)));
        new.into_iter().for_each(|(number, function)| self.runtime.provide(number, function));
        (latest.program, latest.preparation, latest.waiting) =
            (Some(program), preparation, replacing);
        latest.renew_holds()
    }

    /// Gives the definitions that have no guard their values, and then lets running code reach the
    /// latest unit. False if that fails.
    pub(crate) fn prepare(&self) -> bool {
        let (program, preparation) = {
            let latest = self.latest.lock();
            (latest.program.clone(), latest.preparation.clone())
        };
        let has_gone_well = preparation.is_none_or(|function| calling::run(&function, None));
        let mut latest = self.latest.lock();
        // Another thread may have brought a later one, which it prepares itself.
        if latest.program.as_deref().map(std::ptr::from_ref)
            == program.as_deref().map(std::ptr::from_ref)
        {
            latest.waiting.drain(..).for_each(|(number, it)| self.runtime.provide(number, it));
        }
        has_gone_well
    }
}

/// One script's use of a file.
pub struct Import(Arc<SharedFile>);

impl Import {
    pub(crate) fn new(file: Arc<SharedFile>) -> Self {
        let mut latest = file.latest.lock();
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
        let mut latest = self.0.latest.lock();
        latest.importers -= 1;
        let ended = (latest.importers == 0).then(|| latest.renew_holds());
        // Freeing a resource can run scripts, so the lock goes first.
        drop((latest, ended));
    }
}
