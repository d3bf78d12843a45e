//! No circle between the modules of the addon's crates, at any depth.
//!
//! A file depends on those whose items it names. A re-export is followed to the item's own file,
//! and a folder's `mod.rs` counts as one more file in it. Calls of methods name nothing, and so
//! are not seen.

use std::collections::BTreeMap;
use std::fs;

use godot_harness::workspace;

use super::graph::Graph;
use super::paths::{Mentions, Path};

const CRATES: [&str; 5] = ["godot-ffi", "godot-host", "extension", "editor", "addon"];

/// The files that do name each other, as what they describe is recursive.
const KNOTS: [&str; 1] = [
    // A row unfolds to the rows of its parts.
    "editor/inspector: collection dropping editing fields row summary",
];

/// A crate's files by their module paths.
struct Crate(BTreeMap<Path, Mentions>);

impl Crate {
    fn new(files: &[(String, String)]) -> Self {
        let module = |file: &str| {
            let names = file.trim_end_matches(".rs").split(['/', '\\']);
            names.filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned).collect()
        };
        Self(files.iter().map(|(file, text)| (module(file), Mentions::of(text))).collect())
    }

    /// The file that defines what a path names in a module. `None` for another crate's item, and
    /// for a whole module.
    fn home(&self, module: &[String], path: &[String], is_start: bool) -> Option<Path> {
        let (name, rest) = path.split_first()?;
        let child = [module, std::slice::from_ref(name)].concat();
        let is_own = |(known, path): &&(String, Path)| known == name && path.len() > 1;
        let import = self.0[module].imports.iter().find(is_own);
        match name.as_str() {
            "crate" => self.home(&[], rest, false),
            "self" => self.home(module, rest, false),
            "super" => self.home(module.split_last()?.1, rest, false),
            // A function can have the name of the module that it is re-exported from.
            _ if self.0.contains_key(&child) && (!rest.is_empty() || import.is_none()) => {
                self.home(&child, rest, false)
            }
            _ => match import {
                // Another crate's item can have the name of that crate.
                Some((_, path)) if path[0] == *name && !self.0.contains_key(&child) => None,
                Some((_, path)) => self.home(module, &[path, rest].concat(), true),
                None => (!is_start).then(|| module.to_vec()),
            },
        }
    }

    /// For each folder, which of its entries use which.
    fn folders(&self) -> BTreeMap<String, Graph> {
        let mut folders = BTreeMap::<_, Graph>::new();
        for (user, mentions) in &self.0 {
            let homes = mentions.used.iter().filter_map(|path| self.home(user, path, true));
            for home in homes.filter(|home| home != user) {
                let depth = user.iter().zip(&home).take_while(|(one, other)| one == other).count();
                let [from, to] =
                    [user, &home].map(|it| it.get(depth).map_or("mod", String::as_str));
                folders.entry(user[..depth].join("/")).or_default().add(from, to);
            }
        }
        folders
    }

    fn circles(&self) -> Vec<String> {
        let mut found = Vec::new();
        for (folder, graph) in self.folders() {
            found.extend(graph.circles().iter().map(|it| format!("{folder}: {}", it.join(" "))));
        }
        found
    }

    /// Where the table of modules in a crate's header is not true.
    fn misplaced(&self, header: &str) -> Vec<String> {
        let cells = header.lines().filter_map(|line| line.strip_prefix("//! |")?.split('|').next());
        let order = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
        let level = |name: &str| order.iter().position(|listed| *listed == name);
        let (graph, mut found) = (self.folders().remove("").unwrap_or_default(), Vec::new());
        for name in self.0.keys().filter(|path| path.len() == 1).map(|path| &path[0]) {
            if level(name).is_none() {
                found.push(format!("{name} is not listed"));
                continue;
            }
            let higher = graph.targets(name).filter(|&used| level(used) > level(name));
            found.extend(higher.map(|used| format!("{name} uses {used}, which is listed later")));
        }
        let gone = order.iter().filter(|&&name| !self.0.contains_key(&vec![name.to_owned()]));
        found.extend(gone.map(|name| format!("{name} is listed, but is no module")));
        found
    }
}

fn files_of(name: &str) -> Vec<(String, String)> {
    let root = workspace().join("crates").join(name).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        (path.strip_prefix(&root).unwrap().display().to_string(), fs::read_to_string(path).unwrap())
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

fn header_of(files: &[(String, String)]) -> &str {
    &files.iter().find(|(file, _)| file == "lib.rs").unwrap().1
}

#[test]
fn modules_form_no_circle() {
    let circles = |name| {
        let found = Crate::new(&files_of(name)).circles();
        found.into_iter().map(move |circle| format!("{name}/{circle}"))
    };
    assert_eq!(Vec::from_iter(CRATES.into_iter().flat_map(circles)), KNOTS);
}

#[test]
fn modules_are_in_the_order_that_their_crate_lists() {
    for name in ["godot-host", "extension"] {
        let files = files_of(name);
        let found = Crate::new(&files).misplaced(header_of(&files));
        assert_eq!(found, [""; 0], "in the header of crates/{name}/src/lib.rs");
    }
}

#[test]
fn planted_circles_are_found() {
    let circles = |low: &str| {
        let files = [
            ("lib.rs", "mod high; mod room;"),
            ("high.rs", "pub fn f() { crate::room::g() }"),
            ("room/mod.rs", "pub use low::g; pub use peer::h; pub fn own() { low::g() }"),
            ("room/peer.rs", "use super::low::g;"),
            ("room/low.rs", low),
        ];
        Crate::new(&files.map(|(file, text)| (file.to_owned(), text.to_owned()))).circles()
    };
    for innocent in [
        "// crate::high::f()\nconst TEXT: &str = \"crate::high::f()\";",
        "use other::high; fn g() { high::f() }",
        "mod tests { use super::*; }",
    ] {
        assert_eq!(circles(innocent), [""; 0], "{innocent}");
    }
    for (planted, expected) in [
        ("use crate::high::f;", ": high room"),
        ("use crate::high::*;", ": high room"),
        ("use crate::{high::{self as h}, room}; fn g() { say!(h::f()) }", ": high room"),
        ("fn g() { super::super::high::f() }", ": high room"),
        ("mod tests { use super::super::peer::h; }", "room: low peer"),
        ("use super::h;", "room: low peer"),
        ("fn g() { super::own() }", "room: low mod"),
    ] {
        assert_eq!(circles(planted), [expected], "{planted}");
    }
}

#[test]
fn a_planted_use_of_a_higher_module_is_found() {
    let mut files = files_of("godot-host");
    files.push(("values/planted.rs".into(), "use crate::running::link;".into()));
    let found = Crate::new(&files).misplaced(header_of(&files));
    assert_eq!(found, ["values uses running, which is listed later"]);
}
