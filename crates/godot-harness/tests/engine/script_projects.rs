//! Scripts in whole projects: the spike, the real editor, and two games that talk to each other.

use anyhow::{Context, Result};
use godot_harness::Project;

const EDITOR_PROJECT: &str = "tests/engine/script_editor";

#[test]
fn the_spike_loads_and_runs_a_script() -> Result<()> {
    let project = Project::copy("examples/spike")?;
    let output = project.script("res://scripts/load_hello.gd").args(["--verbose"]).run()?;
    output.expect("Hello from Turmeric!\nloaded: <TurmericScript#")?.expect("> is_valid=true")?;
    Ok(())
}

#[test]
fn an_open_scene_keeps_its_values_through_edits() -> Result<()> {
    let project = Project::copy(EDITOR_PROJECT)?;
    project
        .editor("res://edit_driver.gd")?
        .expect("mistake")
        .expect("`bows` expected Vector2")
        .run()?
        .reject("GAME CODE RAN")?;
    Ok(())
}

#[test]
fn a_scene_with_broken_scripts_is_opened_and_saved_whole() -> Result<()> {
    let project = Project::copy(EDITOR_PROJECT)?;
    project.write("thing.tur", project.read("thing.tur")?.replace("1.0", "mistake"))?;
    project.write("loot.tur", project.read("loot.tur")?.replace("int 1", "int mistake"))?;
    // Neither may keep the project from opening.
    project.write("selfish.tur", "(defgodot-script Selfish :extends Selfish :global true)")?;
    project.write("hen.tur", "(defgodot-script Hen :extends Egg :global true)")?;
    project.write("egg.tur", "(defgodot-script Egg :extends Hen :global true)")?;
    let editor = project.editor("res://broken_driver.gd")?;
    editor
        .expect("mistake")
        .allow("Cyclic inheritance")
        .allow("Compile error")
        .allow("Failed to create an autoload")
        .run()?
        .reject("GAME CODE RAN")?;
    Ok(())
}

#[test]
fn the_nodes_inside_an_export_outlast_edits() -> Result<()> {
    let project = Project::copy(EDITOR_PROJECT)?;
    project.editor("res://nodes_driver.gd")?.expect("mistake").run().map(drop)
}

#[test]
fn two_games_call_each_other() -> Result<()> {
    let project = Project::copy("tests/engine/script_rpc")?;
    let mut server = project.game().expect("asked about 21").start()?;
    server.wait_for(" is open")?;
    let printed = server.output()?.text;
    let port =
        printed.lines().find_map(|line| line.strip_prefix("port ")?.strip_suffix(" is open"));
    project
        .game()
        .user_args([port.context("the server named no port")?])
        .expect("the answer is 42")
        .run()?;
    server.finish().map(drop)
}
