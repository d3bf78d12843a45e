//! The format kit, the note addon and `ResourceFormat`, in real Godot.

mod documented;
mod editor;
mod notes;
mod scripted;

use anyhow::Result;
use godot_harness::{Addon, Libraries, Project, Run};

/// A project with one addon alone, the suites' base script, and a folder's files.
fn project(addon: Addon, folder: &str) -> Result<Project> {
    let project = Project::bare()?.with_addons(Libraries::for_tests()?, &[addon])?;
    project.with_files("tests/engine/formats/common")?.with_files(folder)
}

/// A suite's run, in which the engine may follow our message about a failed load with its own.
fn suite(project: &Project, script: &str) -> Run {
    project
        .script(script)
        .expect("SUITE FINISHED")
        .allow("Failed loading resource")
        .allow("Error loading resource")
}

fn expecting(run: Run, messages: &[&str]) -> Run {
    messages.iter().fold(run, |run, &message| run.expect(message))
}
