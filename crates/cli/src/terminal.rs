//! Messages on standard error, in colour where that is a terminal.

use std::io::Write;
use std::process::ExitCode;

use anstyle::AnsiColor;
use turmeric_syntax::{Diagnostic, SourceMap};

/// Writes a line. A closed standard error is no reason to stop.
pub fn report(message: &str) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn report_error(error: &anyhow::Error) {
    let red = AnsiColor::BrightRed.on_default().bold();
    report(&format!("{red}error{red:#}: {error:#}"));
}

pub fn report_diagnostics(diagnostics: &[Diagnostic], files: &SourceMap) {
    for diagnostic in diagnostics {
        report(&(diagnostic.render(files, true) + "\n"));
    }
}

pub fn status(is_success: bool) -> ExitCode {
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
