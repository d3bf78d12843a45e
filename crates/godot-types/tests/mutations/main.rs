//! The language tests, with parts swapped at random. Each must be refused or give verified code;
//! none may panic. `MUTATIONS` sets how many are tried, and `SEED` where they start.

mod mutant;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use mutant::{Compilers, graft};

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

fn mutant(programs: &[String], seed: u64) -> Option<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let text = random.choice(programs)?;
    let donor = if random.u8(..4) == 0 { random.choice(programs)? } else { text };
    graft(text, donor, &mut random)
}

#[test]
fn a_damaged_program_is_refused_or_compiles() {
    let setting = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, count): (u64, u64) = (setting("SEED", 0), setting("MUTATIONS", 1500));
    let (programs, mut compilers) = (programs(), Compilers::default());
    let (mut accepted, mut faults) = (0, vec![]);
    for seed in first..first + count {
        let Some(text) = mutant(&programs, seed) else { continue };
        match catch_unwind(AssertUnwindSafe(|| compilers.compile(&text))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                faults.push(format!("seed {seed}:\n{text}"));
                compilers = Compilers::default();
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(accepted > count / 20, "only {accepted} of {count} reached code generation");
}
