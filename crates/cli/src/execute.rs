//! Runs compiled code, with or without the JIT.

use std::sync::Arc;

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_jit::Jit;
use turmeric_runtime::backend::Backend;
use turmeric_runtime::{Error, Runtime, Stop};

/// What a process exits with after a panic or a run-time error: that of an abort.
pub const PANIC_STATUS: u8 = 134;

/// The JIT that `TURMERIC_JIT` asks for. `eager`, which compiles every function, is for testing it.
pub fn jit_from_environment() -> Option<Arc<Jit>> {
    let is_eager = std::env::var_os("TURMERIC_JIT").is_some_and(|value| value == "eager");
    turmeric_jit::is_allowed().then(if is_eager { Jit::eager } else { Jit::in_background })
}

pub fn runtime(jit: Option<Arc<Jit>>) -> Runtime {
    let runtime = Runtime::new();
    runtime.set_backend(jit.map(|jit| jit as Arc<dyn Backend>));
    runtime
}

/// Calls a unit's entry, which gives an exit status.
pub fn run(runtime: &Runtime, unit: Unit, entry: FunctionId) -> Result<i64, Box<Error>> {
    let program = runtime.link(unit).map_err(|fault| Error::new(fault.to_string()))?;
    match program.function(entry).run() {
        Ok(values) => Ok(values.get().map_err(Error::new)?),
        Err(Stop::Failed(error)) => Err(error),
        Err(Stop::Suspended(task)) => {
            task.cancel();
            Err(Error::new("the program awaits something that nothing is left to finish").into())
        }
    }
}
