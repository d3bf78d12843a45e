//! Makes a unit runnable: finds its natives, host operations, shared functions and globals.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use turmeric_bytecode::{
    self as bytecode, Constant, Extern, FunctionId, HostCall, Unit, VerifyError,
};

use crate::backend::Backend;
use crate::code::{Code, Linked};
use crate::heap::release;
use crate::shared_functions::SharedFunctions;
use crate::{
    Function, Kind, Native, Natives, Program, Signature, Slot, Symbol, Values, reclaim, type_tag,
};

static LIBRARY: LazyLock<Natives> = LazyLock::new(|| {
    let mut natives = Natives::default();
    crate::library::register(&mut natives);
    natives
});

/// The program that scripts run inside.
pub trait Host: Send + Sync {
    /// The function behind an operation's number.
    fn operation(&self, call: &HostCall) -> Result<Native, String>;
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the compiler made invalid code: {0}")]
    Invalid(#[from] VerifyError),
    #[error("there is no native function `{0}`")]
    UnknownNative(Arc<str>),
    #[error("host operation {operation} is not available: {reason}")]
    Unavailable { operation: u32, reason: String },
    #[error("{name} is declared as {declared:?}, but is {actual:?}")]
    WrongSignature { name: String, declared: Box<Signature>, actual: Box<Signature> },
}

pub(crate) struct Global {
    slots: Box<[UnsafeCell<Slot>]>,
    kinds: Vec<Kind>,
}

// SAFETY: as in GDScript, two threads that use one variable must take a lock of their own.
unsafe impl Sync for Global {}

impl Global {
    pub(crate) fn slots(&self) -> *mut Slot {
        UnsafeCell::raw_get(self.slots.as_ptr())
    }

