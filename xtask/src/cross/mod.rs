//! Builds for any platform, this computer's included, as a release is built.

mod api;
mod linkers;
pub mod lint;
pub mod requirements;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godot_harness::addon::cargo;
use godot_harness::{Addon, Libraries, System, Target, cache, target_folder};
use xshell::{Shell, cmd};

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// With assertions, for tests.
    Debug,
    Release,
    /// Without the names of functions, which only profilers want.
    Stripped,
}

/// Cargo, set up for one of a platform's processors.
pub struct Cargo {
    target: &'static Target,
    triple: String,
    profile: &'static str,
    /// Whether Rust's standard library is built too.
    builds_std: bool,
}

impl Cargo {
    /// One for each processor of a platform.
    pub fn each(target: &'static Target, profile: Profile) -> Result<Vec<Self>> {
        let profile = match profile {
            // Unoptimised code would not fit a browser's stack, so the web is tested as it ships.
            _ if target.system == System::Web => "web",
            Profile::Debug => "dev",
            Profile::Release | Profile::Stripped => "release",
        };
        let set_up = |&triple: &&str| {
            let triple = match triple {
                "host-tuple" => rustc(&["--print", triple])?,
                _ => triple.to_owned(),
            };
            let stock = rustc(&["--print", "target-libdir", "--target", &triple])?;
            if target == Target::host() && !Path::new(&stock).exists() {
                // A Mac also builds for its other processor.
                crate::run(Command::new("rustup").args(["target", "add", &triple]))?;
            }
            // The web's stock library has no threads.
            let builds_std = target.system == System::Web || !Path::new(&stock).exists();
            Ok(Self { target, triple, profile, builds_std })
        };
        target.triples.iter().map(set_up).collect()
    }

    /// A command that links nothing, and so needs none of the platform's tools.
    pub fn unlinked(&self, subcommand: &str) -> Result<Command> {
        let mut command = cargo();
        command.args([subcommand, "--locked", "--target", &self.triple, "--profile", self.profile]);
        command.arg("--target-dir").arg(self.build_folder());
        command.env("GDRUST_GODOT_API_JSON", api::description()?);
        self.add_flags(&mut command, &["--cfg=few_classes"]);
        if !self.target.is_desktop() {
            command.arg("--no-default-features");
        }
        if self.builds_std {
            command.arg("-Zbuild-std=std,panic_unwind").env("RUSTC_BOOTSTRAP", "1");
            // No backtraces: the engine's log has the place of a panic without them.
            command.arg("-Zbuild-std-features=panic-unwind");
            if let Some(source) = source_of_std()? {
                command.env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
            }
        }
        if self.target.system == System::Web {
            // Every library on a page shares one list of symbols, and both addons hold gdext.
            self.add_flags(
                &mut command,
                &["-Zdefault-visibility=hidden", "-Csymbol-mangling-version=v0"],
            );
        }
        if *self.target == Target::WEB_THREADS {
            self.add_flags(&mut command, &["-Ctarget-feature=+atomics", "-Clink-arg=-pthread"]);
        }
        Ok(command)
    }

    /// A command that links, with the platform's tools installed if they are missing.
    pub fn linked(&self, subcommand: &str) -> Result<Command> {
        let mut command = self.unlinked(subcommand)?;
        linkers::set_up(self, &mut command)?;
        Ok(command)
    }

    /// Sets one of Cargo's options for this processor.
    pub fn set(&self, command: &mut Command, key: &str, value: impl serde::Serialize) {
        // These values are written alike in JSON and in TOML.
        let value = serde_json::to_string(&value).expect("they are strings and lists");
        command.arg("--config").arg(format!("target.{}.{key}={value}", self.triple));
    }

    fn add_flags(&self, command: &mut Command, flags: &[impl serde::Serialize]) {
        // Flags in the environment would take the place of these.
        command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        self.set(command, "rustflags", flags);
    }

