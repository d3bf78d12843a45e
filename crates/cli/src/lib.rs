//! The commands of `gdtur`. They are a library only so that tests can run them in process.

pub mod execute;
pub mod files;
pub mod project;

#[cfg(feature = "commands")]
pub mod check;
#[cfg(feature = "commands")]
pub mod fmt;
#[cfg(feature = "commands")]
pub mod lsp;
#[cfg(feature = "commands")]
pub mod new;
#[cfg(feature = "commands")]
pub mod repl;
#[cfg(feature = "commands")]
pub mod run;
#[cfg(feature = "commands")]
pub mod terminal;
