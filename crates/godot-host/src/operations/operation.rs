//! The shape that the runtime calls an operation in, around a closure over typed values.

#![allow(unsafe_code)]

use std::any::Any;
use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use turmeric_engine_api::HostOp;
use turmeric_godot_ffi::panics;
use turmeric_runtime::shortcut::{self, Inline, Shortcut};
use turmeric_runtime::{Native, NativeFn, Signature, Slot, Status, Thread};

use super::arguments::{Arguments, Place, places};
use super::copies::{self, Writes};
use crate::context;
use crate::fault::Fault;
use crate::heap::{Boxed, Register};
use crate::values::{Form, Output, Owned, Shape, Value};

/// Runs an operation, with other values in place of the arguments at some indices.
pub type Run<'a> = &'a dyn Fn(&[(usize, Owned)]) -> Status;

struct Data<F> {
    places: Box<[Place]>,
    result: &'static Shape,
    op: &'static HostOp,
    /// The parameters that may be containers which the operation changes or keeps.
    changed: Box<[usize]>,
    /// The register of each one's box.
    watched: Box<[usize]>,
    body: F,
}

impl<F> Data<F> {
    fn new(op: &'static HostOp, changed: Box<[usize]>, body: F) -> Self {
        let places = places(op);
        let watched =
            changed.iter().map(|&it| places[it].offset + places[it].shape.width - 1).collect();
        Self { places, result: Shape::of(op.result), op, changed, watched, body }
    }

    /// Runs the operation, through `run`, where an argument is a copy of another container. Only
    /// `run` names the body, so that it is inlined there.
    ///
    /// # Safety
    /// The rest are the arguments of a call of `run`, whose data this is.
    #[cold]
    #[inline(never)]
    unsafe fn run_on_copies(
        &self,
        run: NativeFn,
        thread: &Thread,
        arguments: Arguments,
        results: *mut Slot,
    ) -> Status {
        let mut status = Status::Done;
        let mut work = || {
            let writes = Writes::begin(self.op, arguments, &self.changed)?;
            let mut registers = arguments.registers();
            for (index, stand_in) in writes.stand_ins() {
                // It has the copy's type, so it differs only in its box, which is the last register.
                let Place { shape, offset, .. } = self.places[index];
                registers[offset + shape.width - 1] = stand_in.value().registers()[0];
            }
            // SAFETY: the caller's promise. A run that is done has filled its output, which an
            // operation that fails must not leave owned.
            unsafe {
                status = run(
                    thread,
                    std::ptr::from_ref(self).cast(),
                    registers.as_ptr().cast(),
                    results,
                );
                if status != Status::Done {
                    return Ok(());
                }
                let results = self.results(results);
                writes
                    .finish(Value::new(self.result, results))
                    .inspect_err(|_| self.result.release(results))
            }
        };
        match thread.guard(|| work().map_err(Fault::into_message)) {
            Status::Done => status,
            failed => failed,
        }
    }

    /// # Safety
    /// The pointer is to room for the results, which nothing else uses meanwhile.
    #[inline(always)]
    unsafe fn results<'a>(&self, results: *mut Slot) -> &'a mut [Register] {
        // SAFETY: the caller's promise. Room for no results is not null either.
        unsafe { slice::from_raw_parts_mut(results.cast(), self.result.width) }
    }
}

/// What an operation does.
pub trait Body: Fn(Arguments, Output) -> Result<(), Fault> + Send + Sync + 'static {}

impl<F: Fn(Arguments, Output) -> Result<(), Fault> + Send + Sync + 'static> Body for F {}

/// A host operation, ready to run.
pub struct Operation {
    op: &'static HostOp,
    function: NativeFn,
    data: Box<dyn Any + Send + Sync>,
    shortcut: Option<Arc<dyn Inline>>,
}

