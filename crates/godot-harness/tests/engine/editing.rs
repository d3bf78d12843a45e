//! Scripts written, saved and moved in the real editor.

use anyhow::Result;
use godot_harness::addon::OTHER_EXTENSION;
use godot_harness::{Libraries, Project};

const EXTENSIONS: &str = ".turmeric-extensions.cfg";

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

/// With `SCREENSHOTS` set to a folder, it is drawn on a virtual display and leaves a picture there.
#[test]
fn warnings_follow_a_scene_that_is_not_saved() -> Result<()> {
    let project = project()?;
    let run = project.editor("res://warnings.gd")?;
    if std::env::var_os("SCREENSHOTS").is_some() { run.windowed() } else { run }.run()?;
    assert!(!project.path().join(EXTENSIONS).exists(), "it has no other extension to list");
    Ok(())
}

#[test]
fn classes_are_those_of_the_running_engine_and_its_extensions() -> Result<()> {
    let project = project()?;
    project.add_other_extension(&Libraries::for_tests()?.file(OTHER_EXTENSION))?;
    project.editor("res://engine_classes.gd")?.run()?;
    let list = project.read(EXTENSIONS)?;
    let expected = r#"
[class name="BenchLimits" parent="RefCounted" singleton=false]
[method name="has_case" params="String" required=1 variadic=false type="bool"]
[method name="run" params="String Node2D int" required=3 variadic=false type="int"]
"#;
    assert!(list.contains(expected), "{list}");
    assert_eq!(
        list.matches("[class").count(),
        list.matches("[class name=\"Bench").count(),
        "{list}"
    );
    Ok(())
}
