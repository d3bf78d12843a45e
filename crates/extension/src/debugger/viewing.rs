//! Registers as values that the editor can show, through code compiled for each type.

use godot::prelude::*;
use turmeric_compiler::{Compiler, Outcome, Program, Sources};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_host::instances::Instance;
use turmeric_godot_host::{evaluating, running};
use turmeric_godot_types::Viewers;
use turmeric_runtime::Function;

use super::session::{SESSION, Viewed};
use crate::compiling;

/// Stands for a value that cannot be read, such as a field that has none yet.
const UNREADABLE: &str = "<not set>";

/// The variables in scope at a level of this thread's stack, whose names pass a test.
pub fn variables(level: usize, is_wanted: fn(&str) -> bool) -> Vec<(String, Variant)> {
    readable(evaluating::variables(level, is_wanted, type_viewer))
}

/// An object's fields, read without running their accessors.
pub fn fields(owner: Live) -> Vec<(String, Variant)> {
    readable(Instance::with(owner, |found| found.view_fields(type_viewer)).unwrap_or_default())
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
        (name.to_string(), viewer.and_then(|viewer| evaluating::evaluate(&viewer, None).ok()))
    });
    readable(shown.collect())
}

fn readable(values: Vec<(String, Option<Variant>)>) -> Vec<(String, Variant)> {
    let or_stand_in = |value: Option<Variant>| value.unwrap_or_else(|| UNREADABLE.to_variant());
    values.into_iter().map(|(name, value)| (name, or_stand_in(value))).collect()
}

fn type_viewer(number: u32) -> Option<Function> {
    viewer(Viewed::Type(number), |compiler, sources| compiler.compile_viewer(sources, number))
}

fn viewer(
    viewed: Viewed,
    compile: impl FnOnce(&mut Compiler, &dyn Sources) -> Outcome<Program>,
) -> Option<Function> {
    let make = || {
        let program = compiling::with_compiler("", compile).value?;
        Some(running::link(program.unit).ok()?.function(program.entry))
    };
    SESSION.viewers.lock().entry(viewed).or_insert_with(make).clone()
}
