//! Compiles hot bytecode to native code through Cranelift.
//!
//! Give a [`Jit`] to a runtime, and the units that it links from then on are compiled function by
//! function as they get hot. Until then, and wherever native code cannot be had, the interpreter
//! runs them.
//!
//! ```
//! use turmeric_jit::Jit;
//!
//! let runtime = turmeric_runtime::Runtime::new();
//! let jit = Jit::in_background();
//! runtime.set_backend(Some(jit.clone()));
//! // Link and run, and before the process ends or this library is unloaded:
//! jit.stop();
//! ```

mod convention;
mod loops;
mod native_code;
mod permission;
mod translate;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use turmeric_bytecode::Pc;
use turmeric_runtime::Function;
use turmeric_runtime::backend::{Backend, Code};

use convention::Start;
use native_code::{NativeCode, Refusal};
use worker::Worker;

/// The calls and loop passes that make a function hot. Interpreting them takes a small part of
/// the time that compiling does, but compiling holds nothing up.
const HOT_THRESHOLD: u32 = 1000;

pub struct Jit {
    /// None if functions are compiled by the thread that calls them.
    worker: Option<Worker>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    compiled: AtomicUsize,
    faults: AtomicUsize,
}

impl Jit {
    /// The JIT that the system allows and `TURMERIC_JIT` asks for: none for `0`, and for `eager` one
    /// that compiles each function at its first call, so that tests reach native code.
    pub fn from_environment() -> Option<Arc<Self>> {
        match std::env::var("TURMERIC_JIT").as_deref() {
            Ok("0") => None,
            _ if !permission::is_granted() => None,
            Ok("eager") => Some(Self::eager()),
            _ => Some(Self::in_background()),
        }
    }

    /// Compiles what is hot on a thread of its own, which starts when there is first work for it.
    pub fn in_background() -> Arc<Self> {
        Arc::new(Self { worker: Some(Worker::default()), counts: Arc::default() })
    }

    /// Compiles every function before its first call, for tests.
    pub fn eager() -> Arc<Self> {
        Arc::new(Self { worker: None, counts: Arc::default() })
    }

    /// Ends the thread, once it is through with the function at hand, and compiles no more. Code
    /// that has been compiled stays usable.
    pub fn stop(&self) {
        if let Some(worker) = &self.worker {
            worker.stop();
        }
    }

    /// How many entry points have been compiled: the starts of functions, and loop headers.
    pub fn compiled(&self) -> usize {
        self.counts.compiled.load(Relaxed)
    }

    /// How many entry points were left to the interpreter through a fault of this crate's own.
    pub fn faults(&self) -> usize {
        self.counts.faults.load(Relaxed)
    }
}

impl Backend for Jit {
    fn threshold(&self) -> u32 {
        if self.worker.is_some() { HOT_THRESHOLD } else { 0 }
    }

    fn hot(&self, function: Function, reached: Pc) {
        // The loop that is running gains at once, and the start at the next call. The other loops
        // gain only if this call comes to them first, so they wait for other functions.
        let wanted = [reached, 0].into_iter().chain(function.code().entry_points());
        for pc in wanted.filter(|&pc| NativeCode::claim(function.code(), pc)) {
            // Scripts can be reloaded faster than they are compiled, and old versions must not pile up.
            let (function, counts) = (function.weakly(), self.counts.clone());
            let job = move || {
                if let Some(function) = function() {
                    compile(function.code(), pc, &counts);
                }
            };
            match &self.worker {
                Some(worker) => worker.submit(Box::new(job), pc == reached || pc == 0),
                None => job(),
            }
        }
    }
}

fn compile(code: &Code, pc: Pc, counts: &Counts) {
    let start = if pc == 0 { Start::Top } else { Start::Loop(pc) };
    let counter = match catch_unwind(AssertUnwindSafe(|| NativeCode::compile(code, start))) {
        Ok(Ok(())) => &counts.compiled,
        Ok(Err(Refusal::Unsuitable | Refusal::Platform)) => return,
        Ok(Err(Refusal::Fault(message))) => {
            let name = &code.bytecode().name;
            turmeric_runtime::print_error(&format!("`{name}` stays interpreted: {message}\n"));
            &counts.faults
        }
        Err(_) => &counts.faults,
    };
    counter.fetch_add(1, Relaxed);
}
