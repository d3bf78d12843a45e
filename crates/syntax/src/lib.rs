//! Turmeric's reader, diagnostics and formatter.

mod diagnostic;
mod form;
mod source;

pub use diagnostic::{Diagnostic, Severity, nearest};
pub use form::{Form, FormKind, Name, NumKind};
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
