//! Scripts as the engine sees them: the resource, its file format, and its instances.
//!
//! A [`TurmericScript`] has a source text and, once that has compiled, a [`version::Version`].
//! Reloading publishes a new version, which every instance follows at once.

mod active;
mod arrival;
mod assigning;
mod choices;
mod companions;
mod construct;
mod defaults;
mod describe;
mod following;
mod format;
mod freezing;
mod functions;
pub mod inherited;
#[cfg(feature = "editor")]
mod inspected;
mod instance;
mod instance_table;
mod lineage;
mod loan;
mod loans;
mod lost_nodes;
mod merging;
mod nested_nodes;
mod node_containers;
pub mod parts;
mod placeholder;
mod placeholder_table;
mod published;
mod reloading;
mod resource;
mod retired;
mod reviews;
mod seldom;
mod state;
mod stored;
mod unfit;
mod version;
pub mod walking;

use std::sync::Once;

use godot::classes::{Engine, ResourceLoader};
use godot::prelude::*;
use turmeric_engine_api::{Base, Project, ScriptRef};

use crate::compiling::OpenProject;
use crate::language;

pub use format::read_file;
pub use functions::NamedFunction;
#[cfg(feature = "editor")]
pub use inspected::{export_of, field_of, has_script};
pub use instance::{Instance, has_property, hold_owner, written_signal_name};
pub use loans::{end_loans, lent_value, recall, review_loans, settle_loans};
pub use placeholder::stands_in_for;
pub use reloading::{reload, reload_changed_files, reload_from_files};
pub use resource::TurmericScript;
pub use reviews::run_reviews;
pub use unfit::report_unfit_values;

/// The most scripts that the search for a class's icon or base goes through.
const MAX_BASES: usize = 1000;

pub fn start() {
    construct::register_new();
    formats::register::<format::TurmericResourceLoader, format::TurmericResourceSaver>();
    lost_nodes::start();
}

pub fn stop() {
    lost_nodes::stop();
    formats::unregister::<format::TurmericResourceLoader, format::TurmericResourceSaver>();
}

/// The editor loads scripts before it has listed every class or imported every file that they
/// name, so a script that was refused gets another try whenever the project's files change.
pub fn watch_project() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let editor =
            in_editor().then(|| Engine::singleton().get_singleton("EditorInterface")).flatten();
        let files = editor.and_then(|mut editor| {
            editor.call("get_resource_filesystem", &[]).try_to::<Gd<Object>>().ok()
        });
        if let Some(mut files) = files {
            let retry = Callable::from_fn("retry_refused_scripts", |_| reloading::retry_refused());
            for signal in ["filesystem_changed", "script_classes_updated"] {
                // gdext's own `connect` would warn at exit of a connection that ends with the editor.
                files.call("connect", &[signal.to_variant(), retry.to_variant()]);
            }
        }
    });
}

fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// What the compiler and its messages call a script with this resource path.
pub fn name_for_path(path: &str) -> String {
    if path.is_empty() {
        format!("res://<unsaved>.{}", language::EXTENSION)
    } else {
        path.to_owned()
    }
}

fn cached(path: &str) -> Option<Gd<TurmericScript>> {
    ResourceLoader::singleton().get_cached_ref(path)?.try_cast().ok()
}

/// The loaded scripts that stand for their files.
pub fn loaded() -> Vec<Gd<TurmericScript>> {
    let shared = state::all().into_iter().filter(|state| state.identity.lock().is_shared);
    shared.filter_map(|state| state.resource()).collect()
}

/// The text of the script that is loaded from a path, which may be newer than the file.
pub fn loaded_text(path: &str) -> Option<String> {
    Some(TurmericScript::state(&cached(path)?).text())
}

/// The script, in any language, that compiled code names. It is loaded if need be.
pub fn resolve(script: &ScriptRef) -> Result<Gd<godot::classes::Script>, String> {
    // A private script has no file, and the loader refuses one that this thread is still loading.
    let found =
        script.id.and_then(state::find_unlisted).or_else(|| cached(&script.path)).map(Gd::upcast);
    found
        .or_else(|| ResourceLoader::singleton().load(script.path.as_str())?.try_cast().ok())
        .ok_or_else(|| format!("cannot load the script `{}`", script.path))
}

/// What the editor's scan records of a file. It only reads, so a broken script keeps its class.
pub fn global_class(path: &str) -> VarDictionary {
    let header = |path: &str| Some(crate::compiling::script_header(path, &read_file(path).ok()?));
    let Some((own, name)) =
        header(path).and_then(|own| own.global_name.clone().map(|name| (own, name)))
    else {
        return VarDictionary::new();
    };

    // The list wants the nearest base that has a name, and a class that leads back to itself would
    // hang the editor.
    let project = OpenProject::default();
    let (mut base, mut named_base) = (own.base.clone(), None);
    for step in 0..=MAX_BASES {
        let next = match base {
            None => break,
            Some(Base::Path(path)) => header(&path)
                .inspect(|next| named_base = named_base.take().or(next.global_name.clone())),
            Some(Base::Class(class)) if class == name => {
                named_base = None;
                break;
            }
            Some(Base::Class(class)) => {
                let script = project.class(&class).and_then(|class| class.script);
                named_base.get_or_insert(class);
                script.and_then(|path| header(&path))
            }
        };
        if step == MAX_BASES
            || next.as_ref().is_some_and(|next| next.global_name.as_ref() == Some(&name))
        {
            named_base = None;
            break;
        }
        base = next.and_then(|next| next.base);
    }
    vdict! {
        "name" => name.as_str(),
        "base_type" => named_base.as_deref().unwrap_or("RefCounted"),
        "icon_path" => own.icon.as_deref().unwrap_or_default(),
        "is_abstract" => false,
        "is_tool" => own.tool,
    }
}
