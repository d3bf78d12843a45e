//! `cargo xtask test`.

use std::ffi::OsString;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use godot_harness::addon::{PREBUILT_VARIABLE, cargo};
use godot_harness::{Godot, Target, target_folder, workspace};

/// The folders whose Turmeric is kept formatted. Tests hold odd and broken source on purpose.
const FORMATTED_FOLDERS: [&str; 3] = ["std", "examples", "bench"];

/// Everything but this program, which Windows would not let cargo replace while it runs.
const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "xtask"];

/// The package that holds every test that needs Godot.
const HARNESS: &str = "godot-harness";

const THREADS_VARIABLE: &str = "RUST_TEST_THREADS";

#[derive(clap::Args)]
pub struct Options {
    /// Leave out the tests that need Godot
    #[arg(long, conflicts_with = "slow")]
    quick: bool,
    /// Run the slow tests instead: the soak, fifty starts and exits, and each way of installing
    #[arg(long)]
    slow: bool,
    /// Run the tests for windows, linux-arm64 or web instead, installing and building what that needs
    #[arg(long, value_name = "NAME", value_parser = Target::named, conflicts_with_all = ["quick", "slow"])]
    platform: Option<&'static Target>,
    /// Run only the platform's tests whose names hold this text
    #[arg(requires = "platform")]
    filter: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(target) = options.platform.filter(|&target| target != Target::host()) {
        return crate::platform_tests::run(target, options.filter.as_deref());
    }
    if !options.quick {
        let godot = Godot::find()?;
        println!("Godot {} is at {}", godot.version, godot.program.display());
    }
    if options.slow {
        let arguments = ["test", "--no-fail-fast", "--package", HARNESS, "--tests", "--"];
        let options = ["--ignored", "--nocapture", "--test-threads=1"];
        return crate::run(cargo().args(arguments).args(options));
    }

    let mut steps = Steps::default();
    steps.run("Rust formatting", cargo().args(["fmt", "--all", "--check"]));
    steps.run(
        "lints",
        cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]),
    );
    // One selection of packages and targets resolves features once, so gdext and Cranelift are built
    // once; the engine tests are handed these libraries rather than building their own.
    let mut packages = PRODUCT.to_vec();
    if options.quick {
        packages.extend(["--exclude", HARNESS]);
    }
    // Unlike `--all-targets`, these do not build a library again for unit tests that it lacks.
    let targets = ["--lib", "--bins", "--examples", "--tests"];
    if steps.run("build", cargo().arg("build").args(&packages).args(targets)) {
        let folders = FORMATTED_FOLDERS.map(|folder| workspace().join(folder));
        steps.run(
            "Turmeric formatting",
            Command::new(crate::gdtur("debug")).args(["fmt", "--check"]).args(folders),
        );
        let libraries = target_folder().join("debug");
        steps.run(
            "tests",
            cargo()
                .args(["test", "--no-fail-fast"])
                .args(&packages)
                .env(PREBUILT_VARIABLE, libraries)
                .env(THREADS_VARIABLE, test_threads()),
        );
        steps.run("tests of the chores", cargo().args(["test", "--package", "xtask", "--bins"]));
    }
    steps.finish()
}

/// One more than there are processors, unless the user has chosen: a driven editor often waits.
fn test_threads() -> OsString {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    std::env::var_os(THREADS_VARIABLE).unwrap_or_else(|| (processors + 1).to_string().into())
}

/// Checks that all run, whichever fail, so that one run tells everything.
#[derive(Default)]
pub struct Steps {
    summary: Vec<String>,
    failures: usize,
}

impl Steps {
    pub fn run(&mut self, name: &str, command: &mut Command) -> bool {
        println!("\n== {name}");
        let start = Instant::now();
        let passed = crate::run(command).inspect_err(|error| eprintln!("error: {error:#}")).is_ok();
        let verdict = if passed { "ok" } else { "FAILED" };
        self.summary.push(format!("{verdict:>6}  {:>4} s  {name}", start.elapsed().as_secs()));
        self.failures += usize::from(!passed);
        passed
    }

    pub fn finish(self) -> Result<()> {
        println!("\n{}", self.summary.join("\n"));
        ensure!(self.failures == 0, "{} of {} checks failed", self.failures, self.summary.len());
        Ok(())
    }
}
