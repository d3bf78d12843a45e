//! Installing Godot 4 on Debian 12, whose own package is Godot 3.
//!
//! A later suite's packages are unpacked into a private folder with all their libraries, the C
//! library included, and the programs are pointed at those. This needs no root and changes nothing
//! outside the folder. apt checks the packages against Debian's keys.

use std::env::consts::ARCH;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The packages, each of which holds a program of the same name.
const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];

pub(crate) fn is_supported() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let states = |fact| release.lines().any(|line| line == fact);
    states("ID=debian") && states("VERSION_ID=\"12\"") && ARCH == "x86_64"
}

/// Installs the editor and export templates under `home`, unless they are there, and gives the editor.
pub(crate) fn install(home: &Path) -> Result<PathBuf> {
    let shell = Shell::new()?;
    shell.create_dir(home)?;
    // Test programs run side by side, and each may be the first to need Godot.
    let lock = File::create(home.join("lock"))?;
    lock.lock()?;

    let (root, apt, ready) = (home.join("root"), home.join("apt"), home.join("ready"));
    if !ready.exists() {
        eprintln!("Installing Godot from Debian's {SUITE} suite into {}", home.display());
        shell.remove_path(&root)?;
        for package in download(&shell, &apt)? {
            cmd!(shell, "dpkg-deb --extract {package} {root}").quiet().run()?;
        }
        relink(&shell, &root)?;
        shell.remove_path(&apt)?;
        shell.write_file(&ready, "")?;
    }
    Ok(root.join("usr/bin/godot"))
}

/// Fetches the packages and everything they depend on, through an apt state of our own.
fn download(shell: &Shell, apt: &Path) -> Result<Vec<PathBuf>> {
    shell.create_dir(apt.join("lists/partial"))?;
    shell.create_dir(apt.join("cache/archives/partial"))?;
    shell.write_file(apt.join("status"), "")?;
    shell.write_file(
        apt.join("sources.list"),
        format!("deb [signed-by={KEYRING}] {} {SUITE} main\n", mirror(shell)?),
    )?;

    let state = apt.display();
    let options = &[
        format!("-oDir::Etc::sourcelist={state}/sources.list"),
        "-oDir::Etc::sourceparts=-".to_owned(),
        format!("-oDir::State::lists={state}/lists"),
        format!("-oDir::State::status={state}/status"),
        format!("-oDir::Cache={state}/cache"),
        "-oDebug::NoLocking=1".to_owned(),
        "-oAPT::Sandbox::User=root".to_owned(),
        "-oAcquire::Retries=3".to_owned(),
    ];
    cmd!(shell, "apt-get -qq {options...} update").quiet().read()?;
    cmd!(shell, "apt-get -qq {options...} install --yes --download-only --no-install-recommends patchelf {PROGRAMS...}")
        .quiet()
        .read()?;
    let mut packages = shell.read_dir(apt.join("cache/archives"))?;
    packages.retain(|file| file.extension().is_some_and(|extension| extension == "deb"));
    Ok(packages)
}

/// The archive that this machine takes Debian 12 itself from.
fn mirror(shell: &Shell) -> Result<String> {
    let format = "$(RELEASE) $(COMPONENT) $(REPO_URI)";
    let sources =
        cmd!(shell, "apt-get indextargets --no-release-info --format {format}").quiet().read()?;
    let address = |line: &str| {
        let suites = ["bookworm main ", "oldstable main ", "stable main "];
        suites.iter().find_map(|suite| line.strip_prefix(suite)).map(str::to_owned)
    };
    sources.lines().find_map(address).context("apt's sources name no mirror of Debian 12")
}

/// Makes the programs use the unpacked loader and libraries.
fn relink(shell: &Shell, root: &Path) -> Result<()> {
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    let loader = libraries.join("ld-linux-x86-64.so.2");
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    let program = root.join("usr/bin/patchelf");
    let patchelf = || {
        cmd!(
            shell,
            "{loader} --library-path {libraries} {program} --force-rpath --set-rpath {search_path}"
        )
        .quiet()
    };
    // This library has a search path of its own, which would hide ours from what it loads.
    patchelf().arg(libraries.join("libpulse.so.0").canonicalize()?).run()?;
    for name in PROGRAMS {
        patchelf()
            .arg("--set-interpreter")
            .arg(&loader)
            .arg(root.join("usr/bin").join(name).canonicalize()?)
            .run()?;
    }
    Ok(())
}
