//! Compiling a script's source, and moving its instances and dependants to the new version.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use godot::classes::Script;
use godot::global::Error;
use godot::prelude::*;
use turmeric_engine_api::{FORMAT_RESOURCE, Name, Sharing};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, variant};

use super::active::Active;
use super::assigning::Source;
use super::companions::Marked;
use super::instance::Instance;
use super::state::{self, Identity, ScriptState};
use super::version::{Member, Version};
use super::{TurmericScript, construct, instance, placeholder};
use crate::compiling::{self, Occasion, Problem};
use crate::resource_format::renew_declared;
use crate::running;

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
pub fn load(script: &Gd<TurmericScript>, path: &str, is_shared: bool) {
    let state = TurmericScript::state(script);
    let loading_on = Some(std::thread::current().id());
    *state.identity.lock() =
        Identity { path: path.to_owned(), is_shared, loading_on, was_refused: false };
    let mut changed = Vec::new();
    build(script, Occasion::Load, Errors::Report, &mut changed);
    if !changed.is_empty() {
        follow_changes(&changed);
    }
    state.identity.lock().loading_on = None;
}

/// Builds a script from its present source, and then the scripts that depend on it.
pub fn reload(script: &Gd<TurmericScript>) -> Error {
    reload_together(std::slice::from_ref(script), Occasion::Reload)
}

/// As [`reload`], but the script's own top-level definitions start afresh.
pub fn restart(script: &Gd<TurmericScript>) -> Error {
    reload_together(std::slice::from_ref(script), Occasion::Restart)
}

/// Reads scripts from their files again, as the editor asks of a running game.
pub fn reload_from_files(scripts: Vec<Gd<TurmericScript>>) {
    let read: Vec<_> = scripts.into_iter().filter(|script| read_again(script).is_some()).collect();
    reload_together(&read, Occasion::Reload);
}

pub fn reload_changed_files() {
    let mut changed = super::loaded();
    changed.retain(|script| read_again(script) == Some(true));
    reload_together(&changed, Occasion::Reload);
}

/// Builds again each script that the compiler has refused, in case the project has changed for it.
pub fn retry_refused() {
    follow_changes(&[]);
}

/// Takes a script's source from its file, if it has one, and says whether that differs.
fn read_again(script: &Gd<TurmericScript>) -> Option<bool> {
    if script.is_built_in() {
        return None;
    }
    let (state, path) = (TurmericScript::state(script), script.get_path().to_string());
    let text = super::read_file(&path).map_err(|failure| failure.report("reload", &path)).ok()?;
    let differs = text != state.text();
    state.set_source(variant::engine_text(&text));
    Some(differs)
}

fn reload_together(scripts: &[Gd<TurmericScript>], occasion: Occasion) -> Error {
    let mut outcome = Error::OK;
    let mut changed = Vec::new();
    for script in scripts {
        let path = script.get_path().to_string();
        let is_shared = !script.is_built_in() && super::cached(&path).as_ref() == Some(script);
        let state = TurmericScript::state(script);
        {
            let mut identity = state.identity.lock();
            if identity.loading_on.is_none() {
                (identity.path, identity.is_shared) = (super::name_for_path(&path), is_shared);
            }
        }
        match build(script, occasion, Errors::Report, &mut changed) {
            Error::OK if is_shared => changed.push(Name::from(path.as_str())),
            Error::OK => {}
            error => outcome = error,
        }
    }
    if !changed.is_empty() {
        follow_changes(&changed);
    }
    outcome
}

