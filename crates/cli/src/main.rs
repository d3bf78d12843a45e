//! The `gdtur` program: its arguments, and which command they choose.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gdtur::{check, fmt, lsp, new, repl, run, terminal};

/// Runs, checks and formats Turmeric, the typed Lisp for Godot. No command needs the engine.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Environment:
  TURMERIC_JIT=0  Interpret everything, and make no native code
  NO_COLOR=1      Never colour messages";

#[derive(Subcommand)]
enum Command {
    /// Run a program, without Godot's types
    ///
    /// Exits with the result of `main`, with 1 if the program does not compile, or with 134 if it
    /// panics or meets a run-time error.
    Run {
        /// The program, or `-` for standard input, and then what it finds in `*args*`
        // One list, or a `--help` just after the file would be taken as ours.
        #[arg(required = true, trailing_var_arg = true, num_args = 1..)]
        #[arg(value_names = ["FILE", "ARGUMENTS"])]
        words: Vec<OsString>,
    },
    /// Report the errors in scripts, and the names that their project does not have
    ///
    /// `res://` is the nearest folder, at or above each path, that holds `project.godot`. Nothing
    /// is run. Exits with 1 if there is an error.
    Check {
        /// Exit with 1 if there is a warning too
        #[arg(long)]
        deny_warnings: bool,
        /// Files, or folders to search for `.tur` files, scenes and text resources
        #[arg(default_value = ".")]
        paths: Vec<PathBuf>,
    },
    /// Format source files in place
    ///
    /// A file that cannot be read as Turmeric is reported and left alone.
    Fmt {
        /// Change nothing: list the files that need formatting, and exit with 1 if there are any
        #[arg(long)]
        check: bool,
        /// Files, folders to search for `.tur` files, or `-` for standard input to standard output
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Evaluate forms as you type them
    Repl,
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp {
        /// Some clients always pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Make a small Godot project with the Turmeric addon installed
    New {
        /// A folder that is empty or does not exist yet
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The addon [default: turmeric-addon.zip beside this program]
        #[arg(long, value_name = "ZIP")]
        addon: Option<PathBuf>,
    },
}

/// Native code recurses on this stack, and a main thread's may be as small as 1 MiB.
const STACK_BYTES: usize = 256 << 20;

fn main() -> std::io::Result<ExitCode> {
    let command = Arguments::parse().command;
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| perform(command))?;
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn perform(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Run { words } => {
            let arguments = words[1..].iter().map(|word| word.to_string_lossy().into_owned());
            run::run(Path::new(&words[0]), arguments.collect())
        }
        Command::Check { deny_warnings, paths } => check::check(&paths, deny_warnings),
        Command::Fmt { check, paths } => fmt::format(&paths, check),
        Command::Repl => repl::repl(),
        Command::Lsp { stdio: _ } => lsp::serve(),
        Command::New { folder, addon } => new::create(&folder, addon),
    };
    outcome.unwrap_or_else(|error| {
        terminal::report_error(&error);
        ExitCode::FAILURE
    })
}
