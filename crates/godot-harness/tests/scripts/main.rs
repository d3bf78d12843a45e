//! Runs each `tests/engine/scripts/cases/AREA/NAME.gd` in Godot: interpreted and as native
//! code, in the editor build and in a release export. Those that handle the engine's values most
//! run once more as they would on an engine whose layouts are not known.
//!
//! On another platform they run in its release export: interpreted and as native code if it has a
//! JIT, and otherwise once.
//!
//! The selected cases share one engine start for each of those, so
//! `cargo test -p godot-harness --test scripts -- AREA/NAME` runs a single case quickly.

mod description;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Result, anyhow};
use godot_harness::{Export, Exported, Project, Run, emulation, workspace};
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

const PROJECT: &str = "tests/engine/scripts";

#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    is_exported: bool,
    /// The value of `TURMERIC_JIT`.
    jit: &'static str,
    /// The value of `TURMERIC_LAYOUTS`.
    layouts: &'static str,
    /// The cases that run start with one of these.
    areas: &'static [&'static str],
}

const USUAL: Mode = Mode { name: "", is_exported: false, jit: "1", layouts: "1", areas: &[""] };

/// The slowest come first, so that the threads end together.
const MODES: [Mode; 6] = [
    Mode { name: "jit", jit: "eager", ..USUAL },
    Mode { name: "release export, jit", is_exported: true, jit: "eager", ..USUAL },
    Mode { name: "interpreter", jit: "0", ..USUAL },
    Mode { name: "release export", is_exported: true, ..USUAL },
    Mode { name: "release export, interpreter", is_exported: true, jit: "0", ..USUAL },
    Mode { name: "unknown layouts", layouts: "0", areas: &["generated/", "twins/"], ..USUAL },
];

/// What went wrong in each case that failed.
type Failures = HashMap<String, String>;

fn main() {
    let arguments = Arguments::from_args();
    let mut trials = Vec::new();
    let platform = emulation::chosen().expect("the platform is known").map(|it| it.target);
    let is_possible = |mode: &Mode| match platform {
        None => true,
        Some(target) => mode.is_exported && target.is_desktop() == (mode.jit != "1"),
    };
    for mode in MODES.into_iter().filter(is_possible) {
        let name = |case: &str| format!("{case} ({})", mode.name);
        let is_selected = |case: &String| {
            mode.areas.iter().any(|area| case.starts_with(area))
                && !arguments.is_filtered_out(&Trial::test(name(case), || Ok(())))
        };
        let (selected, unfit): (Vec<_>, Vec<_>) =
            cases().filter(is_selected).partition(|case| can_run(case));
        let ignored = |case: &String| {
            Trial::test(name(case), || Err("it cannot run".into())).with_ignored_flag(true)
        };
        trials.extend(unfit.iter().map(|case| (1, ignored(case))));
        let selected: Arc<[String]> = selected.into();
        let failures = Arc::new(OnceLock::new());
        for (place, case) in selected.iter().enumerate() {
            let (case, selected, failures) = (case.clone(), selected.clone(), failures.clone());
            let trial = Trial::test(name(&case), move || {
                match failures.get_or_init(|| run_in(mode, &selected)) {
                    Ok(failures) => failures.get(&case).map_or(Ok(()), |text| Err(text.into())),
                    Err(error) => Err(Failed::from(format!("{error:#}"))),
                }
            });
            trials.push((place, trial));
        }
    }
    // A mode's first trial runs the engine for all of its trials. With those first in line, each
    // thread takes a mode of its own.
    trials.sort_by_key(|&(place, _)| place > 0);
    libtest_mimic::run(&arguments, trials.into_iter().map(|(_, trial)| trial).collect()).exit();
}

