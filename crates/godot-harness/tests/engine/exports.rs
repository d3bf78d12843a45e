//! Exported games, run with their project gone and an empty `PATH`.

use anyhow::Result;
use godot_harness::{Export, Exported, Project};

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
fn a_script_that_does_not_compile_is_reported() -> Result<()> {
    let project = Project::copy(PROJECT)?;
    project.write("unused.tur", "(defn unused [] : int\n  (missing))\n")?;
    let report = "res://unused.tur does not compile, and will not run in the exported game";
    let exported =
        project.export_with(Export::Everything, |run| run.expect(report).allow("missing"))?;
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
