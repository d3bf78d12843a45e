//! The project's chores, run as `cargo xtask CHORE`.

mod bench;
mod checks;
mod cross;
mod demo;
#[cfg(test)]
mod layers;
mod notices;
mod package;
mod platform_tests;
#[cfg(test)]
mod tidy;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use godot_harness::{Addon, Libraries, Target, target_folder};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, runs, checks and packages Turmeric for Godot")]
enum Chore {
    /// Build, find or install Godot, and run the demo game
    Demo,
    /// Run every check: formatting, lints, and all tests, those in Godot included
    Test(checks::Options),
    /// Lay a release build of the addons out under target/addon/
    Addon,
    /// Print the benchmark table
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Put a release build of the addons into a Godot project
    Install {
        /// The folder that holds project.godot
        #[arg(value_name = "DIR")]
        project: PathBuf,
    },
    /// Make the archives of a release under target/package/
    Package(package::Options),
    /// Type-check and lint the addons for other platforms
    CheckPlatforms {
        /// [default: all that a release holds, but this computer's]
        #[arg(value_parser = Target::named)]
        platforms: Vec<&'static Target>,
    },
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Demo => demo::run(),
        Chore::Test(options) => checks::run(&options),
        Chore::Addon => lay_out_addons(),
        Chore::Bench { arguments } => bench::run(&arguments),
        Chore::Install { project } => install(&project),
        Chore::Package(options) => package::run(&options),
        Chore::CheckPlatforms { platforms } => cross::lint::run(&platforms),
    };
    if let Err(error) = &outcome {
        eprintln!("error: {error:#}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

/// The addons for this computer, as a release holds them.
fn release_libraries() -> Result<Libraries> {
    cross::libraries(Target::host(), cross::Profile::Release)
}

fn lay_out_addons() -> Result<()> {
    let libraries = release_libraries()?;
    let root = target_folder().join("addon");
    xshell::Shell::new()?.remove_path(&root)?;
    for addon in Addon::ALL {
        println!("{}", libraries.lay_out(addon, &root)?.display());
    }
    Ok(())
}

fn install(project: &Path) -> Result<()> {
    ensure!(
        project.join("project.godot").is_file(),
        "{} holds no project.godot",
        project.display()
    );
    let libraries = release_libraries()?;
    for addon in Addon::ALL {
        libraries.install(addon, project)?;
        println!("Installed {}", project.join("addons").join(addon.name()).display());
    }
    Ok(())
}

/// Runs a program on our terminal, and fails if it does.
fn run(command: &mut Command) -> Result<()> {
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    let line = words.join(" ");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}

/// Where cargo puts `gdtur` when it builds into a profile's folder.
fn gdtur(profile_folder: &str) -> PathBuf {
    target_folder()
        .join(profile_folder)
        .join("gdtur")
        .with_extension(std::env::consts::EXE_EXTENSION)
}
