//! Runs `tests/compatibility` and `tests/released_files`, projects that no change may break or edit.

use anyhow::{Result, ensure};
use godot_harness::{Export, Project};

#[test]
fn a_project_of_the_first_version_still_works() -> Result<()> {
    let project = Project::copy("tests/compatibility")?;
    let expected = format!("BEGIN\n{}END\n", project.read("expected.txt")?.replace("\r\n", "\n"));
    let exported = project.export(Export::Everything)?;
    for run in [
        project.game().env("TURMERIC_JIT", "0"),
        project.game().env("TURMERIC_JIT", "eager"),
        exported.game(),
    ] {
        run.expect(&expected).run()?;
    }
    Ok(())
}

#[test]
fn files_that_the_first_version_stored_open_whole() -> Result<()> {
    let output = Project::copy("tests/released_files")?.script("res://read.gd").run()?;
    ensure!(output.text.matches(": whole\n").count() == 11, "{}", output.text);
    Ok(())
}
