//! Compiling a script's source, and moving its instances and dependants to the new version.

use std::cell::RefCell;
use std::sync::Arc;

use godot::classes::{ClassDb, Script};
use godot::global::Error;
use godot::prelude::*;
use turmeric_compiler::Occasion;
use turmeric_engine_api::{CompiledScript, FORMAT_RESOURCE, Sharing};
use turmeric_godot_ffi::{Shared, text};
use turmeric_godot_host::instances::{self, Displaced, Init};
use turmeric_godot_host::language::{self, SCRIPT_CLASS};
use turmeric_godot_host::script::Version;
use turmeric_godot_host::{context, running};
use turmeric_godot_types::script_header;

use crate::compiling::{self, Aftermath, Problem};
use crate::files;
use crate::resource_format::renew_declared;
use crate::state::{self, Identity, ScriptState};

thread_local! {
    /// The scripts that this thread is building. Their top-level forms may ask for more.
    static BUILDING: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, PartialEq)]
enum Errors {
    Report,
    /// They have been reported before.
    Ignore,
}

/// Builds a script that the loader has just read. Its resource has no path yet.
pub fn load(script: &Gd<Script>, path: &str, is_shared: bool) {
    let state = state::of(script);
    let loading_on = Some(std::thread::current().id());
    state.change_identity(|identity| {
        *identity = Identity { path: path.to_owned(), is_shared, loading_on, ..Identity::default() }
    });
    let mut changed = false;
    build(script, Occasion::Load, Errors::Report, &mut changed);
    if changed {
        follow_changes();
    }
    // An edit on another thread passes over a script that is being loaded.
    if state.live.version.load_full().is_some_and(|version| version.is_outdated()) {
        build(script, Occasion::Load, Errors::Report, &mut changed);
    }
    state.change_identity(|identity| identity.loading_on = None);
}

/// Builds a script from its present source, and then the scripts that rest on what has changed.
pub fn reload(script: &Gd<Script>) -> Error {
    reload_together(std::slice::from_ref(script), Occasion::Reload)
}

/// As [`reload`], but the script's own top-level definitions start afresh.
pub fn restart(script: &Gd<Script>) -> Error {
    reload_together(std::slice::from_ref(script), Occasion::Restart)
}

/// Reads scripts from their files again, as the editor asks of a running game.
pub fn reload_from_files(scripts: Vec<Gd<Script>>) {
    let read: Vec<_> = scripts.into_iter().filter(|script| read_again(script).is_some()).collect();
    reload_together(&read, Occasion::Reload);
}

pub fn reload_changed_files() {
    let mut changed = state::loaded();
    changed.retain(|script| read_again(script) == Some(true));
    reload_together(&changed, Occasion::Reload);
}

/// Builds again each script for which the project's classes or resources have changed, and each
/// that the compiler has refused.
pub fn follow_project() {
    compiling::review_answers();
    follow_changes();
}

/// Takes a script's source from its file, if it has one, and says whether that differs.
fn read_again(script: &Gd<Script>) -> Option<bool> {
    if script.is_built_in() {
        return None;
    }
    let (state, path) = (state::of(script), script.get_path().to_string());
    let text = files::read_file(&path).map_err(|failure| failure.report("reload", &path)).ok()?;
    let differs = text != state.text();
    state.set_source(text::engine_text(&text));
    Some(differs)
}

fn reload_together(scripts: &[Gd<Script>], occasion: Occasion) -> Error {
    let mut outcome = Error::OK;
    let mut changed = false;
    scripts.iter().for_each(|script| state::of(script).offer_source());
    for script in scripts {
        let path = script.get_path().to_string();
        let is_shared = !script.is_built_in() && state::cached(&path).as_ref() == Some(script);
        let state = state::of(script);
        state.change_identity(|identity| {
            if identity.loading_on.is_none() {
                (identity.path, identity.is_shared) = (language::name_for_path(&path), is_shared);
            }
        });
        match build(script, occasion, Errors::Report, &mut changed) {
            Error::OK if is_shared => changed = true,
            Error::OK => {}
            error => outcome = error,
        }
    }
    if changed {
        follow_changes();
    }
    outcome
}

/// Builds the scripts whose code is outdated, bases first, and those that were refused.
fn follow_changes() {
    let mut stale = Vec::new();
    for state in state::unordered() {
        let version = state.live.version.load_full();
        let is_outdated = version.as_ref().is_some_and(|version| version.is_outdated());
        let identity = state.identity.lock();
        if identity.loading_on.is_some() || !is_outdated && !identity.was_refused {
            continue;
        }
        let depth = version.map_or(usize::MAX, |version| version.class.ancestors.len());
        stale.push((depth, identity.clone(), state.clone()));
    }
    stale.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
    let mut changed = false;
    for (_, identity, state) in stale {
        // A source that has been changed since is compiled when its owner says so.
        let is_due = identity.was_refused || identity.source_hash == state.source().hash_u32();
        if let Some(script) = state.resource().filter(|_| is_due) {
            let errors = if identity.was_refused { Errors::Ignore } else { Errors::Report };
            build(&script, Occasion::Load, errors, &mut changed);
        }
    }
    if changed {
        follow_changes();
    }
}

