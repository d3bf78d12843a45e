//! The project as the editor has it, unsaved scenes included, for warnings, completion and hover.

mod extensions;
mod live;
mod plugin;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use godot::classes::{EditorInterface, ProjectSettings};
use godot::prelude::*;
use turmeric_advice::{Advisor, Scenes};
use turmeric_compiler::Outcome;
use turmeric_extension::compiling::{self, Problem};
use turmeric_extension::validation;
use turmeric_godot_host::language::{in_editor, name_for_path};
use turmeric_godot_types::Scripts;
use turmeric_survey::Survey;

/// The editor does not report every change of a file, so the disk is also looked at from time to
/// time: after this many times as long as the last look took.
const REST_PER_LOOK: u32 = 500;

/// What the editor writes above a line when `[Ignore]` is clicked in the list of warnings.
const IGNORE_MARK: &str = "@warning_ignore(";

static HAS_IGNORE_MARK: AtomicBool = AtomicBool::new(false);
static WATCHED: Mutex<Option<Watched>> = Mutex::new(None);
static HAVE_FILES_CHANGED: AtomicBool = AtomicBool::new(false);
static HAS_SCENE_CHANGED: AtomicBool = AtomicBool::new(true);

struct Watched {
    survey: Survey,
    next_look: Instant,
    /// The roots of the scenes that stand for their files, with their paths.
    live: Vec<(InstanceId, String)>,
    /// The survey has changed since a script was last validated.
    is_news: bool,
}

impl Watched {
    fn new() -> Self {
        let root = PathBuf::from(ProjectSettings::singleton().globalize_path("res://").to_string());
        // A game that runs from a pack has no such folder.
        let (root, start) =
            (Some(root).filter(|root| root.join("project.godot").is_file()), Instant::now());
        let survey = Survey::new(root);
        Self {
            survey,
            next_look: start + start.elapsed() * REST_PER_LOOK,
            live: vec![],
            is_news: false,
        }
    }

    fn look_at_disk(&mut self) {
        let start = Instant::now();
        if HAVE_FILES_CHANGED.swap(false, Ordering::Relaxed)
            || !in_editor()
            || start >= self.next_look
        {
            self.is_news |= self.survey.refresh();
            self.next_look = start + start.elapsed() * REST_PER_LOOK;
        }
    }

    /// Drops the scenes that have been closed, or saved under another name.
    fn drop_closed_scenes(&mut self) {
        let is_closed = |(root, path): &mut (InstanceId, String)| {
            Gd::<Node>::try_from_instance_id(*root)
                .ok()
                .is_none_or(|root| live::path_of(&root) != *path)
        };
        for (_, path) in self.live.extract_if(.., is_closed) {
            self.is_news |= self.survey.set_live_scene(&path, None);
        }
    }
}

fn with_watched<T>(work: impl FnOnce(&mut Watched) -> T) -> T {
    // Reading a node may run a tool script, so no lock is held meanwhile.
    let is_due = in_editor() && HAS_SCENE_CHANGED.swap(false, Ordering::Relaxed);
    let root = is_due.then(|| EditorInterface::singleton().get_edited_scene_root()).flatten();
    let edited = root.map(|root| ((root.instance_id(), live::path_of(&root)), live::scene(&root)));
    let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
    let watched = watched.get_or_insert_with(Watched::new);
    watched.look_at_disk();
    watched.drop_closed_scenes();
    if let Some((entry, scene)) = edited {
        watched.is_news |= watched.survey.set_live_scene(&entry.1, Some(scene));
        watched.live.retain(|known| *known != entry);
        watched.live.push(entry);
    }
    work(watched)
}

pub fn with_survey<T>(work: impl FnOnce(&Survey) -> T) -> T {
    with_watched(|watched| work(&watched.survey))
}

/// The errors and all the warnings of a text, in the form that the engine lists.
pub fn validate(source: &GString, edited: &GString) -> VarDictionary {
    let (text, path, mut problems) =
        (source.to_string(), name_for_path(&edited.to_string()), vec![]);
    let mut checked = with_watched(|watched| {
        watched.is_news = false;
        compiling::with_compiler(&path, |compiler, sources| {
            Advisor::up_to_date(&watched.survey, compiler, |compiler, advisor| {
                compiler.check_script_and(
                    sources,
                    &path,
                    &text,
                    |ck, module, Outcome { value, diagnostics }| {
                        let report = advisor.report(ck, module, diagnostics, Scenes::Included);
                        problems = report
                            .diagnostics
                            .iter()
                            .map(|it| Problem::new(it, &report.files))
                            .collect();
                        Outcome { value, diagnostics: vec![] }
                    },
                )
            })
        })
    });
    checked.problems.append(&mut problems);
    HAS_IGNORE_MARK.store(text.contains(IGNORE_MARK), Ordering::Relaxed);
    validation::answer(&checked, edited)
}
