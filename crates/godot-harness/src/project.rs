//! A Godot project in a scratch folder, with settings and user data of its own.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{Addon, Godot, Libraries, Output, Run, copy_folder, workspace, write_file};

/// When set, scratch folders are kept and their paths printed.
const KEEP_VARIABLE: &str = "TURMERIC_TEST_KEEP";

const DRIVER_BASE: &str = include_str!("editor_driver.gd");

pub struct Project {
    scratch: TempDir,
    godot: &'static Godot,
}

impl Project {
    /// A project that holds only a minimal `project.godot`, and no addon.
    pub fn bare() -> Result<Self> {
        let project = Self { scratch: scratch_folder()?, godot: Godot::find()? };
        project.write(
            "project.godot",
            "config_version=5\n\n[application]\n\nconfig/name=\"Test\"\n",
        )?;
        Ok(project)
    }

    /// An empty project with the debug build of both addons.
    pub fn empty() -> Result<Self> {
        Self::bare()?.with_addons(Libraries::for_tests()?, &Addon::ALL)
    }

    /// A copy of a folder, named from the repository's root, with the debug build of both addons.
    pub fn copy(folder: impl AsRef<Path>) -> Result<Self> {
        Self::empty()?.with_files(folder)
    }

    /// A copy of the project as it is now, imports included, with user data of its own.
    pub fn duplicate(&self) -> Result<Self> {
        let copy = Self { scratch: scratch_folder()?, godot: self.godot };
        copy_folder(&self.path(), &copy.path(), &[])?;
        Ok(copy)
    }

    pub fn with_addons(self, libraries: &Libraries, addons: &[Addon]) -> Result<Self> {
        addons.iter().try_for_each(|&addon| libraries.install(addon, &self.path()))?;
        Ok(self)
    }

    /// Copies a folder, named from the repository's root, over the project.
    pub fn with_files(self, folder: impl AsRef<Path>) -> Result<Self> {
        copy_folder(
            &workspace().join(folder),
            &self.path(),
            &[".godot", "addons/turmeric", "addons/rfnote"],
        )?;
        Ok(self)
    }

    /// The folder that is `res://`.
    /// Adds the library of [`OTHER_EXTENSION`](crate::addon::OTHER_EXTENSION).
    pub fn add_other_extension(&self, library: &Path) -> Result<()> {
        const MANIFEST: &str = "limits/limits.gdextension";
        let (name, tags) =
            (library.file_name().unwrap_or_default().display(), crate::Target::host().tags);
        self.write(&format!("limits/{name}"), fs::read(library)?)?;
        self.write(
            MANIFEST,
            format!(
                "[configuration]\n\nentry_symbol = \"bench_limits_init\"\n\
                 compatibility_minimum = \"4.4\"\n\n[libraries]\n\n{tags} = \"{name}\"\n"
            ),
        )?;
        crate::addon::list_extension(&self.path(), &format!("res://{MANIFEST}"))
    }

    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> Result<()> {
        write_file(&self.path().join(file), content)
    }

    pub fn read(&self, file: &str) -> Result<String> {
        fs::read_to_string(self.path().join(file)).with_context(|| format!("cannot read {file}"))
    }

    /// Sets a project setting to a value in Godot's syntax: `set("autoload/Game", "\"*res://game.tur\"")`.
    pub fn set(&self, setting: &str, value: &str) -> Result<()> {
        let (section, key) = setting.split_once('/').context("a setting is named SECTION/KEY")?;
        self.write(
            "project.godot",
            format!("{}\n[{section}]\n\n{key}={value}\n", self.read("project.godot")?),
        )
    }

    /// Scans and imports the project, which global classes, UIDs and images need. Takes seconds.
    pub fn import(&self) -> Result<Output> {
        self.godot().args(["--import"]).run()
    }

    /// Godot in this project with no further argument.
    pub fn godot(&self) -> Run {
        Run::new(&self.godot.program, &self.path()).private_home(&self.scratch.path().join("home"))
    }

    /// The main scene, as a game.
    pub fn game(&self) -> Run {
        self.godot()
    }

    /// One scene, as a game.
    pub fn scene(&self, path: &str) -> Run {
        self.godot().args([path])
    }

    /// A script that extends `SceneTree` or `MainLoop`.
    pub fn script(&self, path: &str) -> Run {
        self.godot().args(["--script", path])
    }

    /// The editor, driven by a script that extends `res://addons/driver/editor_driver.gd`.
    ///
    /// The run fails unless the script's `_drive` reaches its end with every `check` true.
    pub fn editor(&self, driver: &str) -> Result<Run> {
        let plugin = "\"res://addons/driver/plugin.cfg\"";
        self.write("addons/driver/editor_driver.gd", DRIVER_BASE)?;
        self.write("addons/driver/plugin.gd", format!("@tool\nextends {driver:?}\n"))?;
        self.write(
            "addons/driver/plugin.cfg",
            "[plugin]\nname=\"Driver\"\ndescription=\"\"\nauthor=\"\"\nversion=\"1\"\nscript=\"plugin.gd\"\n",
        )?;
        let settings = self.read("project.godot")?;
        if !settings.contains(plugin) {
            let enabled = settings
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix("enabled=PackedStringArray("));
            let others = enabled.map_or("", |list| list.trim_end_matches(')'));
            let separator = if others.is_empty() { "" } else { ", " };
            self.set(
                "editor_plugins/enabled",
                &format!("PackedStringArray({others}{separator}{plugin})"),
            )?;
        }
        // Without this the editor reopens the last run's scenes and scripts.
        let layout = self.path().join(".godot/editor/editor_layout.cfg");
        if layout.exists() {
            fs::remove_file(layout)?;
        }
        Ok(self.godot().args(["--editor"]).env("DRIVE_EDITOR", "1").expect("DRIVER FINISHED"))
    }
}

pub(crate) fn scratch_folder() -> Result<TempDir> {
    let keep = std::env::var_os(KEEP_VARIABLE).is_some();
    let folder = tempfile::Builder::new().prefix("godot-test-").disable_cleanup(keep).tempdir()?;
    if keep {
        eprintln!("keeping {}", folder.path().display());
    }
    Ok(folder)
}
