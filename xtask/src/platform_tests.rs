//! `cargo xtask test --platform NAME`: the tests on another platform, under its emulator.

use anyhow::Result;
use godot_harness::addon::cargo;
use godot_harness::{System, Target, emulation};

use crate::checks::Steps;
use crate::cross::{self, Cargo, Profile};

/// The tests that run in the platform's Godot.
const ENGINE_TESTS: [&str; 2] = ["scripts", "platforms"];

/// A web program that reads this computer's files, with the stack of Godot's own page.
const NODE_OPTIONS: &str =
    "-mexception-handling -sNODERAWFS -sEXIT_RUNTIME -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=5MB";

pub fn run(target: &'static Target, filter: Option<&str>) -> Result<()> {
    let with_threads = (*target == Target::WEB).then_some(&Target::WEB_THREADS);
    let engines = Vec::from_iter([target].into_iter().chain(with_threads));
    // These take long the first time, and the tests have time limits.
    engines.iter().try_for_each(|target| emulation::template(target).map(drop))?;

    let mut steps = Steps::default();
    if *target != Target::WEB_THREADS {
        steps.run("tests that need no engine", without_engine(target)?.args(filter));
    }
    for target in engines {
        // As they ship: only optimised code goes from one operation to the next by a jump.
        let profile =
            if *target == Target::WEB_THREADS { Profile::Debug } else { Profile::Release };
        let libraries = cross::game_libraries(target, profile)?;
        let mut tests = cargo();
        tests.args(["test", "--no-fail-fast", "--package", "godot-harness"]);
        tests.args(ENGINE_TESTS.into_iter().flat_map(|test| ["--test", test])).args(filter);
        steps.run(
            &format!("tests in Godot for {}", target.name),
            tests.envs(emulation::choosing(&libraries)),
        );
    }
    steps.finish()
}

fn without_engine(target: &'static Target) -> Result<std::process::Command> {
    // Windows has many test programs, each of which would take minutes to optimise.
    let profile = if target.system == System::Windows { Profile::Debug } else { Profile::Release };
    let cargo = &Cargo::each(target, profile)?[0];
    let mut tests = cargo.linked("test")?;
    let words = emulation::runner(target)?;
    cargo.set(
        &mut tests,
        "runner",
        Vec::from_iter(words.iter().map(|word| word.to_string_lossy())),
    );
    tests.args(["--no-fail-fast", "--package", "gdtur", "--test", "lang"]);
    match target.system {
        System::Web => tests.env("EMCC_CFLAGS", NODE_OPTIONS),
        // These start `gdtur` or handle files, where Windows differs most. qemu cannot start a program.
        System::Windows => tests
            .args(["--test", "commands", "--test", "language_server", "--test", "limits"])
            .args(["--package", "formats", "--test", "atomic"])
            .args(["--package", "turmeric-runtime", "--test", "direct"]),
        _ => &mut tests,
    };
    Ok(tests)
}
