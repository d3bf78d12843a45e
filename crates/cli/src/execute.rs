//! Runs compiled code, with or without the JIT.

use turmeric_bytecode::{FunctionId, Unit};
use turmeric_runtime::{Error, Runtime, Stop};

/// What a process exits with after a panic or a run-time error: that of an abort.
pub const PANIC_STATUS: u8 = 134;

/// A runtime with the JIT that `TURMERIC_JIT` asks for.
#[cfg(feature = "commands")]
pub fn runtime() -> Runtime {
    let runtime = Runtime::new();
    runtime.set_backend(turmeric_jit::Jit::from_environment().map(|jit| jit as _));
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
