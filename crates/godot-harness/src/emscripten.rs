//! The compiler for the web, which builds both the addons and the engine that tests them.

use std::env;
use std::ffi::OsString;

use anyhow::Result;

use crate::cache;

/// The nearest that conda-forge has to the 4.0.11 of Godot 4.6's own builds.
pub const VERSION: &str = "4.0.9";

/// The variables with which a program finds `emcc`, and the `node` that comes with it.
pub fn environment() -> Result<[(&'static str, OsString); 3]> {
    let programs = cache::conda_package(&format!("emscripten={VERSION}"))?.join("bin");
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&path)))?;
    // The optimiser that conda-forge pairs it with is too old for its options.
    let optimiser = cache::conda_package("binaryen=121")?.into();
    Ok([
        ("PATH", path),
        ("EM_BINARYEN_ROOT", optimiser),
        ("EMSDK_PYTHON", programs.join("python3").into()),
    ])
}
