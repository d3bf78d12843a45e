//! The scripted formats in force: those registered by hand, and the project's global classes.
//!
//! Global classes are instantiated when a format is first needed. That is late enough for their
//! scripts to name autoloads, and still in time for the first autoload to load a file. No lock is
//! held while a script loads, runs or is released, since any of those may come back here.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use formats::{Failure, Format, Result};
use godot::classes::{Engine, FileAccess, ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;

use super::GlobalClasses;
use super::class::ResourceFormat;
use super::scripted::Scripted;

struct Registry {
    /// Latest last.
    by_hand: Vec<Scripted>,
    /// By the path of the script.
    project: BTreeMap<String, Scripted>,
    /// Scripts that have yet to be instantiated.
    pending: BTreeSet<String>,
    has_listed_classes: bool,
}

impl Registry {
    const EMPTY: Self = Self {
        by_hand: Vec::new(),
        project: BTreeMap::new(),
        pending: BTreeSet::new(),
        has_listed_classes: false,
    };

    fn formats(&self) -> impl Iterator<Item = &Scripted> {
        self.by_hand.iter().rev().chain(self.project.values())
    }
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry::EMPTY);

thread_local! {
    /// The scripts that this thread is in the middle of instantiating.
    static IN_PROGRESS: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// Every format, the one with the best claim to an extension first.
pub(super) fn all() -> Vec<Scripted> {
    REGISTRY.lock().formats().cloned().collect()
}

/// The format that loads and saves a path. An imported format does neither.
pub(super) fn for_path(path: &str) -> Option<Scripted> {
    REGISTRY
        .lock()
        .formats()
        .find(|format| !format.is_imported && format.recognizes_path(path))
        .cloned()
}

pub(super) fn add(format: Scripted) {
    remove(format.object.instance_id());
    REGISTRY.lock().by_hand.push(format);
}

pub(super) fn remove(object: InstanceId) {
    let _released_after_the_lock: Vec<_> = REGISTRY
        .lock()
        .by_hand
        .extract_if(.., |format| format.object.instance_id() == object)
        .collect();
}

pub(super) fn clear() {
    let finished = Registry { has_listed_classes: true, ..Registry::EMPTY };
    let _released_after_the_lock = std::mem::replace(&mut *REGISTRY.lock(), finished);
}

/// The scripts that the registered formats are made of, for an export.
#[cfg(feature = "editor")]
pub(crate) fn project_scripts() -> Vec<Gd<Script>> {
    let formats = all().into_iter().filter(|format| !format.is_imported);
    formats
        .flat_map(|format| [format.object.get_script(), format.resource_script.clone()])
        .flatten()
        .collect()
}

/// Makes sure that the project's formats are in force.
pub(super) fn refresh() {
    if Engine::singleton().is_editor_hint() {
        super::editor::follow_global_classes();
        return;
    }
    if !REGISTRY.lock().has_listed_classes {
        list_classes();
    }
    instantiate_pending();
}

/// Notes every global format class as pending, and drops the formats of classes that are gone.
pub(super) fn list_classes() {
    let classes = GlobalClasses::current();
    // An export lists every class of the project, whether or not it holds the script.
    let is_present = |path: &&str| {
        FileAccess::file_exists(*path) || FileAccess::file_exists(&format!("{path}.remap"))
    };
    let scripts = classes.scripts_extending("ResourceFormat").filter(is_present);
    let scripts: BTreeSet<String> = scripts.map(str::to_owned).collect();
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
    while let Some(path) = next() {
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
}

/// The format of a global class, or none for one that is only a base or opts out.
fn instantiate(path: &str) -> Result<Option<Scripted>> {
    let refuse = |cause: &str| Failure::new(Error::ERR_CANT_CREATE, cause);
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
    Scripted::describe(object).map(Some)
}