/// Sets `changed` if a file turns out to differ from what other scripts were made from.
fn build(script: &Gd<Script>, occasion: Occasion, errors: Errors, changed: &mut bool) -> Error {
    /// Leaves the list of scripts being built, also in a panic.
    struct Building;
    impl Drop for Building {
        fn drop(&mut self) {
            BUILDING.with_borrow_mut(Vec::pop);
        }
    }
    if BUILDING.with_borrow(|building| building.contains(&script.instance_id())) {
        return Error::ERR_BUSY;
    }
    BUILDING.with_borrow_mut(|building| building.push(script.instance_id()));
    let _building = Building;

    let state = state::of(script);
    let (compiled, aftermath) = compile(&state, occasion);
    *changed |= aftermath.has_found_changes;
    state.identity.lock().was_refused = compiled.is_err();
    state.set_valid(compiled.is_ok());
    let outcome = match compiled {
        Ok(version) => {
            let is_format = version.is_shared && version.class.native_base == FORMAT_RESOURCE;
            let carried = is_format.then(|| {
                renew_declared(script.clone(), &version.path, &state.text(), &state.live.owners())
            });
            let has_started = start(script, &state, Arc::new(version));
            state.set_valid(has_started);
            carried.flatten().into_iter().for_each(|carried| carried.put_back());
            if has_started { Error::OK } else { Error::ERR_SCRIPT_FAILED }
        }
        Err(problems) => {
            problems
                .iter()
                .filter(|problem| problem.is_error && errors == Errors::Report)
                .for_each(Problem::report);
            state.live.placeholders.fall_back();
            Error::ERR_PARSE_ERROR
        }
    };
    aftermath.shared.into_iter().for_each(running::Provided::refresh);
    outcome
}

fn compile(state: &ScriptState, occasion: Occasion) -> (Result<Version, Vec<Problem>>, Aftermath) {
    let Identity { path, is_shared, .. } = state.identity.lock().clone();
    let last_private = state
        .live
        .version
        .load()
        .as_ref()
        .filter(|version| !version.is_shared)
        .map(|version| version.class.id);
    let sharing = if is_shared { Sharing::Shared } else { Sharing::Private(last_private) };
    let source = state.source();
    state.identity.lock().source_hash = source.hash_u32();
    let text = text::rust_text(&source);
    let (compiled, aftermath) = compiling::compile(&path, &text, sharing, occasion);
    aftermath.shared.iter().for_each(running::Provided::prepare);
    state.note_verdict(source, compiled.value.is_some());
    let script = compiled.value.ok_or(compiled.problems);
    (script.and_then(|script| link(script, &path, is_shared, &text)), aftermath)
}

fn link(
    script: CompiledScript,
    path: &str,
    is_shared: bool,
    text: &str,
) -> Result<Version, Vec<Problem>> {
    let imports = script.modules.iter().map(|file| running::import(file)).collect();
    let base = script.class.ancestors.first().map(state::resolve).transpose();
    let version = base.and_then(|base: Option<Gd<Script>>| {
        let ours = base.as_ref().and_then(|base| ScriptState::of(base.instance_id()));
        let base = base.map(|base| (base, ours.and_then(|state| state.live.version.load_full())));
        Version::new(script, running::link, imports, path, is_shared, base)
    });
    let mut version = version.map_err(|message| vec![Problem::of_file(path, message)])?;
    // A script that extends nothing fits any object. As in GDScript, its own objects are counted.
    if version.class.native_base == "Object" && extends_nothing(&version, text) {
        version.new_class = "RefCounted".into();
    }
    Ok(version)
}

fn extends_nothing(version: &Version, text: &str) -> bool {
    match version.base.as_ref().and_then(|base| ScriptState::of(base.instance_id())) {
        Some(base) => {
            base.live.version.load().as_ref().is_some_and(|base| base.new_class != "Object")
        }
        None => script_header(&version.path, text).base.is_none(),
    }
}

/// Publishes a version and runs its top-level forms. False if they fail.
fn start(script: &Gd<Script>, state: &ScriptState, version: Arc<Version>) -> bool {
    let previous = state.live.version.load_full();
    let fitting = previous
        .as_ref()
        .filter(|previous| previous.class.id == version.class.id && version.may_run);
    let displaced: Vec<_> = match &previous {
        Some(previous) if fitting.is_none() => {
            state.live.owners().into_iter().map(|owner| Displaced::read(owner, previous)).collect()
        }
        _ => Vec::new(),
    };

    let is_prepared = version.prepare();
    state.live.publish(&version);
    let following = if fitting.is_some() { state.live.owners() } else { Vec::new() };
    state.live.show(version.class.clone());
    offer_statics(script, state, &version);
    let has_started = is_prepared && (!version.may_run || version.run_top_level());

    if let Some(previous) = fitting {
        instances::follow_reload(&following, previous, &version);
    }
    displaced.into_iter().for_each(|values| values.attach_again(script, Init::Skip));
    if version.may_run {
        // The script has become a tool, or a tool has been mended.
        for owner in state.live.placeholders.owners() {
            Displaced::read(owner, &version).attach_again(script, Init::Run);
        }
    }
    if !has_started && previous.is_none() && !language::in_editor() {
        state.live.withdraw();
    }
    has_started
}

/// The engine has no hook for calls on a script resource, but asks the resource's own script
/// instance first. So the resource gets a hidden script that holds just the static methods.
fn offer_statics(script: &Gd<Script>, state: &ScriptState, version: &Version) {
    let existing = state.statics.lock().clone();
    if context::has_shut_down()
        || existing.is_none() && !version.class.methods.iter().any(|method| method.is_static)
    {
        return;
    }
    let statics = existing.map_or_else(new_script, |statics| statics.0);
    state::of(&statics).live.publish(&Arc::new(version.statics()));
    *state.statics.lock() = Some(Shared(statics.clone()));
    if version.may_run {
        instances::attach(&script.to_variant(), &statics.to_variant(), Init::Skip);
    }
}

/// By its name, since the class is built on this module.
fn new_script() -> Gd<Script> {
    ClassDb::singleton().instantiate(SCRIPT_CLASS).to()
}
