//! Turmeric's own types, edited in the real inspector on a virtual display. With `SCREENSHOTS` set
//! to a folder, the editor leaves pictures there.

use std::env;

use anyhow::Result;
use godot_harness::Project;

#[test]
fn values_are_edited_undone_reverted_pasted_saved_and_opened_again() -> Result<()> {
    let project = Project::copy("tests/engine/inspector")?;
    // Controls are laid out and take input without being drawn, which is slow on a virtual display.
    let editor = project.editor("res://driver.gd")?.windowed().args(["--disable-render-loop"]);
    // The driver leaves the help cache that an editor with a window needs to start safely.
    project.import()?;
    editor.expect("`best.count` expected int").user_args(env::var_os("SCREENSHOTS")).run()?;
    let game = project.script("res://game.gd").expect("axe x30 opens with Key");
    game.expect(r#"(Say :text "Halt!" :volume 0.25)] (Ware :price 5 :mood (Calm))"#)
        .expect("(Some (Ware :price 5 :mood (Wary))) [(None) (Some 0)]")
        .run()
        .map(drop)
}
