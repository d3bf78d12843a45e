//! What the addon keeps of a project between compilations must follow the project's changes.

use anyhow::Result;
use godot_harness::Project;

const FOLDER: &str = "tests/engine/project_changes";

#[test]
fn the_compiler_sees_packs_settings_files_and_loaders_change() -> Result<()> {
    Project::copy(FOLDER)?.script("res://game.gd").expect("ALL CHECKED").run().map(drop)
}

#[test]
fn the_editor_makes_a_scripted_format_again_only_when_it_changes() -> Result<()> {
    Project::copy(FOLDER)?.editor("res://driver.gd")?.run().map(drop)
}
