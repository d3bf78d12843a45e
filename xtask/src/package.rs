//! `cargo xtask package`: the archives of a release.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use godot_harness::addon::{cargo, list_libraries, platform};
use godot_harness::{Addon, Libraries, target_folder, workspace, write_file};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::notices;

#[derive(clap::Args)]
pub struct Options {
    /// Package only the Turmeric addon, without the JIT and the editor's features
    #[arg(long)]
    minimal: bool,
    /// Build nothing, and join addon zips from several platforms into one for each addon
    #[arg(long, value_name = "ZIP", num_args = 1.., conflicts_with = "minimal")]
    merge: Vec<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let output = target_folder().join("package");
    fs::create_dir_all(&output)?;
    if !options.merge.is_empty() {
        return merge(&options.merge, &output);
    }

    let libraries = Libraries(target_folder().join("release"));
    let features: &[&str] = if options.minimal { &["--no-default-features"] } else { &[] };
    build_stripped(&Addon::ALL.map(Addon::package), features)?;
    if options.minimal {
        return pack_addon(
            &libraries,
            Addon::Turmeric,
            features,
            &output.join("turmeric-addon-minimal.zip"),
        );
    }
    for addon in Addon::ALL {
        pack_addon(&libraries, addon, features, &output.join(archive_name(addon)))?;
    }
    build_stripped(&["gdtur"], features)?;
    pack_command_line(&output)
}

fn archive_name(addon: Addon) -> String {
    format!("{}-addon.zip", addon.name())
}

/// Strips package by package, so that what they depend on is shared with other release builds.
fn build_stripped(packages: &[&str], features: &[&str]) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--release"]).args(features);
    for package in packages {
        build.args([
            "--package",
            package,
            "--config",
            &format!("profile.release.package.{package}.strip=true"),
        ]);
    }
    crate::run(&mut build)
}

fn pack_addon(
    libraries: &Libraries,
    addon: Addon,
    features: &[&str],
    archive: &Path,
) -> Result<()> {
    let stage = tempfile::tempdir()?;
    let folder = libraries.lay_out(addon, stage.path())?;
    write_file(&folder.join(notices::FILE_NAME), notices::for_package(addon.package(), features)?)?;
    report_size(&libraries.0.join(addon.library()))?;
    pack(stage.path(), archive)
}

/// `gdtur`, with the addon beside it for `gdtur new`.
fn pack_command_line(output: &Path) -> Result<()> {
    let stage = tempfile::tempdir()?;
    let program = crate::gdtur("release");
    for file in
        [&program, &output.join(archive_name(Addon::Turmeric)), &workspace().join("LICENSE")]
    {
        fs::copy(file, stage.path().join(file.file_name().context("a file has a name")?))?;
    }
    write_file(&stage.path().join(notices::FILE_NAME), notices::for_package("gdtur", &[])?)?;
    report_size(&program)?;
    pack(stage.path(), &output.join(format!("gdtur-{}.zip", platform().replace('.', "-"))))
}

fn merge(archives: &[PathBuf], output: &Path) -> Result<()> {
    let mut merged = 0;
    for addon in Addon::ALL {
        let stage = tempfile::tempdir()?;
        let folder = stage.path().join("addons").join(addon.name());
        let mut all_notices: Vec<String> = Vec::new();
        for path in archives {
            let file =
                File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
            let mut archive =
                ZipArchive::new(file).with_context(|| format!("cannot read {}", path.display()))?;
            if archive
                .index_for_name(&format!("addons/{0}/{0}.gdextension", addon.name()))
                .is_some()
            {
                archive.extract(stage.path())?;
                // Each platform links some crates of its own.
                all_notices.push(fs::read_to_string(folder.join(notices::FILE_NAME))?);
                merged += 1;
            }
        }
        if !all_notices.is_empty() {
            all_notices.dedup();
            write_file(&folder.join(notices::FILE_NAME), all_notices.join("\n\n"))?;
            list_libraries(addon, &folder)?;
            pack(stage.path(), &output.join(archive_name(addon)))?;
        }
    }
    ensure!(
        merged == archives.len(),
        "only {merged} of the {} files are addon zips",
        archives.len()
    );
    Ok(())
}

/// Zips a folder's content, keeping programs executable.
fn pack(folder: &Path, archive: &Path) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(archive)?);
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder)?;
        if entry.file_type().is_dir() {
            zip.add_directory_from_path(name, SimpleFileOptions::default())?;
        } else {
            let is_program = name == Path::new("gdtur") || name.iter().any(|part| part == "bin");
            let permissions = if is_program { 0o755 } else { 0o644 };
            zip.start_file_from_path(
                name,
                SimpleFileOptions::default().unix_permissions(permissions),
            )?;
            zip.write_all(&fs::read(entry.path())?)?;
        }
    }
    zip.finish()?;
    report_size(archive)
}

fn report_size(file: &Path) -> Result<()> {
    println!("{:6.1} MB  {}", file.metadata()?.len() as f64 / 1e6, file.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_zip_lists_exactly_the_libraries_that_it_holds() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let mut archives = Vec::new();
        for (name, library) in
            [("a", "linux.x86_64/librfnote.so"), ("b", "windows.x86_64/rfnote.dll")]
        {
            let stage = scratch.path().join(name);
            for file in [&format!("bin/{library}"), "rfnote.gdextension", notices::FILE_NAME] {
                write_file(&stage.join("addons/rfnote").join(file), name)?;
            }
            archives.push(stage.with_extension("zip"));
            pack(&stage, &stage.with_extension("zip"))?;
        }
        merge(&archives, scratch.path())?;

        let mut merged = ZipArchive::new(File::open(scratch.path().join("rfnote-addon.zip"))?)?;
        let manifest =
            std::io::read_to_string(merged.by_name("addons/rfnote/rfnote.gdextension")?)?;
        let libraries = "[libraries]\n\nlinux.x86_64 = \"bin/linux.x86_64/librfnote.so\"\n\
            windows.x86_64 = \"bin/windows.x86_64/rfnote.dll\"\n";
        assert!(manifest.ends_with(libraries), "{manifest}");
        assert!(merged.index_for_name("addons/rfnote/bin/windows.x86_64/rfnote.dll").is_some());
        assert!(!scratch.path().join("turmeric-addon.zip").exists());
        Ok(())
    }
}
