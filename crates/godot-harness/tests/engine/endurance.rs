//! Long runs and many starts. `cargo xtask test --slow` runs the full ones, and prints their figures.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use godot_harness::Project;

/// How far the engine's heap, and the process's resident memory, may grow once a soak is warm.
const ENGINE_SLACK_BYTES: u64 = 64 << 10;
const RESIDENT_SLACK_BYTES: u64 = 4 << 20;

fn project() -> Result<Project> {
    let project =
        Project::copy("tests/engine/endurance")?.with_files("tests/engine/threaded_loads")?;
    project.import()?;
    Ok(project)
}

fn soak(frames: u64) -> Result<()> {
    let output = project()?
        .script("res://soak.gd")
        .args(["--fixed-fps", "60"])
        .user_args([frames.to_string()])
        .time_limit(Duration::from_secs(3600))
        .expect(format!("born {frames}, ended {frames}, failed {frames}, woken enough: true"))
        .run()?;
    println!("{}", output.text);
    let sample = |line: &str| -> Option<[u64; 4]> {
        let numbers = line.strip_prefix("memory ")?.split(' ').map(|number| number.parse().ok());
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let samples: Vec<_> = output.text.lines().filter_map(sample).collect();
    ensure!(samples.len() == 10, "there is a sample for each tenth");
    // Other threads may not have let go at any one sample, so the least of three counts.
    let least = |samples: &[[u64; 4]], column: usize| {
        samples.iter().map(|sample| sample[column]).min().context("there is no sample")
    };
    for (column, slack) in [(1, 0), (2, ENGINE_SLACK_BYTES), (3, RESIDENT_SLACK_BYTES)] {
        let (warm, last) = (least(&samples[2..5], column)?, least(&samples[7..], column)?);
        ensure!(last <= warm + slack, "column {column} grew from {warm} to {last}");
    }
    Ok(())
}

fn start_and_exit(games: usize, editors: usize) -> Result<()> {
    let project = project()?;
    for start in 0..games + editors {
        let run = match start < games {
            true => project.script("res://brief.gd"),
            false => project.editor("res://brief_editor.gd")?,
        };
        let jit = ["1", "eager", "0"][start % 3];
        let run = run.env("TURMERIC_JIT", jit).expect("total 199990000");
        run.run().with_context(|| format!("at start {start}"))?;
    }
    Ok(())
}

#[test]
fn a_short_soak_holds_its_memory_flat() -> Result<()> {
    soak(1_000)
}

#[test]
#[ignore = "slow"]
fn a_soak_of_100_000_frames_holds_its_memory_flat() -> Result<()> {
    soak(100_000)
}

#[test]
fn a_few_starts_and_exits_are_clean() -> Result<()> {
    start_and_exit(6, 1)
}

#[test]
#[ignore = "slow"]
fn fifty_starts_and_exits_of_game_and_editor_are_clean() -> Result<()> {
    start_and_exit(50, 50)
}

#[test]
fn values_that_outlive_the_addon_leak_without_a_crash() -> Result<()> {
    let project = Project::copy("tests/engine/endurance")?;
    let run = project.script("res://outliving.gd");
    run.expect("left behind").allow("leaked at exit").run().map(drop)
}
