//! How large data may be. Writing refuses whatever reading would.

use crate::Flaw;

/// The most structs, sums and collections inside one another. Each level is a few frames of the
/// machine's stack, of which some of the engine's threads have 1 MiB.
pub const DEPTH: usize = 256;

/// The most JSON arrays and objects inside one another. A variant or a map takes two.
pub const JSON_DEPTH: usize = 3 * DEPTH;

/// The most values, counting each container, key and element.
pub const VALUES: usize = 10_000_000;

/// The longest JSON text, and the most text in any one value, in bytes.
pub const TEXT_BYTES: usize = 256 << 20;

/// What is left of the limits on size. Shared containers count each time that they are reached.
#[derive(Debug)]
pub struct Room {
    values: usize,
    text_bytes: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self { values: VALUES, text_bytes: TEXT_BYTES }
    }
}

impl Room {
    pub fn spend(&mut self, values: usize) -> Result<(), Flaw> {
        let refuse = || Flaw::new(format!("there are more than {VALUES} values"));
        self.values = self.values.checked_sub(values).ok_or_else(refuse)?;
        Ok(())
    }

    pub fn spend_text(&mut self, bytes: usize) -> Result<(), Flaw> {
        self.text_bytes = self.text_bytes.checked_sub(bytes).ok_or_else(too_much_text)?;
        Ok(())
    }
}

pub(crate) fn too_much_text() -> Flaw {
    Flaw::new(format!("there is more than {} MiB of text", TEXT_BYTES >> 20))
}

/// The depth inside a container that is itself at `depth`.
pub fn deeper(depth: usize) -> Result<usize, Flaw> {
    if depth < DEPTH {
        return Ok(depth + 1);
    }
    Err(Flaw::new(format!("the value holds itself, or nests more than {DEPTH} deep")))
}
