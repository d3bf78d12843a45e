//! `gdtur run`.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use turmeric_compiler::{Compiler, Options};
use turmeric_runtime::Console;

use crate::execute::{self, PANIC_STATUS};
use crate::project::{self, Disk};
use crate::{files, terminal};

pub fn run(file: &Path, arguments: Vec<String>) -> Result<ExitCode> {
    let text = files::read_argument(file)?;
    let disk = Disk::new(project::root_of(file));
    // The process is about to end, which frees these faster than dropping them would.
    let mut compiler = ManuallyDrop::new(Compiler::new(Options::default()));
    let runtime = ManuallyDrop::new(execute::runtime());

    let outcome = compiler.compile_program(&disk, &disk.path_of(file), &text);
    for diagnostic in &outcome.diagnostics {
        terminal::report(
            &(diagnostic.render_with(compiler.files(), true, &|path| disk.shown(path)) + "\n"),
        );
    }
    let Some(program) = outcome.value else { return Ok(ExitCode::FAILURE) };

    let console =
        Arc::new(Buffered(Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()))));
    if !io::stdout().is_terminal() {
        turmeric_runtime::set_console(Some(console.clone()));
    }
    turmeric_runtime::set_program_arguments(arguments);
    let result = execute::run(&runtime, program.unit, program.entry);
    console.with_output(Write::flush);
    Ok(ExitCode::from(match result {
        // As in C, only the low byte of a status reaches the parent process.
        Ok(status) => status as u8,
        Err(error) => {
            terminal::report(&format!("{error:#}"));
            PANIC_STATUS
        }
    }))
}

const BUFFER_BYTES: usize = 1 << 15;

/// What a shell reports for a program that wrote to a closed pipe.
const BROKEN_PIPE_STATUS: i32 = 141;

/// Output to a file or a pipe, written in blocks and not line by line.
struct Buffered(Mutex<BufWriter<Stdout>>);

impl Buffered {
    /// A program whose output is being lost has no reason to go on.
    fn with_output(&self, action: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        match self.0.lock().map_or(Ok(()), |mut output| action(&mut output)) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                std::process::exit(BROKEN_PIPE_STATUS)
            }
            Err(error) => {
                terminal::report_error(
                    &anyhow::Error::from(error).context("cannot write the program's output"),
                );
                std::process::exit(1);
            }
        }
    }
}

impl Console for Buffered {
    fn print(&self, text: &str) {
        self.with_output(|output| output.write_all(text.as_bytes()));
    }

    fn print_error(&self, text: &str) {
        self.with_output(Write::flush);
        let _ = io::stderr().write_all(text.as_bytes());
    }
}
