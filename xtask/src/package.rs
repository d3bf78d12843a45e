//! `cargo xtask package`: the archives of a release.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use godot_harness::addon::list_libraries;
use godot_harness::{Addon, Libraries, Target, target_folder, workspace, write_file};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::cross::{self, Profile, requirements};
use crate::notices;

const MINIMAL: [&str; 1] = ["--no-default-features"];

#[derive(clap::Args)]
pub struct Options {
    /// What to build for; several may be named [default: this computer]
    #[arg(long, value_name = "NAME", value_parser = Target::named, num_args = 1..)]
    platform: Vec<&'static Target>,
    /// Package only the Turmeric addon for this computer, without the JIT and the editor's features
    #[arg(long, conflicts_with = "platform")]
    minimal: bool,
    /// Build nothing. Join the zips of several runs into one for each addon, and put the joined
    /// addon into each zip of gdtur
    #[arg(long, value_name = "ZIP", num_args = 1.., conflicts_with_all = ["minimal", "platform"])]
    merge: Vec<PathBuf>,
    /// Fail unless the joined addons have every platform
    #[arg(long, requires = "merge")]
    complete: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let output = target_folder().join("package");
    fs::create_dir_all(&output)?;
    if !options.merge.is_empty() {
        return merge(&options.merge, options.complete, &output);
    }
    if options.minimal {
        return pack_minimal(&output.join("turmeric-addon-minimal.zip"));
    }

    let host = [Target::host()];
    let targets = if options.platform.is_empty() { &host } else { &options.platform[..] };
    let build = |&target| cross::libraries(target, Profile::Stripped);
    let built: Vec<Libraries> = targets.iter().map(build).collect::<Result<_>>()?;
    for addon in Addon::ALL {
        let stage = tempfile::tempdir()?;
        for libraries in &built {
            for (package, _) in addon.packages(libraries.target) {
                requirements::check(libraries.target, &libraries.file(package))?;
                report_size(&libraries.file(package))?;
            }
            libraries.lay_out(addon, stage.path())?;
        }
        // The editor's library links all that the game's does.
        let packages = addon.packages(&Target::LINUX);
        let notices = notices::for_package(packages[packages.len() - 1].0, &[])?;
        write_file(&folder_of(addon, stage.path()).join(notices::FILE_NAME), notices)?;
        pack(stage.path(), &output.join(archive_name(addon)))?;
    }
    let mut desktops = targets.iter().filter(|target| target.is_desktop());
    desktops.try_for_each(|target| pack_command_line(target, &output))
}

fn archive_name(addon: Addon) -> String {
    format!("{}-addon.zip", addon.name())
}

fn folder_of(addon: Addon, root: &Path) -> PathBuf {
    root.join("addons").join(addon.name())
}

/// The game's library without its JIT, which the editor then loads too.
fn pack_minimal(archive: &Path) -> Result<()> {
    let (target, addon, stage) = (Target::host(), Addon::Turmeric, tempfile::tempdir()?);
    let (package, folder) = (addon.game_package(), folder_of(addon, stage.path()));
    let (arguments, file) = (["--package", package, MINIMAL[0]], target.library(package));
    let built = cross::build(target, Profile::Stripped, &arguments, std::slice::from_ref(&file))?
        .join(&file);
    report_size(&built)?;
    addon.lay_out_files(stage.path())?;
    write_file(&folder.join("bin").join(target.tags).join(file), fs::read(built)?)?;
    list_libraries(addon, &folder)?;
    write_file(&folder.join(notices::FILE_NAME), notices::for_package(package, &MINIMAL)?)?;
    pack(stage.path(), archive)
}

/// `gdtur`, with the addon beside it for `gdtur new`.
fn pack_command_line(target: &'static Target, output: &Path) -> Result<()> {
    let (stage, file) = (tempfile::tempdir()?, target.program("gdtur"));
    let built = cross::build(
        target,
        Profile::Stripped,
        &["--package", "gdtur"],
        std::slice::from_ref(&file),
    )?;
    let program = built.join(file);
    requirements::check(target, &program)?;
    for file in
        [&program, &output.join(archive_name(Addon::Turmeric)), &workspace().join("LICENSE")]
    {
        fs::copy(file, stage.path().join(file.file_name().context("a file has a name")?))?;
    }
    write_file(&stage.path().join(notices::FILE_NAME), notices::for_package("gdtur", &[])?)?;
    report_size(&program)?;
    pack(stage.path(), &output.join(format!("gdtur-{}.zip", target.tags.replace('.', "-"))))
}

