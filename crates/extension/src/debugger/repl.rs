//! The game's end of the REPL. It listens only in a debug build that is attached to a debugger.

use std::ops::Range;

use godot::classes::{Engine, EngineDebugger, Os, SceneTree, Script};
use godot::global::Error;
use godot::prelude::*;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{guarded, text, variant};
use turmeric_godot_host::heap::{State, bare_state};
use turmeric_godot_host::{context, debugging, evaluating, running};
use turmeric_runtime::Stop;
use turmeric_syntax::{FileId, Form, Name};

use super::messages::{self, ANSWER, EVALUATE, PREFIX};
use super::session::SESSION;
use crate::compiling::{self, Problem};
use crate::{script, state};

/// The most characters that are sent of what an entry prints.
const LONGEST_ANSWER: usize = 10_000;

/// The text to show, and the value as a tree if it is one.
type Answer = Result<(String, Variant), String>;

pub fn start() {
    if Os::singleton().is_debug_build() {
        let listen =
            Callable::from_sync_fn("turmeric_repl", |arguments| receive(arguments).is_some());
        EngineDebugger::singleton().register_message_capture(PREFIX, &listen);
    }
}

pub fn stop() {
    forget_root();
    let mut debugger = EngineDebugger::singleton();
    if debugger.is_active() && debugger.has_capture(PREFIX) {
        debugger.unregister_message_capture(PREFIX);
    }
}

fn receive(arguments: &[&Variant]) -> Option<()> {
    let [message, data] = arguments else { return None };
    let data = data.try_to::<VarArray>().ok().filter(|_| message.stringify() == EVALUATE)?;
    let [text, open_script] =
        [data.get(0)?, data.get(1)?].map(|part| text::rust_text(&part.stringify()));
    let answer = debugging::muted(|| {
        guarded(|| redefine(&text, &open_script).unwrap_or_else(|| evaluate(&text)))
    });
    let answer =
        answer.unwrap_or_else(|| Err("the REPL failed on this, which is a bug in Turmeric".into()));
    let is_fine = answer.is_ok();
    let (text, tree) = answer.unwrap_or_else(|text| (text, Variant::nil()));
    let reply = varray![&variant::from_text(&text), is_fine, &tree];
    EngineDebugger::singleton().send_message(&messages::full_name(ANSWER), &reply);
    Some(())
}

fn evaluate(text: &str) -> Answer {
    let compiled =
        compiling::with_compiler("repl", |compiler, sources| compiler.compile_entry(sources, text));
    let entry = compiled.value.ok_or_else(|| errors(&compiled.problems))?;
    let function = running::link(entry.unit)?.function(entry.entry);
    let root = root();
    let (outcome, printed) = turmeric_runtime::capture_output(|| {
        context::as_instance(root.as_ref(), || evaluating::evaluate(&function, None))
    });
    let mut printed = printed.trim_end().to_owned();
    if let Some((end, _)) = printed.char_indices().nth(LONGEST_ANSWER) {
        printed.replace_range(end.., "...");
    }
    match outcome {
        Ok(tree) if printed.is_empty() => Ok((entry.description, tree)),
        Ok(tree) if entry.description == "nil" => Ok((printed, tree)),
        Ok(tree) => Ok((format!("{printed} : {}", entry.description), tree)),
        Err(Stop::Suspended(_)) => {
            Ok(("waiting; what it prints later goes to the Output panel".into(), Variant::nil()))
        }
        Err(Stop::Failed(error)) => Err(format!("{printed}\n{error}").trim_start().to_owned()),
    }
}

fn errors(problems: &[Problem]) -> String {
    let errors = problems.iter().filter(|problem| problem.is_error);
    errors.map(|problem| problem.message.as_str()).collect::<Vec<_>>().join("\n")
}

fn root() -> Option<State> {
    let mut known = SESSION.root.lock();
    if known.is_none() {
        let tree = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?;
        let mut root = tree.get_root().filter(|root| root.is_inside_tree())?;
        root.connect("tree_exited", &Callable::from_fn("forget_root", |_| forget_root()));
        *known = Some(bare_state(Live::of(&root)));
    }
    known.clone()
}

/// Tasks and closures of the REPL's end before the root does.
fn forget_root() {
    let root = SESSION.root.lock().take();
    if let Some(root) = root {
        root.kill();
    }
}

/// The name that a `defn` defines.
fn function_name(form: &Form) -> Option<Name> {
    let (_, parts) = form.as_call().filter(|(head, _)| *head == "defn")?;
    parts.iter().filter_map(Form::as_symbol).find(|name| !name.starts_with('^'))
}

/// Where a source defines a function: at its top level, or directly in a script or module form.
fn definition(source: &str, name: Name) -> Option<Range<usize>> {
    let forms = turmeric_syntax::read(FileId::default(), source, "").forms;
    let inner = forms.iter().filter(|form| function_name(form).is_none()).flat_map(Form::children);
    forms
        .iter()
        .chain(inner)
        .find(|form| function_name(form) == Some(name))
        .map(|form| form.span.range())
}

/// If the entry is a `defn` that a loaded script has too, swaps it into that script's source.
fn redefine(entry: &str, open_script: &str) -> Option<Answer> {
    let [form] = &turmeric_syntax::read(FileId::default(), entry, "").forms[..] else {
        return None;
    };
    let (name, entry) = (function_name(form)?, &entry[form.span.range()]);
    let defines = |script: Gd<Script>| {
        let source = text::rust_text(&script.get_source_code());
        Some((script.get_path().to_string(), definition(&source, name)?, source, script))
    };
    let mut owners: Vec<_> = state::loaded().into_iter().filter_map(defines).collect();
    if owners.iter().any(|(path, ..)| path == open_script) {
        owners.retain(|(path, ..)| path == open_script);
    }
    if owners.len() > 1 {
        let paths: Vec<&str> = owners.iter().map(|(path, ..)| path.as_str()).collect();
        return Some(Err(format!(
            "`{name}` is in {}; open the one that you mean",
            paths.join(", ")
        )));
    }
    let (path, range, mut source, mut script) = owners.pop()?;
    // The lines below keep their numbers, so that errors and breakpoints still match the file.
    let lost_lines = source[range.clone()].lines().count().saturating_sub(entry.lines().count());
    source.replace_range(range, &format!("{entry}{}", "\n".repeat(lost_lines)));
    let checked = compiling::check(&path, &source);
    if checked.value.is_none() {
        return Some(Err(errors(&checked.problems)));
    }
    script.set_source_code(&text::engine_text(&source));
    Some(match script::reload(&script) {
        Error::OK => {
            Ok((format!("`{name}` is replaced in {path}, until the game ends"), Variant::nil()))
        }
        _ => Err(format!("{path} could not be reloaded; see the Errors tab")),
    })
}