/// Files and folders whose names start with `_` are helpers.
fn cases() -> impl Iterator<Item = String> {
    let root = workspace().join(PROJECT).join("cases");
    let entries = WalkDir::new(&root).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('_')).filter_map(
        move |entry| {
            let path = entry.expect("the cases can be listed").into_path();
            Some(path.strip_prefix(&root).ok()?.to_str()?.strip_suffix(".gd")?.replace('\\', "/"))
        },
    )
}

/// A case says in its header if it needs what a browser, or an engine that is built here, may lack.
fn can_run(case: &str) -> bool {
    let file = workspace().join(PROJECT).join(format!("cases/{case}.gd"));
    let source = std::fs::read_to_string(file).expect("the case can be read");
    !source
        .lines()
        .filter_map(|line| line.strip_prefix("## Needs ")?.split_once('.'))
        .any(|(need, _)| emulation::lacks(need))
}

fn project() -> Result<&'static Project> {
    static IMPORTED: LazyLock<Result<Project>> = LazyLock::new(|| {
        let project = Project::copy(PROJECT)?.with_files("tests/engine/threaded_loads")?;
        project.write("description.json", description::as_json()?)?;
        // The scan lists the global classes. What it reports of a script, that script's case does too.
        project.godot().args(["--import"]).allow("ERROR:").run()?;
        Ok(project)
    });
    IMPORTED.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn exported() -> Result<&'static Exported> {
    static EXPORTED: LazyLock<Result<Exported>> =
        LazyLock::new(|| project()?.duplicate()?.export(Export::Everything));
    EXPORTED.as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// Modes run side by side, so each has a `user://` of its own, and none changes the shared project.
fn run_in(mode: Mode, cases: &[String]) -> Result<Failures> {
    let set_up = |run: Run| run.env("TURMERIC_JIT", mode.jit).env("TURMERIC_LAYOUTS", mode.layouts);
    if mode.is_exported {
        let (exported, home) = (exported()?, tempfile::tempdir()?);
        run(cases, exported.error_at_exit(), &|| set_up(exported.game().private_home(home.path())))
    } else {
        let project = project()?.duplicate()?;
        run(cases, None, &|| set_up(project.game()))
    }
}

/// Runs cases together. A crash, a leak or a stray error belongs to no one case, so after one of
/// those each half runs apart until the culprit stands alone.
fn run(cases: &[String], harmless: Option<&str>, start: &dyn Fn() -> Run) -> Result<Failures> {
    // Errors inside a case are judged by the case.
    let game = start().user_args(cases).allow("ERROR:");
    let trouble = match game.expect("@@ done").run() {
        Ok(output) => match read_failures(&output.text, harmless) {
            Some(failures) => return Ok(failures),
            None => format!("Godot reported an error outside the case:\n{}", output.text),
        },
        Err(error) => format!("{error:#}"),
    };
    if let [case] = cases {
        return Ok(Failures::from([(case.clone(), trouble)]));
    }
    let (first, second) = cases.split_at(cases.len() / 2);
    let mut failures = run(first, harmless, start)?;
    failures.extend(run(second, harmless, start)?);
    if failures.is_empty() {
        failures.insert(cases[0].clone(), format!("{cases:?} fail only together: {trouble}"));
    }
    Ok(failures)
}

/// Gives `None` if an error was reported between or after the cases.
fn read_failures(output: &str, harmless: Option<&str>) -> Option<Failures> {
    let mut failures = Failures::new();
    let mut current: Option<Vec<&str>> = None;
    for line in output.lines() {
        if line.starts_with("@@ begin ") {
            current = Some(Vec::new());
        } else if line.starts_with("@@ pass ") {
            current = None;
        } else if let Some(case) = line.strip_prefix("@@ fail ") {
            failures.insert(case.to_owned(), current.take()?.join("\n"));
        } else if let Some(lines) = &mut current {
            lines.push(line);
        } else if line.contains("ERROR:") && !harmless.is_some_and(|part| line.contains(part)) {
            return None;
        }
    }
    Some(failures)
}
