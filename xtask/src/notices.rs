//! The third-party notices of a package, from the crates that it is really built of.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use godot_harness::Target;
use godot_harness::addon::cargo;
use serde::Deserialize;

pub const FILE_NAME: &str = "THIRD-PARTY-NOTICES.txt";

const INTRODUCTION: &str = "\
This program includes the Rust standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust)
and the unmodified libraries below. The source of each is at the address beside it.

The text of MPL-2.0 is at https://mozilla.org/MPL/2.0/. Descriptions of Godot's API come from
Godot Engine (MIT, https://godotengine.org/license/).
";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    /// Absent for the workspace's own crates.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// Lists each crate that a package links on any platform, then each distinct licence text once.
pub fn for_package(package: &str, features: &[&str]) -> Result<String> {
    let tree =
        ["tree", "--package", package, "--edges", "normal,no-proc-macro", "--prefix", "none"];
    let triples = Target::ALL.iter().flat_map(|target| target.triples);
    let each = |option| Vec::from_iter(triples.clone().flat_map(|&triple| [option, triple]));
    let tree = cargo_output(&[&tree, features, &each("--target")].concat())?;
    let linked: BTreeSet<(&str, &str)> = tree.lines().filter_map(name_and_version).collect();
    let metadata = ["metadata", "--format-version", "1"];
    let metadata = cargo_output(&[&metadata, &each("--filter-platform")[..]].concat())?;
    let metadata: Metadata = serde_json::from_str(&metadata)?;

    let mut notices = format!("{INTRODUCTION}\n");
    let mut users_by_text: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for Package { name, version, license, repository, source, manifest_path } in &metadata.packages
    {
        if source.is_none() || !linked.contains(&(name, version)) {
            continue;
        }
        let license = license.as_ref().with_context(|| format!("{name} states no licence"))?;
        writeln!(
            notices,
            "{name} {version} ({license}) {}",
            repository.as_deref().unwrap_or_default()
        )?;
        for entry in fs::read_dir(manifest_path.with_file_name(""))? {
            let entry = entry?;
            if is_notice(&entry.file_name().to_string_lossy()) && entry.path().is_file() {
                users_by_text.entry(fs::read_to_string(entry.path())?).or_default().insert(name);
            }
        }
    }
    for (text, users) in users_by_text {
        write!(
            notices,
            "\n{}\nFrom {}:\n\n{text}",
            "=".repeat(80),
            Vec::from_iter(users).join(", ")
        )?;
    }
    Ok(notices)
}

/// Reads a line of `cargo tree`: `name v1.2.3 (remarks)`.
fn name_and_version(line: &str) -> Option<(&str, &str)> {
    let mut words = line.split(' ');
    Some((words.next()?, words.next()?.strip_prefix('v')?))
}

fn is_notice(file_name: &str) -> bool {
    ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"]
        .iter()
        .any(|start| file_name.to_uppercase().starts_with(start))
}

fn cargo_output(arguments: &[&str]) -> Result<String> {
    let output = cargo().args(arguments).output()?;
    ensure!(
        output.status.success(),
        "cargo {} failed:\n{}",
        arguments[0],
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_linked_crates_and_no_others() {
        let notices = super::for_package("rfnote", &[]).unwrap();
        let lists = |name: &str| notices.lines().any(|line| line.starts_with(&format!("{name} ")));
        assert!(lists("godot-core") && lists("tempfile"));
        assert!(!lists("formats") && !lists("cranelift-codegen") && !lists("godot-macros"));
        assert!(notices.contains("Permission is hereby granted"));
    }
}