fn merge(archives: &[PathBuf], must_be_complete: bool, output: &Path) -> Result<()> {
    let mut stages = Vec::from_iter(Addon::ALL.map(|addon| (addon, None)));
    let mut command_lines = Vec::new();
    for path in archives {
        let cannot_read = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(cannot_read)?;
        let mut archive = ZipArchive::new(file).with_context(cannot_read)?;
        let has = |file: &str| archive.index_for_name(file).is_some();
        let manifest = |addon: Addon| format!("addons/{0}/{0}.gdextension", addon.name());
        let stage = match stages.iter_mut().find(|(addon, _)| has(&manifest(*addon))) {
            Some((_, stage)) => stage.get_or_insert(tempfile::tempdir()?).path(),
            None => {
                let is_gdtur = has("gdtur") || has("gdtur.exe");
                ensure!(is_gdtur, "{} holds neither an addon nor gdtur", path.display());
                command_lines.push_mut((path, tempfile::tempdir()?)).1.path()
            }
        };
        archive.extract(stage)?;
    }

    for (addon, stage) in stages {
        let folder = stage.as_ref().map(|stage| folder_of(addon, stage.path()));
        for target in Target::ALL.into_iter().filter(|_| must_be_complete) {
            for (package, tags) in addon.packages(target) {
                let file = format!("bin/{tags}/{}", target.library(package));
                let is_there = folder.as_ref().is_some_and(|folder| folder.join(&file).is_file());
                ensure!(is_there, "no zip holds addons/{}/{file}", addon.name());
            }
        }
        if let Some((stage, folder)) = stage.zip(folder) {
            list_libraries(addon, &folder)?;
            pack(stage.path(), &output.join(archive_name(addon)))?;
        }
    }
    for (path, stage) in command_lines {
        let addon = archive_name(Addon::Turmeric);
        fs::copy(output.join(&addon), stage.path().join(addon)).context("gdtur needs the addon")?;
        pack(stage.path(), &output.join(path.file_name().context("a file has a name")?))?;
    }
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
        merge(&archives, false, scratch.path())?;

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

    #[test]
    fn a_release_has_every_platform_and_each_gdtur_has_that_addon() -> Result<()> {
        let (scratch, output) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let mut archives = vec![scratch.path().join("gdtur-macos.zip")];
        write_file(&scratch.path().join("gdtur/gdtur"), "")?;
        pack(&scratch.path().join("gdtur"), &archives[0])?;
        for (target, addon) in Target::ALL.into_iter().flat_map(|it| Addon::ALL.map(|a| (it, a))) {
            let stage = scratch.path().join(format!("{}-{}", target.name, addon.name()));
            let libraries = Libraries { target, folder: scratch.path().join("built") };
            for (package, _) in addon.packages(target) {
                write_file(&libraries.file(package), target.name)?;
            }
            libraries.lay_out(addon, &stage)?;
            pack(&stage, archives.push_mut(stage.with_extension("zip")))?;
        }
        let lacking = merge(&archives[..archives.len() - 1], true, output.path()).unwrap_err();
        assert!(lacking.to_string().ends_with("web.threads.wasm32/rfnote.wasm"), "{lacking}");

        merge(&archives, true, output.path())?;
        let unpacked = output.path().join("unpacked");
        for archive in [output.path().join("gdtur-macos.zip"), unpacked.join("turmeric-addon.zip")]
        {
            ZipArchive::new(File::open(archive)?)?.extract(&unpacked)?;
        }
        let manifest = fs::read_to_string(unpacked.join("addons/turmeric/turmeric.gdextension"))?;
        let libraries = manifest.split_once("[libraries]").context("it lists none")?.1;
        let keys =
            Vec::from_iter(libraries.lines().filter_map(|line| Some(line.split_once(" = ")?.0)));
        let expected = "linux.x86_64 linux.x86_64.editor linux.arm64 linux.arm64.editor \
            windows.x86_64 windows.x86_64.editor macos macos.editor android.arm64 ios.arm64 \
            web.nothreads.wasm32 web.threads.wasm32";
        assert_eq!(keys.join(" "), expected);
        Ok(())
    }
}
