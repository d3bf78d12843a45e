//! Completion, look-up and outlines of Turmeric code, for any editor.
//!
//! Everything here takes half-typed code, and counts in bytes of the text it is given. It knows
//! neither Godot's editor nor the language server protocol, and reads files only through the
//! sources and the survey that it is given.

mod completion;
mod forms;
mod highlight;
mod look_up;
mod outline;
mod rename;
mod signature;
mod words;

use turmeric_advice::{Advisor, Report, Scenes};
use turmeric_compiler::checker::Checker;
use turmeric_compiler::{Analysis, Compiler, Sources};
use turmeric_survey::Survey;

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
    pub survey: &'a Survey,
    pub path: &'a str,
    pub text: &'a str,
}

impl Document<'_> {
    /// Its errors and warnings, and those that scenes have about it.
    pub fn diagnostics(&mut self) -> Report {
        Advisor::up_to_date(self.survey, self.compiler, |compiler, advisor| {
            advisor.check_script((compiler, self.sources), self.path, self.text, Scenes::Included)
        })
    }

    /// `text` is the document's, perhaps with a mark at the cursor. With a `focus`, the analysis
    /// may cover only the function around that offset.
    fn analyse(&mut self, text: &str, focus: Option<usize>) -> Analysis {
        Advisor::up_to_date(self.survey, self.compiler, |compiler, advisor| {
            let annotate = |ck: &mut Checker, module| advisor.annotate(ck, module);
            compiler.analyse(self.sources, self.path, text, focus, annotate)
        })
    }
}
