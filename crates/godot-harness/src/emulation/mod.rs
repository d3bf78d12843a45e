//! Running another platform's Godot on Debian 12: under Wine, under qemu, or in Chromium.
//!
//! Only export templates run there. The editor that imports and exports is always this computer's.

pub mod browser;
mod templates;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use xshell::{Shell, cmd};

use crate::addon::cargo;
use crate::apt::{self, GODOT_SUITE, Suite};
use crate::{Libraries, Run, System, Target, cache, target_folder, write_file};

/// qemu runs the engine at a tenth of its speed or less.
const TIME_LIMIT: Duration = Duration::from_secs(3600);

const PLATFORM_VARIABLE: &str = "TURMERIC_TEST_PLATFORM";
const LIBRARIES_VARIABLE: &str = "TURMERIC_TEST_PLATFORM_LIBRARIES";

/// The variables that have tests export with these libraries, and run the result on their platform.
pub fn choosing(libraries: &Libraries) -> [(&'static str, OsString); 2] {
    let Libraries { target, folder } = libraries;
    [(PLATFORM_VARIABLE, target.name.into()), (LIBRARIES_VARIABLE, folder.into())]
}

/// The libraries of the platform that tests are to run on, unless that is this computer.
pub fn chosen() -> Result<Option<Libraries>> {
    let Ok(name) = env::var(PLATFORM_VARIABLE) else { return Ok(None) };
    let target = Target::named(&name).map_err(|error| anyhow!(error))?;
    let folder = env::var_os(LIBRARIES_VARIABLE).context("no libraries were named")?.into();
    Ok(Some(Libraries { target, folder }))
}

/// Whether the engine that has been chosen has no `ENet`, `threads` or `3D`.
pub fn lacks(need: &str) -> bool {
    chosen().is_ok_and(|chosen| chosen.is_some_and(|it| templates::lacks(it.target, need)))
}

/// The platform's release template, which is fetched or built the first time.
pub fn template(target: &Target) -> Result<PathBuf> {
    ensure!(apt::is_debian_12(), "other platforms can be run only from Debian 12 on x86-64");
    match target.system {
        System::Windows | System::Web => templates::built(target),
        _ if *target == Target::LINUX_ARM64 => {
            Ok(arm_system()?.join("usr/bin/godot-template-release"))
        }
        _ => bail!("there is no way to run {} here", target.name),
    }
}

/// The words that run one of the platform's programs, whose name follows them.
pub fn runner(target: &Target) -> Result<Vec<OsString>> {
    Ok(match target.system {
        System::Windows => wine(&wine_prefix()?),
        System::Web => vec!["node".into()],
        _ => {
            // Debian 12's own is too old for that suite's C library.
            let qemu = unpacked("qemu", "trixie", "amd64", "qemu-user")?;
            vec![qemu.join("usr/bin/qemu-aarch64").into(), "-L".into(), arm_system()?.into()]
        }
    })
}

/// Makes ready to run a game that has been exported as `program`.
pub(crate) fn launcher(target: &Target, program: &Path) -> Result<Launcher> {
    let (mut words, mut program) = (Vec::new(), program.to_owned());
    match target.system {
        System::Windows => {
            // Wine sets this variable itself, but each run is to have a `user://` of its own.
            program.set_extension("bat");
            write_file(&program, "@set APPDATA=Z:%XDG_DATA_HOME:/=\\%\r\n@game.exe %*\r\n")?;
            words.extend(runner(target)?.into_iter().chain(["cmd".into(), "/c".into()]));
            program = "game.bat".into();
        }
        System::Web => words.push(player()?.into()),
        _ => words.extend(runner(target)?),
    }
    Ok(Launcher { words, program })
}

pub(crate) struct Launcher {
    words: Vec<OsString>,
    program: PathBuf,
}

impl Launcher {
    pub fn run(&self, folder: &Path) -> Run {
        Run::new(&self.program, folder).through(&self.words).time_limit(TIME_LIMIT)
    }
}

/// The program that plays a web export as though it were a command.
fn player() -> Result<PathBuf> {
    let program = target_folder().join("debug/web-player");
    if !program.exists() {
        let built = cargo().args(["build", "--package", "godot-harness", "--bins"]).status()?;
        ensure!(built.success(), "the player of web exports does not build");
    }
    apt::install(&["chromium"])?;
    Ok(program)
}

fn arm_system() -> Result<PathBuf> {
    unpacked("debian-godot-arm64", GODOT_SUITE, "arm64", "godot-template-release")
}

fn unpacked(name: &str, suite: &str, processor: &'static str, package: &str) -> Result<PathBuf> {
    let folder = cache::made(name, package, |folder| {
        let (shell, root) = (Shell::new()?, folder.join("root"));
        Suite::open(suite, processor)?.unpack(&[package], &root)?;
        // Programs name their loader by this link, which no package holds.
        Ok(cmd!(shell, "ln --symbolic --force --no-dereference usr/lib {root}/lib")
            .quiet()
            .run()?)
    })?;
    Ok(folder.join("root"))
}

fn wine(prefix: &Path) -> Vec<OsString> {
    let mut home = OsString::from("WINEPREFIX=");
    home.push(prefix);
    // Without .NET and a browser engine, which Wine would offer to download, and without its
    // debugger, which would keep a crashed program waiting.
    let rest = [
        "WINEDEBUG=-all",
        "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=",
        "LC_ALL=C.UTF-8",
        "/usr/bin/wine",
    ];
    ["/usr/bin/env".into(), home].into_iter().chain(rest.map(OsString::from)).collect()
}

fn wine_prefix() -> Result<PathBuf> {
    apt::install(&["wine", "wine64", "gcc-mingw-w64-x86-64-posix"])?;
    let folder = cache::made("wine", "Windows 10", |folder| {
        let (shell, words) = (Shell::new()?, wine(&folder.join("prefix")));
        shell.change_dir(folder);
        shell.cmd(&words[0]).args(&words[1..]).args(["winecfg", "-v", "win10"]).run()?;
        // Rust seeds its hash maps from this function, which Wine 8 has only under its old name.
        shell.write_file("random.def", "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")?;
        let library = "prefix/drive_c/windows/system32/bcryptprimitives.dll";
        Ok(cmd!(shell, "x86_64-w64-mingw32-gcc -shared random.def -o {library}").run()?)
    })?;
    Ok(folder.join("prefix"))
}
