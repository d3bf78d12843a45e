//! What Turmeric costs besides running time: memory, start-up and compiling.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use godot_harness::addon::cargo;
use godot_harness::{Addon, Libraries, Output, Project, Run, target_folder, write_file};

use super::{build_rust, markdown_table};

const INSTANCES: u32 = 100_000;
const RELOADS: u32 = 1_000;
/// The nodes that `frames` in `bench/probes.gd` moves.
const MOVERS: u32 = 1_000;
const FRAMES: u32 = 1_000;

/// What is measured, Turmeric's figure, and what it is compared with.
type Row = [String; 3];

pub fn table(project: &Project, libraries: &Libraries) -> Result<String> {
    let mut rows = vec![["Measurement", "Turmeric", "Compared with"].map(String::from)];
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        rows.extend([allocations(project)?, instances(project)?, reloads(project)?]);
    }
    rows.push(engine_start(libraries)?);
    rows.extend(command_line()?);
    Ok(markdown_table("Other costs", &rows.into_iter().map(Vec::from).collect::<Vec<_>>()))
}

fn probe(project: &Project, arguments: &[&str]) -> Run {
    project.game().args(["--fixed-fps", "60"]).user_args(arguments)
}

pub fn number_after(word: &str, output: &Output) -> Result<f64> {
    let number = output.text.lines().find_map(|line| line.strip_prefix(word)?.trim().parse().ok());
    number.with_context(|| format!("no line starts with {word:?}:\n{}", output.text))
}

/// Start-up and warming are the same in a short run and a long one, so they cancel.
fn allocations(project: &Project) -> Result<Row> {
    let counter = build_rust("count_allocations.rs", "cdylib", "count_allocations.so")?;
    let total = |extension, frames: u32| {
        let run = probe(project, &["frames", extension, &frames.to_string()]);
        number_after("allocations", &run.env("LD_PRELOAD", &counter).run()?)
    };
    let per_call = |extension| -> Result<f64> {
        let added = total(extension, 2 * FRAMES)? - total(extension, FRAMES)?;
        Ok(added / f64::from(FRAMES * MOVERS))
    };
    Ok([
        "Allocations per warm `_process` call".into(),
        format!("{:.2}", per_call("tur")?),
        format!("{:.2} in GDScript", per_call("gd")?),
    ])
}

fn instances(project: &Project) -> Result<Row> {
    let bytes = |extension| -> Result<f64> {
        let output = probe(project, &["instances", extension, &INSTANCES.to_string()]).run()?;
        Ok(number_after("bench", &output)? / f64::from(INSTANCES))
    };
    Ok([
        "Memory of an instance with three fields".into(),
        format!("{:.0} bytes", bytes("tur")?),
        format!("{:.0} bytes in GDScript", bytes("gd")?),
    ])
}

fn reloads(project: &Project) -> Result<Row> {
    let bytes = number_after("bench", &probe(project, &["reloads", &RELOADS.to_string()]).run()?)?;
    Ok([
        format!("Growth over {RELOADS} reloads of 100 lines"),
        format!("{:.0} KiB", bytes / 1024.0),
        String::new(),
    ])
}

/// Exit is left out: the engine then waits for a thread that sleeps 93 ms at a time.
fn engine_start(libraries: &Libraries) -> Result<Row> {
    const SCRIPT: &str = "extends SceneTree\n\nfunc _initialize() -> void:\n\
                          \tprint(\"started \", Time.get_unix_time_from_system())\n";
    let projects = [Project::bare()?.with_addons(libraries, &[Addon::Turmeric])?, Project::bare()?];
    projects.iter().try_for_each(|project| project.write("main.gd", SCRIPT))?;
    let [with, without] = least(15, &projects, |project| {
        let run = project.godot().args(["--script", "res://main.gd", "--quit"]);
        let launched = SystemTime::UNIX_EPOCH.elapsed()?.as_secs_f64();
        Ok((number_after("started", &run.run()?)? - launched) * 1000.0)
    })?;
    Ok([
        "Start of an empty headless project".into(),
        format!("{with:.0} ms, {:+.0}%", (with / without - 1.0) * 100.0),
        format!("{without:.0} ms without the addon"),
    ])
}

pub fn build_gdtur() -> Result<PathBuf> {
    ensure!(
        cargo().args(["build", "--release", "--package", "gdtur"]).status()?.success(),
        "gdtur does not build"
    );
    Ok(crate::gdtur("release"))
}

fn command_line() -> Result<[Row; 2]> {
    let gdtur = build_gdtur()?;
    let program = |name: &str, text: String| -> Result<Vec<String>> {
        let path = target_folder().join("bench").join(name);
        write_file(&path, text)?;
        Ok(vec![gdtur.display().to_string(), "run".into(), path.display().to_string()])
    };
    let run = |words: &Vec<String>| {
        let output = Command::new(&words[0]).args(&words[1..]).output()?;
        ensure!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };

    let one_line = program("one_line.tur", "(println 42)\n".into())?;
    let [one_line] = best_times(15, &[one_line], run)?;
    let programs =
        [program("long.tur", functions(20_000))?, program("short.tur", functions(2_000))?];
    let [long, short] = best_times(3, &programs, run)?;
    Ok([
        ["`gdtur run` of one line".into(), format!("{one_line:.1} ms"), String::new()],
        [
            "`gdtur run` of 20,000 functions".into(),
            format!("{long:.0} ms, {:.1} times", long / short),
            format!("{short:.0} ms for 2,000"),
        ],
    ])
}

/// A program whose functions call each other as a binary tree, so that every one is needed.
fn functions(count: usize) -> String {
    let call =
        |index: usize| if index < count { format!("(f{index} (+ n 1))") } else { "n".into() };
    let function = |index: usize| {
        let (left, right) = (call(2 * index + 1), call(2 * index + 2));
        format!(
            "(defn f{index} [n : int] : int\n  (if (> n 99) {index} (+ {left} (* 3 {right}))))\n"
        )
    };
    (0..count).map(function).chain(["(println (f0 0))\n".into()]).collect()
}

/// The least milliseconds that each of some rivals takes, when they take turns.
fn best_times<T, const N: usize>(
    rounds: u32,
    rivals: &[T; N],
    run: impl Fn(&T) -> Result<()>,
) -> Result<[f64; N]> {
    least(rounds, rivals, |rival| {
        let start = Instant::now();
        run(rival)?;
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    })
}

/// The least measure of each of some rivals, when they take turns.
fn least<T, const N: usize>(
    rounds: u32,
    rivals: &[T; N],
    measure: impl Fn(&T) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut measures = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (rival, best) in rivals.iter().zip(&mut measures) {
            *best = best.min(measure(rival)?);
        }
    }
    Ok(measures)
}
