//! The process's one runtime: starting it, linking code, the work between frames, and its end.

#[cfg(feature = "jit")]
mod back_end;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use turmeric_bytecode::{SharedUnit, Unit};
use turmeric_godot_ffi::language;
use turmeric_runtime::{Function, Program, Runtime};

use crate::console::{self, EngineConsole};
use crate::context::{self, Context, has_shut_down};
use crate::crossing::{self, remembered};
use crate::exports::loan;
use crate::hooks::{Embedder, Hooks};
use crate::named::Holds;
use crate::operations::{self, Engine};
use crate::process::PROCESS;
use crate::script::imports::{Import, SharedFile};
use crate::{calling, debugging, heap, instances, sandbox, settings};

/// Each part is made when the first unit needs it, so a project with no script pays for neither.
struct Machine {
    runtime: OnceLock<Runtime>,
    shared_files: Mutex<BTreeMap<String, Arc<SharedFile>>>,
    #[cfg(feature = "jit")]
    back_end: back_end::BackEnd,
}

static MACHINE: Machine = Machine {
    runtime: OnceLock::new(),
    shared_files: Mutex::new(BTreeMap::new()),
    #[cfg(feature = "jit")]
    back_end: back_end::BackEnd::new(),
};

/// Call it on the main thread, before any script is loaded.
pub fn start(embedder: &'static dyn Embedder) {
    PROCESS.hooks.get_or_init(|| Hooks {
        embedder,
        is_of_class: instances::is_of_class,
        evaluate_defaults: sandbox::evaluate,
    });
    Context::get().mark_as_main();
    heap::text::start();
    settings::declare();
}

fn runtime() -> &'static Runtime {
    MACHINE.runtime.get_or_init(|| {
        turmeric_runtime::set_console(Some(Arc::new(EngineConsole)));
        Runtime::with_host(Arc::new(Engine))
    })
}

pub fn link(unit: impl Into<Arc<Unit>>) -> Result<Program, String> {
    let unit = unit.into();
    debugging::note_unit(&unit);
    let runtime = runtime();
    #[cfg(feature = "jit")]
    runtime.set_backend(MACHINE.back_end.choose());
    match calling::warm::take(&unit).filter(|program| runtime.is_current(program)) {
        Some(program) => Ok(program),
        None => runtime.link(unit).map_err(|error| error.to_string()),
    }
}

/// How many entry points have been compiled to native code since the process began.
pub fn native_entries() -> usize {
    #[cfg(feature = "jit")]
    return MACHINE.back_end.compiled();
    #[cfg(not(feature = "jit"))]
    0
}

/// A shared unit that has been linked.
pub struct Provided {
    file: Arc<SharedFile>,
    refresh: Option<Function>,
    _replaced: Holds,
}

impl Provided {
    /// Gives the file's new definitions that have no guard their values, and puts its functions to use.
    pub fn prepare(&self) {
        self.file.prepare();
    }

    /// Brings the file's other definitions up to date, if its top level has run before.
    pub fn refresh(self) {
        self.refresh.iter().for_each(|function| _ = calling::run(function, None));
    }
}

/// Links a file's shared unit in place of its last. This runs no script.
pub fn provide(shared: SharedUnit) -> Result<Provided, String> {
    let program = link(shared.unit)?;
    let functions = shared.provided.into_iter().map(|(number, id)| (number, program.function(id)));
    let functions = functions.collect();
    let [preparation, refresh] =
        [shared.preparation, shared.refresh].map(|id| id.map(|id| program.function(id)));
    let file = shared_file(&shared.file);
    let replaced = file.replace(program, preparation, functions);
    Ok(Provided { file, refresh, _replaced: replaced })
}

/// A script's use of a file's shared unit, whichever that is at any time.
pub fn import(path: &str) -> Import {
    Import::new(shared_file(path))
}

fn shared_file(path: &str) -> Arc<SharedFile> {
    let new = || Arc::new(SharedFile::new(runtime()));
    MACHINE.shared_files.lock().entry(path.to_owned()).or_insert_with(new).clone()
}

/// The work between frames.
pub fn frame() {
    if MACHINE.runtime.get().is_some() {
        operations::cancel_abandoned_waits();
        instances::settle_loans();
        instances::run_reviews();
        instances::report_unfit_values();
        turmeric_runtime::report_lost_writes();
        turmeric_runtime::release_replaced_values();
        remembered::sweep();
        context::drop_retired();
        console::flush();
    }
    heap::check_packed_copies();
    debugging::frame();
}

/// Lets go of every engine value that scripts hold outside their instances.
pub fn shut_down() {
    if let Some(runtime) = MACHINE.runtime.get()
        && !has_shut_down()
    {
        // The objects that these free still hear of it.
        operations::cancel_abandoned_waits();
        turmeric_runtime::report_lost_writes();
        turmeric_runtime::stop_watching_writes();
        turmeric_runtime::release_replaced_values();
        remembered::forget_all();
        runtime.clear_globals();
        context::note_shut_down();
        operations::cancel_abandoned_waits();
        console::flush();
        runtime.withdraw_all();
        drop(std::mem::take(&mut *MACHINE.shared_files.lock()));
    }
    context::note_shut_down();
    calling::warm::forget_all();
    crossing::stop();
    heap::release_kept();
    context::drop_retired();
    #[cfg(feature = "jit")]
    MACHINE.back_end.stop();
}

/// Ends the language, once the engine has let go of its scripts.
pub fn stop() {
    // An extension that is unloaded early gets no `_finish`.
    shut_down();
    language::unregister();
    operations::stop();
    turmeric_runtime::companions::release_literals();
    instances::stop();
    loan::stop();
}
