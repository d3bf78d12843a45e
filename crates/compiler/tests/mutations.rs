//! The language tests, with parts swapped at random. Each must be refused or give verified code;
//! none may panic. `MUTATIONS` sets how many are tried, and `SEED` where they start.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_syntax::{FileId, Form, Span};

struct NoFiles;

impl Sources for NoFiles {
    fn read(&self, _: &str) -> Result<String, String> {
        Err("no such file".into())
    }
}

fn programs() -> Vec<String> {
    let mut paths = vec![];
    for folder in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/lang")).unwrap()
    {
        let folder = folder.unwrap().path();
        // These are slow on purpose.
        if !folder.to_string_lossy().ends_with("limits") {
            paths.extend(
                fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()),
            );
        }
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tur"));
    paths.sort();
    paths.iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
}

fn spans(text: &str) -> Vec<Span> {
    let forms = turmeric_syntax::read(FileId(0), text, "").forms;
    let (mut pending, mut spans): (Vec<&Form>, _) = (forms.iter().collect(), vec![]);
    while let Some(form) = pending.pop() {
        spans.push(form.span);
        pending.extend(form.children());
    }
    spans
}

/// A program with one form dropped, or replaced by one of its own or another program's.
fn mutant(programs: &[String], seed: u64) -> Option<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let text = random.choice(programs)?;
    let donor = if random.u8(..4) == 0 { random.choice(programs)? } else { text };
    let replacement = match random.u8(..8) {
        0 => "",
        1 => {
            random.choice(["(panic \"stop\")", "(return)", "nil", "(break)", "[]", "(fn [x] x)"])?
        }
        _ => donor.get(random.choice(spans(donor))?.range())?,
    };
    let replaced = random.choice(spans(text))?.range();
    Some(format!("{} {replacement} {}", text.get(..replaced.start)?, text.get(replaced.end..)?))
}

#[test]
fn a_damaged_program_is_refused_or_compiles() {
    let setting = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, count): (u64, u64) = (setting("SEED", 0), setting("MUTATIONS", 1500));
    let (programs, mut compiler) = (programs(), Compiler::new(Options::default()));
    let (mut accepted, mut faults) = (0, vec![]);
    for seed in first..first + count {
        let Some(text) = mutant(&programs, seed) else { continue };
        let compiled = catch_unwind(AssertUnwindSafe(|| {
            compiler.compile_program(&NoFiles, "mutant.tur", &text)
        }));
        let fault = match compiled {
            Err(_) => Some("a panic".to_string()),
            Ok(outcome) => {
                accepted += u64::from(outcome.value.is_some());
                let silent = outcome.value.is_none()
                    && !outcome.diagnostics.iter().any(|found| found.is_error());
                let internal = outcome
                    .diagnostics
                    .into_iter()
                    .find(|found| found.message.contains("internal"));
                internal.map(|found| found.message).or(silent.then(|| "refused in silence".into()))
            }
        };
        if let Some(fault) = fault {
            faults.push(format!("seed {seed}: {fault}\n{text}"));
            compiler = Compiler::new(Options::default());
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(accepted > count / 20, "only {accepted} of {count} reached code generation");
}
