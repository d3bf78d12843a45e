//! `gdtur fmt`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use turmeric_syntax::{SourceFile, SourceMap};

use crate::{files, terminal};

pub fn format(paths: &[PathBuf], only_check: bool) -> Result<ExitCode> {
    let mut is_success = true;
    for path in files::expand(paths)? {
        is_success &=
            format_file(&path, only_check).inspect_err(terminal::report_error).unwrap_or(false);
    }
    Ok(terminal::status(is_success))
}

/// Whether the file is formatted now.
fn format_file(path: &Path, only_check: bool) -> Result<bool> {
    let (title, text) = (files::title(path), files::read_argument(path)?);
    let mut sources = SourceMap::default();
    let file = sources.add(SourceFile::new(&title, &*text));
    let formatted = match turmeric_syntax::format(file, &text, &title) {
        Ok(formatted) => formatted,
        Err(diagnostics) => {
            terminal::report_diagnostics(&diagnostics, &sources);
            return Ok(false);
        }
    };
    let is_changed = formatted != text;
    if only_check && is_changed {
        writeln!(std::io::stdout(), "{title}")?;
        return Ok(false);
    } else if !only_check && files::is_standard_input(path) {
        std::io::stdout().write_all(formatted.as_bytes())?;
    } else if is_changed {
        replace(path, &formatted).with_context(|| format!("cannot write `{title}`"))?;
    }
    Ok(true)
}

/// Swaps a finished copy in, so that a full disk or an interruption cannot cost the source.
fn replace(path: &Path, text: &str) -> Result<()> {
    let target = path.canonicalize()?;
    let permissions = target.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut copy = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    copy.write_all(text.as_bytes())?;
    copy.as_file().set_permissions(permissions)?;
    copy.as_file().sync_all()?;
    copy.persist(target)?;
    Ok(())
}
