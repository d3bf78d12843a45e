//! The example games, exported and played with keys. With `SCREENSHOTS` set to a folder, each is
//! drawn on a virtual display and leaves its pictures there.

use std::{env, fs};

use anyhow::{Context, Result};
use godot_harness::{Export, Project, workspace};

/// The examples that have a test of their own below.
const PLAYED: [&str; 3] = ["demo", "platformer", "courtyard"];

/// Runs an example from an export, and gives its project, which exporting has imported.
fn run_exported(example: &str) -> Result<Project> {
    let project = Project::copy(format!("examples/{example}"))?;
    let exported = project.export(Export::Everything)?;
    exported.game().args(["--fixed-fps", "60", "--quit-after", "120"]).run()?;
    Ok(project)
}

fn play(example: &str) -> Result<()> {
    let project = run_exported(example)?.with_files("tests/engine/examples")?;
    let mut run = project.script(&format!("res://{example}.gd")).args(["--fixed-fps", "60"]);
    if let Some(folder) = env::var_os("SCREENSHOTS") {
        run = run.windowed().user_args([folder]);
    }
    run.expect("played to the end").run().map(drop)
}

#[test]
fn the_demo_plays_itself_and_obeys_the_keys() -> Result<()> {
    play("demo")
}

#[test]
fn the_platformer_is_played_paused_and_saved() -> Result<()> {
    play("platformer")
}

#[test]
fn the_courtyard_walker_jumps_and_pushes_crates() -> Result<()> {
    play("courtyard")
}

#[test]
fn every_other_example_game_runs_from_an_export() -> Result<()> {
    let mut games = 0;
    for entry in fs::read_dir(workspace().join("examples"))? {
        let entry = entry?;
        let example = entry.file_name().to_string_lossy().into_owned();
        let settings = fs::read_to_string(entry.path().join("project.godot")).unwrap_or_default();
        if settings.contains("main_scene") && !PLAYED.contains(&example.as_str()) {
            run_exported(&example).with_context(|| format!("in {example}"))?;
            games += 1;
        }
    }
    assert!(games > 0, "no other example has a main scene");
    Ok(())
}
