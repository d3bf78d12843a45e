//! A whole game of many scripts against its GDScript twin: loading, reloading, the editor and
//! `gdtur check`, in processor time and peak memory.

mod generate;
mod targets;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use godot_harness::{Addon, Export, Libraries, Output, Project, Run};

use super::build_rust;
use super::costs::{build_gdtur, number_after};
use generate::Language;

/// The figures come from `/proc` and `getrusage`.
pub const IS_MEASURABLE: bool = cfg!(all(target_os = "linux", target_pointer_width = "64"));

const TIME_LIMIT: Duration = Duration::from_secs(1800);

/// A time in milliseconds, or a peak of memory in KiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Figure {
    Load,
    ExportLoad,
    MethodReload,
    FunctionReload,
    InterfaceReload,
    Validation,
    Import,
    EditorStart,
    Check,
    GamePeak,
    ExportPeak,
    ImportPeak,
    EditorPeak,
    CheckPeak,
}

/// What one language did with a game of one size.
#[derive(Default)]
struct Figures {
    /// The best of all rounds.
    best: BTreeMap<Figure, f64>,
    /// What the game computed when it was loaded, and after each kind of edit.
    checksums: Vec<String>,
}

impl Figures {
    /// Takes figures from the lines of an output that start with their words.
    fn read(&mut self, output: &Output, words: &[(&str, Figure)]) -> Result<()> {
        for &(word, figure) in words {
            let value = number_after(word, output)?;
            self.best.entry(figure).and_modify(|best| *best = best.min(value)).or_insert(value);
        }
        Ok(())
    }
}

/// Both languages' figures for one size.
struct Twins {
    scripts: usize,
    turmeric: Figures,
    gdscript: Figures,
}

pub fn tables(libraries: &Libraries, sizes: [usize; 2], rounds: u32) -> Result<String> {
    ensure!(IS_MEASURABLE, "the group `project` runs only on 64-bit Linux");
    sizes.into_iter().try_for_each(generate::check_count)?;
    let meter = build_rust("project/measure.rs", "bin", "measure")?;
    let tools = Tools { libraries, meter, gdtur: build_gdtur()? };
    let [small, large] = sizes;
    Ok(targets::tables(&tools.race(small, rounds)?, &tools.race(large, rounds)?))
}

struct Tools<'a> {
    libraries: &'a Libraries,
    /// Runs a command, and prints `process` and `peak` for it.
    meter: PathBuf,
    gdtur: PathBuf,
}

impl Tools<'_> {
    fn race(&self, scripts: usize, rounds: u32) -> Result<Twins> {
        let (mut turmeric, mut gdscript) = (Figures::default(), Figures::default());
        for round in 1..=rounds {
            eprintln!("project: {scripts} scripts, round {round} of {rounds}");
            let sides = [(Language::Turmeric, &mut turmeric), (Language::GdScript, &mut gdscript)];
            for (language, figures) in sides {
                let project = self.generate(language, scripts)?;
                self.measure_editor_build(&project, figures)?;
                if language == Language::Turmeric {
                    self.measure_check(&project, figures)?;
                }
                if round == rounds {
                    self.measure_export(&project, rounds, figures)?;
                }
            }
            let (ours, theirs) = (&turmeric.checksums, &gdscript.checksums);
            ensure!(ours == theirs, "Turmeric computed {ours:?}, and GDScript {theirs:?}");
        }
        Ok(Twins { scripts, turmeric, gdscript })
    }

    /// The GDScript twin has no addon, so the addon's own costs count against Turmeric.
    fn generate(&self, language: Language, scripts: usize) -> Result<Project> {
        let project = Project::bare()?;
        generate::write(&project.path(), language, scripts)?;
        match language {
            Language::Turmeric => project.with_addons(self.libraries, &[Addon::Turmeric]),
            Language::GdScript => Ok(project),
        }
    }

    fn run(&self, run: Run) -> Result<Output> {
        run.through([&self.meter]).time_limit(TIME_LIMIT).run()
    }

    fn measure_editor_build(&self, project: &Project, figures: &mut Figures) -> Result<()> {
        let import = self.run(project.godot().args(["--import"]))?;
        figures.read(&import, &[("process", Figure::Import), ("peak", Figure::ImportPeak)])?;

        let editor =
            self.run(project.godot().args(["--editor"]).user_args(["start", "validate"]))?;
        let words = [
            ("start", Figure::EditorStart),
            ("validate", Figure::Validation),
            ("peak", Figure::EditorPeak),
        ];
        figures.read(&editor, &words)?;

        let game = self.run(project.game().user_args(["reload"]))?;
        figures.checksums = checksums(&game);
        let words = [
            ("load", Figure::Load),
            ("method", Figure::MethodReload),
            ("function", Figure::FunctionReload),
            ("interface", Figure::InterfaceReload),
            ("peak", Figure::GamePeak),
        ];
        figures.read(&game, &words)
    }

    fn measure_export(&self, project: &Project, rounds: u32, figures: &mut Figures) -> Result<()> {
        let exported = project.export_with(Export::Everything, |run| run.time_limit(TIME_LIMIT))?;
        for _ in 0..rounds {
            let game = self.run(exported.game())?;
            let (computed, expected) = (checksums(&game), figures.checksums.get(..1));
            ensure!(Some(&*computed) == expected, "the export computed {computed:?}");
            figures.read(&game, &[("load", Figure::ExportLoad), ("peak", Figure::ExportPeak)])?;
        }
        Ok(())
    }

    fn measure_check(&self, project: &Project, figures: &mut Figures) -> Result<()> {
        let mut command = Command::new(&self.meter);
        let check = command
            .arg(&self.gdtur)
            .args(["check", "--deny-warnings"])
            .current_dir(project.path())
            .output()?;
        ensure!(check.status.success(), "gdtur check: {}", String::from_utf8_lossy(&check.stderr));
        let output = Output { text: String::from_utf8(check.stdout)? };
        figures.read(&output, &[("process", Figure::Check), ("peak", Figure::CheckPeak)])
    }
}

fn checksums(output: &Output) -> Vec<String> {
    let values = output.text.lines().filter_map(|line| line.strip_prefix("checksum "));
    values.map(str::to_owned).collect()
}
