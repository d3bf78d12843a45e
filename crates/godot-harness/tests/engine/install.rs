//! Each way of installing, tried outside the checkout on the last commit.
//!
//! Those that make release builds run only with `cargo xtask test --slow`. They share the build
//! folder `target/outside`.

use std::env::consts::EXE_EXTENSION;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use godot_harness::addon::list_extension;
use godot_harness::{Addon, Export, Project, Target, target_folder, workspace};
use tempfile::TempDir;
use xshell::{Shell, cmd};

use crate::manual;

fn build_folder() -> PathBuf {
    target_folder().join("outside")
}

fn repository_url() -> String {
    let path = workspace().to_string_lossy().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// A shell in an empty folder outside the checkout.
fn outside() -> Result<(Shell, TempDir)> {
    let (shell, folder) = (Shell::new()?, tempfile::tempdir()?);
    shell.change_dir(folder.path());
    shell.set_var("CARGO_TARGET_DIR", build_folder());
    Ok((shell, folder))
}

/// One test, because each new clone has cargo build the whole workspace again.
#[test]
#[ignore = "slow"]
fn every_way_of_installing_works() -> Result<()> {
    let ((clone, _folder), url) = (outside()?, repository_url());
    cmd!(clone, "git clone --quiet {url} .").run()?;
    let packages = build_folder().join("package");

    cmd!(clone, "cargo xtask package").run()?;
    unzip_the_packages(&packages.join("turmeric-addon.zip")).context("from the zips")?;

    let project = Project::bare()?;
    let folder = project.path();
    cmd!(clone, "cargo xtask install {folder}").run()?;
    run_main_job(project).context("after cargo xtask install")?;

    install_gdtur_from_git(&packages.join("turmeric-addon.zip")).context("after cargo install")?;

    cmd!(clone, "cargo xtask package --minimal").run()?;
    unzip_the_minimal_package(&packages.join("turmeric-addon-minimal.zip"))
        .context("from the minimal zip")
}

fn unzip(archive: &Path, folder: &Path) -> Result<()> {
    Ok(zip::ZipArchive::new(File::open(archive)?)?.extract(folder)?)
}

fn run_main_job(project: Project) -> Result<Project> {
    let project = project.with_files("tests/engine/install")?;
    project.import()?;
    project.script("res://main_job.gd").expect("doubled: 42, saved: true").run()?;
    Ok(project)
}

/// Makes a project with `gdtur new`, in place of a bare one, and runs it before any import.
fn run_new_project(gdtur: &Path, options: &[&Path]) -> Result<()> {
    let (shell, project) = (Shell::new()?, Project::bare()?);
    let folder = project.path();
    shell.remove_path(&folder)?;
    cmd!(shell, "{gdtur} new {folder} {options...}").run()?;
    project.game().args(["--quit-after", "10"]).run()?;
    run_main_job(project).map(drop)
}

fn unzip_the_packages(turmeric: &Path) -> Result<()> {
    // As the install guide says: a first headless import may crash as it exits, and the next is clean.
    let project = Project::bare()?;
    unzip(turmeric, &project.path())?;
    if let Err(error) = project.import() {
        assert!(error.to_string().contains("SIGABRT"), "{error}");
    }
    let project = run_main_job(project)?;
    for file in ["LICENSE", "THIRD-PARTY-NOTICES.txt"] {
        assert!(
            project
                .read(&format!("addons/turmeric/{file}"))?
                .contains("Permission is hereby granted")
        );
    }

    let notes = Project::bare()?.with_files("examples/notes")?;
    unzip(&turmeric.with_file_name("rfnote-addon.zip"), &notes.path())?;
    list_extension(&notes.path(), "res://addons/rfnote/rfnote.gdextension")?;
    notes.export(Export::Everything)?.game().expect("Привет").run()?;

    let tools = tempfile::tempdir()?;
    unzip(
        &turmeric.with_file_name(format!("gdtur-{}.zip", Target::host().tags.replace('.', "-"))),
        tools.path(),
    )?;
    run_new_project(&tools.path().join("gdtur").with_extension(EXE_EXTENSION), &[])
}

fn unzip_the_minimal_package(archive: &Path) -> Result<()> {
    let project = Project::bare()?;
    unzip(archive, &project.path())?;
    list_extension(&project.path(), "res://addons/turmeric/turmeric.gdextension")?;
    let library = project
        .path()
        .join("addons/turmeric/bin")
        .join(Target::host().tags)
        .join(Target::host().library(Addon::Turmeric.game_package()));
    let content = String::from_utf8_lossy(&fs::read(library)?).into_owned();
    for left_out in ["cranelift", "turmeric_ide", "TurmericRows", "TurmericEditing"] {
        assert!(!content.contains(left_out), "it has {left_out}");
    }
    run_main_job(project).map(drop)
}

fn install_gdtur_from_git(addon: &Path) -> Result<()> {
    let ((shell, folder), url) = (outside()?, repository_url());
    cmd!(shell, "cargo install --git {url} gdtur --root .").run()?;
    let gdtur = folder.path().join("bin/gdtur").with_extension(EXE_EXTENSION);
    run_new_project(&gdtur, &[Path::new("--addon"), addon])
}

#[test]
#[ignore = "slow"]
fn another_extension_takes_the_kit_from_git() -> Result<()> {
    let ((shell, _folder), url) = (outside()?, repository_url());
    let manifest =
        "[package]\nname = \"palette\"\nedition = \"2024\"\n\n[lib]\ncrate-type = [\"cdylib\"]\n";
    shell.write_file("Cargo.toml", manifest)?;
    shell.write_file("src/lib.rs", include_str!("../../../formats/examples/palette.rs"))?;
    cmd!(shell, "cargo add godot@0.5").run()?;
    cmd!(shell, "cargo add formats --git {url}").run()?;
    cmd!(shell, "cargo build").run()?;
    manual::check_palette(&build_folder().join("debug").join(manual::palette_library()))
}

#[test]
#[cfg(unix)]
fn the_guides_commands_avoid_the_crash_of_a_first_import() -> Result<()> {
    let guide = include_str!("../../../../docs/install.md");
    let commands = guide.split("```sh\n").nth(1).and_then(|rest| rest.split("```").next());
    let commands = commands.context("the guide has no shell example")?;
    let project = Project::bare()?.with_files("tests/engine/install")?;
    godot_harness::Libraries::for_tests()?.lay_out(Addon::Turmeric, &project.path())?;
    // The shell is handed the engine's path as its `$0`.
    let script = format!("set -e; godot() {{ \"$0\" \"$@\"; }}\n{commands}");
    project.godot().through(["sh", "-c", &script]).run()?;
    project.script("res://main_job.gd").expect("doubled: 42, saved: true").run().map(drop)
}
