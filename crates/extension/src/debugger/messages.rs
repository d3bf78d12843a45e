//! What the REPL's panel and the running game say to each other, over the debugger's channel.

/// Every message is named `turmeric:...`.
pub const PREFIX: &str = "turmeric";

/// To the game: the text typed, and the path of the script that is open in the editor.
pub const EVALUATE: &str = "evaluate";

/// To the editor: the text to show, whether all went well, and the value as a tree or else null.
pub const ANSWER: &str = "answer";

pub fn full_name(message: &str) -> String {
    format!("{PREFIX}:{message}")
}
