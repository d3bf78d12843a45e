//! `cargo xtask check-platforms`: type-checks and lints what a release holds, with no linker.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use godot_harness::Target;
use godot_harness::addon::package_arguments;
use serde_json::Value;

use super::{Cargo, Profile};

/// It also objects to `usize as u32` and the like, which do not differ between platforms.
const TRUNCATION: &str = "clippy::cast_possible_truncation";

pub fn run(targets: &[&'static Target]) -> Result<()> {
    let mut faults = BTreeSet::new();
    let others = Target::ALL.into_iter().filter(|&target| target != Target::host());
    for target in targets.iter().copied().chain(others.filter(|_| targets.is_empty())) {
        // The code for a Mac's second processor is all in other platforms too.
        let count = if targets.is_empty() { 1 } else { usize::MAX };
        for cargo in Cargo::each(target, Profile::Debug)?.into_iter().take(count) {
            println!("Checking {} for {}", target.name, cargo.triple);
            // With one profile, all platforms share their macros and build scripts.
            let mut clippy = Cargo { profile: "dev", ..cargo }.unlinked("clippy")?;
            clippy.args(package_arguments(target));
            if target.is_desktop() {
                clippy.args(["--package", "gdtur"]);
            }
            faults.extend(findings(&mut clippy)?);
        }
    }
    faults.iter().for_each(|fault| eprint!("{fault}"));
    ensure!(faults.is_empty(), "there are {} findings", faults.len());
    Ok(())
}

fn findings(clippy: &mut Command) -> Result<Vec<String>> {
    clippy.args(["--quiet", "--keep-going", "--message-format=json", "--", "--warn", TRUNCATION]);
    let output = clippy.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    let lines = String::from_utf8(output.stdout)?;
    let messages = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let found: Vec<String> = messages.filter_map(|line| finding(&line["message"])).collect();
    ensure!(output.status.success() || !found.is_empty(), "cargo ended with {}", output.status);
    Ok(found)
}

/// Every error and warning, but of truncations only those to the size of a pointer. On the web such
/// a cast turns the index 2^32 into 0.
fn finding(message: &Value) -> Option<String> {
    let (text, rendered) = (message["message"].as_str()?, message["rendered"].as_str()?);
    let narrows = ["to `usize`", "to `isize`"].iter().any(|words| text.contains(words));
    // Threads on the web are unstable in Rust, which says so of every crate.
    let is_expected = text.starts_with("unstable feature specified")
        // For Android, Clippy asks for this where it is already written.
        || message["code"]["code"] == "clippy::missing_const_for_thread_local";
    (!is_expected && (message["code"]["code"] != TRUNCATION || narrows))
        .then(|| rendered.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cast_that_narrows_on_the_web_is_found_and_no_other() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let manifest =
            "[package]\nname = \"planted\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"";
        std::fs::write(folder.path().join("Cargo.toml"), manifest)?;
        let source = "pub fn index(a: i64) -> usize { a as usize }\n\
                      pub fn offset(a: u64) -> isize { a as isize }\n\
                      pub fn harmless(a: u32, b: usize) -> (usize, u32) { (a as usize, b as u32) }\n";
        std::fs::write(folder.path().join("lib.rs"), source)?;
        let mut clippy = godot_harness::addon::cargo();
        let found =
            findings(clippy.arg("clippy").current_dir(&folder).env_remove("CARGO_TARGET_DIR"))?;
        assert!(
            matches!(&found[..], [a, b] if a.contains("fn index") && b.contains("fn offset")),
            "{found:#?}"
        );
        Ok(())
    }
}
