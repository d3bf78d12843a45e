//! Registers as values that the editor can show, through code compiled for each type.

#![allow(unsafe_code)]

use std::sync::LazyLock;

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_engine_api::EngineType;
use turmeric_runtime::{Function, Kind, Slot, activations};

use crate::engine::object::Live;
use crate::script::Instance;
use crate::values::{self, MAX_WIDTH, Shape, Value};
use crate::{compiling, running};

/// Stands for a value that cannot be read, such as a field that has none yet.
const UNREADABLE: &str = "<not set>";

static VIEWERS: LazyLock<Mutex<FxHashMap<u32, Option<Function>>>> = LazyLock::new(Mutex::default);

pub fn forget() {
    VIEWERS.lock().clear();
}

/// The variables in scope at a level of this thread's stack.
pub fn variables(level: usize) -> Vec<(String, Variant)> {
    let Some(activation) = activations(level + 1).into_iter().nth(level) else { return vec![] };
    let mut shown: Vec<(String, Variant)> = vec![];
    for variable in activation.variables {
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

/// # Safety
/// `read` gives live registers of the type with this number.
unsafe fn view(type_number: u32, read: impl FnOnce(&[Kind]) -> Option<Vec<Slot>>) -> Variant {
    let shown = viewer(type_number).and_then(|viewer| {
        let arguments = read(&viewer.signature().params)?;
        let (shape, mut results) = (Shape::of(EngineType::Variant), [0; MAX_WIDTH]);
        let results = &mut results[..shape.width];
        // SAFETY: the viewer takes such a value, and if it is done has given a Variant.
        unsafe {
            viewer.call(&arguments, values::as_slots_mut(results)).ok()?;
            let shown = Value::new(shape, results).held().into_variant();
            shape.release(results);
            Some(shown)
        }
    });
    shown.unwrap_or_else(|| UNREADABLE.to_variant())
}

fn viewer(type_number: u32) -> Option<Function> {
    let compile = || {
        let compiled = compiling::with_compiler("", |compiler, sources| {
            compiler.compile_viewer(sources, type_number)
        });
        let program = compiled.value?;
        Some(running::link(program.unit).ok()?.function(program.entry))
    };
    VIEWERS.lock().entry(type_number).or_insert_with(compile).clone()
}
