//! Exporting a project, and running the result away from it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::emulation::{self, Launcher};
use crate::project::scratch_folder;
use crate::{Addon, Godot, Libraries, Output, Project, Run, System, Target};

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
    target: &'static Target,
    /// For another platform than this computer.
    launcher: Option<Launcher>,
    /// What the editor printed while exporting.
    pub log: Output,
}

impl Project {
    /// Exports with the release template, for this computer unless another platform has been
    /// [chosen](emulation::chosen). The project need not be imported first.
    pub fn export(&self, export: Export) -> Result<Exported> {
        self.export_with(export, |run| run)
    }

    /// As [`Self::export`], adjusting the editor's run, for instance to expect an error.
    pub fn export_with(&self, export: Export, adjust: impl FnOnce(Run) -> Run) -> Result<Exported> {
        self.export_for(emulation::chosen()?.as_ref(), export, adjust)
    }

    /// Exports for the platform of some libraries, which are added to the project's addons, or else
    /// for this computer.
    pub fn export_for(
        &self,
        other: Option<&Libraries>,
        export: Export,
        adjust: impl FnOnce(Run) -> Run,
    ) -> Result<Exported> {
        let (target, template) = match other {
            Some(libraries) => {
                let is_installed =
                    |addon: &Addon| self.path().join("addons").join(addon.name()).exists();
                for addon in Addon::ALL.into_iter().filter(is_installed) {
                    libraries.lay_out_for_export(addon, &self.path())?;
                }
                // The templates that are built here cannot read WebP.
                self.set("rendering/textures/lossless_compression/force_png", "true")?;
                (libraries.target, emulation::template(libraries.target)?)
            }
            None => (Target::host(), Godot::find()?.template("release")?),
        };
        let scratch = scratch_folder()?;
        let log = adjust(self.exporter(target, &template, export, scratch.path())?).run()?;
        let launcher =
            other.map(|_| emulation::launcher(target, &destination(target, scratch.path())));
        Ok(Exported { log, launcher: launcher.transpose()?, target, scratch })
    }

    /// The editor, about to export into a folder.
    fn exporter(
        &self,
        target: &Target,
        template: &Path,
        export: Export,
        folder: &Path,
    ) -> Result<Run> {
        self.write("export_presets.cfg", preset(target, export, template))?;
        if target.system == System::MacOs {
            self.set("rendering/textures/vram_compression/import_etc2_astc", "true")?;
        }
        Ok(self.godot().args(["--export-release", "Test"]).args([destination(target, folder)]))
    }
}

impl Exported {
    /// The program, or on the web the page.
    pub fn program(&self) -> PathBuf {
        let destination = destination(self.target, self.scratch.path());
        let mut in_bundle =
            std::fs::read_dir(destination.join("Contents/MacOS")).into_iter().flatten().flatten();
        in_bundle.next().map_or(destination, |program| program.path())
    }

    /// The game, with an empty `PATH` unless it is emulated. Templates run only the main scene and autoloads.
    pub fn game(&self) -> Run {
        let folder = self.scratch.path();
        let own = || Run::new(&self.program(), folder).env("PATH", "");
        let game = self.launcher.as_ref().map_or_else(own, |launcher| launcher.run(folder));
        let game = game
            .private_home(&folder.join("home"))
            // Debian's release template says this of its own connections whenever it frees a
            // container, also in a project with no script and no addon.
            .allow("_changed', callable: ''.");
        self.error_at_exit().into_iter().fold(game, Run::allow)
    }

    /// Part of an error that this platform's engine may report as it ends, through no fault of ours.
    pub fn error_at_exit(&self) -> Option<&'static str> {
        match *self.target {
            // It never frees the groups of tasks that its physics makes.
            Target::WEB => Some("PagedAllocator: N16WorkerThreadPool5GroupE"),
            // The audio driver says this if it has never played.
            Target::WEB_THREADS => Some("waiting to finish on a thread that was never started"),
            _ => None,
        }
    }
}

/// The file, or on macOS the bundle, that the editor is asked to make.
fn destination(target: &Target, folder: &Path) -> PathBuf {
    folder.join("game").with_extension(match target.system {
        System::Windows => "exe",
        System::MacOs => "app",
        System::Web => "html",
        _ => processor(target),
    })
}

fn processor(target: &Target) -> &str {
    target.tags.rsplit_once('.').map_or("universal", |(_, processor)| processor)
}

fn preset(target: &Target, export: Export, template: &Path) -> String {
    let (platform, options) = match target.system {
        System::Windows => ("Windows Desktop", "application/modify_resources=false\n"),
        System::MacOs => (
            "macOS",
            "application/bundle_identifier=\"test.game\"\n\
             codesign/entitlements/disable_library_validation=true\n\
             codesign/entitlements/allow_unsigned_executable_memory=true\n",
        ),
        // A game that waits for more threads than its page has made beforehand waits for ever.
        System::Web if *target == Target::WEB_THREADS => (
            "Web",
            "variant/extensions_support=true\nvariant/thread_support=true\n\
             threads/emscripten_pool_size=16\n",
        ),
        System::Web => ("Web", "variant/extensions_support=true\nvariant/thread_support=false\n"),
        _ => ("Linux", ""),
    };
    let architecture = processor(target);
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
