//! The harness itself: a run that goes wrong must fail, and must leave nothing running.

use std::time::Duration;

use anyhow::Result;
use godot_harness::Project;

fn project(statements: &str) -> Result<Project> {
    let project = Project::bare()?;
    project
        .write("main.gd", format!("extends SceneTree\nfunc _initialize():\n\t{statements}\n"))?;
    Ok(project)
}

#[test]
fn errors_leaks_exit_codes_and_hangs_fail_a_run() -> Result<()> {
    for (statements, seconds, complaint) in [
        ("push_error(\"oops\"); quit()", 180, "Godot reported:\nERROR: oops"),
        ("Node.new(); quit()", 180, "leaked"),
        ("quit(3)", 180, "Godot ended with"),
        ("pass", 1, "did not end in time"),
    ] {
        let project = project(statements)?;
        let run = project.script("res://main.gd").time_limit(Duration::from_secs(seconds));
        let error = run.run().expect_err(statements).to_string();
        assert!(error.contains(complaint), "{error}");
    }
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn dropping_a_run_ends_what_it_started() -> Result<()> {
    let project =
        project("print(\"child \", OS.create_process(\"sleep\", [\"60\"]), \" started\")")?;
    let mut running = project.script("res://main.gd").start()?;
    running.wait_for(" started")?;
    let text = running.output()?.text;
    let child = text
        .lines()
        .find_map(|line| line.strip_prefix("child ")?.strip_suffix(" started"))
        .unwrap();
    let is_running = || std::fs::read_link(format!("/proc/{child}/exe")).is_ok();
    assert!(is_running());
    drop(running);
    let has_ended = (0..500).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !is_running()
    });
    assert!(has_ended);
    Ok(())
}
