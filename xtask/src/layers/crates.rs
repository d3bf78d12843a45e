//! Which crate may link which. Crates are named by their folders, and libraries by their packages.

use std::path::PathBuf;

use godot_harness::addon::cargo;
use serde::Deserialize;

use super::graph::Graph;

/// Every crate, with what it must not link even through others. Each uses only those before it.
const LAYERS: &[(&str, &[&str])] = &[
    ("syntax", &["godot"]),
    ("macros", &["godot"]),
    ("bytecode", &["godot", "syntax"]),
    ("data", &["godot", "syntax", "bytecode"]),
    ("runtime", &["godot", "syntax", "cranelift-codegen"]),
    ("jit", &["godot", "syntax"]),
    ("ir", &["godot", "runtime"]),
    ("codegen", &["godot", "runtime", "macros"]),
    ("compiler", &["godot", "runtime"]),
    ("engine-api", &["godot", "runtime", "syntax"]),
    ("project", &["godot", "runtime", "compiler"]),
    ("godot-types", &["godot", "runtime"]),
    ("survey", &["godot", "runtime"]),
    ("advice", &["godot", "runtime"]),
    ("ide", &["godot", "runtime", "lsp-server"]),
    ("cli", &["godot"]),
    ("formats", &["syntax", "bytecode", "data"]),
    ("rfnote", &["syntax", "bytecode", "data"]),
    ("godot-ffi", &["syntax", "runtime"]),
    ("godot-host", &["compiler", "godot-types", "codegen", "ide", "project", "syntax"]),
    ("extension", &["survey", "ide", "cli"]),
    ("editor", &["cli"]),
    ("addon", &["cli", "rfnote"]),
    ("game", &["cli", "rfnote", "editor", "survey", "ide"]),
    ("bench-limits", &["syntax", "bytecode", "data", "formats"]),
    ("godot-harness", &["godot"]),
    ("xtask", &["godot"]),
];

/// The packages that only a full build of the addon links.
const NOT_MINIMAL: [&str; 4] =
    ["turmeric-editor", "turmeric-ide", "turmeric-jit", "cranelift-codegen"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    path: Option<PathBuf>,
    /// Absent unless it is only for tests or for a build script.
    kind: Option<String>,
}

struct Workspace {
    crates: Vec<String>,
    /// With every feature, on any platform.
    links: Graph,
}

impl Workspace {
    fn read() -> Self {
        let metadata = output("metadata --no-deps --format-version 1");
        let metadata: Metadata = serde_json::from_str(&metadata).unwrap();
        let (mut crates, mut links) = (Vec::new(), Graph::default());
        for package in metadata.packages {
            let folder = package.manifest_path.iter().nth_back(1).unwrap().to_str().unwrap();
            for Dependency { name, path, .. } in
                package.dependencies.iter().filter(|it| it.kind.is_none())
            {
                let own = path.as_ref().and_then(|path| path.file_name()?.to_str());
                links.add(folder, own.unwrap_or(name));
            }
            crates.push(folder.to_owned());
        }
        Self { crates, links }
    }

    fn violations(&self) -> Vec<String> {
        let level = |name: &str| LAYERS.iter().position(|(listed, _)| *listed == name);
        let mut found = Vec::new();
        for name in &self.crates {
            let Some(own) = level(name) else {
                found.push(format!("{name} has no place in LAYERS"));
                continue;
            };
            let higher = self.links.targets(name).filter(|&used| level(used) > Some(own));
            found.extend(higher.map(|used| format!("{name} uses {used}, which lies above it")));
            let ways = LAYERS[own].1.iter().filter_map(|other| self.links.way(name, other));
            found.extend(ways.map(|way| format!("{name} must not link: {}", way.join(" -> "))));
        }
        found
    }
}

fn output(arguments: &str) -> String {
    let output = cargo().args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Those of [`NOT_MINIMAL`] that a build of the addon links.
fn extras(features: &str) -> Vec<&'static str> {
    let tree = output(&format!("tree -p turmeric-godot --edges normal --prefix none {features}"));
    let is_linked = |name: &&str| tree.lines().any(|line| line.split(' ').next() == Some(name));
    NOT_MINIMAL.into_iter().filter(is_linked).collect()
}

#[test]
fn each_crate_links_only_what_it_may() {
    assert_eq!(Workspace::read().violations(), [""; 0]);
}

#[test]
fn a_minimal_build_has_no_editor_and_no_jit() {
    assert_eq!(extras("--no-default-features"), [""; 0]);
    assert_eq!(extras(""), NOT_MINIMAL);
}

#[test]
fn planted_dependencies_are_found() {
    let planted = |from, to, expected: &str| {
        let mut workspace = Workspace::read();
        workspace.links.add(from, to);
        workspace.crates.push(from.to_owned());
        let found = workspace.violations();
        assert!(found.iter().any(|it| it == expected), "{found:#?}");
    };
    planted("compiler", "engine-api", "compiler uses engine-api, which lies above it");
    planted("godot-host", "compiler", "godot-host must not link: godot-host -> compiler");
    planted("godot-ffi", "ide", "godot-host must not link: godot-host -> godot-ffi -> ide");
    planted("runtime", "godot", "jit must not link: jit -> runtime -> godot");
    planted("newcomer", "syntax", "newcomer has no place in LAYERS");
}