    fn clear(&self) {
        for (slot, &kind) in self.slots.iter().zip(&self.kinds) {
            // SAFETY: the global owns its references, and forgets each before releasing it.
            unsafe {
                let old = slot.get().replace(Slot::ZERO);
                if kind == Kind::Ref {
                    release(old);
                }
            }
        }
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The globals and functions that a family of units shares, and how those units are run.
///
/// Dropping it releases what the globals hold.
#[derive(Default)]
pub struct Runtime {
    host: Option<Arc<dyn Host>>,
    backend: RwLock<Option<Arc<dyn Backend>>>,
    globals: Mutex<FxHashMap<u32, Arc<Global>>>,
    shared: Mutex<SharedFunctions>,
}

impl Runtime {
    /// A runtime with no host operations, which only interprets.
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_host(host: Arc<dyn Host>) -> Self {
        let (backend, globals, shared) = Default::default();
        Self { host: Some(host), backend, globals, shared }
    }

    /// Chooses the native back end, or none, for the units that are linked from now on.
    pub fn set_backend(&self, backend: Option<Arc<dyn Backend>>) {
        *self.backend.write() = backend;
    }

    pub fn link(&self, unit: impl Into<Arc<Unit>>) -> Result<Program, LinkError> {
        let unit: Arc<Unit> = unit.into();
        reclaim::free_unused_code();
        bytecode::verify(&unit)?;
        let natives = unit.natives.iter().map(find_native).collect::<Result<_, _>>()?;
        let host_calls = unit
            .host_calls
            .iter()
            .map(|call| self.find_operation(call))
            .collect::<Result<_, _>>()?;
        let constants = unit.constants.iter().map(constant_value).collect();
        let globals = unit.globals.iter().map(|global| self.find_global(global)).collect();
        let externs = unit.externs.iter().map(|wanted| self.shared.lock().socket(wanted)).collect();
        let backend = self.backend.read().clone();
        let until_hot = backend.as_ref().map_or(u32::MAX, |backend| backend.threshold());
        let linked = Arc::new_cyclic(|place| {
            let code = |index| Code::new(place.as_ptr(), &unit, FunctionId(index), until_hot);
            let codes = (0..unit.functions.len() as u32).map(code).collect();
            let native_code = OnceLock::new();
            Linked {
                unit,
                codes,
                constants,
                natives,
                host_calls,
                externs,
                globals,
                backend,
                native_code,
            }
        });
        reclaim::keep(linked.clone());
        Ok(Program(linked))
    }

    /// Whether linking a program's unit again would give just what the program has.
    pub fn is_current(&self, program: &Program) -> bool {
        let backend =
            |backend: &Option<Arc<dyn Backend>>| backend.as_ref().map(|it| Arc::as_ptr(it).addr());
        let (unit, globals) = (program.unit(), self.globals.lock());
        let has_global = |(wanted, linked): (&bytecode::Global, _)| {
            globals.get(&wanted.number).is_some_and(|known| Arc::ptr_eq(known, linked))
        };
        let has_socket = |(wanted, linked)| Arc::ptr_eq(&self.shared.lock().socket(wanted), linked);
        backend(&program.backend) == backend(&self.backend.read())
            && unit.globals.iter().zip(&program.globals).all(has_global)
            && unit.externs.iter().zip(&program.externs).all(has_socket)
    }

    /// Has every call of this number, in any unit, reach a function from now on.
    pub fn provide(&self, number: u32, function: Function) {
        self.shared.lock().provide(number, function);
    }

    pub fn is_provided(&self, wanted: &Extern) -> bool {
        self.shared.lock().is_provided(wanted)
    }

    /// Lets go of a function that was provided, unless some unit can call it. True if it is gone.
    pub fn withdraw_if_unused(&self, provided: &Extern) -> bool {
        self.shared.lock().withdraw_if_unused(provided)
    }

    /// Lets go of every function that was provided.
    pub fn withdraw_all(&self) {
        *self.shared.lock() = SharedFunctions::default();
    }

    fn find_operation(&self, call: &HostCall) -> Result<Native, LinkError> {
        let operation = call.operation;
        let found = match &self.host {
            Some(host) => host.operation(call),
            None => Err("the engine is not running".into()),
        };
        let native = found.map_err(|reason| LinkError::Unavailable { operation, reason })?;
        check_signature(native, &call.signature, || format!("host operation {operation}"))
    }

    fn find_global(&self, wanted: &bytecode::Global) -> Arc<Global> {
        let mut globals = self.globals.lock();
        if let Some(known) = globals.get(&wanted.number).filter(|old| old.kinds == wanted.kinds) {
            return known.clone();
        }
        let slots = wanted.kinds.iter().map(|_| UnsafeCell::new(Slot::ZERO)).collect();
        let fresh = Arc::new(Global { slots, kinds: wanted.kinds.clone() });
        let replaced = globals.insert(wanted.number, fresh.clone());
        drop(globals);
        replaced.inspect(|old| old.clear());
        fresh
    }

    /// A copy of a global's value, if a linked unit has named it.
    pub fn global(&self, number: u32) -> Option<Values> {
        let global = self.globals.lock().get(&number)?.clone();
        // SAFETY: the global keeps its values alive.
        Some(unsafe {
            let slots = std::slice::from_raw_parts(global.slots(), global.kinds.len());
            Values::from_borrowed(slots, &global.kinds)
        })
    }

    /// Sets these globals to zero and forgets them. A unit that is linked later gets new ones.
    pub fn forget_globals(&self, numbers: impl IntoIterator<Item = u32>) {
        for number in numbers {
            let forgotten = self.globals.lock().remove(&number);
            forgotten.inspect(|global| global.clear());
        }
    }

    /// As [`Self::forget_globals`] for all of them, the highest number first.
    pub fn clear_globals(&self) {
        let mut numbers: Vec<u32> = self.globals.lock().keys().copied().collect();
        numbers.sort_unstable();
        self.forget_globals(numbers.into_iter().rev());
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.clear_globals();
        self.withdraw_all();
        reclaim::free_unused_code();
    }
}

fn find_native(wanted: &bytecode::Native) -> Result<Native, LinkError> {
    let name = &wanted.name;
    let native = LIBRARY.get(name).ok_or_else(|| LinkError::UnknownNative(name.clone()))?;
    check_signature(native.clone(), &wanted.signature, || format!("native function `{name}`"))
}

fn check_signature(
    native: Native,
    declared: &Signature,
    name: impl FnOnce() -> String,
) -> Result<Native, LinkError> {
    if native.signature == *declared {
        return Ok(native);
    }
    let (declared, actual) = (Box::new(declared.clone()), Box::new(native.signature));
    Err(LinkError::WrongSignature { name: name(), declared, actual })
}

fn constant_value(constant: &Constant) -> Slot {
    match constant {
        Constant::String(text) | Constant::Symbol(text) => Symbol::new(text).into(),
        Constant::TypeTag { number, name } => type_tag(*number, name),
    }
}
