//! Building `crates/bench-limits`, and adding it to the benchmark's project.

use std::env::consts;
use std::fs;

use anyhow::{Context, Result, ensure};
use godot_harness::addon::{cargo, list_extension};
use godot_harness::{Project, Target, target_folder};

const MANIFEST: &str = "limits/limits.gdextension";

pub fn install(project: &Project) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--release", "--package", "bench-limits", "--target-dir"]);
    build.arg(target_folder());
    ensure!(build.status().context("cannot run cargo")?.success(), "bench-limits does not build");

    let library = format!("{}bench_limits{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let built = fs::read(target_folder().join("release").join(&library))?;
    project.write(&format!("limits/{library}"), built)?;
    project.write(
        MANIFEST,
        format!(
            "[configuration]\n\nentry_symbol = \"bench_limits_init\"\n\
             compatibility_minimum = \"4.4\"\n\n[libraries]\n\n{} = \"{library}\"\n",
            Target::host().tags
        ),
    )?;
    list_extension(&project.path(), &format!("res://{MANIFEST}"))
}
