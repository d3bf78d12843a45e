//! The commands of `gdtur`. They are a library only so that tests can run them in process.

pub mod check;
pub mod execute;
pub mod files;
pub mod fmt;
pub mod lsp;
pub mod new;
pub mod project;
pub mod repl;
pub mod run;
pub mod terminal;