impl Operation {
    /// Unless it fails, `body` fills its output.
    pub fn new<F>(op: &'static HostOp, body: F) -> Self
    where
        F: Fn(Arguments, Output) -> Result<(), Fault> + Send + Sync + 'static,
    {
        unsafe extern "C" fn run<F>(
            thread: &Thread,
            data: *const (),
            arguments: *const Slot,
            results: *mut Slot,
        ) -> Status
        where
            F: Fn(Arguments, Output) -> Result<(), Fault>,
        {
            // SAFETY: `native` pairs this function with its data, and the runtime gives room for the
            // results, apart from the arguments.
            let (data, results) = unsafe {
                let data = &*data.cast::<Data<F>>();
                (data, data.results(results))
            };
            // A body that gives nothing leaves a null reference, which any type may hold.
            if let Some(last) = results.last_mut() {
                *last = 0;
            }
            // SAFETY: the runtime passes the arguments that the operation declares.
            let arguments = unsafe { Arguments::new(&data.places, arguments) };
            thread.guard(|| {
                panics::drill_point();
                (data.body)(arguments, Output::new(data.result, results))
                    .map_err(Fault::into_message)
            })
        }

        /// As `run`, for an operation that may be given a converted copy.
        unsafe extern "C" fn watch<F>(
            thread: &Thread,
            data: *const (),
            registers: *const Slot,
            results: *mut Slot,
        ) -> Status
        where
            F: Fn(Arguments, Output) -> Result<(), Fault>,
        {
            // SAFETY: as in `run`.
            unsafe {
                let known = &*data.cast::<Data<F>>();
                let boxed = |&offset: &usize| Boxed::in_register(registers.add(offset).read().0);
                if known.watched.iter().filter_map(boxed).any(|boxed| boxed.origins().is_some()) {
                    let arguments = Arguments::new(&known.places, registers);
                    return known.run_on_copies(run::<F>, thread, arguments, results);
                }
                run::<F>(thread, data, registers, results)
            }
        }

        let data = Data::new(op, copies::changed_by(op), body);
        let function = if data.changed.is_empty() { run::<F> } else { watch::<F> };
        Self { op, function, data: Box::new(data), shortcut: None }
    }

    #[inline(always)]
    fn data(&self) -> *const () {
        std::ptr::from_ref(&*self.data).cast()
    }

    /// This operation, with its usual case in front. The shortcut is for exactly its types.
    pub fn with_shortcut<S: Shortcut + Clone>(self, shortcut: S) -> Self {
        unsafe extern "C" fn enter<S: Shortcut>(
            thread: &Thread,
            data: *const (),
            arguments: *const Slot,
            results: *mut Slot,
        ) -> Status {
            // SAFETY: `native` pairs this function with its data, and the runtime passes the
            // arguments that the operation declares.
            unsafe {
                let (shortcut, whole) = &*data.cast::<(S, Operation)>();
                if shortcut::take(shortcut, arguments, results) {
                    return Status::Done;
                }
                (whole.function)(thread, whole.data(), arguments, results)
            }
        }
        let (op, inline) = (self.op, Arc::new(shortcut.clone()));
        Self { op, function: enter::<S>, data: Box::new((shortcut, self)), shortcut: Some(inline) }
    }

    /// This operation, which native code does in another way where it can.
    pub fn inlined_as(self, inline: Option<impl Inline + 'static>) -> Self {
        Self { shortcut: inline.map(|inline| Arc::new(inline) as _), ..self }
    }

    /// This operation, unless `attempt` fills the output. One that gives `None` has changed nothing.
    pub fn unless<F>(self, attempt: F) -> Self
    where
        F: Fn(Arguments, Output) -> Option<()> + Send + Sync + 'static,
    {
        unsafe extern "C" fn enter<F: Fn(Arguments, Output) -> Option<()>>(
            thread: &Thread,
            data: *const (),
            registers: *const Slot,
            results: *mut Slot,
        ) -> Status {
            // SAFETY: as in `new`.
            unsafe {
                let (data, whole) = &*data.cast::<(Data<F>, Operation)>();
                let (arguments, mut is_done) = (Arguments::new(&data.places, registers), true);
                let output = Output::new(data.result, data.results(results));
                let status = thread.guard(|| {
                    is_done = (data.body)(arguments, output).is_some();
                    Ok(())
                });
                if is_done {
                    status
                } else {
                    (whole.function)(thread, whole.data(), registers, results)
                }
            }
        }
        let (op, data) = (self.op, Data::new(self.op, Box::default(), attempt));
        Self { op, function: enter::<F>, data: Box::new((data, self)), shortcut: None }
    }

    /// This operation inside `around`, which must either run it once and give its status, or fail.
    pub fn within<F>(self, around: F) -> Self
    where
        F: Fn(Arguments, Run) -> Result<Status, Fault> + Send + Sync + 'static,
    {
        unsafe extern "C" fn enter<F>(
            thread: &Thread,
            data: *const (),
            registers: *const Slot,
            results: *mut Slot,
        ) -> Status
        where
            F: Fn(Arguments, Run) -> Result<Status, Fault>,
        {
            // SAFETY: `native` pairs this function with its data.
            let (inner, places, around) = unsafe { &*data.cast::<(Operation, Box<[Place]>, F)>() };
            // SAFETY: the runtime passes the arguments that the operation declares.
            let arguments = unsafe { Arguments::new(places, registers) };
            let run = |others: &[(usize, Owned)]| {
                let mut changed = if others.is_empty() { vec![] } else { arguments.registers() };
                for (index, other) in others {
                    let (Place { shape, offset, .. }, other) = (places[*index], other.value());
                    assert!(other.shape.form == Form::Variant && shape.form == Form::Variant);
                    changed[offset..][..shape.width].copy_from_slice(other.registers());
                }
                let given = if others.is_empty() { registers } else { changed.as_ptr().cast() };
                // SAFETY: these are arguments of the inner operation's types, and the room for its results.
                unsafe { (inner.function)(thread, inner.data(), given, results) }
            };
            let mut status = Status::Done;
            let work =
                || around(arguments, &run).map(|it| status = it).map_err(Fault::into_message);
            match thread.guard(work) {
                Status::Done => status,
                failed => failed,
            }
        }
        let op = self.op;
        Self {
            op,
            function: enter::<F>,
            data: Box::new((self, places(op), around)),
            shortcut: None,
        }
    }

    /// An operation that this engine cannot carry out. Scripts still load, and fail if they reach it.
    pub fn failing(op: &'static HostOp, fault: Fault) -> Self {
        let message = fault.into_message();
        Self::new(op, move |_, _| Err(Fault::new(message.clone())))
    }
}

/// The operations that units have linked, by number.
pub struct Operations(Mutex<BTreeMap<u32, Operation>>);

impl Operations {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// An operation for the runtime to call, which is made if it is new.
    pub fn native(&'static self, number: u32, make: impl FnOnce() -> Operation) -> Native {
        let mut operations = self.0.lock();
        let Operation { op, function, data, shortcut } =
            operations.entry(number).or_insert_with(make);
        let signature =
            Signature { params: op.argument_kinds(), results: op.result_kinds().to_vec() };
        // SAFETY: the function keeps to the operation's types. Its data stays where it is until
        // `clear`, after which no script runs.
        unsafe {
            let native = Native::from_raw(*function, std::ptr::from_ref(&**data).cast(), signature);
            native.with_shortcut(shortcut.clone())
        }
    }

    pub fn clear(&self) {
        assert!(context::has_shut_down(), "compiled code may still call the operations");
        self.0.lock().clear();
    }
}
