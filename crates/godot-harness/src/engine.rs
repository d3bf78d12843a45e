//! Finding the Godot editor and its export templates.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::cache::user_folder;
use crate::{apt, debian};

const OLDEST_SUPPORTED: (u32, u32) = (4, 4);

const HOW_TO_INSTALL: &str = "Download the standard editor, version 4.6.3, from https://godotengine.org/download/archive/ \
    and unpack it. Then put it on PATH as `godot`, or set the environment variable GODOT to the program \
    (on Windows the one ending in `_console.exe`; on macOS `Godot.app/Contents/MacOS/Godot`).";

/// A working Godot editor.
#[derive(Debug)]
pub struct Godot {
    pub program: PathBuf,
    /// As the engine prints it: `4.6.3.stable.official.7d41c59c4`.
    pub version: String,
    /// Whether this is our own copy in the user's cache, which is not on `PATH`.
    pub is_cached: bool,
}

impl Godot {
    /// Takes `$GODOT`, else `godot` on `PATH`, else installs one in the user's cache.
    pub fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Godot>> = OnceLock::new();
        FOUND.get_or_init(Self::search).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn search() -> Result<Self> {
        if let Some(named) = env::var_os("GODOT").filter(|named| !named.is_empty()) {
            let program = on_path(Path::new(&named)).unwrap_or_else(|| named.into());
            return Self::at(&program)
                .context("the environment variable GODOT does not name a usable Godot");
        }
        // Debian 12's own `godot` is version 3, so one that is too old is passed over.
        if let Some(godot) =
            ["godot", "godot4"].iter().find_map(|name| Self::at(&on_path(Path::new(name))?).ok())
        {
            return Ok(godot);
        }
        ensure!(apt::is_debian_12(), "Godot 4.4 or later was not found. {HOW_TO_INSTALL}");
        Self::cached().with_context(|| format!("Godot could not be installed. {HOW_TO_INSTALL}"))
    }

    fn cached() -> Result<Self> {
        Ok(Self { is_cached: true, ..Self::at(&debian::install()?)? })
    }

    fn at(program: &Path) -> Result<Self> {
        let output = Command::new(program).args(["--headless", "--version"]).output();
        let output = output.with_context(|| format!("cannot run {}", program.display()))?;
        let version =
            String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default().to_owned();
        let mut numbers = version.split('.').map_while(|part| part.parse::<u32>().ok());
        let release = numbers.next().zip(numbers.next());
        ensure!(
            release.is_some_and(|release| release >= OLDEST_SUPPORTED),
            "{} gives its version as '{version}', and 4.4 or later is needed\n{}",
            program.display(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(Self { program: std::path::absolute(program)?, version, is_cached: false })
    }

    /// The version up to its status, which names the folder of templates: `4.6.3.stable`.
    fn release(&self) -> String {
        let numbers =
            self.version.split('.').take_while(|part| part.parse::<u32>().is_ok()).count();
        self.version.split('.').take(numbers + 1).collect::<Vec<_>>().join(".")
    }

    /// This computer's export template of a kind, `release` or `debug`.
    pub fn template(&self, kind: &str) -> Result<PathBuf> {
        let architecture = crate::target::architecture();
        let (data, name) = match env::consts::OS {
            "linux" => (
                user_folder("XDG_DATA_HOME", ".local/share")?.join("godot"),
                format!("linux_{kind}.{architecture}"),
            ),
            "windows" => (
                user_folder("APPDATA", "AppData/Roaming")?.join("Godot"),
                format!("windows_{kind}_{architecture}.exe"),
            ),
            "macos" => {
                let home = env::home_dir().context("HOME is not set")?;
                (home.join("Library/Application Support/Godot"), "macos.zip".to_owned())
            }
            system => bail!("Godot has no export templates for {system}"),
        };
        let official = data.join("export_templates").join(self.release()).join(name);
        let debian = self.program.canonicalize()?.with_file_name(format!("godot-template-{kind}"));
        if let Some(template) = [&debian, &official].into_iter().find(|template| template.is_file())
        {
            return Ok(template.clone());
        }
        if !self.is_cached && apt::is_debian_12() {
            let cached = Self::cached()?;
            if cached.release() == self.release() {
                return cached.template(kind);
            }
        }
        bail!(
            "{} is missing. In Godot, choose Editor > Manage Export Templates > Download and Install.",
            official.display()
        )
    }
}

/// Finds a program as a shell would.
pub fn on_path(name: &Path) -> Option<PathBuf> {
    let mut name = name.to_owned();
    if name.extension().is_none() {
        name.set_extension(env::consts::EXE_EXTENSION);
    }
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|program| program.is_file())
}
