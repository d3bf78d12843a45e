//! The process's one runtime: starting it, linking code, the work between frames, and its end.

#[cfg(feature = "jit")]
mod back_end;

use std::sync::{Arc, OnceLock};

use turmeric_bytecode::Unit;
use turmeric_godot_ffi::language;
use turmeric_runtime::{Program, Runtime};

use crate::console::{self, EngineConsole};
use crate::context::{self, Context, has_shut_down};
use crate::crossing::{self, remembered};
use crate::exports::loan;
use crate::hooks::{Embedder, Hooks};
use crate::operations::{self, Engine};
use crate::process::PROCESS;
use crate::{debugging, heap, instances, sandbox, settings};

/// Each part is made when the first unit needs it, so a project with no script pays for neither.
struct Machine {
    runtime: OnceLock<Runtime>,
    #[cfg(feature = "jit")]
    back_end: back_end::BackEnd,
}

static MACHINE: Machine = Machine {
    runtime: OnceLock::new(),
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
    settings::declare();
}

pub fn link(unit: Unit) -> Result<Program, String> {
    debugging::note_unit(&unit);
    let runtime = MACHINE.runtime.get_or_init(|| {
        turmeric_runtime::set_console(Some(Arc::new(EngineConsole)));
        Runtime::with_host(Arc::new(Engine))
    });
    #[cfg(feature = "jit")]
    runtime.set_backend(MACHINE.back_end.choose());
    runtime.link(unit).map_err(|error| error.to_string())
}

/// The work between frames.
pub fn frame() {
    if MACHINE.runtime.get().is_some() {
        operations::cancel_abandoned_waits();
        instances::settle_loans();
        instances::run_reviews();
        instances::report_unfit_values();
        turmeric_runtime::report_lost_writes();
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
        remembered::forget_all();
        runtime.clear_globals();
        context::note_shut_down();
        operations::cancel_abandoned_waits();
        console::flush();
    }
    context::note_shut_down();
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
    instances::stop();
    loan::stop();
}
