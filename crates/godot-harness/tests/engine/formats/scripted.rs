//! Formats written in scripts, on `ResourceFormat`.

use anyhow::Result;
use godot_harness::{Addon, Export};

use super::{expecting, project, suite};

const FOLDER: &str = "tests/engine/formats/scripted";

const SHOUT_FORMAT: &str =
    include_str!("../../../../../tests/engine/formats/imported/shout_format.tur");

#[test]
fn a_format_registered_by_hand_gets_the_whole_kit() -> Result<()> {
    let project = project(Addon::Turmeric, FOLDER)?;
    let messages = [
        "_get_extensions must give an array of file extensions",
        "load 'user://half.link': half of it is missing (ERR_PARSE_ERROR)",
        "load 'user://thread_0.link': half of it is missing",
        "load 'user://nothing.link': _decode gave no resource",
        "load 'user://other.link': _decode gave a resource that is not of the format's type",
        "Out of bounds get index '9'",
        "load 'user://crash.link': a script failed at res://link_format.gd:38: Out of bounds",
        "load 'user://latin.link': line 1 is not valid UTF-8",
        "at: load (user://latin.link:1)",
        "at: load the backup of (user://slot.link.bak:1)",
        "load 'user://long.link': it has 301 bytes, and the limit is 300",
        "the word is refused (ERR_INVALID_DATA)",
        "Invalid access to property or key 'missing'",
        "save 'user://encode/kept.link': a script failed at res://link_format.gd:48",
        "save 'user://encode/kept.link': _encode gave nothing",
        "save 'user://encode/kept.link': it would have 301 bytes",
        "load the backup of 'user://slot.link': there is no such file (ERR_FILE_NOT_FOUND)",
        "it names 'res://gradient.tres', which is not a Curve",
        "it names 'res://gone.tres', which does not exist (ERR_FILE_MISSING_DEPENDENCIES)",
        "cannot be loaded, or names this file in turn",
        "more than 32 deep",
        "it names 'res://trap.gd', which is code and not data (ERR_UNAUTHORIZED)",
        "it names 'user://carrier.tres', which is outside the project",
        "it names 'user://decoy.link', which is outside the project",
        "outside.tres', which is outside the project",
        "it names 'res://scene.tscn', which is a scene",
    ];
    expecting(suite(&project, "res://scripted.gd"), &messages).run().map(drop)
}

#[test]
fn save_games_migrate_and_serve_the_first_autoload_of_an_export() -> Result<()> {
    let project = project(Addon::Turmeric, "examples/save_game")?;
    project.write(
        "checks.gd",
        include_str!("../../../../../tests/engine/formats/scripted/save_game.gd"),
    )?;
    project.write(
        "first.gd",
        "extends Node\nconst OLD := preload(\"res://saves/version_1.save\")\n\
         func _init():\n\tprint(\"first: \", OLD.player)\n",
    )?;
    project.set("autoload/First", "\"*res://first.gd\"")?;
    let exported = project.export(Export::Everything)?;

    let story = [
        "first: Ada\nMigrated: Ada has 12 coins and Lantern\n",
        "Saved: Ada has 42 coins and Lantern, Rope\nBackup: Ada has 12 coins and Lantern\n",
    ];
    expecting(project.game(), &story).run()?;
    expecting(exported.game(), &story).run()?;
    project.write(
        "first.gd",
        include_str!("../../../../../tests/engine/formats/scripted/threads_first.gd"),
    )?;
    project.game().expect("threads first: 8").run()?;
    let refusals = [
        "load 'user://newer/slot.save': it is of version 3, and this game knows only up to 2",
        "save 'user://newer/slot.save': it is of version 3",
        "load 'user://cut.save': line 3 is not JSON",
        "load 'user://rich.save': the coins are not a whole number",
        "load 'user://code.save': it names 'res://main.gd', which is code",
    ];
    expecting(suite(&project, "res://checks.gd"), &refusals).run().map(drop)
}

#[test]
fn an_imported_format_is_converted_and_its_source_left_out() -> Result<()> {
    let project = project(Addon::Turmeric, "examples/import")?;
    project.write("windows.MAZE", "\u{feff}##\r\n#.\r\n")?;
    project.write("ragged.maze", "###\n#.\n")?;
    project.write(
        "probe.gd",
        "extends Node\nfunc _init():\n\
         \tprint(FileAccess.file_exists(\"res://cellar.maze\"), \" \", load(\"res://windows.MAZE\").get_true_bit_count())\n\
         func _ready():\n\tprint(load(\"res://call.shout\").resource_name, load(\"res://once.shout\").resource_name)\n",
    )?;
    project.set("autoload/Probe", "\"*res://probe.gd\"")?;
    let refusal = "import 'res://ragged.maze': line 2: expected 3 of the marks";
    let place = "at: import (res://ragged.maze:2)";
    project.write("shout_format.tur", SHOUT_FORMAT)?;
    project.write("call.shout", "halt")?;
    project
        .write("call.shout.import", "[remap]\nimporter=\"formats.shout\"\n[params]\ntimes=3\n")?;
    project.write("once.shout", "go")?;
    project.write("wrong.shout", "go")?;
    project.write(
        "wrong.shout.import",
        "[remap]\nimporter=\"formats.shout\"\n[params]\ntimes=\"x\"\n",
    )?;
    let exported = project.export_with(Export::Everything, |run| {
        let wrong = "its import option 'times' is \"x\", which is no int";
        expecting(run, &[refusal, place, wrong]).allow("ragged.maze").allow("wrong.shout")
    })?;
    exported.game().expect("false 3\nhalthalthaltgo\nThe cellar is 7 by 4, with 20 walls").run()?;

    // The file has not changed, but what the format makes of it has.
    project
        .write("maze_format.gd", project.read("maze_format.gd")?.replace("== \"#\"", "== \".\""))?;
    project.write(
        "shout_format.tur",
        SHOUT_FORMAT
            .replace("(.repeat", "(.repeat (str \"!\"")
            .replace("bytes) (get", "bytes)) (get"),
    )?;
    let inverted = project.read("windows.MAZE.import")?.replace("invert=false", "invert=true");
    project.write("windows.MAZE.import", inverted)?;
    project.godot().args(["--import"]).allow("ragged.maze").allow("wrong.shout").run()?;
    let printed = "true 3\n!halt!halt!halt!go\nThe cellar is 7 by 4, with 8 walls";
    project.game().expect(printed).run().map(drop)
}
