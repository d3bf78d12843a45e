//! `gdtur check`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use turmeric_compiler::{Compiler, Options};
use turmeric_godot_types::Godot;

use crate::project::{self, Disk};
use crate::{files, terminal};

pub fn check(paths: &[PathBuf]) -> Result<ExitCode> {
    let files = files::expand(paths)?;
    ensure!(!files.is_empty(), "there are no `.tur` files to check");
    let mut projects: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in &files {
        projects.entry(project::root_of(file)).or_default().push(file);
    }
    let (mut errors, mut warnings) = (0, 0);
    // A fault in a module comes back with every file that imports it.
    let mut reported = HashSet::new();
    for (root, files) in projects {
        let disk = Disk::new(root);
        let mut compiler = Compiler::new(Options { platform: &Godot, debug: false }).for_one_pass();
        for file in files {
            let Ok(text) = files::read_argument(file).inspect_err(terminal::report_error) else {
                errors += 1;
                continue;
            };
            for diagnostic in compiler.check(&disk, &disk.path_of(file), &text) {
                let message =
                    diagnostic.render_with(compiler.files(), true, &|path| disk.shown(path));
                if reported.insert(message.clone()) {
                    *(if diagnostic.is_error() { &mut errors } else { &mut warnings }) += 1;
                    terminal::report(&(message + "\n"));
                }
            }
        }
        // Freeing it would take a tenth of the run.
        std::mem::forget(compiler);
    }
    if errors + warnings > 0 {
        let counts = [(errors, "error"), (warnings, "warning"), (files.len(), "file")];
        let [errors, warnings, files] = counts.map(|(number, noun)| terminal::count(number, noun));
        terminal::report(&format!("{errors} and {warnings} in {files} checked"));
    }
    Ok(terminal::status(errors == 0))
}
