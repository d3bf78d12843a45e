//! Completion, look-up and outlines of Turmeric code, for any editor.
//!
//! Everything here takes half-typed code, and counts in bytes of the text it is given. It knows
//! neither Godot's editor nor the language server protocol, and does no I/O.

mod completion;
mod forms;
mod highlight;
mod look_up;
mod outline;
mod rename;
mod signature;
mod words;

use turmeric_compiler::{Analysis, Compiler, Sources};
use turmeric_syntax::Diagnostic;

pub use completion::{Completion, Completions, Origin};
pub use forms::special_forms;
pub use highlight::{Highlight, highlight};
pub use look_up::{Location, Meaning};
pub use outline::{OutlineItem, outline};
pub use signature::Signature;
pub use turmeric_compiler::SymbolKind;

/// A text in an editor, with all that is needed to answer questions about it.
pub struct Document<'a> {
    pub compiler: &'a mut Compiler,
    pub sources: &'a dyn Sources,
    pub path: &'a str,
    pub text: &'a str,
}

impl Document<'_> {
    /// They point into the compiler's files, until its next compilation.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        self.compiler.check(self.sources, self.path, self.text)
    }

    /// `text` is the document's, perhaps with a mark at the cursor. With a `focus`, the analysis
    /// may cover only the function around that offset.
    fn analyse(&mut self, text: &str, focus: Option<usize>) -> Analysis {
        self.compiler.analyse(self.sources, self.path, text, focus)
    }
}
