//! The process's one runtime: linking code, entering it from the engine, and shutting it down.

#[cfg(feature = "jit")]
mod back_end;
mod console;
mod context;
mod entry;
mod task;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_engine_api::ScriptClass;
use turmeric_godot_ffi::object::Live;
use turmeric_runtime::{Class, Function, Program, Runtime};

use crate::host;
use crate::values::{self, State};

pub use console::{report_at, stack};
pub use context::{
    Context, as_instance, caller_takes_parcels, current_instance, entered_owners, keep_if_running,
    retire, review_on_leaving, taking_parcels,
};
pub use entry::{Callee, Signature, get, set};
pub use turmeric_runtime::StackFrame as Frame;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static HAS_SHUT_DOWN: AtomicBool = AtomicBool::new(false);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    turmeric_runtime::set_console(Some(Arc::new(console::EngineConsole)));
    HAS_STARTED.store(true, Ordering::Release);
    Runtime::with_host(Arc::new(host::Engine))
});

/// The message of a script error. It is one pointer, so that success is cheap to return.
#[derive(Debug)]
#[allow(clippy::box_collection)]
pub struct Fault(Box<String>);

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(message.into()))
    }

    pub fn into_message(self) -> String {
        *self.0
    }
}

pub fn link(unit: Unit) -> Result<Program, String> {
    crate::debugger::note_unit(&unit);
    #[cfg(feature = "jit")]
    RUNTIME.set_backend(back_end::choose());
    RUNTIME.link(unit).map_err(|error| error.to_string())
}

/// A script's linked unit.
pub struct Code {
    /// By the numbers that the script's class gives them.
    functions: Vec<Function>,
    class: Class,
}

impl Code {
    pub fn link(unit: Unit, roots: &[FunctionId], class: &ScriptClass) -> Result<Self, String> {
        let program = link(unit)?;
        let functions: Vec<Function> = roots.iter().map(|&root| program.function(root)).collect();
        let methods =
            class.method_slots.iter().map(|slot| slot.map(|root| functions[root].clone()));
        Ok(Self { class: Class::new(class.field_slots.clone(), methods.collect()), functions })
    }

    #[inline(always)]
    pub fn function(&self, index: usize) -> &Function {
        &self.functions[index]
    }

    /// Runs a function that takes at most an instance. False if it fails, which has been reported.
    pub fn run(&self, index: usize, instance: Option<&State>) -> bool {
        entry::run(self.function(index), instance)
    }

    pub fn new_state(&self, owner: Live) -> State {
        State::new(&self.class, owner.pointer().cast())
    }

    pub fn adopt(&self, state: &State) {
        state.set_class(&self.class);
    }
}

/// Whether the language has finished. Scripts and instances may outlive that, but run no more.
#[inline(always)]
pub fn has_shut_down() -> bool {
    HAS_SHUT_DOWN.load(Ordering::Relaxed)
}

/// The work between frames.
pub fn frame() {
    if HAS_STARTED.load(Ordering::Acquire) {
        host::cancel_abandoned_waits();
        crate::script::settle_loans();
        crate::script::run_reviews();
        crate::script::report_unfit_values();
        turmeric_runtime::report_lost_writes();
        crate::crossing::remembered::sweep();
        context::drop_retired();
        console::flush();
    }
}

/// Lets go of every engine value that scripts hold outside their instances.
pub fn shut_down() {
    if HAS_STARTED.load(Ordering::Acquire) && !has_shut_down() {
        // The objects that these free still hear of it.
        host::cancel_abandoned_waits();
        turmeric_runtime::report_lost_writes();
        turmeric_runtime::stop_watching_writes();
        crate::crossing::remembered::forget_all();
        RUNTIME.clear_globals();
        HAS_SHUT_DOWN.store(true, Ordering::SeqCst);
        host::cancel_abandoned_waits();
        console::flush();
    }
    HAS_SHUT_DOWN.store(true, Ordering::SeqCst);
    crate::crossing::stop();
    values::release_kept();
    context::drop_retired();
    #[cfg(feature = "jit")]
    back_end::stop();
}
