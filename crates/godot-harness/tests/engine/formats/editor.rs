//! Formats in the real editor: the dock, the inspector, moves, and the note plugin's switch.

use anyhow::Result;
use godot_harness::{Addon, Export, Project};

use super::project;

const FOLDER: &str = "tests/engine/formats/editor";

#[test]
fn the_note_plugin_serves_editor_and_export_while_it_is_enabled() -> Result<()> {
    let project = project(Addon::Notes, FOLDER)?;
    for index in 0..200 {
        project.write(&format!("notes/{index}.rfnote"), format!("RFNOTE1\n{index}"))?;
    }
    project.write("moved/.keep", "")?;
    project.write("main.tscn", "[gd_scene format=3]\n[node name=\"Main\" type=\"Node\"]\n")?;
    project.set("application/run/main_scene", "\"res://main.tscn\"")?;
    let briefly = ["--quit-after", "1"];

    project
        .editor("res://enable_notes.gd")?
        .expect("save 'res://notes/4.rfnote': that would erase what the file holds")
        .allow("notes/4.rfnote")
        .allow("notes/5.rfnote")
        .run()?;
    project.export(Export::Everything)?.game().args(briefly).expect("notes: Привет 1").run()?;
    project.editor("res://disable_notes.gd")?.run()?;
    project.game().args(briefly).expect("notes: unregistered").run().map(drop)
}

#[test]
fn a_scripted_format_is_listed_edited_and_kept_in_step_with_moves() -> Result<()> {
    let project = project(Addon::Turmeric, FOLDER)?.with_files("examples/save_game")?;
    // Only an editor with a window makes previews, loading files off its main thread.
    let editor = project.editor("res://edit_save_game.gd")?.windowed();
    // The driver leaves the help cache that such an editor needs to start safely.
    project.import()?;
    editor.run().map(drop)
}

#[test]
fn an_export_of_selected_scenes_holds_what_their_formats_need() -> Result<()> {
    let project =
        Project::copy("examples/save_game")?.with_files("tests/engine/formats/selected")?;
    project.set("rfnote/register_at_startup", "true")?;
    project.set("application/run/main_scene", "\"res://level.tscn\"")?;
    let exported = project.export(Export::Scenes(&["res://level.tscn"]))?;
    assert!(!project.read("project.godot")?.contains("autoload"));
    drop(project);
    exported
        .game()
        .expect("Ada carries Lantern; welcome; rope exported: false; autoloads: 0")
        .run()
        .map(drop)
}

#[test]
fn a_declared_format_is_edited_follows_moves_and_is_exported() -> Result<()> {
    let project = project(Addon::Turmeric, FOLDER)?.with_files("tests/engine/formats/declared")?;
    project
        .editor("res://edit_quests.gd")?
        .expect("at: load (res://quests/broken.quest:6)")
        .expect("'res://rumour_file.tur' has the extension .rumour too")
        .expect("'res://tale_file.tur', does not compile (ERR_CANT_CREATE)")
        .allow("tale_file.tur")
        .allow("a.tale")
        .allow("broken.quest")
        .allow("Compile error")
        .run()?;
    project.set("application/run/main_scene", "\"res://board.tscn\"")?;
    let exported = project.export(Export::Scenes(&["res://board.tscn"]))?;
    exported.game().expect("Ferry pays 80 and a Gradient\n").run().map(drop)
}
