//! Exporting a project, and running the result away from it.

use std::env::consts;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::addon::architecture;
use crate::project::scratch_folder;
use crate::{Godot, Output, Project, Run};

/// What an export holds.
#[derive(Debug, Clone, Copy)]
pub enum Export<'a> {
    Everything,
    /// These scenes, and what they depend on.
    Scenes(&'a [&'a str]),
    /// Everything, with visuals stripped.
    DedicatedServer,
}

/// An exported game in a scratch folder of its own, which outlives the project.
pub struct Exported {
    scratch: TempDir,
    /// What the editor printed while exporting.
    pub log: Output,
}

impl Project {
    /// Exports for this computer with the release template. The project need not be imported first.
    pub fn export(&self, export: Export) -> Result<Exported> {
        self.export_with(export, |run| run)
    }

    /// As [`Self::export`], adjusting the editor's run, for instance to expect an error.
    pub fn export_with(&self, export: Export, adjust: impl FnOnce(Run) -> Run) -> Result<Exported> {
        self.write("export_presets.cfg", preset(export, &Godot::find()?.template("release")?))?;
        if cfg!(target_os = "macos") {
            self.set("rendering/textures/vram_compression/import_etc2_astc", "true")?;
        }
        let scratch = scratch_folder()?;
        let run =
            self.godot().args(["--export-release", "Test"]).args([destination(scratch.path())]);
        Ok(Exported { log: adjust(run).run()?, scratch })
    }
}

impl Exported {
    pub fn program(&self) -> PathBuf {
        let destination = destination(self.scratch.path());
        let mut in_bundle =
            std::fs::read_dir(destination.join("Contents/MacOS")).into_iter().flatten().flatten();
        in_bundle.next().map_or(destination, |program| program.path())
    }

    /// The game, with an empty `PATH`. Templates run only the main scene and autoloads.
    pub fn game(&self) -> Run {
        Run::new(&self.program(), self.scratch.path())
            .private_home(&self.scratch.path().join("home"))
            .env("PATH", "")
            // Debian's release template says this of its own connections whenever it frees a
            // container, also in a project with no script and no addon.
            .allow("_changed', callable: ''.")
    }
}

/// The file, or on macOS the bundle, that the editor is asked to make.
fn destination(folder: &Path) -> PathBuf {
    folder.join("game").with_extension(match consts::OS {
        "windows" => "exe",
        "macos" => "app",
        _ => architecture(),
    })
}

fn preset(export: Export, template: &Path) -> String {
    let (platform, architecture, options) = match consts::OS {
        "windows" => ("Windows Desktop", architecture(), ""),
        "macos" => (
            "macOS",
            "universal",
            "application/bundle_identifier=\"test.game\"\n\
             codesign/entitlements/disable_library_validation=true\n\
             codesign/entitlements/allow_unsigned_executable_memory=true\n",
        ),
        _ => ("Linux", architecture(), ""),
    };
    let content = match export {
        Export::Everything => "export_filter=\"all_resources\"".to_owned(),
        Export::Scenes(scenes) => {
            let quoted: Vec<String> = scenes.iter().map(|scene| format!("{scene:?}")).collect();
            format!("export_filter=\"scenes\"\nexport_files=PackedStringArray({})", quoted.join(", "))
        }
        Export::DedicatedServer => {
            "dedicated_server=true\nexport_filter=\"customized\"\ncustomized_files={\"res://\": \"strip\"}".to_owned()
        }
    };
    format!(
        "[preset.0]\nname=\"Test\"\nplatform=\"{platform}\"\nrunnable=true\n{content}\n\
         include_filter=\"\"\nexclude_filter=\"\"\nexport_path=\"\"\n\n\
         [preset.0.options]\ncustom_template/release={template:?}\nbinary_format/architecture=\"{architecture}\"\n{options}"
    )
}
