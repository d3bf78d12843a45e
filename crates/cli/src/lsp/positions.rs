//! Converts between byte offsets and the protocol's positions, which count UTF-16 units from 0.

use std::ops::Range;

use gen_lsp_types as lsp;
use turmeric_syntax::SourceFile;

pub fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

fn position(file: &SourceFile, offset: usize) -> lsp::Position {
    let offset = file.text.floor_char_boundary(offset);
    let line = file.line(offset as u32) - 1;
    let start = file.line_starts()[line as usize] as usize;
    lsp::Position { line, character: units(&file.text[start..offset]) }
}

pub fn range(file: &SourceFile, bytes: &Range<usize>) -> lsp::Range {
    lsp::Range { start: position(file, bytes.start), end: position(file, bytes.end) }
}

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset(file: &SourceFile, position: lsp::Position) -> usize {
    let Some(&start) = file.line_starts().get(position.line as usize) else {
        return file.text.len();
    };
    let line = file.text[start as usize..].lines().next().unwrap_or_default();
    let mut passed = 0;
    let beyond = line.find(|c: char| {
        passed += c.len_utf16();
        passed > position.character as usize
    });
    start as usize + beyond.unwrap_or(line.len())
}
