//! Building the addons' libraries and laying the addons out in a project.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};

use crate::{copy_folder, target_folder, workspace, write_file};

/// Names a folder of libraries that are already built, for tests to use as they are.
pub const PREBUILT_VARIABLE: &str = "TURMERIC_TEST_LIBRARIES";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Addon {
    Turmeric,
    Notes,
}

impl Addon {
    pub const ALL: [Self; 2] = [Self::Turmeric, Self::Notes];

    /// The name of its folder under `addons/`, and of its `.gdextension` file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Turmeric => "turmeric",
            Self::Notes => "rfnote",
        }
    }

    pub fn package(self) -> &'static str {
        match self {
            Self::Turmeric => "turmeric-godot",
            Self::Notes => "rfnote",
        }
    }

    /// The name of its library on this system.
    pub fn library(self) -> String {
        format!("{}{}{}", consts::DLL_PREFIX, self.package().replace('-', "_"), consts::DLL_SUFFIX)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

/// A folder that holds the built library of each addon.
#[derive(Debug, Clone)]
pub struct Libraries(pub PathBuf);

impl Libraries {
    /// The debug libraries, built at most once per process.
    pub fn for_tests() -> Result<&'static Self> {
        static BUILT: OnceLock<Result<Libraries>> = OnceLock::new();
        let build = || {
            env::var_os(PREBUILT_VARIABLE)
                .map_or_else(|| Self::build(Profile::Debug), |path| Ok(Self(path.into())))
        };
        BUILT.get_or_init(build).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Builds both libraries in one call: apart, they would resolve gdext's features differently.
    pub fn build(profile: Profile) -> Result<Self> {
        let (name, folder) = match profile {
            Profile::Debug => ("dev", "debug"),
            Profile::Release => ("release", "release"),
        };
        let mut build = cargo();
        build.args(["build", "--profile", name, "--target-dir"]).arg(target_folder());
        build.args(Addon::ALL.iter().flat_map(|addon| ["--package", addon.package()]));
        ensure!(build.status().context("cannot run cargo")?.success(), "the addons do not build");
        Ok(Self(target_folder().join(folder)))
    }

    /// Writes `addons/NAME/` under `root`, over any earlier version, and gives that folder.
    pub fn lay_out(&self, addon: Addon, root: &Path) -> Result<PathBuf> {
        let name = addon.name();
        let folder = root.join("addons").join(name);
        copy_folder(&workspace().join("addons").join(name), &folder, &[])?;
        fs::copy(workspace().join("LICENSE"), folder.join("LICENSE"))?;

        let libraries = folder.join("bin").join(platform());
        fs::create_dir_all(&libraries)?;
        let (built, installed) = (self.0.join(addon.library()), libraries.join(addon.library()));
        // Writing into a library that an open editor has loaded would crash it; a new file does not.
        if installed.exists() {
            fs::remove_file(&installed).context("cannot replace the library; close Godot first")?;
        }
        fs::copy(&built, &installed).with_context(|| format!("cannot copy {}", built.display()))?;
        list_libraries(addon, &folder)?;
        Ok(folder)
    }

    /// Lays an addon out in a project, and lists it so that Godot loads it from its first start.
    pub fn install(&self, addon: Addon, project: &Path) -> Result<()> {
        self.lay_out(addon, project)?;
        list_extension(project, &format!("res://addons/{0}/{0}.gdextension", addon.name()))
    }
}

/// Writes the `.gdextension` file of a laid-out addon, listing just the libraries under its `bin/`.
pub fn list_libraries(addon: Addon, folder: &Path) -> Result<()> {
    let file = format!("{}.gdextension", addon.name());
    let source = workspace().join("addons").join(addon.name()).join(&file);
    let mut manifest =
        fs::read_to_string(&source).with_context(|| format!("cannot read {}", source.display()))?;
    manifest.push_str("\n[libraries]\n\n");
    for entry in
        walkdir::WalkDir::new(folder.join("bin")).min_depth(2).max_depth(2).sort_by_file_name()
    {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        // On Windows an open editor keeps a copy of each library, under a name that starts with `~`.
        if !name.starts_with(['~', '.'])
            && [".so", ".dll", ".dylib"].iter().any(|end| name.ends_with(end))
        {
            let platform = entry.path().iter().nth_back(1).unwrap_or_default().display();
            manifest.push_str(&format!("{platform} = \"bin/{platform}/{name}\"\n"));
        }
    }
    write_file(&folder.join(file), manifest)
}

/// Adds an extension to those that Godot loads at start.
///
/// The editor writes this list itself, but a headless one crashes at exit after finding a new
/// extension, and a game never looks for any.
pub fn list_extension(project: &Path, extension: &str) -> Result<()> {
    let settings = fs::read_to_string(project.join("project.godot")).unwrap_or_default();
    let is_visible = settings
        .lines()
        .any(|line| line.trim() == "config/use_hidden_project_data_directory=false");
    let list = project.join(if is_visible { "godot" } else { ".godot" }).join("extension_list.cfg");
    let listed = if list.exists() { fs::read_to_string(&list)? } else { String::new() };
    let others = listed.lines().filter(|&line| line != extension);
    write_file(&list, others.chain([extension]).flat_map(|line| [line, "\n"]).collect::<String>())
}

/// A call of the cargo that is running us, in the workspace.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(workspace());
    command
}

/// Godot's feature tags for this computer: `linux.x86_64`.
pub fn platform() -> String {
    format!("{}.{}", consts::OS, architecture())
}

/// Godot's name for this computer's processor.
pub(crate) fn architecture() -> &'static str {
    match consts::ARCH {
        "aarch64" => "arm64",
        "x86" => "x86_32",
        "riscv64" => "rv64",
        same => same,
    }
}
