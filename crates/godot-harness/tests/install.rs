//! Each way of installing, tried outside the checkout on the last commit.
//!
//! These make release builds, so they run only with `cargo xtask test --slow`. They share the build
//! folder `target/outside`.

#[path = "support/manual.rs"]
#[allow(dead_code, reason = "the format tests use the rest")]
mod manual;

use std::env::consts::EXE_EXTENSION;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use godot_harness::addon::{list_extension, platform};
use godot_harness::{Addon, Export, Project, target_folder, workspace};
use tempfile::TempDir;
use xshell::{Shell, cmd};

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

fn in_a_clone() -> Result<(Shell, TempDir)> {
    let ((shell, folder), url) = (outside()?, repository_url());
    cmd!(shell, "git clone --quiet {url} .").run()?;
    Ok((shell, folder))
}

/// Runs `cargo xtask package` in a clone, and gives one of its archives.
fn package(options: &[&str], archive: &str) -> Result<PathBuf> {
    let (shell, _folder) = in_a_clone()?;
    cmd!(shell, "cargo xtask package {options...}").run()?;
    Ok(build_folder().join("package").join(archive))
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

#[test]
#[ignore = "slow"]
fn the_packages_work_unzipped() -> Result<()> {
    let turmeric = package(&[], "turmeric-addon.zip")?;

    // As the install guide says: a first headless import may crash as it exits, and the next is clean.
    let project = Project::bare()?;
    unzip(&turmeric, &project.path())?;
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
        &turmeric.with_file_name(format!("gdtur-{}.zip", platform().replace('.', "-"))),
        tools.path(),
    )?;
    run_new_project(&tools.path().join("gdtur").with_extension(EXE_EXTENSION), &[])
}

#[test]
#[ignore = "slow"]
fn the_minimal_package_works_and_has_no_code_generator() -> Result<()> {
    let project = Project::bare()?;
    unzip(&package(&["--minimal"], "turmeric-addon-minimal.zip")?, &project.path())?;
    list_extension(&project.path(), "res://addons/turmeric/turmeric.gdextension")?;
    let library =
        project.path().join("addons/turmeric/bin").join(platform()).join(Addon::Turmeric.library());
    assert!(!String::from_utf8_lossy(&fs::read(library)?).contains("cranelift"));
    run_main_job(project).map(drop)
}

#[test]
#[ignore = "slow"]
fn a_clone_installs_into_a_project() -> Result<()> {
    let project = Project::bare()?;
    let ((shell, clone), folder) = (in_a_clone()?, project.path());
    cmd!(shell, "cargo xtask install {folder}").run()?;
    clone.close()?;
    run_main_job(project).map(drop)
}

#[test]
#[ignore = "slow"]
fn gdtur_installs_from_git_and_makes_a_project() -> Result<()> {
    let addon = package(&[], "turmeric-addon.zip")?;
    let ((shell, folder), url) = (outside()?, repository_url());
    cmd!(shell, "cargo install --git {url} gdtur --root .").run()?;
    let gdtur = folder.path().join("bin/gdtur").with_extension(EXE_EXTENSION);
    run_new_project(&gdtur, &[Path::new("--addon"), &addon])
}

#[test]
#[ignore = "slow"]
fn another_extension_takes_the_kit_from_git() -> Result<()> {
    let ((shell, _folder), url) = (outside()?, repository_url());
    let manifest =
        "[package]\nname = \"palette\"\nedition = \"2024\"\n\n[lib]\ncrate-type = [\"cdylib\"]\n";
    shell.write_file("Cargo.toml", manifest)?;
    shell.write_file("src/lib.rs", include_str!("../../formats/examples/palette.rs"))?;
    cmd!(shell, "cargo add godot@0.5").run()?;
    cmd!(shell, "cargo add formats --git {url}").run()?;
    cmd!(shell, "cargo build").run()?;
    manual::check_palette(&build_folder().join("debug").join(manual::palette_library()))
}
