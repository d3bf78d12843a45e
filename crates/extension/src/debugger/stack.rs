//! What the engine's debugger and its error reports ask about the calls under way.

use std::cell::Cell;

use godot::builtin::AnyDictionary;
use godot::prelude::*;
use turmeric_godot_ffi::instance::{Handle, handle_of, no_handle};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_host::debugging::stopping;
use turmeric_godot_host::{console, context, heap};
use turmeric_runtime::StackFrame;

use super::viewing;

thread_local! {
    /// The level whose locals were last asked for. The engine next asks for globals, with no level.
    static ASKED: Cell<i32> = const { Cell::new(0) };
}

pub fn error() -> GString {
    stopping::reason().as_deref().unwrap_or_default().into()
}

pub fn frames() -> Array<AnyDictionary> {
    let entry = |frame: &StackFrame| {
        let entry: VarDictionary =
            vdict! { "file" => &*frame.file, "func" => &*frame.function, "line" => frame.line };
        entry.upcast_any_dictionary()
    };
    console::stack().iter().map(entry).collect()
}

pub fn level_count() -> i32 {
    console::stack().len() as i32
}

fn frame(level: i32) -> Option<StackFrame> {
    console::stack().into_iter().nth(usize::try_from(level).ok()?)
}

pub fn line(level: i32) -> i32 {
    frame(level).map_or(-1, |frame| frame.line as i32)
}

pub fn function(level: i32) -> GString {
    frame(level).map(|frame| GString::from(&*frame.function)).unwrap_or_default()
}

pub fn source(level: i32) -> GString {
    frame(level).map(|frame| GString::from(&*frame.file)).unwrap_or_default()
}

/// Variables are shown only while stopped: the engine asks for them for every error's report too.
fn variables(level: i32, is_wanted: fn(&str) -> bool) -> Vec<(String, Variant)> {
    let level = usize::try_from(level).ok().filter(|_| stopping::reason().is_some());
    level.map(|level| viewing::variables(level, is_wanted)).unwrap_or_default()
}

/// The object whose method a level is or, failing that, the one that the engine last called.
fn owner(level: i32) -> Option<Live> {
    stopping::reason()?;
    let own = variables(level, |name| name == "self").pop();
    own.and_then(|(_, owner)| Live::in_variant(&owner))
        .or_else(|| heap::owner_of(&context::current_instance()?))
}

pub fn instance(level: i32) -> Handle {
    owner(level).map_or_else(no_handle, handle_of)
}

pub fn locals(level: i32) -> VarDictionary {
    ASKED.set(level);
    listing("locals", variables(level, |name| name != "self"))
}

pub fn members(level: i32) -> VarDictionary {
    listing("members", owner(level).map(viewing::fields).unwrap_or_default())
}

/// Those of the file that the level is in.
pub fn globals() -> VarDictionary {
    let frame = stopping::reason().and_then(|_| frame(ASKED.get()));
    listing("globals", frame.map(|frame| viewing::globals(&frame.file)).unwrap_or_default())
}

fn listing(kind: &str, entries: Vec<(String, Variant)>) -> VarDictionary {
    let names: PackedStringArray = entries.iter().map(|(name, _)| GString::from(name)).collect();
    let values: VarArray = entries.into_iter().map(|(_, value)| value).collect();
    vdict! { kind => &names, "values" => &values }
}
