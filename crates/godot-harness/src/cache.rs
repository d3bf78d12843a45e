//! Downloads and long builds, kept in the user's cache so that every checkout shares them.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::engine::on_path;

/// A folder of the cache, which `make` fills unless it has already done so by the same recipe.
///
/// `make` may find what an interrupted run or another recipe left, and a build can go on from there.
pub fn made(name: &str, recipe: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = user_folder("XDG_CACHE_HOME", ".cache")?.join("turmeric-godot").join(name);
    fs::create_dir_all(&folder)?;
    // Test programs run side by side, and each may be the first to need the folder.
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    let ready = folder.join("ready");
    if fs::read_to_string(&ready).ok().as_deref() != Some(recipe) {
        eprintln!("Preparing {}", folder.display());
        Shell::new()?.remove_path(&ready)?;
        make(&folder).with_context(|| format!("cannot prepare {}", folder.display()))?;
        fs::write(ready, recipe)?;
    }
    Ok(folder)
}

/// The folder that holds a package of conda-forge, named as `NAME=VERSION`.
pub fn conda_package(package: &str) -> Result<PathBuf> {
    let folder = made(&package.replace('=', "-"), package, |folder| {
        let micromamba = on_path(Path::new("micromamba")).with_context(|| {
            format!("{package} is fetched with micromamba (https://mamba.readthedocs.io), which is not on PATH")
        })?;
        let (shell, prefix) = (Shell::new()?, folder.join("root"));
        shell.remove_path(&prefix)?;
        let create = "create --quiet --yes --override-channels --channel conda-forge".split(' ');
        Ok(cmd!(shell, "{micromamba} {create...} --prefix {prefix} {package}").quiet().run()?)
    })?;
    Ok(folder.join("root"))
}

pub(crate) fn user_folder(variable: &str, in_home: &str) -> Result<PathBuf> {
    let named = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named
        .or_else(|| Some(env::home_dir()?.join(in_home)))
        .with_context(|| format!("neither {variable} nor HOME is set"))
}
