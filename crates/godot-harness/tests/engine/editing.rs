//! Scripts written, saved and moved in the real editor.

use anyhow::Result;
use godot_harness::Project;

fn project() -> Result<Project> {
    let project = Project::copy("tests/engine/editing")?;
    project.set("application/run/main_scene", "\"res://main.tscn\"")?;
    project.set("editor/run/main_run_args", "\"--headless\"")?;
    Ok(project)
}

#[test]
fn the_script_editor_understands_turmeric() -> Result<()> {
    project()?.editor("res://writing.gd")?.run().map(drop)
}

#[test]
fn scripts_are_reloaded_moved_and_saved_under_other_names() -> Result<()> {
    project()?.editor("res://files.gd")?.expect("unknown name `unknown`").run().map(drop)
}
