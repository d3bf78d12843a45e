//! Follows `docs/first-game.md` in the real editor, and plays the export.

use std::fs;

use anyhow::Result;
use godot_harness::{Addon, Export, Libraries, Project, workspace};

const PAGE: &str = include_str!("../../../../docs/first-game.md");

#[test]
fn the_tutorial_works_as_written() -> Result<()> {
    let project = Project::bare()?.with_files("tests/engine/first_game")?;
    // As when the addon is unpacked by hand, the editor has yet to find it.
    Libraries::for_tests()?.lay_out(Addon::Turmeric, &project.path())?;
    project.write("hands.gd", fs::read(workspace().join("tests/engine/editing/hands.gd"))?)?;
    project.write("icon.svg", project.read("addons/turmeric/icons/TurmericScript.svg")?)?;
    let blocks = PAGE.split("```").skip(1).step_by(2);
    for (index, (_, listing)) in blocks.filter_map(|block| block.split_once('\n')).enumerate() {
        project.write(&format!("listings/{index}.txt"), listing)?;
    }

    project.editor("res://follow.gd")?.run()?;
    project.set("autoload/Watcher", "\"res://watcher.gd\"")?;
    let exported = project.export(Export::Everything)?;
    exported.game().args(["--fixed-fps", "60"]).expect("two laps, steered: true").run().map(drop)
}