    /// Apart from the usual one, which Cargo locks. Unstable options make macros build again.
    fn build_folder(&self) -> PathBuf {
        target_folder().join(if self.builds_std { "cross/own-std" } else { "cross/stock-std" })
    }

    fn output(&self, file: &str) -> PathBuf {
        let profile = if self.profile == "dev" { "debug" } else { self.profile };
        self.build_folder().join(&self.triple).join(profile).join(file)
    }
}

/// Builds the libraries of both addons.
pub fn libraries(target: &'static Target, profile: Profile) -> Result<Libraries> {
    let packages = Addon::ALL.into_iter().flat_map(|addon| addon.packages(target));
    some_libraries(target, profile, &Vec::from_iter(packages.map(|(package, _)| package)))
}

/// Builds only those that an export carries.
pub fn game_libraries(target: &'static Target, profile: Profile) -> Result<Libraries> {
    some_libraries(target, profile, &Addon::ALL.map(Addon::game_package))
}

fn some_libraries(
    target: &'static Target,
    profile: Profile,
    packages: &[&str],
) -> Result<Libraries> {
    let arguments = Vec::from_iter(packages.iter().flat_map(|&package| ["--package", package]));
    let files = Vec::from_iter(packages.iter().map(|package| target.library(package)));
    Ok(Libraries { target, folder: build(target, profile, &arguments, &files)? })
}

/// Runs `cargo build`, and gathers the files that it makes in a folder of the platform's own.
pub fn build(
    target: &'static Target,
    profile: Profile,
    arguments: &[&str],
    files: &[String],
) -> Result<PathBuf> {
    let processors = Cargo::each(target, profile)?;
    for cargo in &processors {
        let mut command = cargo.linked("build")?;
        // These make one of the web's libraries able to panic at a test's request.
        if profile == Profile::Debug && *target == Target::WEB_THREADS {
            for package in ["godot-ffi", "godot-host", "extension"] {
                let assertions =
                    format!("profile.web.package.turmeric-{package}.debug-assertions=true");
                command.args(["--config", &assertions]);
            }
        }
        // Package by package, so that what they depend on is shared with other release builds.
        for pair in arguments.windows(2).filter(|pair| pair[0] == "--package") {
            let strip = format!("profile.{}.package.{}.strip=true", cargo.profile, pair[1]);
            command.args(
                (profile == Profile::Stripped)
                    .then_some(["--config", &strip])
                    .into_iter()
                    .flatten(),
            );
        }
        crate::run(command.args(arguments))?;
    }
    let folder = target_folder().join("cross").join(target.name).join(processors[0].profile);
    fs::create_dir_all(&folder)?;
    for file in files {
        let (parts, whole) = (processors.iter().map(|cargo| cargo.output(file)), folder.join(file));
        if target.system == System::MacOs {
            let shell = Shell::new()?;
            cmd!(shell, "lipo -create {parts...} -output {whole}").run()?;
            // Apple's processors run no code that is not signed, if only by nobody.
            cmd!(shell, "codesign --force --sign - {whole}").run()?;
        } else {
            let built = processors[0].output(file);
            fs::copy(&built, whole).with_context(|| format!("cannot copy {}", built.display()))?;
        }
    }
    Ok(folder)
}

/// The source of Rust's standard library, unless the toolchain has it already.
fn source_of_std() -> Result<Option<PathBuf>> {
    const LIBRARY: &str = "lib/rustlib/src/rust/library";
    if Path::new(&rustc(&["--print", "sysroot"])?).join(LIBRARY).exists() {
        return Ok(None);
    }
    let version = rustc(&["--version"])?;
    let package = format!("rust-src={}", version.split(' ').nth(1).unwrap_or_default());
    let root = cache::conda_package(&package).context("run `rustup component add rust-src`")?;
    Ok(Some(root.join(LIBRARY)))
}

fn rustc(arguments: &[&str]) -> Result<String> {
    let shell = Shell::new()?;
    Ok(cmd!(shell, "rustc {arguments...}").quiet().read()?)
}
