//! The formats in force: those registered by hand, and the project's global classes.
//!
//! Global classes are instantiated when a format is first needed. That is late enough for their
//! scripts to name autoloads, and still in time for the first autoload to load a file. No lock is
//! held while a script loads, runs or is released, since any of those may come back here.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use formats::{Failure, Format, Result};
use godot::classes::{FileAccess, ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_engine_api::FORMAT_RESOURCE;

use super::class::ResourceFormat;
use super::declared::{Carried, Declared};
use super::registered::Registered;
use super::scripted::Scripted;
use crate::files;
use crate::project::global_classes;

struct Registry {
    /// Latest last.
    by_hand: Vec<Registered>,
    /// By the path of the script.
    project: BTreeMap<String, Registered>,
    /// The scripts with a `defformat` that have run.
    running: BTreeSet<String>,
    /// Scripts that have yet to be instantiated.
    pending: BTreeSet<String>,
    has_listed_classes: bool,
}

impl Registry {
    const EMPTY: Self = Self {
        by_hand: Vec::new(),
        project: BTreeMap::new(),
        running: BTreeSet::new(),
        pending: BTreeSet::new(),
        has_listed_classes: false,
    };

    fn formats(&self) -> impl Iterator<Item = &Registered> {
        self.by_hand.iter().rev().chain(self.project.values())
    }
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry::EMPTY);

thread_local! {
    /// The scripts that this thread is in the middle of instantiating.
    static IN_PROGRESS: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// Every format, the one with the best claim to an extension first.
pub(super) fn all() -> Vec<Registered> {
    REGISTRY.lock().formats().cloned().collect()
}

/// The format that loads and saves a path. An imported format does neither.
pub(super) fn for_path(path: &str) -> Option<Registered> {
    REGISTRY
        .lock()
        .formats()
        .find(|format| !format.is_imported() && format.recognizes_path(path))
        .cloned()
}

pub(super) fn has_format(path: &str) -> bool {
    for_path(path).is_some()
}

pub(super) fn add(format: Scripted) {
    remove(format.object.instance_id());
    REGISTRY.lock().by_hand.push(Registered::Scripted(format));
}

pub(super) fn remove(object: InstanceId) {
    let _released_after_the_lock: Vec<_> = REGISTRY
        .lock()
        .by_hand
        .extract_if(.., |format| {
            format.scripted().is_some_and(|it| it.object.instance_id() == object)
        })
        .collect();
}

pub(super) fn clear() {
    let finished = Registry { has_listed_classes: true, ..Registry::EMPTY };
    let _released_after_the_lock = std::mem::replace(&mut *REGISTRY.lock(), finished);
}

/// The scripts that the registered formats are made of, for an export.
pub fn project_scripts() -> Vec<Gd<Script>> {
    let scripts = |format: Registered| match format {
        Registered::Scripted(format) => {
            [format.object.get_script(), format.resource_script().cloned()]
        }
        Registered::Declared(format) => [format.script(), None],
    };
    all().into_iter().filter(|format| !format.is_imported()).flat_map(scripts).flatten().collect()
}

/// Takes up the `defformat` of a script whose new version is about to run, and gives what its
/// objects hold, for that version to read.
pub fn renew_declared(
    script: Gd<Script>,
    path: &str,
    text: &str,
    objects: &[InstanceId],
) -> Option<Carried> {
    let format = Declared::read(path, text, Some(script), has_format)?;
    REGISTRY.lock().running.insert(path.to_owned());
    let _released_after_the_lock =
        REGISTRY.lock().project.insert(path.to_owned(), Registered::Declared(format.clone()));
    Some(Carried::take(format, objects))
}

/// Puts the project's formats in force, in a game, where they never change.
pub(super) fn refresh_in_game() {
    if !REGISTRY.lock().has_listed_classes {
        list_classes();
    }
    instantiate_pending();
}

/// Notes every global format class as pending, and drops the formats of classes that are gone.
pub(super) fn list_classes() {
    let classes = global_classes();
    // An export lists every class of the project, whether or not it holds the script.
    let is_present = |path: &&str| {
        FileAccess::file_exists(*path) || FileAccess::file_exists(&format!("{path}.remap"))
    };
    let scripts = ["ResourceFormat", FORMAT_RESOURCE].map(|base| classes.scripts_extending(base));
    let mut scripts: BTreeSet<String> =
        scripts.into_iter().flatten().filter(is_present).map(str::to_owned).collect();
    // A `defformat` that has run is in force before the editor has listed its class.
    let running: Vec<String> = REGISTRY.lock().running.iter().cloned().collect();
    scripts.extend(running.into_iter().filter(|path| is_present(&path.as_str())));
    let mut registry = REGISTRY.lock();
    let released: Vec<_> =
        registry.project.extract_if(.., |path, _| !scripts.contains(path)).collect();
    (registry.pending, registry.has_listed_classes) = (scripts, true);
    drop(registry);
    drop(released);
}

/// Threads that arrive together each do the work, as one that waited could be waited for in turn.
pub(super) fn instantiate_pending() {
    let next =
        || IN_PROGRESS.with_borrow(|busy| REGISTRY.lock().pending.difference(busy).next().cloned());
    let mut has_changed = false;
    while let Some(path) = next() {
        has_changed = true;
        IN_PROGRESS.with_borrow_mut(|busy| busy.insert(path.clone()));
        let _released_after_the_lock = match formats::guarded(|| instantiate(&path)) {
            Ok(Some(format)) => REGISTRY.lock().project.insert(path.clone(), format),
            Ok(None) => REGISTRY.lock().project.remove(&path),
            // What an earlier version of the script declared stays in force. Were its extensions to
            // vanish, the editor would take the files for deleted, and delete their UIDs.
            Err(failure) => {
                failure.report("register the format", &path);
                None
            }
        };
        REGISTRY.lock().pending.remove(&path);
        IN_PROGRESS.with_borrow_mut(|busy| busy.remove(&path));
    }
    if has_changed {
        report_shared_extensions();
    }
}

/// Only the first of the project's formats with an extension gets its files.
fn report_shared_extensions() {
    let project = REGISTRY.lock().project.clone();
    for (index, (path, format)) in project.iter().enumerate() {
        for (earlier_path, earlier) in project.iter().take(index) {
            let is_shared = |extension: &&String| earlier.extension_list().contains(extension);
            if let Some(extension) = format.extension_list().iter().find(is_shared)
                && format.declared().or(earlier.declared()).is_some()
            {
                let cause = format!("'{earlier_path}' has the extension .{extension} too");
                Failure::new(Error::ERR_ALREADY_EXISTS, cause).report("register the format", path);
            }
        }
    }
}

/// The format of a global class, or none for one that is only a base or opts out.
fn instantiate(path: &str) -> Result<Option<Registered>> {
    let refuse = |cause: &str| Failure::new(Error::ERR_CANT_CREATE, cause);
    if path.to_lowercase().ends_with(".tur") {
        let known = REGISTRY.lock().project.get(path).and_then(Registered::declared).cloned();
        let (text, script) =
            (files::read_file(path)?, known.as_ref().and_then(Declared::kept_script));
        if let Some(format) = Declared::read(path, &text, script, has_format) {
            return Ok(Some(Registered::Declared(format)));
        }
        let classes = global_classes();
        if !classes.scripts_extending("ResourceFormat").any(|listed| listed == path) {
            // A form that is half typed still stands for its files.
            return Ok(known.filter(|_| text.contains("defformat")).map(Registered::Declared));
        }
    }
    let script =
        ResourceLoader::singleton().load(path).and_then(|script| script.try_cast::<Script>().ok());
    let mut script = script.filter(|script| !script.get_instance_base_type().is_empty());
    let script = script.as_mut().ok_or_else(|| refuse("its script does not compile"))?;
    if script.is_abstract() {
        return Ok(None);
    }
    let object = if script.can_instantiate() {
        let mut object = ResourceFormat::new_gd();
        object.set_script(&*script);
        Some(object)
    } else if script.is_class("GDScript") {
        // Unlike `set_script`, this gives a working instance in the editor even without `@tool`.
        script.try_call("new", &[]).ok().and_then(|object| object.try_to().ok())
    } else {
        None
    };
    let object: Gd<ResourceFormat> = object.ok_or_else(|| {
        refuse("its script does not compile, or is not a tool script (`:tool true`), which the editor needs")
    })?;
    if !object.has_method("_get_extensions") || !ResourceFormat::is_project_wide(object.clone()) {
        return Ok(None);
    }
    Scripted::describe(object, has_format).map(Registered::Scripted).map(Some)
}
