//! Where a note's text lies in its file. This needs no engine, so that it can be fuzzed without one.

use std::borrow::Cow;

const HEADER: &str = "RFNOTE1";

pub const MAX_FILE_SIZE: u64 = 65_536;

/// The note in the text of a file, less any byte order mark.
pub fn note_in(file: &str) -> Result<Cow<'_, str>, String> {
    let after_header = file.strip_prefix(HEADER).unwrap_or_default();
    if let Some(note) = after_header.strip_prefix('\n') {
        Ok(note.into())
    } else if let Some(note) = after_header.strip_prefix("\r\n") {
        // The saver never writes this header, so something converted the file's line ends.
        Ok(note.replace("\r\n", "\n").into())
    } else {
        Err(format!("it does not start with the header {HEADER} and a line end"))
    }
}

pub fn file_of(note: &str) -> String {
    format!("{HEADER}\n{note}")
}
