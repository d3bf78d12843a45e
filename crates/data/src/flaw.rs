//! What is wrong with a value, and where in it.

use std::fmt;

/// How many steps of a long way are shown at each of its ends.
const SHOWN_STEPS: usize = 6;

/// The most letters of a stranger's text that an error repeats.
const QUOTED_LETTERS: usize = 40;

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A field, or the payload of a variant.
    Name(String),
    Index(usize),
    /// The key or the value of a map's entry at this position. `key` is as an error shows it.
    Entry {
        position: usize,
        key: String,
        is_key: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flaw(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    /// Innermost first, since each level adds its step as the flaw leaves it.
    steps: Vec<Step>,
    cause: String,
    line: Option<usize>,
}

impl Flaw {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { steps: Vec::new(), cause: cause.into(), line: None }))
    }

    /// `found` is as [`crate::Data::describe`] gives it.
    #[cold]
    pub fn expected(wanted: &str, found: &str) -> Self {
        Self::new(format!("expected {wanted}, found {found}"))
    }

    /// The same flaw, seen from the value that holds this one.
    #[cold]
    pub fn within(mut self, step: Step) -> Self {
        self.0.steps.push(step);
        self
    }

    #[cold]
    pub fn within_name(self, name: &str) -> Self {
        self.within(Step::Name(name.into()))
    }

    /// The same flaw, seen from the value that holds `place`'s.
    pub(crate) fn beneath(mut self, place: Self) -> Self {
        self.0.steps.extend(place.0.steps);
        self
    }

    pub fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// The way to the flaw, outermost first.
    pub fn steps(&self) -> Vec<Step> {
        self.0.steps.iter().rev().cloned().collect()
    }

    /// The line of the text, counted from 1, if it is known.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

/// Writes the place and the cause, as in `bag[2].count: expected int, found "two"`.
impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = &self.0.steps;
        let skipped = SHOWN_STEPS..steps.len().saturating_sub(SHOWN_STEPS);
        for (index, step) in steps.iter().rev().enumerate() {
            match step {
                _ if skipped.len() > 1 && index == skipped.start => out.write_str(" ... ")?,
                _ if skipped.len() > 1 && skipped.contains(&index) => {}
                Step::Name(name) if !is_word(name) => write!(out, "[{}]", quoted(name))?,
                Step::Name(name) => write!(out, "{}{name}", if index == 0 { "" } else { "." })?,
                Step::Index(position) => write!(out, "[{position}]")?,
                Step::Entry { position, is_key: true, .. } => write!(out, "[key {position}]")?,
                Step::Entry { key, .. } => write!(out, "[{key}]")?,
            }
        }
        write!(out, "{}{}", if steps.is_empty() { "" } else { ": " }, self.0.cause)
    }
}

impl std::error::Error for Flaw {}

fn is_word(name: &str) -> bool {
    (1..=2 * QUOTED_LETTERS).contains(&name.len())
        && name.chars().all(|letter| letter.is_alphanumeric() || "_-?!*$".contains(letter))
}

/// Text in quotes, cut short, with no control character that could hide the rest of a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_LETTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
