//! Finds Godot, lays out the addons and runs projects in it.
//!
//! The chores in `xtask` and every engine test go through this crate. It links no engine.
//!
//! ```no_run
//! # fn main() -> anyhow::Result<()> {
//! let project = godot_harness::Project::copy("examples/notes")?;
//! project.import()?;
//! project.game().run()?.expect("Hello")?;
//! # Ok(()) }
//! ```

pub mod addon;
pub mod apt;
pub mod cache;
mod debian;
pub mod emscripten;
pub mod emulation;
mod engine;
mod export;
mod project;
mod run;
mod target;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use addon::{Addon, Libraries};
pub use engine::{Godot, on_path};
pub use export::{Export, Exported};
pub use project::Project;
pub use run::{Output, Run, Running};
pub use target::{System, Target};

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is two folders below the root")
}

/// Cargo's build folder.
pub fn target_folder() -> PathBuf {
    workspace().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Writes a file, and the folders that lead to it.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().context("a file needs a folder")?;
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a folder's content into another, but for entries whose relative paths are in `skipped`.
pub fn copy_folder(from: &Path, to: &Path, skipped: &[&str]) -> Result<()> {
    let is_skipped = |path: &Path| skipped.iter().any(|name| path == from.join(name));
    for entry in
        walkdir::WalkDir::new(from).into_iter().filter_entry(|entry| !is_skipped(entry.path()))
    {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(&target)
        } else {
            std::fs::copy(entry.path(), &target).map(drop)
        }
        .with_context(|| {
            format!("cannot copy {} to {}", entry.path().display(), target.display())
        })?;
    }
    Ok(())
}
