//! The manual's examples, in each of its three languages.

use anyhow::{Result, ensure};
use godot_harness::addon::{PREBUILT_VARIABLE, cargo};
use godot_harness::{Addon, Export, Libraries, Target};

use super::{expecting, project};
use crate::manual::{self, FORMATS};

const SAVING: &str = include_str!("../../../../../docs/saving.md");

#[test]
fn the_examples_of_saving_work_in_a_game_and_in_an_export() -> Result<()> {
    let project = project(Addon::Turmeric, "tests/engine/formats/saving")?;
    manual::write_files(&project, SAVING, "gdscript")?;
    manual::write_files(&project, SAVING, "turmeric")?;
    let exported = project.export(Export::Scenes(&["res://main.tscn"]))?;

    let mut printed: Vec<_> =
        ["text", "json"].into_iter().flat_map(|it| manual::blocks(SAVING, it)).collect();
    printed.extend(["volume 0.5\n", "the record is 251\n", "Nobody took 1500\n"]);
    printed.push("the errand is Fresh\n");
    for run in [project.game(), exported.game()] {
        expecting(run, &printed).run()?;
    }
    Ok(())
}

#[test]
fn the_scripted_formats_work_from_the_first_autoload_of_an_export() -> Result<()> {
    let project = project(Addon::Turmeric, "tests/engine/formats/turmeric")?;
    manual::write_files(&project, FORMATS, "gdscript")?;
    manual::write_files(&project, FORMATS, "turmeric")?;
    let exported = project.export(Export::Scenes(&["res://main.tscn"]))?;

    let mut printed: Vec<_> = manual::blocks(FORMATS, "text").collect();
    printed.extend([
        "first autoload: ff8800ff\n",
        "saved: ff8800ff 0000ffff\n",
        "load 'user://bad.ramp': mauvish is not a colour (ERR_FILE_CORRUPT)",
        "a ramp has two colours (ERR_INVALID_DATA)",
        "refused: true true, kept: true\n",
        "threads: 40\n",
        "own loader: QUIET\n",
    ]);
    for run in [project.game(), exported.game()] {
        expecting(run.allow("loading resource"), &printed).run()?;
    }
    Ok(())
}

#[test]
fn the_rust_format_loads_saves_and_imports() -> Result<()> {
    let source = include_str!("../../../../formats/examples/palette.rs");
    for excerpt in manual::blocks(FORMATS, "rust") {
        assert!(
            source.contains(excerpt),
            "the manual shows what palette.rs does not hold:\n{excerpt}"
        );
    }
    if std::env::var_os(PREBUILT_VARIABLE).is_none() {
        // Naming the addons too keeps gdext's features, and so its build, as they are for them.
        let mut build = cargo();
        build.args(["build", "--example", "palette", "--package", "formats"]);
        build.args(godot_harness::addon::package_arguments(Target::host()));
        ensure!(build.status()?.success(), "the example does not build");
    }
    manual::check_palette(
        &Libraries::for_tests()?.folder.join("examples").join(manual::palette_library()),
    )
}
