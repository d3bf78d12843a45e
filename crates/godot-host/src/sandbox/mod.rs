//! Works out the defaults of exports that are not constants, in a runtime of their own.

mod freezing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_bytecode::HostCall;
use turmeric_engine_api::{Constant, DefaultKey, DefaultsCode, Probe};
use turmeric_runtime::{Class, Host, Native, Runtime};

use crate::calling::evaluating;
use crate::heap::State;
use crate::operations::Engine;

/// The most calls and turns of loops that one default may take.
const MOST_STEPS: u64 = 5_000_000;
/// A step may ask much of the engine, so one default may also take only this long.
const LONGEST_TIME: Duration = Duration::from_secs(2);

pub fn evaluate(code: &DefaultsCode) -> Option<Vec<(DefaultKey, Constant)>> {
    let progress = Arc::new(Mutex::new(Progress::default()));
    let runtime = Runtime::with_host(Arc::new(Sandbox(progress.clone())));
    let program = runtime.link(code.unit.clone()).ok()?;
    let state = State::new(&Class::new(code.field_slots.clone(), Vec::new()), std::ptr::null_mut());
    // A script can catch a refusal, but what it then gives is not what the game would get.
    let call = |function| {
        progress.lock().begin();
        let result = evaluating::evaluate(&program.function(function), Some(&state));
        result.ok().filter(|_| !progress.lock().has_refused)
    };
    for field in &code.fields {
        if field.initialiser.is_some_and(|initialiser| call(initialiser).is_none()) {
            let mut progress = progress.lock();
            progress.unknown_fields.insert(field.slot.into());
            progress.set_constants.clear();
        }
    }
    let mut results = Vec::new();
    for field in &code.fields {
        for &(member, reader) in &field.readers {
            let key = DefaultKey { slot: field.slot, member };
            match call(reader).and_then(|value| freezing::as_constant(&value)) {
                Some(default) => results.push((key, default)),
                None => progress.lock().set_constants.clear(),
            }
        }
    }
    state.kill();
    Some(results)
}

#[derive(Default)]
struct Progress {
    steps: u64,
    start: Option<Instant>,
    has_refused: bool,
    unknown_fields: FxHashSet<i64>,
    set_constants: FxHashSet<i64>,
}

impl Progress {
    fn begin(&mut self) {
        (self.steps, self.start, self.has_refused) = (0, None, false);
    }

    fn answer(&mut self, probe: Probe, operand: i64) -> Result<bool, &'static str> {
        self.has_refused |= match probe {
            Probe::IsUnset => return Ok(self.set_constants.insert(operand)),
            Probe::Step => {
                self.steps += 1;
                self.steps > MOST_STEPS
                    || self.start.get_or_insert_with(Instant::now).elapsed() > LONGEST_TIME
            }
            Probe::Refuse => true,
            Probe::Field => self.unknown_fields.contains(&operand),
        };
        if self.has_refused {
            Err("only the running game can tell this default")
        } else {
            Ok(false)
        }
    }
}

/// The engine, with the probes.
struct Sandbox(Arc<Mutex<Progress>>);

impl Host for Sandbox {
    fn operation(&self, call: &HostCall) -> Result<Native, String> {
        let Some(probe) = Probe::by_number(call.operation) else {
            return Engine.operation(call);
        };
        let progress = self.0.clone();
        Ok(Native::new(move |operand: i64| progress.lock().answer(probe, operand)))
    }
}
