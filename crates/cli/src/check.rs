//! `gdtur check`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use turmeric_advice::{Advisor, Report, Scenes};
use turmeric_compiler::{Compiler, Options};
use turmeric_godot_types::Godot;
use turmeric_project::extensions;
use turmeric_survey::Survey;

use crate::project::{self, Disk};
use crate::{files, terminal};

pub fn check(paths: &[PathBuf], denies_warnings: bool) -> Result<ExitCode> {
    let mut projects: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for argument in paths {
        // As in GDScript, the scenes of other people's addons are theirs to mend.
        let is_addons = |file: &Path| {
            let inner = file.strip_prefix(argument).unwrap_or(file);
            inner.iter().any(|folder| folder == "addons")
        };
        let is_wanted =
            |file: &Path| files::is_turmeric(file) || is_saved(file) && !is_addons(file);
        for file in files::expand_to(std::slice::from_ref(argument), is_wanted)? {
            let root = project::root_of(&file);
            // A scene means nothing outside a project.
            if root.is_some() || !is_saved(&file) {
                projects.entry(root).or_default().push(file);
            }
        }
    }
    ensure!(!projects.is_empty(), "there are no `.tur` files to check");
    let mut tally = Tally::default();
    projects.into_iter().for_each(|(root, files)| tally.check_project(root, &files));
    let Tally { errors, warnings, files, .. } = tally;
    if errors + warnings > 0 {
        let counts = [(errors, "error"), (warnings, "warning"), (files, "file")];
        let [errors, warnings, files] = counts.map(|(number, noun)| terminal::count(number, noun));
        terminal::report(&format!("{errors} and {warnings} in {files} checked"));
    }
    if let Some(code) = tally.first_code {
        terminal::report(&format!(
            "where a warning is mistaken, end its line with `; allow({code})`"
        ));
    } else if let Some(code) = tally.first_scene_code {
        terminal::report(&format!(
            "where a warning is mistaken, write `allow({code})` in the node's Editor Description"
        ));
    }
    Ok(terminal::status(errors == 0 && !(denies_warnings && warnings > 0)))
}

/// Whether a file is one that Godot's editor writes, and that names scripts.
fn is_saved(file: &Path) -> bool {
    [".tscn", ".tres", ".scn"].iter().any(|ending| files::has_ending(file, ending))
        || is_settings(file)
}

fn is_settings(file: &Path) -> bool {
    file.ends_with("project.godot")
}

#[derive(Default)]
struct Tally {
    errors: usize,
    warnings: usize,
    files: usize,
    /// That of the first warning in a script.
    first_code: Option<&'static str>,
    first_scene_code: Option<&'static str>,
    /// A fault in a module comes back with every file that imports it.
    reported: HashSet<String>,
}

impl Tally {
    fn check_project(&mut self, root: Option<PathBuf>, files: &[PathBuf]) {
        let (disk, survey) = (Disk::new(root.clone()), Survey::new(root));
        let mut compiler = Compiler::new(Options { platform: &Godot, debug: false }).for_one_pass();
        let (mut advisor, errors) = (Advisor::new(&survey), self.errors);
        let (saved, scripts): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_saved(file));
        // Where the whole project is checked, each scene has its own turn.
        let is_whole = saved.iter().any(|file| is_settings(file));
        let scenes = if is_whole { Scenes::LeftOut } else { Scenes::Included };
        for file in scripts {
            self.files += 1;
            match files::read_argument(file).inspect_err(terminal::report_error) {
                Ok(text) => {
                    let path = disk.path_of(file);
                    self.show(
                        &advisor.check_script((&mut compiler, &disk), &path, &text, scenes),
                        &disk,
                    )
                }
                Err(_) => self.errors += 1,
            }
        }
        for file in saved {
            let path = disk.path_of(file);
            match survey.scene(&path) {
                Some(Err(cause)) => note(&format!("`{}` is skipped: {cause}", disk.shown(&path))),
                None if !is_settings(file) && file.is_file() => note(&format!(
                    "`{}` is skipped: Godot passes over its folder",
                    disk.shown(&path)
                )),
                None if !is_settings(file) => {
                    self.errors += usize::from(
                        files::read_argument(file).inspect_err(terminal::report_error).is_err(),
                    )
                }
                _ => {
                    self.files += usize::from(!is_settings(file));
                    self.show(&advisor.check_file((&mut compiler, &disk), &path), &disk);
                }
            }
        }
        if self.errors > errors
            && !survey.has_file(extensions::PATH)
            && let Some(extension) = survey.links().other_extensions.first()
        {
            note(&format!(
                "the classes of `{}` are not known here. Open the project in Godot once, and commit `{}`",
                disk.shown(extension),
                disk.shown(extensions::PATH)
            ));
        }
        // Freeing these would take a tenth of the run.
        std::mem::forget((compiler, advisor));
    }

    fn show(&mut self, report: &Report, disk: &Disk) {
        for diagnostic in &report.diagnostics {
            let message = diagnostic.render_with(&report.files, true, &|path| disk.shown(path));
            if self.reported.insert(message.clone()) {
                *(if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings }) += 1;
                let file = Path::new(&*report.files.get(diagnostic.span.file).path);
                self.first_code = self.first_code.or(diagnostic.code.filter(|_| !is_saved(file)));
                let is_in_scene = files::has_ending(file, ".tscn");
                self.first_scene_code =
                    self.first_scene_code.or(diagnostic.code.filter(|_| is_in_scene));
                terminal::report(&(message + "\n"));
            }
        }
    }
}

fn note(text: &str) {
    terminal::report(&format!("note: {text}\n"));
}
