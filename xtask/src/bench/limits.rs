//! Building `crates/bench-limits`, and adding it to the benchmark's project.

use anyhow::{Context, Result, ensure};
use godot_harness::addon::{OTHER_EXTENSION, cargo};
use godot_harness::{Project, Target, target_folder};

pub fn install(project: &Project) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--release", "--package", OTHER_EXTENSION, "--target-dir"]);
    build.arg(target_folder());
    ensure!(build.status().context("cannot run cargo")?.success(), "bench-limits does not build");
    let library = Target::host().library(OTHER_EXTENSION);
    project.add_other_extension(&target_folder().join("release").join(library))
}
