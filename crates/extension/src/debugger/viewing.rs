//! Registers as values that the editor can show, through code compiled for each type.

#![allow(unsafe_code)]

use std::sync::LazyLock;

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_compiler::{Compiler, Outcome, Program, Sources};
use turmeric_engine_api::EngineType;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_host::instances::Instance;
use turmeric_godot_host::values::{MAX_WIDTH, Shape, Value};
use turmeric_godot_host::{heap, running};
use turmeric_godot_types::Viewers;
use turmeric_runtime::{Function, Kind, Slot, Stop, activations};

use crate::compiling;

/// Stands for a value that cannot be read, such as a field that has none yet.
const UNREADABLE: &str = "<not set>";

/// What a viewer shows, by the compiler's number for it.
#[derive(PartialEq, Eq, Hash)]
enum Viewed {
    Type(u32),
    Global(u32),
}

static VIEWERS: LazyLock<Mutex<FxHashMap<Viewed, Option<Function>>>> =
    LazyLock::new(Mutex::default);

pub fn forget() {
    VIEWERS.lock().clear();
}

/// The variables in scope at a level of this thread's stack, whose names pass a test.
pub fn variables(level: usize, is_wanted: fn(&str) -> bool) -> Vec<(String, Variant)> {
    let Some(activation) = activations(level + 1).into_iter().nth(level) else { return vec![] };
    let mut shown: Vec<(String, Variant)> = vec![];
    for variable in activation.variables.into_iter().filter(|found| is_wanted(&found.local.name)) {
        // SAFETY: the thread is stopped above the frame, which holds a value of this type.
        let value = unsafe { view(variable.local.type_number, |kinds| variable.registers(kinds)) };
        shown.retain(|(hidden, _)| **hidden != *variable.local.name);
        shown.push((variable.local.name.to_string(), value));
    }
    shown
}

/// An object's fields, read without running their accessors.
pub fn fields(owner: Live) -> Vec<(String, Variant)> {
    let Some((Some(class), state)) =
        Instance::with(owner, |found| (found.class(), found.state().clone()))
    else {
        return vec![];
    };
    let shown = class.properties.iter().map(|property| {
        let read = |kinds: &[Kind]| {
            let mut slots = vec![Slot::ZERO; kinds.len()];
            state.read(property.slot as usize, &mut slots).then_some(slots)
        };
        // SAFETY: the class says that these slots hold a value of this type.
        (property.written.to_string(), unsafe { view(property.type_number, read) })
    });
    shown.collect()
}

/// The top-level definitions of a file that are not constants.
pub fn globals(path: &str) -> Vec<(String, Variant)> {
    let listed = compiling::with_compiler("", |compiler, sources| Outcome {
        value: Some(compiler.globals_of(sources, path)),
        diagnostics: vec![],
    });
    let shown = listed.value.into_iter().flatten().map(|(name, number)| {
        let viewer = viewer(Viewed::Global(number), |compiler, sources| {
            compiler.compile_global_viewer(sources, path, number)
        });
        let shown = viewer.and_then(|viewer| run(&viewer).ok());
        (name.to_string(), shown.unwrap_or_else(|| UNREADABLE.to_variant()))
    });
    shown.collect()
}

/// # Safety
/// `read` gives live registers of the type with this number.
unsafe fn view(type_number: u32, read: impl FnOnce(&[Kind]) -> Option<Vec<Slot>>) -> Variant {
    let viewer = viewer(Viewed::Type(type_number), |compiler, sources| {
        compiler.compile_viewer(sources, type_number)
    });
    let shown = viewer.and_then(|viewer| {
        let arguments = read(&viewer.signature().params)?;
        // SAFETY: the viewer takes such a value.
        unsafe { call(&viewer, &arguments) }.ok()
    });
    shown.unwrap_or_else(|| UNREADABLE.to_variant())
}

/// Runs the viewer of a global, or an entry of the REPL. Both take nothing and give a Variant.
pub(super) fn run(function: &Function) -> Result<Variant, Stop> {
    // SAFETY: there are no arguments to be wrong.
    unsafe { call(function, &[]) }
}

/// # Safety
/// The function takes these arguments, and gives a Variant.
unsafe fn call(function: &Function, arguments: &[Slot]) -> Result<Variant, Stop> {
    let (shape, mut results) = (Shape::of(EngineType::Variant), [0; MAX_WIDTH]);
    let results = &mut results[..shape.width];
    // SAFETY: the caller's promise, and a call that is done has written its result.
    unsafe {
        function.call(arguments, heap::as_slots_mut(results))?;
        let shown = Value::new(shape, results).held().into_variant();
        shape.release(results);
        Ok(shown)
    }
}

fn viewer(
    viewed: Viewed,
    compile: impl FnOnce(&mut Compiler, &dyn Sources) -> Outcome<Program>,
) -> Option<Function> {
    let make = || {
        let program = compiling::with_compiler("", compile).value?;
        Some(running::link(program.unit).ok()?.function(program.entry))
    };
    VIEWERS.lock().entry(viewed).or_insert_with(make).clone()
}
