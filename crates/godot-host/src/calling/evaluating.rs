//! Small compiled functions that give a Variant: the defaults of exports, the entries of the REPL,
//! and the *viewers* that show the debugger a value of one type.
//!
//! Only the kinds of a function's registers are checked here. For its types, as for those of every
//! function that it calls, the host has the compiler's word.

use godot::prelude::Variant;
use turmeric_engine_api::{EngineType, Property};
use turmeric_runtime::{Function, Kind, Slot, Stop, activations};

use crate::heap::{self, State};

/// Runs a function that takes at most an instance. One that has no result gives null.
pub fn evaluate(function: &Function, instance: Option<&State>) -> Result<Variant, Stop> {
    let argument = instance.map(State::slot);
    assert!(function.signature().params == argument.map(|_| Kind::Ref).as_slice());
    // SAFETY: the function takes an instance, or nothing.
    unsafe { call(function, argument.as_slice()) }
}

/// The variables in scope at a level of this thread's stack, whose names pass a test. A later one
/// hides an earlier of its name. `viewer_for` gives the viewer of the type with a number.
pub fn variables(
    level: usize,
    is_wanted: impl Fn(&str) -> bool,
    viewer_for: impl Fn(u32) -> Option<Function>,
) -> Vec<(String, Option<Variant>)> {
    let Some(activation) = activations(level + 1).into_iter().nth(level) else { return vec![] };
    let mut shown: Vec<(String, Option<Variant>)> = vec![];
    for variable in activation.variables.into_iter().filter(|found| is_wanted(&found.local.name)) {
        // SAFETY: the frame waits for this call to return, and holds a value of the viewer's type.
        let value = viewer_for(variable.local.type_number).and_then(|viewer| unsafe {
            call(&viewer, &variable.registers(&viewer.signature().params)?).ok()
        });
        shown.retain(|(hidden, _)| **hidden != *variable.local.name);
        shown.push((variable.local.name.to_string(), value));
    }
    shown
}

/// A field of an instance, read without running its getter.
pub(crate) fn field(state: &State, property: &Property, viewer: &Function) -> Option<Variant> {
    let mut slots = vec![Slot::ZERO; viewer.signature().params.len()];
    // SAFETY: the class says that these slots hold a value of the viewer's type.
    state.read(property.slot as usize, &mut slots).then(|| unsafe { call(viewer, &slots) }.ok())?
}

/// # Safety
/// The arguments must be live values of the function's parameter types.
unsafe fn call(function: &Function, arguments: &[Slot]) -> Result<Variant, Stop> {
    let kinds = &function.signature().results;
    assert!(kinds.is_empty() || kinds == EngineType::Variant.kinds());
    // All zero is null.
    let mut results = [0; 3];
    // SAFETY: the caller's promise, and a call that is done has written its result.
    unsafe {
        function.call(arguments, heap::as_slots_mut(&mut results))?;
        Ok(heap::take_variant(results))
    }
}
