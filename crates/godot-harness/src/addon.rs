//! Building the addons' libraries and laying the addons out in a project.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};

use crate::{Target, copy_folder, target_folder, workspace, write_file};

/// Names a folder of libraries that are already built, for tests to use as they are.
pub const PREBUILT_VARIABLE: &str = "TURMERIC_TEST_LIBRARIES";

/// The package of an extension that is none of our addons.
pub const OTHER_EXTENSION: &str = "bench-limits";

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

    /// The package of the library that games carry.
    pub fn game_package(self) -> &'static str {
        match self {
            Self::Turmeric => "turmeric-game",
            Self::Notes => "rfnote",
        }
    }

    /// Each package that it has for a platform, with the tags of its library. Godot loads and
    /// exports the library with the most tags that apply, so only the editor gets the editor's.
    pub fn packages(self, target: &Target) -> Vec<(&'static str, String)> {
        let mut packages = vec![(self.game_package(), target.tags.to_owned())];
        if self == Self::Turmeric && target.is_desktop() {
            packages.push(("turmeric-godot", format!("{}.editor", target.tags)));
        }
        packages
    }

    /// Writes all of `addons/NAME/` under `root` but the libraries, and gives that folder.
    pub fn lay_out_files(self, root: &Path) -> Result<PathBuf> {
        let folder = root.join("addons").join(self.name());
        copy_folder(&workspace().join("addons").join(self.name()), &folder, &[])?;
        fs::copy(workspace().join("LICENSE"), folder.join("LICENSE"))?;
        Ok(folder)
    }
}

/// Cargo's arguments for the libraries of both addons. Apart, they would resolve gdext's features differently.
pub fn package_arguments(target: &Target) -> Vec<&'static str> {
    let packages = Addon::ALL.into_iter().flat_map(|addon| addon.packages(target));
    packages.flat_map(|(package, _)| ["--package", package]).collect()
}

/// A folder that holds the built libraries of both addons for one platform, perhaps without the editor's.
#[derive(Debug, Clone)]
pub struct Libraries {
    pub target: &'static Target,
    pub folder: PathBuf,
}

impl Libraries {
    /// The debug libraries, built at most once per process.
    pub fn for_tests() -> Result<&'static Self> {
        static BUILT: OnceLock<Result<Libraries>> = OnceLock::new();
        let build = || {
            let folder =
                env::var_os(PREBUILT_VARIABLE).map_or_else(Self::build, |it| Ok(it.into()));
            Ok(Self { target: Target::host(), folder: folder? })
        };
        BUILT.get_or_init(build).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn build() -> Result<PathBuf> {
        let mut build = cargo();
        build.args(["build", "--target-dir"]).arg(target_folder());
        build.args(package_arguments(Target::host())).args(["--package", OTHER_EXTENSION]);
        ensure!(build.status().context("cannot run cargo")?.success(), "the addons do not build");
        Ok(target_folder().join("debug"))
    }

    /// The built library of a package.
    pub fn file(&self, package: &str) -> PathBuf {
        self.folder.join(self.target.library(package))
    }

    /// Writes `addons/NAME/` under `root`, over any earlier version, and gives that folder. The
    /// libraries of other platforms stay.
    pub fn lay_out(&self, addon: Addon, root: &Path) -> Result<PathBuf> {
        self.lay_out_some(addon, root, |_| true)
    }

    /// The same without the editor's library, which need not have been built.
    pub fn lay_out_for_export(&self, addon: Addon, root: &Path) -> Result<PathBuf> {
        self.lay_out_some(addon, root, |package| package == addon.game_package())
    }

    fn lay_out_some(
        &self,
        addon: Addon,
        root: &Path,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<PathBuf> {
        let folder = addon.lay_out_files(root)?;
        for (package, tags) in addon.packages(self.target).into_iter().filter(|it| is_wanted(it.0))
        {
            let libraries = folder.join("bin").join(tags);
            fs::create_dir_all(&libraries)?;
            // Writing into a library that an open editor has loaded would crash it; a new file does
            // not. On Windows that editor holds a copy, whose name starts with `~`.
            for old in fs::read_dir(&libraries)?.flatten() {
                if !old.file_name().to_string_lossy().starts_with('~') {
                    fs::remove_file(old.path())
                        .context("cannot replace the library; close Godot first")?;
                }
            }
            let built = self.file(package);
            fs::copy(&built, libraries.join(self.target.library(package)))
                .with_context(|| format!("cannot copy {}", built.display()))?;
        }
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
    let unlisted = Some(Target::host()).filter(|host| !Target::ALL.contains(host));
    for target in Target::ALL.into_iter().chain(unlisted) {
        for (package, tags) in addon.packages(target) {
            let library = format!("bin/{tags}/{}", target.library(package));
            if folder.join(&library).is_file() {
                manifest.push_str(&format!("{tags} = \"{library}\"\n"));
            }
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