/// Builds the scripts that were made from changed files, bases first, and those that were refused.
fn follow_changes(changed: &[Name]) {
    let mut stale = Vec::new();
    for state in state::all() {
        let identity = state.identity.lock().clone();
        let version = state.version.load_full();
        let depends = version.as_ref().is_some_and(|version| {
            version.class.dependencies.iter().any(|path| changed.contains(path))
        });
        let is_done =
            identity.is_shared && changed.iter().any(|path| *path == identity.path.as_str());
        if (depends || identity.was_refused) && !is_done && identity.loading_on.is_none() {
            let depth = version.map_or(usize::MAX, |version| version.class.ancestors.len());
            stale.push((
                depth,
                state,
                if identity.was_refused { Errors::Ignore } else { Errors::Report },
            ));
        }
    }
    stale.sort_by_key(|&(depth, ..)| depth);
    let mut also_changed = Vec::new();
    for (_, state, errors) in stale {
        if let Some(script) = state.resource() {
            build(&script, Occasion::Load, errors, &mut also_changed);
        }
    }
    if !also_changed.is_empty() {
        follow_changes(&also_changed);
    }
}

/// Adds to `changed` the files that turn out to differ from what other scripts were made from.
fn build(
    script: &Gd<TurmericScript>,
    occasion: Occasion,
    errors: Errors,
    changed: &mut Vec<Name>,
) -> Error {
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

    let state = TurmericScript::state(script);
    let compiled = compile(&state, occasion, changed);
    state.identity.lock().was_refused = compiled.is_err();
    state.set_valid(compiled.is_ok());
    match compiled {
        Ok(version) => {
            let is_format = version.is_shared && version.class.native_base == FORMAT_RESOURCE;
            let carried = is_format.then(|| {
                let script = script.clone().upcast();
                renew_declared(script, &version.path, &state.text(), &owners(&state))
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
            placeholder::fall_back(&state);
            Error::ERR_PARSE_ERROR
        }
    }
}

fn compile(
    state: &ScriptState,
    occasion: Occasion,
    changed: &mut Vec<Name>,
) -> Result<Version, Vec<Problem>> {
    let Identity { path, is_shared, .. } = state.identity.lock().clone();
    let last_private = state
        .version
        .load()
        .as_ref()
        .filter(|version| !version.is_shared)
        .map(|version| version.class.id);
    let sharing = if is_shared { Sharing::Shared } else { Sharing::Private(last_private) };
    let text = state.text();
    let (compiled, found) = compiling::compile(&path, &text, sharing, occasion);
    changed.extend(found);
    let script = compiled.value.ok_or(compiled.problems)?;
    let base = script.class.ancestors.first().map(super::resolve).transpose();
    let version =
        base.and_then(|base: Option<Gd<Script>>| Version::new(script, &path, is_shared, base));
    let mut version = version.map_err(|message| vec![Problem::of_file(&path, message)])?;
    // A script that extends nothing fits any object. As in GDScript, its own objects are counted.
    if version.class.native_base == "Object" && extends_nothing(&version, &text) {
        version.new_class = "RefCounted".into();
    }
    Ok(version)
}

fn extends_nothing(version: &Version, text: &str) -> bool {
    match version.base.as_ref().and_then(|base| Gd::clone(base).try_cast::<TurmericScript>().ok()) {
        Some(base) => TurmericScript::state(&base)
            .version
            .load()
            .as_ref()
            .is_some_and(|base| base.new_class != "Object"),
        None => compiling::script_header(&version.path, text).base.is_none(),
    }
}

/// Publishes a version and runs its top-level forms. False if they fail.
fn start(script: &Gd<TurmericScript>, state: &ScriptState, version: Arc<Version>) -> bool {
    let previous = state.version.load_full();
    let fitting = previous
        .as_ref()
        .filter(|previous| previous.class.id == version.class.id && version.may_run);
    let displaced: Vec<_> = match &previous {
        Some(previous) if fitting.is_none() => {
            owners(state).into_iter().map(|owner| Values::read(owner, previous)).collect()
        }
        _ => Vec::new(),
    };

    let is_prepared = version.prepare();
    publish(state, &version);
    let following = if fitting.is_some() { owners(state) } else { Vec::new() };
    placeholder::show(script, version.class.clone());
    offer_statics(script, state, &version);
    let has_started = is_prepared && (!version.may_run || version.run_top_level());

    if let Some(previous) = fitting {
        instance::follow_reload(&following, previous, &version);
    }
    displaced.into_iter().for_each(|values| values.attach_again(script, construct::Init::Skip));
    if version.may_run {
        // The script has become a tool, or a tool has been mended.
        for owner in state.placeholders.owners() {
            Values::read(owner, &version).attach_again(script, construct::Init::Run);
        }
    }
    if !has_started && previous.is_none() && !super::in_editor() {
        let instances = state.instances.lock();
        let withdrawn = instances.is_empty().then(|| state.version.replace(None));
        drop(instances);
        running::retire(withdrawn);
    }
    has_started
}

/// Under the lock, so that no instance is made for the old version and then missed.
fn publish(state: &ScriptState, version: &Arc<Version>) {
    let instances = state.instances.lock();
    if state.version.load().as_ref().is_some_and(|previous| previous.class.id == version.class.id) {
        instances.values().for_each(|instance| version.adopt(instance));
    }
    let previous = state.version.replace(Some(version.clone()));
    state.wants_notifications.store(!version.hooks.notification.is_empty(), Ordering::Relaxed);
    drop(instances);
    running::retire(previous);
}

fn owners(state: &ScriptState) -> Vec<InstanceId> {
    let mut owners: Vec<_> =
        state.instances.lock().keys().map(|&id| InstanceId::from_i64(id as i64)).collect();
    owners.sort();
    owners
}

/// The engine has no hook for calls on a script resource, but asks the resource's own script
/// instance first. So the resource gets a hidden script that holds just the static methods.
fn offer_statics(script: &Gd<TurmericScript>, state: &ScriptState, version: &Version) {
    let existing = state.statics.lock().clone();
    if running::has_shut_down()
        || existing.is_none() && !version.class.methods.iter().any(|method| method.is_static)
    {
        return;
    }
    let statics = existing.map_or_else(TurmericScript::new_gd, |statics| statics.0);
    publish(&TurmericScript::state(&statics), &Arc::new(version.statics()));
    *state.statics.lock() = Some(Shared(statics.clone()));
    if version.may_run {
        construct::attach(&script.to_variant(), &statics.to_variant(), construct::Init::Skip);
    }
}

/// What an object's script properties held, by name.
struct Values {
    owner: InstanceId,
    values: Vec<(StringName, Variant)>,
}

impl Values {
    fn read(owner: InstanceId, version: &Version) -> Self {
        let object = Gd::<Object>::try_from_instance_id(owner).ok();
        let names = version
            .class
            .properties
            .iter()
            .map(|property| StringName::from(property.name.as_str()));
        let names = names.filter(|name| !placeholder::lacks_choice(owner, name));
        let values = names.filter_map(|name| {
            let object = object.as_ref()?.to_variant();
            let saved = running_export(&object, &name).map(|(active, at)| active.value_to_save(at));
            Some((name.clone(), saved.or_else(|| variant::get_named(&object, &name))?))
        });
        Self { owner, values: values.collect() }
    }

    /// Gives the object a new instance or placeholder, with the values, as if they were loaded.
    fn attach_again(self, script: &Gd<TurmericScript>, init: construct::Init) {
        let Ok(mut owner) =
            Gd::<Object>::try_from_instance_id(self.owner).map(|owner| owner.to_variant())
        else {
            return;
        };
        let marked = Marked::of(self.owner, Marked::take).unwrap_or_default();
        construct::attach(&owner, &Variant::nil(), init);
        construct::attach(&owner, &script.to_variant(), init);
        Marked::of(self.owner, |new| new.swap(&marked));
        for (name, value) in &self.values {
            match running_export(&owner, name) {
                Some((active, index)) => _ = active.write(index, value, Source::Stored),
                None => _ = variant::set_named(&mut owner, name, value),
            }
        }
    }
}

/// An object's instance, and the index of its export with a name.
fn running_export(object: &Variant, name: &StringName) -> Option<(Active, usize)> {
    let active = Instance::activate_on(Live::in_variant(object)?)?;
    let &Member::Property(index) = active.version.members.get(name)? else { return None };
    active.version.class.properties[index].exported.then_some((active, index))
}
