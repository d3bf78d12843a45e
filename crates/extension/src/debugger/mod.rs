//! What the engine's debugger and its error reports ask about running scripts.

use godot::builtin::AnyDictionary;
use godot::prelude::*;

use crate::running;

/// Scripts never stop in the debugger, so there is no reason for a stop to give.
pub fn error() -> GString {
    GString::new()
}

pub fn stack_info() -> Array<AnyDictionary> {
    let entry = |frame: &running::Frame| {
        let entry: VarDictionary =
            vdict! { "file" => &*frame.file, "func" => &*frame.function, "line" => frame.line };
        entry.upcast_any_dictionary()
    };
    running::stack().iter().map(entry).collect()
}

pub fn level_count() -> i32 {
    running::stack().len() as i32
}

fn frame(level: i32) -> Option<running::Frame> {
    running::stack().into_iter().nth(usize::try_from(level).ok()?)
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

pub fn locals(_level: i32) -> VarDictionary {
    no_variables("locals")
}

pub fn members(_level: i32) -> VarDictionary {
    no_variables("members")
}

pub fn globals() -> VarDictionary {
    no_variables("globals")
}

fn no_variables(kind: &str) -> VarDictionary {
    vdict! { kind => &PackedStringArray::new(), "values" => &VarArray::new() }
}
