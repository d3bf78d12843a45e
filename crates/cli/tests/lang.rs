//! Makes a test of each program under `tests/lang`.
//!
//! Comments say what a program does: `;; out: line`, `;; exit: status`, and `;; fails: text` on the
//! line of a run-time error. What the compiler says of it is in a `.stderr` file beside it, which
//! `UPDATE_EXPECT=1` rewrites. On the web, whose limits are lower, a `.web.stderr` file takes its
//! place if there is one. Names that start with `_` are modules, not tests.

mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use gdtur::files;
use gdtur::project::Disk;
use libtest_mimic::{Arguments, Failed, Trial};
use support::Expected;
use turmeric_compiler::{Compiler, Options};

fn main() -> ExitCode {
    // Relative paths keep the snapshots the same on every machine.
    std::env::set_current_dir(support::repository().join("tests/lang")).unwrap();
    let programs = files::expand(&[".".into()]).unwrap().into_iter();
    let trials = programs
        .filter(|file| !file.iter().any(|part| part.to_string_lossy().starts_with('_')))
        .map(|file| {
            let name = Disk::default().path_of(&file.with_extension(""));
            Trial::test(name, move || test(&file))
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn test(file: &Path) -> Result<(), Failed> {
    let (text, disk) = (files::read(file)?, Disk::default());
    let mut compiler = Compiler::new(Options::default());
    let outcome = compiler.compile_program(&disk, &disk.path_of(file), &text);
    let (said, expected) =
        (support::render(&outcome.diagnostics, &compiler), Expected::from_comments(&text));
    let states_behaviour = expected != Expected::default();
    if states_behaviour && outcome.value.is_none() {
        return Err(format!("it should run, but does not compile:\n{said}").into());
    }
    if !states_behaviour && said.is_empty() {
        return Err("it compiles without a word, and no comment says what it should do".into());
    }
    let for_web = Some(file.with_extension("web.stderr"))
        .filter(|it| cfg!(target_family = "wasm") && it.exists());
    compare_snapshot(&for_web.unwrap_or(file.with_extension("stderr")), &said)?;
    Ok(outcome.value.map_or(Ok(()), |program| expected.verify(&program))?)
}

fn compare_snapshot(snapshot: &Path, said: &str) -> Result<(), Failed> {
    let recorded = fs::read_to_string(snapshot).unwrap_or_default().replace("\r\n", "\n");
    if recorded == said {
        Ok(())
    } else if std::env::var_os("UPDATE_EXPECT").is_none() {
        Err(format!("the compiler said:\n{said}\nbut {} has:\n{recorded}", snapshot.display())
            .into())
    } else if said.is_empty() {
        Ok(fs::remove_file(snapshot)?)
    } else {
        Ok(fs::write(snapshot, said)?)
    }
}
