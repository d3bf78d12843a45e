//! Release exports on the platform that `cargo xtask test --platform` has chosen, or else on this computer.

use std::time::Duration;

use anyhow::{Result, ensure};
use godot_harness::emulation::{self, browser::Browser};
use godot_harness::{Export, Exported, Project, System, Target, target_folder, write_file};
use libtest_mimic::{Arguments, Trial};

const PROJECT: &str = "tests/engine/platforms";

type Test = fn(&Target) -> Result<()>;

fn main() {
    let chosen = emulation::chosen().expect("the platform is known").map(|it| it.target);
    let is_web = chosen.is_some_and(|target| target.system == System::Web);
    let target = chosen.unwrap_or(Target::host());
    let tests: [(&str, bool, Test); 6] = [
        ("the compatibility project", chosen.is_some(), |target| compatibility(target, false)),
        ("the compatibility project, checked out with CRLF", true, |target| {
            compatibility(target, true)
        }),
        ("only what uses a missing class fails", true, missing_class),
        ("every spelling of a path is one file", true, paths),
        ("a save outlasts the page", is_web, save_outlasts_the_page),
        ("the demo plays by its keys", is_web, demo),
    ];
    let trials = tests.into_iter().filter(|(_, applies, _)| *applies).map(|(name, _, test)| {
        Trial::test(name, move || test(target).map_err(|error| format!("{error:#}").into()))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn compatibility(target: &Target, has_crlf: bool) -> Result<()> {
    let project = Project::copy("tests/compatibility")?;
    let expected = format!("BEGIN\n{}END\n", project.read("expected.txt")?);
    for entry in walkdir::WalkDir::new(project.path()).into_iter().filter(|_| has_crlf) {
        let path = entry?.into_path();
        let is_text = |end| path.extension().is_some_and(|extension| extension == end);
        if ["tur", "gd", "tscn", "tres", "godot", "kit", "gdextension"].into_iter().any(is_text) {
            write_file(&path, std::fs::read_to_string(&path)?.replace('\n', "\r\n"))?;
        }
    }
    let exported = project.export(Export::Everything)?;
    let modes = if target.is_desktop() && !has_crlf { &["0", "eager"][..] } else { &["1"] };
    modes.iter().try_for_each(|jit| {
        exported.game().env("TURMERIC_JIT", jit).expect(&expected).run().map(drop)
    })
}

fn exported() -> Result<Exported> {
    Project::copy(PROJECT)?.export(Export::Everything)
}

/// The engines that are built for Windows and for the web with threads have no 3D.
fn missing_class(_: &Target) -> Result<()> {
    let exported = exported()?;
    let game = exported.game().user_args(["trimmed"]).expect("flat: 4.0").expect("flat again: 4.0");
    let output = match emulation::lacks("3D") {
        true => game
            .expect("has 3D: false")
            .expect("Node3D")
            .expect("mixed.tur:7")
            .expect("statue: false"),
        false => game.expect("deep: 7.0").expect("statue: true"),
    };
    output.run().map(drop)
}

fn paths(_: &Target) -> Result<()> {
    exported()?.game().user_args(["paths"]).expect("one file: true").run().map(drop)
}

fn save_outlasts_the_page(_: &Target) -> Result<()> {
    let exported = exported()?;
    let arguments = ["--headless", "--", "visit"].map(String::from);
    let mut browser = Browser::open(&exported.program(), &arguments)?;
    for expected in ["visit 1 x\n", "visit 2 xx\n", "visit 3 xxx\n"] {
        browser.wait_for("visit ")?.expect(expected)?;
        browser.load()?;
    }
    Ok(())
}

/// Leaves a picture in `target/screenshots/`.
fn demo(target: &Target) -> Result<()> {
    let project = Project::copy("examples/demo")?;
    project.write("watcher.gd", include_str!("../../../tests/engine/examples/demo_watcher.gd"))?;
    project.set("autoload/Watcher", "\"res://watcher.gd\"")?;
    let exported = project.export(Export::Everything)?;
    let mut browser = Browser::open(&exported.program(), &[])?;
    browser.wait_for("Caught turmeric")?;
    for (key, wall) in [("ArrowLeft", "left"), ("KeyD", "right")] {
        browser.press(key, Duration::from_secs(8))?;
        browser.wait_for(&format!("steered to the {wall} wall"))?;
    }
    let picture = browser.screenshot()?;
    // A page of one colour packs into a few kilobytes.
    ensure!(picture.len() > 8_000, "the page is blank");
    write_file(&target_folder().join(format!("screenshots/demo-{}.png", target.name)), picture)
}
