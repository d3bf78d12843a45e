//! Turmeric's reader, diagnostics and formatter.
//!
//! Text becomes [`Token`]s, which keep comments and serve the formatter and highlighters, and then
//! [`Form`]s, which serve everything else. Broken text is normal input: both steps always finish.

mod allow;
mod brackets;
mod diagnostic;
mod dialect;
mod docs;
mod form;
mod format;
mod indentation;
mod literal;
mod print;
mod reader;
mod render;
mod source;
mod token;

pub use allow::{Allowances, is_allowed};
pub use diagnostic::{Diagnostic, Severity, nearest};
pub use dialect::Dialect;
pub use docs::doc_comment;
pub use form::{Form, FormKind, Name, NumKind};
pub use format::{format, indent, reindent};
pub use indentation::{BODIES, misplaced_brackets};
pub use reader::{MAX_NAME_BYTES, MAX_NESTING, MAX_SOURCE_BYTES, Parsed, is_incomplete, read};
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
pub use token::{Bracket, Token, TokenKind, is_symbol_char, tokenize};
