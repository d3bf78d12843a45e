//! Exported games, run with their project gone and an empty `PATH`.

use anyhow::Result;
use godot_harness::{Addon, Export, Exported, Libraries, Project, Run, Target, write_file};

const PROJECT: &str = "tests/engine/exports";

fn check_content(exported: &Exported, holds_unused: bool) -> Result<()> {
    let printed = format!(
        "imported: 31\ninherited: hello\nglobal class: 7\npicture: 12\nnote: welcome\n\
         by uid: res://tally.tur\nclass of GDScript: 5\nthrough a macro: 3\n\
         unused: {holds_unused}\n"
    );
    exported.game().expect(printed).run().map(drop)
}

#[test]
fn each_kind_of_export_holds_what_its_scripts_need() -> Result<()> {
    let project = Project::copy(PROJECT)?;
    let everything = project.export(Export::Everything)?;
    let scenes = project.export(Export::Scenes(&["res://main.tscn"]))?;
    let server = project.export(Export::DedicatedServer)?;
    drop(project);
    check_content(&everything, true)?;
    check_content(&scenes, false)?;
    check_content(&server, true)
}

#[test]
fn a_script_that_does_not_compile_fails_the_export() -> Result<()> {
    let project = Project::copy(PROJECT)?;
    project.write("unused.tur", "(defn unused [] : int\n  (missing))\n")?;
    let report = "res://unused.tur does not compile, and will not run in the exported game";
    let exported = project
        .export_with(Export::Everything, |run| run.expect(report).allow("missing").exit_code(1))?;
    exported.log.expect("unused.tur:2")?.reject("main.tur does not compile")?;
    check_content(&exported, true)
}

#[test]
fn a_release_export_has_no_repl_even_when_asked_to_debug() -> Result<()> {
    let project = Project::copy(PROJECT)?;
    project.write(
        "main.tur",
        r#"(defgodot-script Main :extends Node
             (defn _ready []
               (print "listens: " (EngineDebugger/has-capture "turmeric"))
               (.quit (get-tree))))"#,
    )?;
    let exported = project.export(Export::Everything)?;
    project.game().args(["--debug"]).expect("listens: true").run()?;
    exported.game().args(["--debug"]).expect("listens: false").run().map(drop)
}

/// Exports only the game's data, which needs no template, but asks the addons all the same.
fn export_pack(project: &Project, platform: &str, options: &str) -> Result<Run> {
    let preset = format!(
        "[preset.0]\nname=\"Test\"\nplatform=\"{platform}\"\nrunnable=true\nexport_filter=\"all_resources\"\n\
         include_filter=\"\"\nexclude_filter=\"\"\n\n[preset.0.options]\n{options}\n"
    );
    project.write("export_presets.cfg", preset)?;
    Ok(project.godot().args(["--export-pack", "Test", "../game.pck"]))
}

#[test]
fn an_export_fails_if_the_game_could_not_load_the_addons() -> Result<()> {
    let project = Project::empty()?;
    let lacks = |addon| format!("{addon}.gdextension: The addon has no library for Web on wasm32");
    let (on, off) = ("variant/extensions_support=true", "variant/extensions_support=false");
    export_pack(&project, "Web", on)?
        .exit_code(1)
        .expect(lacks("turmeric"))
        .expect(lacks("rfnote"))
        .run()?;

    // Godot does not look inside another platform's library.
    let others = [&Target::WEB, &Target::MACOS].into_iter().filter(|&it| it != Target::host());
    for (target, addon) in others.flat_map(|target| Addon::ALL.map(|addon| (target, addon))) {
        let libraries = Libraries { target, folder: project.path().with_file_name("built") };
        for (package, _) in addon.packages(target) {
            write_file(&libraries.file(package), "")?;
        }
        libraries.lay_out(addon, &project.path())?;
    }
    export_pack(&project, "Web", on)?.run()?;
    export_pack(&project, "Web", off)?.exit_code(1).expect("Turn on Extensions Support").run()?;
    let universal =
        export_pack(&project, "macOS", "binary_format/architecture=\"universal\"")?.run()?;
    universal.reject("library found")?.reject("libraries found").map(drop)
}
