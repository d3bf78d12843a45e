//! `gdtur repl`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::Style;
use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use turmeric_compiler::{Compiler, Options};
use turmeric_runtime::Runtime;

use crate::execute;
use crate::project::{self, Disk};
use crate::terminal;

const PROMPT: &str = "tur> ";
const CONTINUATION: &str = " ... ";
const HISTORY_ENTRIES: usize = 1000;

const HELP: &str = "\
Type a form to see its value and its type. A form may run over several lines.
  :type FORM  shows a form's type without running it
  :help       shows this
  :quit       leaves, as Ctrl-D does";

pub fn repl() -> Result<ExitCode> {
    let is_interactive = std::io::stdin().is_terminal();
    let mut editor =
        DefaultEditor::with_config(Config::builder().max_history_size(HISTORY_ENTRIES)?.build())?;
    // History is a convenience, so the session goes on if it cannot be read or kept.
    let history = history_file().filter(|_| is_interactive);
    history.iter().for_each(|file| drop(editor.load_history(file)));
    if is_interactive {
        say(&format!("Turmeric (gdtur {}). Type :help for help.", env!("CARGO_PKG_VERSION")))?;
    }
    let mut session = Session {
        compiler: Compiler::new(Options::default()),
        runtime: execute::runtime(),
        disk: Disk::new(project::root_of(Path::new("."))),
    };
    while let Some(entry) = read_entry(&mut editor, is_interactive)? {
        editor.add_history_entry(entry.trim_end())?;
        history.iter().for_each(|file| drop(editor.append_history(file)));
        match entry.trim() {
            "" => {}
            ":quit" | ":q" => break,
            ":help" => say(HELP)?,
            text => match text.strip_prefix(":type ") {
                Some(form) => session.enter(form, false)?,
                None => session.enter(text, true)?,
            },
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn history_file() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".gdtur_history"))
}

fn say(line: &str) -> Result<()> {
    Ok(writeln!(anstream::stdout(), "{line}")?)
}

/// Lines up to the end of a form, or nothing at the end of input.
fn read_entry(editor: &mut DefaultEditor, is_interactive: bool) -> Result<Option<String>> {
    let mut entry = String::new();
    loop {
        let indent = turmeric_syntax::indent(&entry, entry.len(), "").unwrap_or(0);
        let line = match (is_interactive, entry.is_empty()) {
            (false, _) => editor.readline(""),
            (true, true) => editor.readline(PROMPT),
            (true, false) => editor.readline_with_initial(CONTINUATION, (&" ".repeat(indent), "")),
        };
        match line {
            Ok(line) => entry += &(line + "\n"),
            Err(ReadlineError::Interrupted) => return Ok(Some(String::new())),
            // What is unfinished is still compiled, for the error that says so.
            Err(ReadlineError::Eof) => return Ok(Some(entry).filter(|entry| !entry.is_empty())),
            Err(error) => return Err(error.into()),
        }
        if !turmeric_syntax::is_incomplete(&entry) {
            return Ok(Some(entry));
        }
    }
}

struct Session {
    compiler: Compiler,
    runtime: Runtime,
    disk: Disk,
}

impl Session {
    fn enter(&mut self, text: &str, should_run: bool) -> Result<()> {
        let outcome = self.compiler.compile_entry(&self.disk, text);
        terminal::report_diagnostics(&outcome.diagnostics, self.compiler.files());
        let Some(entry) = outcome.value else { return Ok(()) };
        if should_run && let Err(error) = execute::run(&self.runtime, entry.unit, entry.entry) {
            terminal::report(&format!("{error:#}"));
            self.compiler.retract_entry();
        } else if !entry.description.is_empty() && (entry.description != "nil" || !should_run) {
            let dim = Style::new().dimmed();
            say(&format!("{dim}; {}{dim:#}", entry.description))?;
        }
        Ok(())
    }
}
