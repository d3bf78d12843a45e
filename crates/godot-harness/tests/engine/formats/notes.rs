//! The note addon in a running game.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use godot_harness::{Addon, Project};

use super::{expecting, project, suite};

const FOLDER: &str = "tests/engine/formats/notes";

fn registered_project() -> Result<Project> {
    let project = project(Addon::Notes, FOLDER)?;
    project.set("rfnote/register_at_startup", "true")?;
    project.write("saved/note.rfnote", "RFNOTE1\nold")?;
    Ok(project)
}

#[test]
fn the_example_prints_its_note() -> Result<()> {
    project(Addon::Notes, "examples/notes")?.game().expect("Hello / Привет 😀\n").run().map(drop)
}

#[test]
fn notes_load_and_save() -> Result<()> {
    let project = project(Addon::Notes, FOLDER)?;
    let header = "it does not start with the header RFNOTE1 and a line end (ERR_FILE_CORRUPT)";
    let messages = [
        "save 'user://full.rfnote': it would have 65537 bytes, and the limit is 65536 (ERR_INVALID_PARAMETER)",
        "load 'user://over.rfnote': it has 65537 bytes, and the limit is 65536 (ERR_FILE_CORRUPT)",
        "load 'res://over.rfnote': it has 65537 bytes",
        "load 'res://missing.rfnote': there is no such file (ERR_FILE_NOT_FOUND)",
        "load 'user://vast.rfnote': it has 1073741824 bytes",
        "load 'user://missing.rfnote': there is no such file (ERR_FILE_NOT_FOUND)",
        &format!("load 'user://empty.rfnote': {header}"),
        &format!("load 'user://cut.rfnote': {header}"),
        &format!("load 'user://version.rfnote': {header}"),
        "load 'user://latin.rfnote': line 3 is not valid UTF-8; save the file as UTF-8 text (ERR_FILE_CORRUPT)",
        "load 'user://surrogate.rfnote': line 3 is not valid UTF-8",
        "load 'user://nul.rfnote': line 3 holds a NUL character",
        "load 'res://short.rfnote': only 13 of its 100 bytes could be read (ERR_FILE_CANT_READ)",
        "save 'user://refused/kept.rfnote': the engine defines no save flag 0x80 (ERR_UNAVAILABLE)",
        "character 1 is U+D800, which UTF-8 text cannot hold (ERR_INVALID_DATA)",
        "save 'user://refused/nowhere/a.rfnote': the file cannot be created",
        "save 'user://refused/folder.rfnote': the file cannot be created: the path is not a regular file",
    ];
    expecting(suite(&project, "res://notes.gd"), &messages).run().map(drop)
}

#[test]
fn notes_load_in_the_background() -> Result<()> {
    let project = registered_project()?.with_files("tests/engine/threaded_loads")?;
    suite(&project, "res://background.gd").expect("load 'user://bad.rfnote'").run().map(drop)
}

#[test]
#[cfg(unix)]
fn a_write_that_the_disk_refuses_keeps_the_old_file() -> Result<()> {
    // Output goes through `cat`, since the limit would apply to the log too.
    let limited = ["sh", "-c", "trap '' XFSZ; (ulimit -f 4; exec \"$@\") 2>&1 | cat", "sh"];
    let project = registered_project()?
        .with_addons(godot_harness::Libraries::for_tests()?, &[Addon::Turmeric])?;
    project.write("saved/script.tur", ";; old")?;
    suite(&project, "res://disk_refuses.gd")
        .through(limited)
        .expect("the write was refused")
        .run()
        .map(drop)
}

#[test]
fn a_hundred_kills_each_leave_a_whole_file() -> Result<()> {
    let project = registered_project()?;
    let versions = [("a", 60_000), ("b", 50_000)]
        .map(|(letter, size)| format!("RFNOTE1\n{}", letter.repeat(size)));
    let mut interrupted = 0;
    for kill in 0..100 {
        let mut saver = project.script("res://save_for_ever.gd").start()?;
        saver.wait_for("SAVING")?;
        std::thread::sleep(Duration::from_micros(kill * 97));
        drop(saver);

        let content = project.read("saved/note.rfnote")?;
        assert!(versions.contains(&content), "kill {kill} left {} bytes", content.len());
        let drafts = fs::read_dir(project.path().join("saved"))?.count() - 1;
        assert!(drafts <= 1, "the drafts of earlier kills were not removed");
        interrupted += drafts;
    }
    assert!(interrupted > 0, "no kill came in the middle of a save");
    Ok(())
}
