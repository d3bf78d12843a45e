//! The example games, played with keys. With `SCREENSHOTS` set to a folder, each is drawn on a
//! virtual display and leaves its pictures there.

use std::env;

use anyhow::Result;
use godot_harness::Project;

fn play(example: &str) -> Result<()> {
    let project =
        Project::copy(format!("examples/{example}"))?.with_files("tests/engine/examples")?;
    project.import()?;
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
