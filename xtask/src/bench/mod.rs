//! `cargo xtask bench`: races Turmeric against typed GDScript, Rust and LuaJIT.

mod chart;
mod costs;
mod editing;
mod limits;
mod notes;
mod project;
mod race;
mod saves;
mod tables;
mod web;

use std::env::consts;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use godot_harness::{
    Addon, Export, Godot, Libraries, Project, Run, target_folder, workspace, write_file,
};

use race::Race;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";
const FIGURES_START: &str = "<!-- figures: written by `cargo xtask bench --write` -->\n";
const WEB_FIGURES_START: &str = "<!-- figures: written by `cargo xtask bench --web --write` -->\n";
const FIGURES_END: &str = "<!-- end of figures -->\n";

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Options {
    /// Runs only the cases whose path holds this text, such as `everyday` or `trees`. `costs`
    /// runs only the measurements of memory and start-up, `notes` only the loading of notes,
    /// `saves` only saving and loading structs, `editing` only validation and completion, and
    /// `project` only a whole game of many scripts, in both builds.
    #[arg(conflicts_with = "write")]
    filter: Option<String>,
    /// How often each side runs a long case. [default: 5, and 2 for `project`]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// The two sizes of game that `project` compares.
    #[arg(long, num_args = 2, value_names = ["FEW", "MANY"], default_values_t = [100, 1000])]
    scripts: Vec<usize>,
    /// Races in a release export, in place of the editor build.
    #[arg(long, conflicts_with = "write")]
    export: bool,
    /// Races the compute and everyday cases in a web export, in headless Chromium.
    #[arg(long, conflicts_with = "export")]
    web: bool,
    /// Races in both builds, and rewrites the figures and the chart in the manual.
    #[arg(long)]
    write: bool,
}

pub fn run(arguments: &[String]) -> Result<()> {
    let options = Options::parse_from(["bench".to_owned()].iter().chain(arguments));
    let filter = options.filter.as_deref();
    if options.web {
        // The editor only exports, so its own library need not be quick.
        let project = Project::bare()?.with_addons(Libraries::for_tests()?, &[Addon::Turmeric])?;
        let table = web::table(&project.with_files("bench")?, filter, options.rounds.unwrap_or(3))?;
        let report = format!("{table}{}\n", machine()?);
        println!("{report}");
        return if options.write { replace_figures(WEB_FIGURES_START, &report) } else { Ok(()) };
    }
    let libraries = crate::release_libraries()?;
    let project =
        Project::bare()?.with_addons(&libraries, &[Addon::Turmeric])?.with_files("bench")?;

    let mut report = String::new();
    let mut show = |section: String| {
        println!("{section}");
        report.push_str(&section);
        report.push('\n');
    };
    show(machine()?);
    let mut editor_race = None;
    if !matches!(filter, Some("costs" | "notes" | "saves" | "editing" | "project")) {
        let kernels =
            build_rust("compute/main.rs", "bin", &format!("kernels{}", consts::EXE_SUFFIX))?;
        // The other measurements are of a project that has only the addon.
        let project = project.duplicate()?;
        limits::install(&project)?;
        let race = |game: &dyn Fn() -> Run| {
            Race::run(game, options.rounds.unwrap_or(5), filter.unwrap_or("/"), &kernels)
        };
        if !options.export {
            show(tables::write(editor_race.insert(race(&|| project.game())?), "Editor build"));
        }
        if options.export || options.write {
            let exported = project.export(Export::Everything)?;
            // The game has to find `luajit`.
            let game = || exported.game().env("PATH", std::env::var_os("PATH").unwrap_or_default());
            show(tables::write(&race(&game)?, "Release export"));
        }
    }
    if filter == Some("project") || filter.is_none() && !options.export && project::IS_MEASURABLE {
        let sizes = [options.scripts[0], options.scripts[1]];
        show(project::tables(&libraries, sizes, options.rounds.unwrap_or(2))?);
    }
    if matches!(filter, None | Some("notes")) && !options.export {
        show(notes::table(&libraries)?);
    }
    if matches!(filter, None | Some("saves")) && !options.export {
        show(saves::tables(&libraries)?);
    }
    if matches!(filter, None | Some("editing")) && !options.export {
        show(editing::table(&project)?);
    }
    if matches!(filter, None | Some("costs")) && !options.export {
        show(costs::table(&project, &libraries)?);
    }
    if let Some(race) = editor_race.filter(|_| options.write) {
        write_file(&workspace().join(CHART), chart::draw(&race))?;
        replace_figures(FIGURES_START, &report)?;
    }
    Ok(())
}

fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model =
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let version = Command::new(&Godot::find()?.program).arg("--version").output()?;
    Ok(format!(
        "Godot {}, on {} with {} cores of {}.\n",
        String::from_utf8_lossy(&version.stdout).trim(),
        consts::OS,
        std::thread::available_parallelism()?,
        model.map_or(consts::ARCH, |(_, name)| name),
    ))
}

/// Compiles one of the benchmark's Rust files, which need no other crate.
fn build_rust(source: &str, crate_type: &str, name: &str) -> Result<PathBuf> {
    let folder = target_folder().join("bench");
    fs::create_dir_all(&folder)?;
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition", "2024", "-C", "opt-level=3", "--crate-type", crate_type]);
    rustc.arg(workspace().join("bench").join(source)).arg("-o").arg(folder.join(name));
    ensure!(rustc.status().context("cannot run rustc")?.success(), "{source} does not build");
    Ok(folder.join(name))
}

fn replace_figures(start: &str, figures: &str) -> Result<()> {
    let page = &workspace().join(PAGE);
    let text = fs::read_to_string(page)?;
    let (before, rest) = text.split_once(start).context("the figures have no start")?;
    let (_, after) = rest.split_once(FIGURES_END).context("the figures have no end")?;
    write_file(page, [before, start, "\n", figures, FIGURES_END, after].concat())
}

/// A Markdown table that also lines up in a terminal. The first column is set to the left.
fn markdown_table(heading: &str, rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule = widths.iter().enumerate().map(|(column, &width)| match column {
        0 => "-".repeat(width),
        _ => format!("{:->width$}", ':'),
    });
    let rule: Vec<String> = rule.collect();
    let mut text = format!("### {heading}\n\n");
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let _ = match column {
                0 => write!(text, "| {cell:<width$} "),
                _ => write!(text, "| {cell:>width$} "),
            };
        }
        text.push_str("|\n");
    }
    text
}
