//! Converts between byte offsets and the protocol's positions, which count UTF-16 units from 0.

use std::ops::Range;

use gen_lsp_types as lsp;

pub fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

/// A text's lines as the client sees them. In the protocol a CR ends one even without an LF.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    /// For a text that the client has sent, of which it counts every character.
    pub fn new(text: &'t str) -> Self {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = ends.filter(|&at| !text[at..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect() }
    }

    /// For a file that the client has yet to read. A byte order mark is then no part of the text.
    pub fn on_disk(text: &'t str) -> Self {
        let mut lines = Self::new(text);
        lines.starts[0] = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        lines
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let offset = self.text.floor_char_boundary(offset).max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        lsp::Position { line: line as u32, character: units(&self.text[self.starts[line]..offset]) }
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let line = self.text[start..].split(['\n', '\r']).next().unwrap_or_default();
        let mut passed = 0;
        let beyond = line.find(|c: char| {
            passed += c.len_utf16();
            passed > position.character as usize
        });
        start + beyond.unwrap_or(line.len())
    }
}
