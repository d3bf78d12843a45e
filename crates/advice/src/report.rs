//! Diagnostics together with the texts that they point into.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use turmeric_syntax::{Diagnostic, FileId, Name, SourceFile, SourceMap, Span};

/// Unlike the compiler's own, it outlasts the next compilation, and can point into a scene.
#[derive(Default)]
pub struct Report {
    pub files: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    ids: FxHashMap<(Name, usize), FileId>,
}

impl Report {
    pub(crate) fn file(&mut self, path: Name, text: &Arc<str>) -> FileId {
        // An edited text and the saved one may both be pointed into.
        let key = (path, Arc::as_ptr(text).addr());
        *self.ids.entry(key).or_insert_with(|| self.files.add(SourceFile::new(&path, text.clone())))
    }

    /// Adds a diagnostic that points into other files.
    pub(crate) fn adopt(&mut self, mut diagnostic: Diagnostic, files: &SourceMap) {
        let notes = diagnostic.notes.iter_mut().map(|(span, _)| span);
        for span in notes.chain([&mut diagnostic.span]) {
            let file = files.get(span.file);
            *span = Span { file: self.file(file.path, &file.text), ..*span };
        }
        self.diagnostics.push(diagnostic);
    }
}
