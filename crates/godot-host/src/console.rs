//! Scripts' output and errors, sent to the engine's log.

use std::cell::RefCell;

use godot::prelude::*;
use turmeric_godot_ffi::{language, variant};
use turmeric_runtime::{Console, Error, StackFrame};

use crate::process::{self, PROCESS};

/// The most frames that the engine is shown of a running script.
const MAX_FRAMES: usize = 64;

thread_local! {
    /// The stack of the error that is being reported, whose frames have already been left.
    static FAILED_STACK: RefCell<Option<Vec<StackFrame>>> = const { RefCell::new(None) };
}

pub struct EngineConsole;

impl Console for EngineConsole {
    fn print(&self, text: &str) {
        let mut unfinished = PROCESS.unfinished_line.lock();
        let Some((lines, rest)) = text.rsplit_once('\n') else { return unfinished.push_str(text) };
        let lines = std::mem::replace(&mut *unfinished, rest.to_owned()) + lines;
        drop(unfinished);
        godot::global::print(&[variant::from_text(&lines)]);
    }

    fn print_error(&self, text: &str) {
        godot::global::printerr(&[variant::from_text(text.strip_suffix('\n').unwrap_or(text))]);
    }

    fn report(&self, error: &Error) {
        report(error);
    }
}

pub fn flush() {
    let unfinished = std::mem::take(&mut *PROCESS.unfinished_line.lock());
    if !unfinished.is_empty() {
        godot_print!("{unfinished}");
    }
}

/// The engine asks for the stack from inside the report, and prints it.
#[cold]
pub fn report(error: &Error) {
    let outer = FAILED_STACK.replace(Some(error.stack.clone()));
    let (file, line) = error.location().map_or(("", 0), |frame| (&frame.file, frame.line));
    process::embedder().note_script_error(&error.message, file, line);
    match error.location() {
        _ if formats::is_trial() => {}
        Some(frame) => report_at(&error.message, &frame.function, &frame.file, frame.line),
        None => report_at(&error.message, "", "", 0),
    }
    FAILED_STACK.set(outer);
}

#[cold]
pub fn report_at(message: &str, function: &str, file: &str, line: u32) {
    language::report_error(message, function, file, line);
}

/// This thread's script calls, innermost first.
pub fn stack() -> Vec<StackFrame> {
    let failed = FAILED_STACK.try_with(|failed| failed.borrow().clone()).ok().flatten();
    failed.unwrap_or_else(|| turmeric_runtime::current_stack(MAX_FRAMES))
}
