//! `cargo xtask demo`: makes every example runnable, and runs the game.

use std::env;
use std::process::Command;

use anyhow::Result;
use godot_harness::{Addon, Godot, Run, workspace};

const HEADLESS_SECONDS: u32 = 8;
const FRAMES_PER_SECOND: u32 = 60;

pub fn run() -> Result<()> {
    let godot = Godot::find()?;
    let libraries = crate::release_libraries()?;

    let examples = workspace().join("examples");
    for project in xshell::Shell::new()?.read_dir(&examples)? {
        if project.join("project.godot").is_file() {
            println!("Preparing {}", project.strip_prefix(workspace())?.display());
            Addon::ALL.into_iter().try_for_each(|addon| libraries.install(addon, &project))?;
            Run::new(&godot.program, &project).args(["--import"]).run()?;
        }
    }

    println!("Godot {} is at {}", godot.version, godot.program.display());
    if godot.is_cached {
        let folder = godot.program.with_file_name("");
        println!("To call it as `godot`: export PATH=\"$PATH:{}\"", folder.display());
    }

    let demo = examples.join("demo");
    if has_display() {
        return crate::run(Command::new(&godot.program).arg("--path").arg(demo));
    }
    println!(
        "There is no display, so the demo plays itself unseen for {HEADLESS_SECONDS} seconds.\n"
    );
    let (rate, frames) =
        (FRAMES_PER_SECOND.to_string(), (HEADLESS_SECONDS * FRAMES_PER_SECOND).to_string());
    print!(
        "{}",
        Run::new(&godot.program, &demo)
            .args(["--max-fps", &rate, "--quit-after", &frames])
            .run()?
            .text
    );
    Ok(())
}

fn has_display() -> bool {
    let is_set = |variable| env::var_os(variable).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
