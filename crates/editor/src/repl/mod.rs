//! The editor's end of the REPL.

mod panel;
mod transcript;
