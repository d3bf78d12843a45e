//! JSON text: reading it within the limits, finding a part's line in it, and writing it.

mod lines;
mod parse;
mod print;

pub use lines::line_of;
pub use parse::parse;
pub use print::{print, print_readably};

/// Editors on Windows may put a byte order mark first.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn reader(text: &str) -> serde_json::Deserializer<serde_json::de::StrRead<'_>> {
    let mut reader = serde_json::Deserializer::from_str(without_mark(text));
    // Each of our visitors keeps to a limit of its own.
    reader.disable_recursion_limit();
    reader
}

fn too_deep() -> crate::Flaw {
    let limit = crate::limits::JSON_DEPTH;
    crate::Flaw::new(format!("arrays and objects nest more than {limit} deep"))
}
