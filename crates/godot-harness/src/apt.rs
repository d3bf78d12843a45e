//! Debian's packages: installed for this system, or fetched from any suite without installing.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xshell::{Cmd, Shell, cmd};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The suite that has Godot 4.
pub const GODOT_SUITE: &str = "forky";

pub fn is_debian_12() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let states = |fact| release.lines().any(|line| line == fact);
    states("ID=debian") && states("VERSION_ID=\"12\"") && ARCH == "x86_64"
}

/// Installs those of the packages that this system lacks, through `sudo` unless we are root.
pub fn install(packages: &[&str]) -> Result<()> {
    let (shell, format) = (Shell::new()?, "${db:Status-Status}\n");
    let states = cmd!(shell, "dpkg-query --show --showformat {format} {packages...}");
    let states = states.quiet().ignore_status().ignore_stderr().read().unwrap_or_default();
    if states.lines().filter(|&state| state == "installed").count() == packages.len() {
        return Ok(());
    }
    ensure!(Path::new("/usr/bin/apt-get").exists(), "this needs Debian's packages {packages:?}");
    let sudo = (cmd!(shell, "id -u").quiet().read()? != "0").then_some("sudo");
    let mut words =
        sudo.into_iter().chain(["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    let (program, words) = (words.next().unwrap_or_default(), &words.collect::<Vec<_>>());
    cmd!(shell, "{program} {words...} update").run()?;
    Ok(cmd!(shell, "{program} {words...} install --yes --no-install-recommends {packages...}")
        .run()?)
}

/// One suite, through an apt state of our own. This needs no root, and apt checks what it fetches
/// against Debian's keys.
pub struct Suite {
    shell: Shell,
    state: TempDir,
    architecture: &'static str,
}

impl Suite {
    pub fn open(name: &str, architecture: &'static str) -> Result<Self> {
        let suite = Self { shell: Shell::new()?, state: tempfile::tempdir()?, architecture };
        let (shell, mirror) = (&suite.shell, mirror(&suite.shell)?);
        shell.change_dir(suite.state.path());
        shell.create_dir("lists/partial")?;
        shell.create_dir("cache/archives/partial")?;
        shell.write_file("status", "")?;
        let source = |kind| format!("{kind} [signed-by={KEYRING}] {mirror} {name} main\n");
        shell.write_file("sources.list", ["deb", "deb-src"].map(source).concat())?;
        suite.apt_get().arg("update").read()?;
        Ok(suite)
    }

    /// Unpacks packages, and everything that they depend on, under `root`.
    pub fn unpack(self, packages: &[&str], root: &Path) -> Result<()> {
        let download = ["install", "--yes", "--download-only", "--no-install-recommends"];
        self.apt_get().args(download).args(packages).read()?;
        self.shell.remove_path(root)?;
        for file in self.shell.read_dir("cache/archives")? {
            if file.extension().is_some_and(|extension| extension == "deb") {
                cmd!(self.shell, "dpkg-deb --extract {file} {root}").quiet().run()?;
            }
        }
        Ok(())
    }

    /// The archive of a source package as its authors made it. It lasts as long as `self`.
    pub fn upstream_source(&self, package: &str) -> Result<PathBuf> {
        // Each line is `'ADDRESS' FILE SIZE HASH`. Debian's own changes are not needed.
        let files = self.apt_get().args(["source", "--print-uris", package]).read()?;
        let lines = files.lines().map(|line| line.split(' ').collect::<Vec<_>>());
        let (address, file, hash) = lines
            .filter_map(|line| {
                Some((line.first()?.trim_matches('\''), *line.get(1)?, *line.get(3)?))
            })
            .find(|(_, file, _)| file.contains(".orig.tar.") && !file.ends_with(".asc"))
            .with_context(|| format!("Debian lists no source of {package}"))?;
        let file = self.state.path().join(file);
        let helper = cmd!(self.shell, "/usr/lib/apt/apt-helper -oAPT::Sandbox::User=root");
        helper.args(["download-file", address]).arg(&file).arg(hash).quiet().read()?;
        Ok(file)
    }

    fn apt_get(&self) -> Cmd<'_> {
        let (state, architecture) = (self.state.path().display(), self.architecture);
        let options = [
            format!("-oDir::Etc::sourcelist={state}/sources.list"),
            "-oDir::Etc::sourceparts=-".to_owned(),
            format!("-oDir::State::lists={state}/lists"),
            format!("-oDir::State::status={state}/status"),
            format!("-oDir::Cache={state}/cache"),
            format!("-oAPT::Architecture={architecture}"),
            format!("-oAPT::Architectures={architecture}"),
            "-oDebug::NoLocking=1".to_owned(),
            "-oAPT::Sandbox::User=root".to_owned(),
            "-oAcquire::Retries=3".to_owned(),
        ];
        cmd!(self.shell, "apt-get -qq {options...}").quiet()
    }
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
