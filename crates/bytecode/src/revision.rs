//! Follows a line through the later texts of its file.
//!
//! A unit may hold code from another file, such as a generic function. An edit elsewhere in that
//! file leaves the unit in use, but moves the lines that its errors and breakpoints are at.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// One text of a file. Two are equal only if they are the same one.
#[derive(Clone, Debug, Default)]
pub struct Revision(Arc<OnceLock<(Vec<Move>, Revision)>>);

/// Lines that start at `to` in the next text.
#[derive(Clone, Debug)]
pub struct Move {
    pub lines: RangeInclusive<u32>,
    pub to: u32,
}

impl Revision {
    /// Says which text follows this one. A line that no move covers keeps its number.
    pub fn lead_to(&self, next: &Self, moves: Vec<Move>) {
        self.0.get_or_init(|| (moves, next.clone()));
    }

    /// Where a line of this text is in the latest.
    pub fn follow(&self, mut line: u32) -> u32 {
        let mut text = self;
        while let Some((moves, next)) = text.0.get() {
            let moved = moves.iter().find(|moved| moved.lines.contains(&line));
            line = moved.map_or(line, |moved| moved.to + (line - moved.lines.start()));
            text = next;
        }
        line
    }
}

impl Drop for Revision {
    /// A long chain must not be dropped by recursion.
    fn drop(&mut self) {
        let take_next = |text: &mut Self| Arc::get_mut(&mut text.0)?.take().map(|(_, next)| next);
        let mut next = take_next(self);
        while let Some(mut text) = next {
            next = take_next(&mut text);
        }
    }
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Revision {}

impl std::hash::Hash for Revision {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_through_any_number_of_texts() {
        let first = Revision::default();
        let mut last = first.clone();
        for start in 10..200_010 {
            let next = Revision::default();
            last.lead_to(&next, vec![Move { lines: start..=start + 2, to: start + 1 }]);
            last = next;
        }
        assert_eq!([9, 11].map(|line| first.follow(line)), [9, 200_011]);
        assert_eq!(last.follow(11), 11);
    }
}
