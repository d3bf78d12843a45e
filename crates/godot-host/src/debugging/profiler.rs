//! Calls and times for each function, from the lines that the interpreter reports.
//!
//! The time between two lines is charged to the function of the first. A call ends when a line
//! runs in its frame or an outer one, or when the engine's own call returns.

use std::time::{Duration, Instant};

use godot::classes::native::ScriptLanguageExtensionProfilingInfo;
use godot::prelude::*;
use turmeric_runtime::Line;

use super::session::{Call, Figures, SESSION, THREAD};
use super::status::{self, Reason};

#[derive(Clone, Copy)]
pub enum Period {
    Frame,
    SinceStart,
}

pub fn start() {
    SESSION.profile.lock().clear();
    Reason::Profile.set(status::is_attached());
}

pub fn stop() {
    Reason::Profile.set(false);
}

pub(super) fn line(line: &Line) {
    if status::is_muted() {
        return;
    }
    with_calls(|calls| {
        let has_ended = |call: &Call| {
            call.frame > line.frame || (call.frame == line.frame && line.begins.is_some())
        };
        end_calls(calls, calls.partition_point(|call| !has_ended(call)));
        if let Some(start) = line.begins {
            let key = (start.file.clone(), start.line, start.function.clone());
            calls.push(Call {
                key,
                frame: line.frame,
                began: Instant::now(),
                in_callees: Duration::ZERO,
            });
        }
    });
}

/// A call from the engine begins. Gives what [`leaving`] needs.
pub(super) fn entering() -> usize {
    with_calls(|calls| calls.len())
}

pub(super) fn leaving(outer_calls: usize) {
    with_calls(|calls| end_calls(calls, outer_calls));
}

/// Runs something whose time belongs to no function.
pub(super) fn uncounted(work: impl FnOnce()) {
    let began = Instant::now();
    work();
    let lost = began.elapsed();
    with_calls(|calls| calls.iter_mut().for_each(|call| call.began += lost));
}

fn with_calls<T>(work: impl FnOnce(&mut Vec<Call>) -> T) -> T {
    THREAD.with(|thread| work(&mut thread.calls.borrow_mut()))
}

fn end_calls(calls: &mut Vec<Call>, kept: usize) {
    while calls.len() > kept
        && let Some(call) = calls.pop()
    {
        let total = call.began.elapsed();
        let caller = calls.last_mut();
        // A function that calls itself would otherwise have its time counted at every level.
        let recurs = caller.as_ref().is_some_and(|caller| caller.key == call.key);
        caller.into_iter().for_each(|caller| caller.in_callees += total);
        for figures in SESSION.profile.lock().entry(call.key).or_default() {
            figures.calls += 1;
            figures.own += total.saturating_sub(call.in_callees);
            figures.total += if recurs { Duration::ZERO } else { total };
        }
    }
}

/// The figures of at most this many functions. A frame's start again once they are read.
pub fn figures(period: Period, most: usize) -> Vec<ScriptLanguageExtensionProfilingInfo> {
    let mut table = SESSION.profile.lock();
    let called = table.iter_mut().filter(|(_, figures)| figures[period as usize].calls > 0);
    let listed = called.take(most).map(|((file, line, name), figures)| {
        let Figures { calls, total, own } = match period {
            Period::Frame => std::mem::take(&mut figures[period as usize]),
            Period::SinceStart => figures[period as usize],
        };
        ScriptLanguageExtensionProfilingInfo {
            signature: StringName::from(&format!("{file}::{line}::{name}")),
            call_count: calls,
            total_time: total.as_micros() as u64,
            self_time: own.as_micros() as u64,
        }
    });
    listed.collect()
}
