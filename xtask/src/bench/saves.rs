//! Saving and loading structs by `defformat`, against the same data as Resources in a `.tres`.

use anyhow::Result;
use godot_harness::{Addon, Libraries, Output, Project};

use super::costs::number_after;
use super::markdown_table;

const COUNTS: [&str; 2] = ["10000", "100000"];

/// As `bench/saves/race.gd` names them, and as the table does.
const WAYS: [(&str, &str); 4] = [
    ("tres", "GDScript Resources in a `.tres`"),
    ("typed", "`defformat`, typed"),
    ("resource", "`defformat`, `load` and `ResourceSaver`"),
    ("binary", "`defformat`, typed, binary"),
];

pub fn tables(libraries: &Libraries) -> Result<String> {
    let project =
        Project::bare()?.with_addons(libraries, &[Addon::Turmeric])?.with_files("bench/saves")?;
    project.import()?;
    Ok(format!("{}\n{}", race(&project)?, growth(&project)?))
}

fn run(project: &Project, count: &str, rounds: &str, ways: &[&str]) -> Result<Output> {
    project.script("res://race.gd").user_args([count, rounds]).user_args(ways).run()
}

/// The milliseconds of a save and of a load.
fn times(way: &str, output: &Output) -> Result<[f64; 2]> {
    let time = |step: &str| number_after(&format!("{way} {step}"), output);
    Ok([time("save")? / 1000.0, time("load")? / 1000.0])
}

/// Every way in one run.
fn race(project: &Project) -> Result<String> {
    let output = run(project, COUNTS[0], "7", &WAYS.map(|(way, _)| way))?;
    let theirs: f64 = times(WAYS[0].0, &output)?.iter().sum();
    let heading = ["10,000 structs", "Save", "Load", "Times as fast", "File"];
    let mut rows = vec![heading.map(String::from).into()];
    for (way, title) in WAYS {
        let [save, load] = times(way, &output)?;
        rows.push(vec![
            title.into(),
            format!("{save:.1} ms"),
            format!("{load:.1} ms"),
            format!("{:.1}", theirs / (save + load)),
            format!("{:.0} KiB", number_after(&format!("{way} size"), &output)? / 1024.0),
        ]);
    }
    Ok(markdown_table("Saving and loading, editor build", &rows))
}

/// A run for each way and count, since a process has only one peak of memory.
fn growth(project: &Project) -> Result<String> {
    let heading = ["Save and load", "10,000", "100,000", "Peak memory, 10,000", "100,000"];
    let mut rows = vec![heading.map(String::from).into()];
    for (way, title) in &WAYS[1..] {
        let (mut time_cells, mut memory_cells) = (vec![title.to_string()], vec![]);
        for count in COUNTS {
            let output = run(project, count, "3", &[way])?;
            time_cells.push(format!("{:.0} ms", times(way, &output)?.iter().sum::<f64>()));
            let bytes = number_after("memory", &output)?;
            memory_cells.push(format!("{:.0} MiB", bytes / f64::from(1 << 20)));
        }
        rows.push([time_cells, memory_cells].concat());
    }
    Ok(markdown_table("Ten times as many structs", &rows))
}
